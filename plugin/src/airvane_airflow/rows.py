"""Watches Airflow change its own rows, which takes no query.

Missed SLAs and deadlines have no hook, and Airflow 3's hook for import errors names the file otherwise than its API.
"""

import functools
from collections.abc import Callable
from typing import Any

from airvane_airflow import events, settings
from airvane_airflow.notifier import AirvaneNotifier
from airvane_airflow.reporting import report
from airvane_airflow.safety import error_text, log, never_raising


@functools.cache
def watch() -> None:
    misses = ("missed SLAs", _watch_slas) if settings.is_airflow_2() else ("missed deadlines", _watch_deadlines)
    for what, start in (("import errors", _watch_import_errors), misses):
        try:
            from sqlalchemy.event import listen

            start(listen)
        except Exception as error:  # noqa: BLE001
            log.warning("Airvane's plugin does not report %s on this version of Airflow: %r", what, error)


def _watch_import_errors(listen: Callable[..., None]) -> None:
    from airflow.models import errors

    # The first is its name since 2.10.
    listen(getattr(errors, "ParseImportError", None) or errors.ImportError, "after_insert", _on_import_error)


def _watch_slas(listen: Callable[..., None]) -> None:
    from airflow.models.slamiss import SlaMiss

    listen(SlaMiss, "after_insert", _on_sla_miss)


def _watch_deadlines(listen: Callable[..., None]) -> None:
    from airflow.models.deadline import Deadline

    # Airflow 3.0 has neither, and no deadlines.
    if mark := next((name for name in ("missed", "callback_state") if hasattr(Deadline, name)), None):
        listen(getattr(Deadline, mark), "set", _on_deadline)


def _on_import_error(_mapper: object, _connection: object, import_error: object) -> None:
    with never_raising("an import error"):
        row = vars(import_error)
        error = error_text(row["stacktrace"])
        report({"kind": "import_error", "at": row["timestamp"], "file": row["filename"], "error": error})


def _on_sla_miss(_mapper: object, _connection: object, sla_miss: object) -> None:
    with never_raising("a missed SLA"):
        row = vars(sla_miss)
        ids = {"dag_id": row["dag_id"], "task_id": row["task_id"], "logical_date": row["execution_date"]}
        report({"kind": "sla_miss", "at": row["timestamp"], **ids})


def _on_deadline(deadline: object, value: object, *_: object) -> None:
    with never_raising("a missed deadline"):
        row = vars(deadline)
        # 3.4 marks the row as missed, and 3.1 marks its callback as queued.
        if value in (True, "queued") and row.get("dagrun") is not None:
            run = events.run_fields(vars(row["dagrun"]))
            _announce_notifier(row, run)
            report({"kind": "deadline_miss", "at": row["deadline_time"], **run})


def _announce_notifier(deadline: dict[str, Any], run: dict[str, object]) -> None:
    """The callback runs seconds from now, when the page may have gone out with another severity."""
    with never_raising("a deadline's notifier"):
        stored = deadline["_callback"]["__data__"] if "_callback" in deadline else vars(deadline["callback"])["data"]
        if stored["path"].endswith(f".{AirvaneNotifier.__name__}"):
            arguments = stored["kwargs"]
            AirvaneNotifier(arguments.get("severity"), arguments.get("summary")).announce("deadline_miss", run)
