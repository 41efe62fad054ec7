from datetime import UTC, datetime

import pytest

from tests.detectors.airflow import WITH_URL, event, fact, labels_of, tell
from tests.support.core import START

KILLED, MISSED = "airflow_task_killed_timestamp_seconds", "airflow_deadline_missed_timestamp_seconds"
CALLBACK, LAUNCHES = "airflow_callback_failed_timestamp_seconds", "airflow_launch_failures_recent"
ZOMBIE = "zombies_killed,dag_id=orders,task_id=load:1|c"


def killed(bridge, **fields):
    fields = {"started_at": datetime.fromtimestamp(START, UTC)} | fields
    return event(bridge, "task", killed=True, task_id="load", run_id="r1", **fields)


@pytest.mark.parametrize(
    ("line", "name", "labels"),
    [
        (ZOMBIE, KILLED, {"dag_id": "orders", "task_id": "load"}),
        ("task_instances_without_heartbeats_killed,dag_id=orders,task_id=load:1|c", KILLED, {"dag_id": "orders"}),
        ("scheduler.tasks.killed_externally,dag_id=orders,task_id=load:1|c", KILLED, {"dag_id": "orders"}),
        ("sla_missed,dag_id=orders,task_id=load:1|c", MISSED, {"kind": "sla"}),
        ("deadline_alerts.deadline_missed,dag_id=orders,dagrun_id=r1:1|c", MISSED, {"kind": "deadline"}),
        ("dag.callback_exceptions,dag_id=orders:1|c", CALLBACK, {"dag_id": "orders"}),
        ("dag.callback_exceptions:1|c", CALLBACK, {"deployment": "default"}),
        ("celery.task_timeout_error:1|c", LAUNCHES, {"cause": "broker"}),
        ("kubernetes_executor.pod_creation_status,status=403:1|c", LAUNCHES, {"cause": "kubernetes"}),
        ("nonsense", "airvane_dropped_recent", {"reason": "malformed"}),
    ],
)
def test_a_first_event_counts_outlasts_an_outage_and_ends_after_the_quiet_period(bridge, line, name, labels):
    bridge.reload("thresholds: {quiet_period: 1m}")
    bridge.send(line)
    bridge.wait(5)
    bridge.restart(down_for=3600)
    bridge.wait(50)
    assert fact(bridge, name, **labels)

    bridge.wait(10)
    assert fact(bridge, name) is None


def test_good_news_is_no_error_event(bridge):
    bridge.send(
        "kubernetes_executor.pod_creation_status,status=200:1|c",
        "kubernetes_executor.pod_deletion_status,status=404:1|c",
        "deadline_alerts.deadline_not_missed,dag_id=orders:1|c",
        "callback_success:1|c",
    )
    bridge.wait(5)

    assert [fact(bridge, name) for name in (LAUNCHES, MISSED, CALLBACK)] == [None] * 3


@pytest.mark.parametrize(("action", "is_killed"), [("clear_task", False), ("mark_run", False), ("trigger", True)])
def test_with_the_api_a_kill_waits_for_the_audit_log(bridge, action, is_killed):
    bridge.reload(WITH_URL)
    bridge.send(ZOMBIE)
    bridge.wait(30)
    assert fact(bridge, KILLED) is None

    tell(bridge, event(bridge, "audit", ago=35, action=action))
    bridge.wait(35)
    assert bool(fact(bridge, KILLED)) == is_killed


def test_an_event_gives_a_kill_its_details_and_does_not_start_it_again(bridge):
    kill = killed(bridge, state="retrying", error="at x://me:pw@db")
    bridge.wait(1)
    bridge.send(ZOMBIE)
    tell(bridge, kill)
    assert labels_of(bridge, KILLED).items() >= {"run_id": "r1", "error": "at x://***@db"}.items()
    assert fact(bridge, KILLED) == START + 1

    bridge.wait(910)
    tell(bridge, kill)
    assert fact(bridge, KILLED) is None


@pytest.mark.parametrize(("alerts", "final"), [("{}", "true"), ("{AirflowTaskFailed: off}", None)])
def test_a_kill_with_no_retry_left_is_left_to_the_page_of_the_failure(bridge, alerts, final):
    bridge.reload(f"{WITH_URL}\nalerts: {alerts}")
    bridge.send(ZOMBIE)
    bridge.wait(10)
    tell(bridge, killed(bridge, ago=10, state="failed"))
    bridge.wait(70)

    assert labels_of(bridge, KILLED).get("final") == final


def test_a_try_that_never_began_is_one_failed_launch_and_no_kill(bridge):
    bridge.reload(WITH_URL)
    for try_number in (1, 1, 2):
        bridge.send("scheduler.tasks.killed_externally,dag_id=orders,task_id=load:1|c")
        bridge.wait(5)
        tell(bridge, killed(bridge, state="retrying", try_number=try_number, started_at=None))
    bridge.wait(70)

    assert (fact(bridge, LAUNCHES, cause="unstarted"), fact(bridge, KILLED)) == (2, None)


@pytest.mark.parametrize("order", [1, -1])
def test_a_notifier_override_and_its_miss_are_one_series(bridge, order):
    override = event(bridge, "notice", about="deadline_miss", run_id="r1", severity="critical", summary='Late "again"')
    tell(bridge, *[override, event(bridge, "deadline_miss", ago=30, run_id="r1")][::order])

    assert (
        labels_of(bridge, MISSED).items() >= {"notice_severity": "critical", "notice_summary": 'Late "again"'}.items()
    )


@pytest.mark.parametrize(("channel", "said"), [("email", "could not send its mail"), ("callback", "A callback of")])
def test_an_sla_mail_that_cannot_be_sent_is_no_callback(pager, channel, said):
    pager.bridge.send(f"sla_{channel}_notification_failure,dag_id=orders:1|c")
    pager.wait(3)

    assert said in pager.last["description"]
    assert pager.last.get("summary") == ("SLA mail not sent" if channel == "email" else None)
