"""How much of each OTLP stream has been counted. It is stored with the counters, so they agree after a crash."""

import hashlib
from collections.abc import Iterator

from airvane.base.drops import Dropped, Reason
from airvane.base.families import Family, Kind
from airvane.catalog import FAMILIES
from airvane.storage.expiry import forget_idle
from airvane.storage.store import Store

REMEMBERED_FOR = 3600.0
FORGET_EVERY = 300.0

TOTALS = Family("airvane_otlp_totals", Kind.SUMMARY, "", exported=False)
BRIEF = Family("airvane_otlp_brief", Kind.SUMMARY, "", exported=False)
"""For deltas and single samples, of which each export brings new ones."""
PROCESSES = Family("airvane_otlp_processes", Kind.SUMMARY, "", exported=False)
BY_BUCKET = {
    family: Family(f"airvane_otlp_{family.name}", Kind.HISTOGRAM, "", buckets=family.buckets, exported=False)
    for family in FAMILIES
    if family.buckets
}
# A process goes before its streams, since a new stream of a known process counts in full. A stream that stands still
# is looked at only once in each round of forgetting, and a round takes time.
_LIFETIMES = {PROCESSES: REMEMBERED_FOR - 3 * FORGET_EVERY, BRIEF: 600.0} | dict.fromkeys(
    [TOTALS, *BY_BUCKET.values()], REMEMBERED_FOR
)
STORED = list(_LIFETIMES)
_LEAST_ROOM = 100_000


def key_of(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


class StreamTotals:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._tables = {family: store.table_apart(family) for family in STORED}

    def __len__(self) -> int:
        return sum(len(table.slots) for table in self._tables.values())

    def read(self, family: Family, key: str) -> list[float] | None:
        """Its numbers, if it is known. To ask is to keep it."""
        slot = self._tables[family].slots.get(key)
        if slot is None:
            return None
        cells = self._store.cells.view
        cells[slot] = self._store.clock.uptime
        return list(cells[slot + 1 : slot + self._tables[family].stride])

    def make(self, family: Family, key: str, *, vital: bool) -> None:
        """Streams have room of their own, so that known series go on counting at the limit of series."""
        if not vital and len(self) >= max(self._store.limit, _LEAST_ROOM):
            raise Dropped(Reason.SERIES_LIMIT)
        self._store.slot(family, key, past_limit=True)

    def write(self, family: Family, key: str, numbers: list[float]) -> None:
        cells = self._store.cells.view
        for cell, number in enumerate(numbers, self._tables[family].slots[key] + 1):
            cells[cell] = number

    def forget_finished(self) -> Iterator[None]:
        """Yields often."""
        for family, table in self._tables.items():
            yield from forget_idle(self._store, table, _LIFETIMES[family])
