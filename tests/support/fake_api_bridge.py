"""A bridge in this process that polls the stand-in API over HTTP, on a clock that the test moves."""

import contextlib

from tests.support.core import START, SimulatedBridge
from tests.support.fake_api import PASSWORD, FakeApi

LOGIN = f"username: viewer, password: '{PASSWORD}'"


class PolledBridge(SimulatedBridge):
    def __init__(self, settings, folder, now=0.0):
        self.events = []
        self.streaming = False
        """Whether a scheduler's heartbeats come over StatsD."""
        super().__init__(settings, folder, now)

    def _start(self):
        super()._start()
        export = self.core.publisher.export
        self.core.publisher.export = lambda event: self.events.append(event) or export(event)

    async def run_for(self, seconds):
        for _ in range(seconds):
            if self.streaming:
                self.send("scheduler_heartbeat:1|c")
            for poller in self.core.pollers.by_deployment.values():
                for lane in [poller.lanes[0], *poller.lanes[:0:-1]]:
                    await poller.step(lane)
            self.wait(1)

    async def jump(self, seconds):
        """Passes a long time in which nothing happens in Airflow, and then polls everything."""
        self.leap(seconds)
        await self.run_for(20)

    def leap(self, seconds):
        self.now += seconds
        self._next_tick = self.now + 1
        self.core.clock.uptime += seconds

    async def hang_up(self):
        for poller in self.core.pollers.by_deployment.values():
            await poller.polled.api.client.close()

    async def start_again(self, down_for=0):
        await self.hang_up()
        self.restart(down_for)

    def series(self, name, **labels):
        """The labels of each series of the fast tier with that name."""
        return [sample.labels for sample in self.scrape(fast=True).select(name, **labels)]

    def failing(self):
        return {labels["dag_id"]: labels for labels in self.series("airflow_dag_failing_since_timestamp_seconds")}

    def published(self, kind, *fields):
        return [tuple(getattr(event, field) for field in fields) for event in self.events if event.kind == kind]


@contextlib.asynccontextmanager
async def polled_bridge(folder, version="3.4.1", *, login=LOGIN, more="", ahead=0, prefix="", tls=None, now=0.0):
    """Yields the API and the bridge. `ahead` is how far Airflow's clock is ahead."""
    api = FakeApi(version, lambda: START + bridge.now + ahead, prefix)
    await api.start(tls)
    bridge = PolledBridge(f"deployments:\n  prod: {{url: '{api.url}', {login}}}\n{more}", folder, now)
    try:
        yield api, bridge
    finally:
        await bridge.hang_up()
        bridge.close()
        await api.stop()
