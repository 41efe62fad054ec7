"""An event that Airflow sends under two names counts once."""

import itertools
import random

import pytest

STARTS = "airflow_task_starts_total"
LEGACY = "ti.start.fin.daily.load.eu:1|c"
TAGGED = "ti.start,dag_id=fin.daily,task_id=load.eu:1|c"
BARE = "ti.start:1|c"


def starts(bridge):
    bridge.wait(2)
    return bridge.scrape().by(STARTS, "dag_id", "task_id")


@pytest.mark.parametrize(
    "lines",
    [
        (LEGACY, TAGGED),
        (TAGGED, LEGACY),
        (TAGGED,),
        ("ti.start.fin.daily.load.eu,dag_id=fin.daily,task_id=load.eu:1|c", TAGGED),
        ("ti.start.fin__daily.load__eu:1|c|#run_type:manual", "ti.start:1|c|#dag_id:fin.daily,task_id:load.eu"),
    ],
)
@pytest.mark.parametrize("times", [1, 3])
def test_the_very_first_duplicates_count_once_with_the_ids_of_the_tags(bridge, lines, times):
    bridge.send(*lines * times)

    assert starts(bridge) == {("fin.daily", "load.eu"): times}


@pytest.mark.parametrize("lines", [("ti.start.orders.load:1|c", BARE), (BARE, "ti.start.orders.load:1|c")])
def test_with_no_tags_the_legacy_line_counts_at_once(bridge, lines):
    bridge.send(*lines)

    assert bridge.scrape().by(STARTS, "dag_id", "task_id") == {("orders", "load"): 1}
    assert starts(bridge) == {("orders", "load"): 1}


@pytest.mark.parametrize("lines", [(LEGACY, TAGGED), (TAGGED, LEGACY)])
def test_duplicates_from_two_sockets_count_once(bridge, lines):
    for sender, line in enumerate(lines):
        bridge.send(line, sender=sender)

    assert starts(bridge) == {("fin.daily", "load.eu"): 1}


def test_a_line_with_no_duplicate_counts_within_two_seconds(bridge):
    bridge.wait(0.2)
    bridge.send("ti.start.orders.load:1|c")

    assert starts(bridge) == {("orders", "load"): 1}


def test_a_bare_gauge_is_never_shown(bridge):
    bridge.send("pool.open_slots.etl:1|g", "pool.open_slots:1|g", "pool.open_slots.big:128|g", "pool.open_slots:128|g")

    assert bridge.scrape().by("airflow_pool_slots", "pool") == {"etl": 1, "big": 128}


def test_a_rolling_restart_that_switches_tags_on(bridge):
    bridge.send("dagrun.duration.success.fin.daily:1000|ms", "dagrun.duration.success:1000|ms")
    for step in range(30):
        if step < 20:
            bridge.send(LEGACY, BARE, sender=1)
        if step >= 10:
            bridge.send(LEGACY, TAGGED, sender=2)
        bridge.wait(0.5)

    assert starts(bridge) == {("fin.daily", "load.eu"): 40}


@pytest.mark.parametrize("seed", range(20))
def test_both_kinds_of_process_behind_one_relay(bridge, seed):
    chance = random.Random(seed)
    bridge.core.ids.reveal("default", {"dag_id": "fin.daily"})
    for _ in range(40):
        bridge.send(LEGACY, chance.choice([BARE, TAGGED]))
        bridge.wait(chance.choices([0, 0.1, 1, 5, 400], [10, 10, 10, 10, 1])[0])

    assert starts(bridge) == {("fin.daily", "load.eu"): 40}


def test_each_task_process_has_a_socket_of_its_own(bridge):
    for sender, duplicate in zip(range(100), itertools.cycle([TAGGED, BARE]), strict=False):
        bridge.send(LEGACY, duplicate, sender=sender)

    assert starts(bridge) == {("fin.daily", "load.eu"): 100}


def test_a_failed_run_counts_even_if_its_tagged_duplicate_was_lost(bridge):
    bridge.send(LEGACY, TAGGED, "dagrun.duration.failed.orders:9000|ms")
    bridge.wait(2)

    assert bridge.scrape().value("airflow_dag_runs_total", dag_id="orders", state="failed") == 1


def test_a_failure_that_waited_for_its_duplicate_does_not_undo_a_later_success(bridge):
    bridge.send("dagrun.duration.failed.orders:9000|ms", sender=1)
    bridge.wait(0.5)
    bridge.send("dagrun.duration.success,dag_id=orders:9000|ms", sender=2)
    bridge.wait(2)

    assert bridge.scrape().by("airflow_dag_runs_total", "state") == {"failed": 1, "success": 1}
    assert bridge.scrape().select("airflow_dag_failing_since_timestamp_seconds") == []


def test_a_waiting_line_counts_when_the_bridge_is_stopped(bridge):
    bridge.send("dagrun.duration.failed.orders:9000|ms")
    bridge.core.statsd.tick(closing=True)
    bridge.restart()

    assert bridge.scrape().total("airflow_dag_runs_total") == 1


@pytest.mark.parametrize(
    ("lines", "task_id"), [((), None), (("ti.start.orders.load:1|c",), "load")], ids=["legacy off", "legacy on"]
)
def test_a_task_counts_once_when_its_tag_is_disabled(bridge, lines, task_id):
    bridge.send("pool.open_slots,pool_name=etl:1|g", *[*lines, "ti.start,dag_id=orders:1|c"] * 3)

    assert starts(bridge) == {("orders", task_id): 3}


@pytest.mark.parametrize(
    ("lines", "runs"),
    [
        (["scheduler.dagruns.running:4|g"], {None: 4}),
        (["scheduler.dagruns.running.orders:4|g", "scheduler.dagruns.running:4|g"], {"orders": 4}),
    ],
)
def test_open_runs_with_no_id_are_a_total_unless_they_are_a_duplicate(bridge, lines, runs):
    bridge.send(BARE, *lines * 2)

    assert bridge.scrape().by("airflow_dag_runs_open", "dag_id") == runs
