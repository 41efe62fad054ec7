"""What a task's process reads from its own disk: the end of its log, and its DAG's file."""

import hashlib
import logging
import os
from pathlib import Path
from typing import Any

from airvane_airflow import settings

# However JSON escapes it, the event stays within what the bridge takes.
_END_OF_LOG = 32 * 1024


def end_of_log(task_instance: Any) -> str | None:
    """Airflow has masked its secrets in it. The bridge finds the cause there, as it does in a log from the API."""
    path = _log_file_of_airflow_2() if settings.is_airflow_2() else _log_file_of_airflow_3(task_instance)
    if not (path and path.is_file()):
        return None
    with path.open("rb") as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - _END_OF_LOG))
        text = file.read(_END_OF_LOG).decode(errors="replace")
    return text.partition("\n")[2] if start else text


def code_hash(fileloc: str) -> str | None:
    """None for a DAG in a zip file."""
    path = Path(fileloc)
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16] if path.is_file() else None


def _log_file_of_airflow_2() -> Path | None:
    """While a task runs, its handler may have been moved to the root logger."""
    handlers = (*logging.getLogger("airflow.task").handlers, *logging.getLogger().handlers)
    names = (getattr(getattr(handler, "handler", None), "baseFilename", None) for handler in handlers)
    return next((Path(name) for name in names if name), None)


def _log_file_of_airflow_3(task_instance: Any) -> Path | None:
    """Only the supervisor, which writes it, is told its name."""
    import jinja2

    try:
        name = jinja2.Template(settings.log_filename_template()).render(ti=task_instance)
    except jinja2.TemplateError:
        return None
    return settings.log_folder() / str(name)
