"""The real `airvane bridge`, on free ports."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import requests

from tests.support.ports import free_port
from tests.support.scrapes import Scrape
from tests.support.waiting import until


class Bridge:
    def __init__(self, folder, settings="", arguments=(), env=None):
        self.statsd_port, self.http_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.http_port}"
        self.state_dir = folder / "state"
        self.config = folder / "airvane.yml"
        folder.mkdir(parents=True, exist_ok=True)
        self.config.write_text(settings, encoding="utf-8")
        self.process = None
        self._log = folder / "bridge.log"
        self._env = env
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self.command = [
            *(sys.executable, "-m", "airvane", "bridge", f"--config={self.config}", f"--state-dir={self.state_dir}"),
            f"--statsd.listen-udp=127.0.0.1:{self.statsd_port}",
            f"--statsd.listen-tcp=127.0.0.1:{self.statsd_port}",
            f"--web.listen-address=127.0.0.1:{self.http_port}",
            *arguments,
        ]

    def start(self):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, env=self._env)

        def ready():
            assert self.process.poll() is None, self.log()
            return requests.get(f"{self.url}/-/ready", timeout=10).ok

        until(ready, "the bridge to be ready")

    def stop(self, how=signal.SIGTERM):
        if self.process and self.process.poll() is None:
            self.process.send_signal(how)
            self.process.wait(60)

    @contextmanager
    def frozen(self):
        """A signal takes a moment to stop every thread, and until then one of them would go on reading."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def close(self):
        self.stop(signal.SIGKILL)
        self._socket.close()

    def log(self):
        return self._log.read_text(encoding="utf-8")

    def send(self, *lines, prefix="airflow."):
        """Each line is a datagram, and is given without its prefix."""
        for line in lines:
            self._socket.sendto((prefix + line).encode(), ("127.0.0.1", self.statsd_port))

    def scrape(self, tier=None):
        response = requests.get(f"{self.url}/metrics", params={"tier": tier}, timeout=30)
        response.raise_for_status()
        return Scrape(response.text)

    def scrape_when(self, condition, what, timeout=60):
        return until(lambda: condition(scrape := self.scrape()) and scrape, what, timeout)


@contextmanager
def running_bridge(folder, settings="", arguments=(), env=None):
    bridge = Bridge(folder, settings, arguments, env)
    try:
        bridge.start()
        yield bridge
    finally:
        bridge.close()
