"""Pools, and the tries that have not ended."""

import contextlib

from airvane.ingest.api.client import PollError
from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.observations import try_of
from airvane.ingest.api.quiet import OF_TRIES
from airvane.ingest.api.requests import BETWEEN_TRIES, Shifted
from airvane.ingest.api.rows import TaskRow
from airvane.ingest.api.tries import Tries
from airvane.model.api import OpenTries, Pool, UnfinishedTasks
from airvane.model.run import TaskTry

_LONG_QUEUED = 60.0


class OpenTasks:
    def __init__(self, polled: PolledDeployment, tries: Tries) -> None:
        self._polled = polled
        self._tries = tries
        self._observed: set[int] = set()

    async def poll_pools(self) -> None:
        polled = self._polled
        try:
            rows = [row async for row in polled.api.pools()]
        except PollError:
            polled.state.pools, polled.state.pool_sizes = None, {}
            raise
        polled.state.pool_sizes = {row.name: row.slots for row in rows}
        polled.state.pools = {
            row.name: Pool(row.open, row.running_slots, row.queued_slots, row.scheduled_slots, row.deferred_slots)
            for row in rows
        }
        for name in polled.state.pools:
            polled.reveal({"pool": name})

    async def poll(self) -> None:
        polled, rows, between = self._polled, list[TaskRow](), []
        with contextlib.suppress(Shifted):  # This list is never still.
            async for row in polled.api.open_tasks():
                if row.state not in BETWEEN_TRIES:
                    rows.append(row)
                    continue
                with polled.one_row("open_tasks", row.dag_id):
                    between.append(try_of(polled, row, row.state))
        tries, observed = [], set()
        async for row in polled.pace.each(rows):
            with polled.one_row("open_tasks", row.dag_id):
                tries.append(try_of(polled, row, row.state or ""))
                observed.add(identity := hash((row.key, row.try_number, row.state, row.queued_when)))
                if identity not in self._observed:
                    polled.account.observe_tries(tries[-1:])
        polled.state.unfinished = await self._unfinished([*tries, *between])
        polled.state.open_tries, self._observed = OpenTries(polled.clock.wall, polled.clock.uptime, tries), observed
        await self._tries.follow(rows)
        await polled.pace.empty(rows)

    async def _unfinished(self, tries: list[TaskTry]) -> UnfinishedTasks:
        polled = self._polled
        found = UnfinishedTasks(polled.clock.wall, {}, {})
        async for each in polled.pace.each(tries):
            self._hurry_for(each)
            run = each.dag_id, each.run_id
            found.oldest[run] = min(found.oldest.get(run, each), each, key=_by_age)
            if any(
                task.task_id == each.task_id for task in polled.account.dags.profile(polled.name, each.dag_id).tasks
            ):
                found.limited.setdefault(run, []).append(each)
                polled.quiet.hurry(*OF_TRIES)  # In an old list, it would seem to run on past its limit.
        return found

    def _hurry_for(self, task: TaskTry) -> None:
        """No metric tells that a task has not started."""
        polled = self._polled
        if task.state == "queued" and polled.clock.wall - (task.queued or 0.0) >= _LONG_QUEUED:
            polled.quiet.hurry(*OF_TRIES)
        elif task.state in {"scheduled", "queued"}:
            polled.quiet.hurry_if_followed(task.dag_id)


def _by_age(task: TaskTry) -> float:
    return task.started or task.queued or task.scheduled or task.as_of
