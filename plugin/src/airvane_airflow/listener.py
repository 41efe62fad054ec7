"""Airflow's hooks. No argument has a default and none is `session`, so that they fit every version."""

from typing import Any

import pluggy

from airvane_airflow import current, events, notifier, rows, settings
from airvane_airflow.reporting import outbox, report
from airvane_airflow.safety import never_raising

hookimpl = pluggy.HookimplMarker("airflow")


@hookimpl
def on_starting(component: object) -> None:
    with never_raising("import errors, or missed SLAs and deadlines"):
        settings.base_url()
        if hasattr(component, "job_type"):
            rows.watch()


@hookimpl
def before_stopping() -> None:
    with never_raising("a skipped task"):
        task_instance, current.task_instance = current.task_instance, None
        # Airflow 2 has no hook for a task that skips itself.
        if task_instance is not None and settings.is_airflow_2() and vars(task_instance).get("state") == "skipped":
            _report_task(task_instance, "skipped")
    with never_raising("its last events"):
        outbox.flush()


@hookimpl
def on_dag_run_running(dag_run: object, msg: str) -> None:
    _report_run(dag_run, "running", msg)


@hookimpl
def on_dag_run_success(dag_run: object, msg: str) -> None:
    _report_run(dag_run, "success", msg)


@hookimpl
def on_dag_run_failed(dag_run: object, msg: str) -> None:
    _report_run(dag_run, "failed", msg)


@hookimpl
def on_task_instance_running(task_instance: object) -> None:
    current.task_instance = task_instance
    _report_task(task_instance, "running")
    with never_raising("a task's notifiers"):
        if not current.is_test_mode(task_instance):
            notifier.announce(task_instance)


@hookimpl
def on_task_instance_success(task_instance: object) -> None:
    _report_task(task_instance, "success")


@hookimpl
def on_task_instance_skipped(task_instance: object) -> None:
    _report_task(task_instance, "skipped")


@hookimpl
def on_task_instance_failed(task_instance: object, error: BaseException | str | None) -> None:
    with never_raising("a failed task"):
        will_retry = vars(task_instance).get("state") in ("up_for_retry", "restarting")
        _report_task(task_instance, "retrying" if will_retry else "failed", error)


def _report_run(dag_run: Any, state: str, message: str) -> None:
    with never_raising("a run"):
        report(events.run_event(dag_run, state, message))


def _report_task(task_instance: Any, state: str, error: BaseException | str | None = None) -> None:
    with never_raising("a task"):
        if events.has_known_position(task_instance) and not current.is_test_mode(task_instance):
            report(events.task_event(task_instance, state, error))
