"""Real Airflow traffic, held against that Airflow's database."""

import functools
from collections import Counter, defaultdict
from contextlib import closing

import pytest

from tests.support.core import SimulatedBridge
from tests.support.promtool import complaints
from tests.support.recordings import FOLDER, records, truth
from tests.support.replay import simulate
from tests.support.truths import finished_runs, outcomes, reporting_tries

RECORDINGS = sorted(path.parent.name for path in FOLDER.glob("*/statsd.jsonl.gz"))
PRESETS = [name for name in RECORDINGS if name.endswith("preset")]
each_recording = pytest.mark.parametrize("name", RECORDINGS)


@functools.cache
def replayed(name):
    with closing(SimulatedBridge()) as bridge:
        if name.endswith("plain"):  # With no tags, only the API can tell where a dotted id ends.
            for dag_id in truth(name)["dags"]:
                bridge.core.ids.reveal("default", {"dag_id": dag_id})
        if name == "3.4.1-plain":  # It writes a dot as `__`.
            for each in truth(name)["task_instances"]:
                bridge.core.ids.reveal("default", {label: each[label] for label in ("dag_id", "task_id", "pool")})
        simulate(name, bridge)
        return bridge.scrape()


def sent_tries(name):
    """Without the preset's handler, Airflow sends nothing for an id that is long or not ASCII."""
    tries = reporting_tries(truth(name))
    if name not in PRESETS:
        tries = [each for each in tries if each["task_id"].isascii()]
        if name != "3.4.1-datadog":
            tries = [each for each in tries if not each["task_id"].startswith("over_250")]
    if name in {"2.11.2-plain", "3.1.8-plain"}:  # Two tasks send the very same name.
        same = {"dag_id": "sales.eu.daily", "task_id": "load"}
        tries = [each | same if each["task_id"] == "daily.load" else each for each in tries]
    return tries


def test_every_dialect_is_there():
    assert len(RECORDINGS) == 8
    assert len(PRESETS) == 3


@each_recording
def test_runs_and_their_durations(name):
    scrape, runs = replayed(name), finished_runs(truth(name))

    counts = {key: len(durations) for key, durations in runs.items()}
    assert scrape.by("airflow_dag_runs_total", "dag_id", "state") == counts
    assert scrape.by("airflow_dag_run_duration_seconds_count", "dag_id", "state") == counts
    assert scrape.by("airflow_dag_run_duration_seconds_sum", "dag_id", "state") == pytest.approx(
        {key: sum(durations) for key, durations in runs.items()}, abs=0.001
    )
    assert scrape.by("airflow_dag_last_run_timestamp_seconds", "dag_id", "state").keys() == runs.keys()


@each_recording
def test_the_failing_dags_are_those_whose_last_run_failed(name):
    ended = sorted((run for run in truth(name)["dag_runs"] if run["t_end"]), key=lambda run: run["t_end"])
    last = {run["dag_id"]: run["state"] for run in ended}

    failing = replayed(name).by("airflow_dag_failing_since_timestamp_seconds", "dag_id")

    assert failing.keys() == {dag_id for dag_id, state in last.items() if state == "failed"}


@each_recording
def test_task_outcomes(name):
    deferral = Counter([("deferred_wait", "wait_async", "deferred")])

    found = replayed(name).by("airflow_task_outcomes_total", "dag_id", "task_id", "state")

    assert found == outcomes(sent_tries(name)) + deferral


@each_recording
def test_task_durations(name):
    durations = defaultdict(list)
    for each in sent_tries(name):
        if each["state"] != "skipped" and each["task_id"] != "wait_async":  # Each version times these its own way.
            durations[each["dag_id"], each["task_id"]].append(each["duration"])

    counts = replayed(name).by("airflow_task_duration_seconds_count", "dag_id", "task_id")
    sums = replayed(name).by("airflow_task_duration_seconds_sum", "dag_id", "task_id")

    assert {key: counts[key] for key in durations} == {key: len(each) for key, each in durations.items()}
    # The database also counts the time in which a task's process starts.
    start_up = 0.6 if name.startswith("2") else 5.5
    for key, each in durations.items():
        assert max(sum(each) - start_up * len(each), 0.1) < sums[key] < sum(each) + 0.3 * len(each), key


@each_recording
def test_queue_waits_are_in_seconds(name):
    scrape = replayed(name)
    count = scrape.total("airflow_task_queue_wait_seconds_count")

    if name.startswith("3.1"):
        assert count == 0
    else:
        assert 0.1 < scrape.total("airflow_task_queue_wait_seconds_sum") / count < 2


@each_recording
def test_scheduler_loops_are_in_seconds(name):
    loops = "airflow_scheduler_loop_duration_seconds"

    assert 0.015 < replayed(name).total(f"{loops}_sum") / replayed(name).total(f"{loops}_count") < 1


@each_recording
def test_pools_import_errors_and_components(name):
    scrape, known = replayed(name), truth(name)

    assert scrape.by("airflow_pool_slots", "pool") == {pool["pool"]: pool["slots"] for pool in known["pools"]}
    assert scrape.value("airflow_dag_import_errors") == len(known["import_errors"])
    assert scrape.value("airflow_dags") == len(known["dags"])
    assert scrape.value("airflow_schedulers") == 1
    last_seen = scrape.by("airflow_heartbeat_timestamp_seconds", "component")
    assert last_seen.keys() == {"scheduler", "triggerer", "dag_processor"}
    assert scrape.by("airflow_dag_info", "dag_id").keys() <= set(known["dags"])


@each_recording
def test_assets_and_slas(name):
    assert replayed(name).total("airflow_asset_updates_total") == truth(name)["asset_events"]
    assert replayed(name).total("airflow_sla_misses_total") == len(truth(name)["sla_misses"] or ())


@each_recording
def test_every_line_is_read_and_known(name):
    scrape = replayed(name)

    assert scrape.value("airvane_lines_total") == sum(len(each["data"].splitlines()) for each in records(name))
    assert scrape.dropped() == {}
    assert "airflow_custom_" not in scrape.text
    assert complaints(scrape.text) == ""


@each_recording
def test_only_names_that_two_tasks_share_are_ambiguous(name):
    # Airflow 2 sends a task's CPU and memory with no tags, whatever its settings.
    shares_a_name = name.startswith("2") or name == "3.1.8-plain"

    assert bool(replayed(name).value("airvane_ambiguous_lines_total")) == shares_a_name


@pytest.mark.parametrize("name", ["2.11.2-plain", "3.1.8-plain"])
def test_with_no_help_no_try_is_lost_or_doubled(name, bridge):
    simulate(name, bridge)

    assert bridge.scrape().by("airflow_task_outcomes_total", "state") == replayed(name).by(
        "airflow_task_outcomes_total", "state"
    )


@pytest.mark.parametrize("socket_of", [lambda _place: 1, lambda place: place], ids=["a relay", "a socket a line"])
def test_duplicates_count_once_whichever_sockets_they_come_from(bridge, socket_of):
    name = "2.11.2-preset"
    for place, record in enumerate(records(name)):
        bridge.wait_until(record["t"])
        bridge.send_raw(record["data"].encode(), sender=socket_of(place))
    bridge.wait(2)

    scrape = bridge.scrape()
    for family in ("airflow_dag_runs_total", "airflow_task_outcomes_total"):
        assert scrape.by(family, "dag_id", "state") == replayed(name).by(family, "dag_id", "state")
