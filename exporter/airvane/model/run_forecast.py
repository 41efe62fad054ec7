"""When each task of one run will end, given when the run starts and when its sensors are satisfied."""

from collections.abc import Generator, Mapping, Sequence
from operator import add
from typing import NamedTuple

from msgspec.structs import replace

from airvane.model.dependencies import DagDependencies, Task, TaskOrder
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
    """It has at least those of sensors and triggers."""


class RunForecast:
    def __init__(self, record: DagDependencies, order: TaskOrder, usual: Usual | None, now: float) -> None:
        self._dag_id = record.dag_id
        self._references = record.references
        self._order = order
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
        usual = self._usual.tasks if self._usual else {}
        for place, (task_id, task) in enumerate(self._order.tasks):
            if place % _TASKS_A_STEP == 0:
                yield
            times, own = usual.get(task_id, NO_TIMES).scaled(factor), progress.get(task_id, _NOT_BEGUN)
            ready = all_of([ends[each] for each in task.upstream]) if task.upstream else start
            if own.state == "waiting" and not ready.has_happened and task_id not in self._references:
                ends[task_id] = self._plus(ready, times.spans, times.wait + times.work)  # As below, in half the time.
                continue
            if held_since is not None and ready.has_happened and own.state == "waiting":
                ready = Outlook(happened(self._now).times, max(ready.expected, held_since))
            starts[task_id] = self._task_start(task_id, ready, times, own)
            ends[task_id] = self._task_end(task_id, task, starts[task_id], times, own)
            if task_id in awaited and not ends[task_id].has_happened:
                ends[task_id] = self._sensor_end(starts[task_id], ends[task_id], awaited[task_id], times)
        last = all_of([ends[each] for each in self._order.last] or [start])
        closing = self._usual.run if self._usual else NO_TIMES
        return RunOutlook(self._plus(self._not_before_now(last), closing.works, closing.work), ends, starts)

    def _task_start(self, task_id: str, ready: Outlook, times: Times, own: TaskProgress) -> Outlook:
        if own.state == "waiting":
            return self._after(ready, times, task_id)
        started = own.started or own.since or self._now
        waited = started - ready.expected - times.wait if ready.has_happened else 0.0
        return happened(started, ready.delay).delayed(Delay(waited, self._dag_id, "waited", task_id))

    def _task_end(self, task_id: str, task: Task, start: Outlook, times: Times, own: TaskProgress) -> Outlook:
        if own.state == "waiting":
            return self._plus(start, times.works, times.work)
        now, since = self._now, own.since or self._now
        kind: DelayKind
        if own.state == "running":
            end = self._plus(happened(since, start.delay), self._longer(now - since, times.works), times.work)
            kind, behind = "retry" if own.is_retry else "works", max(now, since + times.work) - start.expected
        elif own.state == "retrying":
            again = max(now, since + task.retry_delay) + times.wait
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
        return replace(outlook, times=happened(self._now).times) if outlook.has_happened else outlook

    def _plus(self, before: Outlook, seconds: Sequence[float], usually: float) -> Outlook:
        times = before.times
        if not isinstance(times, Unknown):
            # The garbage collector soon stops looking into a tuple of numbers, but never into a list.
            times = tuple(map(add, times, seconds, strict=True)) if self._usual else Unknown(self._dag_id, "history")
        return Outlook(times, before.expected + usually, False, before.root, before.delay, before.waits_for)  # noqa: FBT003
