"""The documents that each destination has yet to take, on disk and within a size limit."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal

import msgspec

from airvane.export.events.database import QueueDatabase
from airvane.export.events.documents import Document

_BATCH_BYTES = 1024 * 1024


class Tally(msgspec.Struct, frozen=True):
    events: int = 0
    size: int = 0
    delivered: int = 0
    shed: int = 0
    rejected: int = 0


class Queue:
    def __init__(self, database: QueueDatabase) -> None:
        self.database = database
        self.tallies: Mapping[str, Tally] = {}
        """By destination. It is replaced whole, so any thread may read it."""

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.database.lock:
            with self.database.transaction() as connection:
                yield connection
                tallies = _tallies(connection)
            self.tallies = tallies

    def peek(self, sink: str, most: int) -> dict[int, Document]:
        """The oldest, by their numbers."""
        batch, size = {}, 0
        with self.database.transaction() as connection:
            rows = connection.execute(
                "SELECT number, id, key, at, is_revision, body FROM queue WHERE sink = ? ORDER BY number LIMIT ?",
                (sink, most),
            )
            for number, *columns in rows:
                batch[number] = Document(*columns)
                if (size := size + len(batch[number].body)) >= _BATCH_BYTES:
                    break
            rows.close()
        return batch

    def settle(self, sink: str, delivered: Mapping[int, Document], rejected: Mapping[int, Document]) -> None:
        with self.transaction() as connection:
            _remove(connection, sink, delivered, "delivered")
            _remove(connection, sink, rejected, "rejected")


def push(connection: sqlite3.Connection, sink: str, documents: Sequence[Document]) -> None:
    if documents:
        connection.executemany("INSERT INTO queue VALUES (NULL, ?, ?, ?, ?, ?, ?)", [(sink, *row) for row in documents])
        count(connection, sink, events=len(documents), size=sum(len(document.body) for document in documents))


def shed(connection: sqlite3.Connection, limit: int, configured: Collection[str]) -> set[str]:
    """Drops the oldest of the longest queue, so a dead destination costs a live one nothing. Says which lost any."""
    losers: set[str] = set()
    while True:
        tallies = _tallies(connection)
        excess = sum(tally.size for tally in tallies.values()) - limit
        if excess <= 0:
            return losers
        *_, sink = max((name not in configured, each.size, name) for name, each in tallies.items() if each.events)
        oldest = {}
        rows = connection.execute("SELECT * FROM queue WHERE sink = ? ORDER BY number LIMIT 100", (sink,))
        for number, _, *columns in rows.fetchall():
            if excess > 0:
                oldest[number] = Document(*columns)
                excess -= len(oldest[number].body)
        _remove(connection, sink, oldest, "shed")
        losers.add(sink)


def count(connection: sqlite3.Connection, sink: str, **changes: int) -> None:
    connection.execute(
        "INSERT INTO tallies VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (sink) DO UPDATE SET events = events + ?2, "
        "size = size + ?3, delivered = delivered + ?4, shed = shed + ?5, rejected = rejected + ?6",
        (sink, *msgspec.structs.astuple(Tally(**changes))),
    )


def _remove(
    connection: sqlite3.Connection,
    sink: str,
    documents: Mapping[int, Document],
    result: Literal["delivered", "shed", "rejected"],
) -> None:
    if not documents:
        return
    # The oldest may have been shed while they were on their way.
    span = (sink, min(documents), max(documents))
    rows = connection.execute("SELECT number, id FROM queue WHERE sink = ? AND number BETWEEN ? AND ?", span)
    present = {number: documents[number] for number, id_ in rows if number in documents and documents[number].id == id_}
    connection.executemany("DELETE FROM queue WHERE number = ?", [(number,) for number in present])
    changes = {"events": -len(present), "size": -sum(len(document.body) for document in present.values())}
    changes[result] = sum(result != "delivered" or not document.is_revision for document in present.values())
    count(connection, sink, **changes)


def _tallies(connection: sqlite3.Connection) -> dict[str, Tally]:
    return {sink: Tally(*numbers) for sink, *numbers in connection.execute("SELECT * FROM tallies")}
