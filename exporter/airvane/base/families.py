"""A Prometheus metric family."""

import enum
from collections.abc import Callable, Iterable
from dataclasses import dataclass


class Kind(enum.StrEnum):
    COUNTER = "counter"
    GAUGE = "gauge"
    SUMMARY = "summary"
    HISTOGRAM = "histogram"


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
    def stride(self) -> int:
        """Cells a series: when it was last written, its value or sum, then its count or its buckets."""
        return {Kind.SUMMARY: 3, Kind.HISTOGRAM: 3 + len(self.buckets)}.get(self.kind, 2)


@dataclass(frozen=True, slots=True)
class Derived:
    """A family that is worked out from other state at each scrape. `samples` gives label texts and values."""

    family: Family
    samples: Callable[[], Iterable[tuple[str, float]]]
