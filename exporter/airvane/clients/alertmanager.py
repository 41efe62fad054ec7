"""Alertmanager's client."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

import msgspec
import re2  # type: ignore[import-untyped]

from airvane.clients.server import Server, series_in

# A silence starts this long ago, so that it holds at once even if Alertmanager's clock is behind.
_CLOCK_SLACK_SECONDS = 60


class _Config(msgspec.Struct):
    original: str


class AlertmanagerStatus(msgspec.Struct):
    config: _Config
    uptime: datetime


class _Named(msgspec.Struct):
    name: str


class _Muting(msgspec.Struct, rename="camel"):
    silenced_by: list[str] = []
    inhibited_by: list[str] = []


class RoutedAlert(msgspec.Struct, rename="camel"):
    labels: dict[str, str]
    annotations: dict[str, str]
    starts_at: datetime
    ends_at: datetime
    receivers: list[_Named]
    status: _Muting


class PostableAlert(msgspec.Struct, rename="camel", omit_defaults=True):
    """What Alertmanager is told of an alert. It gives the same fields back."""

    labels: dict[str, str]
    annotations: dict[str, str] = {}
    starts_at: str | None = None
    ends_at: datetime | None = None
    generator_url: str = msgspec.field(default="", name="generatorURL")


class SilenceMatcher(msgspec.Struct, rename="camel"):
    name: str
    value: str
    is_regex: bool = False
    is_equal: bool = True

    @property
    def operator(self) -> str:
        return ("=~" if self.is_equal else "!~") if self.is_regex else ("=" if self.is_equal else "!=")

    def fits(self, labels: Mapping[str, str]) -> bool:
        text = labels.get(self.name, "")
        return (bool(re2.fullmatch(self.value, text)) if self.is_regex else text == self.value) == self.is_equal


class Silence(msgspec.Struct, rename="camel", omit_defaults=True):
    matchers: list[SilenceMatcher]
    created_by: str
    comment: str
    starts_at: datetime
    ends_at: datetime
    id: str = ""
    """Empty in one that is yet to be made."""
    status: dict[str, str] = {}

    @property
    def state(self) -> str:
        """Active, pending or expired."""
        return self.status["state"]

    def covers(self, labels: Mapping[str, str]) -> bool:
        return all(matcher.fits(labels) for matcher in self.matchers)


class _Made(msgspec.Struct):
    id: str = msgspec.field(name="silenceID")


class Alertmanager(Server):
    name = "Alertmanager"

    async def status(self) -> AlertmanagerStatus:
        return await self.get("/api/v2/status", AlertmanagerStatus)

    async def receivers(self) -> set[str]:
        return {receiver.name for receiver in await self.get("/api/v2/receivers", list[_Named])}

    async def alerts(self, label: str, value: str, operator: str = "=") -> list[RoutedAlert]:
        matcher = f"{label}{operator}{msgspec.json.encode(value).decode()}"
        return await self.get("/api/v2/alerts", list[RoutedAlert], filter=matcher)

    async def firing(self) -> list[PostableAlert]:
        return await self.get("/api/v2/alerts", list[PostableAlert])

    async def fire(self, labels: Mapping[str, str], annotations: Mapping[str, str], *, seconds: float) -> None:
        await self.post_alerts([PostableAlert(dict(labels), dict(annotations), ends_at=_in(seconds))])

    async def post_alerts(self, alerts: Sequence[PostableAlert]) -> None:
        await self._request("POST", "/api/v2/alerts", json=msgspec.to_builtins(alerts))

    async def silences(self) -> list[Silence]:
        return await self.get("/api/v2/silences", list[Silence])

    async def silence(self, labels: Mapping[str, str], *, seconds: float, by: str, reason: str) -> None:
        matchers = [SilenceMatcher(name, value) for name, value in labels.items()]
        await self.put_silence(Silence(matchers, by, reason, at_once(), _in(seconds)))

    async def put_silence(self, silence: Silence) -> str:
        """Gives its id. One that has an id is changed."""
        body = msgspec.to_builtins(msgspec.structs.replace(silence, status={}))
        return self._decoded(await self._request("POST", "/api/v2/silences", json=body), _Made).id

    async def expire(self, silence: Silence) -> None:
        await self._request("DELETE", f"/api/v2/silence/{silence.id}")

    async def notification_counts(self) -> dict[str, Counter[str]]:
        """For each integration, its counters by their names without `alertmanager_`."""
        lines = (await self.text("/metrics")).splitlines()
        wanted = "\n".join(line for line in lines if line.startswith("alertmanager_notification"))
        counts = defaultdict[str, Counter[str]](Counter)
        for name, samples in series_in(wanted).items():
            for sample in samples:
                if integration := sample.labels.get("integration"):
                    counts[integration][name.removeprefix("alertmanager_")] += int(sample.value)
        return counts


def at_once() -> datetime:
    """The start of a silence that is to hold from now."""
    return _in(-_CLOCK_SLACK_SECONDS)


def _in(seconds: float) -> datetime:
    return datetime.now(UTC) + timedelta(seconds=seconds)
