"""The metrics report a backfill's success like any other, some time before the API says whose it was."""

import pytest

from tests.support.pager import Pager

RUN_SUCCEEDED = "dagrun.duration.success,dag_id=orders:10000|ms"
TASK_ENDED = "ti.finish,dag_id=orders,task_id=load,state={}:1|c".format


@pytest.fixture
def watch(connect):
    async def start(*tags):
        api, bridge = await connect(more="thresholds: {task_failed_for: 1s}")
        api.dag("orders", tags=tags)
        bridge.streaming, pager = True, Pager(bridge)
        await pager.run_for(6)
        return api, pager

    return start


async def poll(pager):
    """Each list is read once, some seconds after the metrics, as on a large fleet."""
    pager.wait(7)
    pager.bridge.leap(15)
    await pager.run_for(2)
    pager.wait(6)


@pytest.mark.parametrize(("tag", "alert"), [("fresh: 30m", "DagStale"), ("deadline: 08:30 UTC", "DeadlineMissed")])
async def test_only_a_current_run_s_success_resolves_a_late_dag(watch, tag, alert):
    api, pager = await watch(tag)
    pager.bridge.leap(1800)
    await poll(pager)

    api.run("orders", "backfill__1", "success", run_type="backfill")
    pager.bridge.send(RUN_SUCCEEDED)
    await poll(pager)
    assert pager.sent == [f"WARNING {alert} orders"]

    api.run("orders", "r", "success")
    pager.bridge.send(RUN_SUCCEEDED)
    await poll(pager)
    assert pager.sent[1:] == [f"RESOLVED {alert} orders"]


async def test_only_a_current_run_s_success_resolves_a_failed_task(watch):
    api, pager = await watch()
    api.task("orders", "r", "load", "failed")
    api.run("orders", "r", "success")
    pager.bridge.send(TASK_ENDED("failed"), RUN_SUCCEEDED)
    await poll(pager)

    api.task("orders", "backfill__1", "load", "success")
    pager.bridge.send(TASK_ENDED("success"))
    await poll(pager)
    assert pager.sent == ["WARNING TaskFailed orders"]

    api.task("orders", "next", "load", "success")
    pager.bridge.send(TASK_ENDED("success"))
    await poll(pager)
    assert pager.sent[1:] == ["RESOLVED TaskFailed orders"]
