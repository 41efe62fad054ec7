"""The catalog, held against Airflow's own list of its metrics."""

import functools
import re

import pytest
import yaml

from airvane.base.families import Kind
from airvane.catalog import METRICS
from airvane.catalog.metric import Type
from airvane.catalog.names import read_name
from airvane.tools.demo.installation import NEWEST, install_airflow
from tests.storage.stored_state import send_every_metric
from tests.support.promtool import complaints

# What the mapping in Airflow's Helm chart calls its metrics. It turns the dots of any other name into underscores.
CHART_NAMES = {
    "airflow_dagrun_dependency_check",
    "airflow_operator_successes",
    "airflow_operator_failures",
    "airflow_scheduler_heartbeat",
    "airflow_task_duration",
    "airflow_dagrun_duration",
    "airflow_dagrun_failed",
    "airflow_dagrun_schedule_delay",
    "airflow_dag_processing_last_runtime",
    "airflow_dag_processing_last_run_seconds_ago",
    "airflow_pool_open_slots",
    "airflow_pool_used_slots",
    "airflow_pool_starving_tasks",
}


@functools.cache
def registry():
    (path,) = install_airflow(NEWEST).folder.glob("lib/*/site-packages/airflow/_shared/*/metrics/metrics_template.yaml")
    return yaml.safe_load(path.read_text(encoding="utf-8"))["metrics"]


def test_every_metric_in_airflows_registry_is_known_under_both_its_names():
    unknown = []
    for entry in registry():
        type_ = Type(entry["type"])
        modern = read_name("default", entry["name"].replace("{job_name}", "job"), type_, {})
        if modern is None:
            unknown.append(entry["name"])
        elif entry["legacy_name"] != "-":
            legacy = read_name("default", re.sub(r"\{.*?\}", "id", entry["legacy_name"]), type_, {})
            if legacy is None or legacy.metric is not modern.metric:
                unknown.append(entry["legacy_name"])

    assert len(registry()) >= 148
    assert unknown == []


@pytest.mark.parametrize("metric", METRICS, ids=lambda metric: metric.name)
def test_a_metric_becomes_a_series_with_help_or_is_dropped_for_a_reason(metric):
    assert (metric.family.help if metric.family else metric.dropped_because).endswith(".")
    assert [each for each in METRICS if each.name == metric.name] == [metric]


def test_all_of_it_at_once_is_a_conventional_scrape(bridge):
    send_every_metric(bridge)

    scrape = bridge.scrape()
    assert scrape.dropped() == {}
    assert complaints(scrape.text) == ""
    assert {metric.family.name for metric in METRICS if metric.family} <= set(re.findall(r"# TYPE (\w+)", scrape.text))


def test_no_name_of_the_charts_mapping_is_reused_with_another_type_or_unit(bridge):
    by_chart_name = {"airflow_" + re.sub(r"\W", "_", metric.name): metric for metric in METRICS}
    families = [*bridge.core.stored, *(each.family for each in bridge.core.derived)]

    reused = [family for family in families if family.name in CHART_NAMES | by_chart_name.keys()]

    assert "airflow_pool_starving_tasks" in {family.name for family in reused}
    for family in reused:
        assert (family.kind, by_chart_name[family.name].family) == (Kind.GAUGE, family)
