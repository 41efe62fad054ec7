"""Runs that hang, and DAGs that will not run, as the person on call meets them."""

import pytest

from tests.support.core import SimulatedBridge
from tests.support.pager import Pager

HOUR, DAY = 3600, 86400
CRITICAL = ["impact: critical"]


def succeed(api, dag_id, times, *, last, gap=DAY, took=60):
    for number in range(times):
        api.run(dag_id, f"past{number}", "success", ago=last + number * gap, took=took)


async def pages(bridge, seconds=18):
    pager = Pager(bridge)
    await pager.run_for(seconds)
    return pager


def said(pager):
    return {each.dag_id: (each.title, each.labels["description"]) for each in pager.messages}


async def test_a_hang_is_by_impact_names_its_task_and_ends_with_its_run(connect, version):
    api, bridge = await connect(version)
    for dag_id, ago, state in (("hung", 39 * 600, "up_for_reschedule"), ("slow", 1500, "running")):
        api.dag(dag_id, tags=CRITICAL)
        succeed(api, dag_id, 5, last=DAY, took=600)
        api.run(dag_id, "r", "running", ago=ago)
        api.task(dag_id, "r", "load", state, ago=ago - 300)
    pager = await pages(bridge)
    (hung, hung_text), (slow, slow_text) = said(pager)["hung"], said(pager)["slow"]
    assert (hung, slow, len(pager.sent)) == ("CRITICAL", "WARNING", 2)
    assert hung_text == (
        "A run of hung has been going for 6h30m, where 10m is usual. "
        "The task load is waiting between pokes (up_for_reschedule). It began 6h25m ago."
    )
    assert "The task load is running." in slow_text

    await bridge.start_again()
    await pager.run_for(45)
    api.run("hung", "r", "success", took=39 * 600 + 63)
    await pager.run_for(30)
    assert pager.sent[2:] == ["RESOLVED DagRunSlow hung"]


async def test_with_little_history_a_run_hangs_once_it_holds_up_the_next(connect, version):
    api, bridge = await connect(version)
    for dag_id, successes, ago, places in (
        ("hung", 4, 7 * DAY, 1),
        ("first_ever", 0, 7 * DAY, 1),
        ("next_not_due", 4, 5 * HOUR, 1),
        ("has_room", 4, 7 * DAY, 2),
    ):
        # At max_active_runs, Airflow 2 names no next run.
        due_in = HOUR if places > 1 else None if api.is_airflow_2 else DAY - ago
        api.dag(dag_id, schedule="@daily", due_in=due_in, max_active_runs=places)
        succeed(api, dag_id, successes, last=ago + DAY - 60)
        api.run(dag_id, "r", "running", ago=ago)
    api.dag("catching_up", schedule="@daily", due_in=None if api.is_airflow_2 else -8 * DAY, max_active_runs=1)
    api.run("catching_up", "r", "running", ago=1800, due=9 * DAY)
    api.dag("listed_before_its_run", schedule="@daily", due_in=-1800, max_active_runs=1)
    api.run("listed_before_its_run", "r", "running", ago=1800)
    pager = await pages(bridge)

    assert sorted(pager.sent) == ["WARNING DagRunSlow first_ever", "WARNING DagRunSlow hung"]
    assert "has been going for 7d and holds up the next run." in said(pager)["hung"][1]


async def test_a_run_that_stays_queued_pages_unless_it_waits_its_turn(connect, version):
    api, bridge = await connect(version)
    for dag_id in ("stuck", "behind_another", "its_turn_has_come", "paused"):
        places = 16 if dag_id == "stuck" else 1
        api.dag(dag_id, schedule="* * * * *", due_in=HOUR, max_active_runs=places, is_paused=dag_id == "paused")
        api.run(dag_id, "r", "queued", ago=20 * HOUR)
    succeed(api, "stuck", 6, last=10, gap=60, took=5)
    api.run("behind_another", "ahead", "running", ago=30, due=21 * HOUR)
    api.run("its_turn_has_come", "ahead", "success", due=21 * HOUR)
    pager = await pages(bridge, 80)

    assert pager.sent == ["WARNING DagRunSlow stuck"]
    assert "has been queued for 20h" in pager.last["description"]


async def test_a_dags_own_limits_take_the_place_of_the_defaults(connect):
    rules = """dags:
      - {match: task, task: load, max_duration: 10m}
      - {match: patient, thresholds: {slow_run_factor: 30}}
    """
    api, bridge = await connect(more=rules)
    tags = {"over": ["max_duration: 10m", *CRITICAL], "within": ["max_duration: 1h"], "task": [], "patient": []}
    for dag_id, own in tags.items():
        api.dag(dag_id, tags=own)
        succeed(api, dag_id, 5 * (dag_id in {"within", "patient"}), last=DAY)
        api.run(dag_id, "r", "running", ago=1200)
        api.task(dag_id, "r", "other", "running", ago=1100)
        api.task(dag_id, "r", "load", "deferred", ago=900)
    api.dag("ended_over", tags=["max_duration: 10m", *CRITICAL])
    pager = await pages(bridge, 3)
    api.run("ended_over", "r", "success", took=700)
    await pager.run_for(15)

    assert sorted(pager.sent) == [
        "CRITICAL DagRunSlow over",
        "WARNING DagRunSlow ended_over",
        "WARNING DagRunSlow task",
    ]
    assert "past its max_duration of 10m. The task load is deferred." in said(pager)["task"][1]


async def test_a_schedule_with_no_next_run_is_stale_unless_it_has_ended(connect, version):
    api, bridge = await connect(version)
    for dag_id, fields in {"stopped": {}, "ended": {"end_date": api.ago(3 * DAY)}, "listed_dates": {}}.items():
        api.dag(dag_id, schedule="3 events" if dag_id == "listed_dates" else "0 * * * *", **fields)
        succeed(api, dag_id, 3, last=3 * DAY, gap=HOUR)
    pager = await pages(bridge, 35)

    assert pager.sent == ["WARNING DagStale stopped"]
    assert "Airflow names no next run" in pager.last["description"]


async def test_a_dag_that_matters_pages_when_it_leaves_airflow(connect, version):
    api, bridge = await connect(version)
    tags = {"gone": CRITICAL, "due": ["deadline: 1h"], "plain": [], "retired": ["deadline: 1h"], "blip": CRITICAL}
    tags |= {"broken": ["deadline: 1h"], "broken_critical": CRITICAL}
    for dag_id, own in tags.items():
        api.dag(dag_id, tags=own, is_paused=dag_id == "retired", fileloc=f"/dags/{dag_id.partition('_')[0]}.py")
    api.dag("stays")
    pager = await pages(bridge, 3)
    api.import_errors = [
        api.real["import_error"] | {"filename": "/dags/broken.py" if api.is_airflow_2 else "broken.py"}
    ]
    for dag_id in tags:
        api.remove_dag(dag_id)
    await pager.run_for(30)
    api.dag("blip", tags=CRITICAL)
    await pager.run_for(15)
    await bridge.start_again()
    await bridge.jump(90)
    await pager.run_for(2)
    assert sorted(pager.sent) == [
        "CRITICAL DagRemoved broken_critical",
        "CRITICAL DagRemoved gone",
        "WARNING DagRemoved due",
    ]
    assert "Its file fails to import: " in said(pager)["broken_critical"][1]

    # The list may show a DAG only some time after its import error has gone.
    api.import_errors = []
    api.dag("gone", tags=CRITICAL)
    await pager.run_for(35)
    api.dag("broken")
    await bridge.jump(DAY)
    await pager.run_for(8)
    assert pager.sent[3] == "RESOLVED DagRemoved gone"
    assert sorted(pager.sent[4:]) == ["CLOSED DagRemoved broken_critical", "CLOSED DagRemoved due"]


async def test_dags_that_vanish_together_are_left_to_that_alert(connect):
    api, bridge = await connect()
    for number in range(8):
        api.dag(f"d{number}", tags=CRITICAL)
    pager = await pages(bridge, 20)
    for number in range(5):
        api.remove_dag(f"d{number}")
    await pager.run_for(160)

    assert bridge.scrape().value("airflow_dags_vanished") == 5
    assert not pager.sent


@pytest.mark.parametrize("line", ["dag.auto_paused,dag_id=orders:1|c", "dag.auto_paused:1|c|#dag_id:orders"])
def test_the_metrics_alone_tell_that_a_dag_paused_itself_until_it_runs_again(tmp_path, line):
    bridge = SimulatedBridge(folder=tmp_path)
    pager = Pager(bridge)
    bridge.send(line, "dagrun.duration.failed,dag_id=orders:5000|ms")
    pager.wait(3)
    bridge.restart()
    pager.skip(DAY)
    bridge.send("dagrun.duration.failed,dag_id=orders:5000|ms")
    pager.wait(10)
    bridge.close()

    assert [each for each in pager.sent if "Paused" in each] == [
        "WARNING DagPaused orders",
        "RESOLVED DagPaused orders",
    ]
