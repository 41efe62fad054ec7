"""The task that this process runs."""

from typing import Any

task_instance: Any = None


def is_test_mode(task_instance: object) -> bool:
    """Whether it is run by `airflow tasks test`, of which Airflow records nothing."""
    return bool(vars(task_instance).get("test_mode"))
