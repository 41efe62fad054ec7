"""The chain of tasks that decided when a run ended, and how its time divides."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from airvane.model.run import OPEN_TRY, TaskTry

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
