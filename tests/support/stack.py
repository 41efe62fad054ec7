"""The real `airvane up`, on free ports."""

import contextlib
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests
import yaml

from airvane.base.errors import UserError
from airvane.stack.programs import locate
from tests.support.needs import cannot_run
from tests.support.ports import free_port
from tests.support.waiting import until

PORT_KEYS = ("statsd", "bridge", "viewer", "prometheus", "alertmanager", "grafana")


@dataclass
class Stack:
    process: subprocess.Popen
    ports: dict
    state_dir: Path
    output_path: Path

    @property
    def statsd_port(self):
        return self.ports["statsd"]

    def url(self, name):
        """Of "bridge", "viewer", "prometheus" or "alertmanager"."""
        return f"http://127.0.0.1:{self.ports[name]}"

    def output(self):
        """All that the terminal has shown, pages included."""
        return self.output_path.read_text(encoding="utf-8")

    def log(self, name):
        return (self.state_dir / "logs" / f"{name}.log").read_text(encoding="utf-8")

    def send(self, *lines):
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto("\n".join(lines).encode(), ("127.0.0.1", self.statsd_port))

    def query(self, promql):
        """Prometheus's answer, as a list of (labels, value)."""
        answer = requests.get(f"{self.url('prometheus')}/api/v1/query", params={"query": promql}, timeout=30)
        answer.raise_for_status()
        return [(series["metric"], float(series["value"][1])) for series in answer.json()["data"]["result"]]

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)


def free_ports():
    return {key: free_port() for key in PORT_KEYS}


def up_command(tmp_path, ports, settings_yaml=""):
    """Writes airvane.yml into `tmp_path`, and returns the command that runs on it."""
    try:
        locate("prometheus"), locate("alertmanager")
    except UserError as error:
        cannot_run(error.message)
    config = tmp_path / "airvane.yml"
    config.write_text(f"{settings_yaml}\n{yaml.safe_dump({'listen': ports})}", encoding="utf-8")
    return [sys.executable, "-m", "airvane", "up", "--config", config, "--state-dir", tmp_path / "state"]


@contextlib.contextmanager
def running_stack(tmp_path, settings_yaml="", *, ports=None, env=None, flags=("--no-grafana",)):
    """Yields a `Stack` once it is ready. `settings_yaml` is unindented block YAML with no `listen`."""
    ports = ports or free_ports()
    output_path = tmp_path / "terminal.txt"
    with output_path.open("wb") as output:
        command = [*up_command(tmp_path, ports, settings_yaml), *flags]
        process = subprocess.Popen(command, env=env, stdout=output, stderr=subprocess.STDOUT)
    stack = Stack(process, ports, tmp_path / "state", output_path)
    try:
        until(lambda: "is running" in stack.output() or process.poll() is not None, "the stack to start", timeout=120)
        assert process.poll() is None, stack.output()
        yield stack
    finally:
        process.terminate()
        process.wait()
        print(stack.output())
