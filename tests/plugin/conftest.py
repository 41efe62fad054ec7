import sys
from types import SimpleNamespace

import pytest

from airvane_airflow import current, reporting, safety, settings


@pytest.fixture(autouse=True)
def nothing_logged_yet(monkeypatch):
    monkeypatch.setattr(safety, "_warned_at", {})


@pytest.fixture
def reported(monkeypatch):
    """The events that the plugin would send, from an Airflow 3 whose masker knows one secret."""
    events = []
    masker = SimpleNamespace(redact=lambda text: text.replace("hunter2", "***"))
    monkeypatch.setitem(sys.modules, "airflow.sdk._shared.secrets_masker", masker)
    monkeypatch.setattr(settings, "is_airflow_2", lambda: False)
    monkeypatch.setattr(settings, "base_url", lambda: "https://airflow.example.com")
    monkeypatch.setattr(reporting.outbox, "put", events.append)
    monkeypatch.setattr(current, "task_instance", None)
    monkeypatch.setattr(current, "held_errors", [])
    return events


@pytest.fixture
def task_instance():
    dag = SimpleNamespace(dag_id="etl", tags=None, fileloc="etl.py", timetable=None, on_failure_callback=None)
    task = SimpleNamespace(dag=dag, on_failure_callback=None)
    ids = {"dag_id": "etl", "run_id": "manual__12:00+01/a", "task_id": "load", "map_index": -1, "try_number": 2}
    return SimpleNamespace(**ids, task=task, state="running")
