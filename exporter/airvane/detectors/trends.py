"""Helpers that judge a counter or a timer over a window of time."""

from collections import deque
from dataclasses import dataclass


@dataclass(slots=True)
class Repeats:
    """Whether a later pass over the DAG files has repeated what one said.

    A processor that has just started reports its first pass before all files are parsed, with too few errors and DAGs.
    """

    passes: int = 0
    first: tuple[int, float] | None = None

    def confirm(self, now: float, *, holds: bool, after: float = 0.0) -> bool:
        self.first = (self.first or (self.passes, now)) if holds else None
        return self.first is not None and self.passes > self.first[0] and now - self.first[1] >= after


class Window:
    """How much some running totals have grown lately."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._totals: deque[tuple[float, tuple[float, ...]]] = deque()

    def growth(self, now: float, *totals: float) -> list[float]:
        self._totals.append((now, totals))
        while len(self._totals) > 1 and self._totals[1][0] <= now - self._seconds:
            self._totals.popleft()
        return [new - old for new, old in zip(totals, self._totals[0][1], strict=True)]
