"""Several Airflows share one bridge, and never mix."""

import pytest

from airvane.settings import SettingsError

TWO = "deployments: {prod: {}, eu: {statsd_prefix: airflow.eu}}"


def test_each_prefix_is_a_deployment_of_its_own(bridge_with):
    bridge = bridge_with(TWO)
    bridge.send("dagrun.duration.failed,dag_id=orders:1|ms", "executor.running_tasks:3|g", "mine:1|c")
    bridge.send(
        "dagrun.duration.success,dag_id=orders:1|ms", "executor.running_tasks:4|g", "mine:2|c", prefix="airflow.eu."
    )

    scrape = bridge.scrape()
    assert scrape.by("airflow_dag_runs_total", "deployment", "state") == {("prod", "failed"): 1, ("eu", "success"): 1}
    assert scrape.by("airflow_dag_failing_since_timestamp_seconds", "deployment").keys() == {"prod"}
    assert scrape.by("airflow_executor_tasks", "deployment") == {"prod": 3, "eu": 4}
    assert scrape.by("airflow_custom_mine_total", "deployment") == {"prod": 1, "eu": 2}


def test_one_deployments_dag_ids_do_not_split_anothers_names(bridge_with):
    bridge = bridge_with(TWO)
    bridge.core.ids.reveal("eu", {"dag_id": "sales.eu"})
    bridge.send("ti.start.sales.eu.load:1|c")
    bridge.wait(2)

    assert bridge.scrape().by("airflow_task_starts_total", "dag_id") == {"sales": 1}


def test_a_prefix_that_nobody_named_is_refused_with_the_remedy(bridge_with, caplog):
    bridge = bridge_with(TWO)
    bridge.send("scheduler_heartbeat:1|c", prefix="staging.")

    assert bridge.scrape().dropped() == {"unknown_deployment": 1}
    assert "staging.scheduler_heartbeat" in caplog.text
    assert "statsd_prefix" in caplog.text


def test_a_renamed_deployment_is_not_a_dead_one(bridge):
    bridge.send("scheduler_heartbeat:1|c", "dagrun.duration.failed,dag_id=orders:1|ms")
    bridge.reload("deployments: {prod: {}}")
    bridge.send("scheduler_heartbeat:1|c")
    bridge.wait(60)

    assert 'deployment="default"' not in bridge.scrape(fast=True).text
    assert bridge.scrape().value("airflow_component_silence_seconds", deployment="prod") == 60


@pytest.mark.parametrize("key", ["statsd_prefix", "otlp_service"])
def test_deployments_that_would_mix_are_refused(bridge_with, key):
    with pytest.raises(SettingsError, match=f"'a' and 'b' both have the {key} 'x'"):
        bridge_with(f"deployments: {{a: {{{key}: x}}, b: {{{key}: x}}}}")
