"""The name cache: what to do with a line whose name has been seen before."""

import struct
from typing import Any

import msgspec

from airvane.catalog.metric import Metric
from airvane.catalog.names import Form
from airvane.ingest.statsd.duplicates import counts_by_dialect
from airvane.ingest.statsd.senders import DIALECTS
from airvane.ingest.statsd.values import Reader, Repeat, passing_over
from airvane.storage.store import Store

# A series is reached by a few names: legacy and modern, and one for each kind of run.
_ROUTES_A_SERIES = 8
_SPARE_ROUTES = 20_000
_MOST_RECENT = 2000
_BUCKETS = 16_384
_PACKED = struct.Struct("qIi")  # A key, the number of a step, and a slot or the inverted place of another target.
_pack_key, _unpack = struct.Struct("q").pack, _PACKED.unpack_from


class Step(msgspec.Struct, frozen=True, cache_hash=True):
    """What is done with many names, each to its own target."""

    form: Form
    metric: Metric
    read: Reader | None
    """None until a line of that name counts, so that a legacy duplicate makes no series."""


DialectReaders = tuple[Reader | None, ...]
"""For each dialect: the reader of a line that the dialect alone decides."""
Route = tuple[DialectReaders, Any, Step]
"""The second is the target for the reader."""


class Routes:
    """By a 64-bit hash of the name. Among a million, the odds of a clash are 3e-8.

    Most names are a task's, and come seldom. Packed into bytes, they take a tenth of the memory of a dict's entries,
    and the garbage collector has nothing to walk.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self.recent: dict[int, Route] = {}
        self.repeats: tuple[dict[bytes, Repeat], ...] = tuple({} for _ in DIALECTS)
        """For each dialect: what some whole lines did."""
        self._targets: list[object] = []
        self.clear()

    def __len__(self) -> int:
        return self._packed

    def make(self, step: Step, target: object = None) -> Route:
        if (number := self._numbers.get(step)) is None:
            if len(self._steps) >= self._room():
                self.clear()
            number = self._number_of(step)
        readers, shared = self._steps[number]
        return readers, target, shared

    def find(self, key: int) -> Route | None:
        """One that is not in `recent`."""
        bucket = self._buckets[key % _BUCKETS]
        if (at := bucket.find(_pack_key(key))) < 0:
            return None
        _, number, target = _unpack(bucket, at)
        readers, step = self._steps[number]
        if len(recent := self.recent) >= _MOST_RECENT:
            recent.clear()
        route = recent[key] = readers, target if target >= 0 else self._targets[~target], step
        return route

    def keep(self, key: int, route: Route) -> None:
        if self._packed >= self._room():
            self.clear()
        _, target, step = route
        bucket, packed = (
            self._buckets[key % _BUCKETS],
            _PACKED.pack(key, self._number_of(step), self._as_number(target)),
        )
        if (at := bucket.find(_pack_key(key))) < 0:
            self._packed += 1
            self._buckets[key % _BUCKETS] = bucket + packed
        else:
            self.recent.pop(key, None)
            self._buckets[key % _BUCKETS] = bucket[:at] + packed + bucket[at + _PACKED.size :]

    def clear(self) -> None:
        self.recent.clear()
        for lines in self.repeats:
            lines.clear()
        self._buckets = [b""] * _BUCKETS
        self._packed = 0
        self._steps: list[tuple[DialectReaders, Step]] = []
        self._numbers: dict[Step, int] = {}
        while self._targets:  # In one call, it would keep the GIL from the socket's thread.
            del self._targets[-500:]
        self._targets.append(None)

    def _room(self) -> int:
        return self._store.size * _ROUTES_A_SERIES + _SPARE_ROUTES

    def _number_of(self, step: Step) -> int:
        if (number := self._numbers.get(step)) is None:
            choices = {True: step.read, False: passing_over(step.metric.type), None: None}
            readers = tuple(choices[counts_by_dialect(step.form, step.metric, each)] for each in DIALECTS)
            number = self._numbers[step] = len(self._steps)
            self._steps.append((readers, step))
        return number

    def _as_number(self, target: object) -> int:
        if type(target) is int:
            return target
        if target is None:
            return ~0
        self._targets.append(target)
        return -len(self._targets)
