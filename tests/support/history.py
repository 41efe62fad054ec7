"""A history on a clock that the test moves, and runs and tries to tell it of."""

import asyncio
from functools import partial

from airvane.base.clock import Clock
from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run, TaskTry
from airvane.settings import parse_settings
from airvane.storage.history import History
from airvane.storage.history.reading import RunFilter, find_run, list_runs
from airvane.storage.store import Store

NOW = 1_800_000_000.0
HOUR, DAY = 3600.0, 86400.0


def run(run_id, ended=None, state="success", *, dag_id="etl", deployment="prod", duration=60.0, **fields):
    times = {"as_of": ended, "started": ended - duration, "duration": duration} if ended else {}
    fields = {"ended": ended, "ended_in_airflow": ended, **times, **fields}
    return Run(deployment=deployment, dag_id=dag_id, run_id=run_id, state=state, **fields)


def task_try(run_id, as_of, state="success", *, task_id="load", dag_id="etl", try_number=1, **fields):
    ids = {"deployment": "prod", "dag_id": dag_id, "run_id": run_id, "task_id": task_id, "try_number": try_number}
    return TaskTry(state=state, as_of=as_of, **ids, **fields)


class OpenHistory:
    def __init__(self, folder=None, settings=""):
        self.folder = folder
        self.wall = NOW
        self._settings = parse_settings(settings)
        self._start()

    def _start(self):
        self.clock = Clock(wall=lambda: self.wall, monotonic=lambda: 0.0)
        self.store = Store(self.folder, self.clock)
        self.history = History(self.store)
        self.history.configure(self._settings)

    def add(self, *reports):
        for report in reports:
            if isinstance(report, RunEnd):
                self.history.add_unnamed("prod", "etl", report)
            elif isinstance(report, Run):
                self.history.add_run(report)
            elif isinstance(report, TaskTry):
                self.history.add_try(report)
            else:
                self.history.confirm("prod", "etl", *report)

    def wait(self, seconds):
        """At a stroke, and then for as long as a round of pruning takes."""
        self.wall += seconds
        self.clock.uptime += seconds
        self.clock.read()
        for _ in range(10):
            self.history.tick()
            self.history.flush()

    def ask(self, question, *arguments):
        return asyncio.run(self.history.read(lambda connection: question(connection, *arguments)))

    def runs(self, **selection):
        return self.ask(list_runs, RunFilter(limit=100_000, **selection))[0]

    def listed(self):
        return [(each.run_id, each.state) for each in self.runs()]

    def tries(self, run_id, dag_id="etl"):
        return self.ask(partial(find_run, deployment="prod", dag_id=dag_id, run_id=run_id)).tries

    def count(self, table):
        return self.ask(lambda connection: connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0])

    def crash(self):
        """Only what the store had saved is left."""
        self.store.abandon()
        self._start()

    def close(self):
        self.history.close()
        self.store.close()

    def restart(self):
        self.close()
        self._start()
