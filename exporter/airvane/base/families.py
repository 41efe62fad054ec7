"""A Prometheus metric family."""

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass


class Kind(enum.StrEnum):
    COUNTER = "counter"
    GAUGE = "gauge"
    SUMMARY = "summary"
    HISTOGRAM = "histogram"


class Tier(enum.Flag):
    """Which of Prometheus's jobs scrapes a family."""

    FAST = enum.auto()
    MEDIUM = enum.auto()
    SLOW = enum.auto()
    BULK = MEDIUM | SLOW
    ALL = FAST | BULK


@dataclass(frozen=True, slots=True, eq=False)
class Family:
    name: str
    kind: Kind
    help: str
    labels: tuple[str, ...] = ()
    """Besides `deployment`, which comes first on every series of Airflow's."""
    fast: bool = False
    """Alert rules read it, so it is in the scrape that comes every few seconds."""
    shown_for: float | None = None
    """A gauge ends when nothing has set it for this many seconds."""
    buckets: tuple[float, ...] = ()
    exported: bool = True

    @property
    def tier(self) -> Tier:
        """Each task's totals and each DAG's timers are most of the series, and no headline reads them."""
        if self.fast:
            return Tier.FAST
        is_of_each = "task_id" in self.labels or (self.kind is Kind.SUMMARY and "dag_id" in self.labels)
        return Tier.SLOW if is_of_each and self.kind is not Kind.GAUGE else Tier.MEDIUM

    @property
    def stride(self) -> int:
        """Cells a series: when it was last written, its value or sum, then its count or its buckets."""
        return {Kind.SUMMARY: 3, Kind.HISTOGRAM: 3 + len(self.buckets)}.get(self.kind, 2)


@dataclass(frozen=True, slots=True)
class Derived:
    """A family that is worked out from other state at each scrape. `samples` gives label texts and values."""

    family: Family
    samples: Callable[[], Iterable[tuple[str, float]]]
