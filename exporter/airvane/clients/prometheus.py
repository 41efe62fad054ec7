"""Prometheus's client."""

import math
from datetime import datetime
from http import HTTPStatus

import msgspec

from airvane.clients.server import Server

# Prometheus gives its reason in the body of the last two.
_QUERY_STATUSES = (HTTPStatus.OK, HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)


class QueryFailed(Exception):
    """Prometheus answered with an error."""


class Series(msgspec.Struct):
    metric: dict[str, str]
    value: tuple[float, str] = (0, "NaN")
    values: list[tuple[float, str]] = []


class Runtime(msgspec.Struct, rename="camel"):
    last_config_time: datetime
    reload_config_success: bool = True


class ScrapeTarget(msgspec.Struct, rename="camel"):
    labels: dict[str, str]
    scrape_url: str
    health: str
    last_error: str = ""
    scrape_interval: str = ""


class LoadedRule(msgspec.Struct, rename="camel"):
    name: str
    type: str
    health: str = "ok"
    last_error: str = ""


class RuleAlert(msgspec.Struct):
    state: str
    labels: dict[str, str]
    annotations: dict[str, str] = {}


class _Group(msgspec.Struct):
    rules: list[LoadedRule]


class _Lists(msgspec.Struct, rename="camel"):
    """Each endpoint fills one of these."""

    result: list[Series] = []
    active_targets: list[ScrapeTarget] = []
    active_alertmanagers: list[dict[str, str]] = []
    groups: list[_Group] = []
    alerts: list[RuleAlert] = []


class _Answer[Data](msgspec.Struct):
    status: str
    data: Data | None = None
    error: str = ""


def number(text: str) -> float | None:
    """None for NaN and the infinities, which JSON cannot carry."""
    return value if math.isfinite(value := float(text)) else None


class Prometheus(Server):
    name = "Prometheus"

    async def at(self, query: str, moment: float | None = None) -> list[Series]:
        """With no `moment`, it is now by Prometheus's clock."""
        return (await self._ask("query", _Answer[_Lists], query=query, time=moment)).result

    async def over(self, query: str, start: float, end: float, step: int) -> list[Series]:
        return (await self._ask("query_range", _Answer[_Lists], query=query, start=start, end=end, step=step)).result

    async def label_values(self, selector: str, label: str, start: float, end: float) -> list[str]:
        parameters = {"match[]": selector, "start": start, "end": end}
        return await self._ask(f"label/{label}/values", _Answer[list[str]], **parameters)

    async def runtime(self) -> Runtime:
        return await self._ask("status/runtimeinfo", _Answer[Runtime])

    async def targets(self) -> list[ScrapeTarget]:
        return (await self._ask("targets", _Answer[_Lists], state="active")).active_targets

    async def rules(self) -> list[LoadedRule]:
        return [rule for group in (await self._ask("rules", _Answer[_Lists])).groups for rule in group.rules]

    async def firing(self) -> list[RuleAlert]:
        return [alert for alert in (await self._ask("alerts", _Answer[_Lists])).alerts if alert.state == "firing"]

    async def knows_an_alertmanager(self) -> bool:
        return bool((await self._ask("alertmanagers", _Answer[_Lists])).active_alertmanagers)

    async def _ask[Data](self, endpoint: str, shape: type[_Answer[Data]], /, **parameters: object) -> Data:
        fields = {name: str(value) for name, value in parameters.items() if value is not None}
        # A query can outgrow an address, but the other endpoints take no form.
        method, options = ("POST", {"data": fields}) if "query" in fields else ("GET", {"params": fields})
        body = await self._request(method, f"/api/v1/{endpoint}", expected=_QUERY_STATUSES, **options)
        answer = self._decoded(body, shape)
        if answer.data is None:
            raise QueryFailed(f"Prometheus could not run the query: {answer.error}")
        return answer.data
