"""How well the forecast warns of missed deadlines, on simulated days: python -m benchmarks.forecast."""

# ruff: noqa: PLR2004 - shares

import argparse
import math
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from airvane.model.dag import Dag
from airvane.model.forecast import DagState, Forecast
from airvane.model.outlook import Outlook
from airvane.model.recent_runs import RunEnd
from airvane.model.timings import PastRun, Usual, progress_of, usual_of
from airvane.storage.history.pruning import RUNS_WITH_TRIES
from benchmarks.simulated_days import (
    DAY,
    FIRST_DAY,
    Pipeline,
    PlayedRun,
    graph_of,
    listing_at,
    pipelines,
    play,
    run_at,
    tries_at,
)
from benchmarks.tables import table

_AHEAD = 600
_EVERY = 60
_RULES = "Forecast", "Its median alone", "No run started"


class Day(NamedTuple):
    """Of one delivery."""

    missed: bool
    was_late_already: bool
    """It would have missed even if all had taken its usual time from ten minutes before the deadline."""
    leads: dict[str, float]
    """By rule, how long before the deadline it first warned."""


class Replay:
    def __init__(self, seed: int, dags: int) -> None:
        self._seed = seed
        self._pipelines = {each.dag_id: each for each in pipelines(seed, dags)}
        self._graph = graph_of(list(self._pipelines.values()))
        self._past: dict[str, list[PastRun]] = {dag_id: [] for dag_id in self._pipelines}
        self._usual: dict[str, Usual | None] = {}
        self._today: dict[str, PlayedRun] = {}
        self._ended: dict[str, PastRun] = {}

    def days(self, count: int) -> Iterator[Day]:
        """It starts with no history, so its first days have no forecast. They count all the same."""
        for day in range(count):
            self._today = {}
            for dag_id, each in self._pipelines.items():
                played = play(each, day, self._today, self._seed)
                self._ended[dag_id] = _seen(each, played, math.inf)
                self._usual[dag_id] = usual_of(dag_id, self._past[dag_id], each.tasks)
            yield from (self._judge(each, day, each.deadline) for each in self._pipelines.values() if each.deadline)
            for dag_id, past in self._past.items():
                past[:] = [self._ended[dag_id], *past][:RUNS_WITH_TRIES]

    def _judge(self, pipeline: Pipeline, day: int, deadline: float) -> Day:
        midnight, run, leads = (FIRST_DAY + day) * DAY, self._today[pipeline.dag_id], dict[str, float]()
        due, now, before = midnight + deadline, midnight + pipeline.at, [False, False]
        while now < min(due, run.ended) and len(leads) < len(before):
            outlook = self._outlook(pipeline.dag_id, midnight, now)
            verdicts = [outlook.will_miss(due, now), outlook.chance_after(due) > 0.5]
            # As in the bridge, a verdict must hold for a minute.
            leads = {
                rule: due - now for rule, *both in zip(_RULES, before, verdicts, strict=False) if all(both)
            } | leads
            # Only to save time, it looks less often while the deadline is safe.
            now, before = now + _EVERY * (1 if outlook.chance_after(due - _AHEAD) > 0.25 else 5), verdicts
        if past := self._past[pipeline.dag_id]:
            usual = median(each.run.duration or 0 for each in past[:15])
            leads |= {_RULES[2]: usual} if run.started > due - usual else {}
        by_the_usual = play(pipeline, day, {}, self._seed, known_until=due - _AHEAD)
        return Day(run.ended > due, run.ended > due and by_the_usual.ended > due, leads)

    def _outlook(self, dag_id: str, midnight: float, now: float) -> Outlook:
        forecast = Forecast(self._graph, lambda each: self._state(each, now), now)
        steps = forecast.landing(dag_id, None, midnight)
        try:
            while True:
                next(steps)
        except StopIteration as done:
            outlook: Outlook = done.value
            return outlook

    def _state(self, dag_id: str, now: float) -> DagState:
        """Only what had happened by then."""
        pipeline, played, shown = self._pipelines[dag_id], self._today[dag_id], self._past[dag_id][:1]
        if played.ended <= now:
            shown = [*shown, self._ended[dag_id]]
        elif played.due <= now:
            shown = [*shown, _seen(pipeline, played, now)]
        runs = [each.run for each in shown]
        return DagState(
            Dag("prod", dag_id, listing=listing_at(pipeline, played, now)),
            [RunEnd(run.ended, False, run.duration, run_id=run.run_id, due=run.due) for run in runs if run.ended],  # noqa: FBT003
            [run for run in runs if not run.ended],
            {each.run.run_id or "": each.progress for each in shown},
            self._usual[dag_id],
        )


def _seen(pipeline: Pipeline, played: PlayedRun, now: float) -> PastRun:
    run = run_at(pipeline, played, now)
    return PastRun(run, progress_of(tries_at(run, played, now)))


def figures(days: list[Day], rule: str) -> dict[str, float]:
    def share_warned(misses: list[Day]) -> float:
        return 100 * sum(day.leads.get(rule, 0) >= _AHEAD for day in misses) / len(misses)

    warned = [day for day in days if rule in day.leads]
    return {
        "Warned of ten minutes ahead, of misses caused by then (%)": share_warned(
            [d for d in days if d.was_late_already]
        ),
        "The same, of all misses (%)": share_warned([day for day in days if day.missed]),
        "Warnings": len(warned),
        "Warnings that came true (%)": 100 * sum(day.missed for day in warned) / len(warned),
        "Median lead of a true warning (minutes)": median(day.leads[rule] / 60 for day in warned if day.missed),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--dags", type=int, default=300)
    parser.add_argument("--days", type=int, default=60)
    given = parser.parse_args()
    days = [day for seed in given.seeds for day in Replay(seed, given.dags).days(given.days)]
    missed, already = sum(day.missed for day in days), sum(day.was_late_already for day in days)
    print(f"{len(days)} deliveries and {missed} misses, of which {already} were caused by ten minutes before.\n")
    print(table("Simulated", {rule: figures(days, rule) for rule in _RULES}))


if __name__ == "__main__":
    main()
