"""The open tasks that the API lists: how many wait where, for how long, and whether anything explains the wait."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from airvane.base.labels import label_text
from airvane.catalog.scheduling import EXECUTOR_OPEN
from airvane.detectors.affected import dags_and_teams
from airvane.detectors.conditions import ConditionRegistry, Found, gauge
from airvane.detectors.detector import Detector
from airvane.model.api import ApiState, OpenRuns, Pool, WaitingDag
from airvane.model.run import TaskTry
from airvane.storage.store import Store
from airvane.tracking.tracker import Tracker

_WHERE = ("pool", "queue", "state")
TASKS = gauge("airflow_tasks", "Tasks that are scheduled, queued, running or deferred.", *_WHERE)
LONGEST_WAIT = gauge(
    "airflow_task_longest_wait_seconds", "The longest that a task has been scheduled, or queued.", *_WHERE
)
UNSERVED = gauge(
    "airflow_queue_unserved_seconds",
    "How long tasks have been queued there with none starting. From `queued_for` on, `waiting` says whose they are.",
    "queue",
    "waiting",
)
NOT_QUEUED = gauge(
    "airflow_tasks_not_queued_seconds",
    "The longest that a task has stayed scheduled with no pool, executor or limit of its DAG to hold it.",
)

# Airflow requeues a task that stays queued, which starts its clock again. A wait this long goes on counting.
_REQUEUED_AFTER = 120.0


@dataclass(slots=True)
class _Since:
    """Each is by task instance, in uptime, as of the last list. None before the first."""

    scheduled: dict[object, float] = field(default_factory=dict)
    queued: dict[object, float] | None = None
    unexplained: dict[object, float] | None = None


class Waiting(Detector):
    def __init__(self, store: Store, tracker: Tracker, registry: ConditionRegistry) -> None:
        self._store = store
        self._wall = self._uptime = 0.0
        """When the list that is being judged was read."""
        self._tracker = tracker
        self._counts, self._waits, self._unserved, self._not_queued = (
            registry.add(family, needs="login") for family in (TASKS, LONGEST_WAIT, UNSERVED, NOT_QUEUED)
        )
        self._since: dict[str, _Since] = {}

    def steps(self) -> Iterator[None]:
        for deployment, api in list(self._tracker.apis.items()):
            if api.open_tries and api.open_runs:
                self._wall, self._uptime, tries = api.open_tries
                api.open_tries = None  # They take memory, and are judged once.
                yield from self._judge(api, api.open_runs, tries, self._since.setdefault(deployment, _Since()))

    def _judge(self, api: ApiState, open_runs: OpenRuns, tries: list[TaskTry], since: _Since) -> Iterator[None]:
        scheduled_before, since.scheduled = since.scheduled, {}
        counts, waits, awaited = Counter[tuple[str, str, str]](), dict[tuple[str, str, str], float](), []
        waiting = set[WaitingDag]()
        while tries:
            task = tries.pop()
            if task.state == "scheduled":
                since.scheduled[task.task_instance] = scheduled_before.get(task.task_instance, self._uptime)
            wait = self._wait_of(task, since)
            if wait is None or not self._is_left_over(task, wait, open_runs):
                awaited.append(task)
                counts[place := (task.pool or "", task.queue or "", task.state)] += 1
                if wait is not None:
                    waits[place] = max(waits.get(place, 0), wait)
                    waiting.add(WaitingDag(task.dag_id, *place))
            yield
        api.waiting = waiting
        for conditions, values in ((self._counts, counts), (self._waits, waits)):
            found = (Found(dict(zip(_WHERE, place, strict=True)), value) for place, value in values.items())
            yield from conditions.replace(api.deployment, found)
        yield from self._judge_queues(api, awaited, since)
        if api.pools is not None:  # Else a pool may have filled up.
            yield from self._judge_scheduled(api.deployment, api.pools, awaited, since)
        while awaited:  # Even to free thousands at once takes milliseconds.
            del awaited[-500:]
            yield

    def _age(self, moment: float | None) -> float:
        return max(0.0, self._wall - moment) if moment else 0.0

    def _wait_of(self, task: TaskTry, since: _Since) -> float | None:
        if task.state == "queued":
            return self._age(task.requeued or task.queued)
        if task.state != "scheduled":
            return None
        if scheduled := task.resumed or task.scheduled:
            return self._age(scheduled)
        return self._uptime - since.scheduled[task.task_instance]  # Airflow 2 does not say since when.

    def _is_left_over(self, task: TaskTry, wait: float, open_runs: OpenRuns) -> bool:
        """Its run has ended, so Airflow will never move it on. An old database has a few such."""
        runs = open_runs.by_dag.get(task.dag_id, ())
        return self._wall - wait <= open_runs.read_at and all(run.run_id != task.run_id for run in runs)

    def _judge_queues(self, api: ApiState, tasks: list[TaskTry], since: _Since) -> Iterator[None]:
        now, before, last_start = self._uptime, since.queued, api.last_start
        carried = self._unserved.by(api.deployment, "queue") if before is None else {}
        queued_since, ages = dict[object, float](), dict[str, float]()
        dags = defaultdict[str, set[str]](set)
        for task in tasks:
            yield
            queue, began = task.queue or "", (before or {}).get(task.task_instance)
            if task.state in {"running", "deferred"}:
                # One that resumes after a deferral keeps its first start.
                age = 0.0 if began is not None else self._age(task.started)
                last_start[queue] = max(last_start.get(queue, 0), self._wall - age)
                continue
            if began is None or now - began < _REQUEUED_AFTER:
                if task.state != "queued":
                    continue
                began = now - max(self._age(task.requeued or task.queued), carried.get(queue, 0))
            queued_since[task.task_instance] = began
            ages[queue] = max(ages.get(queue, 0), now - began)
            dags[queue].add(task.dag_id)
        since.queued, found = queued_since, []
        for queue, oldest in ages.items():
            age = max(0.0, min(oldest, self._wall - last_start.get(queue, 0)))
            stuck = dags[queue] if age >= self.thresholds.queued_for else ()
            waiting = dags_and_teams(self._tracker.dags, api.deployment, stuck)
            found.append(Found({"queue": queue}, age, {"waiting": waiting}))
        yield from self._unserved.replace(api.deployment, found)

    def _judge_scheduled(
        self, deployment: str, pools: dict[str, Pool], tasks: list[TaskTry], since: _Since
    ) -> Iterator[None]:
        now, before, unexplained = self._uptime, since.unexplained, dict[object, float]()
        carried = self._not_queued.value(deployment) if before is None else 0.0
        at_work, siblings = Counter[str](), set()
        for task in tasks:
            if task.state != "scheduled":
                at_work[task.dag_id] += 1
                siblings.add((task.dag_id, task.task_id))
            yield
        open_slots = self._store.value(EXECUTOR_OPEN, label_text(deployment=deployment))
        for task in tasks if open_slots is None or open_slots > 0 else ():
            yield
            # The API does not show a task's own limit, so another instance at work is taken for one.
            if task.state != "scheduled" or (task.dag_id, task.task_id) in siblings:
                continue
            pool, dag = pools.get(task.pool or ""), self._tracker.dags.get(deployment, task.dag_id)
            most = (dag.listing.max_active_tasks or math.inf) if dag and dag.active and dag.listing else 0
            if pool and pool.open >= task.pool_slots and at_work[task.dag_id] < most:
                unexplained[task.task_instance] = (before or {}).get(task.task_instance, now - carried)
        since.unexplained = unexplained
        self._not_queued.set(deployment, now - min(unexplained.values(), default=now))
