"""All the polls of one deployment."""

import asyncio
import math

from airvane.ingest.api import code, dependencies, session
from airvane.ingest.api.audit import AuditLog
from airvane.ingest.api.budget import Budget
from airvane.ingest.api.causes import CauseReader
from airvane.ingest.api.client import Busy, Denied
from airvane.ingest.api.counts import ApiCounts
from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.earlier_runs import RESOURCE, EarlierRuns
from airvane.ingest.api.errors import list_errors, whole_error
from airvane.ingest.api.failures import FailedRuns
from airvane.ingest.api.health import HealthPoll
from airvane.ingest.api.imports import ImportErrors
from airvane.ingest.api.inventory import DagInventory
from airvane.ingest.api.jobs import Job
from airvane.ingest.api.open_runs import OpenRunsPoll
from airvane.ingest.api.open_tasks import OpenTasks
from airvane.ingest.api.runs import EndedRuns
from airvane.ingest.api.tries import Tries
from airvane.model.api import ApiError
from airvane.storage.database import Database
from airvane.storage.history import History

_LOOK_EVERY = 0.25
_AT_ONCE = 0.2
_WRITE_GAUGES_EVERY = 3.0
_POOLS_HOLD_FOR = 90.0


class Poller:
    def __init__(self, polled: PolledDeployment, database: Database, history: History, counts: ApiCounts) -> None:
        self.polled = polled
        self._counts = counts
        self._health = HealthPoll(polled)
        self._inventory = inventory = DagInventory(polled)
        self._imports = ImportErrors(polled, database, counts)
        self._runs = runs = EndedRuns(polled, database, inventory, counts)
        causes = CauseReader(polled)
        tries = Tries(polled, database, inventory, causes, counts)
        open_tasks = OpenTasks(polled, tries)
        read_dependencies = dependencies.DependencyReader(polled, inventory).poll
        read_audit_log = AuditLog(polled, database, inventory).poll
        self._gauges_written_at = -math.inf
        self._prompts = Budget(polled.clock, most=10, each_second=0.1)
        dag_code = code.DagCode(polled)

        self._health_job = Job("health", self._health.poll, every=5, backs_off=False)
        self._runs_job = Job("runs", runs.poll, every=5, rate=0.4, at_least_every=10, when_quiet=35)
        self._open_runs_job = Job("open_runs", OpenRunsPoll(polled, inventory).poll, every=15, rate=0.15, when_quiet=30)
        self._failures_job = Job(
            "failures", FailedRuns(polled, inventory, causes, dag_code).poll, every=5, is_regular=False
        )
        self._tries_job = Job("tasks", tries.poll, every=15, rate=0.4, at_least_every=45, when_quiet=30)
        self._pools_job = Job("pools", open_tasks.poll_pools, every=15, rate=0.1, at_least_every=60)
        self._imports_job = Job("import_errors", self._imports.poll, every=30, rate=0.1, when_quiet=120)
        # Each lane has one request under way at a time, and the first two are never kept waiting by the others.
        self.lanes = [[self._health_job]]
        if polled.state.has_login:
            self.lanes += [
                [self._runs_job, self._failures_job],
                [
                    self._pools_job,
                    self._tries_job,
                    Job("open_tasks", open_tasks.poll, every=15, rate=0.2, when_quiet=60),
                ],
                [
                    self._open_runs_job,
                    self._imports_job,
                    Job("audit_log", read_audit_log, every=15, rate=0.2, when_quiet=30, optional=True),
                ],
                [
                    Job("dags", inventory.poll, every=15, rate=0.3, counts_as=inventory.pace_of),
                    Job("history", runs.read_latest_of_new_dags, every=4, rate=2.5, is_regular=False),
                ],
                [Job(dependencies.RESOURCE, read_dependencies, every=4, is_regular=False)],
            ]
        self.jobs = [job for lane in self.lanes for job in lane]
        if polled.state.has_login:
            # No alert depends on it, so it is not among the jobs whose faults are raised.
            earlier_runs = EarlierRuns(polled, database, history, inventory)
            self.lanes.append([Job(RESOURCE, earlier_runs.poll, every=4, rate=1, is_regular=False)])
            self.lanes[-1].append(Job(code.RESOURCE, dag_code.poll, every=10, rate=0.1, is_regular=False))
            self.lanes[-1].append(Job(session.RESOURCE, session.WebSession(polled).poll, every=5, is_regular=False))
        self._note_state()

    async def run(self) -> None:
        async def keep_stepping(lane: list[Job]) -> None:
            while True:
                await self.step(lane)
                await asyncio.sleep(_LOOK_EVERY)

        try:
            await asyncio.gather(*map(keep_stepping, self.lanes))
        finally:
            await self.polled.api.client.close()

    async def step(self, lane: list[Job]) -> None:
        polled = self.polled
        for job in lane:
            polled.clock.read()
            job.is_quiet = polled.quiet.since(job.resource) < job.began_at
            if job is self._runs_job and self._runs.has_questions:
                self._prompt(job, _AT_ONCE, leaving=0)
                job.want_now()
            elif job is self._tries_job and polled.account.causes.awaits_a_try(polled.name):
                self._prompt(job, 1, leaving=0.5)
            if job is not self._health_job and not self._health.is_readable:
                job.due, job.failures, job.error = 0.0, 0, job.error if isinstance(job.error, Denied) else None
            elif job.is_due(polled.clock.uptime):
                await job.run(polled.api.client, polled.clock, polled.name)
                if job is self._runs_job:
                    self._failures_job.want_now(0)
                elif job is self._open_runs_job and self._runs_job.is_quiet:
                    self._runs_job.want_now(0)  # A run that has left one list must soon be found in the other.
                self._note_state()

    def tick(self) -> None:
        self._counts.tick()
        if self.polled.state.has_login and self.polled.clock.uptime - self._gauges_written_at >= _WRITE_GAUGES_EVERY:
            self._gauges_written_at = self.polled.clock.uptime
            self._write_gauges()

    def _prompt(self, job: Job, gap: float, *, leaving: float) -> None:
        """A failure is asked about at once, unless many have been of late."""
        now = self.polled.clock.uptime
        if now >= job.ran_at + gap and not job.is_due(now) and self._prompts.spend(leaving=leaving):
            job.want_now(0)

    def _note_state(self) -> None:
        state, health, jobs = self.polled.state, self._health, {job.resource: job for job in self.jobs}
        may_be_up = health.is_readable or not self._health_job.has_run
        state.answers = state.has_login and may_be_up and not self._runs_job.error
        denial = whole_error(jobs) if health.is_readable or isinstance(self._health_job.error, Busy) else health.denial
        state.error = ApiError(denial.reason, str(denial)) if denial else None
        state.error_is_current = all(job.has_run for job in self.jobs)
        state.list_errors = list_errors(jobs, is_readable=health.is_readable and not denial)

    def _write_gauges(self) -> None:
        state, counts = self.polled.state, self._counts
        # Beside the metrics too, which may count only once in many minutes. The higher count holds.
        if counts.is_needed or (self._health.is_readable and not self._imports_job.error):
            self._imports.write_count()
        if self.polled.clock.wall - (self._pools_job.succeeded_at or 0) < _POOLS_HOLD_FOR:
            for name, pool in (state.pools or {}).items():
                for slots, value in pool._asdict().items():
                    if counts.gives(metric := f"pool.{slots}_slots"):
                        counts.set_gauge(metric, value, pool=name)
        if counts.is_needed and (self._inventory.listed or state.dag_count is not None):
            counts.set_gauge("dagbag_size", state.dag_count or len(self._inventory.listed))
