"""The questions behind the report. Each covers a small part, so that other readers get their turn."""

import math
import sqlite3
from collections.abc import Sequence
from copy import replace

import msgspec

from airvane.model.delivery import Candidate
from airvane.model.report import RunCounts
from airvane.storage.history.rows import IS_SCHEDULED

type Period = tuple[float, float]

_ENDED = """
FROM runs INDEXED BY runs_by_dag
WHERE dag = ?1 AND at >= ?2 AND at < ?3 AND state IN ('success', 'failed') AND run_type IS NOT 'backfill'
"""


def known_dags(connection: sqlite3.Connection) -> list[tuple[int, str, str]]:
    return connection.execute("SELECT dag, deployment, dag_id FROM dags WHERE dag_id IS NOT NULL").fetchall()


def first_run(connection: sqlite3.Connection) -> float:
    return connection.execute("SELECT min(at) FROM runs").fetchone()[0] or math.inf


def run_totals(connection: sqlite3.Connection, dags: Sequence[int], period: Period) -> dict[int, RunCounts]:
    """By the keys of those DAGs."""
    query = """
        SELECT value, (
            SELECT json_object('succeeded', count(*), 'timed', count(duration), 'seconds', total(duration))
            FROM runs INDEXED BY runs_by_dag WHERE dag = value AND at >= ?2 AND at < ?3 AND state = 'success'
        ), (
            SELECT count(*) FROM runs INDEXED BY others_by_dag
            WHERE state = 'failed' AND state != 'success' AND dag = value AND at >= ?2 AND at < ?3
        ) FROM json_each(?1)
    """
    found = connection.execute(query, (msgspec.json.encode(dags).decode(), *period))
    return {dag: replace(msgspec.json.decode(json, type=RunCounts), failed=failed) for dag, json, failed in found}


def ended_within(connection: sqlite3.Connection, dag: int, period: Period, seconds: float) -> tuple[int, int]:
    """How many runs ended, backfills aside, and how many of them succeeded so soon after they were wanted."""
    query = f"""
        SELECT count(wanted), count(*) FILTER (WHERE state = 'success' AND at <= wanted + ?4) FROM (
            SELECT at, state, iif({IS_SCHEDULED}, due, coalesce(run_after, started, due)) AS wanted {_ENDED}
        )
    """  # noqa: S608 - our own text
    runs, met = connection.execute(query, (dag, *period, seconds)).fetchone()
    return runs, met


def ended_runs(connection: sqlite3.Connection, dag: int, period: Period) -> list[Candidate]:
    query = f"""
        SELECT coalesce(due, at - coalesce(duration, 0)), {IS_SCHEDULED}, iif(state = 'success', at, NULL)
        {_ENDED}
    """
    found = connection.execute(query, (dag, *period))
    return [Candidate(None, due, bool(scheduled), success) for due, scheduled, success in found]


def retried(connection: sqlite3.Connection, period: Period) -> list[tuple[int, str, int]]:
    """For each task: how often it succeeded just after a try that was retried."""
    query = """
        SELECT dag, task_id, count(*) FROM tries AS later INDEXED BY later_successes
        WHERE try_number > 1 AND state = 'success' AND ended >= ? AND ended < ? AND EXISTS (
            SELECT 1 FROM tries WHERE (dag, run, task_id, map_index, iteration, try_number, state) = (
                later.dag, later.run, later.task_id, later.map_index, later.iteration, later.try_number - 1, 'retrying'
            )
        ) GROUP BY dag, task_id
    """
    return connection.execute(query, period).fetchall()


def successes(connection: sqlite3.Connection, dag: int, task_id: str, period: Period) -> int:
    query = (
        "SELECT count(*) FROM tries WHERE dag = ? AND task_id = ? AND state = 'success' AND ended >= ? AND ended < ?"
    )
    return int(connection.execute(query, (dag, task_id, *period)).fetchone()[0])
