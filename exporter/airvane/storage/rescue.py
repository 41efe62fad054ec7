"""Copies what can be read of an SQLite database that is damaged or read-only, and changes nothing in it."""

import sqlite3
from contextlib import closing
from pathlib import Path


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}


def read_only(path: Path) -> sqlite3.Connection:
    # With no locks, which a read-only file cannot give, and no shared memory. A missing log could not be made.
    how = "mode=ro&vfs=unix-none" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    source = sqlite3.connect(f"{path.absolute().as_uri()}?{how}", uri=True)
    source.text_factory = lambda text: text.decode(errors="replace")
    source.execute("PRAGMA locking_mode = EXCLUSIVE")
    # Else SQLite reads nothing of a file that was cut short.
    source.execute("PRAGMA writable_schema = ON")
    return source


def copy_rows(source: sqlite3.Connection, target: sqlite3.Connection) -> bool:
    """Fills each table of `target` from the one of that name. Returns whether every row came."""
    whole = True
    with target:
        for (table,) in target.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
            keys = target.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", (table,)).fetchall()
            if not _copy(source, target, table, ""):
                whole = False
                # What lies beyond a bad page can be reached from the other end, of the rowids or else of the keys.
                for order in filter(None, ([("rowid",)], keys)):
                    _copy(source, target, table, "ORDER BY " + ", ".join(f"{key} DESC" for (key,) in order))
    return whole


def _copy(source: sqlite3.Connection, target: sqlite3.Connection, table: str, order: str) -> bool:
    try:
        with closing(source.execute(f"SELECT * FROM {table} {order}")) as rows:  # noqa: S608 - our own names
            columns = [column[0] for column in rows.description]
            marks = ", ".join("?" * len(columns))
            target.executemany(f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({marks})", rows)  # noqa: S608
    except sqlite3.Error:
        return False
    return True
