"""The silences that the viewer and `airvane silence` make. Alertmanager alone keeps them."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

import msgspec

from airvane.base.errors import UserError
from airvane.base.words import moment, span
from airvane.clients.alertmanager import Alertmanager, RoutedAlert, Silence, SilenceMatcher, at_once
from airvane.settings.suggestions import suggestion
from airvane.settings.values import Duration
from airvane.stack.paging.routing import PAGE_LOG, WATCHDOG, literal

# The short names that people type.
LABELS = {"alert": "alertname", "dag": "dag_id"}
_SHORT = {label: name for name, label in LABELS.items()}

# Alertmanager has no field for a silence's kind, so it follows the author's name.
_SILENCED = " (Airvane)"
_ACKNOWLEDGED = " (Airvane, acknowledged)"
_STOPGAP = "Airvane, while it sends a resolution"

# The viewer extends an acknowledgement while its alert fires. So one that it cannot end does not hide the next failure.
ACKNOWLEDGED_FOR = timedelta(hours=1)
_LONGEST = timedelta(days=366)
_STOPGAP_FOR = timedelta(seconds=10)
_OVERLAP = timedelta(seconds=2)
_LONGEST_TEXT = 500
_SHORT_ID = 8
_ANY_CASE = "(?i)"

# A silenced watchdog would set off the dead man's switch.
_EVERY_ALERT = [SilenceMatcher("alertname", ".+", is_regex=True), SilenceMatcher("alertname", WATCHDOG, is_equal=False)]
_OUR_ALERTS = SilenceMatcher("alertname", "Air(flow|vane).+", is_regex=True)
# As `routes.yml` lists them, in the configuration of the user's own Alertmanager.
_ROUTED = re.compile(r'alertname=~"Airvane\.\+\|([\w|]+)"')


@dataclass(frozen=True)
class Silencer:
    alertmanager: Alertmanager
    is_shared: bool
    """Whether it is the user's own Alertmanager, whose other alerts are not Airvane's to show or to silence."""

    @classmethod
    async def of(cls, alertmanager: Alertmanager) -> Self:
        return cls(alertmanager, is_shared=PAGE_LOG not in await alertmanager.receivers())

    async def alerts(self) -> list[RoutedAlert]:
        """Those that are meant for people, silenced or not."""
        found = await self.alertmanager.alerts(
            "alertname", (await self._ours()).value if self.is_shared else ".*", "=~"
        )
        return [alert for alert in found if is_for_people(alert.labels)]

    async def silences(self) -> list[Silence]:
        """Those that hold or are planned, by their ends."""
        found = await self.alertmanager.silences()
        return sorted((each for each in found if each.state != "expired"), key=lambda each: each.ends_at)

    async def silence(self, labels: Mapping[str, str], *, by: str, reason: str, lasts: str, start: str = "") -> Silence:
        """With no labels, it covers every alert. The texts are as someone typed them."""
        starts_at, ends_at = _period(start, lasts)
        author, comment = given(by, "name") + _SILENCED, given(reason, "reason")
        return await self._put(Silence(await self._matchers(labels), author, comment, starts_at, ends_at))

    async def acknowledge(self, labels: Mapping[str, str], *, by: str, reason: str) -> Silence:
        author, comment = given(by, "name") + _ACKNOWLEDGED, given(reason.strip() or "I am on it.", "reason")
        ends_at = datetime.now(UTC) + ACKNOWLEDGED_FOR
        return await self._put(Silence(await self._matchers(labels), author, comment, at_once(), ends_at))

    async def end(self, typed_id: str) -> Silence:
        """The start of an id is enough."""
        silences = await self.alertmanager.silences()
        named = [each for each in silences if len(typed_id) >= _SHORT_ID and each.id.startswith(typed_id)]
        if len(named) != 1:
            raise UserError(f"no silence has the id {typed_id!r}. Give at least its first {_SHORT_ID} characters.")
        (silence,) = named
        # `make_exception` may since have replaced it.
        same = named if silence.state != "expired" else [each for each in silences if _is_same(each, silence)]
        if not (holding := [each for each in same if each.state != "expired"]):
            raise UserError(f"that silence has already ended, at {moment(silence.ends_at)}.")
        for each in holding:
            await self.alertmanager.expire(each)
        return silence

    async def make_exception(self, silence: Silence, labels: Mapping[str, str]) -> None:
        """For some seconds, the silence leaves out the alerts that have these labels. It gets a new id.

        What takes its place is made first, so a crash in between loses no silence.
        """
        back_at = datetime.now(UTC) + _STOPGAP_FOR
        # A silence can only join matchers with "and", so each way to differ from those alerts needs its own.
        for name, value in labels.items():
            matchers = [*silence.matchers, SilenceMatcher(name, value, is_equal=False)]
            ends_at = min(back_at + _OVERLAP, silence.ends_at)
            await self._put(Silence(matchers, _STOPGAP, f"In place of {silence.id}", at_once(), ends_at))
        if silence.ends_at > back_at:
            await self._put(msgspec.structs.replace(silence, id="", starts_at=back_at))
        await self.alertmanager.expire(silence)

    async def _ours(self) -> SilenceMatcher:
        """Airvane's alerts, and those of the user's `rules`."""
        routed = _ROUTED.search((await self.alertmanager.status()).config.original)
        others = [
            name for name in (routed[1].split("|") if routed else ()) if not _OUR_ALERTS.fits({"alertname": name})
        ]
        return msgspec.structs.replace(_OUR_ALERTS, value="|".join([_OUR_ALERTS.value, *others]))

    async def _matchers(self, labels: Mapping[str, str]) -> list[SilenceMatcher]:
        for name, value in labels.items():
            if not (re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and value):
                raise UserError(f"{f'{name}={value}'!r} is not a label with a value, such as dag=orders.")
        matchers = [_matcher(name, value) for name, value in labels.items()] or _EVERY_ALERT
        return [*matchers, await self._ours()] if self.is_shared and "alertname" not in labels else matchers

    async def _put(self, silence: Silence) -> Silence:
        return msgspec.structs.replace(silence, id=await self.alertmanager.put_silence(silence))


def _matcher(name: str, value: str) -> SilenceMatcher:
    """A team is the same in any case, as in tags and routes."""
    if name == "team":
        return SilenceMatcher(name, _ANY_CASE + literal(value), is_regex=True)
    return SilenceMatcher(name, value)


def typed_labels(pairs: Iterable[tuple[str, str]], deployments: Collection[str]) -> dict[str, str]:
    """Refuses what would silence nothing. `deployments` is empty where they are not known."""
    labels: dict[str, str] = {}
    for name, value in pairs:
        if labels.setdefault(LABELS.get(name, name), value) != value:
            raise UserError(f"no alert has two values of {name}. Make a silence for each.")
        if "*" in value:
            raise UserError(f"{f'{name}={value}'!r} would match only that very text. Give a whole name, or a team.")
        if name == "deployment" and deployments and value not in deployments:
            raise UserError(f"there is no deployment {value!r}. {suggestion(value, deployments)}")
    return labels


def is_for_people(labels: Mapping[str, str]) -> bool:
    return labels.get("severity") != "none" and labels.get("alertname") != "AirvaneTestPage"


def is_acknowledgement(silence: Silence) -> bool:
    return silence.created_by.endswith(_ACKNOWLEDGED)


def is_airvanes(silence: Silence) -> bool:
    return silence.created_by.endswith((_SILENCED, _ACKNOWLEDGED))


def is_stopgap(silence: Silence) -> bool:
    return silence.created_by == _STOPGAP


def worth_listing(silences: list[Silence]) -> list[Silence]:
    return [each for each in silences if not is_stopgap(each) and each.created_by != "airvane test-page"]


def holds(silence: Silence) -> bool:
    """One that waits out an exception counts too."""
    return silence.starts_at <= datetime.now(UTC) + _STOPGAP_FOR


def author(silence: Silence) -> str:
    return silence.created_by.removesuffix(_SILENCED).removesuffix(_ACKNOWLEDGED)


def short_id(silence: Silence) -> str:
    return silence.id[:_SHORT_ID]


def subject(silence: Silence) -> str:
    """What it covers, much as one would type it."""
    matchers = [
        each for each in silence.matchers if each not in _EVERY_ALERT and not each.value.startswith(_OUR_ALERTS.value)
    ]
    if _SHORT.keys() <= {each.name for each in matchers} and is_acknowledgement(silence):
        matchers = [each for each in matchers if each.name not in {"team", "impact", "severity"}]
    matchers.sort(key=lambda each: (each.name not in _SHORT, each.name))
    return " ".join(map(_as_typed, matchers)) or "every alert"


def _as_typed(matcher: SilenceMatcher) -> str:
    team = re.sub(r"\\(.)", r"\1", matcher.value.removeprefix(_ANY_CASE))
    if matcher == _matcher("team", team):
        matcher = SilenceMatcher("team", team)
    return _SHORT.get(matcher.name, matcher.name) + matcher.operator + shlex.quote(matcher.value)


def who_and_when(silence: Silence) -> str:
    if is_acknowledgement(silence):
        return f"acknowledged by {author(silence)}, until it ends"
    start = "" if holds(silence) else f"from {moment(silence.starts_at)} "
    return f"silenced by {author(silence)} {start}until {moment(silence.ends_at)}"


def _is_same(one: Silence, other: Silence) -> bool:
    return (one.matchers, one.created_by, one.comment) == (other.matchers, other.created_by, other.comment)


def given(text: str, what: str) -> str:
    if not 0 < len(text.strip()) <= _LONGEST_TEXT:
        raise UserError(f"give a {what} of 1 to {_LONGEST_TEXT} characters, so that the next person on call knows.")
    return text.strip()


def _period(start: str, lasts: str) -> tuple[datetime, datetime]:
    now = datetime.now(UTC)
    try:
        seconds = Duration.parse(lasts)
    except ValueError as error:
        raise UserError(f"{error}.") from None
    if seconds > _LONGEST.total_seconds():
        raise UserError(f"a silence may last {span(_LONGEST.total_seconds())} at most. `alerts` switches one off.")
    if not start:
        return at_once(), now + timedelta(seconds=seconds)
    try:
        starts_at = datetime.fromisoformat(start)
        starts_at = starts_at.replace(tzinfo=starts_at.tzinfo or UTC).astimezone(UTC)
        ends_at = starts_at + timedelta(seconds=seconds)
    except ValueError, OverflowError:
        raise UserError(f"{start!r} is not a time such as 2027-02-06T22:00Z.") from None
    if ends_at <= now:
        raise UserError(f"that silence would have ended at {moment(ends_at)}, which is past.")
    return starts_at, ends_at
