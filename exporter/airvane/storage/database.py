"""The SQLite database, which maps series to their cells and holds records such as each DAG's last run."""

import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from airvane.storage.rescue import copy_rows, read_only

FORMAT_VERSION = 2

# With rowids, a record is rewritten where it lies, and no inner page of the tree holds one.
_RECORDS = "CREATE TABLE records (topic TEXT, key TEXT, json BLOB NOT NULL, PRIMARY KEY (topic, key))"
_SCHEMA = f"""
BEGIN;
CREATE TABLE families (name TEXT PRIMARY KEY, kind TEXT NOT NULL, stride INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE series (slot INTEGER PRIMARY KEY, family TEXT NOT NULL, labels TEXT NOT NULL, crc INTEGER NOT NULL);
{_RECORDS};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""

Row = tuple[str, str, object]
"""A topic, a key and a record."""

_log = logging.getLogger(__name__)


class Damaged(Exception):
    """The stored state cannot be trusted."""


class NewerFormat(Exception):
    def __init__(self, version: int) -> None:
        self.version = version


class Database:
    """Changes wait in memory until `commit`, and go on waiting if it fails."""

    def __init__(self, path: Path | None, *, rescue: bool = False) -> None:
        """With `rescue`, what can be read of the file is copied into memory, and stays there until `attach`."""
        self.on_disk = path is not None and not rescue
        self.is_whole = True
        """False if the rescue left something behind."""
        self.on_loss: Callable[[str], None] = lambda _what: None
        self._path = path
        self._database = _connect(path if self.on_disk else None)
        self._families: dict[str, tuple[str, int]] = {}
        self._series: dict[int, tuple[str, str] | None] = {}
        self._records: dict[tuple[str, str], object] = {}
        if rescue and path and os.path.lexists(path):
            try:
                self.is_whole = _rescue(path, self._database)
            except NewerFormat:
                self.close()
                raise

    def attach(self) -> None:
        """Puts a rescued database in the place of its file. Raises OSError or sqlite3.Error while it cannot."""
        if self.on_disk or self._path is None:
            return
        draft = self._path.with_name("draft.sqlite")
        draft.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(draft)) as copy:
                self._database.backup(copy)
            self._clear_the_way(self._path)
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)
        in_memory, self._database = self._database, _connect(self._path)
        in_memory.close()
        self.on_disk = True

    def _clear_the_way(self, path: Path) -> None:
        if not self.is_whole:
            aside = path.with_name(f"damaged-{time.time_ns()}")
            aside.mkdir()
            for file in list(path.parent.glob(f"{path.name}*")):
                file.rename(aside / file.name)
            _log.error("The database in %s was damaged. It was moved to %s.", path.parent, aside)
            self.is_whole = True
        path.with_name(f"{path.name}-wal").unlink(missing_ok=True)

    @property
    def version(self) -> int:
        return _version(self._database)

    def migrate(self, convert: Callable[[str, str, Any], list[Row]], finish: Callable[[], Iterable[Row]]) -> None:
        """Replaces each record by what `convert` makes of it. After a failure or a crash, the old format stands."""
        rows: list[Row] = []
        for topic, key, json in self._database.execute("SELECT * FROM records").fetchall():
            try:
                rows += convert(topic, key, msgspec.json.decode(json))
            except ValueError, LookupError, TypeError, AttributeError, SyntaxError:
                self.on_loss(f"a record of {topic} could not be read")
        self._records = {(topic, key): record for topic, key, record in (*rows, *finish())} | self._records
        self._database.execute("BEGIN")
        self._database.execute("DROP TABLE records")
        self._database.execute(_RECORDS)
        self._database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self.commit()

    @property
    def is_new(self) -> bool:
        return not self._database.execute("SELECT 1 FROM families UNION ALL SELECT 1 FROM records").fetchone()

    @property
    def has_changes(self) -> bool:
        return bool(self._series or self._records)

    def families(self) -> dict[str, tuple[str, int]]:
        return {name: (kind, stride) for name, kind, stride in self._database.execute("SELECT * FROM families")}

    def series(self, block_cells: int) -> Iterator[tuple[int, str, int, str | None]]:
        """The block, the family, the slot and the labels of each. Labels that have changed on disk are None."""
        rows = self._database.execute("SELECT slot / ?, family, slot, labels, crc FROM series", (block_cells,))
        for block, family, slot, labels, crc in rows:
            yield block, family, slot, labels if isinstance(labels, str) and crc == _crc(labels) else None

    def records(self, topic: str) -> Iterator[tuple[str, bytes]]:
        return self._database.execute("SELECT key, json FROM records WHERE topic = ? ORDER BY key", (topic,))

    def put_family(self, name: str, kind: str, stride: int) -> None:
        self._families[name] = (kind, stride)

    def put_series(self, slot: int, family_and_labels: tuple[str, str] | None) -> None:
        self._series[slot] = family_and_labels

    def put_record(self, topic: str, key: str, record: object) -> None:
        self._records[topic, key] = record

    def commit(self) -> None:
        series, records = self._series.items(), self._records.items()

        def run(statement: str, rows: list[tuple[object, ...]]) -> None:
            if rows:
                self._database.executemany(statement, rows)

        with self._database:
            run("REPLACE INTO families VALUES (?, ?, ?)", [(name, *row) for name, row in self._families.items()])
            run("DELETE FROM series WHERE slot = ?", [(slot,) for slot, row in series if row is None])
            run("REPLACE INTO series VALUES (?, ?, ?, ?)", [(slot, *row, _crc(row[1])) for slot, row in series if row])
            run("DELETE FROM records WHERE topic = ? AND key = ?", [key for key, record in records if record is None])
            run(
                "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET json = excluded.json",
                [(*key, msgspec.json.encode(record)) for key, record in records if record is not None],
            )
        self._families, self._series, self._records = {}, {}, {}

    def close(self) -> None:
        self._database.close()


def _connect(path: Path | None) -> sqlite3.Connection:
    database = sqlite3.connect(path or ":memory:")
    try:
        # Exclusive locking keeps the write-ahead index out of shared memory, which a full disk could make fatal.
        for pragma in ("locking_mode = EXCLUSIVE", "journal_mode = WAL", "synchronous = NORMAL", "cache_size = -256"):
            database.execute(f"PRAGMA {pragma}")
        version = _version(database)
        if version == 0:
            database.executescript(_SCHEMA)
        _check(database)
        # SQLite opens a file that it may not write without a word, and would go on refusing after that was put right.
        database.execute(f"PRAGMA user_version = {version or FORMAT_VERSION}")
    except BaseException:
        database.close()
        raise
    return database


def _version(database: sqlite3.Connection) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise NewerFormat(version)
    return version


def _check(database: sqlite3.Connection) -> None:
    """Records are read through their index, which a quick check does not compare with them."""
    (verdict,) = database.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise Damaged(verdict)


def _rescue(path: Path, target: sqlite3.Connection) -> bool:
    """Whether nothing was left behind."""
    try:
        with closing(read_only(path)) as source:
            version = _version(source)
            if version == 0 and not source.execute("SELECT 1 FROM sqlite_schema").fetchone():
                return True  # A full disk stopped it from being made.
            target.execute(f"PRAGMA user_version = {version or FORMAT_VERSION}")
            whole = copy_rows(source, target)
            _check(source)
    except Damaged, sqlite3.Error, UnicodeDecodeError:
        return False
    return whole


def _crc(labels: str) -> int:
    """SQLite checks its pages' shape but not their text, and one bad label would spoil every scrape."""
    return zlib.crc32(labels.encode())


class Records[Record]:
    """A durable dict. `put` a record again after changing it in place. A new field with a default reads old state."""

    def __init__(self, database: Database, topic: str, kind: type[Record]) -> None:
        self._database = database
        self._topic = topic
        decode = msgspec.json.Decoder(kind).decode
        self.by_key: dict[str, Record] = {}
        unreadable = 0
        for key, json in database.records(topic):
            try:
                self.by_key[key] = decode(json)
            except msgspec.DecodeError, TypeError, UnicodeDecodeError:
                unreadable += 1
                database.put_record(topic, key, None)
        if unreadable:
            database.on_loss(f"{unreadable} of the records of {topic} could not be read")

    def put(self, key: str, record: Record) -> None:
        self.by_key[key] = record
        self._database.put_record(self._topic, key, record)

    def delete(self, key: str) -> None:
        del self.by_key[key]
        self._database.put_record(self._topic, key, None)
