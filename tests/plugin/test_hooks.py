"""What the real Airflow is hard to provoke into, on stand-ins for its objects."""

import inspect
import sys
from types import ModuleType

import pytest

from airvane_airflow import AirvaneNotifier, listener, settings
from airvane_airflow.safety import LONGEST_TEXT

HOOKS = [form for forms in listener.HOOKS.values() for form in forms]


@pytest.mark.parametrize("hook", HOOKS, ids=lambda hook: hook.__name__)
def test_no_hook_raises_whatever_it_is_given(reported, hook):
    hook(*[object()] * len(inspect.signature(hook).parameters))

    assert reported == []


def test_a_hook_that_fails_for_every_run_logs_once(reported, caplog):
    for _ in range(3):
        listener.on_dag_run_success(object())

    assert len(caplog.records) == 1


@pytest.mark.parametrize(("decided", "state"), [("up_for_retry", "retrying"), ("failed", "failed")])
def test_a_failure_waits_until_airflow_2_has_decided_on_a_retry(reported, task_instance, monkeypatch, decided, state):
    monkeypatch.setattr(settings, "is_airflow_2", lambda: True)
    listener.on_task_instance_running(task_instance)

    listener.on_task_instance_failed(task_instance, ValueError("no"))
    task_instance.state = decided
    listener.before_stopping()

    assert [(it["state"], it.get("error")) for it in reported] == [("running", None), (state, "ValueError: no")]


def test_airflows_own_time_out_passes_through_a_hook(reported, task_instance):
    class TaskTimeout(BaseException):
        pass

    class Task:
        @property
        def email(self):
            raise TaskTimeout

    task_instance.task = Task()

    with pytest.raises(TaskTimeout):
        listener.on_task_instance_success(task_instance)


def test_a_secret_is_masked_before_a_long_error_is_cut(reported, task_instance):
    listener.on_task_instance_failed(task_instance, ValueError("hunter2" * 5000 + " at last"))

    error = reported[0]["error"]
    assert len(error) <= LONGEST_TEXT
    assert set(error.removeprefix("ValueError: ").removesuffix(" at last")) == set("*.\n")


@pytest.mark.parametrize("after", [" and so on", "\nand so on"])
def test_the_cut_never_keeps_a_value_without_its_name(reported, task_instance, after):
    for length in range(LONGEST_TEXT // 2 - 40, LONGEST_TEXT // 2):
        rest = (after * LONGEST_TEXT)[:length]
        listener.on_task_instance_failed(task_instance, f"{'word ' * LONGEST_TEXT}password: s3cret{rest}")

    assert all("password: s3cret" in it["error"] or "cret" not in it["error"] for it in reported)
    assert all("and so on" in it["error"] for it in reported)


def test_without_a_masker_an_error_is_withheld(reported, task_instance, monkeypatch):
    monkeypatch.delitem(sys.modules, "airflow.sdk._shared.secrets_masker")

    listener.on_task_instance_failed(task_instance, ValueError("hunter2"))

    assert "withheld" in reported[0]["error"]


def test_a_masker_that_has_changed_loses_the_error_and_not_the_failure(reported, task_instance, monkeypatch):
    monkeypatch.setitem(sys.modules, "airflow._shared.secrets_masker", ModuleType("changed"))

    listener.on_task_instance_failed(task_instance, ValueError("hunter2"))

    assert "withheld" in reported[0]["error"]


def test_an_error_that_cannot_be_printed_is_still_a_failure(reported, task_instance):
    class Unprintable(Exception):
        def __str__(self):
            raise RuntimeError

    listener.on_task_instance_failed(task_instance, Unprintable())

    assert reported[0]["state"] == "failed"
    assert "Unprintable" in reported[0]["error"]


@pytest.mark.parametrize(
    ("state", "wanted"),
    [("failed", ("failed", True)), ("up_for_retry", ("retrying", True)), ("restarting", ("retrying", False))],
)
def test_a_lost_heartbeat_is_a_kill_unless_someone_cleared_the_task(reported, task_instance, state, wanted):
    task_instance.state, task_instance.task = state, None

    listener.on_task_instance_failed(task_instance, "{'DAG Id': 'etl', 'Task Id': 'load'}")

    assert (reported[0]["state"], reported[0]["killed"]) == wanted


@pytest.mark.parametrize(
    ("was", "extra", "error"),
    [
        ("running", "", "The task's process ended on worker-1 without reporting how"),
        ("queued", " Extra info: no such image hunter2", "The task's process never started: no such image ***"),
    ],
)
def test_the_executors_word_on_a_task_comes_to_the_point(reported, task_instance, was, extra, error):
    task_instance.state, task_instance.hostname = "failed", "worker-1"

    listener.on_task_instance_failed(
        task_instance,
        "Executor LocalExecutor(parallelism=32) reported that the task instance <TaskInstance: etl.load> finished with "
        f"state failed, but the task instance's state attribute is {was}. Learn more: https://example.com{extra}",
    )

    assert (reported[0]["error"], reported[0]["killed"]) == (error, True)


def test_ids_stay_text_in_a_link(reported, task_instance):
    task_instance.map_index = 0

    listener.on_task_instance_success(task_instance)

    assert reported[0]["log_url"] == (
        "https://airflow.example.com/dags/etl/runs/manual__12%3A00%2B01%2Fa/tasks/load/mapped/0?try_number=2"
    )


@pytest.mark.parametrize(
    ("summary", "announced"),
    [
        ("Orders are missing", "Orders are missing"),
        ("{{ dag_id }} in {{run_id}}", "etl in manual__12:00+01/a"),
        ("{{ ti.xcom_pull('count') }} rows", None),
        ("{% if reason %}late{% endif %}", None),
    ],
)
def test_as_a_task_starts_its_dags_notifier_is_announced_and_no_template_is_run(
    reported, task_instance, summary, announced
):
    task_instance.task.dag.on_failure_callback = [print, AirvaneNotifier(" Critical", summary)]

    listener.on_task_instance_running(task_instance)

    override = reported[1]
    assert (override["about"], override["severity"], override["summary"]) == ("run", "critical", announced)
    assert "task_id" not in override


def test_a_notifier_never_raises_once_it_is_made(reported, caplog):
    AirvaneNotifier("info")({})

    assert "Airvane could not report a notifier override" in caplog.text


def test_an_unknown_severity_is_refused_with_the_choices():
    with pytest.raises(ValueError, match="critical, warning or info, not 'urgent'"):
        AirvaneNotifier("urgent")
