"""Says what broke in each failed run: the first task that failed, its try, its error and its log."""

import contextlib
import heapq

from airvane.ingest.api.budget import Budget
from airvane.ingest.api.causes import Causes, Need
from airvane.ingest.api.client import Unreadable
from airvane.ingest.api.deployment import Site
from airvane.ingest.api.events import task_event
from airvane.ingest.api.inventory import Roster
from airvane.ingest.api.logs import Cause
from airvane.ingest.api.reports import Reports
from airvane.ingest.api.requests import Shifted
from airvane.ingest.api.rows import TaskRow
from airvane.model.dag import Dag, Failure

_NO_TASK_FAILED = "No task failed: the run timed out, was deadlocked, or was marked as failed."
_PAGED_WITHIN = 60.0
_MOST_TASKS = 500


class Failures:
    def __init__(self, site: Site, roster: Roster, reports: Reports, causes: Causes) -> None:
        self._site = site
        self._roster = roster
        self._reports = reports
        self._causes = causes
        self._found_at: dict[str, float] = {}
        self._budget = Budget(site.clock, most=20, each_second=0.2)

    async def poll(self) -> None:
        site = self._site
        before, self._found_at = self._found_at, {}
        waiting: list[tuple[float, float, str, Dag, Failure]] = []
        async for key, dag in site.pace.each(site.dags.troubled()):
            if dag.deployment == site.name and dag.failure and _wants_explaining(dag.failure):
                self._found_at[key] = before.get(key, site.clock.uptime)
                heapq.heappush(waiting, (self._need(key, dag).value, -dag.failure.run.ended, key, dag, dag.failure))
        while waiting:
            share, _, _, dag, failure = heapq.heappop(waiting)
            need = Need(share)
            if not self._budget.spend(leaving=need.value):
                break
            await self._explain(dag, failure, need)
            if need is Need.LATER:  # One at a time, so that none keeps a page waiting.
                break

    def _need(self, key: str, dag: Dag) -> Need:
        if self._site.clock.uptime - self._found_at[key] > _PAGED_WITHIN:
            return Need.LATER
        return Need.CRITICAL_PAGE if self._site.dags.profile_of(dag).critical else Need.PAGE

    async def _explain(self, dag: Dag, failure: Failure, need: Need) -> None:
        event, otherwise, skipped = None, "", self._site.api.skipped["failed_tasks"]
        with contextlib.suppress(Unreadable):
            if need is not Need.LATER:
                await self._roster.refresh(dag)  # For its latest tags, and since it may have paused itself.
            if first := await self._first_failed(dag.dag_id, failure.run.run_id or ""):
                event = task_event(self._site, first, "failed", Cause())
                if not self._reports.known_error(event):
                    event.error = (await self._causes.of(first, need)).error
            otherwise = _NO_TASK_FAILED if self._site.api.skipped["failed_tasks"] == skipped else ""
        if dag.failure is failure:
            self._reports.explain(dag, event, otherwise)

    async def _first_failed(self, dag_id: str, run_id: str) -> TaskRow | None:
        failed: list[TaskRow] = []
        with contextlib.suppress(Shifted):
            async for task in self._site.api.failed_tasks(dag_id, run_id):
                failed.append(task)
                if len(failed) >= _MOST_TASKS:
                    break
        return min(failed, key=lambda task: task.end_date.timestamp() if task.end_date else float("inf"), default=None)


def _wants_explaining(failure: Failure) -> bool:
    return bool(failure.run.run_id) and not (failure.explained or failure.earlier)
