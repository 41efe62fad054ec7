"""A large fleet is polled less while the metrics or the plugin report every end, and no page is worse for it."""

from datetime import UTC, datetime

import pytest

from airvane.ingest.api import inventory, quiet
from airvane.model.event import Event
from tests.support.pager import Pager

IN_A_ROW = 3
LISTS = ("runs", "open_runs", "tasks", "open_tasks", "audit_log", "import_errors")
USUAL = {"runs": 12, "open_runs": 4, "tasks": 4, "open_tasks": 4, "audit_log": 4, "import_errors": 2}
QUIET = {"runs": 2, "open_runs": 2, "tasks": 2, "open_tasks": 1, "audit_log": 2, "import_errors": 0}


@pytest.fixture(autouse=True)
def _few_are_many(monkeypatch):
    monkeypatch.setattr(quiet, "_LARGE_FROM", 2)
    monkeypatch.setattr(quiet, "_IN_A_ROW", IN_A_ROW)


def run_ended(dag_id, state):
    return f"dagrun.duration.{state},dag_id={dag_id}:10000|ms"


def try_ended(dag_id, task_id, state):
    return f"ti.finish,dag_id={dag_id},task_id={task_id},state={state}:1|c"


def post(bridge, kind, **fields):
    at = datetime.fromtimestamp(bridge.core.clock.wall, UTC)
    bridge.core.plugin.receive(Event(kind=kind, at=at, deployment="prod", ended_at=at, **fields))


def succeed(api, bridge, dag_id, told_by):
    run_id = f"at{bridge.now}"
    api.run(dag_id, run_id, "success")
    api.task(dag_id, run_id, "work", "success")
    if told_by in {"metrics", "scheduler"}:
        bridge.send(run_ended(dag_id, "success"))
    if told_by == "metrics":
        bridge.send(try_ended(dag_id, "work", "success"))
    if told_by == "plugin":
        post(bridge, "task", dag_id=dag_id, run_id=run_id, task_id="work", try_number=1, state="success")
        post(bridge, "run", dag_id=dag_id, run_id=run_id, state="success")


def jobs(bridge):
    return {job.resource: job for job in bridge.core.pollers.by_deployment["prod"].jobs}


async def polls(bridge, seconds=60):
    counts = dict.fromkeys(LISTS, 0)
    for _ in range(seconds):
        before = {name: job.ran_at for name, job in jobs(bridge).items()}
        await bridge.run_for(1)
        for name in LISTS:
            counts[name] += jobs(bridge)[name].ran_at != before[name]
    return counts


async def fleet(connect, version="3.4.1", *, told_by="metrics", tags=(), more=""):
    """Each list has just been polled, so whatever happens next has the longest wait."""
    api, bridge = await connect(version, more=more)
    api.dag("orders", tags=tags)
    for number in range(IN_A_ROW):
        api.dag(f"d{number}")
    bridge.streaming = told_by not in {"plugin", None}
    await bridge.run_for(3)
    for dag in bridge.core.tracker.dags:
        dag.history_read = True
    for number in range(IN_A_ROW):
        succeed(api, bridge, f"d{number}", told_by)
    for _ in range(2):
        bridge.leap(4)
        await bridge.run_for(1)
        for job in jobs(bridge).values():
            job.want_now(0)
    await bridge.run_for(2)
    return api, bridge


@pytest.mark.parametrize(
    ("version", "told_by", "as_usual"),
    [
        ("3.4.1", "metrics", ()),
        ("2.11.2", "metrics", ()),
        ("3.4.1", "plugin", ("open_tasks",)),
        ("3.4.1", "scheduler", ("tasks", "open_tasks")),
        ("3.4.1", "heartbeats", LISTS),
        ("3.4.1", None, LISTS),
    ],
)
async def test_only_the_lists_whose_ends_are_reported_are_polled_less(connect, version, told_by, as_usual):
    _, bridge = await fleet(connect, version, told_by=told_by)

    assert await polls(bridge) == QUIET | {name: USUAL[name] for name in as_usual}


async def test_a_small_fleet_keeps_the_usual_pace(connect, monkeypatch):
    monkeypatch.setattr(quiet, "_LARGE_FROM", IN_A_ROW + 2)
    _, bridge = await fleet(connect)

    assert await polls(bridge) == USUAL


async def test_tries_keep_the_usual_pace_where_airflow_forgets_earlier_ones(connect):
    _, bridge = await fleet(connect, "2.11.2")
    bridge.core.tracker.api("prod").record.version = "2.9.3"

    assert await polls(bridge) == QUIET | {"tasks": 4, "open_tasks": 4}


async def test_the_usual_pace_is_back_once_the_metrics_stop(connect):
    _, bridge = await fleet(connect)
    bridge.streaming = False
    await bridge.run_for(16)

    assert await polls(bridge) == USUAL


async def test_a_reported_failure_pages_at_once_with_its_cause(connect, version):
    api, bridge = await fleet(connect, version)
    pager = Pager(bridge)
    api.fail("orders")
    bridge.send(run_ended("orders", "failed"))

    await pager.run_for(2)

    assert pager.sent == ["WARNING DagFailed orders"]
    assert (pager.last["task_id"], pager.last["error"].partition(":")[0]) == ("extract", "ConnectionError")


async def test_no_second_reading_comes_before_a_reported_failure(connect):
    api, bridge = await fleet(connect)
    bridge.leap(60)
    asked = []
    api.interfere = lambda request: asked.append(request.query) if request.path.endswith("~/dagRuns") else None
    api.fail("orders")
    bridge.send(run_ended("orders", "failed"))

    await bridge.run_for(1)

    assert bridge.published("run", "dag_id", "state")[-1] == ("orders", "failed")
    assert not any("updated_at_lte" in query for query in asked)


async def test_a_failure_whose_datagram_was_lost_pages_within_35_s_and_ends_the_trust(connect):
    api, bridge = await fleet(connect)
    pager = Pager(bridge)
    api.fail("orders")

    await pager.run_for(35)

    assert pager.sent == ["WARNING DagFailed orders"]
    assert pager.last["task_id"] == "extract"
    assert await polls(bridge) == USUAL

    for number in range(IN_A_ROW):
        succeed(api, bridge, f"d{number}", "metrics")
    await bridge.run_for(16)
    assert (await polls(bridge, 30))["runs"] == 1


@pytest.mark.parametrize(
    ("lines", "hurried"),
    [
        ([try_ended("orders", "load", "failed")], {"tasks"}),
        ([try_ended("orders", "load", "up_for_retry")], {"tasks"}),
        ([try_ended("orders", "load", "deferred")], {"open_tasks"}),
        (["task_instances_without_heartbeats_killed,dag_id=orders,task_id=load:1|c"], {"tasks", "audit_log"}),
        (["scheduler.tasks.killed_externally,dag_id=orders,task_id=load:1|c"], {"tasks", "audit_log"}),
        ([run_ended("orders", "success")] * 50, {"runs"}),
        ([run_ended("orders", "success"), try_ended("orders", "load", "success")], set()),
    ],
)
async def test_news_in_the_metrics_has_its_lists_polled_at_the_usual_time(connect, lines, hurried):
    _, bridge = await fleet(connect)
    bridge.send(*lines)

    assert {name for name, count in (await polls(bridge, 16)).items() if count} == hurried


@pytest.mark.parametrize("told_by", ["metrics", "plugin"])
async def test_a_reported_import_error_is_read_at_the_usual_time(connect, told_by):
    api, bridge = await fleet(connect, told_by=told_by)
    api.import_errors = [{"import_error_id": 1, "filename": "a.py", "timestamp": api.ago(0), "stack_trace": "Oops"}]
    if told_by == "plugin":
        post(bridge, "import_error", file="a.py")
    else:
        bridge.send("dag_processing.import_errors:1|g")

    await bridge.run_for(31)

    assert bridge.series("airflow_dag_import_error_info", file="a.py")


async def test_every_try_and_run_between_two_polls_comes_out_once(connect, version):
    api, bridge = await fleet(connect, version)
    bridge.events.clear()
    for number, state in enumerate(("up_for_retry", "up_for_retry", "success"), 1):
        api.task("orders", "r", "load", state, try_number=number, max_tries=2)
    api.run("orders", "r", "success")
    bridge.send(run_ended("orders", "success"), try_ended("orders", "load", "success"))

    await bridge.run_for(35)
    await bridge.jump(250)

    assert bridge.published("task", "try_number", "state") == [(1, "retrying"), (2, "retrying"), (3, "success")]
    assert bridge.published("run", "run_id") == [("r",)]


async def test_a_hang_outlasts_a_list_that_misses_its_run_and_ends_as_a_success(connect):
    api, bridge = await fleet(connect, tags=["max_duration:1m"])
    pager = Pager(bridge)
    api.run("orders", "r", "running", ago=600)
    await pager.run_for(36)
    assert pager.sent == ["WARNING DagRunSlow orders"]

    row = api.runs["orders"].pop("r")
    await pager.run_for(35)
    api.runs["orders"]["r"] = row
    assert bridge.series("airflow_dag_run_hung_seconds")

    api.run("orders", "r", "success", took=671)
    await pager.run_for(60)
    assert pager.sent[1:] == ["RESOLVED DagRunSlow orders"]


@pytest.mark.parametrize(("succeeds", "sent"), [(True, []), (False, ["WARNING DeadlineMissed orders"])])
async def test_a_deadline_waits_for_the_poll_that_would_show_a_lost_success(connect, succeeds, sent):
    api, bridge = await fleet(connect, tags=["deadline:1m"])
    pager = Pager(bridge)
    api.run("orders", "r", "running")
    await pager.run_for(58)
    if succeeds:
        api.run("orders", "r", "success", took=58)

    await pager.run_for(42)

    assert pager.sent == sent


@pytest.mark.parametrize(
    ("rule", "state", "ago", "is_hurried"),
    [
        ("team: a", "queued", 60, True),
        ("team: a", "scheduled", 60, False),
        ("task: load, max_duration: 1h", "running", 0, True),
        ("impact: critical", "scheduled", 0, True),
        ("impact: critical", "running", 0, False),
    ],
)
async def test_tries_keep_the_usual_pace_while_an_alert_may_turn_on_their_age(connect, rule, state, ago, is_hurried):
    api, bridge = await fleet(connect, more=f"dags: [{{match: orders, {rule}}}]")
    api.task("orders", "r", "load", state, ago=ago)
    bridge.leap(60)
    await bridge.run_for(2)

    counts = await polls(bridge, 15)

    assert (counts["tasks"], counts["open_tasks"]) == (is_hurried, is_hurried)


@pytest.mark.parametrize("moves", ["run", "try"])
async def test_a_forecast_learns_of_the_next_task_at_the_poll_that_shows_its_dag_move(connect, moves):
    api, bridge = await fleet(connect, tags=["impact:critical"])
    bridge.leap(60)
    await bridge.run_for(2)
    api.task("orders", "r", "load", "running")
    if moves == "run":
        api.run("orders", "r", "running")
    else:
        api.task("orders", "r", "extract", "success")
        bridge.send(try_ended("orders", "extract", "success"))

    await bridge.run_for(31)

    assert ("load", "running") in bridge.published("task", "task_id", "state")


async def test_an_overdue_dag_keeps_open_runs_at_the_usual_pace(connect):
    api, bridge = await fleet(connect)
    api.dag("orders", schedule="@hourly", due_in=-600)
    state = bridge.core.tracker.api("prod")
    await bridge.run_for(16)
    jobs(bridge)["dags"].due = float("inf")  # As between the turns of a long list.
    bridge.leap(60)
    await bridge.run_for(1)

    assert "orders" in state.past_due
    assert (await polls(bridge, 16))["open_runs"] == 1


async def test_a_lifted_limit_is_read_within_six_turns_and_any_other_tag_within_eighteen(connect, monkeypatch):
    monkeypatch.setattr(inventory, "_LONG_FROM", 1)
    api, bridge = await fleet(connect, tags=["deadline:1h"])
    dags = bridge.core.tracker.dags

    async def turns(count):
        for _ in range(count):
            jobs(bridge)["dags"].want_now(0)
            await bridge.run_for(1)

    api.dag("new")
    await turns(1)
    api.dag("orders")
    api.dag("d0", tags=["team:sales"])

    await turns(6)
    assert dags.profile("prod", "orders").deadline is None
    assert dags.get("prod", "d0").tags == ()
    await turns(12)
    assert dags.get("prod", "d0").tags == ("team:sales",)


@pytest.mark.parametrize("limit", ["max_active_runs", "max_active_tasks"])
async def test_a_lowered_limit_is_read_once_something_waits_behind_it(connect, monkeypatch, limit):
    monkeypatch.setattr(inventory, "_LONG_FROM", 1)
    api, bridge = await fleet(connect)

    async def limit_after_a_turn():
        for names in (("open_runs", "open_tasks"), ("dags",)):
            for name in names:
                jobs(bridge)[name].want_now(0)
            await bridge.run_for(2)
        return getattr(bridge.core.tracker.dags.get("prod", "orders").listing, limit)

    api.dag("new")
    before = await limit_after_a_turn()
    api.dag("orders", **{limit: 1})
    if limit == "max_active_runs":
        api.run("orders", "next", "queued")
    else:
        api.run("orders", "first", "running")
        api.task("orders", "first", "load", "scheduled")

    assert [await limit_after_a_turn(), await limit_after_a_turn()] == [before, 1]
    assert before != 1
