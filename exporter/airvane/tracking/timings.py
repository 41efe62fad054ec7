"""For DAGs that others wait for: how far their runs have got, and what is usual for their tasks."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

from airvane.base.clock import Clock
from airvane.model.api import ApiState
from airvane.model.dag import Dag
from airvane.model.dependencies import Task
from airvane.model.run import TaskTry
from airvane.model.timings import PastRun, Progress, Usual, progress_of, usual_of
from airvane.storage.history import History
from airvane.storage.history.timings import latest_runs
from airvane.tracking.dags import Dags
from airvane.tracking.dependencies import Dependencies

_Ids = tuple[str, str]
_Read = dict[_Ids, tuple[Usual | None, list[TaskTry]]]

_LOOK_EVERY = 10.0
_DAGS_AT_ONCE = 25
_ANSWERED_WITHIN = 30.0
# The history fills for days after the first start, so a DAG is read again and again, ever more seldom.
_FIRST_WAIT, _LONGEST_WAIT = 30.0, 6 * 3600.0
_GROWTH_WITH_NO_HISTORY = 1.2
_FEW_RUNS = 10
# A run's tries are reported for a while after its end, and may be reported before its start.
_SETTLES_WITHIN = 60.0


@dataclass(slots=True)
class _Tries:
    by_key: dict[object, TaskTry] = field(default_factory=dict)
    changed: float = 0.0
    progress: Progress | None = None


@dataclass(slots=True)
class _Reading:
    usual: Usual | None = None
    tasks: Mapping[str, Task] | None = None
    """Those that it was read for."""
    at: float = 0.0
    wait: float = _FIRST_WAIT / _GROWTH_WITH_NO_HISTORY


class Timings:
    def __init__(
        self,
        clock: Clock,
        history: History,
        dags: Dags,
        dependencies: Dependencies,
        api: Callable[[str], ApiState | None],
    ) -> None:
        self._clock = clock
        self._history = history
        self._dags = dags
        self._dependencies = dependencies
        self._api = api
        self._runs: dict[_Ids, dict[str, _Tries]] = {}
        self._readings: dict[_Ids, _Reading] = {}
        self._due: list[_Ids] = []
        self._asked: Future[_Read] | None = None
        self._asked_at = self._look_at = 0.0

    def usual(self, dag: Dag) -> Usual | None:
        reading = self._readings.get((dag.deployment, dag.dag_id))
        return reading.usual if reading else None

    def progress(self, dag: Dag) -> dict[str, Progress]:
        """By run id."""
        runs = self._runs.get((dag.deployment, dag.dag_id), {})
        for tries in runs.values():
            tries.progress = tries.progress or progress_of(tries.by_key.values())
        return {run_id: tries.progress or {} for run_id, tries in runs.items()}

    def observe_try(self, new: TaskTry) -> None:
        ids, dependencies = (new.deployment, new.dag_id), self._dependencies
        if new.dag_id in dependencies.followed(new.deployment) or dependencies.graph(new.deployment).feeds(new.dag_id):
            tries = self._runs.setdefault(ids, {}).setdefault(new.run_id, _Tries())
            key = new.task_id, new.map_index, new.iteration, new.try_number
            known = tries.by_key.get(key)
            tries.by_key[key] = known.merged(new) if known else new
            tries.changed, tries.progress = self._clock.uptime, None

    def tick(self, deployments: Iterable[str]) -> Iterator[None]:
        now = self._clock.uptime
        if self._asked and self._asked.done():
            asked, self._asked = self._asked, None
            # The history tells of its own faults. What was read before stands.
            for ids, (usual, tries) in ({} if asked.exception() else asked.result()).items():
                self._readings.setdefault(ids, _Reading()).usual = usual
                for each in tries:
                    self.observe_try(each)
                    yield
        if now >= self._look_at and not self._due:
            self._look_at = now + _LOOK_EVERY
            yield from self._choose(deployments)
            yield from self._forget()
        if self._due and not self._asked:
            chosen, self._due = self._due[:_DAGS_AT_ONCE], self._due[_DAGS_AT_ONCE:]
            tasks = {ids: self._dependencies.of(*ids).tasks for ids in chosen}
            self._asked, self._asked_at = self._history.ask(partial(_read, tasks)), now

    @property
    def is_reading(self) -> bool:
        """It is never so for long, even if the disk hangs."""
        return bool(self._due and self._asked) and self._clock.uptime - self._asked_at < _ANSWERED_WITHIN

    def _choose(self, deployments: Iterable[str]) -> Iterator[None]:
        now, readings = self._clock.uptime, dict[_Ids, _Reading]()
        for deployment in deployments:
            for dag_id in self._dependencies.followed(deployment):
                yield
                ids, tasks = (deployment, dag_id), self._dependencies.of(deployment, dag_id).tasks
                reading = readings[ids] = self._readings.get(ids) or _Reading()
                if (reading.tasks is not tasks and reading.tasks != tasks) or self._is_old(ids, reading):
                    growth = 2 if reading.usual else _GROWTH_WITH_NO_HISTORY
                    reading.at, reading.wait = now, min(reading.wait * growth, _LONGEST_WAIT)
                    self._due.append(ids)
                reading.tasks = tasks
        self._readings = readings

    def _is_old(self, ids: _Ids, reading: _Reading) -> bool:
        age = self._clock.uptime - reading.at
        if age < reading.wait and (reading.usual is None or reading.usual.count < _FEW_RUNS):
            dag = self._dags.get(*ids)
            return dag is not None and 0 <= self._clock.wall - dag.summary.last_ended - _SETTLES_WITHIN < age
        return age >= reading.wait

    def _forget(self) -> Iterator[None]:
        """Keeps the open runs, the failed one, and for a followed DAG the latest."""
        for ids, runs in list(self._runs.items()):
            yield
            dag, api = self._dags.get(*ids), self._api(ids[0])
            if dag and api and api.open_runs is None and api.has_login:
                continue
            kept = {run.run_id for run in api.open_runs.by_dag.get(ids[1], ())} if api and api.open_runs else set()
            if dag and dag.summary.failure:
                kept.add(dag.summary.failure.latest.run_id)
            if dag and dag.summary.newest_success and ids in self._readings:
                kept.add(dag.summary.newest_success.run_id)
            for run_id in runs.keys() - kept:
                if self._clock.uptime - runs[run_id].changed > _SETTLES_WITHIN:
                    del runs[run_id]
            if not runs:
                del self._runs[ids]


def _read(tasks: Mapping[_Ids, Mapping[str, Task]], connection: sqlite3.Connection) -> _Read:
    """In the history's thread. It also gives the tries of the latest runs, which a restart has forgotten."""
    found: _Read = {}
    for ids, own in tasks.items():
        runs = latest_runs(connection, *ids)
        usual = usual_of(ids[1], [PastRun(each.run, progress_of(each.tries)) for each in runs], own)
        latest = [each for place, each in enumerate(runs) if place <= 1 or each.run.ended is None]
        found[ids] = usual, [task_try for each in latest for task_try in each.tries]
    return found
