"""What the REST API of one deployment last said. Its poller writes this, and detectors read it."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from airvane.model.dag import Dag
from airvane.model.links import AirflowLinks
from airvane.model.run import Run, TaskTry

OVERDUE_FROM = 60.0
"""A scheduler may take this long to create a run that is due."""
# The metrics tell of an end before Airflow commits it.
_LISTED_WITHIN = 5.0


class ApiError(NamedTuple):
    reason: str
    detail: str
    """A sentence that names the cause."""


class HealthCheck(NamedTuple):
    healthy: dict[str, bool]
    """By component, for those that this answer tells of. Empty if something refused the request."""
    scheduler_heartbeat: str | None = None
    not_run: tuple[str, ...] = ()
    """The components that this Airflow does not run, or no longer does."""


class OpenRuns(NamedTuple):
    read_at: float
    by_dag: dict[str, list[Run]]

    def unexcused_due(self, dag: Dag, now: float) -> float | None:
        """When the DAG's next run was due, if nothing explains why it has not been created."""
        listing, runs = dag.listing, self.by_dag.get(dag.dag_id, [])
        if not (listing and listing.next_due and dag.active) or listing.next_due > now:
            return None
        held = listing.max_active_runs is not None and len(runs) >= listing.max_active_runs
        made = any(run.run_type == "scheduled" and run.due and run.due >= listing.next_due for run in runs)
        return None if held or made else listing.next_due


class OpenTries(NamedTuple):
    read_at: float
    uptime: float
    """The same moment."""
    tries: list[TaskTry]


class UnfinishedTasks(NamedTuple):
    """By DAG and run. One that waits for its next poke or retry has Airflow's own word for its state."""

    read_at: float
    oldest: dict[tuple[str, str | None], TaskTry]
    limited: dict[tuple[str, str | None], list[TaskTry]]
    """Those with a `deadline` or a `max_duration`."""


class PastDue(NamedTuple):
    """When a DAG was first and last listed with a next run that was due already."""

    first_read: float
    last_read: float


class Pool(NamedTuple):
    open: float
    running: int
    queued: int
    scheduled: int
    deferred: int


class WaitingDag(NamedTuple):
    """Where a task of the DAG is scheduled or queued."""

    dag_id: str
    pool: str
    queue: str
    state: str


class ApiRecord(msgspec.Struct, omit_defaults=True):
    """The part that outlasts a restart."""

    began: float | None = None
    """When the deployment was first given a login. What happened before is history."""
    version: str = ""
    has_answered: bool = False


@dataclass
class ApiState:
    """A list is None until it has been read, and is replaced whole each time."""

    deployment: str
    link: str
    has_login: bool
    record: ApiRecord
    ahead: float = 0.0
    """How far Airflow's clock is ahead of the bridge's."""

    health: HealthCheck | None = None
    error: ApiError | None = None
    """Why nothing can be read."""
    error_is_current: bool = False
    """False after a start, until each poll has had its turn."""
    list_errors: dict[str, ApiError | None] = field(default_factory=dict)
    """By resource: why it fails while the others work, or None if it works. One that is not known is left out."""
    answers: bool = False
    """A question about runs can be expected to get its answer within seconds."""
    gives_counts: bool = False
    """No metrics of tries come, so they are counted from the API, each some time after its end."""

    runs_read_at: float = 0.0
    tries_read_at: float = 0.0
    """Those that had ended by then have been observed."""
    runs_read_back_to: float = math.inf
    """The history has been given every listed DAG's runs that ended since then."""

    dag_count: int | None = None
    past_due: dict[str, PastDue] = field(default_factory=dict)
    open_runs: OpenRuns | None = None
    open_tries: OpenTries | None = None
    unfinished: UnfinishedTasks | None = None
    last_start: dict[str, float] = field(default_factory=dict)
    """By queue, when a try last started."""
    pools: dict[str, Pool] | None = None
    """None again while they cannot be read."""
    pool_sizes: dict[str, int] = field(default_factory=dict)
    waiting: set[WaitingDag] = field(default_factory=set)
    hidden_changes: str | None = None
    """What the audit log does not show to the login."""
    import_errors: list[tuple[str, str]] | None = None
    """Each file and its error."""
    broken_files: int | None = None
    """How many files fail to import. None while the API may be hiding some, or cannot be read."""

    def may_yet_name_run(self, ended: float) -> bool:
        """For an end that the metrics reported. Until a poll names its run, it may be a backfill's."""
        return self.answers and ended > self.runs_read_at - _LISTED_WITHIN

    def may_yet_name_try(self, ended: float) -> bool:
        return self.answers and not self.list_errors.get("tasks") and ended > self.tries_read_at - _LISTED_WITHIN

    @property
    def links(self) -> AirflowLinks | None:
        version = self.record.version
        return AirflowLinks(self.link, version.startswith("2")) if version else None
