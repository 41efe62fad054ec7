"""All the polls of one deployment."""

import asyncio
import math
from collections.abc import Callable

from airvane.ingest.api import families
from airvane.ingest.api.audit import Audit
from airvane.ingest.api.causes import Causes
from airvane.ingest.api.client import Busy, Denied
from airvane.ingest.api.counts import StandIn
from airvane.ingest.api.deployment import Site
from airvane.ingest.api.errors import Faults
from airvane.ingest.api.failures import Failures
from airvane.ingest.api.health import Health
from airvane.ingest.api.imports import Imports
from airvane.ingest.api.inventory import Roster
from airvane.ingest.api.jobs import Job
from airvane.ingest.api.open_runs import Lateness
from airvane.ingest.api.open_tasks import Waiting
from airvane.ingest.api.reports import Reports
from airvane.ingest.api.runs import Runs
from airvane.ingest.api.tries import Tries
from airvane.storage.store import Store
from airvane.tracking.eviction import Eviction

_LOOK_EVERY = 0.25
_SHOW_EVERY = 3.0
_POOLS_HOLD_FOR = 90.0


class Poller:
    def __init__(  # noqa: PLR0913, PLR0917
        self,
        site: Site,
        store: Store,
        reports: Reports,
        stand_in: StandIn,
        eviction: Eviction,
        executor_is_full: Callable[[], bool],
    ) -> None:
        self.site = site
        self._stand_in = stand_in
        self._health = Health(site)
        self._shown_at = -math.inf
        self._roster = roster = Roster(site, store, eviction)
        self._imports = Imports(site, store.database, stand_in)
        causes, lateness = Causes(site), Lateness(site, roster)
        runs, tries = (
            Runs(site, store.database, roster, reports, stand_in),
            Tries(site, store.database, roster, causes, stand_in),
        )
        self._runs = runs
        self._waiting = Waiting(site, tries, lateness, executor_is_full)

        self._health_job = Job("health", self._health.poll, every=5, backs_off=False)
        self._runs_job = Job("runs", runs.poll, every=5, rate=0.4, at_least_every=10)
        self._failures_job = Job("failures", Failures(site, roster, reports, causes).poll, every=5, is_regular=False)
        self._pools_job = Job("pools", self._waiting.poll_pools, every=15, rate=0.1, at_least_every=60)
        self._imports_job = Job("import_errors", self._imports.poll, every=30, rate=0.1)
        # Each lane has one request under way at a time, and the first two are never kept waiting by the others.
        self.lanes = [[self._health_job]]
        if site.settings.has_login:
            self.lanes += [
                [self._runs_job, self._failures_job],
                [
                    self._pools_job,
                    Job("tasks", tries.poll, every=15, rate=0.4, at_least_every=45),
                    Job("open_tasks", self._waiting.poll, every=15, rate=0.2),
                ],
                [
                    Job("open_runs", lateness.poll, every=15, rate=0.15),
                    self._imports_job,
                    Job("audit_log", Audit(site, store.database, roster).poll, every=15, rate=0.2, optional=True),
                ],
                [
                    Job("dags", roster.poll, every=15, rate=0.3),
                    Job(
                        "history",
                        lambda: runs.fill_history(set(lateness.open_runs)),
                        every=4,
                        rate=2.5,
                        is_regular=False,
                    ),
                ],
            ]
        self.jobs = [job for lane in self.lanes for job in lane]
        self._faults = Faults(site, self.jobs)

    def hurry(self) -> bool:
        """Looks at runs at once, and says whether an answer can be expected."""
        self._runs_job.hurry()
        starting = not self._health_job.has_run
        return self.site.settings.has_login and (self._health.is_readable or starting) and not self._runs_job.error

    async def run(self) -> None:
        async def keep_stepping(lane: list[Job]) -> None:
            while True:
                await self.step(lane)
                await asyncio.sleep(_LOOK_EVERY)

        try:
            await asyncio.gather(*map(keep_stepping, self.lanes))
        finally:
            await self.site.api.client.close()

    async def step(self, lane: list[Job]) -> None:
        site = self.site
        for job in lane:
            site.clock.read()
            if job is not self._health_job and not self._health.is_readable:
                job.due, job.failures, job.error = 0.0, 0, job.error if isinstance(job.error, Denied) else None
            elif job.is_due(site.clock.uptime):
                await job.run(site.api.client, site.clock, site.name)
                if job is self._runs_job:
                    self._failures_job.hurry()

    def tick(self) -> None:
        site = self.site
        if site.doubts() or (self._roster.was_read and not self._runs.has_read):
            self._runs_job.hurry()
        self._runs.tick()
        self._stand_in.tick()
        denial = self._denial()
        # After a restart, a refusal stands until each poll has had its turn.
        if denial or all(job.has_run for job in self.jobs) or site.read(families.UNHEALTHY):
            self._health.report_refusal(denial)
        self._faults.show_lists(is_readable=self._health.is_readable and not denial)
        if site.clock.uptime - self._shown_at >= _SHOW_EVERY:
            self._shown_at = site.clock.uptime
            self._show_as_the_stream_would()

    def _denial(self) -> Denied | None:
        if not (self._health.is_readable or isinstance(self._health_job.error, Busy)):
            return self._health.denial
        return self._faults.of_the_whole()

    def _show_as_the_stream_would(self) -> None:
        if not self.site.settings.has_login:
            return
        # Beside a stream too, which may count only once in many minutes. The higher count holds.
        if self._stand_in.is_needed or (self._health.is_readable and not self._imports_job.error):
            self._imports.show_count()
        if not self._stand_in.is_needed:
            return
        if self.site.clock.wall - (self._pools_job.succeeded_at or 0) < _POOLS_HOLD_FOR:
            for pool in self._waiting.pools.values():
                self._stand_in.show_pool(pool)
        if self._roster.listed or self._roster.count is not None:
            self._stand_in.show("dagbag_size", self._roster.count or len(self._roster.listed))
