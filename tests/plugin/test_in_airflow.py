"""The plugin in each real Airflow, with a Connection as its destination."""

import json
import shutil
from datetime import UTC, datetime

import msgspec
import psutil
import pytest

from airvane.model.event import Event
from airvane.tools.demo.installation import VERSIONS
from tests.plugin.recorder import HERE, PACKAGES, dag_files, recording
from tests.support.airflow import dag_file, running_airflow

pytestmark = [pytest.mark.airflow, pytest.mark.slow]

TOKEN, PASSWORD = "token-of-the-bridge", "hunter2-of-the-warehouse"
ONCE = {"orders": "success", "failing": "failed", "killed": "failed", "waiting": "success", "looping": "success"}
# Airflow 3.4 waits this long, and then as long again, for a task that someone has cleared.
OPTIONS = {"core": {"killed_task_cleanup_time": 5}}
DAGS = dag_files("unedited.py", "authored.py") | {
    "broken.py": "# an airflow dag\nimport no_such_module",
    "by_hand.py": dag_file("by_hand"),
    "checked.py": dag_file("checked", "from airvane_airflow import check_data; check_data('orders', loaded=0)"),
    "sleepy.py": dag_file("sleepy", "import time; time.sleep(600)", task_arguments="retry_delay=0"),
    "stuck.py": dag_file(
        "stuck",
        "import time; time.sleep(60)",
        dag_arguments="schedule='@once', dagrun_timeout=datetime.timedelta(seconds=1)",
    ),
}


@pytest.fixture(scope="module", params=VERSIONS)
def watched(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    with (
        recording() as recorder,
        running_airflow(folder, request.param, dags=DAGS, options=OPTIONS, packages=PACKAGES, components=[]) as airflow,
    ):
        (airflow.home.folder / "plugins").mkdir(exist_ok=True)
        shutil.copy(HERE / "query_probe.py", airflow.home.folder / "plugins")
        bridge = {"host": "127.0.0.1", "port": recorder.port, "password": TOKEN, "extra": {"deployment": "prod"}}
        connections = {"airvane_default": bridge, "warehouse": {"password": PASSWORD}}
        file = folder / "connections.json"
        file.write_text(json.dumps({name: {"conn_type": "generic", **rest} for name, rest in connections.items()}))
        airflow.cli("connections", "import", file)
        first, *others = airflow.home.needed_components
        airflow.start(first)  # On 3.x that is the API, without which these DAGs' first tasks would fail.
        airflow.start(*others, "triggerer")
        for dag_id, state in ONCE.items():
            airflow.until(lambda: recorder.find(kind="run", dag_id=dag_id, state=state), f"{dag_id}: {state}")  # noqa: B023
        yield airflow, recorder


@pytest.fixture
def airflow(watched):
    return watched[0]


@pytest.fixture
def recorder(watched):
    return watched[1]


def moment(value):
    parsed = datetime.fromisoformat(value)
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()


def logs(airflow, pattern="*.log"):
    return "".join(path.read_text() for path in airflow.home.folder.rglob(pattern) if path.is_file())


def test_a_run_is_reported_with_the_times_in_airflows_database(airflow, recorder):
    event = recorder.wait_for(kind="run", dag_id="orders", state="success")
    [row] = airflow.query("SELECT * FROM dag_run WHERE dag_id = 'orders'")

    assert [event["state"] for event in recorder.find(kind="run", dag_id="orders")] == ["running", "success"]
    assert {name: event[name] for name in ("deployment", "run_id", "run_type", "owner", "tags", "schedule")} == {
        "deployment": "prod",
        "run_id": row["run_id"],
        "run_type": "scheduled",
        "owner": "ana",
        "tags": ["daily", "team: finance"],
        "schedule": "@once",
    }
    for name, column in {"queued_at": "queued_at", "started_at": "start_date", "ended_at": "end_date"}.items():
        assert moment(event[name]) == moment(row[column])
    assert moment(event["logical_date"]) == moment(event["data_interval_start"]) == moment("2025-01-01")
    assert event["file"] == str(airflow.home.dags_folder / "unedited.py")
    assert event["run_url"].startswith(f"{airflow.url}/dags/orders/")
    assert recorder.find(kind="run", dag_id="orders")[0]["started_at"] == event["started_at"]


def test_retries_mapped_tasks_and_skips_are_each_reported_once(recorder):
    recorder.wait_for(task_id="nothing_to_do", state="skipped")
    recorder.wait_for(task_id="flaky", state="success")
    events = recorder.find(kind="task", dag_id="orders")

    assert sorted((it["task_id"], it.get("map_index"), it["try_number"], it["state"]) for it in events) == [
        ("flaky", None, 1, "retrying"),
        ("flaky", None, 1, "running"),
        ("flaky", None, 2, "running"),
        ("flaky", None, 2, "success"),
        ("load", 0, 1, "running"),
        ("load", 0, 1, "success"),
        ("load", 1, 1, "running"),
        ("load", 1, 1, "success"),
        ("nothing_to_do", None, 1, "running"),
        ("nothing_to_do", None, 1, "skipped"),
    ]


def test_a_try_carries_its_tasks_and_its_dags_fields(recorder):
    event = recorder.wait_for(task_id="flaky", state="retrying")
    wanted = {
        "error": "ConnectionError: the source is busy",
        "operator": "@task",
        "pool": "default_pool",
        "queue": "default",
        "owner": "ana",
        "email": ["ana@example.com"],
        "tags": ["daily", "team: finance"],
        "schedule": "@once",
        "run_type": "scheduled",
    }

    assert {name: event.get(name) for name in wanted} == wanted
    assert moment(event["logical_date"]) == moment(event["data_interval_end"]) == moment("2025-01-01")
    assert event["duration"] == pytest.approx(moment(event["ended_at"]) - moment(event["started_at"]))
    assert event["log_url"].startswith(event["run_url"])


def test_secrets_are_masked(airflow, recorder):
    event = recorder.wait_for(task_id="log_in", state="failed")

    assert event["error"] == "ValueError: the warehouse refused *** for données"
    assert PASSWORD not in json.dumps(recorder.events)
    assert set(recorder.requests) == {("/v1/events", f"Bearer {TOKEN}")}
    assert TOKEN not in logs(airflow)


def test_a_killed_try_is_marked_as_killed(recorder):
    event = recorder.wait_for(task_id="out_of_memory", try_number=1, state="retrying")

    assert event["killed"]
    assert event["error"].startswith("The task's process ")
    assert not recorder.wait_for(task_id="flaky", state="retrying").get("killed")


def test_a_task_that_ends_from_its_trigger_imports_and_succeeds(airflow, recorder):
    assert airflow.query("SELECT state FROM task_instance WHERE task_id = 'ends_in_trigger'") == [{"state": "success"}]
    assert not recorder.find(task_id="ends_in_trigger", state="success"), "it was meant to end with no worker"


def test_a_deferred_task_never_passes_off_its_last_leg_as_its_duration(airflow, recorder):
    event = recorder.wait_for(task_id="deferred", state="success")

    assert "duration" not in event if airflow.home.installation.version == "3.1.8" else event["duration"] >= 5


def test_iterations_of_a_loop_are_told_apart(airflow, recorder):
    iterations = [1, 2] if airflow.home.installation.version == "3.4.1" else [None]
    recorder.wait_for(task_id="refine.step", state="success")
    events = recorder.find(task_id="refine.step", state="success")

    assert [(event.get("iteration"), event.get("map_index")) for event in events] == [(it, None) for it in iterations]


def test_users_callbacks_run_as_before(airflow):
    marks = airflow.home.folder / "callbacks.txt"
    airflow.until(lambda: "run failed" in marks.read_text(), "the DAG's callback")

    assert sorted(marks.read_text().splitlines()) == ["run failed", "task failed", "task succeeded"]
    assert airflow.query("SELECT pid FROM task_instance WHERE task_id = 'join'") == [{"pid": None}]


def test_a_run_that_timed_out_says_so(recorder):
    assert "dagrun_timeout" in recorder.wait_for(kind="run", dag_id="stuck", state="failed")["error"]
    assert "error" not in recorder.wait_for(kind="run", dag_id="failing", state="failed")
    assert not recorder.find(kind="task", dag_id="stuck", state="failed")


def test_an_import_error_is_reported_once_under_airflows_name_for_its_file(airflow, recorder):
    event = recorder.wait_for(kind="import_error")

    assert airflow.query("SELECT filename FROM import_error") == [{"filename": event["file"]}]
    assert event["error"].endswith("No module named 'no_such_module'")
    assert recorder.find(kind="import_error") == [event]


def test_a_check_on_data_is_reported_and_may_fail_its_task(recorder):
    failure = recorder.wait_for(kind="task", task_id="count", state="failed")

    assert [(it["check"], it["state"], it["measured"]) for it in recorder.find(kind="data_check", task_id="count")] == [
        ("quiet day", "success", {"loaded": 0, "expected": 0}),
        ("orders", "failed", {"loaded": 0, "expected": 1200}),
    ]
    assert failure["error"].endswith("DataCheckFailed: orders: Loaded 0 of 1,200 rows")


def test_a_notifiers_severity_is_known_before_the_failure_and_its_wording_follows(recorder):
    recorder.wait_for(about="run", severity="critical", summary="worded ended by task_failure")
    recorder.wait_for(about="task", severity="warning", summary="count: orders: Loaded 0 of 1,200 rows", state="failed")
    events = recorder.find(dag_id="worded")
    first_failure = next(index for index, event in enumerate(events) if event.get("state") == "failed")

    assert {(it["about"], it["severity"]) for it in events[:first_failure] if it["kind"] == "notice"} == {
        ("run", "critical"),
        ("task", "warning"),
    }


def test_a_missed_sla_or_deadline_is_reported_with_its_notifier_override(airflow, recorder):
    if airflow.home.installation.is_airflow_2:
        kind, ids = "sla_miss", {"task_id": "dawdle", "logical_date": "2025-10-28T00:00:00+00:00"}
    else:
        kind, ids = "deadline_miss", {"run_id": airflow.trigger("late")}

    miss = recorder.wait_for(kind=kind, dag_id="late", **ids)
    recorder.wait_for(about=kind, dag_id="late", severity="info", summary="LATE is late", **ids)

    assert recorder.find(kind=kind, **ids) == [miss]
    if kind == "deadline_miss":
        assert recorder.events.index(recorder.find(about=kind, severity="info")[0]) < recorder.events.index(miss)


@pytest.mark.parametrize("state", ["success", "failed"])
def test_a_running_task_that_someone_marks_is_reported_in_no_other_state(airflow, recorder, state):
    if not airflow["api"].started:
        airflow.start("api")
    run_id = airflow.trigger("sleepy")
    recorder.wait_for(kind="task", run_id=run_id, state="running")
    [row] = airflow.query(f"SELECT pid FROM task_instance WHERE run_id = '{run_id}'")

    body = {"new_state": state} | ({"dry_run": False} if airflow.home.installation.is_airflow_2 else {})
    assert airflow.api("PATCH", f"/dags/sleepy/dagRuns/{run_id}/taskInstances/work", json=body).ok
    airflow.until(lambda: not psutil.pid_exists(row["pid"]), "the task's process to end")
    recorder.wait_for(kind="run", run_id=run_id, state=state)

    states = {(event["state"], event.get("killed")) for event in recorder.find(kind="task", run_id=run_id)}
    assert states == {("running", None), *([] if airflow.home.installation.is_airflow_2 else [(state, None)])}


def test_a_running_task_that_someone_clears_is_neither_failed_nor_killed(airflow, recorder):
    if not airflow["api"].started:
        airflow.start("api")
    run_id = airflow.trigger("sleepy")
    recorder.wait_for(kind="task", run_id=run_id, state="running")

    assert airflow.api("POST", f"/dags/sleepy/dagRuns/{run_id}/clear", json={"dry_run": False}).ok
    recorder.wait_for(kind="task", run_id=run_id, state="running", try_number=2)

    assert recorder.find(run_id=run_id, state="failed") == recorder.find(run_id=run_id, killed=True) == []


def test_airflow_tasks_test_reports_nothing(airflow, recorder):
    before = recorder.find(dag_id="by_hand")

    airflow.cli("tasks", "test", "by_hand", "work")

    assert recorder.find(dag_id="by_hand") == before


def test_airflow_lists_the_plugin_and_its_options(airflow):
    assert "airvane_airflow.listener" in airflow.cli("plugins", "--output", "json")
    assert "AIRFLOW__AIRVANE__CONN_ID" in airflow.cli("config", "list", "--section", "airvane", "--defaults")


def test_with_the_bridge_hanging_a_dag_succeeds_and_its_run_and_its_check_arrive_later(airflow, recorder):
    recorder.status = 503
    recorder.answering.clear()
    try:
        run_id = airflow.trigger("checked")
        assert airflow.wait_for_run(run_id) == "success"
        airflow.until(lambda: "Airvane has not sent 3 events" in logs(airflow, f"*{run_id}/*/*.log"), "a warning")
    finally:
        recorder.status = 200
        recorder.answering.set()

    recorder.wait_for(kind="run", run_id=run_id, state="success")
    recorder.wait_for(kind="data_check", run_id=run_id, state="failed", deployment="prod")


def test_no_hook_queries_airflows_database(airflow):
    noted = set((airflow.home.folder / "queries.txt").read_text().splitlines())

    assert {"on_dag_run_failed", "on_task_instance_failed", "after_insert", "query by airvane"} <= noted
    assert not [line for line in noted if line.startswith("query in")]


def test_no_hook_failed_and_every_event_is_one_that_the_bridge_reads(airflow, recorder):
    assert "Airvane could not" not in logs(airflow)
    assert msgspec.convert(recorder.events, list[Event])
    assert {name for event in recorder.events for name in event} <= set(Event.__struct_fields__)
