"""Recorded OTLP traffic against the truth from Airflow's database."""

from collections import Counter

import pytest

from tests.ingest.otlp.exports import post, recorded, simulate
from tests.support import replay
from tests.support.core import START, SimulatedBridge
from tests.support.promtool import complaints
from tests.support.recordings import truth
from tests.support.truths import finished_runs, outcomes, reporting_tries

OLD, NEW = "2.11.2-otel", "3.4.1-otel"


@pytest.fixture(scope="module")
def scrapes():
    found = {}
    for name in (OLD, NEW):
        bridge = SimulatedBridge()
        simulate(name, bridge)
        found[name] = bridge.scrape()
        bridge.close()
    return found


@pytest.mark.parametrize("name", [OLD, NEW])
def test_the_scrape_is_clean_and_holds_only_known_names_and_ids(scrapes, name):
    scrape = scrapes[name]
    assert complaints(scrape.text) == ""
    assert scrape.dropped() == {}
    assert "airflow_custom_" not in scrape.text
    assert {sample.labels["dag_id"] for sample in scrape.samples if "dag_id" in sample.labels} == set(
        truth(name)["dags"]
    )


@pytest.mark.parametrize("name", [OLD, NEW])
def test_pools_executor_and_parsing_match(scrapes, name):
    scrape, known = scrapes[name], truth(name)
    assert scrape.by("airflow_pool_slots", "pool", state="open") == {
        each["pool"]: each["slots"] for each in known["pools"]
    }
    assert scrape.value("airflow_executor_open_slots") == known["other_settings"]["parallelism"]
    assert scrape.value("airflow_schedulers") == 1
    assert scrape.value("airflow_dag_import_errors") == len(known["import_errors"])
    assert scrape.value("airflow_dags") == len(known["dags"])
    loops = [scrape.value(f"airflow_scheduler_loop_duration_seconds_{part}") for part in ("sum", "count")]
    assert 0.015 < loops[0] / loops[1] < 0.5


@pytest.mark.parametrize("name", [OLD, NEW])
def test_exactly_the_failed_dags_are_failing(scrapes, name):
    failed = {dag_id for dag_id, state in finished_runs(truth(name)) if state == "failed"}
    assert scrapes[name].by("airflow_dag_failing_since_timestamp_seconds", "dag_id").keys() == failed


def test_what_forked_workers_inherit_counts_once(scrapes):
    assert scrapes[NEW].value("airflow_job_events_total", event="start") == 1
    assert scrapes[OLD].value("airflow_job_events_total", event="start") == 2  # the scheduler and the triggerer


def test_runs_of_airflow_3_match_in_number_and_duration(scrapes):
    runs, scrape = finished_runs(truth(NEW)), scrapes[NEW]
    assert scrape.by("airflow_dag_runs_total", "dag_id", "state") == {key: len(each) for key, each in runs.items()}
    assert scrape.by("airflow_dag_run_duration_seconds_sum", "dag_id", "state") == pytest.approx(
        {key: sum(each) for key, each in runs.items()}
    )
    (run,) = [run for run in truth(NEW)["dag_runs"] if run["dag_id"] == "times_out"]
    ended = scrape.value("airflow_dag_last_run_timestamp_seconds", dag_id="times_out")
    assert ended == pytest.approx(START + run["t_end"], abs=0.5)


def test_tries_of_airflow_3_match(scrapes):
    tries, scrape = reporting_tries(truth(NEW)), scrapes[NEW]
    deferral = Counter({("deferred_wait", "wait_async", "deferred"): 1})
    assert scrape.by("airflow_task_outcomes_total", "dag_id", "task_id", "state") == outcomes(tries) + deferral
    assert scrape.total("airflow_task_starts_total") == len(tries) + 1
    assert scrape.by("airflow_task_duration_seconds_count", "dag_id", "task_id") == Counter(
        (each["dag_id"], each["task_id"]) for each in tries
    )
    slow = sum(each["duration"] for each in tries if each["dag_id"] == "pool_starved")
    assert scrape.total("airflow_task_duration_seconds_sum", dag_id="pool_starved") == pytest.approx(slow, rel=0.25)
    assert scrape.value("airflow_task_queue_wait_seconds_count") == len(tries) + 2  # The killed try waited too.
    assert scrape.value("airflow_asset_updates_total") == truth(NEW)["asset_events"]


def test_airflow_2_shows_the_last_run_of_each_interval_and_invents_none(scrapes):
    exports = [record["t"] for record, body in recorded(OLD) if b"scheduler_heartbeat" in body]
    last = {}
    for run in sorted(truth(OLD)["dag_runs"], key=lambda run: run["t_end"]):
        last[run["dag_id"], run["state"], min(at for at in exports if at > run["t_end"])] = run["duration"]
    seconds = Counter()
    for key, duration in last.items():
        seconds[key[:2]] += duration
    assert scrapes[OLD].by("airflow_dag_runs_total", "dag_id", "state") == Counter(key[:2] for key in last)
    assert scrapes[OLD].by("airflow_dag_run_duration_seconds_sum", "dag_id", "state") == pytest.approx(dict(seconds))


def test_otlp_gives_the_series_that_statsd_gives(scrapes):
    def series(scrape):
        return {
            (sample.name, *sorted(sample.labels.items()))
            for sample in scrape.samples
            if sample.name.startswith(("airflow_dag_run", "airflow_pool_slots", "airflow_executor", "airflow_task_"))
            and not sample.name.startswith("airflow_task_instances")
        }

    bridge = SimulatedBridge()
    replay.simulate("3.4.1-preset", bridge)
    by_statsd, by_otlp = series(bridge.scrape()), series(scrapes[NEW])
    bridge.close()
    assert by_otlp - by_statsd == set()
    # A killed try's process exports nothing, where StatsD has sent its start.
    assert {dict(each[1:]).get("task_id") for each in by_statsd - by_otlp} == {"sigkill"}


@pytest.mark.parametrize("name", [OLD, NEW])
def test_repeats_and_restarts_change_no_counter(scrapes, name, bridge):
    for place, (record, body) in enumerate(recorded(name)):
        bridge.wait_until(record["t"])
        post(bridge, body)
        if place % 9 == 0:
            bridge.restart()
        post(bridge, body)

    def counters(scrape):
        return {
            (sample.name, *sample.labels.items()): sample.value
            for sample in scrape.samples
            if sample.name.startswith("airflow_") and sample.name.endswith(("_total", "_sum", "_count", "_bucket"))
        }

    assert counters(bridge.scrape()) == pytest.approx(counters(scrapes[name]))
