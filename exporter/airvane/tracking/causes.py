"""What broke in a failed run: the task that failed first, its try, its error and its log."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

from airvane.base.clock import Clock
from airvane.model.dag import Dag
from airvane.model.mapped_task import MappedTask
from airvane.model.observation import Observation, interval_text
from airvane.model.recent_runs import RunEnd
from airvane.model.root_cause import is_only_an_outcome
from airvane.model.run import Run, TaskTry, is_same_end
from airvane.storage.database import Database, Records
from airvane.tracking.dag_past import DagPast
from airvane.tracking.dags import Dags

_NO_TASK_FAILED = "No task failed: the run timed out, was deadlocked, or was marked as failed."
_MOST_TRIES = 5
_MOST_SPARE_RUNS = 1000
_MOST_MAPPED_NAMED = 3
# The metrics tell of a task's failure before Airflow commits it.
_TRY_AWAITED_FOR = 3.0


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
    excerpts: dict[str, str] = {}
    """By try, for those above."""
    mapped: dict[str, MappedTask] = {}


class Causes:
    def __init__(self, database: Database, clock: Clock, dags: Dags) -> None:
        self._clock = clock
        self._dags = dags
        self._records = Records(database, "failed runs", _FailedRun)
        self._trim_at = _MOST_SPARE_RUNS
        self._past = DagPast(database, dags)
        self.on_new_code = self._past.on_new_code
        self._indexes_seen: dict[tuple[str, str], int] = {}
        self._awaited: dict[tuple[str, str, str], float] = {}

    def observe(self, observation: Observation) -> None:
        """What only an event carries. Its try has been observed."""
        event, task_try = observation.event, observation.task_try
        if task_try is None or (dag := self._dags.get(task_try.deployment, task_try.dag_id)) is None:
            return
        if event.code_hash:
            self._past.see_code(dag, event.code_hash, observation.at, from_plugin=True)
        if task_try.state == "failed":
            self._add_error(dag, task_try, observation.excerpt)
            if event.map_length:
                self.measure(task_try, event.map_length)

    def await_try(self, deployment: str, dag_id: str, task_id: str) -> None:
        self._awaited[deployment, dag_id, task_id] = self._clock.uptime + _TRY_AWAITED_FOR

    def awaits_a_try(self, deployment: str) -> bool:
        return any(ids[0] == deployment for ids in self._awaited)

    def observe_runs(self, runs: Iterable[Run]) -> None:
        for run in runs:
            if run.state == "failed" and run.run_id:
                known = self._change(run.deployment, run.dag_id, run.run_id)
                known.run = known.run.merged(run) if known.run else run

    def observe_try(self, new: TaskTry) -> None:
        self._follow_index(new)
        if new.state == "failed":
            self._awaited.pop((new.deployment, new.dag_id, new.task_id), None)
        elif new.try_number <= 1:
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

    def has_cause(self, task_try: TaskTry) -> bool:
        known = self._of_run(task_try.deployment, task_try.dag_id, task_try.run_id)
        error = known and _with_what_is_known(task_try, known).error
        return bool(error and not is_only_an_outcome(error))

    def explain(self, dag: Dag, end: RunEnd, failed: Sequence[Observation] | None) -> None:
        known = self._change(dag.deployment, dag.dag_id, end.run_id or "")
        if known.explanation and known.explanation.ended_in_airflow > (end.ended_in_airflow or 0.0):
            return
        tries = [each.task_try for each in failed or () if each.task_try]
        known.explanation = _Explanation(end.ended_in_airflow or 0.0, tries[0] if tries else None, failed is not None)
        if failed and tries:
            self._add_error(dag, tries[0], failed[0].excerpt)
        for task_try in tries:
            self._follow_index(task_try)

    def is_measured(self, task_try: TaskTry) -> bool:
        known = self._of_run(task_try.deployment, task_try.dag_id, task_try.run_id)
        return bool(known and (mapped := known.mapped.get(task_try.task_id)) and mapped.length)

    def measure(self, task_try: TaskTry, length: int) -> None:
        known = self._change(task_try.deployment, task_try.dag_id, task_try.run_id)
        known.mapped.setdefault(task_try.task_id, MappedTask()).length = length

    def code_seen(self, dag: Dag) -> tuple[float, bool] | None:
        return self._past.code_seen(dag)

    def see_code(self, dag: Dag, code_hash: str) -> None:
        self._past.see_code(dag, code_hash, self._clock.wall, from_plugin=False)

    def failed_run(self, dag: Dag) -> Run | None:
        known = self._of(dag)
        return known.run if known else None

    def details(self, dag: Dag) -> dict[str, str]:
        """What the page of the DAG's failure says, as labels."""
        known, explanation = self._of(dag), self._explanation(dag)
        if known is None:
            return {}
        run, first = known.run, _cause(known, explanation)
        no_task_failed = _NO_TASK_FAILED if explanation and explanation.was_read and not first else None
        found = {
            "run_id": known.run_id,
            "task_id": first and first.task_id,
            "try_number": first and first.try_number and str(first.try_number),
            "error": (first and first.error) or (run and run.error) or no_task_failed,
            "excerpt": first and known.excerpts.get(_try_key(first)),
            "data_interval": run and interval_text(run.data_interval_start, run.data_interval_end),
            "run_url": run and run.url,
            "log_url": first and first.log_url,
        }
        return {name: text for name, text in found.items() if isinstance(text, str) and text}

    def sentences(self, deployment: str, dag_id: str, details: Mapping[str, str]) -> list[str]:
        """For a page with those details, of a run that failed or of one in which a task did."""
        known, dag = self._of_run(deployment, dag_id, details.get("run_id", "")), self._dags.get(deployment, dag_id)
        if not (known and dag):
            return []
        key, said = _key(deployment, dag_id, known.run_id), list[str | None]()
        for task_id, mapped in known.mapped.items():
            seen = self._indexes_seen.get((key, task_id), 0)
            # A run that timed out may not have started every index.
            all_were_seen = bool(seen and known.run and not known.run.error)
            if len(said) < _MOST_MAPPED_NAMED and (text := mapped.sentence(task_id, seen, all_were_seen=all_were_seen)):
                said.append(text)
        if (error := details.get("error")) and not is_only_an_outcome(error):
            said.append(self._past.of_error(dag, known.run_id, error))
        first = _cause(known, self._explanation(dag) if self._of(dag) is known else None)
        if failed_at := (first and first.ended) or (known.run and known.run.ended):
            said.append(self._past.of_code(dag, failed_at))
        return [each for each in said if each]

    def tick(self) -> None:
        self._past.tick()
        self._awaited = {ids: until for ids, until in self._awaited.items() if until > self._clock.uptime}
        records = self._records.by_key
        if len(records) > self._trim_at + _MOST_SPARE_RUNS // 10:
            spare = sorted((known.changed, key) for key, known in records.items() if not self._is_shown(known))
            for _, key in spare[:-_MOST_SPARE_RUNS]:
                self._records.delete(key)
            self._trim_at = max(len(records), _MOST_SPARE_RUNS)

    def _add_error(self, dag: Dag, task_try: TaskTry, excerpt: str) -> None:
        known = self._change(dag.deployment, dag.dag_id, task_try.run_id)
        shown = {_try_key(each) for each in (*known.tries, known.explanation and known.explanation.first) if each}
        excerpts = ({_try_key(task_try): excerpt} if excerpt else {}) | known.excerpts
        known.excerpts = {key: text for key, text in excerpts.items() if key in shown}
        if task_try.error:
            self._past.add_error(dag, task_try.run_id, task_try.error, task_try.ended or task_try.as_of)

    def _follow_index(self, task_try: TaskTry) -> None:
        """Each iteration of a loop has the same indexes, so those are not counted."""
        if (index := task_try.map_index) is None or task_try.iteration:
            return
        ids, seen = (task_try.deployment, task_try.dag_id, task_try.run_id), self._indexes_seen
        task = _key(*ids), task_try.task_id
        seen[task] = max(seen.pop(task, 0), index + 1)
        if len(seen) > _MOST_SPARE_RUNS:
            del seen[next(iter(seen))]
        known = self._of_run(*ids)
        mapped = known.mapped.get(task_try.task_id) if known else None
        if task_try.state == "failed" or task_try.try_number > 1 or (mapped and index in mapped.latest):
            self._change(*ids).mapped.setdefault(task_try.task_id, MappedTask()).add(index, task_try)

    def _change(self, deployment: str, dag_id: str, run_id: str) -> _FailedRun:
        key = _key(deployment, dag_id, run_id)
        known = self._records.by_key.get(key) or _FailedRun(deployment, dag_id, run_id)
        known.changed = self._clock.uptime
        self._records.put(key, known)
        return known

    def _of(self, dag: Dag) -> _FailedRun | None:
        run_id = (end := _failed_end(dag)) and end.run_id
        return self._of_run(dag.deployment, dag.dag_id, run_id) if run_id else None

    def _of_run(self, deployment: str, dag_id: str, run_id: str) -> _FailedRun | None:
        return self._records.by_key.get(_key(deployment, dag_id, run_id))

    def _explanation(self, dag: Dag) -> _Explanation | None:
        known, end = self._of(dag), _failed_end(dag)
        if not (known and known.explanation and end):
            return None
        fits = is_same_end(known.explanation.ended_in_airflow, end.ended_in_airflow)
        return known.explanation if fits else None

    def _is_shown(self, known: _FailedRun) -> bool:
        dag = self._dags.get(known.deployment, known.dag_id)
        return dag is not None and self._of(dag) is known


def _key(deployment: str, dag_id: str, run_id: str) -> str:
    return repr((deployment, dag_id, run_id))


def _failed_end(dag: Dag) -> RunEnd | None:
    """A failure that is history has no page, but is still listed."""
    return dag.failed_run or (dag.summary.failure.latest if dag.summary.failure else None)


def _try_key(task_try: TaskTry) -> str:
    return repr((task_try.task_id, task_try.map_index, task_try.iteration, task_try.try_number))


def _cause(known: _FailedRun, explanation: _Explanation | None) -> TaskTry | None:
    if explanation and explanation.was_read:
        return explanation.first and _with_what_is_known(explanation.first, known)
    return _first_failed(known)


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
