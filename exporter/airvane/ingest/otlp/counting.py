"""Counts what is new in one process's export."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from airvane.base.clock import Clock
from airvane.base.drops import Dropped, Reason
from airvane.base.families import Family
from airvane.catalog import runs, scheduling
from airvane.catalog.metric import Effect, Metric, Timing, Type
from airvane.catalog.tasks import OUTCOMES
from airvane.ingest.otlp.names import NamedPoint, event_key
from airvane.ingest.otlp.points import Shape
from airvane.ingest.otlp.senders import NANOSECOND, ExportTimes, Origin
from airvane.ingest.otlp.timers import MILLISECOND, SECONDS_IN, new_by_bucket, observations
from airvane.ingest.otlp.totals import BRIEF, BY_BUCKET, REMEMBERED_FOR, TOTALS, StreamTotals, key_of
from airvane.ingest.samples import (
    CLOCK_SKEW,
    LARGEST_COUNT,
    LARGEST_GAUGE,
    LARGEST_SECONDS,
    SET,
    STEP,
    Apply,
    SampleWriter,
    dated,
    may_be_endless,
)

Bind = Callable[[NamedPoint], tuple[Apply, Any]]
Change = Callable[[], None]

# Within this span, the order of a DAG's runs cannot be guessed.
_A_FEW_EXPORTS = 150.0
_USUAL_MARGIN = 60.0
_COARSE_CLOCK = 1_000_000
_SCHEDULERS_OWN = frozenset([*scheduling.METRICS, *runs.METRICS])


def stream_of(named: NamedPoint, origin: Origin) -> tuple[Family, str]:
    """A fork sends again what it inherited, with the same start, so the start is a stream's identity."""
    point, family = named.point, named.reading and named.reading.metric.family
    # A coarse start proves no descent, and a task's outcome is the last thing that its process records.
    is_own = point.start % _COARSE_CLOCK == 0 or family is OUTCOMES
    owner = origin.process if is_own else origin.lineage
    end = point.time if is_own and point.instrument.delta else 0
    key = key_of(owner, point.instrument.name, sorted(point.tags.items()), point.start, end)
    if point.instrument.delta:
        return BRIEF, key
    return BY_BUCKET[family] if family and family.buckets else TOTALS, key


@dataclass(slots=True)
class Counting:
    """`plan` checks a point and makes its series. Its `Change` comes after a save, and touches only mapped cells."""

    totals: StreamTotals
    writer: SampleWriter
    clock: Clock
    bind: Bind
    origin: Origin
    times: ExportTimes
    last_value_unit: float | None
    unchanged: Callable[[NamedPoint], None]
    """Told of each total that was already counted."""

    def plan(self, named: NamedPoint) -> Change | None:
        instrument = named.point.instrument
        if named.type is not Type.GAUGE and instrument.shape is not Shape.GAUGE:
            return self._plan_total(named)
        metric = named.reading.metric if named.reading else None
        if metric and self._is_stale(metric):
            return None
        if metric and named.type is Type.TIMER:
            return self._plan_last_value(named, metric)
        return self._plan_gauge(named, metric)

    def run_end(self, named: NamedPoint) -> float:
        """When the last of a point's new runs ended, on the sender's clock. Only a first run's time is sent."""
        point, now = named.point, self.times.time
        if point.instrument.shape is Shape.GAUGE:
            return now if _is_failure(named) else now - NANOSECOND * _COARSE_CLOCK
        counted = (self.totals.read(*stream_of(named, self.origin)) or [0.0, 0.0])[1]
        start = point.start * NANOSECOND
        if point.samples == 1 and start > (self.times.previous or 0) and not point.instrument.delta:
            return min(start, now)
        window = max(now - (max(start, self.times.previous or 0) or now), NANOSECOND * _COARSE_CLOCK)
        if _is_failure(named) and window <= _A_FEW_EXPORTS:
            return now  # The failure is put last: the next success ends it, but nothing would bring it back.
        return now - window / (max(point.samples - counted, 1) + 1)

    def _is_stale(self, metric: Metric) -> bool:
        if metric.effect is Effect.RUN_END:
            return self.origin.behind  # A slow loop still ends runs, and Airflow 3.1 may send each only once.
        return self.origin.frozen and (metric in _SCHEDULERS_OWN or metric.effect is Effect.ZERO_WHEN_UNSENT)

    def _plan_gauge(self, named: NamedPoint, metric: Metric | None) -> Change | None:
        value = named.point.value
        if not (abs(value) <= LARGEST_GAUGE or (value == math.inf and may_be_endless(metric))):
            raise Dropped(Reason.BAD_VALUE)
        apply, target = self.bind(named)
        if not named.point.instrument.delta:
            return lambda: apply(target, value, SET, self.times.sender)
        return self._once(*stream_of(named, self.origin), lambda: apply(target, value, STEP, self.times.sender))

    def _plan_last_value(self, named: NamedPoint, metric: Metric) -> Change | None:
        """Each export repeats the last sample. Timers have microseconds, so a value not seen before is a new one."""
        point = named.point
        unit = MILLISECOND if metric.timing is Timing.MILLISECONDS else self.last_value_unit
        scale = SECONDS_IN.get(point.instrument.unit, unit)
        if scale is None or point.value == 0:  # Airflow makes a gauge with a zero, and then sets it.
            return None
        if not -CLOCK_SKEW <= point.value * scale <= LARGEST_SECONDS:
            raise Dropped(Reason.BAD_VALUE)
        is_run = metric.effect is Effect.RUN_END
        ids = event_key(named.reading) if named.reading and metric.legacy else (named.name, sorted(point.tags.items()))
        family, key = TOTALS if is_run else BRIEF, key_of(self.origin.lineage, ids, point.value)
        if self.totals.read(family, key) == [0.0, 1.0]:
            return None
        apply, target = self.bind(named)
        age = (self.origin.time - self.origin.born) * NANOSECOND if self.origin.born else 0.0
        if is_run and self.times.previous is None and (age > _A_FEW_EXPORTS or self.origin.sends_deltas):
            return self._once(family, key, lambda: None)  # It may have ended weeks ago.
        observed = [(max(point.value * scale, 0.0), 1.0)]
        ended = self.run_end(named) if is_run else None
        return self._once(family, key, lambda: self._apply(apply, target, observed, ended))

    def _once(self, family: Family, key: str, change: Change) -> Change:
        self.totals.make(family, key, vital=False)

        def once() -> None:
            if self.totals.read(family, key) == [0.0, 0.0]:
                self.totals.write(family, key, [0.0, 1.0])
                change()

        return once

    def _plan_total(self, named: NamedPoint) -> Change | None:
        point, metric = named.point, named.reading.metric if named.reading else None
        is_timer = named.type is Type.TIMER
        scale = SECONDS_IN.get(point.instrument.unit, MILLISECOND if metric else 1.0) if is_timer else 1.0
        total = point.samples if is_timer else point.value
        if not (0 <= total <= LARGEST_COUNT and abs(point.value * scale) <= LARGEST_SECONDS * max(total, 1)):
            raise Dropped(Reason.BAD_VALUE)
        if not total and (is_timer or (metric and metric.family is OUTCOMES)):
            return None  # Airflow 2.11 sends a zero for every state of a task.
        family, key = stream_of(named, self.origin)
        counted = self.totals.read(family, key)
        if counted is not None and total == sum(counted[1:]):
            self.unchanged(named)
            return None
        apply, target = self.bind(named)
        ended = self.run_end(named) if metric and metric.effect is Effect.RUN_END else None
        is_history = counted is None and self._is_history(named)
        self.totals.make(family, key, vital=bool(metric and metric.life_of))

        def change() -> None:
            observed = self._advance(named, family, key, scale)
            if not is_history:
                self._apply(apply, target, observed, ended)

        if is_history:
            change()  # Before the save: a stream found at zero after a crash would count in full.
            return None
        return change

    def _is_history(self, named: NamedPoint) -> bool:
        """A stream this old may have been counted and forgotten, and its runs are no news."""
        point = named.point
        is_old = point.start > 0 and (point.time - point.start) * NANOSECOND > REMEMBERED_FOR
        return is_old and self.times.previous is None and not point.instrument.delta

    def _advance(self, named: NamedPoint, family: Family, key: str, scale: float) -> list[tuple[float, float]]:
        """Marks the stream as counted up to this point, and gives the values and counts that this adds."""
        point = named.point
        is_timer = named.type is Type.TIMER
        total = point.samples if is_timer else point.value
        seconds, *counted = self.totals.read(family, key) or (0.0, 0.0)
        if total < sum(counted) and not point.start:  # With no start, only a fall shows a restart.
            seconds, counted = 0.0, [0.0] * len(counted)
        new = total - sum(counted)
        if new <= 0:
            self.totals.write(family, key, [seconds, *counted])
            return []
        if not is_timer:
            self.totals.write(family, key, [0.0, total])
            return [(new, 1.0)]
        gained = max(point.value * scale - seconds, 0.0)
        observed, counts = [(gained, new)], [float(total)]
        if named.reading and (shown := named.reading.metric.family) and shown.buckets:
            before = counted if family.buckets else [0.0] * (len(shown.buckets) + 1)
            by_bucket = new_by_bucket(point, scale, shown.buckets, before, new)
            observed = observations(gained, shown.buckets, by_bucket)
            if family.buckets:
                counts = [old + more for old, more in zip(counted, by_bucket, strict=True)]
        self.totals.write(family, key, [seconds + gained, *counts])
        return observed

    def _apply(self, apply: Apply, target: object, observed: list[tuple[float, float]], ended: float | None) -> None:
        sender = self.times.sender
        if ended:
            # The run ended at some time since the export before.
            since = self.times.time - (self.times.previous or self.times.time)
            margin = min(max(since, self.times.interval, _USUAL_MARGIN), REMEMBERED_FOR)
            here = ended + sender.clock_error
            target = dated(target, here if here < self.clock.wall else self.clock.stamp(), margin)
        for value, count in observed:
            apply(target, value, count, sender)


def _is_failure(named: NamedPoint) -> bool:
    return named.reading is not None and named.reading.metric.fixed.get("state") == "failed"
