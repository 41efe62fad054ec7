"""The task that this process runs."""

from typing import Any

task_instance: Any = None
held_errors: list[BaseException | str | None] = []
"""Failures that are reported as the process ends, when it is known whether the task will be retried."""


def is_test_mode(task_instance: object) -> bool:
    """Whether it is run by `airflow tasks test`, of which Airflow records nothing."""
    return bool(vars(task_instance).get("test_mode"))
