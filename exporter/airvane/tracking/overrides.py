"""Keeps what an `AirvaneNotifier` sets for a page. It is sent as a task starts, since a killed task sends nothing."""

from collections.abc import Callable

import msgspec

from airvane.base.clock import Clock
from airvane.model.observation import OVERRIDE_DETAILS, Observation
from airvane.storage.database import Database, Records

_RUNS_KEPT = 3
_KEPT_FOR = 8 * 86400.0
_SWEEP_EVERY = 3600.0
# A task that starts this long after its last override no longer has a notifier.
_SENT_WITHIN = 60.0


class _Override(msgspec.Struct, omit_defaults=True, gc=False):
    at: float
    run_id: str | None = None
    details: dict[str, str] = {}
    outdated: bool = False
    """Its task has succeeded, or has started again without it."""


class _Overrides(msgspec.Struct, gc=False):
    """Of one DAG or task, for its latest runs, oldest first."""

    deployment: str
    dag_id: str
    by_run: list[_Override] = []


class NotifierOverrides:
    def __init__(self, database: Database, clock: Clock, is_failing: Callable[[str, str], bool]) -> None:
        self._clock = clock
        self._is_failing = is_failing
        self._records = Records(database, "notifier overrides", _Overrides)
        self._sweep_at = 0.0

    def observe(self, observation: Observation) -> None:
        event = observation.event
        if event.kind == "notice" and event.about in {"run", "task"}:
            self._take(observation, event.task_id if event.about == "task" else None)
        elif event.kind == "task":
            self._outdate(observation)

    def of_run(self, ids: tuple[str, str, str | None], run_id: str | None, due: float) -> dict[str, str]:
        """`ids` are the deployment, the DAG, and the task or None."""
        known = self._records.by_key.get(repr(ids))
        for override in reversed(known.by_run) if known else ():
            if override.run_id == run_id:
                return override.details
        # That of a run which overlapped has the same severity, though its words may be about that run.
        if known and known.by_run[-1].at >= due and (severity := known.by_run[-1].details.get("notice_severity")):
            return {"notice_severity": severity}
        return {}

    def of_running_task(self, ids: tuple[str, str, str]) -> dict[str, str]:
        """For a failure that only the metrics reported."""
        known = self._records.by_key.get(repr(ids))
        return known.by_run[-1].details if known and not known.by_run[-1].outdated else {}

    def tick(self) -> None:
        if self._clock.uptime >= self._sweep_at:
            self._sweep_at, oldest = self._clock.uptime + _SWEEP_EVERY, self._clock.wall - _KEPT_FOR
            for key, known in list(self._records.by_key.items()):
                if known.by_run[-1].at < oldest and not self._is_failing(known.deployment, known.dag_id):
                    self._records.delete(key)

    def _take(self, observation: Observation, task_id: str | None) -> None:
        event = observation.event
        key = repr((event.deployment, event.dag_id, task_id))
        known = self._records.by_key.get(key) or _Overrides(event.deployment, event.dag_id or "")
        new = _Override(observation.at, event.run_id, observation.details(*OVERRIDE_DETAILS))
        if same := next((each for each in known.by_run if each.run_id == new.run_id), None):
            older, newer = sorted((same, new), key=lambda each: each.at)
            new = _Override(newer.at, new.run_id, older.details | newer.details, newer.outdated)
        others = (each for each in known.by_run if each is not same)
        known.by_run = sorted([*others, new], key=lambda each: each.at)[-_RUNS_KEPT:]
        self._records.put(key, known)

    def _outdate(self, observation: Observation) -> None:
        event = observation.event
        key = repr((event.deployment, event.dag_id, event.task_id))
        if (known := self._records.by_key.get(key)) is None:
            return
        last = known.by_run[-1]
        succeeded = event.state == "success" and event.run_id == last.run_id and event.map_index is None
        restarted = event.state == "running" and event.run_id != last.run_id and observation.at > last.at + _SENT_WITHIN
        if (succeeded or restarted) and not last.outdated:
            last.outdated = True
            self._records.put(key, known)
