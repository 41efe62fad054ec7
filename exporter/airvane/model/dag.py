"""What is remembered of one DAG, and how the end of a run changes it. Times are on the bridge's clock."""

from typing import Literal

import msgspec

from airvane.base.median import median
from airvane.model.cadence import Rhythm
from airvane.settings.thresholds import LEAST_SLOW_RUN_FACTOR

RUNS_FOR_A_USUAL = 5
_RECENT_DURATIONS = 15
_RECENT_OUTCOMES = 20


class Claims(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What a DAG's own file says of whose it is."""

    team: str | None = None
    impact: str | None = None
    owner: str | None = None


class Listing(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What Airflow's API last said of a DAG."""

    driven_by: Literal["time", "assets", "people"] = "people"
    next_due: float | None = None
    deadline: float | None = None
    max_active_runs: int | None = None
    max_active_tasks: int | None = None
    pauses_after: int = 0
    """Failures in a row, or 0 for never."""
    owner: str | None = None
    tags: tuple[str, ...] = ()
    file: str | None = None
    schedule: str | None = None


class Run(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A run that ended. The stream gives no `run_id` or `due`."""

    ended: float
    run_id: str | None = None
    due: float | None = None

    def follows(self, other: Run) -> bool:
        """It is no older a run, and ended no sooner."""
        return self.ended >= other.ended and (self.due is None or other.due is None or self.due >= other.due)


class Failure(msgspec.Struct, omit_defaults=True, gc=False):
    since: float
    run: Run
    """The newest of the runs that failed in a row."""
    count: int = 1
    earlier: bool = False
    """It was old already when the bridge first looked, and pages nobody."""
    explained: bool = False
    logical_date: str | None = None
    detail: dict[str, str] = {}
    """Labels that say what broke."""


class Overrun(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    took: float
    usual: float
    detail: dict[str, str] = {}


class Dag(msgspec.Struct, omit_defaults=True, gc=False):
    deployment: str
    dag_id: str
    spelt_exactly: bool = False
    """A tag or the API gave the id. In a name, 3.4 writes a dot as `__`."""
    streamed: bool = False
    claims: Claims = Claims()
    next_claims: Claims | None = None
    """They wait until the DAG's alerts have ended."""

    listing: Listing | None = None
    history_read: bool = False
    removed: bool = False
    paused: bool = False
    paused_at: float | None = None
    """None if it was paused already when first seen."""
    paused_by: str | None = None
    resumed_at: float = 0.0
    """When it was last unpaused, or appeared."""

    last_ended: float = 0.0
    newest_success: Run | None = None
    failure: Failure | None = None
    forgiven_until: float = 0.0
    """Failures that ended by then are over, should they be reported again."""

    measured_until: float = 0.0
    recent_durations: tuple[float, ...] = ()
    recent_outcomes: str = ""
    """`s` or `f` for each recent run."""
    rhythm: Rhythm | None = None
    overrun: Overrun | None = None
    open_overrun: Overrun | None = None

    @property
    def active(self) -> bool:
        return not (self.paused or self.removed)

    @property
    def failing_since(self) -> float | None:
        return self.failure.since if self.failure and not self.failure.earlier else None

    @property
    def usual_duration(self) -> float | None:
        return median(self.recent_durations) if len(self.recent_durations) >= RUNS_FOR_A_USUAL else None

    @property
    def paused_itself(self) -> bool:
        failure = self.failure
        if not (self.paused and self.listing and failure) or failure.earlier or failure.run.ended < self.resumed_at:
            return False
        return self.paused_by == "scheduler" or 0 < self.listing.pauses_after <= failure.count

    def succeed(self, run: Run, *, current: bool) -> None:
        """`current` says that this is the run's state now, and not a report that may have been overtaken."""
        if self.newest_success is None or _order(run) >= _order(self.newest_success):
            self.newest_success = run
        failure = self.failure
        if failure is None:
            return
        same_run = run.run_id is not None and run.run_id == failure.run.run_id
        if run.follows(failure.run) or (same_run and (current or run.ended >= failure.run.ended)):
            self.forgiven_until = max(self.forgiven_until, failure.run.ended)
            self.failure = None

    def fail(self, run: Run, *, current: bool, earlier: bool = False) -> None:
        success, failure = self.newest_success, self.failure
        if current and success and success.run_id == run.run_id:  # A person marked it.
            self.newest_success = None
        elif run.run_id and (run.ended <= self.forgiven_until or (success and success.follows(run))):
            return
        if failure is None:
            self.failure = Failure(run.ended, run, earlier=earlier)
        elif failure.earlier and not earlier and run.ended > failure.run.ended:
            self.failure = Failure(run.ended, run, failure.count + 1)
        elif run.run_id and failure.run.run_id is None:  # The stream told of it first.
            failure.run = run
        elif run.run_id and run.run_id == failure.run.run_id:
            if run.ended > failure.run.ended + 1:  # It was cleared, and failed again.
                self.failure = Failure(failure.since, run, failure.count)
        elif run.run_id is None or _order(run) > _order(failure.run):
            self.failure = Failure(failure.since, run, failure.count + 1, failure.earlier)

    def forget_measures(self) -> None:
        self.measured_until, self.recent_durations, self.recent_outcomes = 0.0, (), ""
        self.rhythm = self.overrun = None

    def measure(self, state: str, ended: float, duration: float) -> None:
        usual = self.usual_duration
        self.measured_until = ended
        self.recent_outcomes = (self.recent_outcomes + state[0])[-_RECENT_OUTCOMES:]
        self.overrun = None
        if state == "success":
            self.recent_durations = (*self.recent_durations, duration)[-_RECENT_DURATIONS:]
            self.rhythm = self.rhythm or Rhythm()
            self.rhythm.add(ended)
            if usual and duration >= usual * LEAST_SLOW_RUN_FACTOR:
                self.overrun = Overrun(duration, usual)


def _order(run: Run) -> tuple[float, float]:
    return run.ended if run.due is None else run.due, run.ended
