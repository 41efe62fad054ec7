"""Keeps Alertmanager's alerts as they are while Prometheus is down or stores nothing, and pages about that.

No rule can do it: rules remember only through Prometheus's storage, and a full disk soon ends Prometheus itself.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import yaml

from airvane.clients.alertmanager import Alertmanager, PostableAlert
from airvane.clients.prometheus import Prometheus, QueryFailed
from airvane.clients.server import NoAnswer
from airvane.settings import Settings
from airvane.stack.paging.links import public_links
from airvane.stack.paging.outage import HOLDING, PROMETHEUS_FAILING
from airvane.stack.paging.routing import TEST_LABEL, WATCHDOG
from airvane.stack.paging.rules import rule_files

CHECK_EVERY = 10
# Longer than a restart, and shorter than the three minutes for which Alertmanager keeps an alert by itself.
_FAILING_FOR = 90
# Time for Prometheus to raise again what still holds.
_WELL_FOR = 30
# After a start, Prometheus may take over a minute to send an alert.
_HELD_FOR = timedelta(minutes=2)
_IS_STORING = "time() - timestamp(up) < 30"

_log = logging.getLogger(__name__)


class Hold:
    def __init__(self, prometheus: Prometheus, alertmanager: Alertmanager, settings: Settings) -> None:
        self._prometheus = prometheus
        self._alertmanager = alertmanager
        self._settings = settings
        self._held: dict[frozenset[tuple[str, str]], PostableAlert] = {}
        self._own: list[PostableAlert] = []
        self._was_storing = True
        self._changed_at = 0.0

    async def check(self, now: float) -> None:
        storing = await self._is_storing()
        if storing != self._was_storing:
            self._was_storing, self._changed_at = storing, now
        lasted = now - self._changed_at
        if not self._own and (storing or lasted < _FAILING_FOR):
            return
        try:
            if not storing:
                await self._note_what_fires()
            await self._send(storing=storing, is_last=storing and lasted >= _WELL_FOR)
        except NoAnswer as error:
            _log.error("Prometheus is failing, and Alertmanager cannot be told: %s", error)

    async def _is_storing(self) -> bool:
        try:
            async with asyncio.timeout(CHECK_EVERY):
                return bool(await self._prometheus.at(_IS_STORING))
        except NoAnswer, QueryFailed, TimeoutError:
            return False

    async def _note_what_fires(self) -> None:
        firing = await self._alertmanager.firing()
        if not self._own:
            # Prometheus's own alert, if it could send one, so that there is one page.
            raised = [alert for alert in firing if alert.labels.get("alertname") == PROMETHEUS_FAILING]
            self._own = [*(raised or self._from_the_rule()), PostableAlert({"alertname": HOLDING, "severity": "none"})]
        self._held |= {
            frozenset(alert.labels.items()): alert
            for alert in firing
            if alert.labels.get("alertname") not in {WATCHDOG, HOLDING, PROMETHEUS_FAILING}
            and TEST_LABEL not in alert.labels
        }

    async def _send(self, *, storing: bool, is_last: bool) -> None:
        """After the last, a held alert that Prometheus does not raise again runs out, and so gets its resolution."""
        now = datetime.now(UTC)
        for alert in self._held.values():
            alert.ends_at = now + _HELD_FOR
        for alert in self._own:
            alert.starts_at = alert.starts_at or now.isoformat()
            # The page ends with Prometheus's own, or it would be resolved, sent again, and resolved again.
            is_over = is_last if alert.labels["alertname"] == HOLDING else storing
            alert.ends_at = now if is_over else now + _HELD_FOR
        await self._alertmanager.post_alerts([*self._held.values(), *self._own])
        if is_last:
            self._held, self._own = {}, []

    def _from_the_rule(self) -> list[PostableAlert]:
        rules = yaml.safe_load(
            rule_files(self._settings, public_links(self._settings, grafana=False))["monitoring.yml"]
        )
        return [
            PostableAlert({"alertname": PROMETHEUS_FAILING} | rule["labels"], rule["annotations"])
            for group in rules["groups"]
            for rule in group["rules"]
            if rule.get("alert") == PROMETHEUS_FAILING
        ]


@asynccontextmanager
async def holding_alerts(prometheus: Prometheus, alertmanager: Alertmanager, settings: Settings) -> AsyncIterator[None]:
    """Only for an Alertmanager that is Airvane's own, since it holds every alert there."""
    hold = Hold(prometheus, alertmanager, settings)

    async def watch() -> None:
        while True:
            await asyncio.sleep(CHECK_EVERY)
            try:
                await hold.check(asyncio.get_running_loop().time())
            except Exception:  # noqa: BLE001 - the next check may work
                _log.exception("The check of Prometheus failed.")

    task = asyncio.create_task(watch())
    try:
        yield
    finally:
        task.cancel()
