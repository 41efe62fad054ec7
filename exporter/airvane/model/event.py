"""One thing that happened in Airflow, as the plugin sends it and as the poller finds it."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec

EventKind = Literal["run", "task", "sla_miss", "deadline_miss", "import_error", "audit", "data_check", "notice"]
Moment = Annotated[datetime, msgspec.Meta(tz=True)]


class Event(msgspec.Struct, kw_only=True, omit_defaults=True):
    kind: EventKind
    at: Moment
    source: Literal["plugin", "api"] = "plugin"
    deployment: str = ""
    statsd_prefix: str | None = None
    """Finds the deployment, where none is named."""
    state: str | None = None
    """Of a run: running, success, failed. Of a task: those, retrying, skipped, upstream_failed. `failed` is final."""

    dag_id: str | None = None
    owner: str | None = None
    tags: tuple[str, ...] = ()
    file: str | None = None
    schedule: str | None = None
    email: tuple[str, ...] = ()

    run_id: str | None = None
    run_type: str | None = None
    logical_date: Moment | None = None
    data_interval_start: Moment | None = None
    data_interval_end: Moment | None = None

    task_id: str | None = None
    map_index: int | None = None
    iteration: int | None = None
    """Of a loop, from 1. Each one repeats the same tasks and tries."""
    try_number: int | None = None
    operator: str | None = None
    pool: str | None = None
    queue: str | None = None
    host: str | None = None
    """The worker, as the plugin names it. Documents leave it out."""

    queued_at: Moment | None = None
    started_at: Moment | None = None
    ended_at: Moment | None = None
    duration: float | None = None
    error: str | None = None
    killed: bool = False
    """The try's process died without reporting, and no person asked for that."""

    # The plugin sends these for the tracker alone. They are in no document.
    log: str | None = None
    """The end of a failed try's log."""
    code_hash: str | None = None
    """Of the DAG's file."""
    map_length: int | None = None

    base_url: str | None = None
    run_url: str | None = None
    log_url: str | None = None

    # A notifier override, of the kind `notice`, is what `AirvaneNotifier` says of a failure or a miss.
    about: Literal["run", "task", "sla_miss", "deadline_miss"] | None = None
    severity: Literal["critical", "warning", "info"] | None = None
    summary: str | None = None

    # A check on data has the state success or failed, and says in `summary` what it found.
    check: str | None = None
    measured: dict[str, float] = {}

    audit_id: int | None = None
    action: str | None = None
    user: str | None = None
    target: str | None = None
    """The name of what was changed, and never its value."""

    @property
    def is_of_a_backfill(self) -> bool:
        """Not every event has its run's type."""
        return self.run_type == "backfill" or (self.run_id or "").startswith("backfill__")
