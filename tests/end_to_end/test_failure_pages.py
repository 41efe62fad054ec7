"""A real Airflow under the real stack: Prometheus, Alertmanager, the bridge and the viewer.

The quick tests have the preset, a Viewer's login and the plugin at once. The slow ones have the preset alone.
"""

import time
from collections import Counter

import pytest
import requests

from airvane.tools.demo.installation import NEWEST, VERSIONS
from tests.plugin.recorder import PACKAGES
from tests.support.airflow import dag_file, running_airflow
from tests.support.receivers import webhook_receiver
from tests.support.scrapes import Scrape
from tests.support.stack import free_ports, running_stack
from tests.support.waiting import until

pytestmark = pytest.mark.airflow

EVERY_SOURCE = "every-source"
FOREIGN_DAG, FOREIGN_TASK = "données.売上", "étape_1"
FAILS_UNTIL_MENDED = """
import os, pathlib
if not pathlib.Path(os.environ["AIRFLOW_HOME"], "mended").exists():
    raise ValueError("no rows")
"""
DAGS = {
    "failing.py": dag_file("sales.eu.daily", "raise ValueError('no rows')"),
    "foreign.py": dag_file(FOREIGN_DAG, task_id=FOREIGN_TASK),
    "cleared.py": dag_file("cleared", FAILS_UNTIL_MENDED, task_id="load", task_arguments="retries=1, retry_delay=0"),
    "marked.py": dag_file("marked", FAILS_UNTIL_MENDED, task_id="load"),
}
OPTIONS = {
    "email": {"default_email_on_failure": False, "default_email_on_retry": False},
    # On a busy machine, the API server's first answer takes longer than a task would wait.
    "workers": {"execution_api_timeout": 120},
}
# A slow answer makes the bridge poll less often, so a busy machine needs far longer than an idle one.
PATIENCE = 240


@pytest.fixture(
    scope="module", params=[EVERY_SOURCE, *(pytest.param(each, marks=pytest.mark.slow) for each in VERSIONS)]
)
def watched(request, tmp_path_factory):
    folder, ports = tmp_path_factory.mktemp("watched"), free_ports()
    has_every_source = request.param == EVERY_SOURCE
    choices = {"version": request.param, "options": OPTIONS}
    if has_every_source:
        plugin = {"airvane": {"url": f"http://127.0.0.1:{ports['bridge']}"}}
        choices = {"version": NEWEST, "options": OPTIONS | plugin, "packages": PACKAGES}
    with (
        webhook_receiver() as webhook,
        running_airflow(folder, statsd_port=ports["statsd"], dags=DAGS, **choices) as airflow,
    ):
        settings = f"notify: [{{webhook: {{url: '{webhook.url}'}}}}]"
        if has_every_source:
            settings += f"""
deployments:
  prod: {{url: '{airflow.url}', username: viewer, password: '{airflow.passwords["viewer"]}'}}
events: {{destinations: [{{json_lines: {{path: '{folder}/events.jsonl'}}}}]}}
"""
        with running_stack(folder, settings, ports=ports) as stack:
            yield airflow, stack, webhook


def scrape(stack):
    return Scrape(requests.get(f"{stack.url('bridge')}/metrics", timeout=30).content.decode())


def scrape_when(stack, condition, what):
    return until(lambda: condition(found := scrape(stack)) and found, what, PATIENCE, interval=0.5)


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
    found = scrape_when(stack, lambda found: found.total("airflow_dag_runs_total", **succeeded), "the run to count")
    assert found.value("airflow_dag_runs_total", **succeeded) == 1
    assert found.value("airflow_task_outcomes_total", task_id=FOREIGN_TASK, **succeeded) == 1
    assert webhook.alerts(dag_id=FOREIGN_DAG) == []


@pytest.mark.parametrize("watched", [EVERY_SOURCE], indirect=True)
def test_a_failure_that_every_source_reports_pages_once_counts_once_and_ends_with_a_clear_or_a_mark(watched):
    airflow, stack, webhook = watched
    run_ids = {dag_id: airflow.trigger(dag_id) for dag_id in ("cleared", "marked")}
    assert [airflow.wait_for_run(run_id) for run_id in run_ids.values()] == ["failed", "failed"]

    for dag_id, last_try in {"cleared": "2", "marked": "1"}.items():
        details = webhook.wait_for("AirflowDagFailed", timeout=PATIENCE, dag_id=dag_id)["annotations"]
        run_url = f"{airflow.url}/dags/{dag_id}/runs/{run_ids[dag_id]}"
        assert (details["task_id"], details["try_number"]) == ("load", last_try)
        assert details["error"] == "ValueError: no rows"
        assert details["run_url"] == run_url
        assert details["log_url"].startswith(f"{run_url}/tasks/load")

    # A clear or a mark overwrites a row, so the database is read before and after.
    runs, tries = ended_in_database(airflow, run_ids)
    (airflow.home.folder / "mended").touch()
    clear = {"dry_run": False, "dag_run_id": run_ids["cleared"]}
    assert airflow.api("POST", "/dags/cleared/clearTaskInstances", json=clear).ok
    assert airflow.api("PATCH", f"/dags/marked/dagRuns/{run_ids['marked']}", json={"state": "success"}).ok
    assert airflow.wait_for_run(run_ids["cleared"]) == "success"
    later_runs, later_tries = ended_in_database(airflow, ["cleared"])  # A mark is neither a run nor a try.
    runs, tries = later_runs | runs, later_tries | tries
    assert (len(runs), len(tries)) == (3, 4)

    ended = time.time()
    for dag_id in run_ids:
        webhook.wait_for("AirflowDagFailed", "resolved", timeout=PATIENCE, dag_id=dag_id)
    found = scrape_when(stack, lambda found: has_polled_since(found, ended), "the API to report what the others did")
    for dag_id in run_ids:
        assert found.by("airflow_dag_runs_total", "state", dag_id=dag_id) == states(runs, dag_id)
        assert found.total("airflow_task_starts_total", dag_id=dag_id) == states(tries, dag_id).total()
        assert found.by("airflow_task_outcomes_total", "state", dag_id=dag_id) == states(tries, dag_id)
        assert not found.select("airflow_dag_failing_since_timestamp_seconds", dag_id=dag_id)
        assert not found.select("airflow_task_failing_since_timestamp_seconds", dag_id=dag_id)
        assert [alert["labels"]["alertname"] for alert in webhook.alerts(dag_id=dag_id)] == ["AirflowDagFailed"]
    for kind in ("run", "task"):
        assert {"api", "plugin"} <= found.by("airvane_events_total", "source", kind=kind).keys()


def ended_in_database(airflow, dag_ids):
    """The states of the runs and of the tries, each by its DAG and its number."""

    def rows(table, number, state="state"):
        found = airflow.query(f"SELECT dag_id, {number} AS number, {state} AS state FROM {table}")
        return {(row["dag_id"], row["number"]): row["state"] for row in found if row["dag_id"] in dag_ids}

    # Airflow 3.4 keeps a row for each try, and calls a retried one failed.
    tries = rows("task_instance", "try_number", "iif(archived_reason = 'retry', 'up_for_retry', state)")
    return rows("dag_run", "clear_number"), tries


def states(rows, dag_id):
    return Counter(state for (dag, _), state in rows.items() if dag == dag_id)


def has_polled_since(found, moment):
    polled = found.by("airvane_api_last_success_timestamp_seconds", "resource")
    return all(polled.get(resource, 0) > moment for resource in ("runs", "tasks"))
