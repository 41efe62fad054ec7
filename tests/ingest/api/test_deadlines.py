"""Deadlines and `fresh`, as the person on call meets them. The bridge starts at 08:00 UTC."""

from datetime import datetime

import pytest

from airvane.tools.doctor.dags import dag_findings
from tests.support.core import START, SimulatedBridge
from tests.support.pager import Pager

HOUR, DAY = 3600, 86400
BY_NINE = ["deadline: 10:00 Europe/Berlin"]
MISSED, RESOLVED = "WARNING DeadlineMissed report", "RESOLVED DeadlineMissed report"


@pytest.fixture
def watch(connect):
    async def start(rules="", **dag):
        api, bridge = await connect(more=rules and f"dags: [{rules}]")
        api.dag("report", **{"schedule": "@daily", "due_in": 20 * HOUR, "tags": BY_NINE} | dag)
        pager = Pager(bridge)
        await pager.run_for(6)
        return api, pager

    return start


async def later(pager, seconds):
    await pager.bridge.jump(seconds)
    await pager.run_for(8)


def on_time(pager, task_id=None):
    core = pager.bridge.core
    return core.detectors.deadlines.record(core.tracker.dags.get("prod", "report"), task_id).on_time(0)


async def test_a_late_run_pages_at_the_deadline_and_each_day_is_recorded_once(watch):
    api, pager = await watch()
    api.run("report", "r1", "running")
    await later(pager, HOUR - 60)
    assert not pager.sent

    await pager.run_for(40)
    assert (pager.sent, pager.last["run_id"]) == ([MISSED], "r1")
    assert pager.last["description"] == (
        "report had not succeeded by its deadline, 2027-01-15 10:00 Europe/Berlin. Its run is still running."
    )
    await pager.bridge.start_again()
    await pager.run_for(20)
    api.run("report", "r1", "success", took=HOUR + 28)
    await pager.run_for(15)
    assert (pager.sent, on_time(pager)) == ([MISSED, RESOLVED], (0, 1))

    api.dag("report", schedule="@daily", due_in=DAY + 20 * HOUR, tags=BY_NINE)
    await later(pager, 20 * HOUR)
    api.run("report", "r2", "success")
    await later(pager, 5 * HOUR)
    assert (pager.sent, on_time(pager)) == ([MISSED, RESOLVED], (1, 2))


@pytest.mark.slow
@pytest.mark.parametrize("due", ["2027-03-28T01:30Z", "2027-10-31T01:30Z"], ids=["never comes", "comes twice"])
async def test_a_time_that_the_clocks_skip_or_repeat_pages_once_and_never_early(connect, due):
    api, bridge = await connect(now=datetime.fromisoformat(due).timestamp() - START - 3 * HOUR)
    api.dag("report", tags=["deadline: 02:30 Europe/Berlin"])
    pager = Pager(bridge)
    await pager.run_for(6)
    await later(pager, 3 * HOUR - 60)
    assert not pager.sent

    await later(pager, 30)
    assert pager.sent == [MISSED]
    await later(pager, 2 * HOUR)
    assert on_time(pager) == (0, 1)


async def test_it_fires_when_no_run_exists_and_a_backfill_does_not_end_it(watch):
    api, pager = await watch(schedule="Asset", due_in=None)
    await later(pager, HOUR)
    api.run("report", "old", "success", run_type="backfill")
    await pager.run_for(15)

    assert pager.sent == [MISSED]
    assert pager.last["description"].endswith("It has no run for that deadline.")


async def test_a_success_while_the_bridge_was_down_meets_it(watch):
    api, pager = await watch()
    api.run("report", "r1", "running")
    await pager.run_for(16)
    await pager.bridge.start_again(down_for=2 * HOUR)
    api.run("report", "r1", "success", ago=1.5 * HOUR, took=HOUR / 2 + 16)
    await pager.run_for(25)

    assert (pager.sent, on_time(pager)) == ([], (1, 1))


@pytest.mark.parametrize("tags", [BY_NINE, ["deadline: 1h"]])
async def test_the_miss_of_a_run_that_has_paged_is_recorded_and_never_pages_during_the_repair(watch, tags):
    api, pager = await watch(tags=tags)
    api.fail("report")
    await pager.run_for(8)
    await later(pager, HOUR)
    assert on_time(pager) == (0, 1)

    api.run("report", "r1", "running", due=HOUR + 46)
    await pager.run_for(20)
    api.run("report", "r1", "success", took=20, due=HOUR + 66)
    await pager.run_for(20)
    assert (pager.sent, on_time(pager)) == (["WARNING DagFailed report", "RESOLVED DagFailed report"], (0, 1))


@pytest.mark.parametrize("deadline", [BY_NINE[0], "deadline: 1h"])
async def test_a_failure_that_has_not_paged_does_at_the_deadline(watch, deadline):
    api, pager = await watch(tags=[deadline, "alert_after: 3"])
    api.fail("report")
    await pager.run_for(8)
    await later(pager, HOUR)

    assert pager.sent == [MISSED]
    assert pager.last["description"].endswith("Its run has failed.")


@pytest.mark.slow
async def test_a_run_that_has_paged_as_missing_sends_no_miss_once_it_is_created(watch):
    api, pager = await watch(due_in=HOUR - 1200)
    for seconds in (HOUR - 1200, 600, 600):
        await later(pager, seconds)
    api.run("report", "r1", "running", due=1300)
    api.dag("report", schedule="@daily", due_in=DAY - 1300, tags=BY_NINE)
    for _ in range(2):
        await later(pager, 120)

    assert pager.sent == ["WARNING DagRunMissing report", "RESOLVED DagRunMissing report"]
    assert on_time(pager) == (0, 1)


@pytest.mark.slow
async def test_a_task_that_no_dag_has_is_named_by_doctor_the_dashboard_and_the_page(watch):
    rules = "{match: report, task: laod, deadline: '09:00 UTC'}, {match: '*', task: load, max_duration: 9h}"
    api, pager = await watch(tags=[], rules=rules + ", {match: other, task: tdiy, max_duration: 9h}")
    api.dag("other")
    api.define("report", "load")
    api.define("other", "tidy")
    for seconds in (600, 60, HOUR):
        await later(pager, seconds)

    found = [each.text.partition(".")[0] for each in dag_findings(await pager.bridge.core.diagnosis.report())]
    assert sorted(found) == [
        "No DAG that fits `match: other` has `task: tdiy`",
        "No DAG that fits `match: report` has `task: laod`",
    ]
    note = "The DAG has no task laod, so the whole run is held to that deadline."
    assert pager.last["description"].endswith(note)
    assert pager.bridge.scrape().select("airflow_delivery_due_timestamp_seconds")[0].labels["reason"].startswith(note)


@pytest.mark.slow
async def test_a_run_is_shown_as_missing_by_its_own_dags_threshold(watch):
    api, pager = await watch(tags=[], due_in=-10, rules="{match: report, thresholds: {run_overdue_for: 1h}}")
    api.dag("other", schedule="@daily", due_in=-10)
    for seconds in (60, 600):
        await later(pager, seconds)

    assert pager.sent == ["WARNING DagRunMissing other"]
    assert [each["dag_id"] for each in pager.bridge.series("airflow_dag_run_missing_seconds")] == ["other"]
    assert len(pager.bridge.series("airflow_dag_run_overdue_seconds")) == 2


async def test_a_late_run_that_then_fails_is_not_resolved(watch):
    api, pager = await watch()
    api.run("report", "r1", "running")
    await later(pager, HOUR)
    api.fail("report", took=HOUR + 28)
    await pager.run_for(20)

    assert pager.sent == [MISSED, "WARNING DagFailed report", "CLOSED DeadlineMissed report"]


async def test_to_take_a_deadline_away_is_no_recovery(watch):
    api, pager = await watch()
    await later(pager, HOUR)
    api.dag("report", schedule="@daily", due_in=DAY)
    await pager.run_for(25)

    assert pager.sent == [MISSED, "CLOSED DeadlineMissed report"]


async def test_each_quick_run_meets_its_deadline_once(watch):
    api, pager = await watch(tags=["deadline: 20s"])
    for number in range(14):
        api.run("report", f"r{number}", "success", took=1)
        await pager.run_for(3)
    await pager.run_for(6)

    assert (pager.sent, on_time(pager)) == ([], (14, 14))


@pytest.mark.parametrize("deadline", ["09:00 UTC", "1h"])
@pytest.mark.parametrize(
    ("states", "met"),
    [({-1: "success"}, True), ({-1: "running"}, False), ({0: "success", 1: "scheduled"}, False)],
    ids=["done", "running", "partly done"],
)
async def test_a_tasks_deadline_asks_nothing_of_the_rest_of_its_run(watch, deadline, states, met):
    api, pager = await watch(tags=[], rules=f"{{match: report, task: load, deadline: '{deadline}'}}")
    api.run("report", "r1", "running")
    for index, state in states.items():
        api.task("report", "r1", "load", state, map_index=index)
    await later(pager, HOUR)
    await pager.run_for(15)

    assert on_time(pager, "load") == (met, 1)
    assert [(each.alert, each.labels["task_id"]) for each in pager.messages] == [("AirflowDeadlineMissed", "load")] * (
        not met
    )


def test_the_metrics_alone_are_enough_for_a_deadline_by_the_clock(tmp_path):
    bridge = SimulatedBridge("dags: [{match: report, deadline: '09:00 UTC'}]", tmp_path)
    pager = Pager(bridge)
    bridge.send("dagrun.duration.success,dag_id=report:5000|ms")
    for seconds in (2, HOUR + 20, DAY):
        assert not pager.sent
        pager.skip(seconds)
    pager.wait(2)
    bridge.send("dagrun.duration.success,dag_id=report:5000|ms")
    pager.wait(10)
    bridge.close()

    assert pager.sent == [MISSED, RESOLVED]


@pytest.mark.parametrize("has_run", [True, False])
async def test_fresh_asks_for_a_success_that_often_even_with_no_run(watch, has_run):
    api, pager = await watch(schedule=None, due_in=None, tags=["fresh: 2h"])
    await later(pager, HOUR)
    if has_run:
        api.run("report", "r1", "success")
    await later(pager, HOUR * (1 + has_run) - 120)
    assert not pager.sent

    await pager.bridge.start_again()
    await later(pager, 120)
    assert pager.sent == ["WARNING DagStale report"]
    api.run("report", "r2", "success")
    await pager.run_for(15)
    assert pager.sent == ["WARNING DagStale report", "RESOLVED DagStale report"]
