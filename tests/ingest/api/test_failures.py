"""A failed run: what its page says, and how the API, the metrics and the plugin agree on it."""

from datetime import UTC, datetime

import pytest
from aiohttp import web

from airvane.model.event import Event
from airvane.model.recent_runs import distinct
from tests.support.core import SimulatedBridge

FAILED, SUCCEEDED = (f"dagrun.duration.{state},dag_id=orders:10000|ms" for state in ("failed", "success"))
ERROR = "ConnectionError: no route to postgres://***@warehouse/ledger"


@pytest.fixture
async def orders(connect, version):
    api, bridge = await connect(version)
    api.dag("orders", tags=["team: shop"])
    bridge.streaming = True
    await bridge.run_for(6)
    return api, bridge


def tell(bridge, kind, deployment="prod", **fields):
    at = datetime.fromtimestamp(bridge.core.clock.wall, UTC)
    bridge.core.plugin.receive(Event(kind=kind, at=at, deployment=deployment, dag_id="orders", **fields))


async def test_the_series_first_appears_with_the_first_failed_task_and_its_error(orders):
    api, bridge = orders
    api.task("orders", "r1", "clean_up", "failed", ago=1)
    api.task("orders", "r1", "load", "upstream_failed", ago=4)
    api.task("orders", "r1", "extract", "failed", ago=3, log="ledger", try_number=2, map_index=4)
    bridge.send(FAILED)
    await bridge.run_for(1)
    assert not bridge.failing()
    api.run("orders", "r1", "failed", ago=1)  # The datagram comes before the commit.
    await bridge.run_for(1)
    labels = bridge.failing()["orders"]
    assert labels.items() >= {"team": "shop", "task_id": "extract", "try_number": "2", "error": ERROR}.items()
    assert labels["data_interval"] == "2027-01-15 06:59 to 2027-01-15 07:59 UTC"
    ending = "&task_id=extract&tab=logs&map_index=4" if api.is_airflow_2 else "/tasks/extract/mapped/4?try_number=2"
    assert labels["log_url"].startswith(labels["run_url"].partition("&")[0])
    assert labels["log_url"].endswith(ending)
    await bridge.run_for(20)
    assert sum(count for path, count in api.requests.items() if "/extract/logs/" in path) == 1


async def test_a_slow_api_holds_a_failure_back_for_seconds_only(orders):
    api, bridge = orders
    api.fail("orders")
    bridge.send(FAILED)
    bridge.wait(6)
    assert bridge.failing()["orders"] == {"deployment": "prod", "dag_id": "orders", "team": "shop", "impact": "normal"}
    since = bridge.scrape().value("airflow_dag_failing_since_timestamp_seconds")
    await bridge.run_for(2)
    assert bridge.scrape().value("airflow_dag_failing_since_timestamp_seconds", error=ERROR) == since


async def test_with_the_api_down_the_stream_decides(orders):
    api, bridge = orders
    api.interfere = lambda _request: web.Response(status=503)
    await bridge.run_for(6)
    bridge.send(FAILED)
    assert bridge.failing()
    bridge.send(SUCCEEDED)
    assert not bridge.failing()


async def test_lost_datagrams_and_marks_end_in_the_true_state_and_count_nothing(orders):
    api, bridge = orders
    api.fail("orders", log="killed")
    await bridge.run_for(6)
    assert "killed by SIGKILL" in bridge.failing()["orders"]["error"]
    for state in ("success", "failed", "success"):
        api.mark_run("orders", "r1", state)
        await bridge.run_for(6)
        assert bool(bridge.failing()) == (state == "failed")
    await bridge.run_for(200)
    assert not bridge.failing()
    assert not bridge.scrape().total("airflow_dag_runs_total") + bridge.scrape().total("airflow_task_outcomes_total")


async def test_an_older_runs_success_does_not_clear_a_newer_runs_failure(orders):
    api, bridge = orders
    api.fail("orders", "today")
    await bridge.run_for(6)
    api.run("orders", "yesterday", "success", due=86400)
    bridge.send(SUCCEEDED)
    for _ in range(40):
        assert bridge.failing()["orders"]["run_id"] == "today"
        await bridge.run_for(1)
    api.run("orders", "tomorrow", "success")
    bridge.send(SUCCEEDED)
    await bridge.run_for(1)
    assert not bridge.failing()


async def test_a_scheduled_success_clears_a_manual_failure_with_a_later_logical_date(orders):
    api, bridge = orders
    api.fail("orders", run_type="manual")
    await bridge.run_for(20)
    api.run("orders", "r2", "success")
    await bridge.run_for(6)
    assert not bridge.failing()


async def test_a_late_report_of_a_failure_that_is_over_never_shows(orders):
    api, bridge = orders
    api.fail("orders", ago=30, changed=0)
    api.run("orders", "r2", "success")
    await bridge.run_for(20)
    bridge.send(FAILED)
    for _ in range(40):
        assert not bridge.failing()
        await bridge.run_for(1)


async def test_a_failure_of_a_dag_that_the_api_does_not_know_stands(orders):
    _, bridge = orders
    bridge.send("dagrun.duration.failed,dag_id=elsewhere:1|ms")
    await bridge.run_for(40)
    assert "elsewhere" in bridge.failing()


async def test_a_failure_that_is_committed_late_is_found_at_the_next_poll(orders):
    api, bridge = orders
    await bridge.run_for(30)
    api.fail("orders", ago=12)
    await bridge.run_for(6)
    assert "orders" in bridge.failing()


@pytest.mark.parametrize("status", [404, 500])
async def test_a_dag_that_airflow_cannot_load_still_pages_and_holds_up_no_other(connect, status):
    api, bridge = await connect()
    api.interfere = lambda request: web.Response(status=status) if "/dags/broken" in request.path else None
    for dag_id in ("broken", "sound"):
        api.dag(dag_id)
        api.task(dag_id, "r1", "retried", "success", try_number=2)
        api.fail(dag_id, ago=int(dag_id == "sound"))
    await bridge.run_for(2)
    for _ in range(9):
        assert "broken" in bridge.failing() or bridge.now < 10
        await bridge.run_for(10)
    assert bridge.failing()["sound"]["task_id"] == "extract"
    assert ("sound", "retried") in bridge.published("task", "dag_id", "task_id")
    assert all(dag.history_read for dag in bridge.core.tracker.dags)
    assert not bridge.series("airvane_api_refused_seconds")


async def test_a_run_with_no_failed_task_says_so(orders):
    api, bridge = orders
    api.run("orders", "r1", "failed")
    await bridge.run_for(6)
    assert bridge.failing()["orders"]["error"].startswith("No task failed: the run timed out")


async def test_a_lost_worker_is_found_in_the_audit_log(orders):
    api, bridge = orders
    api.fail("orders", log=None)
    api.note({"event": "heartbeat timeout", "dag_id": "orders", "task_id": "extract"})
    await bridge.run_for(16)
    assert "its worker was lost" in bridge.failing()["orders"]["error"]
    assert bridge.published("task", "killed") == [(True,)]


@pytest.mark.parametrize("ahead", [-7200, 40, 7200])
async def test_clocks_may_differ(connect, ahead):
    api, bridge = await connect(ahead=ahead)
    api.dag("orders", schedule="@hourly", due_in=600, tags=["deadline: 10m"])
    await bridge.run_for(6)
    api.fail("orders")
    api.run("orders", "r2", "running")
    bridge.send(FAILED)
    await bridge.run_for(90)
    scrape = bridge.scrape()
    assert bridge.failing()["orders"]["error"] == ERROR
    assert scrape.value("airflow_dag_open_run_seconds") == pytest.approx(85, abs=15)
    assert not scrape.select("airflow_dag_run_overdue_seconds") + scrape.select("airflow_dag_deadline_missed_seconds")
    api.run("orders", "r2", "success", took=90)
    await bridge.run_for(6)
    assert not bridge.failing()
    assert bridge.published("run", "state") == [("failed",), ("running",), ("success",)]


async def test_a_first_start_beside_old_failures_is_no_flood(connect):
    api, bridge = await connect()
    for number in range(200):
        api.dag(f"old{number}")
        api.fail(f"old{number}", ago=90 * 86400)
    api.dag("new")
    api.fail("new", ago=600)
    await bridge.run_for(90)
    assert set(bridge.failing()) == {"new"}
    assert len(bridge.scrape().select("airflow_dag_failed_earlier_timestamp_seconds")) == 200
    assert bridge.events == []
    api.fail("old7", "r2")
    await bridge.run_for(6)
    assert bridge.failing()["old7"]["error"] == ERROR


async def test_a_flood_reads_few_logs_and_the_critical_dags_first(connect):
    api, bridge = await connect()
    for number in range(300):
        api.dag(f"d{number}", tags=["impact:critical"] * (number == 150))
    await bridge.run_for(2)
    for dag_id in api.dags:
        api.fail(dag_id)
    await bridge.run_for(12)
    assert len(bridge.failing()) == 300
    assert bridge.failing()["d150"]["error"] == ERROR
    await bridge.run_for(48)
    assert sum(count for path, count in api.requests.items() if "/logs/" in path) <= 32


async def test_a_failure_put_right_while_the_bridge_was_down_never_shows(orders):
    api, bridge = orders
    await bridge.start_again(down_for=7200)
    api.fail("orders", ago=6000)
    api.run("orders", "r2", "success", ago=300)
    shown = []

    def scrape_meanwhile(_request):
        bridge.wait(1)
        shown.extend(bridge.failing())

    api.interfere = scrape_meanwhile
    await bridge.run_for(2)
    assert shown == []
    assert bridge.published("run", "state") == [("failed",), ("success",)]


async def test_each_run_is_measured_once_whoever_tells_of_it(orders):
    api, bridge = orders
    for number in range(3):
        api.run("orders", f"r{number}", "success")
        bridge.send(SUCCEEDED)
        tell(bridge, "run", run_id=f"r{number}", state="success", duration=10)
        await bridge.run_for(6)
    assert [
        (run.run_id, run.duration) for run in distinct(bridge.core.tracker.dags.get("prod", "orders").recent_runs())
    ] == [("r0", 10), ("r1", 10), ("r2", 10)]


async def test_the_plugins_error_spares_a_read_of_the_log(orders):
    api, bridge = orders
    tell(bridge, "task", run_id="r1", task_id="extract", try_number=1, state="failed", error="KeyError: 7\nmore")
    api.fail("orders")
    bridge.send(FAILED)
    await bridge.run_for(1)
    assert bridge.failing()["orders"]["error"] == "KeyError: 7 more"
    assert not [path for path in api.requests if "/logs/" in path]


def test_the_plugin_alone_explains_a_failure_and_a_notifier_override_words_it(tmp_path):
    bridge = SimulatedBridge("deployments: {prod: {}}", tmp_path)
    tell(bridge, "notice", about="task", run_id="r1", task_id="extract", severity="critical", summary="Call Ana")
    tell(bridge, "notice", about="task", run_id="r1", task_id="clean_up", severity="info")
    bridge.restart()
    for task_id in ("extract", "clean_up"):
        tell(bridge, "task", run_id="r1", task_id=task_id, try_number=1, state="failed", error=f"{task_id} broke")
        bridge.wait(1)
    bridge.send(FAILED)
    tell(bridge, "run", run_id="r1", state="failed", tags=("Team:Shop",), run_url="http://a/r1")
    bridge.wait(40)
    [sample] = bridge.scrape().select("airflow_dag_failing_since_timestamp_seconds")
    said = {"team": "shop", "error": "extract broke", "notice_severity": "critical", "notice_summary": "Call Ana"}
    assert sample.labels.items() >= said.items()
    bridge.send(SUCCEEDED)  # The plugin's report of this one is lost.
    bridge.wait(32)
    assert not bridge.scrape().select("airflow_dag_failing_since_timestamp_seconds")
    bridge.close()
