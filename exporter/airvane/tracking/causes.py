"""What broke in a failed run: the task that failed first, its try, its error and its log."""

from collections.abc import Iterable

import msgspec

from airvane.base.clock import Clock
from airvane.model.dag import Dag
from airvane.model.observation import interval_text
from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run, TaskTry, is_same_end
from airvane.storage.database import Database, Records
from airvane.tracking.dags import Dags

_NO_TASK_FAILED = "No task failed: the run timed out, was deadlocked, or was marked as failed."
_MOST_TRIES = 5
_MOST_SPARE_RUNS = 1000


class _Explanation(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The API's list of the run's failed tasks, which has the last word."""

    ended_in_airflow: float
    """Of the end that it explains. A run that is cleared may fail again, for another reason."""
    first: TaskTry | None = None
    was_read: bool = True


class _FailedRun(msgspec.Struct, omit_defaults=True, gc=False):
    """Or one that may yet fail, since a task of it has."""

    deployment: str
    dag_id: str
    run_id: str
    changed: float = 0.0
    run: Run | None = None
    tries: list[TaskTry] = []
    """The last try of each task that failed, or was run again."""
    explanation: _Explanation | None = None


class Causes:
    def __init__(self, database: Database, clock: Clock, dags: Dags) -> None:
        self._clock = clock
        self._dags = dags
        self._records = Records(database, "failed runs", _FailedRun)
        self._trim_at = _MOST_SPARE_RUNS

    def observe_runs(self, runs: Iterable[Run]) -> None:
        for run in runs:
            if run.state == "failed" and run.run_id:
                known = self._change(run.deployment, run.dag_id, run.run_id)
                known.run = known.run.merged(run) if known.run else run

    def observe_try(self, new: TaskTry) -> None:
        if new.state != "failed" and new.try_number <= 1:
            return
        known = self._change(new.deployment, new.dag_id, new.run_id)
        same = next((each for each in known.tries if each.task_instance == new.task_instance), None)
        if same and same.try_number >= new.try_number:
            new = same.merged(new) if same.try_number == new.try_number else same
        known.tries = sorted([new, *(each for each in known.tries if each is not same)], key=_failed_first)[
            :_MOST_TRIES
        ]

    def is_explained(self, dag: Dag) -> bool:
        return self._explanation(dag) is not None

    def error_of(self, task_try: TaskTry) -> str | None:
        known = self._records.by_key.get(_key(task_try.deployment, task_try.dag_id, task_try.run_id))
        return _with_what_is_known(task_try, known).error if known else None

    def explain(self, dag: Dag, end: RunEnd, first: TaskTry | None, *, was_read: bool) -> None:
        known = self._change(dag.deployment, dag.dag_id, end.run_id or "")
        if known.explanation is None or known.explanation.ended_in_airflow <= (end.ended_in_airflow or 0.0):
            known.explanation = _Explanation(end.ended_in_airflow or 0.0, first, was_read)

    def failed_run(self, dag: Dag) -> Run | None:
        known = self._of(dag)
        return known.run if known else None

    def details(self, dag: Dag) -> dict[str, str]:
        """What the page of the DAG's failure says, as labels."""
        known, explanation = self._of(dag), self._explanation(dag)
        if known is None:
            return {}
        run, first = known.run, _first_failed(known)
        if explanation and explanation.was_read:
            first = explanation.first and _with_what_is_known(explanation.first, known)
        no_task_failed = _NO_TASK_FAILED if explanation and explanation.was_read and not first else None
        found = {
            "run_id": known.run_id,
            "task_id": first and first.task_id,
            "try_number": first and first.try_number and str(first.try_number),
            "error": (first and first.error) or (run and run.error) or no_task_failed,
            "data_interval": run and interval_text(run.data_interval_start, run.data_interval_end),
            "run_url": run and run.url,
            "log_url": first and first.log_url,
        }
        return {name: text for name, text in found.items() if isinstance(text, str) and text}

    def tick(self) -> None:
        records = self._records.by_key
        if len(records) > self._trim_at + _MOST_SPARE_RUNS // 10:
            spare = sorted((known.changed, key) for key, known in records.items() if not self._is_shown(known))
            for _, key in spare[:-_MOST_SPARE_RUNS]:
                self._records.delete(key)
            self._trim_at = max(len(records), _MOST_SPARE_RUNS)

    def _change(self, deployment: str, dag_id: str, run_id: str) -> _FailedRun:
        key = _key(deployment, dag_id, run_id)
        known = self._records.by_key.get(key) or _FailedRun(deployment, dag_id, run_id)
        known.changed = self._clock.uptime
        self._records.put(key, known)
        return known

    def _of(self, dag: Dag) -> _FailedRun | None:
        run_id = dag.summary.failure and dag.summary.failure.latest.run_id
        return self._records.by_key.get(_key(dag.deployment, dag.dag_id, run_id)) if run_id else None

    def _explanation(self, dag: Dag) -> _Explanation | None:
        known, failure = self._of(dag), dag.summary.failure
        if not (known and known.explanation and failure):
            return None
        fits = is_same_end(known.explanation.ended_in_airflow, failure.latest.ended_in_airflow)
        return known.explanation if fits else None

    def _is_shown(self, known: _FailedRun) -> bool:
        dag = self._dags.get(known.deployment, known.dag_id)
        return dag is not None and self._of(dag) is known


def _key(deployment: str, dag_id: str, run_id: str) -> str:
    return repr((deployment, dag_id, run_id))


def _failed_first(task_try: TaskTry) -> tuple[bool, float, str, int]:
    return task_try.state != "failed", task_try.ended or task_try.as_of, task_try.task_id, task_try.map_index or 0


def _first_failed(known: _FailedRun) -> TaskTry | None:
    """After a clear, a task that failed since the run started again is the likelier cause."""
    failed = [each for each in known.tries if each.state == "failed"]
    started = (known.run and known.run.started) or 0.0
    return next((each for each in failed if (each.ended or each.as_of) >= started), failed[0] if failed else None)


def _with_what_is_known(task_try: TaskTry, known: _FailedRun) -> TaskTry:
    for each in known.tries:
        if (each.task_instance, each.try_number) == (task_try.task_instance, task_try.try_number):
            return each.merged(task_try)
    return task_try
