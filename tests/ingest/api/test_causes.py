"""What a page adds to a failure's error: its mapped indexes, whether the error is new, and whether the code changed."""

from datetime import UTC, datetime

import pytest

from airvane.model.event import Event
from airvane.model.fingerprint import common_errors, fingerprint
from tests.ingest.test_task_log import bash_log
from tests.support.core import SimulatedBridge
from tests.support.pager import Pager

THREE = "3 of 50 mapped tasks of load failed: indexes 4, 17 and 31."
NEW = "This error is new for the DAG, as far as Airvane has seen."
CHANGED, UNCHANGED = (f"The DAG's file has {what} since its last success." for what in ("changed", "not changed"))
BASH_FAILED = "AirflowException: Bash command failed. The command returned a non-zero exit code 1."


@pytest.fixture
async def orders(connect, version):
    api, bridge = await connect(version)
    api.dag("orders")
    bridge.streaming = True
    await bridge.run_for(6)
    return api, bridge


@pytest.fixture
def alone(tmp_path):
    """A bridge with the plugin and no API."""
    bridge = SimulatedBridge("deployments: {prod: {}}", tmp_path)
    yield bridge
    bridge.close()


def tell(bridge, kind, run_id, state, dag_id="orders", **fields):
    at = datetime.fromtimestamp(bridge.core.clock.wall, UTC)
    fields = {"task_id": "load", "try_number": 1} | fields if kind == "task" else fields
    event = Event(kind=kind, at=at, deployment="prod", dag_id=dag_id, run_id=run_id, state=state, **fields)
    bridge.core.plugin.receive(event)


def said(bridge, run_id):
    shown = bridge.core.tracker.causes.details(bridge.core.tracker.dags.get("prod", "orders"))
    return bridge.core.tracker.causes.sentences("prod", "orders", shown | {"run_id": run_id})


def details(bridge):
    return bridge.core.tracker.tasks.failing_task("prod", "orders", "extract").best_known.details


@pytest.mark.parametrize("run_state", ["failed", "running"])
async def test_the_api_counts_and_names_the_failed_indexes(orders, run_state):
    api, bridge = orders
    for index in range(50):
        api.task("orders", "r1", "load", "failed" if index in {4, 17, 31} else "scheduled", map_index=index)
    api.run("orders", "r1", run_state)
    await bridge.run_for(16)
    assert said(bridge, "r1") == [THREE]
    api.task("orders", "r1", "load", "success", map_index=17, try_number=2)
    await bridge.run_for(16)
    await bridge.start_again()
    assert said(bridge, "r1") == ["2 of 50 mapped tasks of load failed: indexes 4 and 31."]
    assert sum(count for path, count in api.requests.items() if path.endswith("listMapped")) == 1


@pytest.mark.parametrize(("length", "meanwhile"), [(50, THREE), (None, THREE.replace("50", "at least 32"))])
def test_the_plugin_counts_and_names_the_failed_indexes(alone, length, meanwhile):
    for index in range(50):
        tell(alone, "task", "r1", "failed" if index in {4, 17, 31} else "success", map_index=index, map_length=length)
        if index == 31:
            assert said(alone, "r1") == [meanwhile]
    tell(alone, "run", "r1", "failed")
    assert said(alone, "r1") == [THREE]


@pytest.mark.parametrize(("alert", "wait"), [("DagFailed", 3), ("TaskFailed", 70)])
def test_the_page_says_it_all(alone, alert, wait):
    for index in (4, 17, 31):
        log = bash_log("Copying", "cp: cannot stat 'a'")
        tell(alone, "task", "r1", "failed", map_index=index, map_length=50, error=BASH_FAILED, log=log)
    if alert == "DagFailed":
        tell(alone, "run", "r1", "failed")
    (pager := Pager(alone)).wait(wait)
    assert pager.sent == [f"WARNING {alert} orders"]
    assert pager.last["description"].endswith(f". {THREE} {NEW}")
    assert pager.last["excerpt"] == "Copying\ncp: cannot stat 'a'"


async def test_a_failure_that_a_success_follows_at_once_pages_with_its_cause(orders):
    api, bridge = orders
    api.fail("orders", ago=1)
    api.run("orders", "r2", "success")
    await (pager := Pager(bridge)).run_for(8)
    assert pager.messages[0].labels["error"].startswith("ConnectionError")


def test_a_surge_says_what_its_dags_share(alone):
    for number in range(43):
        error = f"ConnectionError: no route to warehouse:5432 for {'a' * number}" if number < 41 else None
        tell(alone, "task", "r1", "failed", dag_id=f"d{number}", error=error)
        tell(alone, "run", "r1", "failed", dag_id=f"d{number}")
    (pager := Pager(alone)).wait(5)
    [surge] = [each.labels["description"] for each in pager.messages if each.alert == "AirflowFailureSurge"]
    assert surge.endswith(". 41 DAGs: ConnectionError to warehouse:5432. The error is not known for 2 of them.")


def test_a_long_list_of_indexes_is_cut(alone):
    for index in range(40):
        tell(alone, "task", "r1", "failed", map_index=index, map_length=40)
    assert said(alone, "r1") == [
        "40 of 40 mapped tasks of load failed: indexes 0, 1, 2, 3, 4, 5, 6, 7, 8, 9 and 30 more."
    ]


def test_the_plugin_says_whether_the_error_is_new_and_the_code_has_changed(alone):
    def run(run_id, code_hash, error=None):
        alone.wait(1)
        tell(alone, "task", run_id, "running", code_hash=code_hash)
        alone.wait(1)
        for kind in ("task", "run"):
            tell(alone, kind, run_id, "failed" if error else "success", error=error, duration=2)
        return said(alone, run_id)

    run("r1", "a")
    assert run("r2", "a", "ValueError: row 17 of 2027-01-08 is bad") == [NEW, UNCHANGED]
    alone.restart()
    again = "Another run of the DAG had this error at 2027-01-15 08:00 UTC."
    assert run("r3", "b", "ValueError: row 3 of 2027-01-09 is bad") == [again, CHANGED]
    run("r4", "b")
    assert run("r5", "b", "KeyError: 'id'") == [NEW, UNCHANGED]
    assert run("r6", "b", BASH_FAILED) == [UNCHANGED]


@pytest.mark.parametrize(("code", "sentence"), [("old", "has not changed since 2027"), ("new", CHANGED)])
async def test_the_api_says_whether_the_code_has_changed(orders, code, sentence):
    api, bridge = orders
    api.sources["orders"] = "old"
    api.run("orders", "r1", "success")
    await bridge.run_for(30)
    api.sources["orders"] = code
    api.fail("orders", "r2")
    await bridge.run_for(6)
    new, of_code = said(bridge, "r2")
    assert new == NEW
    assert sentence in of_code
    assert sum(count for path, count in api.requests.items() if "dagSources" in path) == 2


async def test_the_plugins_log_gives_the_cause_and_is_in_no_document(orders):
    _, bridge = orders
    log = bash_log("Copying", "cp: cannot stat 'a'")
    tell(bridge, "task", "r1", "failed", task_id="extract", error=BASH_FAILED, log=log)
    found = {"error": "cp: cannot stat 'a'", "excerpt": "Copying\ncp: cannot stat 'a'"}
    assert details(bridge).items() >= found.items()
    assert bridge.published("task", "error", "log") == [(BASH_FAILED, None)]


async def test_the_api_finds_the_cause_where_the_plugin_found_no_log(orders):
    api, bridge = orders
    tell(bridge, "task", "r1", "failed", task_id="extract", error=BASH_FAILED)
    api.fail("orders", log=bash_log("A disk: no space left"))
    await bridge.run_for(16)
    assert details(bridge)["error"] == bridge.failing()["orders"]["error"] == "A disk: no space left"


async def test_a_failed_tasks_line_is_asked_about_at_once_and_a_flood_of_them_is_not(orders):
    api, bridge = orders
    line = "ti.finish,dag_id=orders,task_id=extract,state=failed:1|c"
    bridge.send(line)
    await bridge.run_for(1)
    api.task("orders", "r1", "extract", "failed", log="ledger")  # The datagram comes before the commit.
    await bridge.run_for(1)
    assert details(bridge)["error"].startswith("ConnectionError")
    api.requests.clear()
    for _ in range(60):
        bridge.send(line)
        await bridge.run_for(1)
    assert sum(count for path, count in api.requests.items() if path.endswith("~/taskInstances")) <= 20


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("No file for 2027-01-08T03:00:00+00:00", "No file for 2027-02-11T14:30:05.12+01:00", True),
        ("Late since Mon, 3 Jan 2027", "Late since Friday, 12 February 2027", True),
        ("Job 0b9c2f3e-aaaa-4c1d-9e2f-abcdefabcdef died", "Job 77e1d2c4-1b2a-4fff-8a10-0123456789ab died", True),
        ("Pod score-x7k2m9qa is gone", "Pod score-9zzt4bcd is gone", True),
        ("Run manual__2027-01-08_xYzAb has 12 rows", "Run scheduled__2027-01-09T00:00:00 has 3.5 rows", True),
        ("KeyError: 'amount'", "KeyError: 'price'", False),
        ("HTTPError: 404 Client Error", "HTTPError: 429 Client Error", False),
        ("OSError: cannot connect to db1:5432", "OSError: cannot connect to db2:5432", False),
    ],
)
def test_a_fingerprint_ignores_ids_numbers_and_dates(one, other, is_same):
    assert (fingerprint(one) == fingerprint(other)) == is_same


def test_the_errors_of_many_dags_are_grouped():
    errors = [f"ConnectionError: no route to postgres://***@warehouse:5432/{'a' * each}" for each in range(41)]
    errors += ["ValueError: row 3 is bad", "ValueError: row 4 is bad", "KeyError: 'id'", "", ""]
    assert common_errors(errors) == ["41 DAGs: ConnectionError to warehouse:5432", "2 DAGs: ValueError: row 3 is bad"]
