"""Lays a run's tries out along its time."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from airvane.base.words import counted, span
from airvane.clients.bridge import ListedRun, ListedTry
from airvane.model.run import OPEN_TRY

# A task with more instances than this is drawn as one line, and only those that matter get their own.
_MOST_INSTANCES = 10
_TICKS = 4
_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600, 43200, 86400)
_WENT_WRONG = ("failed", "retrying")


class Stretch(NamedTuple):
    kind: str
    left: float
    width: float
    """Both are percentages."""
    title: str


class Lane(NamedTuple):
    task_id: str
    name: str
    state: str
    stretches: list[Stretch]
    note: str
    is_critical: bool = False
    log_url: str | None = None
    folded: int = 0
    """The number of instances, if it stands for many."""


class Timeline:
    def __init__(self, run: ListedRun, now: datetime) -> None:
        # A try that was left open cannot outlast its run.
        self._now = run.ended_at or now
        self._tries = run.tries
        edges = [moment for each in run.tries for _, *both in self._phases(each) for moment in both]
        edges += filter(None, (run.started_at, self._now))
        self.start = min(edges)
        self.seconds = max((max(edges) - self.start).total_seconds(), 1.0)

    def ticks(self) -> list[tuple[float, str]]:
        least = self.seconds / _TICKS
        step = next((each for each in _STEPS if each >= least), _STEPS[-1] * -int(-least // _STEPS[-1]))
        return [(100 * at / self.seconds, span(at)) for at in range(0, int(self.seconds * 0.9) + 1, step)]

    def lanes(self, unfolded: str | None) -> Iterator[Lane]:
        """In the order that the tasks began."""
        tasks: defaultdict[str, defaultdict[object, list[ListedTry]]] = defaultdict(lambda: defaultdict(list))
        for each in sorted(self._tries, key=lambda each: (each.map_index or 0, each.iteration or 0, each.try_number)):
            tasks[each.task_id][each.map_index, each.iteration].append(each)
        began = {task: self._edges([*by_index.values()]) for task, by_index in tasks.items()}
        for task_id in sorted(tasks, key=lambda task: (not began[task], began[task], task)):
            instances = list(tasks[task_id].values())
            if len(instances) > _MOST_INSTANCES and task_id != unfolded:
                yield self._folded(instances, began[task_id])
                notable = [tries for tries in instances if _is_critical(tries) or tries[0].state in _WENT_WRONG]
                notable.sort(key=lambda tries: (not _is_critical(tries), tries[-1].state != "failed"))
                instances = notable[:_MOST_INSTANCES]
            yield from map(self._lane, instances)

    def critical_seconds(self) -> dict[str, float]:
        """How the time on the critical path divides."""
        spent = dict.fromkeys(("scheduled", "queued", "running", "deferred", "running or deferred"), 0.0)
        for each in self._tries:
            for kind, start, end in self._phases(each) if each.on_critical_path else ():
                spent["running" if kind in _WENT_WRONG else kind] += (end - start).total_seconds()
        return {kind: seconds for kind, seconds in spent.items() if seconds}

    def _lane(self, tries: list[ListedTry]) -> Lane:
        last = tries[-1]
        stretches = [
            self._stretch(kind, start, end, f"Try {each.try_number}, {kind}")
            for each in tries
            for kind, start, end in self._phases(each)
        ]
        edges = self._edges([tries])
        notes = [span((edges[1] - edges[0]).total_seconds())] if edges else []
        notes += [f"{len(tries)} tries"] * (len(tries) > 1)
        return Lane(last.task_id, last.name, last.state, stretches, ", ".join(notes), _is_critical(tries), last.log_url)

    def _folded(self, instances: list[list[ListedTry]], edges: tuple[datetime, ...]) -> Lane:
        states = [tries[-1].state for tries in instances]
        state = next(
            (each for each in ("failed", "retrying", *reversed(OPEN_TRY), "success") if each in states), states[0]
        )
        note = counted(len(states), "instance") + (f", {states.count('failed'):,} failed" if "failed" in states else "")
        stretches = [self._stretch("many", edges[0], edges[1], "From the first to the last")] if edges else []
        task_id = instances[0][0].task_id
        return Lane(task_id, task_id, state, stretches, note, folded=len(states))

    def _edges(self, instances: list[list[ListedTry]]) -> tuple[datetime, ...]:
        moments = [at for tries in instances for each in tries for _, *both in self._phases(each) for at in both]
        return (min(moments), max(moments)) if moments else ()

    def _stretch(self, kind: str, start: datetime, end: datetime, title: str) -> Stretch:
        offset, seconds = (start - self.start).total_seconds(), (end - start).total_seconds()
        return Stretch(kind, 100 * offset / self.seconds, 100 * seconds / self.seconds, f"{title}: {span(seconds)}")

    def _phases(self, each: ListedTry) -> list[tuple[str, datetime, datetime]]:
        working = each.state if each.state in _WENT_WRONG else "running"
        # Airflow does not keep the moment of a deferral that no poll saw.
        is_unsure = each.deferred_at is None and (each.resumed_at or each.state == "deferred")
        steps = [
            ("scheduled", each.scheduled_at),
            ("queued", each.queued_at),
            ("running or deferred" if is_unsure else working, each.started_at),
            ("deferred", each.deferred_at),
            (working, each.resumed_at if each.state != "deferred" else None),
            ("", self._now if each.state in OPEN_TRY else each.ended_at),
        ]
        known = [(kind, moment) for kind, moment in steps if moment]
        return [(kind, start, end) for (kind, start), (_, end) in pairwise(known) if end >= start]


def _is_critical(tries: list[ListedTry]) -> bool:
    return any(each.on_critical_path for each in tries)
