"""Past a limit, input is refused and counted, and all that is known goes on working."""

import pytest

STARTS = "airflow_task_starts_total"


def start(task, dag="orders"):
    return f"ti.start,dag_id={dag},task_id={task}:1|c"


def test_at_the_series_limit_heartbeats_and_known_dags_go_on(bridge_with):
    bridge = bridge_with("limits: {series: 50}")
    bridge.send(*(start(number) for number in range(200)))
    known = len(bridge.scrape().select(STARTS))

    bridge.send(start(0), "scheduler_heartbeat:1|c", "dagrun.duration.failed,dag_id=orders:1|ms")
    bridge.send("dag_processing.import_errors:1|g", "executor.running_tasks:3|g")

    scrape = bridge.scrape()
    assert 40 < known <= 50
    assert scrape.dropped() == {"series_limit": 200 - known}
    assert scrape.value(STARTS, task_id="0") == 2
    assert scrape.value("airflow_schedulers") == 1
    assert scrape.value("airflow_dag_failing_since_timestamp_seconds", dag_id="orders")
    assert scrape.value("airflow_dag_import_errors") == 1
    assert scrape.value("airflow_executor_tasks") == 3


def test_a_flood_of_dags_stops_at_the_limit_too(bridge_with):
    bridge = bridge_with("limits: {series: 100}")
    bridge.send(*(f"dagrun.duration.failed,dag_id={number}:1|ms" for number in range(2000)))

    assert bridge.scrape().value("airvane_series") < 120


def test_names_outside_the_catalog_have_a_limit_of_their_own(bridge_with):
    bridge = bridge_with("limits: {custom_series: 10}")
    bridge.send(*(f"mine.{number}:1|c" for number in range(30)), "mine.0:1|c", start("load"))
    bridge.restart()
    bridge.send("mine.1:1|c", "mine.99:1|c")

    scrape = bridge.scrape()
    assert scrape.text.count("\nairflow_custom_") == 10
    assert scrape.dropped() == {"custom_series_limit": 1}
    assert scrape.value("airflow_custom_mine_0_total") == scrape.value("airflow_custom_mine_1_total") == 2
    assert scrape.value(STARTS) == 1


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (start("x" * 251), "id_too_long"),
        (start("load", dag="%C3%A9" * 251), "id_too_long"),
        (f"{'x' * 251}:1|c", "id_too_long"),
        (f"asset.updates,x={'x' * 8192}:1|c", "line_too_long"),
        (f"asset.updates:{'0' * 8192}1|c", "line_too_long"),
    ],
)
def test_what_is_too_long_is_refused(bridge, line, reason):
    bridge.send("asset.updates:1|c", line)

    assert bridge.scrape().dropped() == {reason: 1}
    assert bridge.scrape().value("airflow_asset_updates_total") == 1
    assert bridge.scrape().select(STARTS) == []


def test_the_longest_ids_fit_even_when_each_letter_is_encoded(bridge):
    bridge.send(start("%E6%95%B0" * 250, dag="%E6%8D%AE" * 250))

    assert bridge.scrape().by(STARTS, "dag_id", "task_id") == {("据" * 250, "数" * 250): 1}


def test_a_name_that_is_new_for_each_try_is_counted_and_not_kept(bridge):
    def exit_tries(numbers):
        for number in numbers:
            bridge.send(f"local_task_job.task_exit.{number}.orders.load.0:1|c", "local_task_job.task_exit:1|c")
        bridge.wait(5)
        return bridge.scrape().value("airvane_cached_names"), bridge.scrape().value("airvane_series")

    assert exit_tries(range(100)) == exit_tries(range(100, 600))
    assert bridge.scrape().by("airflow_task_process_exits_total", "return_code") == {"0": 600}


def test_the_name_cache_is_bounded(bridge):
    bridge.send(*(f"asset.updates,unknown_tag={number}:1|c" for number in range(50_000)))

    assert bridge.scrape().value("airflow_asset_updates_total") == 50_000
    assert bridge.scrape().value("airvane_cached_names") < 25_000


def test_a_crowd_of_senders_does_not_make_one_scheduler_two(bridge):
    for crowd in range(30):
        bridge.send("scheduler_heartbeat:1|c", "executor.running_tasks:3|g", sender=-1)
        for sender in range(1000):
            bridge.send("asset.updates:1|c", sender=crowd * 1000 + sender)
        bridge.wait(0.1)

    assert bridge.scrape().value("airflow_schedulers") == 1
    assert bridge.scrape().value("airflow_executor_tasks") == 3


def test_an_idle_task_is_forgotten_long_before_its_dag(bridge):
    bridge.send(start("old"), start("kept"), "dagrun.duration.failed,dag_id=orders:250000|ms")
    bridge.skip_days(1)
    assert bridge.scrape().value("airflow_dag_last_run_duration_seconds") == 250

    bridge.send(start("kept"))
    bridge.skip_days(34.5)
    assert bridge.scrape().by(STARTS, "task_id") == {"kept": 2}

    bridge.skip_days(360)
    assert bridge.scrape().total("airflow_dag_runs_total") == 1

    bridge.skip_days(10)
    # Its page stays until scrapes have shown why it is closed.
    assert [sample.name for sample in bridge.scrape().samples if "dag_id" in sample.labels] == ["airflow_incident"]


def test_a_dag_that_keeps_running_keeps_both_its_counters(bridge):
    bridge.send("dagrun.duration.failed,dag_id=orders:1|ms")
    for _ in range(5):
        bridge.skip_days(100)
        bridge.send("dagrun.duration.success,dag_id=orders:1|ms")

    assert bridge.scrape().by("airflow_dag_runs_total", "state") == {"failed": 1, "success": 5}


def test_a_forgotten_series_starts_from_zero_and_its_room_is_reused(bridge):
    bridge.send(start("old"), start("old"))
    bridge.skip_days(36)
    bridge.send(start("new"), start("old"))
    bridge.restart()

    assert bridge.scrape().by(STARTS, "task_id") == {"new": 1, "old": 1}
