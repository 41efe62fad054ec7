"""Airflow 2.11 and 3.1 send a timer as a gauge of its last sample, again and again, with no unit."""

import pytest

from tests.ingest.otlp.exports import OLDER_SCOPE, counter, export, gauge

FAILING = "airflow_dag_failing_since_timestamp_seconds"


def send(bridge, *metrics, born=0, beats=None, instance="scheduler"):
    bridge.wait(10)
    heartbeat = counter("scheduler_heartbeat", beats or bridge.now, born)
    export(bridge, heartbeat, *metrics, scope=OLDER_SCOPE, instance=instance)


def run(state, duration, dag_id="Etl"):
    return [gauge(f"dagrun.duration.{state}{name}", duration, dag_id=dag_id) for name in (f".{dag_id.lower()}", "")]


def runs(bridge):
    return bridge.scrape().by("airflow_dag_runs_total", "dag_id", "state")


def test_a_repeated_success_is_neither_a_run_nor_a_recovery(bridge):
    send(bridge, *run("success", 4.123456))
    for _ in range(3):
        send(bridge, *run("failed", 2.654321), *run("success", 4.123456))
        bridge.restart(down_for=5)
    assert runs(bridge) == {("Etl", "success"): 1, ("Etl", "failed"): 1}
    assert bridge.scrape().select(FAILING)
    send(bridge, *run("failed", 2.654321), *run("success", 4.200001))
    assert bridge.scrape().select(FAILING) == []


def test_a_failure_that_is_sent_once_between_two_heartbeats_counts(bridge):
    send(bridge, born=-86400, beats=7)
    send(bridge, *run("failed", 2654.321), born=-86400, beats=7)
    assert runs(bridge) == {("Etl", "failed"): 1}


def test_a_failure_and_a_success_in_one_export_leave_the_dag_failing(bridge):
    send(bridge, *run("failed", 2.654321), *run("success", 4.123456))
    assert bridge.scrape().select(FAILING)


def test_the_values_of_an_old_scheduler_are_no_runs_at_first_sight(bridge):
    for _ in range(2):
        send(bridge, *run("failed", 2.654321), born=-86400)
    assert runs(bridge) == {}
    send(bridge, *run("failed", 3.654321), born=-86400)
    assert runs(bridge) == {("Etl", "failed"): 1}


@pytest.mark.parametrize("instance", ["scheduler", "fork"])
def test_a_success_that_only_a_fork_still_holds_is_no_recovery(bridge, instance):
    send(bridge, *run("success", 4.123456), *run("failed", 2.654321))
    send(bridge, *run("success", 9.123456), beats=3, instance=instance)
    assert bridge.scrape().select(FAILING)


@pytest.mark.parametrize("scale", [1, 1000])
def test_seconds_and_milliseconds_are_told_apart(bridge, scale):
    loop = gauge("scheduler.scheduler_loop_duration", 0.020123456 * scale)
    send(bridge, loop)
    assert bridge.scrape().value("airflow_scheduler_loop_duration_seconds_sum") is None
    send(bridge, loop, *run("success", 4.123456 * scale))
    scrape = bridge.scrape()
    assert scrape.value("airflow_dag_run_duration_seconds_sum") == pytest.approx(4.123456)
    assert scrape.value("airflow_scheduler_loop_duration_seconds_sum") == pytest.approx(0.020123456)


def test_seconds_that_happen_to_be_round_stay_seconds(bridge):
    export(
        bridge, gauge("dag_processing.last_duration", 0.123456, file_name="etl"), scope=OLDER_SCOPE, instance="parser"
    )
    send(bridge, *run("success", 4.125))
    assert bridge.scrape().value("airflow_dag_run_duration_seconds_sum") == 4.125


def test_pools_that_only_legacy_names_carry_are_read_once(bridge):
    send(
        bridge,
        gauge("pool.open_slots.big", 9),
        gauge("pool.open_slots", 9, pool_name="Big"),
        gauge("pool.open_slots.db.small", 1),
        gauge("pool.open_slots." + "cut" * 13, 5),
    )
    assert bridge.scrape().by("airflow_pool_slots", "pool") == {"Big": 9, "db.small": 1}


def test_an_id_in_a_lower_case_name_is_spelt_as_in_airflow(bridge):
    send(
        bridge,
        counter("ti.start", 1, dag_id="Sales.EU", task_id="Load"),
        gauge("task.cpu_usage.sales.eu.load", 50),
        gauge("task.cpu_usage.other.task", 70),
    )
    scrape = bridge.scrape()
    assert scrape.by("airflow_task_cpu_usage_percent", "dag_id", "task_id") == {("Sales.EU", "Load"): 50}
    assert scrape.by("airflow_dag_info", "dag_id").keys() == {"Sales.EU"}
