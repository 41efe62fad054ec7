"""The unit of an OTLP timer, and how a histogram's samples fall into Airvane's buckets."""

import itertools
import math
from bisect import bisect_left

from airvane.base.components import DAG_PROCESSOR
from airvane.catalog.metric import Metric, Timing
from airvane.catalog.units import must_be_seconds
from airvane.ingest.otlp.points import Point
from airvane.model.account import ComponentAccount

MILLISECOND = 0.001
SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "ms": MILLISECOND, "s": 1.0, "min": 60.0, "h": 3600.0}


class LastValueUnits:
    """Airflow 3.1 sends milliseconds, and 2.11 seconds unless it is set otherwise. Neither names the unit."""

    def __init__(self, components: ComponentAccount) -> None:
        self._components = components
        self._by_deployment: dict[str, float] = {}

    def judge(self, deployment: str, spans: set[float]) -> float | None:
        """Seconds in the unit of an export that holds those spans, or None while nothing shows it."""
        if any(map(must_be_seconds, spans)):
            self._by_deployment[deployment] = 1.0
        elif len(spans) > 1 or self._components.beats(deployment, DAG_PROCESSOR):  # Only Airflow 3's does.
            self._by_deployment[deployment] = MILLISECOND
        return self._by_deployment.get(deployment, MILLISECOND if spans else None)


def is_span(metric: Metric, value: float) -> bool:
    return metric.timing in {Timing.SPAN, Timing.WAIT} and 0 < value < math.inf


def new_by_bucket(
    point: Point, scale: float, bounds: tuple[float, ...], counted: list[float], new: float
) -> list[float]:
    """Where the `new` samples fall. A sender merges its buckets as it goes, so old samples can seem to move."""
    counts = [0.0] * (len(bounds) + 1)
    for middle, count in point.spread():
        counts[bisect_left(bounds, middle * scale)] += count
    gains = itertools.accumulate(now - before for now, before in zip(counts, counted, strict=True))
    below = [min(gain, new) for gain in itertools.accumulate(gains, max, initial=0.0)]
    return [high - low for low, high in itertools.pairwise([*below[:-1], new])]


def observations(seconds: float, bounds: tuple[float, ...], counts: list[float]) -> list[tuple[float, float]]:
    """A sum and a count for each bucket, with a mean inside that bucket, and sums that add up to `seconds`."""
    edges = [0.0, *bounds, bounds[-1] + max(seconds, 1.0)]
    filled = [
        (low, high - low, count) for (low, high), count in zip(itertools.pairwise(edges), counts, strict=True) if count
    ]
    way_up = (seconds - sum(low * count for low, _, count in filled)) / sum(width * count for _, width, count in filled)
    if not 0 < way_up <= 1:  # The exact sum is better evidence than a coarse bucket.
        return [(seconds, sum(counts))]
    return [((low + way_up * width) * count, count) for low, width, count in filled]
