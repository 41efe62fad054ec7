"""The bridge's client."""

from prometheus_client.samples import Sample

from airvane.clients.server import Server, series_in


class BridgeClient(Server):
    name = "Airvane's bridge"

    async def fast_series(self) -> dict[str, list[Sample]]:
        """Those that the rules read."""
        return series_in(await self.text("/metrics", tier="fast"))
