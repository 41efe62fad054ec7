"""How far each task of a run has got, and how long each usually waits and works."""

import random
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import add, itemgetter, truediv
from typing import Literal, NamedTuple

from airvane.base.median import median
from airvane.model.dependencies import Task
from airvane.model.recent_runs import RUNS_FOR_A_USUAL
from airvane.model.run import OPEN_TRY, Run, TaskTry, earliest

SCENARIOS = 40
"""A forecast plays the rest of the day so many times."""

_DAY = 86400
_RUNS_FOR_A_WEEKDAY = 3
_RUNS_FOR_A_TIME_OF_DAY = 3
_WEEKDAY_DIFFERS_BY = 1.1
# Beyond the longest time yet seen, the chance of taking x times as long falls with this power of x.
_TAIL = 2.5


class TaskProgress(NamedTuple):
    """All the tries of one task in one run, mapped ones included."""

    state: Literal["waiting", "running", "retrying", "success", "skipped", "failed"]
    started: float | None = None
    since: float | None = None
    """When it ended, or when its present try started, or when the try before its retry failed."""
    is_retry: bool = False


Progress = Mapping[str, TaskProgress]


def progress_of(tries: Iterable[TaskTry]) -> dict[str, TaskProgress]:
    by_task: defaultdict[str, list[TaskTry]] = defaultdict(list)
    for task_try in sorted(tries, key=lambda each: each.try_number):
        by_task[task_try.task_id].append(task_try)
    return {task_id: _progress(each) for task_id, each in by_task.items()}


def _progress(tries: list[TaskTry]) -> TaskProgress:
    latest = list({each.task_instance: each for each in tries}.values())
    states, started = {each.state for each in latest}, earliest(*(each.started for each in tries))
    ended = max(each.ended or 0.0 for each in tries) or None
    if states.isdisjoint({*OPEN_TRY, "retrying"}):
        if states & {"failed", "upstream_failed"}:
            return TaskProgress("failed", started, ended or latest[0].as_of)
        return TaskProgress("success" if "success" in states else "skipped", started, ended or latest[0].as_of)
    if started is None:
        return TaskProgress("waiting")
    if len(latest) > 1:
        return TaskProgress("running", started, started)
    if latest[0].state == "retrying" or latest[0].started is None:
        return TaskProgress("retrying", started, ended, is_retry=True)
    return TaskProgress("running", started, latest[0].started, is_retry=len(tries) > 1)


class PastRun(NamedTuple):
    run: Run
    progress: Progress


class Times(NamedTuple):
    """Of one task, in seconds, for each scenario."""

    waits: Sequence[float]
    """From when the tasks before it had ended."""
    works: Sequence[float]
    """From its first start to its end, on an ordinary day of the week."""
    spans: Sequence[float]
    """The sums of those two."""
    wait: float
    work: float
    """The medians."""

    def scaled(self, factor: float) -> Times:
        if factor == 1:
            return self
        works = [each * factor for each in self.works]
        return Times(self.waits, works, list(map(add, self.waits, works, strict=True)), self.wait, self.work * factor)


_NONE = [0.0] * SCENARIOS
NO_TIMES = Times(_NONE, _NONE, _NONE, 0.0, 0.0)


class TimedRun(NamedTuple):
    """A run that has succeeded. Each tuple is in the order of its DAG's tasks, and one that did not run has 0."""

    due: float
    started: float
    ended: float
    waits: tuple[float, ...]
    works: tuple[float, ...]
    ends: tuple[float, ...]


class Usual:
    """Each scenario repeats one past run of the DAG, so that tasks which are slow together stay so."""

    def __init__(self, dag_id: str, runs: Sequence[TimedRun], tasks: Collection[str]) -> None:
        """`runs` are latest first, and there are at least `RUNS_FOR_A_USUAL`."""
        self.count = len(runs)
        dues, starts, ends, waits, works, _ = zip(*runs, strict=True)
        self.dues, self.starts, self.ends = array("d", dues), array("d", starts), array("d", ends)
        self._weekdays = _weekday_factors(dues, list(map(sum, works)))
        # Each DAG has an order of its own, or all would have their worst days together.
        shuffle = random.Random(dag_id)  # noqa: S311 - no secret
        pick = itemgetter(*shuffle.sample([place % len(runs) for place in range(SCENARIOS)], SCENARIOS))
        self._quantiles = bytes(shuffle.sample(range(SCENARIOS), SCENARIOS))
        factors = list(map(self.factor, dues))

        def times(waits: Sequence[float], works: Sequence[float]) -> Times:
            picked = array("f", pick(waits)), array("f", pick(works))
            return Times(*picked, array("f", map(add, *picked, strict=True)), median(waits), median(works))

        self.tasks = {
            task_id: times(own_waits, list(map(truediv, own_works, factors, strict=True)))
            for task_id, own_waits, own_works in zip(
                tasks, zip(*waits, strict=True), zip(*works, strict=True), strict=True
            )
        }
        self.run = times(
            [max(0.0, run.started - run.due) for run in runs],
            [run.ended - (max(run.ends) or run.started) for run in runs],
        )
        """It waits from its due time to its start, and works from its last task's end to its own."""
        self.task_ends = dict(zip(tasks, runs[0].ends, strict=True))
        """In the latest run."""

    def factor(self, moment: float) -> float:
        """How much longer than on other days its tasks work on that day of the week."""
        return self._weekdays.get(_weekday(moment), 1.0)

    def longer_than(self, elapsed: float, seconds: Sequence[float]) -> list[float]:
        """For what has already lasted that long: the scenarios that it has outlasted are drawn again from the rest."""
        known = [elapsed, *sorted(each for each in seconds if each > elapsed)]
        count = len(known) - 1
        # A time beyond all that were seen is as likely as any one of them.
        places = count + SCENARIOS / self.count

        def drawn(quantile: int) -> float:
            place = (quantile + 0.5) / SCENARIOS * places
            if place < count:  # Between two known times, or one bad day would be taken to repeat itself exactly.
                return known[int(place)] + (known[int(place) + 1] - known[int(place)]) * (place % 1)
            return float(known[-1] * ((places - place) / (places - count)) ** (-1 / _TAIL))

        return [each if each > elapsed else drawn(at) for each, at in zip(seconds, self._quantiles, strict=True)]

    def lateness(self, due: float, started: float, *, by_schedule: bool) -> float:
        """A run that another DAG starts is due only then, so a daily one is compared with its usual time of day."""
        late = started - due - self.run.wait
        if by_schedule or (self.dues[0] - self.dues[-1]) / (self.count - 1) < _DAY * 0.8:
            return late
        # Only the latest count, since a change of the clocks moves a whole chain by an hour.
        latest = self.starts[:_RUNS_FOR_A_TIME_OF_DAY]
        return max(late, median((started - start + _DAY / 2) % _DAY - _DAY / 2 for start in latest))


def is_typical(past: PastRun) -> bool:
    """One that was cleared has waited for a person, and one that was marked did no work."""
    run, starts = past.run, [each.started for each in past.progress.values() if each.started]
    was_cleared = run.started is None or min(starts, default=0.0) < run.started - 60
    is_whole = all(each.state in {"success", "skipped", "failed"} for each in past.progress.values())
    return run.state == "success" and run.run_type != "backfill" and is_whole and not was_cleared


def usual_of(dag_id: str, runs: Sequence[PastRun], tasks: Mapping[str, Task]) -> Usual | None:
    """`runs` are latest first. None with too little history."""
    typical = [timed(past, tasks) for past in runs if is_typical(past)]
    return Usual(dag_id, typical, tasks) if len(typical) >= RUNS_FOR_A_USUAL and tasks else None


def timed(past: PastRun, tasks: Mapping[str, Task]) -> TimedRun:
    started, ends = past.run.started or 0.0, {task_id: _ended(past, task_id) for task_id in tasks}
    waits, works = dict.fromkeys(tasks, 0.0), dict.fromkeys(tasks, 0.0)
    for task_id, task in tasks.items():
        if (own := past.progress.get(task_id)) and own.started and own.since:
            ready = max([started, *(ends[each] for each in task.upstream)])
            waits[task_id], works[task_id] = max(0.0, own.started - ready), max(0.0, own.since - own.started)
    by_task = (tuple(each.values()) for each in (waits, works, ends))
    return TimedRun(past.run.due or started, started, past.run.ended or 0.0, *by_task)


def _ended(past: PastRun, task_id: str) -> float:
    own = past.progress.get(task_id)
    return min(own.since or 0.0, past.run.ended or 0.0) if own else 0.0


def _weekday(moment: float) -> int:
    return int(moment // _DAY) % 7


def _weekday_factors(dues: Sequence[float], totals: list[float]) -> dict[int, float]:
    """Only for a day on which nearly every run was slower than usual, or quicker, in several weeks."""
    by_day: defaultdict[int, list[float]] = defaultdict(list)
    if (usual := median(totals)) and max(dues) - min(dues) >= 14 * _DAY:
        for due, total in zip(dues, totals, strict=True):
            by_day[_weekday(due)].append(total / usual)
    return {
        day: median(ratios)
        for day, ratios in by_day.items()
        if len(ratios) >= _RUNS_FOR_A_WEEKDAY
        and (min(ratios) > _WEEKDAY_DIFFERS_BY or 0 < median(ratios) <= sorted(ratios)[-2] < 1 / _WEEKDAY_DIFFERS_BY**2)
    }
