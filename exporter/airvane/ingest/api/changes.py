"""Follows a list by its time of change, so that each row comes once, across restarts too.

The API filters by a time that it never shows, and a row may appear well after that time: its transaction was slow,
or its writer's clock is behind. So the leading edge is read at once, and each stretch again two minutes later.
"""

from collections.abc import AsyncIterator, Awaitable, Callable

import msgspec

from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.requests import Shifted
from airvane.ingest.api.rows import AuditRow, RunRow, TaskRow
from airvane.ingest.seen import Seen
from airvane.storage.database import Database, Records

SETTLES_IN = 120.0
_SWEEP_EVERY, _SWEEP_SELDOM_EVERY = 60.0, 120.0
_REMEMBERED_FOR = 300.0
_STRETCH = 600.0
_MOST_STRETCHES = 50
_MOST_SPLITS = 12


class _Cursor(msgspec.Struct):
    """On Airflow's clock."""

    lead: float
    trail: float
    """All that changed before it has been read for the last time."""
    current_until: float
    """The trail, as of the last time that there was no backlog."""


class ChangeFeed[Row: (RunRow, TaskRow, AuditRow)]:
    def __init__(  # noqa: PLR0913
        self,
        polled: PolledDeployment,
        database: Database,
        topic: str,
        fetch: Callable[[float, float | None], AsyncIterator[Row]],
        *,
        look_back: float = 0.0,
        overlap: float = 3.0,
    ) -> None:
        """A row that appears within `overlap` of its time is found at once."""
        self._polled = polled
        self._topic = topic
        self._fetch: Callable[[float, float | None], AsyncIterator[Row]] = fetch
        self._look_back = look_back
        self._overlap = overlap
        self._cursors = Records(database, f"cursor {topic} {polled.name}", _Cursor)
        self._seen = Seen(database, f"{topic} {polled.name}")
        self._until = 0.0

    @property
    def settled_until(self) -> float:
        """All that changed sooner has been read for the last time."""
        return self._cursor().trail

    @property
    def remembers_from(self) -> float:
        """Of a row that ended sooner, `has_seen` cannot tell."""
        return self._cursor().trail - _REMEMBERED_FOR

    @property
    def complete_until(self) -> float:
        """What ended sooner was read before its row could change again."""
        return self._cursor().current_until - _REMEMBERED_FOR

    def has_seen(self, *identity: object) -> bool:
        return identity in self._seen

    def note(self, *identity: object) -> None:
        self._seen.add(identity, self._until)

    async def read(self, take: Callable[[Row], Awaitable[None]], *, sweeps_seldom: bool) -> None:
        """Gives `take` each row that changed since the last time, and some of them again."""
        cursor, now = self._cursor(), self._polled.their_now
        cursor.lead, cursor.trail = min(cursor.lead, now), min(cursor.trail, now)  # A clock may be set back.
        stretch = max(_STRETCH, self._look_back, (now - cursor.trail) / _MOST_STRETCHES)
        while now - SETTLES_IN - cursor.trail >= (_SWEEP_SELDOM_EVERY if sweeps_seldom else _SWEEP_EVERY):
            until = min(cursor.trail + stretch, now - SETTLES_IN)
            await self._read_between(cursor.trail, until, take)
            cursor.lead, cursor.trail = max(cursor.lead, until), until
            await self._save(cursor)
        await self._read_between(cursor.lead - self._overlap, None, take)
        cursor.lead, cursor.current_until = now, cursor.trail
        await self._save(cursor)

    async def _read_between(
        self, since: float, until: float | None, take: Callable[[Row], Awaitable[None]], splits: int = 0
    ) -> None:
        self._until = until or self._polled.their_now
        try:
            async for row in self._fetch(since, until):
                with self._polled.one_row(self._topic, row.dag_id):
                    await take(row)
                await self._polled.pace.keep()
        except Shifted:
            # The leading edge always shifts, and is read again anyway. Else halves are read, until each fits a page.
            if until and splits < _MOST_SPLITS:
                await self._read_between(since, (since + until) / 2, take, splits + 1)
                await self._read_between((since + until) / 2, until, take, splits + 1)

    def _cursor(self) -> _Cursor:
        start = self._polled.began + self._polled.api.client.ahead - self._look_back - self._overlap
        return self._cursors.by_key.get("") or _Cursor(start, start, start)

    async def _save(self, cursor: _Cursor) -> None:
        self._cursors.put("", cursor)
        await self._polled.pace.finish(self._seen.forget(cursor.trail - _REMEMBERED_FOR))
