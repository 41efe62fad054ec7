"""The one SQLite file behind the events: what was seen, and what waits. Only worker threads use it."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from airvane.storage.rescue import is_damage

_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA secure_delete = OFF;
PRAGMA journal_size_limit = 8000000;
BEGIN;
CREATE TABLE IF NOT EXISTS seen (
    number INTEGER PRIMARY KEY, subject BLOB, since INTEGER, state TEXT, ended REAL, heard REAL);
CREATE INDEX IF NOT EXISTS seen_by_subject ON seen (subject);
CREATE TABLE IF NOT EXISTS reports (
    number INTEGER PRIMARY KEY, id TEXT, json BLOB, team TEXT, impact TEXT, held_until REAL);
CREATE INDEX IF NOT EXISTS held ON reports (held_until) WHERE held_until IS NOT NULL;
CREATE TABLE IF NOT EXISTS names (topic TEXT, name TEXT, PRIMARY KEY (topic, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS queue (
    number INTEGER PRIMARY KEY AUTOINCREMENT, sink TEXT, id TEXT, key TEXT, at REAL, is_revision INTEGER, body BLOB);
CREATE INDEX IF NOT EXISTS queue_by_sink ON queue (sink);
CREATE TABLE IF NOT EXISTS tallies (
    sink TEXT PRIMARY KEY, events INTEGER, size INTEGER, delivered INTEGER, shed INTEGER, rejected INTEGER);
COMMIT;
"""

_log = logging.getLogger(__name__)


class QueueDatabase:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.lock = threading.RLock()
        self.was_set_aside = False
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """On disk when it ends. After a failure nothing has changed, and it can be tried again."""
        with self.lock:
            try:
                with self._opened() as connection:
                    yield connection
            except sqlite3.DatabaseError as error:
                if is_damage(error):
                    self._set_aside(error)
                raise

    def shrink(self) -> None:
        """Gives back a little of the room that an outage took."""
        with self.transaction() as connection:
            connection.executescript("PRAGMA incremental_vacuum(500)")

    def close(self) -> None:
        with self.lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def _opened(self) -> sqlite3.Connection:
        if self._connection is None:
            if self.folder:
                self.folder.mkdir(mode=0o700, exist_ok=True)
            path = self.folder / "queue.sqlite" if self.folder else ":memory:"
            self._connection = sqlite3.connect(path, check_same_thread=False)
            try:
                self._connection.executescript(_SCHEMA)
                if self._connection.execute(
                    "SELECT 1 FROM pragma_table_info('reports') WHERE name = 'profile'"
                ).fetchone():
                    from airvane.storage.migrations.format_1 import migrate_event_queue

                    migrate_event_queue(self._connection)
            except sqlite3.Error:
                self.close()
                raise
        return self._connection

    def _set_aside(self, damage: Exception) -> None:
        self.close()
        if self.folder:
            prefix = f"damaged-{time.time_ns()}-"
            for path in list(self.folder.glob("queue.sqlite*")):
                path.rename(path.with_name(prefix + path.name))
            self.was_set_aside = True
            _log.error("The queue of events is damaged: %s. It was moved to %s*.", damage, self.folder / prefix)


def names(connection: sqlite3.Connection, topic: str) -> set[str]:
    return {name for (name,) in connection.execute("SELECT name FROM names WHERE topic = ?", (topic,))}


def add_names(connection: sqlite3.Connection, topic: str, new: set[str]) -> None:
    connection.executemany("INSERT OR IGNORE INTO names VALUES (?, ?)", [(topic, name) for name in new])
