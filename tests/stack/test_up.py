"""`airvane up`, with the real bridge, viewer, Prometheus and Alertmanager."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import requests

from airvane.base.locations import SHIPPED
from tests.support.receivers import webhook_receiver
from tests.support.stack import free_ports, running_stack, up_command
from tests.support.waiting import until

# Grafana cannot be installed by the tests. This says what it was started with, at the port that it was given.
GRAFANA_STAND_IN = f"""#!{sys.executable}
import http.server, json, os, pathlib, sys
data = pathlib.Path(os.environ["GF_PATHS_DATA"])
(data / "api").mkdir(parents=True)
(data / "api/health").write_text(json.dumps(sys.argv[1:]))
os.chdir(data)
address = os.environ["GF_SERVER_HTTP_ADDR"], int(os.environ["GF_SERVER_HTTP_PORT"])
http.server.HTTPServer(address, http.server.SimpleHTTPRequestHandler).serve_forever()
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with running_stack(tmp_path_factory.mktemp("it's up")) as stack:
        yield stack


def refusal(command, **options):
    done = subprocess.run([*command, "--no-grafana"], capture_output=True, text=True, check=False, **options)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def put_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def with_path(folder):
    return os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def test_every_address_that_is_printed_answers(stack):
    for name in ("viewer", "prometheus", "alertmanager"):
        url = f"http://localhost:{stack.ports[name]}"

        assert f"{url}\n" in stack.output()
        assert requests.get(url, timeout=30).ok


def test_nothing_listens_but_on_loopback_and_ports_that_were_not_asked_for_need_a_login(stack):
    listening = {
        tuple(connection.laddr)
        for process in stack.descendants()
        for connection in process.net_connections()
        if not connection.raddr
    }

    asked_for = {("127.0.0.1", port) for key, port in stack.ports.items() if key != "grafana"}
    assert asked_for <= listening
    # The inner ports of Prometheus and Alertmanager.
    assert [requests.get(f"http://{host}:{port}/", timeout=30).status_code for host, port in listening - asked_for] == [
        401
    ] * 2
    assert {host for host, _ in listening} == {"127.0.0.1"}


def test_prometheus_collects_its_garbage_as_under_compose(stack):
    compose = (SHIPPED / "docker-compose.yml").read_text(encoding="utf-8")
    (prometheus,) = (process for process in stack.descendants() if process.name() == "prometheus")

    assert prometheus.environ()["GOGC"] == os.environ.get("GOGC", compose.partition("${GOGC:-")[2].partition("}")[0])


def test_a_failed_dag_is_paged_in_the_terminal_and_the_log(stack):
    stack.send("airflow.dagrun.duration.failed,dag_id=orders,run_type=scheduled:9000|ms")

    until(lambda: "orders" in stack.output(), "the page", timeout=120)

    assert "orders" in stack.log("viewer")
    assert f"http://localhost:{stack.ports['viewer']}/d/" in stack.output()
    assert "level=" not in stack.output()


def test_no_alert_fires_before_prometheus_has_found_alertmanager_and_so_waits_a_minute(stack):
    alerts = f"{stack.url('alertmanager')}/api/v2/alerts"
    until(lambda: "AirvaneWatchdog" in requests.get(alerts, timeout=30).text, "the watchdog", timeout=120)

    assert (
        "\nprometheus_notifications_dropped_total 0\n"
        in requests.get(f"{stack.url('prometheus')}/metrics", timeout=30).text
    )


def test_every_job_is_scraped(stack):
    def jobs():
        return {labels["job"] for labels, _ in stack.query('up{job!="airvane-slow"} == 1')}

    until(
        lambda: (
            jobs() == {"airvane-incidents", "airvane", "airvane-bulk", "airvane-viewer", "prometheus", "alertmanager"}
        ),
        "every scrape",
    )
    # Its first scrape may be a minute away.
    targets = requests.get(f"{stack.url('prometheus')}/api/v1/targets", timeout=30).json()["data"]["activeTargets"]
    (slow,) = [each["scrapeUrl"] for each in targets if each["labels"]["job"] == "airvane-slow"]
    assert requests.get(slow, timeout=30).ok


def test_a_second_up_on_the_same_folder_is_refused_and_changes_nothing(stack, tmp_path):
    config = stack.state_dir / "config/prometheus/prometheus.yml"
    before = config.read_text()

    said = refusal([*up_command(tmp_path, free_ports()), "--state-dir", stack.state_dir])

    assert f"already running on {stack.state_dir}, as process {stack.process.pid}" in said
    assert config.read_text() == before


def test_a_killed_child_comes_back(stack):
    (alertmanager,) = (process for process in stack.descendants() if "alertmanager" in Path(process.exe()).name)

    alertmanager.kill()

    until(lambda: "alertmanager was ended by SIGKILL; restarting" in stack.output(), "the news")
    until(lambda: requests.get(f"{stack.url('alertmanager')}/-/ready", timeout=30).ok, "the new Alertmanager")


def test_every_busy_port_is_named_with_its_setting(tmp_path):
    ports = free_ports()
    with socket.create_server(("127.0.0.1", ports["prometheus"])), socket.socket(type=socket.SOCK_DGRAM) as statsd:
        statsd.bind(("127.0.0.1", ports["statsd"]))

        first, second = refusal(up_command(tmp_path, ports)).splitlines()

    for line, key in ((first, "statsd"), (second, "prometheus")):
        assert f"port {ports[key]} is in use" in line
        assert f"listen.{key}" in line


def test_a_prometheus_that_is_too_old_is_named(tmp_path):
    put_program(tmp_path / "bin/prometheus", "#!/bin/sh\necho 'prometheus, version 2.9.2 (branch: HEAD)' >&2")

    said = refusal(up_command(tmp_path, free_ports()), env=with_path(tmp_path / "bin"))

    assert "is version 2.9, and Airvane needs 2.42 or later" in said


def test_a_packaged_grafana_is_run_on_airvanes_files_and_ctrl_c_leaves_no_process(tmp_path):
    home = tmp_path / "usr/share/grafana"
    put_program(tmp_path / "usr/sbin/grafana", "#!/bin/sh\necho 'this would use /etc/grafana'; exit 1")
    put_program(home / "bin/grafana", GRAFANA_STAND_IN)
    put_program(home / "conf/defaults.ini", "")

    with running_stack(tmp_path, env=with_path(tmp_path / "usr/sbin"), flags=()) as stack:
        arguments = json.loads(requests.get(f"{stack.url('grafana')}/api/health", timeout=30).text)
        descendants = stack.descendants()
        stack.process.send_signal(signal.SIGINT)

        assert stack.process.wait() == 0
    files, dashboards = stack.state_dir / "config", f"http://localhost:{stack.ports['grafana']}"
    assert arguments == ["server", f"--homepath={home}", f"--config={files}/grafana/grafana.ini"]
    assert dashboards in stack.output()
    assert f"{dashboards}/d/" in (files / "prometheus/rules/dags.yml").read_text()
    assert not any(map(psutil.Process.is_running, descendants))


def test_a_receivers_secret_address_stays_out_of_the_logs_when_it_fails(tmp_path):
    with (
        webhook_receiver(status=400) as webhook,
        running_stack(tmp_path, f"notify: [{{webhook: {{url: '{webhook.url}the-secret'}}}}]") as stack,
    ):
        alert = {"labels": {"alertname": "AirflowDagFailed", "severity": "critical"}}
        requests.post(f"{stack.url('alertmanager')}/api/v2/alerts", json=[alert], timeout=30).raise_for_status()

        until(lambda: "status code 400" in stack.log("alertmanager"), "the failure to be logged")

    assert "the-secret" not in stack.log("alertmanager") + stack.output()


def test_a_receiver_that_the_installed_alertmanager_lacks_is_refused_by_name(tmp_path):
    put_program(tmp_path / "bin/alertmanager", "#!/bin/sh\necho 'alertmanager, version 0.25.0'\n")
    command = up_command(tmp_path, free_ports(), "notify: [{teams: {webhook_url: 'https://example.com/hook'}}]")

    assert "'teams' needs Alertmanager 0.28" in refusal(command, env=with_path(tmp_path / "bin"))


def test_a_tenant_is_refused_for_a_prometheus_that_would_drop_it(tmp_path):
    put_program(tmp_path / "bin/prometheus", "#!/bin/sh\necho 'prometheus, version 2.42.0+ds (branch: debian/sid)'\n")
    command = up_command(tmp_path, free_ports(), "remote_write: [{url: 'http://127.0.0.1:1/push', tenant: data}]")

    assert "does not send the `tenant`" in refusal(command, env=with_path(tmp_path / "bin"))
