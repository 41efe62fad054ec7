import os
import signal
import subprocess
import sys

import psutil
import pytest
import requests
import yaml

from airvane.stack.demo_login import DEMO_SETTINGS
from tests.support.receivers import webhook_receiver
from tests.support.stack import Stack, free_ports
from tests.support.waiting import until

pytestmark = [pytest.mark.airflow, pytest.mark.slow]


@pytest.mark.timeout(1200)
def test_the_demo_brings_data_and_each_promised_page_and_leaves_nothing_running(tmp_path):
    ports, config, terminal = free_ports(), tmp_path / "demo.yml", tmp_path / "terminal.txt"
    with webhook_receiver() as webhook, terminal.open("wb") as output:
        given = {"listen": ports, "notify": [{"webhook": {"url": webhook.url}}]}
        config.write_text(DEMO_SETTINGS.read_text() + yaml.safe_dump(given))
        command = [sys.executable, "-m", "airvane", "demo", "--config", config, "--state-dir", tmp_path / "state"]
        theirs = {"AIRFLOW_HOME": str(tmp_path / "theirs"), "AIRFLOW__METRICS__STATSD_ON": "False"}
        process = subprocess.Popen(command, env=os.environ | theirs, stdout=output, stderr=subprocess.STDOUT)
        demo = Stack(process, ports, tmp_path / "state", terminal)
        try:
            until(lambda: "healthy_orders" in demo.output() or process.poll() is not None, "the demo", timeout=400)
            assert process.poll() is None, demo.output()

            failure = webhook.wait_for("AirflowDagFailed", dag_id="failing_invoices", team="finance", timeout=300)
            webhook.wait_for("AirflowDataCheckFailed", dag_id="silent_payments", timeout=300)
            webhook.wait_for("AirflowDagImportErrors", timeout=300)
            webhook.wait_for("AirflowPoolExhausted", pool="warehouse", timeout=300)
            webhook.wait_for("AirflowDagRunSlow", dag_id="slow_report", timeout=400)
            webhook.wait_for("AirflowDagBlocked", dag_id="chain_report", team="finance", timeout=400)

            assert "vat_rate" in failure["annotations"]["error"]
            assert len(webhook.alerts()) == 7
            assert demo.query('airflow_component_healthy{component="metadatabase"} == 1')
            assert "AirflowDagFailed" in demo.output()
            assert [value for _, value in demo.query("airflow_dag_import_errors")] == [1]
            assert demo.query('airflow_dag_runs_total{dag_id="healthy_orders", state="success"} > 1')
            assert requests.get(demo.url("viewer"), timeout=30).ok
            started = demo.descendants()
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()
            print(demo.output())

    assert process.returncode == 0
    assert psutil.wait_procs(started, timeout=30)[1] == []
    assert not (tmp_path / "theirs").exists()
    assert [path.name for path in (tmp_path / "state").iterdir()] == ["demo"]
