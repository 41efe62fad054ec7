"""What a task's process adds from its own disk."""

import logging
from types import SimpleNamespace

import pytest

from airvane_airflow import listener, settings


@pytest.fixture
def log_file(monkeypatch, tmp_path):
    """Airflow 2 wraps a handler for the file."""
    path = tmp_path / "attempt=2.log"
    handler = SimpleNamespace(handler=SimpleNamespace(baseFilename=str(path)))
    monkeypatch.setattr(settings, "is_airflow_2", lambda: True)
    monkeypatch.setattr(logging.getLogger("airflow.task"), "handlers", [handler])
    return path


def run_and_fail(task_instance):
    listener.on_task_instance_running(task_instance)
    task_instance.state = "failed"
    listener.on_task_instance_failed(task_instance, ValueError("no"))


def test_a_failure_carries_whole_lines_from_the_end_of_its_log(reported, log_file, task_instance):
    log_file.write_text("".join(f"line {number}\n" for number in range(10_000)))
    run_and_fail(task_instance)
    log = reported[-1]["log"]
    assert log.startswith("line ")
    assert log.endswith("line 9999\n")
    assert 32_000 < len(log) <= 32 * 1024


def test_a_failure_with_no_log_is_reported_all_the_same(reported, log_file, task_instance):
    assert not log_file.exists()
    run_and_fail(task_instance)
    assert (reported[-1]["error"], reported[-1]["log"]) == ("ValueError: no", None)


def test_a_start_carries_a_hash_of_the_dags_file(reported, task_instance, tmp_path):
    task_instance.task.dag.fileloc = str(path := tmp_path / "etl.py")
    for code in ("a", "a", "b"):
        path.write_text(code)
        listener.on_task_instance_running(task_instance)
    first, same, other = (event["code_hash"] for event in reported)
    assert first == same != other
