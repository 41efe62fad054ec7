"""Units, sample rates, steps, and values that would poison a series."""

import math

import pytest

LOOP = "airflow_scheduler_loop_duration_seconds_sum"
WAIT = "airflow_task_queue_wait_seconds_sum"
TASK = "dag_id=orders,task_id=load"


@pytest.mark.parametrize(
    ("datagram", "name", "seconds"),
    [
        ("scheduler.scheduler_loop_duration:2000.000000|ms", LOOP, 2),
        ("scheduler.scheduler_loop_duration:2|ms\n", LOOP, 2),
        ("scheduler.scheduler_loop_duration:2|ms|#env:prod", LOOP, 2),
        ("scheduler.scheduler_loop_duration:0.0213|ms\n", LOOP, 0.0213),
        ("scheduler.scheduler_loop_duration:2000.000000|ms\n", LOOP, 2),
        (f"task.queued_duration,{TASK}:0.240117|ms", WAIT, 0.240117),
        (f"task.queued_duration,{TASK}:240.117000|ms", WAIT, 0.240117),
        ("task.queued_duration:240.117|ms|#dag_id:orders,task_id:load\n", WAIT, 0.240117),
        ("task.queued_duration:0.240117|ms|#dag_id:orders,task_id:load\n", WAIT, 0.240117),
        ("dagrun.duration.failed:9000.5|ms|#dag_id:orders\n", "airflow_dag_run_duration_seconds_sum", 9.0005),
        ("dagrun.duration.failed:9.000512|ms|#dag_id:orders\n", "airflow_dag_run_duration_seconds_sum", 9.000512),
    ],
)
def test_a_timer_is_in_seconds_whatever_sent_it(bridge, datagram, name, seconds):
    bridge.send(datagram, datagram)

    assert bridge.scrape().total(name) == pytest.approx(2 * seconds)


def test_a_round_wait_from_a_sender_of_seconds_is_seconds_too(bridge):
    bridge.send(f"task.queued_duration,{TASK}:0.240117|ms", f"task.queued_duration,{TASK}:3.500000|ms")

    assert bridge.scrape().total(WAIT) == pytest.approx(3.740117)


def test_waits_fall_into_buckets_with_no_task_label(bridge):
    bridge.send(*(f"task.queued_duration,{TASK}:{ms}.000000|ms" for ms in (500, 501, 9_000_000)))

    buckets = bridge.scrape().select("airflow_task_queue_wait_seconds_bucket")
    counts = {bucket.labels["le"]: bucket.value for bucket in buckets}
    assert (counts["0.5"], counts["1.0"], counts["3600.0"], counts["+Inf"]) == (1, 2, 2, 3)
    assert buckets[0].labels.keys() == {"deployment", "le"}


def test_sample_rates_scale_counters_and_timers_but_not_gauges(bridge):
    bridge.send("asset.updates:1|c|@0.1", f"task.duration,{TASK}:1000|ms|@0.000001", "asset.orphaned:12|g|@0.1")

    scrape = bridge.scrape()
    assert scrape.value("airflow_asset_updates_total") == 10
    assert scrape.value("airflow_task_duration_seconds_count") == pytest.approx(1e6)
    assert scrape.value("airflow_task_duration_seconds_sum") == pytest.approx(1e6)
    assert scrape.value("airflow_assets_orphaned") == 12


@pytest.mark.parametrize(
    ("name", "series"),
    [
        ("pool.open_slots,pool_name=etl", "airflow_pool_slots"),
        ("executor.running_tasks", "airflow_executor_tasks"),
        ("dagbag_size", "airflow_dags"),
        ("pool.starving_tasks,pool_name=etl", "airflow_pool_starving_tasks"),
        ("my.gauge", "airflow_custom_my_gauge"),
    ],
)
def test_a_gauge_takes_steps(bridge, name, series):
    bridge.send(f"{name}:10|g", f"{name}:+5|g", f"{name}:-3|g")

    assert bridge.scrape().value(series) == 12


@pytest.mark.parametrize(
    "datagram",
    [
        "pool.open_slots:-3|g|#pool_name:etl\n",
        "pool.open_slots,pool_name=etl:0|g\nairflow.pool.open_slots,pool_name=etl:-3|g",
    ],
    ids=["Datadog's client", "the statsd package"],
)
def test_a_pool_that_was_shrunk_below_its_use_reads_as_sent(bridge, datagram):
    bridge.keep_sending(datagram, seconds=20)

    assert bridge.scrape().value("airflow_pool_slots") == -3


def test_a_pool_with_no_limit_has_endless_open_slots(bridge):
    bridge.send("pool.open_slots,pool_name=all:inf|g")
    bridge.restart()

    assert bridge.scrape().value("airflow_pool_slots") == math.inf
    assert "} +Inf\n" in bridge.scrape().text


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\n\n"])
def test_several_lines_in_a_packet_and_a_bad_one_among_them(bridge, ending):
    bridge.send_raw(ending.join(["airflow.asset.updates:1|c", "nonsense", "airflow.asset.updates:2|c", ""]).encode())

    scrape = bridge.scrape()
    assert scrape.value("airflow_asset_updates_total") == 3
    assert scrape.value("airvane_lines_total") == 3
    assert scrape.dropped() == {"malformed": 1}


def test_a_span_that_skewed_clocks_made_negative_still_counts_its_run(bridge):
    bridge.send("dagrun.duration.failed,dag_id=orders:-20.000000|ms")

    assert bridge.scrape().total("airflow_dag_runs_total") == 1
    assert bridge.scrape().total("airflow_dag_run_duration_seconds_sum") == 0


POISONS = ["nan", "inf", "-inf", "1e999", "1e300", "-1e9", "", "abc", "0x10", "1 2"]


@pytest.mark.parametrize("value", POISONS)
@pytest.mark.parametrize(
    ("line", "series"),
    [
        (f"ti.start,{TASK}:{{}}|c", "airflow_task_starts_total"),
        (f"task.duration,{TASK}:{{}}|ms", "airflow_task_duration_seconds_count"),
        ("my.counter:{}|c", "airflow_custom_my_counter_total"),
        ("my.timer:{}|ms", "airflow_custom_my_timer_seconds_count"),
    ],
)
def test_a_bad_value_makes_no_series_and_spoils_none(bridge, line, series, value):
    bridge.send(line.format(value))
    assert bridge.scrape().select(series) == []

    bridge.send(line.format(1), line.format(value), line.format(1))
    assert bridge.scrape().value(series) == 2
    assert bridge.scrape().dropped() == {"bad_value": 2}


@pytest.mark.parametrize(
    ("datagram", "reason"),
    [
        (b"airflow.asset.updates", "malformed"),
        (b"airflow.asset.updates:1", "malformed"),
        (b":1|c", "malformed"),
        (b"airflow.\xff:1|c", "malformed"),
        (b"airflow.ti.start,dag_id=%FF,task_id=t:1|c", "malformed"),
        (b"airflow.ti.start,dag_id=a%00b,task_id=t:1|c", "malformed"),
        (b"airflow.asset.updates:1|c|@x", "malformed"),
        (b"airflow....:1|c", "malformed"),
        (b"airflow.asset.updates:1|c|@0", "bad_value"),
        (b"airflow.asset.updates:1|c|@nan", "bad_value"),
        (b"airflow.asset.updates:1|c|@2", "bad_value"),
        (b"airflow.asset.updates:-1|c", "bad_value"),
        (b"airflow.dagbag_size:nan|g", "bad_value"),
        (b"airflow.dagbag_size:inf|g", "bad_value"),
        (b"airflow.asset.updates:1|g", "wrong_type"),
        (b"airflow.users:alice|s", "wrong_type"),
        (b"other.asset.updates:1|c", "unknown_deployment"),
    ],
)
def test_a_bad_line_is_counted_by_reason_and_said_once(bridge, caplog, datagram, reason):
    bridge.send_raw(datagram, datagram)

    assert bridge.scrape().dropped() == {reason: 2}
    assert "\nairflow_" not in bridge.scrape().text
    assert caplog.text.count("Dropped") == 1


def test_duplicates_zeros_and_the_catalogs_drops_are_no_loss(bridge):
    bridge.send("dag_processing.processes:-1|c", "ti_successes:1|c", f"ti.finish,{TASK},state=None:0|c")
    bridge.send("ti.finish:0|c|#dag_id:orders,task_id:load,state:None\n")
    bridge.send("datadog.dogstatsd.client.metrics:5|c|#client:py", prefix="")

    assert bridge.scrape().dropped() == {}
    assert bridge.scrape().select("airflow_task_outcomes_total") == []
