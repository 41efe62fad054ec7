"""A clock that is wrong, the bridge's or a worker's, hides no later failure and no later success."""

from datetime import UTC, datetime
from email.utils import formatdate

import pytest
from aiohttp import web

from tests.detectors.airflow import event, fact, run_end, tell
from tests.support.core import START
from tests.support.fake_api_bridge import polled_bridge
from tests.support.http_server import client_of

DAG, TASK, CHECK = (f"airflow_{kind}_failing_since_timestamp_seconds" for kind in ("dag", "task", "data_check"))
HOUR = 3600


def told_by_the_plugin(bridge, state, run_id):
    """From a machine with the same clock as the bridge's."""
    queued_at = datetime.fromtimestamp(START + bridge.now + bridge.clock_error - 30, UTC)
    tell(bridge, event(bridge, "run", state=state, run_id=run_id, queued_at=queued_at, ago=-bridge.clock_error))


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("source", ["metrics", "plugin"])
def test_a_failure_counts_after_the_bridges_clock_was_ahead_during_a_success(bridge, source, restarts):
    bridge.clock_error = 2 * HOUR
    bridge.wait(5)
    bridge.send(run_end("success")) if source == "metrics" else told_by_the_plugin(bridge, "success", "r1")
    bridge.wait(5)
    bridge.clock_error = 0
    if restarts:
        bridge.restart(down_for=10)
    bridge.wait(60)

    told_by_the_plugin(bridge, "failed", "r2")

    assert fact(bridge, DAG) == START + bridge.now
    assert bridge.scrape().value("airflow_dag_last_run_timestamp_seconds", state="success") < START + bridge.now


def test_a_success_counts_after_the_bridges_clock_was_ahead_during_a_failure(bridge):
    bridge.clock_error = 2 * HOUR
    bridge.send(run_end("failed"), "ti.finish,dag_id=stock,task_id=load,state=failed:1|c")
    bridge.wait(70)
    bridge.clock_error = 0
    bridge.wait(5)
    assert fact(bridge, DAG) == pytest.approx(START, abs=2)
    assert fact(bridge, TASK)

    bridge.send(run_end("success"))
    tell(bridge, event(bridge, "task", dag_id="stock", task_id="load", run_id="r2", state="success"))

    assert fact(bridge, DAG) is fact(bridge, TASK) is None


async def test_the_api_finds_a_failure_after_the_bridges_clock_was_ahead(tmp_path):
    async with polled_bridge(tmp_path) as (api, bridge):
        api.dag("orders")
        await bridge.run_for(10)
        bridge.clock_error = 2 * HOUR
        await bridge.run_for(80)
        api.run("orders", "r1", "success")
        await bridge.run_for(200)
        bridge.clock_error = 0
        await bridge.run_for(20)
        assert not bridge.failing()

        api.fail("orders", "r2")
        await bridge.run_for(8)
        assert bridge.failing()["orders"]["run_id"] == "r2"

        await bridge.run_for(20)
        api.run("orders", "r3", "success")
        await bridge.run_for(8)
        assert not bridge.failing()


def result(bridge, kind, state, run_id, ahead):
    return event(bridge, kind, state=state, run_id=run_id, task_id="load", check="rows", ago=-ahead)


@pytest.mark.parametrize(("kind", "name"), [("task", TASK), ("data_check", CHECK)])
@pytest.mark.parametrize(("first", "then"), [("success", "failed"), ("failed", "success")])
def test_what_a_worker_with_a_fast_clock_reports_hides_nothing_that_follows(bridge, kind, name, first, then):
    early = result(bridge, kind, first, "r1", ahead=HOUR)
    tell(bridge, early)
    bridge.wait(70)
    assert bool(fact(bridge, name)) == (first == "failed")

    tell(bridge, result(bridge, kind, then, "r2", ahead=0))
    bridge.restart()
    tell(bridge, early)  # The plugin sends a batch again if it got no answer.
    bridge.wait(70)

    assert bool(fact(bridge, name)) == (then == "failed")


@pytest.mark.parametrize("ahead", [-HOUR, HOUR])
async def test_the_date_of_a_post_corrects_a_workers_clock_either_way(bridge, ahead):
    tell(bridge, result(bridge, "data_check", "success", "r1", ahead=0))
    bridge.wait(60)
    application = web.Application()
    application.add_routes(bridge.core.plugin.routes())
    theirs = START + bridge.now + ahead
    failure = {"kind": "data_check", "dag_id": "orders", "task_id": "load", "check": "rows", "run_id": "r2"}
    failure |= {"state": "failed", "at": datetime.fromtimestamp(theirs - 20, UTC).isoformat()}

    async with client_of(application) as client:
        response = await client.post("/v1/events", json=[failure], headers={"Date": formatdate(theirs, usegmt=True)})
        assert await response.text() == '{"accepted": 1, "refused": []}'

    assert fact(bridge, CHECK) == pytest.approx(START + bridge.now - 20, abs=1)


@pytest.mark.parametrize(("first", "then"), [("success", "failed"), ("failed", "success")])
async def test_the_api_gives_the_tries_of_a_worker_with_a_fast_clock_in_order(tmp_path, first, then):
    async with polled_bridge(tmp_path) as (api, bridge):
        api.dag("orders")
        await bridge.run_for(10)
        api.task("orders", "r1", "load", first, ago=-HOUR, changed=0, queued_when=api.ago(7))
        await bridge.run_for(200)
        api.task("orders", "r2", "load", then)
        await bridge.run_for(200)

        assert bool(bridge.series(TASK)) == (then == "failed")
