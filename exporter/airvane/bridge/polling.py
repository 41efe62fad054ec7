"""Polls each deployment's REST API."""

import asyncio
import functools
from collections.abc import Iterator
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

import msgspec
from aiohttp import web

from airvane.base.families import Derived, label_text
from airvane.bridge.part import Part
from airvane.catalog.scheduling import EXECUTOR_OPEN
from airvane.ingest.api import families
from airvane.ingest.api.readings import Readings
from airvane.ingest.api.reports import Reports
from airvane.model.dag import Dag
from airvane.model.event import Event
from airvane.model.links import Links
from airvane.settings import Settings
from airvane.settings.deployments import Deployment
from airvane.storage.database import Records
from airvane.tools.status.model import Background, Change
from airvane.tracking.eviction import Eviction

if TYPE_CHECKING:
    from airvane.bridge.core import Core
    from airvane.ingest.api.poller import Poller


class Polling(Part):
    def __init__(self, core: Core) -> None:
        self.pollers: dict[str, Poller] = {}
        self._core = core
        self._readings = Readings(core.store, core.dags)
        self._reports = Reports(core.store, core.dags)
        self._eviction = Eviction(core.store, core.dags)
        self._began = Records(core.store.database, "polled since", float)
        self._tasks: dict[Poller, asyncio.Task[None]] | None = None
        self.derived = [
            *self._readings.derived,
            Derived(families.REQUESTS, self._requests),
            Derived(families.SKIPPED, self._skipped),
            Derived(families.LAST_SUCCESS, self._last_successes),
        ]
        core.dags.ask_api = self._ask_api
        core.dags.needed_by.append(self._running_dags)

    def links(self, deployment: str) -> Links | None:
        return self.pollers[deployment].site.links if deployment in self.pollers else None

    def background(self) -> dict[str, Background]:
        """By deployment, what `airvane status` needs besides the fast scrape. It spares it the bulk."""
        found = {name: Background() for name in self._core.deployments}
        for name, each in found.items():
            marks = self._readings.get(name, families.AUDIT)
            each.changes = [msgspec.convert({"at": mark.value, **mark.labels}, Change) for mark in marks]
        for _, dag in self._core.dags.troubled():
            if dag.failure and dag.failure.earlier and dag.active:
                found[dag.deployment].failed_earlier.append(dag.dag_id)
            elif dag.failure and dag.failure.logical_date:
                found[dag.deployment].logical_dates[dag.dag_id] = dag.failure.logical_date
        return found

    def configure(self, settings: Settings) -> None:
        wanted = {name: each for name, each in settings.deployments.items() if each.url}
        with_login = {name for name, each in wanted.items() if each.has_login}
        self._readings.keep_only(wanted, with_login)
        for dag in [
            dag for dag in self._core.dags if (dag.listing or dag.removed) and dag.deployment not in with_login
        ]:
            self._core.dags.unlist(dag)
        for name in with_login - self._began.by_key.keys():
            self._began.put(name, self._core.clock.wall)
        kept = {name: poller for name, poller in self.pollers.items() if poller.site.settings == wanted.get(name)}
        if len(kept) < len(self.pollers):
            self._core.store.save()  # A new poller takes up its cursors from the database.
        self.pollers = {name: kept.get(name) or self._poller(name, each, settings) for name, each in wanted.items()}
        self._run_pollers()

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        self._core.dags.tick()
        self._eviction.tick()
        self._reports.tick()
        for poller in self.pollers.values():
            poller.tick()

    def hear(self, event: Event) -> None:
        poller = self.pollers.get(event.deployment)
        if event.source == "plugin" or event.kind == "task":
            self._reports.hear(event, poller.site.api.client.ahead if poller else 0.0, self.links(event.deployment))

    async def start(self, application: web.Application, stack: AsyncExitStack) -> None:
        application.add_routes([web.get("/-/triage", self._triage)])
        self._tasks = {}
        self._run_pollers()
        stack.push_async_callback(self._stop)

    def _poller(self, name: str, deployment: Deployment, settings: Settings) -> Poller:
        # A bridge with no URL spares their memory.
        from airvane.ingest.api.client import Client
        from airvane.ingest.api.counts import StandIn
        from airvane.ingest.api.deployment import Site
        from airvane.ingest.api.poller import Poller
        from airvane.ingest.api.requests import Api

        core = self._core
        api = Api(Client(deployment, core.clock, settings.limits.body_bytes), has_token=bool(deployment.token_file))
        reveal, began = functools.partial(core.ids.reveal, name), self._began.by_key.get(name, 0.0)
        site = Site(
            name, deployment, api, core.clock, core.dags, self._readings, core.publish, reveal, began, core.drops
        )
        stand_in = StandIn(site, core.store.database, core.writer, core.components, core.drops)
        executor_is_full = functools.partial(self._executor_is_full, name)
        return Poller(site, core.store, self._reports, stand_in, self._eviction, executor_is_full)

    def _run_pollers(self) -> None:
        if self._tasks is None:
            return
        for poller, task in self._tasks.items():
            if poller not in self.pollers.values():
                task.cancel()
        self._tasks = {poller: task for poller, task in self._tasks.items() if not task.done()}
        for poller in self.pollers.values():
            if poller not in self._tasks:
                self._tasks[poller] = asyncio.create_task(poller.run())

    async def _stop(self) -> None:
        tasks = (self._tasks or {}).values()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _ask_api(self, dag: Dag) -> bool:
        return dag.deployment in self.pollers and self.pollers[dag.deployment].hurry()

    def _running_dags(self) -> Iterator[tuple[str, str]]:
        for name in self.pollers:
            yield from ((name, run.labels["dag_id"]) for run in self._readings.get(name, families.OPEN_RUN))

    def _executor_is_full(self, deployment: str) -> bool:
        store, own = self._core.store, label_text(deployment=deployment)
        shown = store.shown(EXECUTOR_OPEN)
        return any(labels == own and store.cells.view[slot + 1] <= 0 for labels, slot in shown)

    async def _triage(self, _request: web.Request) -> web.Response:
        return web.Response(body=msgspec.json.encode(self.background()), content_type="application/json")

    def _requests(self) -> Iterator[tuple[str, float]]:
        for name, poller in list(self.pollers.items()):
            for (resource, outcome), count in list(poller.site.api.client.requests.items()):
                yield label_text(deployment=name, resource=resource, outcome=outcome), count

    def _skipped(self) -> Iterator[tuple[str, float]]:
        for name, poller in list(self.pollers.items()):
            for resource, count in list(poller.site.api.skipped.items()):
                yield label_text(deployment=name, resource=resource), count

    def _last_successes(self) -> Iterator[tuple[str, float]]:
        for name, poller in list(self.pollers.items()):
            for job in poller.jobs:
                if job.succeeded_at:
                    yield label_text(deployment=name, resource=job.resource), job.succeeded_at
