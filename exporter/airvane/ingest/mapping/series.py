"""The four kinds of mapped series. They are kept in memory only, as statsd_exporter keeps them."""

import itertools
import math
from abc import ABC, abstractmethod
from array import array
from bisect import bisect_left
from dataclasses import dataclass, field

from airvane.base.families import Kind
from airvane.ingest.mapping.rules import Observer

_RECENT_SAMPLES = 1024
_SUFFIXES = {Kind.SUMMARY: ("_sum", "_count"), Kind.HISTOGRAM: ("_sum", "_count", "_bucket")}


def sample_names(name: str, kind: Kind) -> list[str]:
    return [name + suffix for suffix in ("", *_SUFFIXES.get(kind, ()))]


@dataclass(slots=True, eq=False)
class MappedFamily:
    name: str
    kind: Kind
    help: str
    observer: Observer | None
    is_current: bool = True
    """False if only an earlier mapping file has used it."""
    series: dict[str, MappedSeries] = field(default_factory=dict)


class MappedSeries(ABC):
    __slots__ = ("ends", "group", "value")

    def __init__(self, group: str) -> None:
        self.group = group
        """The limit that it counts against."""
        self.ends = math.inf
        self.value = 0.0

    @abstractmethod
    def add(self, value: float, weight: float, now: float) -> None:
        pass

    def text(self, family: MappedFamily, labels: str, now: float) -> str:  # noqa: ARG002
        return _line(family.name, labels, self.value)


class MappedCounter(MappedSeries):
    __slots__ = ()

    def add(self, value: float, weight: float, now: float) -> None:  # noqa: ARG002
        self.value += value * weight


class MappedGauge(MappedSeries):
    __slots__ = ()

    def add(self, value: float, weight: float, now: float) -> None:  # noqa: ARG002
        self.value = value


class MappedHistogram(MappedSeries):
    __slots__ = ("_bounds", "_counts")

    def __init__(self, group: str, bounds: tuple[float, ...]) -> None:
        super().__init__(group)
        self._bounds = bounds
        self._counts = [0] * (len(bounds) + 1)

    def add(self, value: float, weight: float, now: float) -> None:  # noqa: ARG002
        self.value += value * int(weight)
        self._counts[bisect_left(self._bounds, value)] += int(weight)

    def text(self, family: MappedFamily, labels: str, now: float) -> str:  # noqa: ARG002
        before = labels and f"{labels},"
        buckets = zip((*self._bounds, math.inf), itertools.accumulate(self._counts), strict=True)
        lines = [f'{family.name}_bucket{{{before}le="{_number(bound)}"}} {count}\n' for bound, count in buckets]
        return "".join(lines) + _totals(family.name, labels, self.value, sum(self._counts))


class MappedSummary(MappedSeries):
    __slots__ = ("_count", "_observer", "_recent")

    def __init__(self, group: str, observer: Observer) -> None:
        super().__init__(group)
        self._observer = observer
        self._count = 0
        self._recent = array("d")
        """A time, then its value."""

    def add(self, value: float, weight: float, now: float) -> None:
        self.value += value * int(weight)
        self._count += int(weight)
        self._recent.extend((now, value))
        if len(self._recent) > 4 * _RECENT_SAMPLES:
            del self._recent[: -2 * _RECENT_SAMPLES]

    def text(self, family: MappedFamily, labels: str, now: float) -> str:
        recent, before = self._recent, labels and f"{labels},"
        del recent[: 2 * bisect_left(recent[::2], now - self._observer.max_age)]
        values = sorted(recent[1::2]) or [math.nan]
        lines = [
            f'{family.name}{{{before}quantile="{_number(quantile)}"}} '
            f"{_number(values[max(math.ceil(len(values) * quantile) - 1, 0)])}\n"
            for quantile in self._observer.quantiles
        ]
        return "".join(lines) + _totals(family.name, labels, self.value, self._count)


def new_series(family: MappedFamily, group: str) -> MappedSeries:
    if family.observer is None:
        return MappedCounter(group) if family.kind is Kind.COUNTER else MappedGauge(group)
    buckets = family.observer.buckets
    return MappedSummary(group, family.observer) if buckets is None else MappedHistogram(group, buckets)


def _totals(name: str, labels: str, total: float, count: int) -> str:
    return _line(f"{name}_sum", labels, total) + _line(f"{name}_count", labels, count)


def _line(name: str, labels: str, value: float) -> str:
    return f"{name}{{{labels}}} {_number(value)}\n" if labels else f"{name} {_number(value)}\n"


_SPELLINGS = {"inf": "+Inf", "-inf": "-Inf", "nan": "NaN"}


def _number(value: float) -> str:
    text = f"{value:.15g}"
    return _SPELLINGS.get(text, text)
