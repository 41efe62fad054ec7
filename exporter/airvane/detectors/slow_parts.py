"""Why a run was slow: the part of its critical path that is furthest beyond the usual."""

import sqlite3
from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from airvane.base.clock import Clock
from airvane.base.words import span
from airvane.detectors.detector import Detector
from airvane.model.critical_path import Excess, Upstream, critical_path, largest_excess, path_parts
from airvane.model.dag import Dag
from airvane.model.incident import Finding
from airvane.model.timings import PastRun, is_typical, progress_of
from airvane.storage.history import History
from airvane.storage.history.timings import latest_runs
from airvane.tracking.tracker import Tracker

_AWAITED_FOR = 3.0
# The last tries of a run are read a little after its end.
_TRIES_COME_WITHIN = 45.0
_ASK_AGAIN_AFTER = 300.0
_PARTS = {
    "upstream": "waiting for an upstream DAG",
    "scheduled": "waiting to be queued",
    "queued": "queued",
    "running": "running",
    "deferred": "deferred",
    "retries": "on retries",
}


@dataclass(slots=True)
class _Question:
    first_asked: float
    wanted_at: float
    asked_at: float | None = None
    answer: Future[Excess | None] | None = None
    text: str | None = None


class SlowParts(Detector):
    def __init__(self, clock: Clock, tracker: Tracker, history: History) -> None:
        self._clock = clock
        self._tracker = tracker
        self._history = history
        self._questions: dict[tuple[str, str, bool], _Question] = {}

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        oldest = self._clock.uptime - _ASK_AGAIN_AFTER
        self._questions = {key: each for key, each in self._questions.items() if each.wanted_at >= oldest}

    def added_to(self, dag: Dag, finding: Finding) -> Finding:
        """The page of a slow run waits a moment for the answer."""
        success, api, now = dag.summary.newest_success, self._tracker.api(dag.deployment), self._clock.uptime
        if not (run_id := finding.details.get("run_id") or (success and success.run_id)):
            return finding
        if (
            finding.at
            and api
            and api.answers
            and api.tries_read_at < finding.at > self._clock.wall - _TRIES_COME_WITHIN
        ):
            return finding._replace(ready=False)
        question = self._questions.setdefault((dag.key, run_id, finding.at is None), _Question(now, now))
        question.wanted_at = now
        if question.asked_at is None or (finding.at is None and now - question.asked_at >= _ASK_AGAIN_AFTER):
            dependencies, ids = self._tracker.dependencies, (dag.deployment, dag.dag_id)
            sensors = {task for task, each in dependencies.of(*ids).references.items() if each.kind == "sensor"}
            ask = partial(_largest, (*ids, run_id), dependencies.tasks(*ids), sensors, self._clock.wall)
            question.asked_at, question.answer = now, self._history.ask(ask)
        if (answer := question.answer) and answer.done():
            question.answer, question.text = None, "" if answer.exception() else _text(answer.result())
        if question.text is None:
            return finding._replace(ready=finding.ready and now - question.first_asked >= _AWAITED_FOR)
        return finding._replace(description=f"{finding.description.strip()} {question.text}")


def _largest(
    ids: tuple[str, str, str], upstream: Upstream, sensors: Collection[str], now: float, connection: sqlite3.Connection
) -> Excess | None:
    """In the history's thread."""
    own, past = None, []
    for each in latest_runs(connection, *ids[:2]):
        parts = path_parts(each.run, critical_path(each.tries, upstream), sensors, now)
        if each.run.run_id == ids[2]:
            own = parts
        elif is_typical(PastRun(each.run, progress_of(each.tries))):
            past.append(parts)
    return largest_excess(own, past) if own else None


def _text(excess: Excess | None) -> str:
    if excess is None or excess.seconds <= (excess.usual or 0.0):
        return ""
    usual = "" if excess.usual is None else f", where {span(excess.usual)} is usual"
    return f"It spent {span(excess.seconds)} {_PARTS[excess.part]}{usual}, mostly in the task {excess.task_id}."
