"""The dashboards' counts of runs, from the history. A counter could take in no earlier run, clear or mark."""

import sqlite3
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import batched

from airvane.base.clock import Clock
from airvane.base.families import Derived, Family, Kind
from airvane.base.labels import label_text
from airvane.storage.history import History, ranges
from airvane.storage.history.totals import known_dags
from airvane.tracking.tracker import Tracker

KNOWN = Family(
    "airflow_range_info",
    Kind.GAUGE,
    "1 for each time range, ending now, of which the API has given every run.",
    ("range_seconds",),
)
TEAM_RUNS = Family(
    "airflow_team_runs_in_range",
    Kind.GAUGE,
    "The runs that ended in such a range, in their present state and by their DAG's present team.",
    ("team", "state", "range_seconds"),
)
DAG_FAILURES = Family(
    "airflow_dag_failed_runs_in_range",
    Kind.GAUGE,
    "The DAG's runs that ended in such a range and are still failed, where it has any.",
    ("dag_id", "range_seconds"),
)

_EVERY = 10.0
_DAGS_AT_ONCE = 100

type _Count = tuple[str, int, int]
"""A series' other labels, its range and its value."""


class RunCountExport:
    def __init__(self, clock: Clock, history: History, tracker: Tracker) -> None:
        self._clock = clock
        self._history = history
        self._tracker = tracker
        self._steps: Iterator[bool] = iter(())
        self._due_at = 0.0
        self._counts: dict[Family, list[_Count]] = {}
        self.derived = [Derived(each, partial(self._samples, each)) for each in (KNOWN, TEAM_RUNS, DAG_FAILURES)]

    def tick(self) -> Iterator[None]:
        for is_waiting in self._steps:
            if is_waiting:
                return
            yield
        if self._clock.uptime >= self._due_at:
            self._steps, self._due_at = self._refresh(), self._clock.uptime + _EVERY

    def _refresh(self) -> Iterator[bool]:
        """It yields whether it waits for the history's thread."""
        known = [
            (name, seconds)
            for name, api in self._tracker.apis.items()
            for seconds in ranges.RANGES
            if api.runs_read_at
            and seconds <= self._history.span
            and api.runs_read_back_to <= self._clock.wall - seconds
        ]
        try:
            self._counts = (yield from self._count(set(known))) if known else {}
        except sqlite3.Error, OSError:  # The history tells of its own faults.
            self._counts = {}

    def _count(self, known: set[tuple[str, int]]) -> Generator[bool, None, dict[Family, list[_Count]]]:
        while not (yield from self._ask(partial(ranges.advance, now=self._clock.wall))):
            pass
        dags, teams, shown = self._tracker.dags, dict[int, tuple[str, str | None]](), dict[int, tuple[str, str]]()
        for batch in batched((yield from self._ask(known_dags)), _DAGS_AT_ONCE, strict=False):
            for key, deployment, dag_id in batch:
                teams[key] = deployment, dags.profile(deployment, dag_id).team
                if (dag := dags.get(deployment, dag_id)) and dags.is_shown(dag):
                    shown[key] = deployment, dag.key
            yield False

        def read(connection: sqlite3.Connection) -> dict[Family, list[_Count]]:
            return {
                KNOWN: [(label_text(deployment=deployment), seconds, 1) for deployment, seconds in known],
                TEAM_RUNS: [
                    (label_text(deployment=deployment, team=team, state=state), seconds, count)
                    for (deployment, team), seconds, *counts in ranges.of_groups(connection, teams)
                    if (deployment, seconds) in known
                    for state, count in zip(("success", "failed"), counts, strict=True)
                ],
                DAG_FAILURES: [
                    (shown[key][1], seconds, count)
                    for key, seconds, count in ranges.failures(connection)
                    if key in shown and (shown[key][0], seconds) in known
                ],
            }

        return (yield from self._ask(read))

    def _ask[Result](self, question: Callable[[sqlite3.Connection], Result]) -> Generator[bool, None, Result]:
        answer = self._history.ask(question)
        while not answer.done():
            yield True
        return answer.result()

    def _samples(self, family: Family) -> Iterator[tuple[str, float]]:
        for labels, seconds, value in self._counts.get(family, ()):
            yield f"{labels},{label_text(range_seconds=str(seconds))}", value
