"""The cause of each failure of common operators in a real Airflow, by the API and by the plugin."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import requests

from airvane.ingest.task_log import cause_in_log
from airvane.tools.demo.installation import NEWEST
from tests.plugin.recorder import PACKAGES
from tests.support.airflow import running_airflow
from tests.support.bridge import running_bridge
from tests.support.postgres import running_postgres
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.airflow]

# For each task, a piece of the line that names its cause. They are model-labelled.
CAUSES = {
    "curl": "429",
    "gzip": "not in gzip format",
    "git": "'/srv/git/models.git' does not exist",
    "trap": "orders.csv",
    "unset": "TARGET_SCHEMA",
    "make": "cannot create directory",
    "logged": "has no manifest",
    "module": "No module named 'loader'",
    "arguments": "invalid int value",
    "parse_answer": "JSONDecodeError",
    "call_vendor": "429",
    "wrap": "'n/a'",
    "run_program": "drop.tar",
    "timeout": "Timeout",
    "elsewhere": "KeyError: 'apac'",
    "template": "'region'",
    "no_table": '"staging_orders" does not exist',
    "duplicate": "duplicate key",
    "wrong_password": "password authentication failed",
    "no_connection": "lakehouse",
    "value_check": "Pass value:50",
    "http": "quota is used up",
    "sensor": "Sensor has timed out",
}


class Vendor(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(429)
        self.end_headers()
        self.wfile.write(b'{"message": "The daily quota is used up"}')


@pytest.fixture(scope="module")
def connections():
    with running_postgres() as warehouse, ThreadingHTTPServer(("127.0.0.1", 0), Vendor) as vendor:
        threading.Thread(target=vendor.serve_forever, daemon=True).start()
        yield {
            "vendor": f"http://127.0.0.1:{vendor.server_port}",
            "warehouse": f"postgres://{warehouse.address}",
            "locked_warehouse": f"postgres://{warehouse.address.replace(warehouse.password, 'expired')}",
            "inbound": "fs://",
        }
        vendor.shutdown()


def missed(errors):
    return {task: errors.get(task) for task, piece in CAUSES.items() if piece not in (errors.get(task) or "")}


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("version", ["2.11.2", NEWEST])
def test_the_cause_of_each_failure(version, connections, tmp_path, monkeypatch):
    monkeypatch.setenv("VENDOR_URL", connections["vendor"])
    dags = {"operators.py": (Path(__file__).parent / "dags/operators.py").read_text()}
    packages = [*PACKAGES, "apache-airflow-providers-http"]
    with running_bridge(tmp_path / "bridge") as bridge:
        options = {
            "core": {"executor": "LocalExecutor", "parallelism": 2},
            "email": {"default_email_on_failure": False},
            "workers": {"execution_api_timeout": 120},
            "airvane": {"url": bridge.url},
        }
        with running_airflow(
            tmp_path, version, dags=dags, options=options, packages=packages, components=[], postgres=True
        ) as airflow:
            (tmp_path / "connections.json").write_text(json.dumps(connections))
            airflow.cli("connections", "import", tmp_path / "connections.json")
            airflow.start(*{"api", *airflow.home.needed_components})
            run_id = airflow.trigger("operators")
            airflow.until(lambda: airflow.query("SELECT 1 FROM dag_run WHERE state = 'failed'"), "the run", 1200)

            accept = {"Accept": "application/x-ndjson" if version == NEWEST else "text/plain"}
            path = f"/dags/operators/dagRuns/{run_id}/taskInstances/%s/logs/1"
            logs = {task: airflow.api("GET", path % task, user="viewer", headers=accept).text for task in CAUSES}

        def reported():
            run = requests.get(f"{bridge.url}/api/v1/runs/default/operators/{run_id}", timeout=30).json()
            return run.get("state") == "failed" and {each["task_id"]: each["error"] for each in run["tries"]}

        by_plugin = until(reported, "the plugin's report")

    by_api = {task: cause_in_log(log).error for task, log in logs.items()}
    # Airflow 2 keeps what a child process writes out of the task's log.
    unknown = {} if version == NEWEST else {"run_program": by_api["run_program"]}
    assert (missed(by_api), missed(by_plugin)) == (unknown, unknown)
