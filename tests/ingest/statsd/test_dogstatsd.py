"""What DogStatsD adds to a line: several values, a container's id, and its own tags."""

import pytest

LOAD = "airflow_custom_rows_load_time_seconds"


@pytest.mark.parametrize(
    ("line", "name", "count", "total"),
    [
        ("rows.load_time:120:340|ms", LOAD, 2, 0.46),
        ("rows.load_time:120:340|ms\n", LOAD, 2, 0.46),
        ("rows.load_time:120:340:4e1|ms|@0.5|#table:a|c:abc", LOAD, 6, 1),
        ("rows.size:1.5:2|d", "airflow_custom_rows_size", 2, 3.5),
        ("task.duration,dag_id=orders,task_id=load:120:340|ms", "airflow_task_duration_seconds", 2, 0.46),
        ("task.duration:120:340|ms|#dag_id:orders,task_id:load", "airflow_task_duration_seconds", 2, 0.46),
    ],
)
def test_each_of_a_timers_several_values_is_an_observation(bridge, line, name, count, total):
    bridge.send(line, line)
    bridge.wait(5)

    scrape = bridge.scrape()
    assert scrape.value(f"{name}_count") == 2 * count
    assert scrape.value(f"{name}_sum") == pytest.approx(2 * total)
    assert (scrape.value("airvane_lines_total"), scrape.dropped()) == (2, {})
    assert ":120" not in scrape.text


def test_several_values_do_not_become_part_of_an_id_in_a_legacy_name(bridge):
    bridge.send("dagrun.duration.success.orders:120:340|ms")
    bridge.wait(5)

    assert bridge.scrape().by("airflow_dag_run_duration_seconds_count", "dag_id") == {"orders": 2}


def test_one_bad_value_does_not_lose_the_others(bridge):
    bridge.send("rows.load_time:120:nan:340|ms")

    assert (bridge.scrape().value(f"{LOAD}_count"), bridge.scrape().dropped()) == (2, {"bad_value": 1})


def test_the_limit_on_a_lines_length_holds_for_all_its_values_together(bridge):
    bridge.send(f"rows.load_time{':1' * 5000}|ms")

    assert bridge.scrape().dropped() == {"line_too_long": 1}


def test_a_colon_that_airflow_sends_in_an_id_stays_there(bridge):
    bridge.send("task.queued_duration,dag_id=a,task_id=b,queue=gpu:1:240.000000|ms")
    bridge.send("pool.open_slots.gpu:2:5|g", sender=2)
    bridge.wait(5)

    assert bridge.scrape().by("airflow_task_queue_wait_seconds_count", "queue") == {"gpu:1": 1}
    assert 'pool="gpu:2"' in bridge.scrape().text


def test_a_new_container_makes_no_new_series_and_a_hash_is_no_part_of_a_tag(bridge):
    bridge.send("rows:1|c|#env:a,#table:b|c:one", "rows:1|c|#env:a,table:b|c:two")

    assert bridge.scrape().by("airflow_custom_rows_total", "env", "table") == {("a", "b"): 2}
