"""The questions behind the report. Each covers a small part, so that other readers get their turn."""

import math
import sqlite3
from collections.abc import Sequence
from copy import replace
from itertools import pairwise

import msgspec

from airvane.model.delivery import Candidate
from airvane.model.report import RunCounts

type Period = tuple[float, float]

# Keys of DAGs are signed numbers of 48 bits.
KEY_RANGES = list(pairwise(range(-(2**47), 2**47 + 1, 2**43)))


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


def ended_runs(connection: sqlite3.Connection, dag: int, period: Period) -> list[tuple[float, float | None, Candidate]]:
    """All but backfills: each with its end, and the time from which a deadline that is a duration counts."""
    query = """
        SELECT at, iif(run_type = 'scheduled', due, coalesce(run_after, started, due)),
            coalesce(due, at - coalesce(duration, 0)), run_type IS 'scheduled', iif(state = 'success', at, NULL)
        FROM runs INDEXED BY runs_by_dag
        WHERE dag = ? AND at >= ? AND at < ? AND state IN ('success', 'failed') AND run_type IS NOT 'backfill'
    """
    found = connection.execute(query, (dag, *period))
    return [(at, start, Candidate(None, due, bool(scheduled), success)) for at, start, due, scheduled, success in found]


def retried(connection: sqlite3.Connection, keys: tuple[int, int], period: Period) -> list[tuple[int, str, int]]:
    """For each task: how often it succeeded just after a try that was retried."""
    query = """
        SELECT dag, task_id, count(*) FROM tries AS later
        WHERE dag >= ? AND dag < ? AND try_number > 1 AND state = 'success' AND ended >= ? AND ended < ? AND EXISTS (
            SELECT 1 FROM tries WHERE (dag, run, task_id, map_index, iteration, try_number, state) = (
                later.dag, later.run, later.task_id, later.map_index, later.iteration, later.try_number - 1, 'retrying'
            )
        ) GROUP BY dag, task_id
    """
    return connection.execute(query, (*keys, *period)).fetchall()


def successes(connection: sqlite3.Connection, dag: int, task_id: str, period: Period) -> int:
    query = (
        "SELECT count(*) FROM tries WHERE dag = ? AND task_id = ? AND state = 'success' AND ended >= ? AND ended < ?"
    )
    return int(connection.execute(query, (dag, task_id, *period)).fetchone()[0])
