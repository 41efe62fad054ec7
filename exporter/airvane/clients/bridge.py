"""The bridge's client."""

from collections.abc import Mapping

from aiohttp import hdrs
from prometheus_client.samples import Sample

from airvane.clients.server import Server, series_in


class BridgeClient(Server):
    name = "Airvane's bridge"

    async def fast_series(self) -> dict[str, list[Sample]]:
        """Those that the rules read."""
        return series_in(await self.text("/metrics", tier="fast"))

    async def close(self, labels: Mapping[str, str], *, by: str, reason: str, authorization: str | None) -> bool:
        """Closes the incident of the alert with these labels. False if it is not open."""
        ids = {name: labels.get(name, "") for name in ("deployment", "dag_id", "check")}
        body = {"alert": labels.get("alertname", ""), **ids, "by": by, "reason": reason}
        headers = {hdrs.AUTHORIZATION: authorization} if authorization else {}
        answer = await self._request("POST", "/api/v1/incidents/close", json=body, headers=headers)
        return self._decoded(answer, dict[str, bool])["closed"]
