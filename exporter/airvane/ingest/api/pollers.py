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
from airvane.catalog import family_named
from airvane.catalog.parsing import IMPORT_ERRORS
from airvane.catalog.runs import RUN_DURATION
from airvane.catalog.tasks import KILLS, OUTCOMES
from airvane.ingest.ids import Ids
from airvane.ingest.publisher import Publisher
from airvane.ingest.samples import SampleWriter, Watcher
from airvane.model.account import Account
from airvane.model.api import ApiState
from airvane.model.event import Event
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
        publisher.on_event.append(self._receive)
        for family in (RUN_DURATION, OUTCOMES, IMPORT_ERRORS, KILLS, family_named("airflow_task_external_kills_total")):
            writer.watch(family, functools.partial(self._watcher_for, family))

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
        from airvane.ingest.api.quiet import Quiet

        store, given = self._store, settings.deployments[state.deployment]
        if self._tasks is None:  # At a reload, the poller reports it.
            check_client(state.deployment, given)
        api = api_of(given, store.clock, settings.limits.body_bytes)
        reveal = functools.partial(self._ids.reveal, state.deployment)
        quiet = Quiet(state, store, self._account)
        polled = PolledDeployment(
            state, api, store.clock, self._pace, self._account, self._publisher, reveal, self._drops, quiet
        )
        return Poller(polled, store.database, self._history, ApiCounts(polled, store, self._writer))

    def _receive(self, event: Event) -> None:
        if event.source == "plugin" and (poller := self.by_deployment.get(event.deployment)):
            poller.polled.quiet.receive(event)

    def _watcher_for(self, family: Family, deployment: str, labels: dict[str, str]) -> Watcher | None:
        poller = self.by_deployment.get(deployment)
        return poller.polled.quiet.watcher_for(family, labels) if poller else None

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
