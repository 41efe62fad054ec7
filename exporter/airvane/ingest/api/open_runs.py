"""Runs that are queued or running."""

import contextlib
import heapq
from collections import defaultdict

from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.inventory import DagInventory
from airvane.ingest.api.observations import run_observation, run_of
from airvane.ingest.api.requests import Shifted
from airvane.ingest.api.rows import RunRow
from airvane.model.api import OVERDUE_FROM, OpenRuns

_READ_AGAIN_AT_ONCE = 3
_READ_AGAIN_AFTER = 30.0


class OpenRunsPoll:
    def __init__(self, polled: PolledDeployment, inventory: DagInventory) -> None:
        self._polled = polled
        self._inventory = inventory
        self._observed: set[object] = set()

    async def poll(self) -> None:
        polled, asked_at = self._polled, self._polled.clock.wall
        by_dag, observed = defaultdict(list), set[object]()
        async for row in polled.pace.each((await self._read()).values()):
            with polled.one_row("open_runs", row.dag_id):
                run = run_of(polled, row)
                by_dag[row.dag_id].append(run)
                await self._inventory.introduce(polled.dag(row.dag_id))
                observed.add(identity := (row.key, row.state, row.start_date))
                if identity not in self._observed:
                    polled.quiet.hurry_if_followed(row.dag_id)
                    polled.account.observe_runs([run], watched_from=asked_at)
                    if run.state == "running" and run.started and run.started >= polled.began:
                        polled.publisher.publish(run_observation(polled, row))
        open_runs, self._observed = OpenRuns(asked_at, dict(by_dag)), observed
        try:
            await self._read_overdue_dags_again(open_runs)
        finally:
            polled.state.open_runs = open_runs

    async def _read(self) -> dict[object, RunRow]:
        rows: dict[object, RunRow] = {}
        try:
            async for row in self._polled.api.open_runs():
                rows[row.key] = row
        except Shifted:
            # A run ended between pages and hid another, whose alert must not flicker. So the list is read twice.
            with contextlib.suppress(Shifted):
                async for row in self._polled.api.open_runs():
                    rows[row.key] = row
        return rows

    async def _read_overdue_dags_again(self, open_runs: OpenRuns) -> None:
        """With thousands of DAGs their list is minutes old, and a run may have been made since."""
        polled, now = self._polled, self._polled.clock.wall
        overdue = [
            (past_due.last_read, dag_id, dag)
            async for dag_id, past_due in polled.pace.each(list(polled.state.past_due.items()))
            if now - past_due.first_read >= OVERDUE_FROM
            and now - past_due.last_read > _READ_AGAIN_AFTER
            and (dag := polled.account.dags.get(polled.name, dag_id))
            and open_runs.unexcused_due(dag, now)
        ]
        for *_, dag in heapq.nsmallest(_READ_AGAIN_AT_ONCE, overdue):
            await self._inventory.introduce(dag, again=True)
            if open_runs.unexcused_due(dag, now):
                polled.quiet.hurry("open_runs", seconds=2 * _READ_AGAIN_AFTER)
