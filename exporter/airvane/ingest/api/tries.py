"""Publishes each try of each task once, including those that no hook or metric reports."""

import contextlib
from collections.abc import AsyncIterator
from itertools import islice

import msgspec

from airvane.ingest.api.causes import CauseReader, Need
from airvane.ingest.api.changes import SETTLES_IN, ChangeFeed
from airvane.ingest.api.client import Unreadable
from airvane.ingest.api.counts import ApiCounts
from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.inventory import DagInventory
from airvane.ingest.api.observations import try_observation, try_of
from airvane.ingest.api.requests import PAGE
from airvane.ingest.api.rows import TaskRow
from airvane.model.root_cause import Cause
from airvane.storage.database import Database

_RETRYING = "retrying"
_ENDS = (_RETRYING, "failed", "success")
_MOST_DEFERRED = 20_000
_NEEDS = {"failed": Need.FINAL_TRY, _RETRYING: Need.LATER}


class Tries:
    def __init__(
        self,
        polled: PolledDeployment,
        database: Database,
        inventory: DagInventory,
        causes: CauseReader,
        counts: ApiCounts,
    ) -> None:
        self._polled = polled
        self._inventory = inventory
        self._causes = causes
        self._counts = counts
        self._feed: ChangeFeed[TaskRow] = ChangeFeed(polled, database, "tries", self._fetch)
        self._successes: dict[int, float] = {}
        """When each of the latest ended, on Airflow's clock."""
        self._looked_behind: set[object] = set()
        self._running: set[object] = set()
        self._deferred: dict[object, float] = {}
        """When each try gave up its slot, which Airflow forgets at its return."""

    async def poll(self) -> None:
        asked_at = self._polled.clock.wall
        await self._feed.read(self._take, sweeps_seldom=self._polled.quiet.holds_for("tasks"))
        self._polled.state.tries_read_at = asked_at

    async def follow(self, open_tasks: list[TaskRow]) -> None:
        """The list shows only a task's latest try, so one that is retried at once hides the try before."""
        looked_behind: set[object] = set()
        running: set[object] = set()
        async for task in self._polled.pace.each(open_tasks):
            key = task.key, task.try_number
            with self._polled.one_row("open_tasks", task.dag_id):
                if task.try_number > 1:
                    looked_behind.add(key)
                    await self._take_earlier(task)
                if task.state in {"running", "deferred"} and task.start_date:
                    running.add(key)
                    if task.state == "deferred" and key not in self._deferred:
                        self._deferred[key] = try_of(self._polled, task, "deferred").deferred or 0.0
                    if key not in self._running and self._polled.ours(task.start_date) >= self._polled.began:
                        self._polled.publisher.publish(try_observation(self._polled, task, "running", Cause()))
        self._looked_behind, self._running = looked_behind, running
        # The end of a try whose run was deleted never comes.
        for oldest in list(islice(self._deferred, max(0, len(self._deferred) - _MOST_DEFERRED))):
            del self._deferred[oldest]

    async def _fetch(self, since: float, until: float | None) -> AsyncIterator[TaskRow]:
        with_successes = until is None or not await self._has_every_success(since, until)
        async for task in self._polled.api.ended_tries(since, until, with_successes=with_successes):
            yield task
            if task.state == "success" and task.end_date:  # Only now has it been taken.
                self._successes[hash((task.key, task.try_number))] = task.end_date.timestamp()

    async def _has_every_success(self, since: float, until: float) -> bool:
        """A stretch is read again for rows that came late. Successes fill pages of it, so they are counted first."""
        # A worker whose clock is behind gives an end from before its row's change.
        oldest, each = since - SETTLES_IN, self._polled.pace.each
        self._successes = {key: at async for key, at in each(self._successes.items()) if at >= oldest}
        ends = [at for at in self._successes.values() if at <= until]
        is_long = sum(at >= since for at in ends) > PAGE
        return is_long and await self._polled.api.success_count(oldest, until) == len(ends)

    async def _take(self, task: TaskRow) -> None:
        if task.hostname and task.start_date:
            last_start, queue = self._polled.state.last_start, task.queue or ""
            last_start[queue] = max(last_start.get(queue, 0), self._polled.past(task.start_date) or 0)
        state = _RETRYING if task.state == "up_for_retry" else task.state or ""
        if state == _RETRYING and task.end_date is None:  # On 3.4, this row is the next try already.
            await self._take_earlier(task)
        elif not self._has_seen(task, task.try_number, state):
            await self._take_earlier(task)
            await self._publish(task, state)

    async def _take_earlier(self, task: TaskRow) -> None:
        before = task.try_number - 1
        if before < 1 or (task.key, task.try_number) in self._looked_behind:
            return
        if any(self._has_seen(task, before, state) for state in _ENDS):
            return
        with contextlib.suppress(Unreadable):
            for row in sorted(await self._polled.api.tries(task), key=lambda row: row.try_number):
                if row.try_number > before or not row.end_date or row.end_date.timestamp() < self._feed.complete_until:
                    continue
                earlier = msgspec.structs.replace(
                    row, loop_iteration=task.loop_iteration, logical_date=task.logical_date or task.execution_date
                )
                state = row.state or ""
                if state == "up_for_retry" or (state == "failed" and row.try_number <= row.max_tries):
                    state = _RETRYING
                if state != "restarting" and not self._has_seen(earlier, row.try_number, row.state or ""):
                    await self._publish(earlier, state, is_history=True)

    def _has_seen(self, task: TaskRow, try_number: int, state: str) -> bool:
        return self._feed.has_seen(task.key, try_number, state)

    async def _publish(self, task: TaskRow, state: str, *, is_history: bool = False) -> None:
        polled, feed = self._polled, self._feed
        if task.end_date and polled.ours(task.end_date) < polled.began:
            return
        is_fresh = is_history or not task.end_date or task.end_date.timestamp() >= feed.remembers_from
        await self._inventory.introduce(polled.dag(task.dag_id))
        cause = Cause()
        if state in _NEEDS and is_fresh and not self._has_seen(task, task.try_number, state):
            cause = await self._causes.of(task, _NEEDS[state])
            if state == "failed":
                await self._causes.measure(task, Need.FINAL_TRY)
        if self._has_seen(task, task.try_number, state):
            return
        polled.reveal({"dag_id": task.dag_id, "task_id": task.task_id})
        observation = try_observation(polled, task, state, cause)
        polled.quiet.hurry_if_followed(task.dag_id)
        # Nothing reports a try that ran on no worker, or was killed.
        if state in {"success", "failed"} and is_fresh and task.hostname and not cause.killed:
            polled.quiet.check(observation.event, observation.at)
        polled.publisher.publish(observation)
        self._counts.count(observation.event, ran=is_fresh and bool(task.hostname))
        deferred = self._deferred.pop((task.key, task.try_number), None)
        is_marked = any(self._has_seen(task, task.try_number, each) for each in _ENDS)
        if observation.task_try and is_fresh and task.hostname and not is_marked:
            self._counts.count_running(msgspec.structs.replace(observation.task_try, deferred=deferred))
        feed.note(task.key, task.try_number, state)
