"""When each task of one run will end, given when the run starts and when its sensors are satisfied."""

import graphlib
from collections.abc import Generator, Iterable, Mapping, Sequence
from operator import add
from typing import NamedTuple

from airvane.model.dependencies import Task
from airvane.model.outlook import Delay, DelayKind, Outlook, Unknown, all_of, happened
from airvane.model.timings import NO_TIMES, Progress, TaskProgress, Times, Usual

type Steps[Result] = Generator[None, None, Result]

_TASKS_A_STEP = 20
# A sensor looks again within this time, as a rule.
POKE = 60.0
_NOT_BEGUN = TaskProgress("waiting")


class RunOutlook(NamedTuple):
    end: Outlook
    task_ends: Mapping[str, Outlook]
    task_starts: Mapping[str, Outlook]


class RunForecast:
    def __init__(self, dag_id: str, tasks: Mapping[str, Task], usual: Usual | None, now: float) -> None:
        self._dag_id = dag_id
        self._tasks = tasks
        self._usual = usual
        self._now = now

    def start(self, created: Outlook) -> Outlook:
        return self._after(created, self._usual.run if self._usual else NO_TIMES, None)

    def play(
        self,
        start: Outlook,
        due: float,
        progress: Progress,
        awaited: Mapping[str, Outlook],
        *,
        held_since: float | None,
    ) -> Steps[RunOutlook]:
        """`awaited` gives, by sensor, what it waits for. A run that is held is played as if it went on from now."""
        factor = self._usual.factor(due) if self._usual else 1.0
        starts, ends = dict[str, Outlook](), dict[str, Outlook]()
        for place, task_id in enumerate(self._order()):
            if place % _TASKS_A_STEP == 0:
                yield
            times, own = self._usual and self._usual.tasks.get(task_id), progress.get(task_id, _NOT_BEGUN)
            ready = all_of([ends[each] for each in self._tasks[task_id].upstream] or [start])
            if held_since is not None and ready.has_happened and own.state == "waiting":
                ready = Outlook(happened(self._now).times, max(ready.expected, held_since))
            starts[task_id] = self._task_start(task_id, ready, times or NO_TIMES, own)
            ends[task_id] = self._task_end(task_id, starts[task_id], _scaled(times or NO_TIMES, factor), own)
            if task_id in awaited and not ends[task_id].has_happened:
                ends[task_id] = self._sensor_end(starts[task_id], ends[task_id], awaited[task_id], times or NO_TIMES)
        inner = {each for task in self._tasks.values() for each in task.upstream}
        last = all_of([end for task_id, end in ends.items() if task_id not in inner] or [start])
        closing = self._usual.run if self._usual else NO_TIMES
        return RunOutlook(self._plus(self._not_before_now(last), closing.works, closing.work), ends, starts)

    def _order(self) -> Iterable[str]:
        return graphlib.TopologicalSorter({name: task.upstream for name, task in self._tasks.items()}).static_order()

    def _task_start(self, task_id: str, ready: Outlook, times: Times, own: TaskProgress) -> Outlook:
        if own.state == "waiting":
            return self._after(ready, times, task_id)
        started = own.started or own.since or self._now
        waited = started - ready.expected - times.wait if ready.has_happened else 0.0
        return happened(started, ready.delay).delayed(Delay(waited, self._dag_id, "waited", task_id))

    def _task_end(self, task_id: str, start: Outlook, times: Times, own: TaskProgress) -> Outlook:
        if own.state == "waiting":
            return self._plus(start, times.works, times.work)
        now, since = self._now, own.since or self._now
        kind: DelayKind
        if own.state == "running":
            end = self._plus(happened(since, start.delay), self._longer(now - since, times.works), times.work)
            kind, behind = "retry" if own.is_retry else "works", max(now, since + times.work) - start.expected
        elif own.state == "retrying":
            again = max(now, since + self._tasks[task_id].retry_delay) + times.wait
            end = self._plus(happened(again, start.delay), times.works, times.work)
            kind, behind = "retry", again + times.work - start.expected
        else:
            end, kind, behind = happened(since, start.delay), "worked", since - start.expected
        return end.delayed(Delay(behind - times.work, self._dag_id, kind, task_id))

    def _sensor_end(self, start: Outlook, as_usual: Outlook, awaited: Outlook, times: Times) -> Outlook:
        """Its usual time is mostly that of its upstream DAG, so only the least of it is its own."""
        if awaited.has_happened and start.has_happened and max(awaited.expected, start.expected) < self._now - 2 * POKE:
            return as_usual  # So it waits for some other run.
        if isinstance(awaited.times, Unknown) and not awaited.root:
            return as_usual
        own = min(POKE, *times.works)
        return self._plus(self._not_before_now(all_of([start, awaited])), [own] * len(times.works), own)

    def _after(self, ready: Outlook, times: Times, task_id: str | None) -> Outlook:
        if not ready.has_happened:
            return self._plus(ready, times.waits, times.wait)
        waited = self._now - ready.expected
        delay = Delay(waited - times.wait, self._dag_id, "waits" if task_id else "not started", task_id)
        return self._plus(ready, self._longer(waited, times.waits), times.wait).delayed(delay)

    def _longer(self, elapsed: float, seconds: Sequence[float]) -> Sequence[float]:
        return self._usual.longer_than(max(0.0, elapsed), seconds) if self._usual else seconds

    def _not_before_now(self, outlook: Outlook) -> Outlook:
        return outlook._replace(times=happened(self._now).times) if outlook.has_happened else outlook

    def _plus(self, before: Outlook, seconds: Sequence[float], usually: float) -> Outlook:
        times = before.times
        if not isinstance(times, Unknown):
            times = list(map(add, times, seconds, strict=True)) if self._usual else Unknown(self._dag_id, "history")
        return Outlook(times, before.expected + usually, False, before.root, before.delay, before.waits_for)  # noqa: FBT003


def _scaled(times: Times, factor: float) -> Times:
    if factor == 1:
        return times
    return times._replace(works=[each * factor for each in times.works], work=times.work * factor)
