"""Any order, repetition or restart of the same observations gives the same account."""

import asyncio
import random
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime

import pytest

from airvane.model.event import Event
from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run
from airvane.storage.history.reading import RunFilter, find_run, list_runs
from tests.support.core import START, SimulatedBridge

DAGS = ("orders", "stock", "ledger")
TASKS = ("extract", "load")
# Within a day of the first run, which is how long the history waits for a second source.
NOW = 80_000.0


def date(moment):
    return datetime.fromtimestamp(moment, UTC)


@dataclass
class Story:
    """What happened in an Airflow, and what each source reported of it. A source loses some of its reports."""

    chance: random.Random
    reports: list = field(default_factory=list)
    """Each is when it was made, and a function that gives it to a bridge."""
    ends: dict = field(default_factory=dict)
    """By DAG: each end of a run, as the time, when the run was due, its id, and whether it stands as failed."""

    def tell(self, dag_id):
        chance, now = self.chance, START + 1000
        self.ends[dag_id] = []
        for number in range(chance.choice([2, 8, 45])):
            now += chance.uniform(900, 1700)
            is_backfill = chance.random() < 0.15
            due, run_id = now - (86400 if is_backfill else 0) - 300, f"run_{number}"
            failed = chance.random() < 0.35
            self.end(dag_id, run_id, due, now, 1, failed=failed)
            if failed and chance.random() < 0.4:  # It is cleared.
                self.end(dag_id, run_id, due, now + 400, 2, failed=chance.random() < 0.5)
            elif chance.random() < 0.15:
                self.mark(dag_id, run_id, due, now, failed=not failed)

    def end(self, dag_id, run_id, due, ended, try_number, *, failed):
        chance, state = self.chance, "failed" if failed else "success"
        self.took = took = round(chance.uniform(30, 200), 3)
        self.ends[dag_id].append((ended, due, run_id, failed))
        run = {"dag_id": dag_id, "run_id": run_id, "run_type": "scheduled", "data_interval_end": date(due)}
        self.event("notice", ended - took, about="run", severity="critical", summary=f"See {run_id}", **run)
        for place, task_id in enumerate(TASKS):
            task = run | {"task_id": task_id, "try_number": try_number, "started_at": date(ended - took + place)}
            at, is_cause = ended - 10 + place, failed and chance.random() < 0.7
            outcome = {"state": "failed", "error": f"KeyError: {task_id}"} if is_cause else {"state": "success"}
            self.event("task", ended - took + place, state="running", **task)
            self.event("task", at, ended_at=date(at), **task, **outcome)
        self.event("data_check", ended - 20, state=chance.choice(["success", "failed"]), check="rows", **task)
        plugin, api = chance.choice([(True, True), (True, False), (False, True)])
        if plugin:
            times = {"started_at": date(ended - took), "ended_at": date(ended), "duration": took}
            self.event("run", ended, state=state, **run, **times)
        if api:
            self.from_api(dag_id, run_id, due, ended, state, as_of=ended + 4)
        if chance.random() < 0.8:
            end = (ended + chance.uniform(0, 1), failed, took)
            self.add(end[0], lambda bridge: bridge.core.tracker.observe_run_end("default", dag_id, RunEnd(*end)))

    def mark(self, dag_id, run_id, due, ended, *, failed):
        self.ends[dag_id][-1] = (ended, due, run_id, failed)
        self.from_api(dag_id, run_id, due, ended, "failed" if failed else "success", as_of=ended + 300)

    def from_api(self, dag_id, run_id, due, ended, state, as_of):
        times = {"due": due, "started": ended - self.took, "ended": ended, "ended_in_airflow": ended, "as_of": as_of}
        run = Run(deployment="default", dag_id=dag_id, run_id=run_id, state=state, duration=self.took, **times)
        self.add(as_of, lambda bridge: bridge.core.tracker.observe_runs([run], watched_from=START))

    def event(self, kind, at, **fields):
        event = Event(kind=kind, at=date(at), deployment="default", **fields)
        self.add(at, lambda bridge: bridge.core.plugin.receive(event))

    def add(self, at, report):
        self.reports.append((at, report))

    def failing_since(self):
        """Worked out from what really happened."""
        since = {}
        for dag_id, ends in self.ends.items():
            standing = [
                ended
                for ended, due, _, failed in ends
                if failed and not any(not bad and at > ended and other_due >= due for at, other_due, _, bad in ends)
            ]
            if standing:
                since[dag_id] = pytest.approx(min(standing), rel=0, abs=0.001)
        return since


def account(folder, reports, restart_at=()):
    with closing(SimulatedBridge(folder=folder, now=NOW)) as bridge:
        for place, (_, report) in enumerate(reports):
            if place in restart_at:
                bridge.restart()
            report(bridge)
        bridge.wait(70)
        scrape, history = bridge.scrape(), bridge.core.history
        history.flush()
        return scrape, gauges(scrape), asyncio.run(history.read(stored))


def gauges(scrape):
    samples = (sample for sample in scrape.samples if sample.name.startswith("airflow_"))
    # What has been paged does depend on when the news came.
    samples = (sample for sample in samples if sample.name != "airflow_incident")
    return {(sample.name, *sorted(sample.labels.items())): round(sample.value, 3) for sample in samples}


def stored(connection):
    runs, _ = list_runs(connection, RunFilter(limit=1000))
    # Tries are kept for each DAG's last 30 runs.
    latest = [find_run(connection, "default", run.dag_id, run.run_id) for run in runs[:30]]
    tries = [[(each.task_id, each.try_number, each.state, each.error) for each in run.tries] for run in latest]
    return [(run.dag_id, run.run_id, run.state, round(run.ended, 3)) for run in runs], tries


@pytest.mark.parametrize("seed", range(8))
def test_any_order_repetition_or_restart_gives_the_same_account(tmp_path, seed):
    chance = random.Random(seed)
    story = Story(chance)
    for dag_id in DAGS:
        story.tell(dag_id)
    scrape, expected_gauges, expected_runs = account(tmp_path / "in order", sorted(story.reports, key=lambda r: r[0]))

    assert scrape.by("airflow_dag_failing_since_timestamp_seconds", "dag_id") == story.failing_since()
    assert len(expected_runs[0]) == sum(len({end[2] for end in ends}) for ends in story.ends.values())
    for attempt in range(2):
        reports = story.reports + chance.sample(story.reports, len(story.reports) // 3)
        chance.shuffle(reports)

        _, found_gauges, found_runs = account(tmp_path / str(attempt), reports, chance.sample(range(len(reports)), 2))

        assert found_gauges == expected_gauges
        assert found_runs == expected_runs
