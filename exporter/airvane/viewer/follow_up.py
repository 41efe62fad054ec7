"""Sends what Alertmanager leaves out around a silence.

It drops a resolution that a silence covers, so the page would stay open in PagerDuty. And when a silence ends, it does
not send again what it has sent within the day.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

import msgspec

from airvane.clients.alertmanager import PostableAlert, RoutedAlert, Silence
from airvane.stack.paging.silences import ACKNOWLEDGED_FOR, Silencer, is_acknowledgement, is_airvanes
from airvane.viewer.alert_log import LoggedAlert
from airvane.viewer.watch import AFTER_SILENCE, REMINDED_AFTER, AlertWatch, LabelSet, label_set

# By then, Alertmanager has looked at the group of an alert that ended, and has sent or dropped the resolution.
_FLUSHED_AFTER = 45.0
_SURGE_FLUSHED_AFTER = 3660.0
# Long, so that a copy is not resolved while the viewer restarts.
_COPY_LASTS = timedelta(hours=24)
_SURGE = ("alertname", "deployment", "severity", "surge")


async def follow_up(watch: AlertWatch, now: float) -> None:
    """Call it after a reading. Raises `NoAnswer`, and what was not done is done at the next call."""
    async with watch.lock:
        await _keep_acknowledgements(watch)
        await _page_again(watch, now)
        await _resolve(watch, now)


async def _keep_acknowledgements(watch: AlertWatch) -> None:
    now = datetime.now(UTC)
    for silence in list(filter(is_acknowledgement, watch.silences)):
        # A surge takes in more DAGs. Any other alert that began after its acknowledgement has come back, and is news.
        if not any(
            silence.covers(alert.labels) and ("surge" in alert.labels or alert.started < silence.starts_at.timestamp())
            for alert in watch.open.values()
        ):
            await watch.alertmanager.expire(silence)
            watch.silences.remove(silence)
        elif silence.ends_at < now + ACKNOWLEDGED_FOR * 0.9:
            await watch.alertmanager.put_silence(msgspec.structs.replace(silence, ends_at=now + ACKNOWLEDGED_FOR))


async def _page_again(watch: AlertWatch, now: float) -> None:
    """With one more label, a copy is news to Alertmanager. It lasts for as long as the alert does."""
    unsilenced = []
    for key, alert in watch.open.items():
        status = (found := watch.firing.get(key)) and found.status
        if alert.is_silenced and status and not (status.silenced_by or status.inhibited_by):
            unsilenced.append(alert)
            alert.is_silenced = False
            if now - (alert.notified_at or 0) < REMINDED_AFTER:
                alert.repeats.append(f"{datetime.fromtimestamp(now, UTC):%FT%TZ}")
    watch.log.save(unsilenced)
    ends_at = datetime.now(UTC) + _COPY_LASTS
    copies = {label_set(copy.labels): copy for alert in watch.open.values() for copy in _copies(alert, ends_at)}
    due = [
        copy
        for key, copy in copies.items()
        if key not in watch.firing or watch.firing[key].ends_at < ends_at - _COPY_LASTS / 2
    ]
    ends = {label_set(end.labels): end for end in _ends(each for each in watch.unsettled.values() if each.repeats)}
    due += [
        ends.get(key) or PostableAlert(found.labels, found.annotations, found.starts_at.isoformat(), _date(None))
        for key, found in watch.firing.items()
        # The second kind are copies of which the log was lost.
        if AFTER_SILENCE in found.labels and key not in copies and (key in ends or not _has_original(watch, found))
    ]
    if due:
        await watch.alertmanager.post_alerts(due)


def _has_original(watch: AlertWatch, copy: RoutedAlert) -> bool:
    return label_set(copy.labels) - {(AFTER_SILENCE, copy.labels[AFTER_SILENCE])} in watch.open


async def _resolve(watch: AlertWatch, now: float) -> None:
    """To post an alert's end again is harmless: Alertmanager sends it only to those who still think that it fires."""
    groups: defaultdict[LabelSet, list[LoggedAlert]] = defaultdict(list)
    for alert in watch.unsettled.values():
        groups[_group(alert)].append(alert)
    still_open = set(map(_group, watch.open.values()))
    active = [silence for silence in watch.silences if silence.state == "active"]
    may_make_exception = True
    for group, alerts in groups.items():
        paged = [alert for alert in alerts if alert.notified_at or alert.repeats]
        covering = [each for each in active if any(each.covers(alert.labels) for alert in paged)]
        for alert in paged:
            alert.is_silenced |= bool(covering)
        is_owed = any(alert.is_silenced for alert in paged)
        wait = _SURGE_FLUSHED_AFTER if "surge" in alerts[0].labels else _FLUSHED_AFTER
        is_flushed = all(now - (alert.ended or now) >= wait for alert in alerts)
        if is_owed and group not in still_open:
            if covering and may_make_exception and is_flushed and _may_change(covering, watch.silences, paged):
                for silence in covering:
                    await Silencer(watch.alertmanager, watch.is_shared).make_exception(silence, dict(group))
                # The silences that were read are now out of date.
                covering, may_make_exception = [], False
            if not covering:
                await watch.alertmanager.post_alerts(_ends(paged))
                watch.settle(alerts)
        elif is_flushed and not is_owed:
            watch.settle(alerts)


def _may_change(covering: list[Silence], silences: list[Silence], alerts: list[LoggedAlert]) -> bool:
    """Another program may hold the id of a silence that it made, so such a one is left to run out."""
    soon = datetime.now(UTC) + timedelta(seconds=15)
    starting = [each for each in silences if each.state == "pending" and each.starts_at < soon]
    return all(map(is_airvanes, covering)) and not any(each.covers(alerts[0].labels) for each in starting)


def _group(alert: LoggedAlert) -> LabelSet:
    """The labels of the alerts that share its notification."""
    return frozenset(each for each in alert.labels.items() if each[0] in _SURGE or "surge" not in alert.labels)


def _copies(alert: LoggedAlert, ends_at: datetime) -> Iterator[PostableAlert]:
    description = f"Its silence has ended, and it still fires. {alert.annotations.get('description', '')}".strip()
    for repeat in alert.repeats:
        yield _postable(alert, {AFTER_SILENCE: repeat}, {"description": description}, ends_at)


def _ends(alerts: Iterable[LoggedAlert]) -> list[PostableAlert]:
    return [
        _postable(alert, more, {"ended": alert.why_ended} if alert.why_ended else {}, _date(alert.ended))
        for alert in alerts
        for more in ({}, *({AFTER_SILENCE: repeat} for repeat in alert.repeats))
    ]


def _postable(alert: LoggedAlert, labels: dict[str, str], annotations: dict[str, str], end: datetime) -> PostableAlert:
    start = min(_date(alert.started), end)
    return PostableAlert(alert.labels | labels, alert.annotations | annotations, start.isoformat(), end)


def _date(moment: float | None) -> datetime:
    now = datetime.now(UTC)
    return min(datetime.fromtimestamp(moment, UTC), now) if moment else now
