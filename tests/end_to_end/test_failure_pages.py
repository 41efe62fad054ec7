"""A real Airflow under the real stack: Prometheus, Alertmanager, the bridge and the viewer."""

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from airvane.tools.demo.installation import NEWEST, VERSIONS
from tests.support.airflow import dag_file, running_airflow
from tests.support.receivers import webhook_receiver
from tests.support.stack import running_stack
from tests.support.waiting import until

pytestmark = pytest.mark.airflow

FOREIGN_DAG, FOREIGN_TASK = "données.売上", "étape_1"
DAGS = {
    "failing.py": dag_file("sales.eu.daily", "raise ValueError('no rows')"),
    "foreign.py": dag_file(FOREIGN_DAG, task_id=FOREIGN_TASK),
}


@pytest.fixture(
    scope="module",
    params=[pytest.param(version, marks=() if version == NEWEST else pytest.mark.slow) for version in VERSIONS],
)
def watched(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("watched")
    with (
        webhook_receiver() as webhook,
        running_stack(folder, f"notify:\n  - webhook: {{url: '{webhook.url}'}}") as stack,
        running_airflow(folder, request.param, statsd_port=stack.statsd_port, dags=DAGS) as airflow,
    ):
        yield airflow, stack, webhook


def exposed(stack, name, **labels):
    text = requests.get(f"{stack.url('bridge')}/metrics", timeout=30).content.decode()
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return [sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items()]


def test_a_dags_first_failure_pages_with_its_name_and_a_runbook_that_opens(watched):
    airflow, stack, webhook = watched

    assert airflow.run_dag("sales.eu.daily") == "failed"

    alert = webhook.wait_for("AirflowDagFailed", timeout=180)
    assert alert["labels"]["dag_id"] == "sales.eu.daily"
    assert "sales.eu.daily" in alert["annotations"]["description"]
    runbook = requests.get(alert["annotations"]["runbook_url"], timeout=30)
    assert runbook.status_code == 200
    assert "AirflowDagFailed" in runbook.text
    assert "Mitigation" in runbook.text
    until(lambda: "sales.eu.daily" in stack.output(), "the page to show in the terminal")
    assert {alert["labels"]["alertname"] for alert in webhook.alerts()} == {"AirflowDagFailed"}


def test_non_ascii_ids_run_to_success_and_are_spelt_right_in_the_metrics(watched):
    airflow, stack, webhook = watched

    assert airflow.run_dag(FOREIGN_DAG) == "success"

    succeeded = {"dag_id": FOREIGN_DAG, "state": "success"}
    until(lambda: any(exposed(stack, "airflow_dag_runs_total", **succeeded)), "the run to be counted")
    assert exposed(stack, "airflow_dag_runs_total", **succeeded) == [1]
    assert exposed(stack, "airflow_task_outcomes_total", task_id=FOREIGN_TASK, **succeeded) == [1]
    assert webhook.alerts(dag_id=FOREIGN_DAG) == []
