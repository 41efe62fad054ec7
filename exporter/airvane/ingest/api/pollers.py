"""Keeps a poller running for each deployment that has a URL."""

import asyncio
import functools
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from airvane.base.drops import Drops
from airvane.base.families import Derived, Family, Kind
from airvane.base.labels import label_text
from airvane.base.pacing import Pace
from airvane.ingest.ids import Ids
from airvane.ingest.publisher import Publisher
from airvane.ingest.samples import SampleWriter
from airvane.model.account import Account
from airvane.model.api import ApiState
from airvane.settings import Settings
from airvane.storage.history import History
from airvane.storage.store import Store

if TYPE_CHECKING:
    from airvane.ingest.api.poller import Poller

REQUESTS = Family("airvane_api_requests_total", Kind.COUNTER, "Requests to Airflow's API.", ("resource", "outcome"))
SKIPPED = Family(
    "airvane_api_skipped_rows_total",
    Kind.COUNTER,
    "Rows that Airflow's API could not give, or that could not be read. A row counts at each poll.",
    ("resource",),
    fast=True,
)
LAST_SUCCESS = Family(
    "airvane_api_last_success_timestamp_seconds", Kind.GAUGE, "When it was last read to the end.", ("resource",)
)


class Pollers:
    def __init__(  # noqa: PLR0913, PLR0917
        self,
        store: Store,
        history: History,
        account: Account,
        publisher: Publisher,
        writer: SampleWriter,
        ids: Ids,
        drops: Drops,
    ) -> None:
        self.by_deployment: dict[str, Poller] = {}
        self._store = store
        self._history = history
        self._account = account
        self._publisher = publisher
        self._writer = writer
        self._ids = ids
        self._drops = drops
        self._pace = Pace(store.save)
        self._tasks: dict[Poller, asyncio.Task[None]] | None = None
        self.derived = [
            Derived(REQUESTS, self._requests),
            Derived(SKIPPED, self._skipped),
            Derived(LAST_SUCCESS, self._last_successes),
        ]

    def configure(self, settings: Settings) -> None:
        """Call it after the tracker's, which makes a new state for each deployment whose settings have changed."""
        states = {name: state for name in settings.deployments if (state := self._account.api(name))}
        kept = {name: poller for name, poller in self.by_deployment.items() if poller.polled.state is states.get(name)}
        if len(kept) < len(self.by_deployment):
            self._store.save()  # A new poller takes up its cursors from the database.
        self.by_deployment = {name: kept.get(name) or self._poller(state, settings) for name, state in states.items()}
        self._run()

    def tick(self) -> None:
        for poller in self.by_deployment.values():
            poller.tick()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._tasks = {}
        self._run()
        try:
            yield
        finally:
            for task in self._tasks.values():
                task.cancel()
            await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    def _poller(self, state: ApiState, settings: Settings) -> Poller:
        # A bridge with no URL spares their memory.
        from airvane.ingest.api.connection import api_of, check_client
        from airvane.ingest.api.counts import ApiCounts
        from airvane.ingest.api.deployment import PolledDeployment
        from airvane.ingest.api.poller import Poller

        store, given = self._store, settings.deployments[state.deployment]
        if self._tasks is None:  # At a reload, the poller reports it.
            check_client(state.deployment, given)
        api = api_of(given, store.clock, settings.limits.body_bytes)
        reveal = functools.partial(self._ids.reveal, state.deployment)
        polled = PolledDeployment(
            state, api, store.clock, self._pace, self._account, self._publisher, reveal, self._drops
        )
        return Poller(polled, store.database, self._history, ApiCounts(polled, store, self._writer))

    def _run(self) -> None:
        if self._tasks is None:
            return
        for poller, task in self._tasks.items():
            if poller not in self.by_deployment.values():
                task.cancel()
        self._tasks = {poller: task for poller, task in self._tasks.items() if not task.done()}
        for poller in self.by_deployment.values():
            if poller not in self._tasks:
                self._tasks[poller] = asyncio.create_task(poller.run())

    def _requests(self) -> Iterator[tuple[str, float]]:
        for name, poller in list(self.by_deployment.items()):
            for (resource, outcome), count in list(poller.polled.api.client.requests.items()):
                yield label_text(deployment=name, resource=resource, outcome=outcome), count

    def _skipped(self) -> Iterator[tuple[str, float]]:
        for name, poller in list(self.by_deployment.items()):
            for resource, count in list(poller.polled.api.skipped.items()):
                yield label_text(deployment=name, resource=resource), count

    def _last_successes(self) -> Iterator[tuple[str, float]]:
        for name, poller in list(self.by_deployment.items()):
            for job in poller.jobs:
                if job.succeeded_at:
                    yield label_text(deployment=name, resource=job.resource), job.succeeded_at
