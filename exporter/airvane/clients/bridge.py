"""The bridge's client."""

from collections.abc import Mapping
from datetime import datetime
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import aiohttp
import msgspec
from aiohttp import hdrs
from prometheus_client.samples import Sample

from airvane.base.errors import UserError
from airvane.clients.server import Server, series_in
from airvane.model.report import RunsSummary

# With these, the bridge gives its reason in the body.
_EXPLAINED = (HTTPStatus.OK, HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND, HTTPStatus.SERVICE_UNAVAILABLE)
_SUMMARY_TIMEOUT = aiohttp.ClientTimeout(total=120)


class ListedTry(msgspec.Struct):
    task_id: str
    map_index: int | None
    iteration: int | None
    try_number: int
    state: str
    scheduled_at: datetime | None
    queued_at: datetime | None
    started_at: datetime | None
    deferred_at: datetime | None
    resumed_at: datetime | None
    ended_at: datetime | None
    host: str | None
    error: str | None
    log_url: str | None
    on_critical_path: bool

    @property
    def name(self) -> str:
        return self.task_id + "".join(f"[{index}]" for index in (self.map_index, self.iteration) if index is not None)


class ListedRun(msgspec.Struct):
    deployment: str
    dag_id: str
    run_id: str | None
    team: str | None
    state: str
    due_at: datetime | None
    started_at: datetime | None
    ended_at: datetime | None
    duration_seconds: float | None
    usual_seconds: float | None
    error: str | None
    url: str | None
    tries: list[ListedTry] = []

    def seconds(self, now: datetime) -> float | None:
        """How long it took, or has taken so far."""
        if self.state == "running" and self.started_at:
            return (now - self.started_at).total_seconds()
        return self.duration_seconds


class PageOfRuns(msgspec.Struct):
    runs: list[ListedRun]
    next_cursor: str | None


class _Refusal(msgspec.Struct):
    error: str


class BridgeClient(Server):
    name = "Airvane's bridge"

    async def fast_series(self) -> dict[str, list[Sample]]:
        """Those that the rules read."""
        return series_in(await self.text("/metrics", tier="fast"))

    async def runs(self, selection: Mapping[str, str]) -> PageOfRuns:
        return await self._ask("runs", PageOfRuns, params=selection)

    async def run(self, *ids: str) -> ListedRun:
        """By its deployment, DAG and own id."""
        return await self._ask("/".join(["runs", *(quote(each, safe="") for each in ids)]), ListedRun)

    async def summary(self, selection: Mapping[str, str]) -> RunsSummary:
        return await self._ask("summary", RunsSummary, params=selection, timeout=_SUMMARY_TIMEOUT)

    async def close(self, labels: Mapping[str, str], *, by: str, reason: str, authorization: str | None) -> bool:
        """Closes the incident of the alert with these labels. False if it is not open."""
        ids = {name: labels.get(name, "") for name in ("deployment", "dag_id", "check")}
        body = {"alert": labels.get("alertname", ""), **ids, "by": by, "reason": reason}
        headers = {hdrs.AUTHORIZATION: authorization} if authorization else {}
        answer = await self._request("POST", "/api/v1/incidents/close", json=body, headers=headers)
        return self._decoded(answer, dict[str, bool])["closed"]

    async def _ask[Body](self, path: str, kind: type[Body], **options: Any) -> Body:  # noqa: ANN401 - aiohttp's
        """Raises `UserError` with the bridge's own reason."""
        body = await self._request("GET", f"/api/v1/{path}", expected=_EXPLAINED, **options)
        try:
            return msgspec.json.decode(body, type=kind)
        except msgspec.DecodeError:
            raise UserError(self._decoded(body, _Refusal).error) from None
