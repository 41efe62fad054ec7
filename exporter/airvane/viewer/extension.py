"""Moves the end of each firing alert past any outage, so that Alertmanager never resolves one for want of news.

Prometheus gives an alert four minutes, which have run out the moment that a suspended machine wakes. Alertmanager keeps
the later of two ends, and a resolution from Prometheus still ends the alert at once.
"""

from datetime import UTC, datetime, timedelta

from airvane.clients.alertmanager import Alertmanager, PostableAlert
from airvane.clients.prometheus import Prometheus
from airvane.stack.paging.outage import LONGEST_OUTAGE

Identity = frozenset[tuple[str, str]]

_PROMETHEUS_GIVES = timedelta(minutes=4, seconds=30)
_AT_LEAST = timedelta(seconds=LONGEST_OUTAGE)
_EXTENDED_TO = _AT_LEAST + timedelta(minutes=10)
# Longer than a Prometheus that has just started takes to raise its alerts again.
_FORGOTTEN_AFTER = 60
# Those that are pending too, since a restart makes them wait anew.
_RAISED = "time() - timestamp(ALERTS) < 30"
_SEES_THE_BRIDGE = "count(time() - timestamp(airvane_threshold) < 30)"


class Extension:
    def __init__(self, prometheus: Prometheus, alertmanager: Alertmanager) -> None:
        self._prometheus = prometheus
        self._alertmanager = alertmanager
        self._missed_since: dict[Identity, float] = {}

    def interrupt(self) -> None:
        """Prometheus is not judging its rules, so an alert that it lacks may not be over."""
        self._missed_since = {}

    async def check(self, firing: list[PostableAlert], now: float) -> None:
        """It also ends an alert that Prometheus has forgotten, such as one that was over before a restart."""
        missed_before, self._missed_since, changed = self._missed_since, {}, []
        if not (alerts := [alert for alert in firing if "g0.expr=" in alert.generator_url]):
            return
        raised = {identity(each.metric) for each in await self._prometheus.at(_RAISED)}
        is_blind, moment = not await self._prometheus.at(_SEES_THE_BRIDGE), datetime.now(UTC)
        for alert in alerts:
            key, left = identity(alert.labels), (alert.ends_at or moment) - moment
            is_extended = left > _PROMETHEUS_GIVES
            if key in raised or (is_blind and is_extended):
                if left < _AT_LEAST:
                    alert.ends_at = moment + _EXTENDED_TO
                    changed.append(alert)
            elif is_extended:  # Any other is another Prometheus's, or runs out by itself.
                self._missed_since[key] = missed_before.get(key, now)
                if now - self._missed_since[key] >= _FORGOTTEN_AFTER:
                    alert.ends_at = moment
                    changed.append(alert)
        if changed:
            await self._alertmanager.post_alerts(changed)


def identity(labels: dict[str, str]) -> Identity:
    return frozenset(pair for pair in labels.items() if pair[0] != "alertstate")
