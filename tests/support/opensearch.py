"""A real OpenSearch on a free loopback port: conda-forge's, with a small heap."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import requests

from tests.support.conda_forge import from_conda_forge
from tests.support.ports import free_port
from tests.support.waiting import until

VERSION = "3.5.0"
EVENTS = "airvane-events-*"

_IS_ROOT = os.geteuid() == 0
# The server refuses to run as root.
_SERVER_USER = {"user": "nobody", "group": "nogroup", "extra_groups": []} if _IS_ROOT else {}


def _link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


class OpenSearch:
    def __init__(self, folder, heap="384m"):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None
        self._folder = folder
        installed = from_conda_forge("opensearch", VERSION)
        # A copy, since the server's user may not be allowed into the cache.
        root = shutil.copytree(installed, folder / "env", symlinks=True, copy_function=_link_or_copy)
        self._home = root / "libexec/opensearch"
        shutil.copytree(self._home / "config", folder / "config")
        (self._home / "plugins").mkdir(exist_ok=True)
        self._environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(root / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": str(folder),
            "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap} -XX:TieredStopAtLevel=1",
        }
        if _IS_ROOT:
            for path in (folder, folder / "config", self._home / "logs"):
                shutil.chown(path, _SERVER_USER["user"])

    def start(self):
        """Again after `stop`, on the same port and with the same data."""
        settings = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": self.port,
            "transport.port": free_port(),
            "path.data": self._folder / "data",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        with (self._folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                [self._home / "bin/opensearch", *(f"-E{name}={value}" for name, value in settings.items())],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **_SERVER_USER,
            )
        until(self._is_ready, "OpenSearch to start", timeout=400, interval=0.5)

    def stop(self, how=signal.SIGTERM):
        if self.process and self.process.poll() is None:
            self.process.send_signal(how)
            self.process.wait()

    def call(self, method, path, body=None):
        response = requests.request(method, self.url + path, json=body, timeout=120)
        assert response.ok, response.text
        return response.json()

    def count(self, index=EVENTS):
        self.call("POST", "/_refresh")
        return self.call("GET", f"/{index}/_count?ignore_unavailable=true")["count"]

    def documents(self, index=EVENTS):
        """Up to 10,000."""
        self.call("POST", "/_refresh")
        found = self.call("GET", f"/{index}/_search?size=10000&ignore_unavailable=true")
        return [hit["_source"] for hit in found["hits"]["hits"]]

    def _is_ready(self):
        assert self.process.poll() is None, (self._folder / "log").read_text()
        return requests.get(f"{self.url}/_cluster/health?wait_for_status=yellow&timeout=5s", timeout=30).ok


@contextlib.contextmanager
def running_opensearch(heap="384m"):
    # Not under pytest's folder, which the server's user may not enter.
    with tempfile.TemporaryDirectory(prefix="airvane-opensearch-") as folder:
        server = OpenSearch(Path(folder), heap)
        try:
            server.start()
            yield server
        finally:
            server.stop(signal.SIGKILL)
