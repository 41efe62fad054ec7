"""When something that is awaited will happen, and what holds it up."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from airvane.model.timings import SCENARIOS

DelayKind = Literal["started late", "not started", "waited", "waits", "worked", "works", "retry"]

# The last minutes in which a warning is still of use.
_LAST_CALL_FROM, _LAST_CALL_UNTIL = 12 * 60.0, 10 * 60.0


class Root(NamedTuple):
    """A DAG that will not deliver until someone acts."""

    dag_id: str
    trouble: Literal["failed", "hangs", "paused", "gone"]


class Delay(msgspec.Struct, frozen=True, gc=False):
    seconds: float
    """Beyond the usual."""
    dag_id: str
    kind: DelayKind
    task_id: str | None = None


class Unknown(NamedTuple):
    dag_id: str
    """Or an asset."""
    why: Literal["history", "unscheduled", "no producer", "cycle", "unread"]


class Outlook(msgspec.Struct, frozen=True, gc=False):
    times: Sequence[float] | Unknown
    """In each scenario, if any root were mended now."""
    expected: float
    """When it would have happened by the usual times, with no trouble from here on. It needs no history."""
    has_happened: bool = False
    root: Root | None = None
    delay: Delay | None = None
    """The largest on the way to it."""
    waits_for: str | None = None
    """The upstream DAG at which that way is now."""

    def quantile(self, share: float) -> float | None:
        return None if isinstance(self.times, Unknown) else sorted(self.times)[int(share * SCENARIOS)]

    def chance_after(self, moment: float) -> float:
        return 0.0 if isinstance(self.times, Unknown) else sum(time > moment for time in self.times) / SCENARIOS

    def will_miss(self, due: float, now: float) -> bool:
        """Where the median has only just passed it, a warning is wrong half the time. So that waits while it can."""
        chance = self.chance_after(due)
        return chance == 1 or (chance > 1 / 2 and _LAST_CALL_UNTIL <= due - now <= _LAST_CALL_FROM)

    def delayed(self, delay: Delay) -> Outlook:
        return replace(self, delay=delay) if delay.seconds > (self.delay.seconds if self.delay else 0.0) else self


def happened(moment: float, delay: Delay | None = None) -> Outlook:
    return Outlook((moment,) * SCENARIOS, moment, has_happened=True, delay=delay)


def unknown(dag_id: str, why: Literal["unscheduled", "no producer", "cycle", "unread"]) -> Outlook:
    return Outlook(Unknown(dag_id, why), math.inf)


def all_of(outlooks: Sequence[Outlook]) -> Outlook:
    if len(outlooks) == 1:
        return outlooks[0]
    pending = [each for each in outlooks if not each.has_happened]
    if len(pending) <= 1:
        return pending[0] if pending else max(outlooks, key=lambda each: each.expected)
    last = max(pending, key=_order)
    known = [each.times for each in pending if not isinstance(each.times, Unknown)]
    return replace(
        last,
        times=reduce(_later, known) if len(known) == len(pending) else last.times,
        expected=max(each.expected for each in pending),
        root=last.root or next(filter(None, (each.root for each in pending)), None),
    )


def any_of(outlooks: Sequence[Outlook]) -> Outlook:
    if len(outlooks) == 1:
        return outlooks[0]
    if done := [each for each in outlooks if each.has_happened]:
        return min(done, key=lambda each: each.expected)
    # A DAG that only a person starts, such as one for repairs, is not counted on.
    ways = [each for each in outlooks if not _is_unscheduled(each)] or outlooks[:1]
    # It is not overdue while some way is open.
    expected = min(each.expected for each in [each for each in outlooks if not each.root] or outlooks)
    if len(ways) == 1:
        return replace(ways[0], expected=expected)
    known = [each.times for each in ways if not isinstance(each.times, Unknown)]
    first = min(ways, key=_order if len(known) == len(ways) else lambda each: each.expected)
    return replace(
        first,
        times=list(map(min, *known, strict=True)) if len(known) == len(ways) else max(ways, key=_order).times,
        expected=expected,
    )


def _later(first: Sequence[float], second: Sequence[float]) -> Sequence[float]:
    return [one if one > other else other for one, other in zip(first, second, strict=True)]  # noqa: FURB136 - twice as quick


def _order(outlook: Outlook) -> float:
    return math.inf if isinstance(outlook.times, Unknown) else sum(outlook.times)


def _is_unscheduled(outlook: Outlook) -> bool:
    return isinstance(outlook.times, Unknown) and outlook.times.why == "unscheduled"
