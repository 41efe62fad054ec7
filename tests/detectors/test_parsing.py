import pytest

from tests.detectors.airflow import event, fact, tell

FAILING, BROKEN = "airflow_dag_import_failing_seconds", "airflow_dag_files_broken"
VANISHED, VANISHED_FOR = "airflow_dags_vanished", "airflow_dags_vanished_seconds"
SLOW = "airflow_dag_parsing_slow_seconds"
LOOP = ("dag_processor_heartbeat:1|c", "dag_processing.file_path_queue_update_count:1|c")


def parse(bridge, *, passes=1, dags=100, errors=0, took=1, every=30, sender=1):
    report = (
        f"dag_processing.total_parse_time:{took}|g",
        f"dagbag_size:{dags}|g",
        f"dag_processing.import_errors:{errors}|g",
    )
    for _ in range(passes):
        bridge.send(*report, sender=sender)
        bridge.keep_sending(*LOOP, seconds=every, sender=sender)


@pytest.mark.parametrize("every", [30, 600])
def test_the_first_pass_of_a_restarted_processor_changes_nothing(bridge, every):
    parse(bridge, passes=3, errors=2, every=every)
    bridge.wait(90)
    parse(bridge, dags=11, errors=0, every=every, sender=2)

    assert fact(bridge, FAILING) >= 90
    assert fact(bridge, BROKEN) == 2
    assert fact(bridge, VANISHED) is None


def test_import_errors_outlast_a_restart_and_end_a_minute_after_the_repair(bridge):
    parse(bridge, passes=3, errors=1)
    bridge.restart(down_for=3000)
    bridge.wait(200)
    assert fact(bridge, BROKEN) == 1

    parse(bridge, passes=3)
    assert (fact(bridge, BROKEN), fact(bridge, FAILING)) == (None, None)


def test_an_error_in_one_pass_does_not_age_while_its_end_is_unconfirmed(bridge):
    parse(bridge, errors=1)
    parse(bridge)

    assert fact(bridge, FAILING) == 30


def waves(bridge):
    return {each.labels.get("beyond"): each.labels.get("file") for each in bridge.scrape(fast=True).select(FAILING)}


def test_a_file_that_breaks_later_is_a_wave_of_its_own_and_files_that_break_together_are_one(bridge):
    tell(bridge, event(bridge, "import_error", file="old.py", error="Traceback\nKeyError: 1"))
    parse(bridge, errors=1)
    parse(bridge, passes=3, errors=2)
    assert waves(bridge) == {None: "old.py"}

    parse(bridge, errors=3)
    tell(bridge, event(bridge, "import_error", file="new.py", error="SyntaxError"))
    parse(bridge, errors=0, sender=2)
    parse(bridge, errors=3, sender=2)
    bridge.restart(down_for=600)
    assert waves(bridge) == {None: "old.py", "2": "new.py"}

    parse(bridge, passes=3, errors=2)
    assert (waves(bridge), fact(bridge, BROKEN)) == ({None: None}, 2)


def test_many_dags_are_missed_across_a_restart_until_they_are_back(bridge):
    parse(bridge, passes=2)
    parse(bridge, passes=6, dags=40)
    bridge.restart()
    bridge.wait(100)
    parse(bridge, dags=40)
    assert fact(bridge, VANISHED) == 60
    assert fact(bridge, VANISHED_FOR) >= 120

    parse(bridge, dags=99)
    assert fact(bridge, VANISHED) is None


def test_dags_that_go_in_steps_add_up(bridge):
    for dags in (100, 90, 81, 73, 73):
        parse(bridge, dags=dags)

    assert fact(bridge, VANISHED) == 27


@pytest.mark.parametrize("counts", [(3, 2), (100, 85, 72)])
def test_one_dag_removed_and_a_slow_decline_are_no_loss(bridge, counts):
    for dags in counts:
        parse(bridge, passes=16, dags=dags, every=60)

    assert fact(bridge, VANISHED) is None


def test_an_empty_folder_is_seen_though_airflow_3_then_reports_no_pass(bridge):
    parse(bridge, passes=3)
    bridge.keep_sending(*LOOP, seconds=250)
    assert fact(bridge, VANISHED) == 100
    assert fact(bridge, VANISHED_FOR) >= 120

    bridge.restart()
    bridge.keep_sending(*LOOP, seconds=100)
    assert fact(bridge, VANISHED) == 100

    parse(bridge)
    assert fact(bridge, VANISHED) is None


def test_a_folder_is_not_empty_while_tasks_run_or_the_processor_is_dead(bridge):
    parse(bridge, passes=3)
    bridge.keep_sending(*LOOP, "operator_successes,operator=Bash:1|c", seconds=400)
    bridge.wait(600)

    assert fact(bridge, VANISHED) is None


@pytest.mark.parametrize(("vanished_for", "scans_for"), [("20s", 30), ("2m", 110)])
def test_a_processor_that_dies_between_passes_leaves_no_empty_folder(bridge, vanished_for, scans_for):
    bridge.reload(f"thresholds: {{vanished_for: {vanished_for}}}")
    parse(bridge, passes=3, every=5)
    bridge.keep_sending(*LOOP, seconds=scans_for)
    bridge.wait(300)

    assert fact(bridge, VANISHED) is None


def test_a_slow_pass_counts_until_two_are_quick(bridge):
    parse(bridge, took=400)
    parse(bridge)
    assert fact(bridge, SLOW, cause="pass")

    parse(bridge)
    assert fact(bridge, SLOW) is None


def test_a_time_out_counts_until_passes_have_gone_by_without_one(bridge):
    parse(bridge, passes=2)
    bridge.send("dag_processing.processor_timeouts,file_path=slow.py:1|c")
    bridge.wait(1200)
    assert fact(bridge, SLOW, cause="timeouts")

    parse(bridge, passes=2)
    assert fact(bridge, SLOW) is None


def test_a_long_parse_interval_is_no_empty_folder_though_a_new_file_makes_two_passes_close_together(bridge):
    parse(bridge, passes=2, dags=5)
    for age in range(0, 900, 30):
        bridge.send(f"dag_processing.last_run.seconds_ago,file_name=orders:{age}|g")
        bridge.keep_sending(*LOOP, seconds=30)
        assert fact(bridge, VANISHED) is None

    bridge.keep_sending(*LOOP, seconds=200)
    assert fact(bridge, VANISHED) == 5


def test_a_time_out_as_a_frozen_processor_wakes_is_no_slow_file(bridge):
    timeout = "dag_processing.processor_timeouts,file_path=orders.py:1|c"
    parse(bridge, passes=2)
    bridge.wait(60)
    bridge.send(timeout)
    parse(bridge, passes=2)
    assert fact(bridge, SLOW) is None

    bridge.send(timeout)
    parse(bridge)
    assert fact(bridge, SLOW, cause="timeouts")
