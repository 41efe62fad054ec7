"""The history's file: its tables, and what is done when it is damaged. Only the history's thread uses it."""

import logging
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from airvane.storage.rescue import copy_rows, is_damage, read_only

FILE_NAME = "history.sqlite"

# `dag` and `run` are hashes of ids. They keep rows and indexes small, and no table is needed to look them up.
# `runs_by_dag` holds all that the report needs of a scheduled run, since to fetch each row takes several times as long.
_SCHEMA = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA secure_delete = OFF;
PRAGMA cache_size = -1000;
PRAGMA wal_autocheckpoint = 4000;
PRAGMA journal_size_limit = 20000000;
BEGIN;
CREATE TABLE IF NOT EXISTS dags (dag INTEGER PRIMARY KEY, deployment TEXT, dag_id TEXT, sources BLOB);
CREATE TABLE IF NOT EXISTS runs (
    number INTEGER PRIMARY KEY, dag INTEGER, run INTEGER, at REAL, run_id TEXT, state TEXT, as_of REAL, run_type TEXT,
    logical_date REAL, data_interval_start REAL, data_interval_end REAL, run_after REAL, due REAL, queued REAL,
    started REAL, ended REAL, ended_in_airflow REAL, margin REAL, duration REAL, error TEXT);
CREATE UNIQUE INDEX IF NOT EXISTS runs_by_id ON runs (dag, run) WHERE run IS NOT NULL;
CREATE INDEX IF NOT EXISTS runs_by_time ON runs (at);
CREATE INDEX IF NOT EXISTS runs_by_dag ON runs (dag, at, number, state, duration, run_type, due);
CREATE INDEX IF NOT EXISTS others_by_time ON runs (state, at) WHERE state != 'success';
CREATE INDEX IF NOT EXISTS others_by_dag ON runs (state, dag, at) WHERE state != 'success';
CREATE TABLE IF NOT EXISTS tries (
    dag INTEGER, run INTEGER, task_id TEXT, map_index INTEGER, iteration INTEGER, try_number INTEGER, state TEXT,
    as_of REAL, scheduled REAL, queued REAL, started REAL, deferred REAL, resumed REAL, requeued REAL, ended REAL,
    operator TEXT, pool TEXT, pool_slots INTEGER, queue TEXT, host TEXT, error TEXT, error_from_plugin INTEGER,
    killed INTEGER, PRIMARY KEY (dag, run, task_id, map_index, iteration, try_number)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS later_successes ON tries (ended) WHERE try_number > 1 AND state = 'success';
CREATE TABLE IF NOT EXISTS ends (dag INTEGER, ended REAL, is_named INTEGER, json BLOB);
CREATE INDEX IF NOT EXISTS ends_by_dag ON ends (dag, ended);
CREATE TABLE IF NOT EXISTS written (number INTEGER PRIMARY KEY, batch TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS file (inode TEXT, identity TEXT);
PRAGMA user_version = 1;
COMMIT;
"""
_MOST_PAGES_IN_MEMORY = 4000

_log = logging.getLogger(__name__)


class HistoryFile:
    def __init__(self, folder: Path | None) -> None:
        self.path = folder / FILE_NAME if folder else None
        self.rescues = 0
        self._connection: sqlite3.Connection | None = None

    def transact[Result](self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Raises `sqlite3.Error` or `OSError`, after which nothing has changed and the work can be tried again."""
        try:
            with self._opened() as connection:
                return work(connection)
        except sqlite3.DatabaseError as error:
            if not (self.path and is_damage(error)):
                raise
            self._rescue(self.path, error)
        with self._opened() as connection:
            return work(connection)

    def interrupt(self) -> None:
        """For any thread."""
        if connection := self._connection:
            with suppress(sqlite3.ProgrammingError):
                connection.interrupt()

    def close(self) -> None:
        if self._connection:
            with suppress(sqlite3.Error):
                self._connection.execute("SELECT 1")  # It clears an interrupt, which would stop the last checkpoint.
            self._connection.close()
            self._connection = None

    def _opened(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = connection = sqlite3.connect(self.path or ":memory:", check_same_thread=False)
            try:
                connection.executescript(_SCHEMA)
                if self.path is None:
                    connection.execute(f"PRAGMA max_page_count = {_MOST_PAGES_IN_MEMORY}")
                _check_if_copied(connection, str(self.path.stat().st_ino) if self.path else "")
            except BaseException:
                self.close()
                raise
        return self._connection

    def _rescue(self, path: Path, damage: Exception) -> None:
        _log.error("The history in %s is damaged: %s. Keeping what can be read.", path, damage)
        self.close()
        draft = path.with_name("history-draft.sqlite")
        _remove(draft)
        try:
            with closing(sqlite3.connect(draft)) as target:
                target.executescript(_SCHEMA)
                target.execute("PRAGMA journal_mode = OFF")
                with suppress(sqlite3.Error), closing(read_only(path)) as source:
                    copy_rows(source, target)
                with target:
                    target.execute("DELETE FROM file")
            _remove(path)
            draft.replace(path)
        finally:
            _remove(draft)
        self.rescues += 1


def identity(connection: sqlite3.Connection) -> str:
    """It changes when the file is made anew, rescued or restored, or has a gap, and so may lack what it was told."""
    return str(connection.execute("SELECT identity FROM file").fetchone()[0])


def _check_if_copied(connection: sqlite3.Connection, inode: str) -> None:
    """A crash leaves the file whole, but a backup may have read it while it changed."""
    if connection.execute("SELECT 1 FROM file WHERE inode = ?", (inode,)).fetchone():
        return
    (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise _Inconsistent(verdict)
    with connection:
        connection.execute("DELETE FROM file")
        connection.execute("INSERT INTO file VALUES (?, hex(randomblob(8)))", (inode,))


class _Inconsistent(sqlite3.DatabaseError):
    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def _remove(path: Path) -> None:
    for file in (path.with_name(f"{path.name}-wal"), path):
        file.unlink(missing_ok=True)
