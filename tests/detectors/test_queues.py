import pytest

from tests.detectors.airflow import BEAT, WITH_URL, fact, labels_of, slots, start

EXHAUSTED, STALLED = "airflow_pool_exhausted_seconds", "airflow_queue_stalled_seconds"
NOT_QUEUING, FULL = "airflow_pool_not_queuing_seconds", "airflow_executor_full_seconds"
DEFERRED = "airflow_tasks_deferred_seconds"
NO_EXECUTOR_SLOT = "executor.open_slots:0|g"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (slots(open=0, running=5, scheduled=3), {EXHAUSTED}),
        ([*slots(open=2, scheduled=4), "pool.starving_tasks,pool_name=etl:1|g"], {EXHAUSTED}),
        (slots(open=0, running=5), set()),
        (slots(queued=2), {STALLED}),
        ([*slots(queued=200), start()], set()),
        (slots(scheduled=3), {NOT_QUEUING}),
        ([*slots(scheduled=3), NO_EXECUTOR_SLOT], {FULL}),
        ([*slots(open=0, scheduled=3), NO_EXECUTOR_SLOT], {EXHAUSTED}),
        ([*slots(running=5), NO_EXECUTOR_SLOT], set()),
        (slots(deferred=1), {DEFERRED}),
    ],
)
def test_waiting_tasks_have_one_cause(bridge, lines, expected):
    bridge.keep_sending(BEAT, *lines, seconds=60)

    assert {
        name for name in (EXHAUSTED, STALLED, NOT_QUEUING, FULL, DEFERRED) if (fact(bridge, name) or 0) > 50
    } == expected


def test_a_pools_size_is_kept_while_deferred_tasks_may_hold_some_of_it(bridge):
    bridge.keep_sending(BEAT, *slots(open=3, running=1), seconds=10)
    bridge.keep_sending(BEAT, *slots(open=1, running=1, deferred=2), seconds=10)
    assert fact(bridge, "airflow_pool_size_slots") == 4
    bridge.keep_sending(BEAT, *slots(open=8), seconds=10)
    assert fact(bridge, "airflow_pool_size_slots") == 8


def test_a_backlog_that_shrinks_is_being_queued(bridge):
    for scheduled in range(100, 80, -1):
        bridge.keep_sending(BEAT, *slots(scheduled=scheduled), seconds=10)

    assert fact(bridge, NOT_QUEUING) <= 10


@pytest.mark.parametrize(("lines", "stalled_for"), [([], 29), ([start()], 59)])
def test_a_shorter_queue_is_a_start_only_where_tasks_send_nothing(bridge, lines, stalled_for):
    bridge.send(*lines)
    for queued in (9, 8):
        bridge.keep_sending(BEAT, *slots(running=4, queued=queued), seconds=30)

    assert fact(bridge, STALLED) == stalled_for


def test_stuck_tasks_are_seen_among_others_that_come_and_go(bridge):
    for scheduled in (5, 9, 5, 7, 6, 5):
        bridge.keep_sending(BEAT, *slots(scheduled=scheduled), start(), seconds=10)

    assert fact(bridge, NOT_QUEUING) == 60


def test_an_age_stands_still_through_a_restart_and_a_dead_scheduler_and_ends_with_its_cause(bridge):
    bridge.keep_sending(BEAT, *slots(open=0, scheduled=3), seconds=60)
    bridge.restart(down_for=3600)
    bridge.wait(600)
    assert 60 <= fact(bridge, EXHAUSTED) <= 75

    bridge.keep_sending(BEAT, *slots(), seconds=25)
    assert fact(bridge, EXHAUSTED) is None


def test_the_pollers_figures_alone_show_no_stalled_queue(bridge):
    bridge.reload(WITH_URL)
    bridge.keep_sending(*slots(queued=2, running=3), seconds=60)

    assert fact(bridge, STALLED) is None


def test_a_stalled_queue_names_the_dags_that_airflow_reports_as_queued(bridge):
    bridge.reload("dags: [{match: train, team: ml}]")
    train, report = (f"ti.queued,queue=gpu,dag_id={dag},task_id=work:1|g" for dag in ("train", "report"))
    bridge.send(report)
    bridge.keep_sending(BEAT, *slots(queued=1), train, seconds=305)

    assert labels_of(bridge, STALLED)["waiting"] == "train (team ml)"
