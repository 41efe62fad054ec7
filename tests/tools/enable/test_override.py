"""`airvane enable --print compose`."""

import json
import os
import subprocess

import pytest
import yaml
from click.testing import CliRunner

from airvane.__main__ import main
from airvane.stack.preset import preset_options
from tests.stack.compose.engine import COMPOSE_VERSION
from tests.support.conda_forge import from_conda_forge

# In the shape of Airflow's own file, whose services share one environment through anchors.
PROJECT = """
x-common: &common
  image: ${AIRFLOW_IMAGE_NAME:-apache/airflow:3.4.1}
  environment: &variables
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql://airflow:airflow@airflow-db/airflow
services:
  airflow-db: {image: "postgres:16", environment: {POSTGRES_USER: airflow}}
  airflow-scheduler: {<<: *common, command: scheduler}
  airflow-worker:
    <<: *common
    environment: {<<: *variables, DUMB_INIT_SETSID: "0"}
    networks: {backend: {aliases: [worker]}}
  flower: {<<: *common, profiles: [flower], network_mode: host}
  api: {image: registry.example.com/data:1, environment: [AIRFLOW__CORE__EXECUTOR=LocalExecutor]}
networks:
  backend:
"""
AIRFLOWS = ["airflow-scheduler", "airflow-worker", "flower", "api"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docker-compose.yaml").write_text(PROJECT)
    return tmp_path / "docker-compose.yaml"


def printed(*arguments, status=0):
    result = CliRunner().invoke(main, ["enable", "--print", "compose", *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout if status == 0 else " ".join(result.stderr.split())


def test_only_airflows_services_get_the_preset():
    assert list(yaml.safe_load(printed())["services"]) == AIRFLOWS


def test_a_bridge_on_another_machine_needs_no_network(project):
    override = yaml.safe_load(printed(str(project), "--host", "192.0.2.7"))

    preset = {f"AIRFLOW__METRICS__{key.upper()}": value for key, value in preset_options("192.0.2.7", 8125).items()}
    assert override == {"services": {name: {"environment": preset} for name in AIRFLOWS}}


def test_metrics_that_go_elsewhere_are_taken_over_only_on_request(project):
    project.write_text(PROJECT.replace("CORE__EXECUTOR=LocalExecutor", "METRICS__STATSD_DATADOG_ENABLED=True"))

    assert "Datadog would get no more of them" in printed(status=1)
    variables = yaml.safe_load(printed("--take-over"))["services"]["api"]["environment"]
    assert variables["AIRFLOW__METRICS__STATSD_DATADOG_ENABLED"] == "False"


@pytest.mark.parametrize(
    ("text", "said"),
    [(None, "no Compose file"), ("a: b\n  password: hunter2\n", "line 2: not valid YAML"), ("[]", "no service in")],
)
def test_what_is_not_airflows_project_is_refused(project, text, said):
    project.write_text(text) if text else project.unlink()

    assert said in printed(status=1)


@pytest.mark.slow
def test_compose_merges_it_and_loses_nothing(tmp_path):
    def config():
        compose = from_conda_forge("docker-compose", COMPOSE_VERSION) / "bin/docker-compose"
        env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        return json.loads(subprocess.check_output([compose, "--profile=*", "config", "--format=json"], env=env))

    before = config()
    (tmp_path / "docker-compose.override.yaml").write_text(printed())
    after = config()

    assert after["networks"]["airvane"].items() >= {"name": "airvane_ingest", "external": True}.items()
    preset = {f"AIRFLOW__METRICS__{key.upper()}": text for key, text in preset_options("10.213.125.10", 8125).items()}
    for name in AIRFLOWS:
        service = before["services"][name]
        service["environment"] |= preset | {"AIRFLOW__AIRVANE__URL": "http://10.213.125.10:9102"}
        if name != "flower":
            service["networks"]["airvane"] = None
    assert after["services"] == before["services"]
