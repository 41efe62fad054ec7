"""A user's way from a wrong port to a healthy chain, doing what `airvane doctor` says, with a real Airflow."""

import shlex
import signal

import pytest
from click.testing import CliRunner

from airvane.__main__ import main
from tests.support.airflow import dag_file, running_airflow
from tests.support.bridge import running_bridge
from tests.support.waiting import until
from tests.tools.doctor.visits import visit_bridge

pytestmark = [pytest.mark.slow, pytest.mark.airflow]


@pytest.mark.parametrize("version", ["2.11.2", "3.4.1"])
def test_following_its_advice_mends_each_fault(tmp_path, version):
    exposed = {"webserver" if version.startswith("2") else "api": {"expose_config": True}}
    dags = {"etl.py": dag_file("etl", "raise ValueError")}
    with (
        running_bridge(tmp_path / "bridge") as bridge,
        running_airflow(tmp_path, version, dags=dags, options=exposed, also=["api"]) as airflow,
    ):
        beside_airflow = {name: airflow.home.environment[name] for name in ("AIRFLOW_HOME", "PATH")}

        def doctor(wait=0, **variables):
            return visit_bridge(bridge, tmp_path, env=beside_airflow | variables, wait=wait)

        def log_in(user, password):
            login = f"url: '{airflow.url}', username: {user}, password: '{password}'"
            bridge.config.write_text(f"deployments: {{default: {{{login}}}}}")
            bridge.process.send_signal(signal.SIGHUP)

        wrong_port = doctor()
        assert "Another program has" in wrong_port.hop("Airflow")
        advice = next(line for line in wrong_port.output.splitlines() if line.strip().startswith("airvane enable"))
        assert CliRunner().invoke(main, shlex.split(advice)[1:]).exit_code == 0
        assert "restart Airflow" in doctor().hop("Metrics")

        (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['statsd'] = None\n")
        assert "lacks the `statsd` package" in doctor(PYTHONPATH=str(tmp_path)).hop("Airflow")

        log_in("viewer", "wrong")
        until(lambda: "Cannot read the API" in bridge.log(), "the login to be refused")
        assert "BROKEN The bridge cannot read it. The password of viewer is wrong" in doctor().hop("API")

        log_in("admin", airflow.passwords["admin"])
        until(lambda: "reads Airflow" in doctor().hop("API"), "the login", interval=2)
        from_afar = visit_bridge(bridge, tmp_path)
        assert "Airflow (as its API server has them)" in from_afar.output
        assert "BROKEN statsd_port is" in from_afar.hop("Airflow")
        assert airflow.passwords["admin"] not in from_afar.output

        airflow["scheduler"].stop()
        airflow.start("scheduler")
        assert airflow.run_dag("etl") == "failed"
        seen = doctor()
        assert seen.hop("Metrics").startswith("ok Metrics arrive from: scheduler")
        assert "no task" not in seen.hop("Metrics")
        # On Airflow 3 it is a process of its own, and still has the old port.
        assert ("The DAG processor sends nothing, though" in seen.hop("Metrics")) == version.startswith("3")
