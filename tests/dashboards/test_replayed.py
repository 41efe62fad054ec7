"""Recorded traffic, through the real bridge, Prometheus, rules and viewer, against Airflow's own database."""

import re
import time
from collections import Counter
from dataclasses import dataclass

import pytest

from airvane.base.locations import SHIPPED
from dashboards.kit.gaps import BRIDGE_NOT_SEEN
from tests.dashboards.shipped import DASHBOARDS, PANELS
from tests.support.bridge import Bridge, running_bridge
from tests.support.prometheus import Prometheus, running_prometheus
from tests.support.recordings import records, truth
from tests.support.replay import replay
from tests.support.waiting import until
from tests.viewer.serving import Viewer, running_viewer

SETTINGS = """
thresholds: {scheduler_silent: 10m, processor_silent: 20m, triggerer_silent: 20m}
dags: [{match: final_failure, team: finance, impact: critical}]
"""
# A usual duration, a trend and a flake need more runs than any recorded DAG has.
ADDED_RUNS = [
    {"dag_id": "nightly", "state": "success" if run else "failed", "duration": 900 + 90 * run, "t_end": run}
    for run in range(12)
]
REPEATED = re.compile(r"scheduler_loop_duration|critical_section_duration|queued_duration|last_duration|\|g")
# What is empty with only the preset, and the words in which each says why.
EMPTY = {
    "URL": [
        *(
            f"overview: {title}"
            for title in ("API server", "Database", "Late DAGs", "Longest wait", "DAGs that are late")
        ),
        *(f"triage: {title}" for title in ("Scheduled for up to", "Queued for up to", "What changed")),
        *(f"dags: {title}" for title in ("Late DAGs", "Running", "Paused")),
        *(f"dag: {title}" for title in ("Next due", "Open runs", "Upstream and downstream")),
        *(f"capacity: {title}" for title in ("Longest wait", "Queues")),
        *(f"airvane: {title}" for title in ("Requests to Airflow", "Last answer")),
    ],
    "plugin": ["dag: Checks on data", "airvane: Events received"],
    "No delivery": ["overview: Late deliveries", *(name for name in PANELS if name.startswith("deliveries: "))],
    "No destination": ["airvane: Destinations", "airvane: Events waiting"],
    "No silence": ["overview: Silenced", "triage: Silenced"],
    "No API error": ["airvane: API errors"],
    "No older failure": ["triage: Failing since before"],
    "known to have been sent": ["airvane: Notifications"],
}
ALSO_EMPTY = {
    "3.1.8-preset": {
        "scheduler: Slowest files": "3.1 send no times",
        "capacity: Wait from queued to running": "3.0 to 3.3 need the API",
    }
}
# A full disk or a busy kernel would fill these.
OF_THE_MACHINE = {"airvane: Its own alerts", "airvane: Dropped, by reason"}


@dataclass
class Replayed:
    name: str
    truth: dict
    bridge: Bridge
    prometheus: Prometheus
    viewer: Viewer
    shown: dict

    def runs(self):
        """Those that ended, earliest first."""
        ended = [run for run in self.truth["dag_runs"] if run["state"] in {"success", "failed"}]
        return sorted(ended + ADDED_RUNS, key=lambda run: run["t_end"])


def scraping(bridge):
    """The shipped jobs and rules, scraped more often."""
    target = {"targets": [bridge.url.removeprefix("http://")]}
    return {
        "global": {"scrape_interval": "3s"},
        "rule_files": [str(SHIPPED / "alert_rules/*.yml")],
        "scrape_configs": [
            {"job_name": job, "params": {"tier": [tier]}, "static_configs": [target]}
            for job, tier in {"airvane": "fast", "airvane-bulk": "bulk"}.items()
        ],
    }


def wait_for_scrapes(prometheus):
    now = time.time()
    until(lambda: len(prometheus.query(f"timestamp(up) > {now} and up == 1")) == 2, "a scrape of both tiers")


@pytest.fixture(
    scope="module",
    params=["3.4.1-preset", *(pytest.param(f"{old}-preset", marks=pytest.mark.slow) for old in ("2.11.2", "3.1.8"))],
)
def replayed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("replayed")
    with (
        running_bridge(folder, SETTINGS) as bridge,
        running_prometheus(folder / "prometheus", config=scraping(bridge)) as prometheus,
        running_viewer(prometheus.url, folder) as viewer,
    ):
        wait_for_scrapes(prometheus)
        assert viewer.stat("Is Airflow all right?").startswith("Nothing received")
        replay(request.param, bridge.statsd_port, bridge.url)
        wait_for_scrapes(prometheus)
        # A rate needs a scrape between two samples, and a gauge ends soon after the last.
        again = (each["data"] for each in records(request.param)[::-1] if REPEATED.search(each["data"]))
        bridge.send(*{line.partition(":")[0]: line for line in again}.values(), prefix="")
        bridge.send(
            *(f"dagrun.duration.{run['state']},dag_id=nightly:{run['duration'] * 1000}|ms" for run in ADDED_RUNS)
        )
        until(lambda: prometheus.query('ALERTS{alertstate="firing", dag_id="final_failure"}'), "the critical alert")
        wait_for_scrapes(prometheus)
        shown = viewer.everything(dag="final_failure")
        shown |= {
            name: viewer.stat(name, dag="nightly")
            for name in ("dag: Last success", "dag: Latest duration", "dag: Usual duration")
        }
        yield Replayed(request.param, truth(request.param), bridge, prometheus, viewer, shown)


def test_the_headlines_equal_the_database(replayed):
    states = Counter(run["state"] for run in replayed.runs())
    viewer = replayed.viewer

    assert viewer.stat("Failed runs") == states["failed"]
    assert viewer.stat("Success rate") == 1000 * states["success"] // states.total() / 1000
    assert viewer.stat("Import errors") == len(replayed.truth["import_errors"])
    assert [viewer.stat(title) for title in ("Scheduler", "DAG processor", "Triggerer")] == ["Up"] * 3
    assert viewer.stat("Is Airflow all right?") == "No: a critical DAG has failed"


def test_the_failing_dags_and_the_pools_are_the_databases(replayed):
    last_states = {run["dag_id"]: run["state"] for run in replayed.runs()}
    failing = {dag_id for dag_id, state in last_states.items() if state == "failed"}
    viewer = replayed.viewer

    assert viewer.stat("Failing DAGs") == len(failing)
    assert {row["DAG"] for row in viewer.rows("DAGs whose last run failed")} == failing
    pools = {row["Pool"] for row in viewer.rows("capacity: Pools")}
    assert pools == {pool["pool"] for pool in replayed.truth["pools"]}


def test_the_longest_runs_are_the_databases(replayed):
    latest = {run["dag_id"]: run["duration"] for run in replayed.runs() if run["state"] == "success"}
    longest = dict(Counter(latest).most_common(5))

    rows = replayed.viewer.rows("dags: Every DAG")

    assert replayed.viewer.bars("dags: Slowest") == pytest.approx(longest, abs=0.01)
    assert {row["DAG"]: row["Latest"] for row in rows if row["Latest"]} == pytest.approx(latest, abs=0.01)


def test_a_team_sees_only_its_own_runs(replayed):
    own = [run for run in replayed.runs() if run["dag_id"] == "final_failure"]

    assert replayed.viewer.stat("Failed runs", team="finance") == len(own)
    assert replayed.viewer.stat("Failing DAGs", team="finance") == 1


def test_counts_survive_a_restart(replayed):
    failed = replayed.viewer.stat("Failed runs")

    replayed.bridge.stop()
    until(lambda: "cannot reach" in replayed.viewer.stat("Is Airflow all right?"), "the overview to miss the bridge")
    assert replayed.viewer.stat("Failing DAGs") == BRIDGE_NOT_SEEN
    replayed.bridge.start()
    wait_for_scrapes(replayed.prometheus)

    assert replayed.viewer.stat("Failed runs") == failed


def test_every_panel_has_data_or_says_what_it_needs(replayed):
    empty = {
        name: f"{PANELS[name]['fieldConfig']['defaults']['noValue']} {replayed.viewer.reason(name)}"
        for name, shown in replayed.shown.items()
        if not shown and name not in OF_THE_MACHINE
    }
    expected = {name: words for words, names in EMPTY.items() for name in names}
    expected |= ALSO_EMPTY.get(replayed.name, {})

    assert empty.keys() == expected.keys()
    assert {name: text for name, text in empty.items() if expected[name] not in text} == {}


def test_every_variable_has_choices(replayed):
    for dashboard in DASHBOARDS.values():
        choices = [each["name"] for each in dashboard["templating"]["list"] if each["type"] == "query"]
        assert all(replayed.viewer.get(f"{dashboard['uid']}/variables/{name}", dag="nightly") for name in choices)
