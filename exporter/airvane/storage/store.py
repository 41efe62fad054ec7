"""Every stored series. A series is a slot: the index of its first cell. A block of cells serves one family."""

import logging
import math
import os
import sqlite3
import sys
from array import array
from collections.abc import Callable, Iterator, KeysView, Sequence
from itertools import compress, groupby
from operator import is_none, is_not_none, itemgetter
from pathlib import Path

from airvane.base.clock import NEVER, Clock
from airvane.base.drops import Dropped, Reason
from airvane.base.families import Family, Kind
from airvane.base.labels import label_text
from airvane.storage.cells import Cells
from airvane.storage.database import FORMAT_VERSION, Database, Records
from airvane.storage.losses import Losses, Lost

BLOCK_CELLS = 256

# The first block holds no series.
_MARK_CELL, _CLOCK_CELL = 0, 1
_MARK = 0xA12FA9E
_LATEST_TIME = 1e10
_RETRY_AFTER = 5.0
_LOOK_AT_DISK_EVERY = 1.0
# The database notes the clock each second too, which shows whether one of the two files is older than the other.
_CLOCK_MARK = "clock"
_DATABASE_MAY_LAG = 5.0
# Not zero, so that a series whose time of writing is zero never reached the disk.
_FIRST_TIME = 2.0**-20

_log = logging.getLogger(__name__)


class Block:
    __slots__ = ("labels", "start")

    def __init__(self, start: int, stride: int) -> None:
        self.start = start
        self.labels: list[str | None] = [None] * (BLOCK_CELLS // stride)


class Table:
    """The series of one family. One found on disk has no `family`, and is not served, until the code asks for it."""

    def __init__(self, name: str, kind: Kind, stride: int) -> None:
        self.name = name
        self.kind = kind
        self.stride = stride
        self.family: Family | None = None
        self.slots: dict[str, int] = {}
        self.blocks: dict[int, Block] = {}
        self.free = array("I")  # A list would take most of the memory of a family with one series.
        self.counts_for_limit = True
        self.alike: Sequence[Table] = ()
        """The tables whose series have the same names of labels."""

    def shared(self, labels: str) -> str:
        """The copy that a like table has, if any. `sys.intern` would stall the socket's thread whenever it grew."""
        for other in self.alike:
            if (slot := other.slots.get(labels)) is not None:
                number, offset = divmod(slot, BLOCK_CELLS)
                return other.blocks[number].labels[offset // other.stride] or labels
        return labels

    def label(self, slot: int, labels: str | None) -> None:
        number, offset = divmod(slot, BLOCK_CELLS)
        self.blocks[number].labels[offset // self.stride] = labels

    def vacant(self, block: Block) -> list[int]:
        """The block's unused slots, lowest last."""
        slots = range(block.start, block.start + BLOCK_CELLS, self.stride)
        return list(compress(slots, map(is_none, block.labels)))[::-1]


class Store:
    def __init__(self, folder: Path | None, clock: Clock, *, rescue: bool = False, may_write: bool = True) -> None:
        self.folder = folder if folder and may_write and os.access(folder, os.W_OK) else None
        """Where others may keep their files."""
        self.clock = clock
        self.limit = sys.maxsize
        self.size = 0
        self.tables: dict[str, Table] = {}
        self.on_forget: list[Callable[[set[int]], None]] = []
        """Whoever keeps slots across calls must let go of those that are forgotten."""
        self.on_close: list[Callable[[], None]] = []
        """For those with files of their own in the folder."""
        self.durable = self._may_write = may_write and folder is not None
        self._by_label_names: dict[tuple[str, ...], list[Table]] = {}
        self._retry_at = self._look_at_disk_at = 0.0
        self._forgotten: list[tuple[Table, int]] = []
        self._block_count = 1
        self._free_blocks: list[int] = []
        self.database = Database(folder / "ledger.sqlite" if folder else None, rescue=rescue)
        try:
            self.cells = Cells(folder / "cells" if folder else None)
            self._marks = Records(self.database, "store", float)
            self.losses = Losses(self._marks, clock)
            self.database.on_loss = lambda what: self.losses.note(Lost.RECORDS, what)
            self._restore()
            if self.database.version < FORMAT_VERSION:
                self._migrate()
        except BaseException:
            self.database.close()
            raise

    def table(self, family: Family) -> Table:
        table = self.tables.get(family.name)
        if table and table.family:
            return table
        if table and (table.kind, table.stride) != (family.kind, family.stride):
            self.losses.note(Lost.VALUES, f"{family.name} is stored in another shape")
            self.forget([(table, labels) for labels in table.slots])
            table = None
        if table is None:
            table = self.tables[family.name] = Table(family.name, family.kind, family.stride)
        table.family = family
        if family.labels:
            table.alike = self._by_label_names.setdefault(family.labels, [])
            table.alike.append(table)
        return table

    def table_apart(self, family: Family) -> Table:
        """One whose owner limits it, so that it takes no room from other series."""
        table = self.table(family)
        self.size -= len(table.slots) * table.counts_for_limit
        table.counts_for_limit = False
        return table

    def slot(self, family: Family, labels: str, *, past_limit: bool = False) -> int:
        """The slot of that series, which is made if need be."""
        table = self.table(family)
        slot = table.slots.get(labels)
        if slot is not None:
            return slot
        if self.size >= self.limit and not past_limit:
            raise Dropped(Reason.SERIES_LIMIT)
        if not table.free:
            self._add_block(table)
        slot, labels = table.free.pop(), table.shared(labels)
        table.slots[labels] = slot
        table.label(slot, labels)
        self.size += table.counts_for_limit
        cells = self.cells.view
        cells[slot] = self.clock.uptime if family.shown_for is None else NEVER
        for cell in range(slot + 1, slot + table.stride):
            cells[cell] = 0.0
        self.database.put_series(slot, (family.name, labels))
        return slot

    def set(self, family: Family, labels: str, value: float, *, past_limit: bool = False) -> None:
        slot = self.table(family).slots.get(labels) or self.slot(family, labels, past_limit=past_limit)
        cells = self.cells.view
        cells[slot] = self.clock.uptime
        cells[slot + 1] = value

    def is_shown(self, family: Family, slot: int) -> bool:
        return family.shown_for is None or self.clock.uptime - self.cells.view[slot] <= family.shown_for

    def shown(self, family: Family) -> Iterator[tuple[str, int]]:
        """The labels and slot of each series that a scrape would show now."""
        return ((labels, slot) for labels, slot in self.table(family).slots.items() if self.is_shown(family, slot))

    def labels(self, family: Family) -> KeysView[str]:
        return self.table(family).slots.keys()

    def value(self, family: Family, labels: str) -> float | None:
        """None unless a scrape would show it now."""
        slot = self.table(family).slots.get(labels)
        return self.cells.view[slot + 1] if slot is not None and self.is_shown(family, slot) else None

    def values(self, family: Family, deployment: str) -> list[float]:
        """Of a family with few series."""
        own = label_text(deployment=deployment)
        return [self.cells.view[slot + 1] for labels, slot in self.shown(family) if labels.startswith(own)]

    def sum_and_count(self, family: Family, labels: str) -> tuple[float, float] | None:
        if (slot := self.table(family).slots.get(labels)) is None:
            return None
        return self.cells.view[slot + 1], sum(self.cells.view[slot + 2 : slot + family.stride])

    def written(self, family: Family, labels: str) -> float:
        """When it last was, in uptime."""
        slot = self.table(family).slots.get(labels)
        return NEVER if slot is None else self.cells.view[slot]

    def last_counted(self, family: Family, labels: str) -> float | None:
        """When a counter last grew, in uptime."""
        slot, cells = self.table(family).slots.get(labels), self.cells.view
        return cells[slot] if slot and cells[slot + 1] else None

    def forget(self, series: list[tuple[Table, str]]) -> None:
        slots = set()
        for table, labels in series:
            if (slot := table.slots.pop(labels, None)) is not None:
                slots.add(slot)
                self.size -= table.counts_for_limit
                table.label(slot, None)
                self.database.put_series(slot, None)
                self._forgotten.append((table, slot))
        for number in {slot // BLOCK_CELLS for slot in slots}:
            # In a file of values from before now, this block's numbers may be those of other series.
            self._marks.put(f"reused {number}", self.clock.uptime)
        if slots:
            for let_go in self.on_forget:
                let_go(slots)

    def save(self) -> None:
        """Makes all that was done so far survive a crash. On a full disk it says so, and tries again later."""
        self.cells.view[_CLOCK_CELL] = self.clock.uptime
        if self.clock.uptime < self._retry_at:
            return
        if self.database.has_changes or self.clock.uptime >= self._marks.by_key.get(_CLOCK_MARK, 0.0) + 1:
            self._marks.put(_CLOCK_MARK, self.clock.uptime)
        try:
            self._write()
        except (OSError, sqlite3.Error) as error:
            if self.durable:
                _log.error("Cannot save the state: %s. Metrics go on, but a restart would lose what comes now.", error)
            self.durable = False
            self._retry_at = self.clock.uptime + _RETRY_AFTER
            return
        if self._may_write and not self.durable:
            _log.info("The state is being saved again, and nothing was lost.")
            self.durable = True
        self._reuse_forgotten()

    def close(self) -> None:
        self._retry_at = 0.0
        self.save()
        self.abandon()

    def abandon(self) -> None:
        """Closes the files and saves nothing, as a crash would."""
        for close in self.on_close:
            close()
        self.database.close()
        self.cells.close()

    def _write(self) -> None:
        if self.database.on_disk and (self.clock.uptime >= self._look_at_disk_at or not self.cells.on_disk):
            self.cells.attach()
            self._look_at_disk_at = self.clock.uptime + _LOOK_AT_DISK_EVERY
        if self.database.has_changes:
            self.database.commit()
        if self._may_write and not self.database.on_disk:
            self.cells.attach()
            self.database.attach()

    def _add_block(self, table: Table) -> None:
        if self._free_blocks:
            number = self._free_blocks.pop()
        else:
            number, self._block_count = self._block_count, self._block_count + 1
            self.cells.reserve(self._block_count * BLOCK_CELLS)
        block = table.blocks[number] = Block(number * BLOCK_CELLS, table.stride)
        table.free.extend(table.vacant(block))
        self.database.put_family(table.name, table.kind, table.stride)

    def _reuse_forgotten(self) -> None:
        # Only once the database has let go of a slot: else a crash would give its new numbers to its old series.
        for table, slot in self._forgotten:
            table.free.append(slot)
        for table in {table for table, _ in self._forgotten if not table.slots}:
            self._free_blocks.extend(table.blocks)
            table.blocks, table.free = {}, array("I")
        self._forgotten = []

    def _migrate(self) -> None:
        from airvane.storage.migrations import format_1  # Most starts have no use for it.

        _log.info("Converting the state of an earlier release. That is done once, and takes seconds on a large fleet.")
        cells, tables = self.cells.view, self.tables
        series = {
            name: {labels: (cells[slot], cells[slot + 1]) for labels, slot in tables[name].slots.items()}
            for name in format_1.SERIES_READ
            if name in tables
        }
        old = [tables[name] for name in format_1.CONDITIONS_IN_CELLS if name in tables]
        self.forget([(table, labels) for table in old for labels in table.slots])
        step = format_1.Format1(series, self.clock.uptime)
        self.database.migrate(step.convert, step.finish)

    def _restore(self) -> None:
        """Keeps each series that both files agree on."""
        cells = self.cells.view
        has_header = len(cells) > _CLOCK_CELL and cells[_MARK_CELL] == _MARK and 0 <= cells[_CLOCK_CELL] <= _LATEST_TIME
        cells_time = cells[_CLOCK_CELL] if has_header else 0.0
        owners, dropped, last_written = self._restore_series(cells_time)
        self._note_losses(cells_time, dropped)
        for table in self.tables.values():
            table.free.extend(slot for block in table.blocks.values() for slot in table.vacant(block))
        self._block_count = max(owners, default=0) + 1
        self._free_blocks = [number for number in range(1, self._block_count) if number not in owners]
        first = _FIRST_TIME if self._may_write else 0.0
        self.clock.uptime = max(cells_time or last_written, self._marks.by_key.get(_CLOCK_MARK, first))
        self.cells.reserve(self._block_count * BLOCK_CELLS)
        self.cells.view[_MARK_CELL] = _MARK

    def _restore_series(self, cells_time: float) -> tuple[dict[int, Table], int, float]:
        """The table of each block, how many series were left out, and when the rest were last written."""
        cells, marks = self.cells.view, self._marks.by_key
        tables = {
            name: Table(name, Kind(kind), stride)
            for name, (kind, stride) in self.database.families().items()
            if kind in tuple(Kind) and stride in range(2, BLOCK_CELLS + 1)
        }
        owners: dict[int, Table] = {}
        copies: dict[str, str] = {}
        dropped: list[int] = []
        last_written = 0.0
        for (number, name), rows in groupby(self.database.series(BLOCK_CELLS), itemgetter(0, 1)):
            table, is_reused = tables.get(name), marks.get(f"reused {number}", 0.0) > cells_time
            if table is None or number < 1 or owners.get(number, table) is not table or is_reused:
                dropped += (slot for _, _, slot, _ in rows)
                continue
            start, stride, slots = number * BLOCK_CELLS, table.stride, table.slots
            block = table.blocks.get(number) or Block(start, stride)
            places = range(start, min(start + BLOCK_CELLS, len(cells)) - stride + 1, stride)
            for _, _, slot, labels in rows:
                if slot in places and labels is not None and labels not in slots and _is_sound(cells, slot):
                    block.labels[(slot - start) // stride] = text = copies.setdefault(labels, labels)
                    slots[text] = slot
                else:
                    dropped.append(slot)
            if written := list(compress(cells[start : places.stop : stride], map(is_not_none, block.labels))):
                owners[number] = self.tables[name] = table
                table.blocks[number], last_written = block, max(last_written, *written)
        self.size = sum(len(table.slots) for table in self.tables.values())
        for slot in dropped:
            self.database.put_series(slot, None)
        return owners, len(dropped), last_written

    def _note_losses(self, cells_time: float, dropped: int) -> None:
        # The first release did not note the clock in the database.
        database_time = self._marks.by_key.get(_CLOCK_MARK, 0.0 if self.database.is_new else cells_time)
        if not self.database.is_whole:
            self.losses.note(Lost.RECORDS, "the database could not be read whole")
        elif cells_time > database_time + _DATABASE_MAY_LAG or (self.database.is_new and cells_time > _FIRST_TIME):
            self.losses.note(Lost.RECORDS, f"the database lacks the last {cells_time - database_time:.0f} s")
        if dropped:
            self.losses.note(Lost.VALUES, f"{dropped} series could not be read, and start again")
        elif cells_time < database_time and self.size:
            self.losses.note(Lost.VALUES, f"the file of values lacks the last {database_time - cells_time:.1f} s")


def _is_sound(cells: memoryview[float], slot: int) -> bool:
    written, value = cells[slot], cells[slot + 1]
    return NEVER <= written <= _LATEST_TIME and not math.isnan(value) and (written != 0 or value != 0)
