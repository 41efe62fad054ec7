"""/api/v1/runs, as a client sees it."""

import signal
import subprocess
from urllib.parse import quote

import pytest
import requests
import yarl
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from airvane.export.api import RunsApi
from airvane.model.api import ApiRecord, ApiState, OpenRuns
from airvane.model.recent_runs import RunEnd
from airvane.settings import Settings
from airvane.storage.history.file import FILE_NAME
from airvane.tracking.tracker import Tracker
from tests.support.bridge import running_bridge
from tests.support.history import DAY, NOW, OpenHistory, run, task_try


@pytest.fixture
def kept(tmp_path):
    opened = OpenHistory(tmp_path)
    yield opened
    opened.close()


@pytest.fixture
async def get(kept):
    application = web.Application()
    apis = {"prod": ApiState("prod", "https://airflow.example.com", has_login=True, record=ApiRecord(version="3.4.1"))}
    tracker = Tracker(kept.store, kept.history)
    tracker.configure(Settings())
    tracker.apis.update(apis)
    application.add_routes(RunsApi(kept.history, kept.clock, tracker).routes())
    async with TestClient(TestServer(application)) as client:

        async def get(rest="", status=200):
            response = await client.get(yarl.URL(f"/api/v1/runs{rest}", encoded=True))
            assert response.status == status
            return await response.json()

        get.tracker = tracker
        yield get


async def test_runs_are_listed_newest_first_with_and_without_ids(kept, get):
    kept.add(run("a", NOW - 100, "failed", error="Oops"), RunEnd(NOW, False, 30.0), run("too old", NOW - 36 * DAY))

    unnamed, named = (await get())["runs"]
    assert (unnamed["run_id"], unnamed["url"], unnamed["started_at"]) == (None, None, "2027-01-15T07:59:30Z")
    assert {name: value for name, value in named.items() if value is not None} == {
        "deployment": "prod",
        "dag_id": "etl",
        "run_id": "a",
        "state": "failed",
        "started_at": "2027-01-15T07:57:20Z",
        "ended_at": "2027-01-15T07:58:20Z",
        "duration_seconds": 60,
        "error": "Oops",
        "url": "https://airflow.example.com/dags/etl/runs/a",
    }


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", "edcba"),
        ("deployment=dev", "c"),
        ("dag_id=etl", "ecba"),
        ("deployment=prod&dag_id=etl", "eba"),
        ("state=failed", "db"),
        ("state=failed&dag_id=etl", "b"),
        ("state=success&deployment=prod", "a"),
        ("state=running", "e"),
        ("since=2027-01-15T07:59:00Z&until=2027-01-15T09:00:00%2B01:00", "dcb"),
        ("dag_id=%27%20OR%201", ""),
    ],
)
async def test_pages_give_each_chosen_run_once_even_of_those_that_ended_together(kept, get, query, expected):
    kept.add(run("a", NOW - 120), run("b", NOW - 60, "failed"))
    kept.history.flush()
    kept.add(run("c", NOW - 60, deployment="dev"), run("d", NOW - 60, "failed", dag_id="other"))
    kept.add(run("e", None, "running", as_of=NOW + 9, started=NOW))

    page = await get(f"?{query}&limit=1")
    found = page["runs"]
    while page["next_cursor"]:
        page = await get(f"?{query}&limit=1&cursor={page['next_cursor']}")
        found += page["runs"]
    assert "".join(each["run_id"] for each in found) == expected


async def test_a_run_shows_how_the_time_of_each_try_divides(kept, get):
    run_id = "manual/{a} +00:00%é"
    waits = {"scheduled": NOW - 100, "queued": NOW - 99, "started": NOW - 90}
    kept.add(
        run(run_id, None, "running", as_of=NOW),
        task_try(run_id, NOW, task_id="a plain", ended=NOW - 10, **waits),
        task_try(run_id, NOW, task_id="b resumed", deferred=NOW - 85, resumed=NOW - 15, ended=NOW - 10, **waits),
        task_try(run_id, NOW, "deferred", task_id="c deferred", deferred=NOW - 85, **waits),
        task_try(run_id, NOW, task_id="d deferred unseen", started=NOW - 90, resumed=NOW - 15, ended=NOW - 10),
        task_try(run_id, NOW, "queued", task_id="e queued", queued=NOW - 99),
        task_try(run_id, NOW, "upstream_failed", task_id="f never ran", ended=NOW - 10),
    )

    tries = (await get(f"/prod/etl/{quote(run_id, '')}"))["tries"]
    assert [[each[f"{name}_seconds"] for name in ("scheduled", "queued", "running", "deferred")] for each in tries] == [
        [1, 9, 80, 0],
        [1, 9, 10, 70],
        [1, 9, 5, 85],
        [None, None, None, None],
        [None, 99, None, None],
        [None, None, None, None],
    ]
    assert tries[0]["log_url"].endswith("/tasks/a%20plain?try_number=1")


@pytest.mark.parametrize(
    ("rest", "status", "says"),
    [
        ("?dag=etl", 400, "'dag' is not a parameter. They are deployment, dag_id,"),
        ("?state=failed&state=success", 400, "state is given twice"),
        ("?state=red", 400, "state must be one of queued, running, success, failed, and not 'red'"),
        ("?since=2027-01-15T07:00:00", 400, "since must be a time with a zone"),
        ("?until=yesterday", 400, "until must be a time with a zone"),
        ("?dag_id=", 400, "dag_id must be a DAG's id"),
        ("?limit=1001", 400, "limit must be from 1 to 1000"),
        ("?cursor=nan_1", 400, "cursor must be the next_cursor of an earlier page"),
        (f"?cursor=1_{2**70}", 400, "cursor must be"),
        ("/prod/etl/gone", 404, "The history has no run 'gone' of 'etl' in 'prod'"),
    ],
)
async def test_a_bad_request_is_told_why(get, rest, status, says):
    assert says in (await get(rest, status))["error"]


async def test_a_history_that_cannot_be_opened_is_an_error_and_not_an_empty_list(kept, get):
    (kept.folder / FILE_NAME).mkdir()

    assert (await get(status=503))["error"] == "The history cannot be read: unable to open database file."


def runs_of(bridge):
    return requests.get(f"{bridge.url}/api/v1/runs?dag_id=orders", timeout=30).json()["runs"]


def test_a_real_bridge_lists_a_run_that_only_statsd_reported_after_a_crash_and_from_a_backup(tmp_path):
    tar = ["tar", "--file", tmp_path / "airvane.tar", "--directory"]
    with running_bridge(tmp_path) as bridge:
        bridge.send("dagrun.duration.failed,dag_id=orders:60000|ms")
        bridge.scrape_when(lambda scrape: scrape.select("airflow_dag_failing_since_timestamp_seconds"), "the failure")
        bridge.stop(signal.SIGKILL)
        bridge.start()
        (listed,) = runs_of(bridge)
        subprocess.run([*tar, bridge.state_dir, "--create", "bridge"], check=False)
        bridge.stop()
        (bridge.state_dir / "bridge").rename(tmp_path / "moved")
        subprocess.run([*tar, bridge.state_dir, "--extract"], check=True)
        bridge.start()
        assert runs_of(bridge) == [listed]

    assert (listed["run_id"], listed["state"], listed["duration_seconds"]) == (None, "failed", 60)


async def test_a_run_that_was_deleted_while_open_is_not_listed_as_running_for_ever(kept, get):
    runs = [run(name, state="running", as_of=NOW - age) for name, age in {"gone": 300, "old": 200, "new": 9}.items()]
    kept.add(*runs)
    get.tracker.dags.mark_removed(get.tracker.dags.see("prod", "etl"))
    assert len((await get())["runs"]) == 3

    get.tracker.apis["prod"].open_runs = OpenRuns(NOW, {"etl": runs[1:2]})

    assert [each["run_id"] for each in (await get())["runs"]] == ["new", "old"]
