"""Follows Alertmanager, and keeps the log of alerts up to date."""

import asyncio
import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from airvane.base.words import capitalized
from airvane.clients.alertmanager import Alertmanager, RoutedAlert, Silence
from airvane.clients.server import NoAnswer
from airvane.stack.paging.routing import NOBODY, PAGE_LOG
from airvane.stack.paging.silences import Silencer, is_for_people, is_stopgap, who_and_when, worth_listing
from airvane.viewer.alert_log import AlertLog, LoggedAlert
from airvane.viewer.page_log import SentPage

type LabelSet = frozenset[tuple[str, str]]

AFTER_SILENCE = "after_silence"
"""The label of a copy of an alert, which pages again when a silence has ended."""
REMINDED_AFTER = 86400.0
# Alertmanager stores no alerts. After its start, Prometheus takes a minute or so to send them again.
_REFILLED_AFTER = 150.0


class AlertWatch:
    """Whoever changes its alerts holds `lock`, so that an old answer of Alertmanager's never undoes a newer one."""

    def __init__(self, alertmanager: Alertmanager, log: AlertLog) -> None:
        self.alertmanager = alertmanager
        self.log = log
        self.lock = asyncio.Lock()
        stored = log.unsettled_at_start
        self.open = {label_set(each.labels): each for each in stored if each.ended is None}
        self.unsettled = {label_set(each.labels): each for each in stored if each.ended is not None}
        self.firing: dict[LabelSet, RoutedAlert] = {}
        self.silences: list[Silence] = []
        self.is_shared = self.is_refilling = False
        self.read_at: float | None = None
        self.trouble = ""
        """Why the last reading failed."""
        self._last_id = 0
        self._started: datetime | None = None
        self._unseen = set(self.open)

    async def silencer(self) -> Silencer:
        return await Silencer.of(self.alertmanager)

    async def refresh(self, now: float | None = None) -> None:
        async with self.lock:
            try:
                silencer = await self.silencer()
                alerts, silences = await silencer.alerts(), await silencer.silences()
                # Last, so that a restart in between is seen.
                started = (await self.alertmanager.status()).uptime
            except NoAnswer as error:
                self.trouble = str(error)
                return
            self.trouble, self.silences, self.is_shared = "", silences, silencer.is_shared
            self._take(alerts, started, now or time.time())

    async def note_page(self, page: SentPage) -> None:
        """The page log gets what every receiver does, and sees alerts that are too brief for a reading."""
        now, changed = time.time(), []
        async with self.lock:
            for sent in page.alerts:
                labels = {name: value for name, value in sent.labels.items() if name != AFTER_SILENCE}
                is_copy, key = AFTER_SILENCE in sent.labels, label_set(labels)
                alert = self.open.get(key) or self.unsettled.get(key)
                if sent.status == "firing" and is_for_people(labels):
                    is_new = not alert or (alert.ended and sent.starts_at.timestamp() > alert.ended)
                    if is_new and not is_copy:
                        alert = self._begin(labels, sent.annotations, sent.starts_at)
                    if alert:
                        alert.pages.append(now)
                    if alert and not is_copy:
                        alert.notified_at, alert.is_silenced = now, False
                elif alert and not is_copy and sent.ends_at.timestamp() >= alert.started:
                    self._end(alert, sent.ends_at.timestamp())
                    alert.annotations = alert.annotations | sent.annotations
                    alert.why_ended = sent.annotations.get("ended") or alert.why_ended
                changed += [alert] if alert else []
            self.log.save(changed)
            if page.status == "firing" and is_for_people(page.common_labels):
                self.log.count_page(now, page.common_labels)

    def matching(self, labels: Mapping[str, str]) -> list[LoggedAlert]:
        team, others = labels.get("team", "").lower(), [each for each in labels.items() if each[0] != "team"]
        return [
            alert
            for key, alert in self.open.items()
            if key.issuperset(others) and team in {"", alert.labels.get("team", "").lower()}
        ]

    def find(self, number: int) -> LoggedAlert | None:
        live = (*self.open.values(), *self.unsettled.values())
        return next((alert for alert in live if alert.id == number), None) or self.log.get(number)

    def silences_of(self, alert: LoggedAlert) -> list[Silence]:
        """Planned ones too."""
        return [each for each in worth_listing(self.silences) if each.covers(alert.labels)]

    def settle(self, alerts: Sequence[LoggedAlert]) -> None:
        for alert in alerts:
            alert.is_settled = True
            self.unsettled.pop(label_set(alert.labels), None)
        self.log.save(alerts)

    def _take(self, alerts: Iterable[RoutedAlert], started: datetime, now: float) -> None:
        seen_since_its_start = self.firing if started == self._started else {}
        self.firing, self._started = {label_set(alert.labels): alert for alert in alerts}, started
        changed = self._end_those_that_came_back(started)
        changed += [
            alert
            for key, found in self.firing.items()
            if AFTER_SILENCE not in found.labels and (alert := self._update(self.open.get(key), found, now))
        ]
        for key in self.open.keys() - self.firing.keys():
            if key in seen_since_its_start or now - started.timestamp() >= _REFILLED_AFTER:
                changed.append(alert := self.open[key])
                self._end(alert, now)
                if key in self._unseen:
                    alert.why_ended = "It ended by then, while Airvane's viewer was not running."
        self.is_refilling = not self.open.keys() <= self.firing.keys()
        self.read_at = now
        self._unseen = self._unseen & self.open.keys() - self.firing.keys()
        self.log.save(changed)

    def _end_those_that_came_back(self, started: datetime) -> list[LoggedAlert]:
        """Alertmanager keeps an alert's first start for as long as the alert lasts, and it has not restarted itself."""
        ended = [
            (alert, found.starts_at.timestamp())
            for key, alert in self.open.items()
            if (found := self.firing.get(key)) and started.timestamp() < alert.started < found.starts_at.timestamp() - 1
        ]
        for alert, back_at in ended:
            self._end(alert, back_at)
            alert.why_ended = "It ended by then, and came back before Airvane's viewer saw that."
        return [alert for alert, _ in ended]

    def _update(self, alert: LoggedAlert | None, found: RoutedAlert, now: float) -> LoggedAlert | None:
        """Gives the alert if it changed."""
        before = alert and _state(alert)
        alert = alert or self._begin(found.labels, found.annotations, found.starts_at)
        names = [each.name for each in found.receivers if each.name not in {NOBODY, PAGE_LOG}]
        alert.receivers = [name.removeprefix("airvane:") for name in dict.fromkeys(names)]
        # What `find_wording` added to a brief one stays.
        alert.annotations = ({} if "description" in found.annotations else alert.annotations) | found.annotations
        is_due = now - (alert.notified_at or 0) >= REMINDED_AFTER
        if found.status.silenced_by:
            alert.is_silenced = True
            for silence in self.silences:
                if silence.id in found.status.silenced_by and not is_stopgap(silence):
                    text = f"{capitalized(who_and_when(silence))}: {silence.comment}"
                    if all(text != noted for _, noted in alert.notes):
                        alert.notes.append((now, text))
        elif self.is_shared and names and is_due and not found.status.inhibited_by:
            # That Alertmanager has no page log, so this is when it must have sent the alert.
            alert.notified_at, alert.is_silenced = now, False
            alert.pages.append(now)
            self.log.count_page(now, alert.labels)
        return alert if _state(alert) != before else None

    def _begin(self, labels: dict[str, str], annotations: dict[str, str], starts_at: datetime) -> LoggedAlert:
        # From the clock, so that a link never leads to another alert after the log was lost.
        self._last_id = max(self._last_id + 1, time.time_ns() // 1_000_000)
        alert = self.open[label_set(labels)] = LoggedAlert(self._last_id, labels, annotations, starts_at.timestamp())
        if earlier := self.unsettled.get(label_set(labels)):
            # Under a silence, nobody heard that the earlier one had ended. Nor may they have if it came back at once.
            if earlier.is_silenced or earlier.ended == alert.started:
                alert.notified_at, alert.is_silenced = earlier.notified_at, earlier.is_silenced
                alert.repeats = earlier.repeats
            self.settle([earlier])
        return alert

    def _end(self, alert: LoggedAlert, at: float) -> None:
        key = label_set(alert.labels)
        alert.ended, alert.why_ended = at, alert.why_ended or alert.annotations.get("ended", "")
        self.unsettled[key] = self.open.pop(key, alert)


def label_set(labels: Mapping[str, str]) -> LabelSet:
    return frozenset(labels.items())


def _state(alert: LoggedAlert) -> object:
    return alert.annotations, alert.receivers, alert.is_silenced, alert.notified_at, len(alert.notes)
