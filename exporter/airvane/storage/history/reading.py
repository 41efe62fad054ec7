"""The questions that are asked of the history. Pass each to `History.read`."""

import math
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from airvane.model.run import Run, TaskTry
from airvane.storage.history import rows
from airvane.storage.history.pruning import RUNS_WITH_TRIES

Place = tuple[float, int]
"""Where a run stands in the list."""


class RunFilter(NamedTuple):
    deployment: str | None = None
    dag_id: str | None = None
    dags: Sequence[int] | None = None
    """Only those with these keys."""
    state: str | None = None
    since: float = -math.inf
    until: float = math.inf
    """Runs are listed by their end, and open ones by their start. `until` itself is left out."""
    after: Place | None = None
    limit: int = 100


def list_runs(connection: sqlite3.Connection, selection: RunFilter) -> tuple[list[Run], Place | None]:
    """Newest first, and where the next page starts if there is one."""
    at, number = min((selection.until, 0), selection.after or (math.inf, 0))
    values = selection._asdict() | {"at": at, "number": number, "limit": selection.limit + 1}
    conditions = ["at >= :since", "at <= :at", "(at < :at OR number < :number)"]
    kind = "runs"
    if selection.state:
        conditions.append("state = :state")
        if selection.state != "success":
            kind = "others"
            conditions.append("state != 'success'")
    index = f"{kind}_by_time"
    chosen = [f"{name} = :{name}" for name in ("deployment", "dag_id") if values[name] is not None]
    if selection.dags is not None:
        values["dags"] = msgspec.json.encode(selection.dags).decode()
        chosen.append("dag IN (SELECT value FROM json_each(:dags))")
    if of_dags := " AND ".join(chosen):
        conditions.append(f"dag IN (SELECT dag FROM dags WHERE {of_dags})")  # noqa: S608 - our own names
        # To look up each DAG pays only if they are the smaller part.
        if not connection.execute(f"SELECT avg({of_dags}) > 0.5 FROM dags", values).fetchone()[0]:  # noqa: S608
            index = f"{kind}_by_dag"
    # The numbers come from an index alone, so that only the page's own rows are read.
    query = f"""
        SELECT at, number, deployment, dag_id, {rows.RUN_COLUMNS} FROM runs LEFT JOIN dags USING (dag) WHERE number IN (
            SELECT number FROM runs INDEXED BY {index}
            WHERE {" AND ".join(conditions)} ORDER BY at DESC, number DESC LIMIT :limit
        ) ORDER BY at DESC, number DESC
    """  # noqa: S608 - our own names
    found = connection.execute(query, values).fetchall()
    page = found[: selection.limit]
    # After a rescue, a DAG's ids may be missing until its next run.
    runs = [rows.run_from(row[2], row[3], row[4:]) for row in page if row[2] is not None]
    for run in runs:
        _add_error(connection, run)
    return runs, page[-1][:2] if len(found) > len(page) else None


class RunWithTries(msgspec.Struct):
    run: Run
    tries: list[TaskTry]


def find_run(connection: sqlite3.Connection, deployment: str, dag_id: str, run_id: str) -> RunWithTries | None:
    keys = rows.key(deployment, dag_id), rows.key(run_id)
    where = "WHERE dag = ? AND run = ?"
    found = connection.execute(f"SELECT {rows.RUN_COLUMNS} FROM runs {where}", keys).fetchone()  # noqa: S608
    if found is None:
        return None
    tries = connection.execute(f"SELECT {rows.TRY_COLUMNS} FROM tries {where}", keys)  # noqa: S608
    _add_error(connection, run := rows.run_from(deployment, dag_id, found))
    return RunWithTries(run, [rows.try_from(deployment, dag_id, run_id, row) for row in tries])


def _add_error(connection: sqlite3.Connection, run: Run) -> None:
    """Airflow gives a run no error of its own, so it gets that of its first task to fail."""
    if run.state == "failed" and run.run_id and not run.error:
        query = (
            "SELECT error FROM tries WHERE dag = ? AND run = ? AND state = 'failed' AND error NOT NULL ORDER BY ended"
        )
        found = connection.execute(query, (rows.key(run.deployment, run.dag_id), rows.key(run.run_id))).fetchone()
        run.error = found[0] if found else None


def next_with_tries(
    connection: sqlite3.Connection, deployment: str, dag_id: str, span: tuple[float, float], after: Place | None
) -> tuple[str, Place] | None:
    """The id and place of the next run whose tries are kept, of those that were due or open within that span.

    They come in the order that they were stored, since a run moves in the list when it ends or is cleared.
    """
    query = f"""
        SELECT at, number, {rows.RUN_COLUMNS} FROM runs INDEXED BY runs_by_dag
        WHERE dag = ?1 AND number > ?2 AND run IS NOT NULL
        AND at >= ?3 AND min(coalesce(due, at), coalesce(started, at)) < ?4
        AND (state != 'success' OR number IN (SELECT number FROM runs WHERE dag = ?1 ORDER BY at DESC LIMIT ?5))
        ORDER BY number LIMIT 1
    """  # noqa: S608 - our own names
    values = rows.key(deployment, dag_id), after[1] if after else 0, *span, RUNS_WITH_TRIES
    found = connection.execute(query, values).fetchone()
    return (rows.run_from(deployment, dag_id, found[2:]).run_id or "", found[:2]) if found else None
