"""Tasks that never began, died alone, or died with their worker."""

from datetime import UTC, datetime

import pytest

from tests.detectors.airflow import BEAT, event, fact, finish, labels_of, run_end, slots, start, tell
from tests.support.core import START

FAILING, AMONG_STARTS = "airflow_launches_failing_seconds", "airflow_launch_failures_among_starts"
LOST = "airflow_worker_lost_tasks"
TIMEOUT = "celery.task_timeout_error:1|c"
NO_HEARTBEAT = "The task's process on worker-2 died or stopped sending heartbeats"
BEGAN = datetime.fromtimestamp(START, UTC)


def zombie(dag="orders"):
    return f"zombies_killed,dag_id={dag},task_id=load:1|c"


def report(bridge, state, **fields):
    ids = {"task_id": "load", "run_id": "r1", "try_number": 1, "started_at": BEGAN, "host": "worker-2"}
    tell(bridge, event(bridge, "task", state=state, **ids | fields))


def starts_by_event(bridge):
    report(bridge, "running", started_at=datetime.fromtimestamp(START + bridge.now, UTC))


@pytest.mark.parametrize(
    "starts",
    [lambda bridge: bridge.send(start()), lambda bridge: bridge.send(BEAT, *slots(running=1)), starts_by_event],
)
def test_a_dead_broker_lasts_through_quiet_and_a_restart_until_a_task_starts(bridge, starts):
    bridge.reload("thresholds: {quiet_period: 1m}")
    bridge.send(start(), TIMEOUT, TIMEOUT, TIMEOUT)
    bridge.wait(90)
    bridge.restart()
    bridge.keep_sending(BEAT, *slots(), seconds=10)
    report(bridge, "success")
    assert fact(bridge, FAILING, cause="broker") >= 90

    starts(bridge)
    bridge.wait(1)
    assert (fact(bridge, FAILING), fact(bridge, AMONG_STARTS)) == (None, None)


@pytest.mark.parametrize("at_once", [1, 5])
def test_launches_that_fail_while_others_start_are_no_dead_broker(bridge, at_once):
    for _ in range(4):
        bridge.send(*[TIMEOUT] * at_once)
        bridge.wait(20)
        assert (fact(bridge, FAILING) or 0) < 30
        bridge.send(start())
    bridge.wait(1)

    assert fact(bridge, AMONG_STARTS) == 4 * at_once


def test_with_the_preset_alone_a_task_that_never_began_is_no_kill(pager):
    pager.bridge.send(start(), finish("success"))
    for _ in range(3):
        pager.wait(5)
        pager.bridge.send("scheduler.tasks.killed_externally,dag_id=orders,task_id=load:1|c")
    pager.wait(70)

    assert fact(pager.bridge, FAILING, cause="unstarted") >= 30
    assert pager.sent == []


@pytest.mark.parametrize(("ends", "sent"), [("failed", "DagFailed"), ("success", "TasksKilled")])
def test_with_the_preset_alone_a_kill_is_one_page(pager, ends, sent):
    pager.bridge.send(start(), zombie())
    pager.wait(2)
    pager.bridge.send(run_end(ends))
    pager.wait(130)

    assert pager.sent == [f"WARNING {sent} orders"]
    assert "died without reporting" in pager.last["description"]


@pytest.mark.parametrize("has_plugin", [False, True])
def test_a_task_that_raises_and_is_then_found_as_a_zombie_was_not_killed(pager, has_plugin):
    bridge = pager.bridge
    bridge.send(start(), finish("up_for_retry"))
    if has_plugin:
        report(bridge, "retrying", error="KeyError: 1")
    pager.wait(10)
    bridge.send(zombie())
    if has_plugin:
        report(bridge, "retrying", error=NO_HEARTBEAT, killed=True)
    pager.wait(70)
    assert pager.sent == []

    bridge.send(start())
    pager.wait(430)
    bridge.send(zombie())
    pager.wait(70)
    assert pager.sent == ["WARNING TasksKilled orders"]


@pytest.mark.parametrize("has_plugin", [False, True])
def test_a_lost_worker_is_one_alert_and_the_failures_say_so(pager, has_plugin):
    bridge = pager.bridge
    for dag, state in (("orders", "failed"), ("train", "failed"), ("report", "retrying")):
        bridge.send(zombie(dag))
        if has_plugin:
            report(bridge, state, dag_id=dag, error=NO_HEARTBEAT, killed=True)
        if state == "failed":
            bridge.send(run_end("failed", dag))
        pager.wait(10)
    pager.wait(70)

    assert pager.sent == ["WARNING DagFailed orders", "WARNING DagFailed train"]
    said = "Its worker worker-2 was lost" if has_plugin else "Its worker was probably lost"
    assert all(said in message.labels["description"] for message in pager.messages)
    assert labels_of(bridge, LOST).get("host") == ("worker-2" if has_plugin else None)
    assert fact(bridge, LOST, dags="orders, report, train") == 3


@pytest.mark.parametrize(
    ("error", "hosts", "apart"),
    [(NO_HEARTBEAT, "ab", 0), (NO_HEARTBEAT, "aa", 90), ("The task's process was killed by SIGKILL.", "aa", 0)],
)
def test_kills_on_other_hosts_or_far_apart_or_on_a_live_worker_are_no_lost_worker(pager, error, hosts, apart):
    for dag, host in zip(("orders", "train"), hosts, strict=True):
        report(pager.bridge, "retrying", dag_id=dag, error=error, killed=True, host=host)
        pager.wait(apart)
    pager.wait(70)

    assert fact(pager.bridge, LOST) is None
    assert pager.sent == ["WARNING TasksKilled orders", "WARNING TasksKilled train"]


@pytest.mark.parametrize(
    ("lines", "sent"), [([], "WARNING TasksKilled"), ([run_end("failed")], "WARNING DagFailed orders")]
)
def test_a_kill_that_names_no_dag_is_sent_unless_a_run_fails_with_it(pager, lines, sent):
    pager.bridge.send("zombies_killed:1|c", *lines)
    pager.wait(130)

    assert pager.sent == [sent]
