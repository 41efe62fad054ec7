"""Incidents as the REST API tells of them."""

import pytest

from tests.support.fake_api_bridge import polled_bridge
from tests.support.pager import Pager

PAGED = "WARNING DagFailed orders"


@pytest.fixture
async def orders(tmp_path):
    async with polled_bridge(tmp_path) as (api, bridge):
        api.dag("orders")
        api.run("orders", "old", "failed", ago=300, due=400)
        api.run("orders", "mended", "success", ago=200, due=300)
        pager = Pager(bridge)
        await pager.run_for(8)
        yield api, pager


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda api: api.dag("orders", is_paused=True), "The DAG was paused."),
        (lambda api: api.remove_dag("orders"), "The DAG is no longer in Airflow, or its file fails to import."),
        (lambda api: api.mark_run("orders", "r1", "success"), "The run was marked as successful."),
    ],
    ids=["paused", "removed", "marked"],
)
async def test_an_ending_that_is_no_recovery_is_closed_with_its_reason(orders, act, reason):
    api, pager = orders
    api.fail("orders")
    await pager.run_for(20)
    act(api)
    await pager.run_for(90)

    assert (pager.sent, pager.last["ended"]) == ([PAGED, "CLOSED DagFailed orders"], reason)


async def test_a_failure_and_a_success_in_one_poll_page_but_those_from_before_the_first_start_do_not(orders):
    api, pager = orders
    assert not pager.sent

    api.fail("orders", ago=1)
    api.run("orders", "r2", "success", took=1)
    await pager.run_for(30)
    assert pager.sent == [PAGED, "RESOLVED DagFailed orders"]
    assert pager.last["ended"] == "A run has succeeded. 1 failed run has not been repaired."


async def test_a_dag_that_pauses_itself_keeps_its_page_and_a_mark_resolves_nothing(orders):
    api, pager = orders
    api.fail("orders")
    api.dag("orders", is_paused=True, max_consecutive_failed_dag_runs=1)
    await pager.run_for(30)
    assert sorted(pager.sent) == [PAGED, "WARNING DagPaused orders"]

    api.mark_run("orders", "r1", "success")
    await pager.run_for(60)
    assert sorted(pager.sent[2:]) == ["CLOSED DagFailed orders", "CLOSED DagPaused orders"]


async def test_a_failure_while_the_bridge_was_down_pages_though_the_metrics_first_tell_of_a_later_success(orders):
    api, pager = orders
    await pager.bridge.start_again(down_for=900)
    api.fail("orders", ago=600)
    api.run("orders", "r2", "success")
    pager.bridge.send("dagrun.duration.success,dag_id=orders:10000|ms")
    await pager.run_for(30)

    assert pager.sent == [PAGED, "RESOLVED DagFailed orders"]
