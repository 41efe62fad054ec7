"""A DAG run and a task's try. Each report of one merges into what is known, in any order and however often."""

from datetime import datetime
from typing import Self

import msgspec

from airvane.model.root_cause import is_only_an_outcome

ENDED_RUN = ("success", "failed")
OPEN_TRY = ("scheduled", "queued", "running", "deferred")
SAME_END_WITHIN = 1.0
"""The plugin and Airflow's database read the clock a moment apart."""


class Run(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    deployment: str
    dag_id: str
    run_id: str | None = None
    """None for a run that only the metrics reported."""
    state: str
    as_of: float
    """When the source knew the run to be in that state."""

    run_type: str | None = None
    logical_date: datetime | None = None
    data_interval_start: datetime | None = None
    data_interval_end: datetime | None = None
    url: str | None = None

    due: float | None = None
    """When it should have started. A scheduled run's logical date may be a whole period sooner."""
    run_after: float | None = None
    """The same, as only Airflow 3 gives it."""
    queued: float | None = None
    started: float | None = None
    ended: float | None = None
    ended_in_airflow: float | None = None
    """The end by Airflow's own clock, which is the same in every report of it."""
    margin: float = 0.0
    """For a run with no id: how far `ended` may be from the truth."""
    duration: float | None = None
    error: str | None = None

    @property
    def wanted_from(self) -> float | None:
        """From when a deadline counts. A person may trigger a run for any date."""
        return self.due if self.run_type == "scheduled" else self.run_after or self.started or self.due

    def merged(self, other: Self) -> Self:
        """The later report decides the state, so a clear or a mark replaces what came before it."""
        older, newer = sorted((self, other), key=lambda run: (run.as_of, run.ended is not None, run.state))
        fields = ["run_type", "logical_date", "data_interval_start", "data_interval_end", "url", "due", "run_after"]
        if newer.state == older.state and is_same_end(newer.ended_in_airflow, older.ended_in_airflow):
            fields += ["queued", "started", "duration", "error"]
        return _filled(newer, older, fields)


class TaskTry(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    deployment: str
    dag_id: str
    run_id: str
    task_id: str
    map_index: int | None = None
    iteration: int | None = None
    try_number: int = 0
    state: str
    """One of `OPEN_TRY`, or success, failed, retrying, skipped or upstream_failed. `failed` is final."""
    as_of: float

    scheduled: float | None = None
    queued: float | None = None
    started: float | None = None
    deferred: float | None = None
    """When it first gave up its slot to wait for a trigger."""
    resumed: float | None = None
    """When it was last scheduled again, after a deferral or between a sensor's pokes."""
    requeued: float | None = None
    """When it was queued again after that."""
    ended: float | None = None

    operator: str | None = None
    pool: str | None = None
    pool_slots: int = 1
    queue: str | None = None
    host: str | None = None
    error: str | None = None
    error_from_plugin: bool = False
    killed: bool = False
    log_url: str | None = None

    @property
    def task_instance(self) -> tuple[str, str, str, int | None, int | None]:
        return self.dag_id, self.run_id, self.task_id, self.map_index, self.iteration

    def set_waits(self, scheduled: float | None, queued: float | None) -> None:
        """Airflow overwrites both when a try that has started is scheduled again."""
        if scheduled and self.started and scheduled > self.started:
            self.resumed = scheduled
        else:
            self.scheduled = scheduled
        if queued and self.started and queued > self.started:
            self.resumed, self.requeued = self.resumed or queued, queued
        else:
            self.queued = queued

    def merged(self, other: Self) -> Self:
        """A try that has ended never runs again: a clear makes the next try."""
        older, newer = sorted((self, other), key=lambda each: (each.state not in OPEN_TRY, each.as_of, each.state))
        merged = _filled(newer, older, ["ended", "operator", "pool", "queue", "host", "log_url"])
        for phase in ("scheduled", "queued", "started", "deferred"):
            setattr(merged, phase, earliest(getattr(self, phase), getattr(other, phase)))
        for phase in ("resumed", "requeued"):
            setattr(merged, phase, max(filter(None, (getattr(self, phase), getattr(other, phase))), default=None))
        merged.killed = self.killed or other.killed
        best = max(self, other, key=_how_telling)
        merged.error, merged.error_from_plugin = best.error, best.error_from_plugin
        if {self.state, other.state} == {"failed", "retrying"}:
            merged.state = "failed"  # Once a failed try is cleared, the API shows it as one that was retried.
        return merged


def is_same_end(one: float | None, other: float | None) -> bool:
    return one is not None and other is not None and abs(one - other) <= SAME_END_WITHIN


def earliest(*moments: float | None) -> float | None:
    return min((moment for moment in moments if moment is not None), default=None)


def _how_telling(task_try: TaskTry) -> tuple[bool, bool, bool, str]:
    """The plugin has the exception itself, but it may not have found the log."""
    error = task_try.error or ""
    return bool(error), not is_only_an_outcome(error), task_try.error_from_plugin, error


def _filled[Value](newer: Value, older: Value, fields: list[str]) -> Value:
    gaps = {name: getattr(older, name) for name in fields if getattr(newer, name) is None}
    return msgspec.structs.replace(newer, **gaps)  # type: ignore[type-var]
