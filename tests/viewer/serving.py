"""The real `airvane viewer`, and what its panels hold."""

import contextlib
import math
import re
import subprocess
import sys
import time
from dataclasses import dataclass

import requests

from dashboards.kit.gaps import INCOMPLETE
from dashboards.kit.queries import WHY_NOT_POLLED
from tests.dashboards.shipped import PANELS
from tests.support.ports import free_port
from tests.support.waiting import until

OVERVIEW = "airvane-overview"


@dataclass
class Viewer:
    url: str
    process: subprocess.Popen

    def get(self, path, **parameters):
        """`start` and `end` are in seconds. Any other name is a variable."""
        if "end" in parameters:
            parameters.setdefault("start", parameters["end"] - 3600)
        edges = {"start": "from", "end": "to"}
        query = {
            edges.get(name, f"var-{name}"): int(value * 1000) if name in edges else value
            for name, value in parameters.items()
        }
        answer = requests.get(f"{self.url}/api/{path}", params=query, timeout=60)
        assert answer.ok, answer.text
        return answer.json()

    def panel(self, name, **parameters):
        """`name` is as in "triage: What changed", or else the title of a panel of the overview."""
        board, _, title = name.rpartition(": ")
        board = board or "overview"
        if board == "dag" and "in" not in parameters:  # as a browser does
            parameters["in"] = self.get("airvane-dag/variables/in", **parameters)[:1]
        return self.get(f"airvane-{board}/panels/{PANELS[f'{board}: {title}']['id']}", **parameters)

    def stat(self, name, **parameters):
        """The word that a stat shows, or else its number, or None when it has no data."""
        contents = self.panel(name, **parameters)
        if not contents["values"]:
            return None
        shown = [
            series["labels"].get("name") or _shown(contents["field"], series["value"]) for series in contents["values"]
        ]
        assert shown[1:] in ([], [INCOMPLETE])
        return shown if shown[1:] else shown[0]

    def bars(self, name, **parameters):
        contents = self.panel(name, **parameters)
        label = re.search(r"labels\.(\w+)", contents["field"]["displayName"])[1]
        return {bar["labels"][label]: bar["value"] for bar in contents["values"]}

    def rows(self, name, **parameters):
        """A table's rows, by the columns' titles. The row that only says that there are none is left out."""
        contents = self.panel(name, **parameters)
        columns = [column for column in contents["columns"] if column["name"] != "note"]
        return [
            {"Note": row["note"]}
            if "note" in row
            else {column["title"]: _shown(column["field"], row.get(column["name"])) for column in columns}
            for row in contents["rows"]
            if row.get("note") != _named(name)["fieldConfig"]["defaults"]["noValue"]
        ]

    def lines(self, name, **parameters):
        return {line["name"]: line["values"] for line in self.panel(name, **parameters)["lines"]}

    def everything(self, **parameters):
        """For each panel of every dashboard, all that it shows, as one flat dict. A reason for no data is nothing."""
        parameters.setdefault("end", math.ceil(time.time() / 15) * 15)  # a graph's last point is at a whole step
        shown = {name: self._values(name, panel["type"], parameters) for name, panel in PANELS.items()}
        return {name: {} if WHY_NOT_POLLED.keys() & values.values() else values for name, values in shown.items()}

    def reason(self, name, **parameters):
        """Why a panel that needs the API has no data, if it says."""
        shown = self._values(name, PANELS[name]["type"], parameters).values()
        return next((value for value in shown if value in WHY_NOT_POLLED), None)

    def _values(self, name, kind, parameters):
        if kind == "bargauge":
            return self.bars(name, **parameters)
        if kind == "stat":
            return {} if (value := self.stat(name, **parameters)) is None else {"": value}
        if kind == "table":
            rows = sorted(
                self.rows(name, **parameters), key=lambda row: [cell for cell in row.values() if isinstance(cell, str)]
            )
            return {(place, title): cell for place, row in enumerate(rows) for title, cell in row.items()}
        lines = self.lines(name, **parameters)
        return {(line, at): value for line in lines for at, value in enumerate(lines[line]) if value is not None}


def _named(name):
    return PANELS.get(name) or PANELS[f"overview: {name}"]


def _shown(field, value):
    words = next((each["options"] for each in field["mappings"] if each["type"] == "value"), {})
    return words.get(f"{value:g}" if isinstance(value, float) else value, {"text": value})["text"]


@contextlib.contextmanager
def running_viewer(prometheus_url, folder, settings="", flags=()):
    config = folder / "viewer.yml"
    config.write_text(f"listen: {{viewer: {(port := free_port())}}}\n{settings}", encoding="utf-8")
    command = [sys.executable, "-m", "airvane", "viewer", f"--config={config}", f"--prometheus.url={prometheus_url}"]
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, encoding="utf-8") as process:
        viewer = Viewer(f"http://127.0.0.1:{port}", process)
        try:
            until(lambda: requests.get(f"{viewer.url}/-/healthy", timeout=5).ok, "the viewer to start")
            yield viewer
        finally:
            process.terminate()
