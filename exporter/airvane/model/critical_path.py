"""The chain of tasks that decided when a run ended, and how its time divides."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from airvane.base.median import median
from airvane.model.phases import phases
from airvane.model.run import OPEN_TRY, Run, TaskTry

Part = Literal["upstream", "scheduled", "queued", "running", "deferred", "retries"]
Seconds = dict[str, float]
"""By task id."""
Upstream = Mapping[str, Collection[str]]
"""By task id, the ids of the tasks that it waits for."""


def critical_path(tries: Iterable[TaskTry], upstream: Upstream | None = None) -> list[TaskTry]:
    """The tries on it, earliest first. It leads to the task instance that ended last, or that is still open.

    Each step back is to the upstream task that ended last. For a task that `upstream` lacks, any task may be that.
    """
    by_instance: defaultdict[object, list[TaskTry]] = defaultdict(list)
    for task_try in sorted(tries, key=lambda each: each.try_number):
        if _began(task_try) < math.inf:
            by_instance[task_try.task_instance].append(task_try)
    # An open one has no end, and of those the oldest has held the run up longest.
    rest = sorted(by_instance.values(), key=lambda each: (_ended(each[-1]), -_began(each[0])))
    path = rest.pop() if rest else []
    while rest:
        instance, first = rest.pop(), path[0]
        awaited = upstream.get(first.task_id) if upstream else None
        if _ended(instance[-1]) <= _began(first) and (awaited is None or instance[0].task_id in awaited):
            path = instance + path
    return path


def _began(task_try: TaskTry) -> float:
    return task_try.scheduled or task_try.queued or task_try.started or math.inf


def _ended(task_try: TaskTry) -> float:
    return math.inf if task_try.state in {*OPEN_TRY, "retrying"} else task_try.ended or task_try.as_of


def path_parts(run: Run, path: Sequence[TaskTry], sensors: Collection[str], now: float) -> dict[Part, Seconds]:
    """The seconds of each part, by task. `sensors` are the tasks that wait for another DAG."""
    parts: dict[Part, Seconds] = {part: {} for part in get_args(Part)}
    last = run.ended or now
    reached = run.started or last

    def spend(part: Part, task_try: TaskTry, until: float) -> None:
        nonlocal reached
        if (seconds := min(until, last) - reached) > 0:
            parts[part][task_try.task_id] = parts[part].get(task_try.task_id, 0.0) + seconds
            reached += seconds

    for before, each, after in zip([None, *path], path, [*path[1:], None], strict=False):
        is_retry = before is not None and before.task_instance == each.task_instance
        spend("retries" if is_retry else "scheduled", each, each.queued or each.started or last)
        spend("queued", each, each.started or last)
        end = last if after is None and _ended(each) == math.inf else each.ended or last
        if each.state == "retrying" or (after and after.task_instance == each.task_instance):
            spend("retries", each, end)
        elif each.task_id in sensors:
            spend("upstream", each, end)
        else:
            # Where the moment of a deferral is not known, it is taken to be the start.
            spend("running", each, min(end, reached + (phases(each, last).running or 0.0)))
            spend("deferred", each, end)
    return parts


class Excess(NamedTuple):
    part: Part
    seconds: float
    usual: float | None
    task_id: str
    """The one that had most of it."""


def largest_excess(parts: Mapping[Part, Seconds], past: Sequence[Mapping[Part, Seconds]]) -> Excess | None:
    """The part that is furthest beyond its median in the past runs."""
    found = []
    for part, own in parts.items():
        if own:
            usual = {task_id: median([each[part].get(task_id, 0.0) for each in past] or [0]) for task_id in own}
            whole = median(sum(each[part].values()) for each in past) if past else None
            found.append(Excess(part, sum(own.values()), whole, max(own, key=lambda name: own[name] - usual[name])))
    return max(found, key=lambda each: each.seconds - (each.usual or 0.0), default=None)
