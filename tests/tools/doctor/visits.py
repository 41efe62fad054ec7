"""Runs `airvane doctor` so that it sees only what a test has set up."""

import contextlib
import os
import socket
import threading
from dataclasses import dataclass

from click.testing import CliRunner

from airvane.__main__ import main
from airvane.stack.preset import preset_options
from tests.support.ports import free_port

HEALTHY_LINES = (
    "scheduler_heartbeat:1|c",
    "dag_processor_heartbeat:1|c",
    "triggerer_heartbeat:1|c",
    "pool.open_slots,pool_name=default_pool:128|g",
)


@dataclass
class DoctorOutput:
    status: int
    output: str

    def hop(self, title):
        """What it says under that heading, on one line."""
        lines = self.output.splitlines()
        start = next(place for place, line in enumerate(lines) if line.partition(" (")[0] == title)
        end = next(place for place in range(start + 1, len(lines)) if not lines[place].startswith(" "))
        return " ".join(" ".join(lines[start + 1 : end]).split())

    @property
    def verdict(self):
        return self.output.splitlines()[-1]


def visit(folder, *arguments, env=None, wait=0, **urls):
    """Airflow's home is `folder`, which is also all of PATH."""
    hidden = dict.fromkeys(name for name in os.environ if name.startswith(("AIRFLOW", "AIRVANE")))
    environment = hidden | {"AIRFLOW_HOME": str(folder), "PATH": str(folder)} | (env or {})
    flags = [f"--wait={wait}", *(f"--{name}.url={url}" for name, url in urls.items()), *map(str, arguments)]
    with contextlib.chdir(folder):
        result = CliRunner().invoke(main, ["doctor", *flags], env=environment, catch_exceptions=False)
    print(result.output)
    return DoctorOutput(result.exit_code, result.stdout)


def nowhere():
    return f"http://127.0.0.1:{free_port()}"


def visit_bridge(bridge, folder, *arguments, **options):
    urls = {"bridge": bridge.url, "prometheus": nowhere(), "alertmanager": nowhere()}
    return visit(folder, f"--config={bridge.config}", *arguments, **urls | options)


def write_cfg(folder, port, more="", **options):
    metrics = preset_options("127.0.0.1", port) | options
    text = "[database]\nsql_alchemy_conn = postgresql://a:hunter2@db/a\n[metrics]\n"
    (folder / "airflow.cfg").write_text(text + "".join(f"{k} = {v}\n" for k, v in metrics.items()) + more)
    return folder / "airflow.cfg"


@contextlib.contextmanager
def sending(port, lines=HEALTHY_LINES, prefix="airflow."):
    """As an idle Airflow does, over and over."""
    stop = threading.Event()
    with socket.socket(type=socket.SOCK_DGRAM) as udp:

        def send():
            for line in lines:
                udp.sendto((prefix + line).encode(), ("127.0.0.1", port))

        def repeat():
            while not stop.wait(0.5):
                send()

        send()
        thread = threading.Thread(target=repeat)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
