"""Finds what broke in each DAG's failed run: the first task that failed, and its error."""

import contextlib
import heapq

from airvane.ingest.api.budget import Budget
from airvane.ingest.api.causes import CauseReader, Need
from airvane.ingest.api.client import Unreadable
from airvane.ingest.api.code import DagCode
from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.inventory import DagInventory
from airvane.ingest.api.observations import try_observation, try_of
from airvane.ingest.api.requests import Shifted
from airvane.ingest.api.rows import TaskRow
from airvane.model.dag import Dag
from airvane.model.recent_runs import RunEnd
from airvane.model.root_cause import Cause

_PAGED_WITHIN = 60.0
# Airflow's own limit on a mapped task, unless it is raised.
_MOST_TASKS = 1024


class FailedRuns:
    def __init__(self, polled: PolledDeployment, inventory: DagInventory, reader: CauseReader, code: DagCode) -> None:
        self._polled = polled
        self._causes = polled.account.causes
        self._inventory = inventory
        self._reader = reader
        self._code = code
        self._found_at: dict[str, float] = {}
        self._budget = Budget(polled.clock, most=20, each_second=0.2)

    async def poll(self) -> None:
        polled = self._polled
        before, self._found_at = self._found_at, {}
        waiting: list[tuple[float, float, str, Dag, RunEnd]] = []
        async for dag in polled.pace.each(polled.account.dags.failing(polled.name)):
            if (end := dag.failed_run) and end.run_id and not self._causes.is_explained(dag):
                self._found_at[dag.dag_id] = before.get(dag.dag_id, polled.clock.uptime)
                heapq.heappush(waiting, (self._need(dag).value, -end.ended, dag.dag_id, dag, end))
        while waiting:
            share, _, _, dag, end = heapq.heappop(waiting)
            need = Need(share)
            if not self._budget.spend(leaving=need.value):
                break
            with polled.one_row("failed_tasks", dag.dag_id):
                await self._explain(dag, end, need)
            if need is Need.LATER:  # One at a time, so that none keeps a page waiting.
                break

    def _need(self, dag: Dag) -> Need:
        if self._polled.clock.uptime - self._found_at[dag.dag_id] > _PAGED_WITHIN:
            return Need.LATER
        return (
            Need.CRITICAL_PAGE if self._polled.account.dags.profile(dag.deployment, dag.dag_id).critical else Need.PAGE
        )

    async def _explain(self, dag: Dag, end: RunEnd, need: Need) -> None:
        polled, failed = self._polled, None
        with contextlib.suppress(Unreadable):
            if need is not Need.LATER:
                await self._inventory.refresh(dag)  # For its latest tags, and since it may have paused itself.
            rows, cause = await self._failed_tasks(dag.dag_id, end.run_id or ""), Cause()
            if rows and not self._causes.has_cause(try_of(polled, rows[0], "failed")):
                cause = await self._reader.of(rows[0], need)
            if mapped := next((row for row in rows if row.map_index >= 0), None):
                await self._reader.measure(mapped, need)
            if need is not Need.LATER:
                await self._code.read_after_failure(dag)
            failed = [
                try_observation(polled, row, "failed", cause if row is rows[0] else Cause())
                async for row in polled.pace.each(rows)
            ]
        self._causes.explain(dag, end, failed)

    async def _failed_tasks(self, dag_id: str, run_id: str) -> list[TaskRow]:
        """In the order that they failed."""
        failed: list[TaskRow] = []
        with contextlib.suppress(Shifted):
            async for task in self._polled.api.failed_tasks(dag_id, run_id):
                failed.append(task)
                if len(failed) >= _MOST_TASKS:
                    break
        return sorted(failed, key=lambda task: task.end_date.timestamp() if task.end_date else float("inf"))
