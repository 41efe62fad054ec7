"""A real Alertmanager or Prometheus on Airvane's files. Every receiver that a test names is on loopback."""

import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import requests

from airvane.settings import parse_settings
from airvane.stack.paging.alertmanager import alertmanager_files
from airvane.stack.paging.links import public_links
from tests.support.newer_programs import program
from tests.support.ports import free_port
from tests.support.receivers import webhook_receiver
from tests.support.waiting import until


class Server:
    def __init__(self, folder, argv):
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        self._log = folder / "log"
        self._argv = [*argv, f"--web.listen-address={self.address}"]

    def start(self):
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(self._argv, stdout=log, stderr=log)
        until(lambda: self._process.poll() is not None or requests.get(f"{self.url}/-/ready").ok, "it to be ready")
        assert self._process.poll() is None, self.log()

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def log(self):
        return self._log.read_text(encoding="utf-8")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        print(self.log())


class Alertmanager(Server):
    def send(self, *alerts, resolved=False):
        ends = datetime.now(UTC) + timedelta(seconds=0 if resolved else 3600)
        body = [alert | {"endsAt": ends.isoformat()} for alert in alerts]
        requests.post(f"{self.url}/api/v2/alerts", json=body).raise_for_status()


def write_alertmanager_files(folder, settings_yaml, page_log_url="http://127.0.0.1:1/pages"):
    settings = parse_settings(settings_yaml)
    files = alertmanager_files(settings, public_links(settings, grafana=False), page_log_url=page_log_url)
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder / "alertmanager.yml"


@contextmanager
def running_alertmanager(tmp_path, settings_yaml, release="installed"):
    folder = tmp_path / "alertmanager"
    with webhook_receiver() as page_log:
        config = write_alertmanager_files(folder, settings_yaml, page_log.url)
        flags = [f"--config.file={config}", f"--storage.path={folder}", "--cluster.listen-address="]
        with Alertmanager(folder, [program("alertmanager", release), *flags]) as alertmanager:
            alertmanager.page_log = page_log
            yield alertmanager


def dag_failed(dag_id="orders", annotations=None, *, minutes_ago=0, **labels):
    """An alert as Prometheus sends it. One from minutes ago is past its group's wait."""
    return {
        "startsAt": (datetime.now(UTC) - timedelta(minutes=minutes_ago, seconds=1)).isoformat(),
        "labels": {"alertname": "AirflowDagFailed", "deployment": "prod", "dag_id": dag_id, "severity": "warning"}
        | labels,
        "annotations": {
            "summary": "DAG failed",
            "description": f"The last run of {dag_id} failed.",
            "dashboard_url": "https://grafana.example.com/d/airvane-overview?var-deployment=prod&var-dag=orders",
            "runbook_url": "https://airvane.example.com/runbooks/AirflowDagFailed",
            "silence_url": "https://airvane.example.com/incidents/latest?alertname=AirflowDagFailed",
        }
        | (annotations or {}),
    }
