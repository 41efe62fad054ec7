"""Deletes what is no longer kept, a little at a time."""

import math
import sqlite3

from airvane.storage.history.writing import PAIRED_WITHIN

RUNS_WITH_TRIES = 30
"""Of each DAG. Runs that failed or are open keep their tries too."""

_RUNS_AT_ONCE = 500
_DAGS_AT_ONCE = 25
_SPARE_PAGES = 2500
_PAGES_AT_ONCE = 500
_FIRST_KEY = -(2**63)


class Pruning:
    def __init__(self) -> None:
        self._last_dag = _FIRST_KEY

    def step(self, connection: sqlite3.Connection, now: float | None, span: float) -> bool:
        """Whether more is to do. With no `now`, nothing is deleted for its age."""
        now = -math.inf if now is None else now
        query = "SELECT number, dag, run FROM runs WHERE at < ? ORDER BY at LIMIT ?"
        old = connection.execute(query, (now - span, _RUNS_AT_ONCE)).fetchall()
        connection.executemany("DELETE FROM runs WHERE number = ?", [row[:1] for row in old])
        connection.executemany("DELETE FROM tries WHERE dag = ? AND run = ?", [row[1:] for row in old])
        if len(old) == _RUNS_AT_ONCE:
            return True
        query = "SELECT dag FROM dags WHERE dag > ? ORDER BY dag LIMIT ?"
        dags = [dag for (dag,) in connection.execute(query, (self._last_dag, _DAGS_AT_ONCE))]
        for dag in dags:
            _prune_dag(connection, dag, now, span)
            self._last_dag = dag
        if len(dags) == _DAGS_AT_ONCE:
            return True
        if connection.execute("PRAGMA freelist_count").fetchone()[0] > _SPARE_PAGES:
            connection.executescript(f"PRAGMA incremental_vacuum({_PAGES_AT_ONCE})")
            return True
        self._last_dag = _FIRST_KEY
        return False


def _prune_dag(connection: sqlite3.Connection, dag: int, now: float, span: float) -> None:
    execute = connection.execute
    query = "SELECT run, at FROM runs WHERE dag = ? ORDER BY at DESC LIMIT ?"
    latest = execute(query, (dag, RUNS_WITH_TRIES)).fetchall()
    kept = {run for run, _ in latest}
    # A try may come before its run does, or with none.
    awaited_from = max(now - span, latest[-1][1] if len(latest) == RUNS_WITH_TRIES else -math.inf)
    query = """
        SELECT run FROM (SELECT run, max(as_of) AS as_of FROM tries WHERE dag = ?1 GROUP BY run) AS tried
        WHERE coalesce((SELECT state = 'success' FROM runs WHERE dag = ?1 AND run = tried.run), as_of < ?2)
    """
    gone = [(dag, run) for (run,) in execute(query, (dag, awaited_from)) if run not in kept]
    connection.executemany("DELETE FROM tries WHERE dag = ? AND run = ?", gone)
    # An end with an id outlasts the report that was taken for it, which would else be listed again.
    execute("DELETE FROM ends WHERE dag = ? AND ended < ? - ? * (1 + is_named / 24.0)", (dag, now, PAIRED_WITHIN))
    if not latest:
        query = """
            DELETE FROM dags WHERE dag = ?1
            AND NOT EXISTS (SELECT 1 FROM tries WHERE dag = ?1) AND NOT EXISTS (SELECT 1 FROM ends WHERE dag = ?1)
        """
        execute(query, (dag,))
