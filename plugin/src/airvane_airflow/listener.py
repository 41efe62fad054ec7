"""Airflow's hooks. Each takes as few arguments as it can, and none has a default, for which pluggy passes no value."""

from collections.abc import Callable
from typing import Any

from airvane_airflow import current, events, notifier, rows, settings, task_files
from airvane_airflow.reporting import outbox, report
from airvane_airflow.safety import never_raising

_AFTER_FAILURE = {"failed": "failed", "up_for_retry": "retrying", "restarting": "retrying"}


def on_starting(component: object) -> None:
    with never_raising("import errors, or missed SLAs and deadlines"):
        settings.base_url()
        if hasattr(component, "job_type"):
            rows.watch()


def before_stopping() -> None:
    with never_raising("the end of a task"):
        task_instance, current.task_instance = current.task_instance, None
        held_errors, current.held_errors = current.held_errors, []
        if task_instance is not None and settings.is_airflow_2():
            state = vars(task_instance).get("state")
            # Airflow 2 has no hook for a task that skips itself.
            if state == "skipped":
                _report_task(task_instance, "skipped")
            elif held_errors and state in _AFTER_FAILURE:
                _report_task(task_instance, _AFTER_FAILURE[state], held_errors[0])
    with never_raising("its last events"):
        outbox.flush()


def on_dag_run_running(dag_run: object) -> None:
    _report_run(dag_run, "running")


def on_dag_run_success(dag_run: object) -> None:
    _report_run(dag_run, "success")


def on_dag_run_failed(dag_run: object, msg: str) -> None:
    _report_run(dag_run, "failed", msg)


def on_task_instance_running(task_instance: object) -> None:
    current.task_instance = task_instance
    _report_task(task_instance, "running")
    with never_raising("a task's notifiers"):
        if not current.is_test_mode(task_instance):
            notifier.announce(task_instance)


def on_task_instance_success(task_instance: object) -> None:
    _report_task(task_instance, "success")


def on_task_instance_skipped(task_instance: object) -> None:
    _report_task(task_instance, "skipped")


def on_task_instance_failed(task_instance: object, error: BaseException | str | None) -> None:
    with never_raising("a failed task"):
        state = vars(task_instance).get("state", "")
        if state in _AFTER_FAILURE or not settings.is_airflow_2():
            _report_task(task_instance, _AFTER_FAILURE.get(state, "failed"), error)
        elif task_instance is current.task_instance:
            # Airflow 2.9 calls this before it decides on a retry, and a try that will be retried must not page.
            current.held_errors.append(error)


HOOKS: dict[str, list[Callable[..., None]]] = {
    "on_starting": [on_starting],
    "before_stopping": [before_stopping],
    "on_dag_run_running": [on_dag_run_running],
    "on_dag_run_success": [on_dag_run_success],
    "on_dag_run_failed": [on_dag_run_failed, lambda dag_run: on_dag_run_failed(dag_run, "")],
    "on_task_instance_running": [on_task_instance_running],
    "on_task_instance_success": [on_task_instance_success],
    "on_task_instance_skipped": [on_task_instance_skipped],
    "on_task_instance_failed": [
        on_task_instance_failed,
        lambda task_instance: on_task_instance_failed(task_instance, None),
    ],
}
"""The forms of each hook, the fullest first. Airflow 2.9 gives no `error`."""


def _report_run(dag_run: Any, state: str, message: str = "") -> None:
    with never_raising("a run"):
        report(events.run_event(dag_run, state, message))


def _report_task(task_instance: Any, state: str, error: BaseException | str | None = None) -> None:
    with never_raising("a task"):
        if events.has_known_position(task_instance) and not current.is_test_mode(task_instance):
            event = events.task_event(task_instance, state, error)
            if task_instance is current.task_instance:
                with never_raising("a task's log or code"):
                    if state == "running" and event.get("file"):
                        event["code_hash"] = task_files.code_hash(str(event["file"]))
                    elif state in _AFTER_FAILURE.values():
                        event["log"] = task_files.end_of_log(task_instance)
            report(event)
