"""Turns Airflow's objects into events.

Database rows are read through `vars`, which holds only what is loaded: reading an attribute could run a query in the
scheduler's transaction.
"""

from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any
from urllib.parse import quote, urlencode

from airvane_airflow import settings
from airvane_airflow.destination import Event
from airvane_airflow.safety import error_text

_RUN_ERRORS = {
    "task_failure": None,
    "all_tasks_deadlocked": "No task could run: all were deadlocked",
    "timed_out": "The run took longer than its dagrun_timeout",
}
# How the scheduler's messages begin for a try that sent no heartbeat, and for one whose process is gone.
_NO_HEARTBEAT, _GONE = "{'DAG Id'", "Executor "
_SCHEDULES = {"OnceTimetable": "@once", "ContinuousTimetable": "@continuous", "AssetTriggeredTimetable": "Asset"}


def now() -> datetime:
    return datetime.now(timezone.utc)


def run_event(dag_run: Any, state: str, message: str) -> Event:
    run = vars(dag_run)
    dag = run.get("dag")
    started_at = run.get("start_date")
    ended_at = None if state == "running" else run.get("end_date") or now()
    event = {
        "kind": "run",
        "state": state,
        **run_fields(run),
        **_dag_fields(dag),
        **_times(run.get("queued_at"), started_at, ended_at),
        "owner": dag and ", ".join(sorted({task.owner for task in dag.task_dict.values()} - {None, ""})),
    }
    if state == "failed":
        # Before 3.4 a time-out comes with no message. So does a person's mark in 3.1's API server, which has no DAG.
        is_timeout = not message and _outlasted(dag, started_at, ended_at)
        event["error"] = _RUN_ERRORS.get("timed_out" if is_timeout else message, message)
    return event


def task_event(task_instance: Any, state: str, error: BaseException | str | None = None) -> Event:
    row = vars(task_instance)
    task = row.get("task")
    email = getattr(task, "email", None) or []
    event = {
        "kind": "task",
        "state": state,
        **task_fields(task_instance),
        **_dag_fields(dag_of(task_instance)),
        **_times(
            row.get("queued_dttm"),
            _start_of(task_instance),
            None if state == "running" else row.get("end_date") or now(),
        ),
        "host": row.get("hostname") or None,
        "map_length": getattr(_from_server(task_instance), "expanded_ti_count", None),
        "operator": row.get("custom_operator_name") or row.get("operator") or getattr(task, "operator_name", None),
        "pool": row.get("pool") or getattr(task, "pool", None),
        "queue": getattr(task, "queue", None) or row.get("queue"),
        "owner": getattr(task, "owner", None),
        "email": email.replace(",", " ").replace(";", " ").split() if isinstance(email, str) else [*map(str, email)],
    }
    if isinstance(error, str) and error.startswith((_NO_HEARTBEAT, _GONE)):
        event["killed"] = row.get("state") != "restarting"
        error = _cause_of_kill(error, row.get("hostname") or "its worker")
    if error is not None:
        event["error"] = error_text(error)
    return event


def run_fields(run: Mapping[str, Any]) -> Event:
    dag_id, run_id, run_type = run["dag_id"], run["run_id"], run.get("run_type")
    return {
        "dag_id": dag_id,
        "run_id": run_id,
        "run_type": getattr(run_type, "value", run_type),
        "logical_date": run.get("logical_date") or run.get("execution_date"),
        "data_interval_start": run.get("data_interval_start"),
        "data_interval_end": run.get("data_interval_end"),
        "run_url": _run_url(dag_id, run_id),
    }


def task_fields(task_instance: Any) -> Event:
    """Which try this is, and of which run."""
    row = vars(task_instance)
    run = getattr(_from_server(task_instance), "dag_run", None) or row.get("dag_run")
    map_index, iteration = _position(task_instance)
    return {
        **run_fields({**(vars(run) if run is not None else {}), "dag_id": row["dag_id"], "run_id": row["run_id"]}),
        "task_id": row["task_id"],
        "map_index": map_index,
        "iteration": iteration,
        # Before 2.10 the column's attribute is private.
        "try_number": row["try_number" if "try_number" in row else "_try_number"],
        "log_url": _log_url(row, map_index),
    }


def dag_of(task_instance: Any) -> Any:
    task = vars(task_instance).get("task")
    # Airflow 2 raises for a task that has no DAG.
    return task and (getattr(task, "_dag", None) or getattr(task, "dag", None))


def has_known_position(task_instance: Any) -> bool:
    """In a region of Airflow 3.4, only the task tells a map index from a loop's iteration."""
    row = vars(task_instance)
    return not _is_in_region(row) or row.get("task") is not None


def _cause_of_kill(message: str, host: str) -> str:
    """The scheduler's own message would fill a phone's screen before it came to the point."""
    if message.startswith(_NO_HEARTBEAT):
        return f"The task's process on {host} died or stopped sending heartbeats"
    _, _, from_executor = message.partition(" Extra info: ")
    what = "never started" if "state attribute is queued" in message else f"ended on {host} without reporting how"
    return f"The task's process {what}" + (f": {from_executor}" if from_executor else "")


def _from_server(task_instance: Any) -> Any:
    """What Airflow 3 tells a task's process as it starts."""
    return getattr(task_instance, "_ti_context_from_server", None)


def _is_in_region(row: Mapping[str, Any]) -> bool:
    return bool(getattr(row.get("region_id"), "int", 0))


def _position(task_instance: Any) -> tuple[int | None, int | None]:
    """Its map index, and its iteration of a loop."""
    row = vars(task_instance)
    index = row.get("map_index", row.get("region_index"))
    if "map_index" not in row and _is_in_region(row) and not row["task"].get_needs_expansion():
        return None, index
    loop = getattr(_from_server(task_instance), "loop", None)
    return (index if index is not None and index >= 0 else None), getattr(loop, "index", None)


def _start_of(task_instance: Any) -> datetime | None:
    server = _from_server(task_instance)
    # After a deferral, Airflow 3's start_date is when the task resumed. Only 3.4 also tells when it began.
    is_resumed = getattr(server, "next_method", None)
    start: datetime | None = (
        getattr(server, "start_date", None) if is_resumed else vars(task_instance).get("start_date")
    )
    return start


def _times(queued_at: datetime | None, started_at: datetime | None, ended_at: datetime | None) -> Event:
    return {
        "at": ended_at or started_at or now(),
        "queued_at": queued_at,
        "started_at": started_at,
        "ended_at": ended_at,
        "duration": max(0.0, ended_at.timestamp() - started_at.timestamp()) if started_at and ended_at else None,
    }


def _outlasted(dag: Any, started_at: datetime | None, ended_at: datetime | None) -> bool:
    timeout = getattr(dag, "dagrun_timeout", None)
    return bool(timeout and started_at and ended_at and ended_at >= started_at + timeout)


def _dag_fields(dag: Any) -> Event:
    if dag is None:
        return {}
    return {"tags": sorted(map(str, dag.tags or ())), "file": dag.fileloc, "schedule": _schedule(dag.timetable)}


def _schedule(timetable: Any) -> str | None:
    # In a task's process, Airflow 3.4's timetables have no summary.
    values = (getattr(timetable, name, None) for name in ("summary", "expression", "delta"))
    schedule = str(next(filter(None, values), _SCHEDULES.get(type(timetable).__name__)))
    return None if schedule == "None" else schedule


def _run_url(dag_id: str, run_id: str) -> str | None:
    if not settings.base_url():
        return None
    page = "grid?dag_run_id=" if settings.is_airflow_2() else "runs/"
    return f"{settings.base_url()}/dags/{quote(dag_id)}/{page}{quote(run_id, safe='')}"


def _log_url(row: Mapping[str, Any], map_index: int | None) -> str | None:
    run_url = _run_url(row["dag_id"], row["run_id"])
    if run_url is None:
        return None
    if settings.is_airflow_2():
        mapped = "" if map_index is None else f"&map_index={map_index}"
        return f"{run_url}&task_id={quote(row['task_id'])}{mapped}&tab=logs"
    mapped = "" if map_index is None else f"/mapped/{map_index}"
    query = {name: row[name] for name in ("region_id", "region_index") if _is_in_region(row)}
    return f"{run_url}/tasks/{quote(row['task_id'])}{mapped}?{urlencode({**query, 'try_number': row['try_number']})}"
