"""Where the REST API corrects or completes what the metrics say of the platform."""

import pytest

from tests.detectors.airflow import BEAT, fact, labels_of
from tests.detectors.test_parsing import BROKEN, LOOP, VANISHED
from tests.support.fake_api_bridge import polled_bridge
from tests.support.pager import Pager


async def keep_sending(bridge, *lines, seconds):
    for _ in range(seconds // 10):
        bridge.send(BEAT, *lines)
        await bridge.run_for(10)


async def test_a_retired_standalone_processor_is_not_down(tmp_path):
    async with polled_bridge(tmp_path, "2.11.2", login="") as (api, bridge):
        for status, down_for in (("healthy", 0), ("unhealthy", 20), (None, None)):
            api.health["dag_processor"] = status
            await bridge.run_for(25)

            assert fact(bridge, "airflow_component_down_seconds", component="dag_processor") == down_for


@pytest.mark.parametrize(
    ("version", "hidden_files", "dags", "broken"),
    [
        ("2.11.2", None, 1, None),
        ("3.4.1", 0, 1, None),
        ("3.4.1", 1, 1, 1),
        ("2.11.2", None, 2, 1),
        ("3.4.1", None, 1, 1),
    ],
)
async def test_the_gauge_of_import_errors_yields_to_an_api_that_sees_all(tmp_path, version, hidden_files, dags, broken):
    async with polled_bridge(tmp_path, version) as (api, bridge):
        api.dag("orders")
        api.bundles = hidden_files
        await bridge.run_for(2)
        await keep_sending(bridge, f"dagbag_size:{dags}|g", "dag_processing.import_errors:1|g", seconds=20)

        assert fact(bridge, BROKEN) == broken


async def test_dags_that_the_api_lists_have_not_vanished_for_want_of_a_pass(tmp_path):
    async with polled_bridge(tmp_path, more="thresholds: {vanished_for: 20s}") as (api, bridge):
        for number in range(5):
            api.dag(f"dag_{number}")
        await keep_sending(bridge, *LOOP, "dagbag_size:5|g", seconds=30)
        await keep_sending(bridge, *LOOP, seconds=80)
        assert fact(bridge, VANISHED) is None

        for number in range(5):
            api.remove_dag(f"dag_{number}")
        await keep_sending(bridge, *LOOP, seconds=80)
        assert fact(bridge, VANISHED) == 5


async def test_a_dead_queue_names_its_dags_with_the_critical_first_and_their_teams(tmp_path):
    async with polled_bridge(tmp_path) as (api, bridge):
        tagged = {f"model_{n:02}": ["team: ml"] for n in range(11)} | {"risk": ["team: finance", "impact: critical"]}
        for dag_id, tags in tagged.items():
            api.dag(dag_id, tags=tags)
            api.run(dag_id, "r1", "running", ago=400)
            api.task(dag_id, "r1", "fit", "queued", ago=400, queue="gpu")
        await bridge.run_for(20)

        waiting = labels_of(bridge, "airflow_queue_unserved_seconds")["waiting"]
        assert waiting.startswith("risk, model_00, ")
        assert waiting.endswith("model_08 and 2 more (teams finance, ml)")


async def test_a_lost_worker_is_named_though_no_log_says_why_its_tasks_failed(tmp_path):
    async with polled_bridge(tmp_path) as (api, bridge):
        pager, dag_ids = Pager(bridge), ("orders", "train")
        for dag_id in dag_ids:
            api.dag(dag_id)
        await keep_sending(bridge, seconds=20)
        for dag_id in dag_ids:
            api.task(dag_id, "r1", "load", "up_for_retry", hostname="worker-2", max_tries=1, try_number=1)
            bridge.send(f"task_instances_without_heartbeats_killed,dag_id={dag_id},task_id=load:1|c")
        bridge.streaming = True
        await pager.run_for(70)

        assert labels_of(bridge, "airflow_worker_lost_tasks")["host"] == "worker-2"
        assert pager.sent == []
