"""Tasks and checks on data that have failed, and have not succeeded since."""

import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from airvane.base.clock import NEVER
from airvane.base.labels import label_text
from airvane.catalog.tasks import OUTCOMES, STARTS
from airvane.model.api import ApiState
from airvane.model.dag import LAST_RUN_MATTERS_FOR
from airvane.model.observation import OVERRIDE_DETAILS, TRY_DETAILS, Observation
from airvane.model.task_results import Result, TaskResults
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.dags import Dags

# No person runs a task again this soon, so what starts or succeeds by then is another index of a mapped task.
_SOONEST_RERUN = 15.0
# A task's report can arrive just after its run's.
_OVERTAKEN_BY = 3.0
# Longer than the time between two reports of a backfill's tasks.
_BACKFILL_GAP = 30.0
_MOST_NOT_FAILING = 5000
_VISITS_A_TICK = 300


class FailingTask(NamedTuple):
    results: TaskResults
    failures: list[Result]
    """Those that stand, oldest first."""

    @property
    def uncovered(self) -> list[Result]:
        return [failure for failure in self.failures if failure.at > self.results.covered_until]

    @property
    def best_known(self) -> Result:
        """The latest failure that has a run's id, unless an earlier page has told of that one."""
        return next((failure for failure in reversed(self.uncovered) if failure.run_id), self.failures[-1])


class Tasks:
    def __init__(self, store: Store, dags: Dags, api: Callable[[str], ApiState | None]) -> None:
        self.failing: dict[str, FailingTask] = {}
        self.uncovered: dict[str, FailingTask] = {}
        """The failing tasks with a failure that did not fail its run, or not yet."""
        self.failing_checks: dict[str, FailingTask] = {}
        self._store = store
        self._clock = store.clock
        self._dags = dags
        self._api = api
        self._records = Records(store.database, "task results", TaskResults)
        self._not_failing: dict[str, None] = {}
        self._lap: list[str] = []
        self._backfilled_at: dict[tuple[str, str], float] = {}
        for key, results in sorted(self._records.by_key.items(), key=lambda pair: _last_result(pair[1])):
            self._sort(key, results)

    def observe(self, observation: Observation) -> None:
        event, check = observation.event, observation.event.check if observation.event.kind == "data_check" else ""
        if event.is_of_a_backfill and event.dag_id:
            self._observe_backfill((event.deployment, event.dag_id, event.task_id or "", ""), observation)
            return
        if event.state not in {"success", "failed"} or not (event.dag_id and (check or event.kind == "task")):
            return
        failed = event.state == "failed"
        details = observation.details(*TRY_DETAILS, *(() if check else OVERRIDE_DETAILS)) if failed else {}
        result = Result(
            observation.at, event.run_id or "?", event.map_index, None if check else event.try_number, details
        )
        self._add((event.deployment, event.dag_id, event.task_id or "", check or ""), result, failed=failed)

    def observe_unnamed_failure(self, deployment: str, dag_id: str, task_id: str, at: float) -> None:
        self._add((deployment, dag_id, task_id, ""), Result(at), failed=True)

    def failing_task(self, deployment: str, dag_id: str, task_id: str) -> FailingTask | None:
        return self.failing.get(repr((deployment, dag_id, task_id, "")))

    def results(self, deployment: str, dag_id: str, task_id: str, check: str) -> tuple[bool, float]:
        """Whether it is failing, and the time of its latest result."""
        key = repr((deployment, dag_id, task_id, check))
        results = self._records.by_key.get(key)
        return key in self.failing or key in self.failing_checks, _last_result(results) if results else 0.0

    def has_lapsed(self, deployment: str, dag_id: str, task_id: str, check: str) -> bool:
        results = self._records.by_key.get(repr((deployment, dag_id, task_id, check)))
        return bool(results and results.lapsed)

    def last_result(self) -> float:
        return max(map(_last_result, self._records.by_key.values()), default=0.0)

    def tick(self) -> Iterator[None]:
        self._lap = self._lap or [*self.failing, *self.failing_checks]
        for _ in range(min(len(self._lap), _VISITS_A_TICK)):
            key = self._lap.pop()
            if task := self.failing.get(key) or self.failing_checks.get(key):
                self._visit(key, task)
            yield
        while len(self._not_failing) > _MOST_NOT_FAILING:
            key = next(iter(self._not_failing))
            del self._not_failing[key]
            self._records.delete(key)
            yield

    def set_back(self, seconds: float) -> None:
        now = self._clock.wall
        for key, results in list(self._records.by_key.items()):
            if max(_last_result(results), results.mended_until, results.covered_until) > now:
                for result in (*results.failures, *results.successes):
                    result.at -= seconds
                results.mended_until -= seconds
                results.covered_until -= seconds
                self._save(key, results)

    def _observe_backfill(self, ids: tuple[str, str, str, str], observation: Observation) -> None:
        """Its failures have an alert of their own, so one that the metrics took for a current run's is taken back."""
        self._backfilled_at[ids[:2]] = self._clock.uptime
        if observation.event.kind == "task" and observation.event.state == "failed":
            results = self._records.by_key.get(repr(ids)) or TaskResults(*ids)
            results.add_backfill_failure(observation.at)
            self._save(repr(ids), results)

    def _add(self, ids: tuple[str, str, str, str], result: Result, *, failed: bool) -> None:
        key = repr(ids)
        results = self._records.by_key.get(key) or TaskResults(*ids)
        if failed and result.run_id and result.at <= results.mended_until:
            return
        if failed:
            is_new = not results.failures or result.at > results.failures[-1].at + _OVERTAKEN_BY
            if key not in self.uncovered and result.at > results.covered_until:
                results.first_received, results.mapped, is_new = self._clock.uptime, False, True
            if is_new or result.run_id is None:
                results.last_received, results.run_over = self._clock.uptime, None
            results.mapped |= result.map_index is not None
            results.lapsed = False
        results.add(result, failed=failed)
        self._save(key, results)

    def _save(self, key: str, results: TaskResults) -> None:
        self._sort(key, results)
        self._records.put(key, results)

    def _sort(self, key: str, results: TaskResults) -> None:
        standing = results.open_failures()
        results.trim(standing)
        kept = set(map(id, results.failures))
        task = FailingTask(results, [failure for failure in standing if id(failure) in kept])
        for tasks, belongs in (
            (self.failing_checks, results.check and task.failures),
            (self.failing, not results.check and task.failures),
            (self.uncovered, not results.check and task.uncovered),
        ):
            if belongs:
                tasks[key] = task
            else:
                tasks.pop(key, None)
        self._not_failing.pop(key, None)
        if not task.failures:
            self._not_failing[key] = None

    def _visit(self, key: str, task: FailingTask) -> None:
        results, latest = task.results, task.failures[-1].at
        dag, api = self._dags.get(results.deployment, results.dag_id), self._api(results.deployment)
        run_ended = dag.summary.last_ended if dag else 0.0
        before = results.run_over, results.mapped, results.covered_until
        if not results.check and run_ended >= latest - _OVERTAKEN_BY and results.run_over is None:
            results.run_over = max(results.last_received, self._clock.uptime - (self._clock.wall - run_ended))
        # Time alone ends no failure, but a DAG that goes on running without the task has lost it.
        has_lapsed = (run_ended if dag and not dag.removed else self._clock.wall) - latest > LAST_RUN_MATTERS_FOR
        if self._clock.uptime - self._backfilled_at.get((results.deployment, results.dag_id), NEVER) < _BACKFILL_GAP:
            results.last_received = self._clock.uptime  # The metrics' successes may be the backfill's.
        # Counts from the API are written late, and its own events say the same in time.
        has_metrics = not results.check and not (api and api.gives_counts)
        if has_lapsed or (has_metrics and self._metrics_show_success(results, api)):
            results.failures, results.mended_until, results.lapsed = [], latest + _OVERTAKEN_BY, has_lapsed
            self._save(key, results)
            return
        if key in self.uncovered and dag and dag.failed_run and run_ended >= task.uncovered[0].at - _OVERTAKEN_BY:
            results.covered_until = latest + _OVERTAKEN_BY
        if (results.run_over, results.mapped, results.covered_until) != before:
            self._save(key, results)

    def _metrics_show_success(self, results: TaskResults, api: ApiState | None) -> bool:
        """A success in the same run may be that of another index."""
        starts, successes = _counters(results.deployment, results.dag_id, results.task_id)
        started, succeeded = self._store.last_counted(STARTS, starts), self._store.last_counted(OUTCOMES, successes)
        failed = results.last_received
        if max(started or NEVER, succeeded or NEVER) <= failed:
            return False
        same_run_until = self._clock.uptime if results.run_over is None else results.run_over
        soon = min(same_run_until, failed + _SOONEST_RERUN)
        results.mapped |= any(at is not None and failed < at <= soon for at in (started, succeeded))
        if succeeded is None or succeeded <= failed:
            return False
        results.mapped |= started is not None and started <= failed and succeeded <= same_run_until
        if api and api.may_yet_name_try(self._clock.wall - (self._clock.uptime - succeeded)):
            return False
        return succeeded > same_run_until or not results.mapped


@functools.lru_cache(maxsize=2 * _VISITS_A_TICK)
def _counters(deployment: str, dag_id: str, task_id: str) -> tuple[str, str]:
    """The labels of a task's starts and of its successes, which are asked for each second while it is failing."""
    ids = {"deployment": deployment, "dag_id": dag_id, "task_id": task_id}
    return label_text(**ids), label_text(**ids, state="success")


def _last_result(results: TaskResults) -> float:
    return max((each[-1].at for each in (results.failures, results.successes) if each), default=0.0)
