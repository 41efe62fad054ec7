"""Ways to read the stream's series that cost its hot path nothing, or next to nothing."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from airvane import catalog
from airvane.base.families import Family, Kind, label_text
from airvane.ingest.samples import SampleWriter
from airvane.storage.store import Store

Ids = tuple[str, str, str]
"""Deployment, DAG and task. Without tags, some of Airflow's metrics name neither of the last two."""


def stream_family(name: str) -> Family:
    return next(family for family in catalog.FAMILIES if family.name == name)


def values(store: Store, family: Family, deployment: str) -> list[float]:
    """Of a family with few series."""
    own = label_text(deployment=deployment)
    return [store.cells.view[slot + 1] for labels, slot in store.shown(family) if labels.startswith(own)]


def last_written(store: Store, family: Family, labels: str) -> float | None:
    """When a counter last grew, on the listening clock."""
    slot = store.table(family).slots.get(labels)
    return store.cells.view[slot] if slot is not None and store.cells.view[slot + 1] else None


@dataclass(frozen=True, slots=True)
class _Telling:
    """Equal for one series, so that binding its name again keeps nothing more."""

    tell: Callable[[Ids, float], None]
    ids: Ids
    is_timer: bool

    def __call__(self, value: float, count: float) -> None:
        self.tell(self.ids, value / count if self.is_timer else value)


def follow(
    writer: SampleWriter,
    family: Family,
    tell: Callable[[Ids, float], None],
    only: Callable[[dict[str, str]], bool] = lambda _labels: True,
) -> None:
    """Calls `tell` with each value of a series that is seldom sent."""

    def watcher_for(deployment: str, labels: dict[str, str]) -> _Telling | None:
        ids = (deployment, labels.get("dag_id", ""), labels.get("task_id", ""))
        return _Telling(tell, ids, family.kind is Kind.SUMMARY) if only(labels) else None

    writer.watch(family, watcher_for)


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
