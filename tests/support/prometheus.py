"""A real Prometheus on a free port, with a given past, a given configuration, or both."""

import contextlib
import itertools
import json
import re
import subprocess
import tempfile
import weakref
from collections import defaultdict
from dataclasses import dataclass

import requests

from airvane.base.errors import UserError
from airvane.stack.programs import locate
from tests.support.needs import cannot_run
from tests.support.ports import free_port
from tests.support.waiting import until

_NAME = re.compile(r"^(\w+)\{", re.MULTILINE)
_BARE_NAME = re.compile(r"^(\w+) ", re.MULTILINE)


class History:
    """Samples that a Prometheus starts with."""

    def __init__(self):
        self._lines = defaultdict(list)
        # Hours of thousands of DAGs are gigabytes.
        self._scrapes = tempfile.SpooledTemporaryFile(50_000_000, "w+", encoding="utf-8")  # noqa: SIM115
        weakref.finalize(self, self._scrapes.close)

    def add(self, name, labels, samples):
        """`samples` are pairs of time and value, oldest first."""
        pairs = ",".join(f"{label}={json.dumps(value, ensure_ascii=False)}" for label, value in labels.items() if value)
        self._lines[name] += [f"{name}{{{pairs}}} {value} {time}\n" for time, value in samples]

    def add_scrape(self, time, target, lines):
        """The lines of an exposition, as bytes, with the labels of their `target`."""
        self.add_samples(target, "".join(f"{line.decode()} {time}\n" for line in lines if not line.startswith(b"#")))

    def add_samples(self, target, text):
        labels = "".join(f'{label}="{value}",' for label, value in target.items())
        self._scrapes.write(_NAME.sub(rf"\1{{{labels}", _BARE_NAME.sub(r"\1{} ", text)).replace(",} ", "} "))

    def text(self):
        """In pieces, as OpenMetrics."""
        self._scrapes.seek(0)
        return itertools.chain(*self._lines.values(), self._scrapes, ["# EOF\n"])

    def write(self, data_dir):
        source = data_dir.with_suffix(".txt")
        with source.open("w", encoding="utf-8") as file:
            file.writelines(self.text())
        backfill = ["tsdb", "create-blocks-from", "openmetrics", "--quiet", "--max-block-duration=1000h"]
        subprocess.run([_program("promtool"), *backfill, source, data_dir], check=True)
        source.unlink()


@dataclass
class Prometheus:
    url: str
    process: subprocess.Popen

    def query(self, promql, at=None):
        """The answer, now or at that time, as a list of (labels, value)."""
        answer = requests.post(f"{self.url}/api/v1/query", data={"query": promql, "time": at}, timeout=30).json()
        assert answer["status"] == "success", answer
        return [(series["metric"], float(series["value"][1])) for series in answer["data"]["result"]]

    def stop(self):
        self.process.kill()
        self.process.wait()


def _program(name):
    try:
        return locate(name)
    except UserError as error:
        return cannot_run(error.message)


@contextlib.contextmanager
def running_prometheus(folder, *, config=None, history=None, port=None, program=None, flags=()):
    """`config` is prometheus.yml as a dict. A second run in the same folder finds the first one's data."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "prometheus.yml").write_text(json.dumps(config or {}), encoding="utf-8")
    if history:
        history.write(folder / "data")
    address = f"127.0.0.1:{port or free_port()}"
    with (folder / "prometheus.log").open("ab") as log:
        command = [program or _program("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        process = subprocess.Popen([*command, *flags, f"--web.listen-address={address}"], cwd=folder, stderr=log)
    prometheus = Prometheus(f"http://{address}", process)
    try:
        until(lambda: requests.get(f"{prometheus.url}/-/ready", timeout=5).ok, f"Prometheus to start in {folder}")
        yield prometheus
    finally:
        prometheus.stop()
