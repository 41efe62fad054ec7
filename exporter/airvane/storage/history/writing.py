"""Turns changes into rows.

A run with no id is listed in `runs` unless it is taken for one with an id, or the API has shown that there was none.
`ends` has those that are not listed, and each end of the runs with ids, so that a later report can pair them anew.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec

from airvane.model import recent_runs
from airvane.model.recent_runs import METRICS_MARGIN, RunEnd
from airvane.model.run import Run, TaskTry
from airvane.storage.history import rows
from airvane.storage.history.changes import Change, Confirmed, DagChange, Gap, Named, SetBack, Tried, Unnamed

Span = tuple[float, float]

PAIRED_WITHIN = 86400.0
"""Two sources tell of one run within this time, so `ends` need not go back further."""

# A report can take another's partner, which then takes a third's. That is followed for so many margins.
_MARGINS_AFFECTED = 5
_LIST_UNNAMED = """
INSERT INTO runs (dag, at, ended, state, margin, duration) SELECT ?1, ?2, ?2, ?3, ?4, ?5
WHERE NOT EXISTS (SELECT 1 FROM runs INDEXED BY runs_by_dag WHERE dag = ?1 AND at = ?2 AND state = ?3 AND run IS NULL)
"""
_RUN_TIMES = ("at", "as_of", "run_after", "due", "queued", "started", "ended")
_TRY_TIMES = ("as_of", "scheduled", "queued", "started", "deferred", "resumed", "requeued", "ended")


class Sources(msgspec.Struct, omit_defaults=True):
    """Which sources have told of a DAG's runs."""

    has_ids: bool = False
    widest_margin: float = METRICS_MARGIN
    confirmed: tuple[Span, ...] = ()


_read_sources = msgspec.json.Decoder(Sources).decode
_read_end = msgspec.json.Decoder(RunEnd).decode


def write(connection: sqlite3.Connection, changes: Iterable[Change], now: float) -> None:
    by_dag: defaultdict[tuple[str, str], list[DagChange]] = defaultdict(list)

    def write_dags() -> None:
        for ids, of_dag in by_dag.items():
            _Dag(connection, *ids).write(of_dag, now)
        by_dag.clear()

    for change in changes:
        if isinstance(change, SetBack):
            write_dags()
            _set_back(connection, change.now, change.seconds)
        elif isinstance(change, Gap):
            connection.execute("UPDATE file SET identity = hex(randomblob(8))")
        else:
            by_dag[change.deployment, change.dag_id].append(change)
    write_dags()


class _Dag:
    def __init__(self, connection: sqlite3.Connection, deployment: str, dag_id: str) -> None:
        self._connection = connection
        self._execute = connection.execute
        self._ids = deployment, dag_id
        self._key = rows.key(deployment, dag_id)
        found = self._execute("SELECT sources FROM dags WHERE dag = ?", (self._key,)).fetchone()
        self._stored: bytes | None = found and found[0]
        try:
            self._sources = _read_sources(self._stored or b"{}")
        except ValueError, TypeError:
            self._sources = Sources(has_ids=True)

    def write(self, changes: Sequence[DagChange], now: float) -> None:
        sources = self._sources
        ends: list[RunEnd] = []
        confirmed: list[Span] = []
        for change in changes:
            match change:
                case Unnamed():
                    ends.append(change.end)
                    sources.widest_margin = max(sources.widest_margin, change.end.margin)
                case Named():
                    self._put_run(change.run)
                    ends += [recent_runs.end_of(change.run)] if change.run.ended is not None else []
                    sources.has_ids = True
                case Tried():
                    self._put_try(change.task_try)
                case Confirmed():
                    confirmed += [(change.since, change.until)] if change.since <= change.until else []
        if sources.has_ids or sources.confirmed or confirmed:
            sources.confirmed = _joined([*sources.confirmed, *confirmed])
            self._pair(ends, confirmed, now - PAIRED_WITHIN)
            sources.confirmed = tuple(span for span in sources.confirmed if span[1] >= now - PAIRED_WITHIN)
        else:
            for end in ends:
                self._execute(_LIST_UNNAMED, rows.unnamed_row(self._key, end))
        if (encoded := msgspec.json.encode(sources)) != self._stored:
            self._execute("REPLACE INTO dags VALUES (?, ?, ?, ?)", (self._key, *self._ids, encoded))

    def _put_run(self, run: Run) -> None:
        keys, number = (self._key, rows.key(run.run_id or "")), None
        query = f"SELECT number, {rows.RUN_COLUMNS} FROM runs WHERE dag = ? AND run = ?"  # noqa: S608 - our own names
        if found := self._execute(query, keys).fetchone():
            number, run = found[0], rows.run_from(*self._ids, found[1:]).merged(run)
        row = rows.run_row(run)
        if not found or row[1:] != found[1:]:
            self._execute(rows.PUT_RUN, (number, *keys, *row))

    def _put_try(self, task_try: TaskTry) -> None:
        keys, row = (self._key, rows.key(task_try.run_id)), rows.try_row(task_try)
        query = (
            f"SELECT {rows.TRY_COLUMNS} FROM tries "  # noqa: S608 - our own names
            "WHERE (dag, run, task_id, map_index, iteration, try_number) = (?, ?, ?, ?, ?, ?)"
        )
        if found := self._execute(query, (*keys, *row[:4])).fetchone():
            row = rows.try_row(rows.try_from(*self._ids, task_try.run_id, found).merged(task_try))
        if tuple(row) != found:
            self._execute(rows.PUT_TRY, (*keys, *row))

    def _pair(self, new: list[RunEnd], confirmed: list[Span], oldest_kept: float) -> None:
        for span in _joined(confirmed):
            self._store_ends([end for end in self._unlist(span) if end.ended >= oldest_kept])
        reach = self._sources.widest_margin * _MARGINS_AFFECTED
        for since, until in _joined((end.ended - 2 * reach, end.ended + 2 * reach) for end in new):
            listed = self._unlist((since, until))
            ends = listed + self._take_ends((since, until))
            ends.sort(key=lambda end: (end.ended, not end.failed, end.run_id or ""))
            for end in new:
                if since <= end.ended <= until:
                    recent_runs.add(ends, end)
            apart, was_listed = set(map(id, recent_runs.distinct(ends))), set(map(id, listed))
            others = []
            for end in ends:
                # One near the edge may have its partner beyond it, and stays as it was.
                is_apart = id(end) in (apart if since + reach <= end.ended <= until - reach else was_listed)
                if end.run_id is None and is_apart and not self._is_confirmed(end):
                    self._execute(_LIST_UNNAMED, rows.unnamed_row(self._key, end))
                else:
                    others.append(end)
            if until >= oldest_kept or not all(end.run_id for end in ends):
                self._store_ends(others)

    def _is_confirmed(self, end: RunEnd) -> bool:
        return any(since <= end.ended <= until for since, until in self._sources.confirmed)

    def _unlist(self, span: Span) -> list[RunEnd]:
        where = "FROM runs INDEXED BY runs_by_dag WHERE dag = ? AND at BETWEEN ? AND ? AND run IS NULL"
        found = self._execute(f"SELECT ended, state, duration, margin {where}", (self._key, *span)).fetchall()
        if found:
            self._execute(f"DELETE {where}", (self._key, *span))
        return [RunEnd(ended, state == "failed", duration, margin) for ended, state, duration, margin in found]

    def _take_ends(self, span: Span) -> list[RunEnd]:
        where = "FROM ends WHERE dag = ? AND ended BETWEEN ? AND ?"
        found = self._execute(f"SELECT json {where}", (self._key, *span)).fetchall()
        if found:
            self._execute(f"DELETE {where}", (self._key, *span))
        return [_read_end(json) for (json,) in found]

    def _store_ends(self, ends: list[RunEnd]) -> None:
        for end in ends:
            row = self._key, end.ended, end.run_id is not None, msgspec.json.encode(end)
            self._execute("INSERT INTO ends VALUES (?, ?, ?, ?)", row)


def _joined(spans: Iterable[Span]) -> tuple[Span, ...]:
    joined: list[Span] = []
    for since, until in sorted(spans):
        if joined and since <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(until, joined[-1][1])
        else:
            joined.append((since, until))
    return tuple(joined)


def _set_back(connection: sqlite3.Connection, now: float, seconds: float) -> None:
    """What the clock had put in the future moves back with it, as in `recent_runs.set_back`."""

    def moved(moment: float) -> float:
        return min(moment - seconds, now) if moment > now else moment

    # A run's times come from one report, and move together. A try's come from many, some from before the jump.
    together = ", ".join(f"{name} = min({name} - ?2, ?1)" for name in _RUN_TIMES)
    apart = ", ".join(f"{name} = iif({name} > ?1, min({name} - ?2, ?1), {name})" for name in _TRY_TIMES)
    connection.execute(f"UPDATE runs SET {together} WHERE coalesce(as_of, ended) > ?1", (now, seconds))  # noqa: S608
    connection.execute(f"UPDATE tries SET {apart} WHERE as_of > ?1", (now, seconds))  # noqa: S608
    for number, json in connection.execute("SELECT rowid, json FROM ends WHERE ended > ?", (now,)).fetchall():
        end = _read_end(json)
        end.ended, end.as_of = moved(end.ended), moved(end.as_of)
        row = end.ended, msgspec.json.encode(end), number
        connection.execute("UPDATE ends SET ended = ?, json = ? WHERE rowid = ?", row)
    for dag, json in connection.execute("SELECT dag, sources FROM dags").fetchall():
        sources = _read_sources(json)
        if any(until > now for _, until in sources.confirmed):
            sources.confirmed = _joined((moved(since), moved(until)) for since, until in sources.confirmed)
            connection.execute("UPDATE dags SET sources = ? WHERE dag = ?", (msgspec.json.encode(sources), dag))
