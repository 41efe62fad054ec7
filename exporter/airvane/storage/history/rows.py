# ruff: noqa: S608 - the names in the statements are our own
"""Runs and tries as rows, and back. Addresses are not stored, since they follow from the deployment's link."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run, TaskTry

Row = Sequence[Any]

_RUN_FIELDS = [name for name in Run.__struct_fields__ if name not in {"deployment", "dag_id", "url"}]
_TRY_FIELDS = [name for name in TaskTry.__struct_fields__ if name not in {"deployment", "dag_id", "run_id", "log_url"}]
_DATES = ("logical_date", "data_interval_start", "data_interval_end")
# They are part of the primary key, which can hold no null.
_INDEXES = ("map_index", "iteration")
# What nearly every row has is stored as empty, which saves a twelfth of the file.
_USUAL = {"run_type": "scheduled", "pool": "default_pool", "queue": "default"}

IS_SCHEDULED = "coalesce(run_type IN ('', 'scheduled'), 0)"
RUN_COLUMNS = ", ".join(_RUN_FIELDS)
TRY_COLUMNS = ", ".join(_TRY_FIELDS)
PUT_RUN = f"REPLACE INTO runs (number, dag, run, at, {RUN_COLUMNS}) VALUES (?, ?, ?, ?{', ?' * len(_RUN_FIELDS)})"
PUT_TRY = f"REPLACE INTO tries (dag, run, {TRY_COLUMNS}) VALUES (?, ?{', ?' * len(_TRY_FIELDS)})"


def key(*ids: str) -> int:
    return int.from_bytes(hashlib.blake2b("\0".join(ids).encode(), digest_size=6).digest(), signed=True)


def run_row(run: Run) -> Row:
    """First comes the time by which it is listed: its end, or else the latest step that it has reached."""
    values = _values(run, _RUN_FIELDS)
    if run.run_id == _usual_id(run.run_type, run.logical_date):
        values[_RUN_FIELDS.index("run_id")] = ""
    at = run.ended or run.started or run.queued or run.as_of
    return at, *(value.timestamp() if isinstance(value, datetime) else value for value in values)


def run_from(deployment: str, dag_id: str, row: Row) -> Run:
    fields = _fields(_RUN_FIELDS, row)
    for name in _DATES:
        if fields[name] is not None:
            fields[name] = datetime.fromtimestamp(fields[name], UTC)
    if fields["run_id"] == "":
        fields["run_id"] = _usual_id(fields["run_type"], fields["logical_date"])
    fields["as_of"] = fields["as_of"] or fields["ended"] or 0.0
    return Run(deployment=deployment, dag_id=dag_id, **fields)


def _usual_id(run_type: str | None, logical_date: datetime | None) -> str:
    """The id that Airflow gives most runs. It is stored as empty, which saves a tenth of the file."""
    return f"{run_type}__{logical_date.astimezone(UTC).isoformat()}" if logical_date else ""


def unnamed_row(dag: int, end: RunEnd) -> Row:
    return dag, end.ended, "failed" if end.failed else "success", end.margin, end.duration


def try_row(task_try: TaskTry) -> Row:
    """It starts with the four values that tell the tries of one run apart."""
    values = _values(task_try, _TRY_FIELDS)
    values[1:3] = (-1 if index is None else index for index in values[1:3])
    return values


def try_from(deployment: str, dag_id: str, run_id: str, row: Row) -> TaskTry:
    fields = _fields(_TRY_FIELDS, row)
    fields |= {name: None for name in _INDEXES if fields[name] < 0}
    fields |= {name: bool(fields[name]) for name in ("error_from_plugin", "killed")}
    return TaskTry(deployment=deployment, dag_id=dag_id, run_id=run_id, **fields)


def _values(record: Run | TaskTry, names: list[str]) -> list[Any]:
    fields = {name: getattr(record, name) for name in names}
    fields |= {
        name: "" if fields[name] == usual else fields[name] or None for name, usual in _USUAL.items() if name in fields
    }
    return list(fields.values())


def _fields(names: list[str], row: Row) -> dict[str, Any]:
    fields = dict(zip(names, row, strict=True))
    return fields | {name: usual for name, usual in _USUAL.items() if fields.get(name) == ""}
