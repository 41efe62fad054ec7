"""One due time of one deadline, and which run meets it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from airvane.model.api import OVERDUE_FROM
from airvane.model.dag import Dag
from airvane.model.recent_runs import distinct
from airvane.model.run import Run
from airvane.settings.deadline import ByClock

# Airflow's clock is not quite the bridge's, and a run that is scheduled for the deadline itself cannot meet it.
_CLOCKS_DIFFER_BY = 30.0
_MAKES_UP_WITHIN = 8 * 3600.0
# A run that starts this long after it was due is a catch-up, or was cleared.
_CATCH_UP = 86400.0


class Delivery(msgspec.Struct, frozen=True, array_like=True, gc=False):
    due: float
    """The deadline."""
    runs_from: float
    """A run counts if it was due then or later."""
    run_id: str | None = None
    """The run that succeeded, or else the latest that counts. None while there is none."""
    succeeded: float | None = None

    @property
    def met(self) -> bool:
        return self.succeeded is not None and self.succeeded <= self.due


class Candidate(NamedTuple):
    """A run, as a deadline sees it."""

    run_id: str | None
    due: float
    scheduled: bool
    succeeded: float | None
    """When the run did, or the task that has the deadline."""
    ended: float | None = None
    wanted: float | None = None
    """From when a duration counts. None for a run that has no such deadline, as in a catch-up."""


def candidates(dag: Dag, open_runs: Iterable[Run]) -> list[Candidate]:
    """The DAG's recent and open runs, but for backfills."""
    found = []
    for end in distinct(dag.recent_runs()):
        began, scheduled = end.ended - (end.duration or 0.0), (end.run_id or "").startswith("scheduled__")
        due = end.due or began
        wanted = None if _is_catch_up(dag, due, began, scheduled=scheduled) else due if scheduled else began
        if not end.backfill:
            found.append(Candidate(end.run_id, due, scheduled, None if end.failed else end.ended, end.ended, wanted))
    for run in open_runs:
        if run.run_type != "backfill" and (run_due := run.due or run.wanted_from):
            wanted = None if catches_up(dag, run) or _is_redone(dag, run) else run.wanted_from
            found.append(Candidate(run.run_id, run_due, run.run_type == "scheduled", None, None, wanted))
    return found


def catches_up(dag: Dag, run: Run) -> bool:
    if run.run_type == "backfill" or run.due is None:
        return True
    return _is_catch_up(dag, run.due, run.queued or run.started or run.as_of, scheduled=run.run_type == "scheduled")


def _is_catch_up(dag: Dag, due: float, began: float, *, scheduled: bool) -> bool:
    return (scheduled and due < dag.resumed_at - OVERDUE_FROM) or began - due > _CATCH_UP


def _is_redone(dag: Dag, run: Run) -> bool:
    """It was cleared after it, or a newer run, had succeeded."""
    success, begun = dag.summary.newest_success, run.queued or run.started
    if success is None or (begun and begun < success.ended):
        return False
    return success.run_id == run.run_id or bool(run.due and success.due and run.due < success.due)


def by_clock(deadline: ByClock, due: float, dag: Dag, runs: Sequence[Candidate], last: Delivery | None) -> Delivery:
    """What is known of that due time, which may be yet to come. `last` is the delivery before it.

    With a schedule, it takes the last run that is scheduled before the deadline, or a later one. With none, it takes
    a run of the day before the deadline, but not one that only made up for the last.
    """
    if dag.listing and dag.listing.driven_by == "time":
        before = due - _CLOCKS_DIFFER_BY
        ticks = [*(run.due for run in runs if run.scheduled), dag.listing.next_due or before]
        since = deadline.last_due(due - 1) - _CLOCKS_DIFFER_BY
        runs_from = max([since, *(tick - _CLOCKS_DIFFER_BY for tick in ticks if tick < before)])
    else:
        runs_from = ByClock(deadline.at, deadline.zone).last_due(due - 1)
        if last and not last.met:
            runs_from = max(runs_from, last.due + _MAKES_UP_WITHIN)
    return settled(Delivery(due, runs_from), runs)


def settled(delivery: Delivery, runs: Sequence[Candidate]) -> Delivery:
    """With the first success of a run that counts."""
    counting = [run for run in runs if run.due >= delivery.runs_from]
    first = min((run for run in counting if run.succeeded), key=lambda run: run.succeeded or 0.0, default=None)
    run = first or max(counting, key=lambda run: run.due, default=None)
    return Delivery(delivery.due, delivery.runs_from, run.run_id, run.succeeded) if run else delivery
