"""What the dashboards say when the stack's real programs stop and start."""

import subprocess
import sys

import pytest

from dashboards.kit.gaps import BRIDGE_NOT_SEEN
from tests.dashboards.test_replayed import scraping
from tests.support.bridge import running_bridge
from tests.support.ports import free_port
from tests.support.prometheus import running_prometheus
from tests.support.stack import free_ports, running_stack
from tests.support.waiting import until
from tests.viewer.serving import Viewer, running_viewer

pytestmark = pytest.mark.slow

PATIENCE = 180


def test_a_bridge_that_stopped_while_prometheus_was_away_is_missed_at_the_first_scrape(tmp_path):
    port, folder = free_port(), tmp_path / "prometheus"
    with (
        running_bridge(tmp_path, "thresholds: {scheduler_silent: 10m}") as bridge,
        running_viewer(f"http://127.0.0.1:{port}", tmp_path) as viewer,
    ):
        bridge.send("scheduler_heartbeat:1|c")
        with running_prometheus(folder, config=scraping(bridge), port=port):
            until(lambda: viewer.stat("Is Airflow all right?") == "Yes: all is well", "good news", PATIENCE)
        bridge.stop()
        with running_prometheus(folder, config=scraping(bridge), port=port) as prometheus:
            until(lambda: prometheus.query('up{job="airvane"} == 0'), "a scrape", PATIENCE)

            assert prometheus.query("airflow_component_up == 1"), "Prometheus itself still shows the old sample"
            assert "cannot reach" in viewer.stat("Is Airflow all right?")
            assert viewer.stat("Scheduler") == BRIDGE_NOT_SEEN
            assert viewer.rows("dags: Every DAG") == [{"Note": BRIDGE_NOT_SEEN}]


def silenced_failure(stack):
    def rows():
        shown = Viewer(stack.url("viewer"), stack.process).rows("dag: Firing alerts", dag="orders")
        return [row for row in shown if row.get("Silenced")]

    until(rows, "the silenced alert", PATIENCE)
    return rows()


def test_an_alert_keeps_its_start_and_its_silence_through_a_restart_and_a_hung_alertmanager_is_told(tmp_path):
    ports, settings = free_ports(), "thresholds: {scheduler_silent: 10m}"
    with running_stack(tmp_path, settings, ports=ports) as stack:
        stack.send("airflow.scheduler_heartbeat:1|c", "airflow.dagrun.duration.failed,dag_id=orders:1000|ms")
        silence = ["silence", "dag=orders", "--for=2h", "--reason=Moving", f"--config={tmp_path / 'airvane.yml'}"]
        subprocess.run([sys.executable, "-m", "airvane", *silence], check=True)
        before = silenced_failure(stack)
    with running_stack(tmp_path, settings, ports=ports) as stack:
        for query in ('ALERTS_FOR_STATE{dag_id="orders"}', 'timestamp(up{job="airvane-viewer"})'):
            until(lambda query=query: stack.query(f"{query} > {stack_start(stack)}"), query, PATIENCE)

        assert silenced_failure(stack) == before
        assert before[0]["Silenced"].startswith("silenced by ")

        viewer = Viewer(stack.url("viewer"), stack.process)
        (alertmanager,) = [each for each in stack.descendants() if "alertmanager" in each.cmdline()[0]]
        alertmanager.suspend()
        try:
            until(lambda: "Alertmanager" in viewer.stat("airvane: Can Airvane be trusted?"), "bad news", PATIENCE)
        finally:
            alertmanager.resume()


def stack_start(stack):
    return min(each.create_time() for each in stack.descendants())
