"""How a try's time divides into being scheduled, queued, running and deferred."""

from typing import NamedTuple

from airvane.model.run import OPEN_TRY, TaskTry


class Phases(NamedTuple):
    """Seconds, or None where the sources did not show it."""

    scheduled: float | None
    queued: float | None
    running: float | None
    deferred: float | None


def phases(task_try: TaskTry, now: float) -> Phases:
    """The phase that an open try is in lasts until `now`."""
    state, started, deferred, resumed = task_try.state, task_try.started, task_try.deferred, task_try.resumed
    last = now if state in OPEN_TRY else task_try.ended
    whole = _between(started, last)
    if whole is None or (deferred is None and (resumed or state == "deferred")):
        waited = running = None  # Airflow does not keep the moment of a deferral.
    else:
        back = last if state == "deferred" or resumed is None else resumed
        waited = 0.0 if deferred is None else min(whole, _between(deferred, back) or 0.0)
        running = whole - waited
    return Phases(
        scheduled=_between(task_try.scheduled, now if state == "scheduled" and not started else task_try.queued),
        queued=_between(task_try.queued, now if state == "queued" and not started else started),
        running=running,
        deferred=waited,
    )


def seconds_in_slot(task_try: TaskTry) -> float:
    """Of a try that has ended. If nobody saw when it gave up its slot, only its last stretch counts."""
    running = phases(task_try, task_try.as_of).running
    return (_between(task_try.resumed, task_try.ended) or 0.0) if running is None else running


def _between(start: float | None, end: float | None) -> float | None:
    return None if start is None or end is None or end < start else end - start
