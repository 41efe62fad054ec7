"""The dashboards of a real Airflow with the preset, the REST API and the plugin, against that Airflow's database."""

import time
from collections import Counter
from contextlib import contextmanager
from functools import partial

import pytest
import requests
import yaml

from tests.dashboards.shipped import PANELS
from tests.plugin.recorder import PACKAGES
from tests.support.airflow import dag_file, running_airflow
from tests.support.stack import free_ports, running_stack
from tests.support.waiting import until
from tests.viewer.serving import Viewer

pytestmark = [pytest.mark.airflow, pytest.mark.slow]

DAGS = {
    "orders.py": dag_file(
        "sales.eu",
        """
        from airvane_airflow import check_data
        check_data("rows", loaded=12, expected=12)
        """,
        dag_arguments="schedule='0 0 1 1 *', tags=['team: sales']",
    ),
    "invoices.py": dag_file(
        "invoices",
        "raise ValueError('no vat_rate')",
        dag_arguments="schedule=None, tags=['team: finance']",
        task_arguments="retries=1, retry_delay=datetime.timedelta(seconds=1)",
    ),
    "late.py": dag_file("waiting", task_arguments="pool='closed'"),
    "paused.py": dag_file("paused", dag_arguments="schedule=None, is_paused_upon_creation=True"),
    "broken.py": "import airflow.dag_helper_that_is_not_installed",
}
# These need ten runs of a DAG, a trigger, or a fault of Airvane's own. The recordings cover the first two.
NOT_SHOWN_HERE = {
    "dags: Flakiest",
    "dags: Getting slower",
    "dag: Usual duration",
    "dag: Upstream and downstream",
    "scheduler: Triggers that ended",
    "airvane: API errors",
    "airvane: Its own alerts",
    "airvane: Dropped, by reason",
    "triage: Failing since before",
    "overview: Silenced",
    "triage: Silenced",
}


@contextmanager
def watched_airflow(folder, files, settings):
    """Yields the Airflow, and the viewer of a stack that has all three steps of set-up."""
    ports = free_ports()
    options = {"airvane": {"url": f"http://127.0.0.1:{ports['bridge']}"}}
    with running_airflow(
        folder, statsd_port=ports["statsd"], dags=files, options=options, packages=PACKAGES, components=[]
    ) as airflow:
        airflow.start("api")
        # Only an admin is shown the import error of a file that never held a DAG.
        login = {"url": airflow.url, "username": "admin", "password": airflow.passwords["admin"]}
        events = {"destinations": [{"json_lines": {"path": "events.jsonl"}}]}
        text = yaml.safe_dump({"deployments": {"prod": login}, "events": events, **settings})
        with running_stack(folder, text, ports=ports) as stack:
            yield airflow, Viewer(stack.url("viewer"), stack.process)


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    settings = {"dags": [{"match": "waiting", "deadline": "10s"}]}
    with watched_airflow(tmp_path_factory.mktemp("live"), DAGS, settings) as (airflow, viewer):
        airflow.api("POST", "/pools", json={"name": "closed", "slots": 0}).raise_for_status()
        airflow.start("dag_processor", "scheduler", "triggerer")
        airflow.trigger("waiting")
        for dag_id in ("invoices", "sales.eu", "invoices", "sales.eu"):
            airflow.run_dag(dag_id)
            time.sleep(15)  # a rate needs a scrape between two runs
        for name in ("DAGs that are late", "scheduler: Files that fail to import"):
            until(partial(viewer.rows, name), name, timeout=300)
        yield airflow, viewer


def test_the_headlines_equal_the_database(live):
    airflow, viewer = live
    runs = Counter(run["state"] for run in airflow.query("SELECT state FROM dag_run"))
    dags = airflow.query("SELECT is_paused FROM dag")
    expected = {
        "Set-up": "All three steps are done",
        **dict.fromkeys(["Scheduler", "DAG processor", "Triggerer", "API server", "Database"], "Up"),
        "Import errors": len(airflow.query("SELECT id FROM import_error")),
        "Failing DAGs": 1,
        "Late DAGs": 1,
        "Failed runs": runs["failed"],
        "Success rate": 1000 * runs["success"] // (runs["success"] + runs["failed"]) / 1000,
        "Backlog": len(airflow.query("SELECT id FROM task_instance WHERE state IN ('scheduled', 'queued')")),
        "dags: DAGs": len(dags),
        "dags: Paused": sum(dag["is_paused"] for dag in dags),
        "dags: Running": runs["running"],
        "scheduler: DAGs found": len(dags),
    }

    assert (runs["failed"], runs["running"], expected["Import errors"]) == (2, 1, 1)
    assert {name: viewer.stat(name) for name in expected} == expected


def test_a_failure_has_its_task_its_error_and_links_that_airflow_serves(live):
    airflow, viewer = live
    (row,) = viewer.rows("triage: What failed first")
    (task,) = viewer.rows("dag: Tasks", dag="invoices")

    assert (row["DAG"], row["Team"], row["Task"], row["Error"]) == (
        "invoices",
        "finance",
        "work",
        "ValueError: no vat_rate",
    )
    assert all(row[link].startswith(f"{airflow.url}/dags/invoices/runs/") for link in ("Log", "Run"))
    assert requests.get(row["Log"], timeout=60).ok
    assert (task["Failures"], task["Retries"], task["Successes"]) == (2, 2, 0)


def test_every_dag_is_listed_with_its_state(live):
    rows = live[1].rows("dags: Every DAG")

    assert {row["DAG"]: row["State"] for row in rows} == {
        "sales.eu": "success",
        "invoices": "failed",
        "waiting": "no run",
        "paused": "paused",
    }


def test_every_panel_has_data(live):
    shown = [live[1].everything(dag=dag_id) for dag_id in ("sales.eu", "invoices")]

    assert {name for name in PANELS if not any(each[name] for each in shown)} == NOT_SHOWN_HERE
