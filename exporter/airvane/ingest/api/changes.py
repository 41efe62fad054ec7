"""Follows a list by its time of change, so that each row comes once, across restarts too.

The API filters by a time that it never shows, and a row may appear well after that time: its transaction was slow,
or its writer's clock is behind. So the leading edge is read at once, and each stretch again two minutes later.
"""

import hashlib
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

import msgspec

from airvane.ingest.api.deployment import Site
from airvane.ingest.api.requests import Shifted
from airvane.ingest.api.rows import AuditRow, RunRow, TaskRow
from airvane.storage.database import Database, Records

Row = TypeVar("Row", RunRow, TaskRow, AuditRow)

_SETTLES_IN = 120.0
_SWEEP_EVERY = 60.0
_REMEMBERED_FOR = 300.0
_STRETCH = 600.0
_MOST_STRETCHES = 50
_MOST_SPLITS = 12
# A batch is written whole each time that it grows.
_BATCH_MARKS, _BATCH_SECONDS = 500, 10.0


class _Cursor(msgspec.Struct):
    """On Airflow's clock."""

    lead: float
    trail: float
    """All that changed before it has been read for the last time."""
    current_until: float
    """The trail, as of the last time that there was no backlog."""


class _Batch(msgspec.Struct):
    until: float
    marks: list[int]


class Changes[Row: (RunRow, TaskRow, AuditRow)]:
    def __init__(  # noqa: PLR0913
        self,
        site: Site,
        database: Database,
        topic: str,
        fetch: Callable[[float, float | None], AsyncIterator[Row]],
        *,
        look_back: float = 0.0,
        overlap: float = 3.0,
    ) -> None:
        """A row that appears within `overlap` of its time is found at once."""
        self.in_backlog = False
        self._site = site
        self._topic = topic
        self._fetch: Callable[[float, float | None], AsyncIterator[Row]] = fetch
        self._look_back = look_back
        self._overlap = overlap
        self._cursors = Records(database, f"cursor {topic} {site.name}", _Cursor)
        self._batches = Records(database, f"seen {topic} {site.name}", _Batch)
        self._marks = {mark for batch in self._batches.by_key.values() for mark in batch.marks}
        self._until = 0.0
        self._filling = ""

    @property
    def remembers_from(self) -> float:
        """Of a row that ended sooner, `has_seen` cannot tell."""
        return self._cursor().trail - _REMEMBERED_FOR

    @property
    def complete_until(self) -> float:
        """What ended sooner was read before its row could change again."""
        return self._cursor().current_until - _REMEMBERED_FOR

    def has_seen(self, *identity: object) -> bool:
        return _mark(identity) in self._marks

    def note(self, *identity: object) -> None:
        mark, batch = _mark(identity), self._batches.by_key.get(self._filling)
        if batch is None or len(batch.marks) >= _BATCH_MARKS or not 0 <= batch.until - self._until <= _BATCH_SECONDS:
            self._filling, batch = uuid.uuid4().hex, _Batch(self._until + _BATCH_SECONDS, [])
        batch.marks.append(mark)
        self._marks.add(mark)
        self._batches.put(self._filling, batch)

    async def read(self, take: Callable[[Row], Awaitable[None]]) -> None:
        """Gives `take` each row that changed since the last time, and some of them again."""
        cursor, now = self._cursor(), self._site.their_now
        cursor.lead, cursor.trail = min(cursor.lead, now), min(cursor.trail, now)  # A clock may be set back.
        self.in_backlog = now - cursor.lead > _SETTLES_IN
        stretch = max(_STRETCH, self._look_back, (now - cursor.trail) / _MOST_STRETCHES)
        while now - _SETTLES_IN - cursor.trail >= _SWEEP_EVERY:
            until = min(cursor.trail + stretch, now - _SETTLES_IN)
            await self._read_between(cursor.trail, until, take)
            cursor.lead, cursor.trail = max(cursor.lead, until), until
            await self._save(cursor)
        await self._read_between(cursor.lead - self._overlap, None, take)
        cursor.lead, cursor.current_until = now, cursor.trail
        self.in_backlog = False
        await self._save(cursor)

    async def _read_between(
        self, since: float, until: float | None, take: Callable[[Row], Awaitable[None]], splits: int = 0
    ) -> None:
        self._until = until or self._site.their_now
        try:
            async for row in self._fetch(since, until):
                with self._site.one_row(self._topic, row.dag_id):
                    await take(row)
                await self._site.pace.keep()
        except Shifted:
            # The leading edge always shifts, and is read again anyway. Else halves are read, until each fits a page.
            if until and splits < _MOST_SPLITS:
                await self._read_between(since, (since + until) / 2, take, splits + 1)
                await self._read_between((since + until) / 2, until, take, splits + 1)

    def _cursor(self) -> _Cursor:
        start = self._site.began + self._site.api.client.ahead - self._look_back - self._overlap
        return self._cursors.by_key.get("") or _Cursor(start, start, start)

    async def _save(self, cursor: _Cursor) -> None:
        self._cursors.put("", cursor)
        async for key, batch in self._site.pace.each(list(self._batches.by_key.items())):
            if batch.until < cursor.trail - _REMEMBERED_FOR:
                self._marks.difference_update(batch.marks)
                self._batches.delete(key)


def _mark(identity: tuple[object, ...]) -> int:
    return int.from_bytes(hashlib.blake2b(msgspec.json.encode(identity), digest_size=7).digest())
