"""The commands of Airflow's own that unpause a DAG, or clear one run's failed tasks."""

import re
import shlex

_CLEARS_BY_RUN_ID_FROM = (3, 4)


def unpause_command(dag_id: str) -> str:
    return _command(["dags", "unpause"], dag_id)


def clear_command(dag_id: str, run_id: str | None, logical_date: str | None, version: str | None) -> str | None:
    """None where no command would keep to that one run."""
    if run_id and tuple(map(int, re.findall(r"\d+", version or "")[:2])) >= _CLEARS_BY_RUN_ID_FROM:
        return _command(["dags", "clear", "--only-failed", f"--run-id={run_id}"], dag_id)
    if logical_date:
        return _command(["tasks", "clear", "--only-failed", "-s", logical_date, "-e", logical_date], dag_id)
    return None


def _command(words: list[str], dag_id: str) -> str:
    return shlex.join(["airflow", *words, *["--"] * dag_id.startswith("-"), dag_id])
