"""Tasks that have not ended: how many wait where, for how long, and whether anything explains the wait."""

import contextlib
import math
from collections import Counter
from collections.abc import Callable

from airvane.ingest.api import families
from airvane.ingest.api.client import PollError
from airvane.ingest.api.deployment import Site
from airvane.ingest.api.open_runs import Lateness
from airvane.ingest.api.readings import Sample
from airvane.ingest.api.requests import Shifted
from airvane.ingest.api.rows import PoolRow, TaskRow
from airvane.ingest.api.tries import Tries

# Airflow requeues a task that stays queued, which starts its clock again. A wait this long goes on counting.
_REQUEUED_AFTER = 120.0


class Waiting:
    def __init__(self, site: Site, tries: Tries, lateness: Lateness, executor_is_full: Callable[[], bool]) -> None:
        self.pools: dict[str, PoolRow] = {}
        self._pools_are_stale = False
        self._site = site
        self._tries = tries
        self._lateness = lateness
        self._executor_is_full = executor_is_full
        # Each is by task, on the listening clock, as of the last poll. None before the first.
        self._queued_since: dict[object, float] | None = None
        self._scheduled_since: dict[object, float] = {}
        self._unexplained_since: dict[object, float] | None = None

    async def poll_pools(self) -> None:
        try:
            self.pools = {pool.name: pool async for pool in self._site.api.pools()}
        except PollError:
            self._pools_are_stale = bool(self.pools)
            raise
        self._pools_are_stale = False
        for name in self.pools:
            self._site.reveal({"pool": name})

    async def poll(self) -> None:
        tasks: list[TaskRow] = []
        with contextlib.suppress(Shifted):  # This list is never still.
            async for task in self._site.api.open_tasks():
                tasks.append(task)  # noqa: PERF401 - what came before the shift is kept
        now, before = self._site.clock.uptime, self._scheduled_since
        self._scheduled_since = {
            task.key: before.get(task.key, now)
            async for task in self._site.pace.each(tasks)
            if task.state == "scheduled"
        }
        if self._lateness.read_at:
            await self._show([task async for task in self._site.pace.each(tasks) if not self._is_left_over(task)])
        await self._tries.follow(tasks)
        await self._site.pace.empty(tasks)

    async def _show(self, awaited: list[TaskRow]) -> None:
        await self._show_waits(awaited)
        await self._show_unserved_queues(awaited)
        if not self._pools_are_stale:  # A pool may have filled up since.
            await self._show_not_queued(awaited)

    def _wait_of(self, task: TaskRow) -> float | None:
        site = self._site
        if task.state == "scheduled" and not task.scheduled_when:  # Airflow 2 does not say since when.
            return site.clock.uptime - self._scheduled_since[task.key]
        if task.state in {"scheduled", "queued"}:
            return site.age(task.queued_when if task.state == "queued" else task.scheduled_when)
        return None

    def _is_left_over(self, task: TaskRow) -> bool:
        """Its run has ended, so Airflow will never move it on. An old database has a few such."""
        wait, lateness = self._wait_of(task), self._lateness
        if wait is None or self._site.clock.wall - wait > lateness.read_at:
            return False
        return all(run.dag_run_id != task.dag_run_id for run in lateness.open_runs.get(task.dag_id, ()))

    async def _show_waits(self, tasks: list[TaskRow]) -> None:
        site = self._site
        counts: Counter[tuple[str, str, str]] = Counter()
        waits: dict[tuple[str, str, str], float] = {}
        async for task in site.pace.each(tasks):
            place = task.pool, task.queue or "", task.state or ""
            counts[place] += 1
            if (wait := self._wait_of(task)) is not None:
                waits[place] = max(waits.get(place, 0), wait)
        for family, values in ((families.TASKS, counts), (families.LONGEST_WAIT, waits)):
            site.write(family, (Sample(dict(zip(family.labels, at, strict=True)), values[at]) for at in sorted(values)))

    async def _show_unserved_queues(self, tasks: list[TaskRow]) -> None:
        site, now = self._site, self._site.clock.uptime
        last_start, before = self._tries.last_start, self._queued_since
        carried = site.read_by(families.UNSERVED, "queue") if before is None else {}
        queued_since: dict[object, float] = {}
        ages: dict[str, float] = {}
        async for task in site.pace.each(tasks):
            queue, since = task.queue or "", (before or {}).get(task.key)
            if task.state in {"running", "deferred"}:
                # One that resumes after a deferral keeps its first start.
                age = 0.0 if since is not None else site.age(task.start_date)
                last_start[queue] = max(last_start.get(queue, 0), site.clock.wall - age)
                continue
            if since is None or now - since < _REQUEUED_AFTER:
                if task.state != "queued":
                    continue
                since = now - max(site.age(task.queued_when), carried.get(queue, 0))
            queued_since[task.key] = since
            ages[queue] = max(ages.get(queue, 0), now - since)
        self._queued_since = queued_since
        unserved = {queue: min(age, site.clock.wall - last_start.get(queue, 0)) for queue, age in sorted(ages.items())}
        site.write_by(families.UNSERVED, "queue", {queue: max(0.0, age) for queue, age in unserved.items()})

    async def _show_not_queued(self, tasks: list[TaskRow]) -> None:
        site, now = self._site, self._site.clock.uptime
        of_dag, siblings = Counter[str](), set()
        async for task in site.pace.each(tasks):
            if task.state != "scheduled":
                of_dag[task.dag_id] += 1
                siblings.add((task.dag_id, task.task_id))
        before = self._unexplained_since
        unexplained: dict[object, float] = {}
        carried = sum(sample.value for sample in site.read(families.NOT_QUEUED)) if before is None else 0.0
        async for task in site.pace.each([] if self._executor_is_full() else tasks):
            # The API does not show a task's own limit, so another instance at work is taken for one.
            if task.state != "scheduled" or (task.dag_id, task.task_id) in siblings:
                continue
            pool, dag = self.pools.get(task.pool), site.dags.get(site.name, task.dag_id)
            has_slots = pool is not None and pool.open >= task.pool_slots
            if (
                has_slots
                and dag
                and dag.active
                and dag.listing
                and of_dag[task.dag_id] < (dag.listing.max_active_tasks or math.inf)
            ):
                unexplained[task.key] = (before or {}).get(task.key, now - carried)
        self._unexplained_since = unexplained
        site.write(families.NOT_QUEUED, [Sample({}, now - min(unexplained.values(), default=now))])
