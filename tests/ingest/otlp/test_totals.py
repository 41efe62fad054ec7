"""Sums and histograms: everything counts, and counts once."""

import pytest

from tests.ingest.otlp.exports import counter, export, gauge, post, request, timer
from tests.support.core import SimulatedBridge

TASK = {"dag_id": "etl", "task_id": "load"}
FAILING = "airflow_dag_failing_since_timestamp_seconds"


def starts(bridge, **labels):
    return bridge.scrape().value("airflow_task_starts_total", **labels)


@pytest.mark.parametrize(("instances", "births"), [("ab", (0, 0)), ("ab", (0, 0.5)), (("", ""), (0, 0.5))])
def test_two_processes_that_each_finish_one_task_make_two(bridge, instances, births):
    """Reported to Airflow as counters that overwrite each other."""
    for _ in range(3):
        bridge.wait(10)
        for instance, born in zip(instances, births, strict=True):
            export(bridge, counter("ti.finish", 1, born, state="success", **TASK), instance=instance)
        assert bridge.scrape().value("airflow_task_outcomes_total") == 2


def test_a_total_adds_what_is_new_and_a_late_one_adds_nothing(bridge):
    for total, expected in [(2, 2), (5, 5), (3, 5), (5, 5), (6, 6)]:
        bridge.wait(10)
        export(bridge, counter("ti.start", total, **TASK))
        assert starts(bridge) == expected


def test_a_total_with_no_start_time_restarts_when_it_falls(bridge):
    for total in (5, 7, 2):
        export(bridge, counter("ti.start", total, born=None, **TASK))
    assert starts(bridge) == 9


def test_deltas_add_up_and_a_retry_counts_once(bridge):
    for born, amount in [(0, 2), (10, 3), (10, 3), (20, 3)]:
        post(bridge, request(counter("ti.start", amount, born, delta=True, **TASK), at=born + 10).SerializeToString())
    assert starts(bridge) == 8


def test_a_crash_at_any_step_of_a_request_neither_loses_nor_repeats(tmp_path):
    body = request(*(counter("ti.start", 1, dag_id="etl", task_id=f"t{n}") for n in range(70))).SerializeToString()
    trial = SimulatedBridge()
    steps = sum(1 for _ in trial.core.otlp.receive(body))
    trial.close()
    for last in range(steps - 6, steps + 1):
        bridge = SimulatedBridge(folder=tmp_path / str(last))
        bridge.wait(1)
        work = bridge.core.otlp.receive(body)
        for _ in range(last):
            next(work)
        bridge.core.store.database.commit = lambda: None  # What was not yet saved is lost.
        bridge.restart()
        post(bridge, body)
        assert list(bridge.scrape().by("airflow_task_starts_total", "task_id").values()) == [1] * 70
        bridge.close()


def test_finished_streams_are_forgotten_and_their_counts_stay(bridge):
    for number in range(200):
        export(bridge, counter("ti.start", 1, born=-number, **TASK), instance=f"task {number}")
    assert bridge.scrape().value("airvane_otlp_streams") == 400
    for _ in range(7):
        bridge.wait(600)
        export(bridge, counter("ti.start", 4, born=1, **TASK), instance="lives on")
    scrape = bridge.scrape()
    assert scrape.value("airvane_otlp_streams") == 2
    assert scrape.value("airflow_task_starts_total") == 204


def test_a_process_that_returns_after_it_was_forgotten_is_not_counted_again(bridge):
    export(bridge, counter("ti.start", 100, **TASK))
    bridge.wait(4500)
    export(bridge, counter("ti.start", 100, **TASK))
    export(bridge, counter("ti.start", 103, **TASK))
    assert starts(bridge) == 103


def test_what_happened_while_the_bridge_was_down_is_counted(bridge):
    export(bridge, counter("ti.start", 1, **TASK))
    bridge.restart(down_for=3 * 3600)
    export(bridge, counter("ti.start", 9, **TASK), timer("dagrun.duration.failed", 1, 500, born=60, dag_id="etl"))
    assert starts(bridge) == 9
    assert bridge.scrape().by(FAILING, "dag_id").keys() == {"etl"}


def test_a_new_bridge_pages_nobody_for_the_history_of_an_old_scheduler(bridge):
    month = -30 * 86400
    export(bridge, timer("dagrun.duration.failed", 3, 900, born=month, dag_id="etl"))
    assert bridge.scrape().select(FAILING) == []
    export(bridge, timer("dagrun.duration.failed", 4, 1000, born=month, dag_id="etl"))
    scrape = bridge.scrape()
    assert scrape.by("airflow_dag_run_duration_seconds_sum", "state") == {"failed": pytest.approx(0.1)}
    assert scrape.by(FAILING, "dag_id").keys() == {"etl"}


@pytest.mark.parametrize(("failed_at", "succeeded_at", "failing"), [(10, 20, False), (20, 10, True)])
def test_the_later_of_two_first_runs_decides(bridge, failed_at, succeeded_at, failing):
    bridge.wait(60)
    export(
        bridge,
        timer("dagrun.duration.failed", 1, 5, born=failed_at, dag_id="etl"),
        timer("dagrun.duration.success", 1, 5, born=succeeded_at, dag_id="etl"),
    )
    assert bool(bridge.scrape().select(FAILING)) == failing


def test_where_the_order_is_unknown_a_failure_stands_until_the_next_success(bridge):
    for failures, successes, failing in [(0, 1, False), (1, 1, True), (1, 2, False), (2, 5, True), (2, 6, False)]:
        bridge.wait(10)
        export(
            bridge,
            timer("dagrun.duration.failed", failures, failures, born=15, dag_id="etl"),
            timer("dagrun.duration.success", successes, successes, born=5, dag_id="etl"),
        )
        assert bool(bridge.scrape().select(FAILING)) == failing


def test_exports_that_were_held_up_keep_their_order(bridge):
    bridge.wait(100)
    failure = timer("dagrun.duration.failed", 1, 5, born=9, dag_id="etl")
    post(bridge, request(failure, at=10).SerializeToString())
    post(
        bridge,
        request(failure, timer("dagrun.duration.success", 1, 5, born=11, dag_id="etl"), at=70).SerializeToString(),
    )
    assert bridge.scrape().select(FAILING) == []


def test_a_point_and_its_legacy_duplicate_count_once_even_in_separate_requests(bridge):
    export(bridge, counter("ti.start.etl.load", 1, **TASK), timer("dagrun.duration.failed.etl", 1, 5, dag_id="etl"))
    export(bridge, counter("ti.start", 1, **TASK), timer("dagrun.duration.failed", 1, 5, dag_id="etl"))
    assert starts(bridge) == 1
    assert bridge.scrape().total("airflow_dag_runs_total") == 1


@pytest.mark.parametrize(("unit", "seconds"), [("ms", 1.5), ("s", 1500), ("us", 0.0015), ("", 1.5)])
def test_a_timer_is_in_the_unit_that_it_names(bridge, unit, seconds):
    export(bridge, timer("task.duration", 1, 1500, unit=unit, **TASK))
    assert bridge.scrape().value("airflow_task_duration_seconds_sum") == pytest.approx(seconds)


def test_names_outside_the_catalog_are_those_that_statsd_gives(bridge):
    export(
        bridge,
        counter("rows.loaded", 7, table="orders"),
        gauge("rows.waiting", -3),
        timer("query", 2, 500),
        counter("workers", 4, monotonic=False),
    )
    by_otlp = [sample for sample in bridge.scrape().samples if sample.name.startswith("airflow_custom")]
    other = SimulatedBridge()
    other.send("rows.loaded,table=orders:7|c", "rows.waiting:-3|g", "query:200|ms", "query:300|ms", "workers:4|g")
    assert by_otlp == [sample for sample in other.scrape().samples if sample.name.startswith("airflow_custom")]
    assert len(by_otlp) == 5
    other.close()


def test_at_the_limit_known_series_and_heartbeats_go_on(bridge):
    export(bridge, counter("ti.start", 1, **TASK))
    bridge.reload("limits: {series: 1}")
    dropped = export(
        bridge,
        counter("ti.start", 1, born=1, **TASK),
        counter("ti.start", 1, dag_id="etl", task_id="new"),
        counter("scheduler_heartbeat", 1),
        instance="two",
    )
    assert dropped.rejected_data_points == 1
    assert "limits.series" in dropped.error_message
    assert starts(bridge) == 2
    assert bridge.scrape().value("airflow_schedulers") == 1


@pytest.mark.parametrize(
    ("deployments", "service", "expected"),
    [
        ("{}", "airflow-worker", "default"),
        ("{prod: {}}", "Airflow", "prod"),
        ("{prod: {otlp_service: Prod}, test: {otlp_service: test}}", "prod", "prod"),
        ("{prod: {otlp_service: prod}, test: {otlp_service: test}}", "airflow", None),
        ("{prod: {otlp_service: prod}, test: {statsd_prefix: test}}", "airflow", "test"),
        ("{prod: {otlp_service: prod}, test: {statsd_prefix: test}}", "stranger", None),
        ("{prod: {otlp_service: prod}}", "airflow", None),
        ("{prod: {statsd_prefix: airflow}, test: {statsd_prefix: test}}", "airflow", "prod"),
    ],
)
def test_a_service_belongs_to_one_deployment_or_is_dropped(bridge, deployments, service, expected):
    bridge.reload(f"deployments: {deployments}")
    export(bridge, counter("ti.start", 1, **TASK), service=service)
    scrape = bridge.scrape()
    assert scrape.by("airflow_task_starts_total", "deployment") == ({expected: 1} if expected else {})
    assert scrape.dropped() == ({} if expected else {"unknown_deployment": 1})


def test_deployments_with_the_same_streams_do_not_mix(bridge):
    bridge.reload("deployments: {prod: {otlp_service: prod}, test: {otlp_service: test}}")
    export(bridge, counter("ti.start", 3, **TASK), service="prod")
    export(bridge, counter("ti.start", 2, **TASK), service="test")
    assert bridge.scrape().by("airflow_task_starts_total", "deployment") == {"prod": 3, "test": 2}
