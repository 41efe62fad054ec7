"""How well the forecast warns of missed deadlines, on simulated days: python -m benchmarks.forecast."""

# ruff: noqa: PLR2004 - shares

import argparse
import math
from bisect import bisect
from collections.abc import Callable, Iterator
from statistics import median
from typing import NamedTuple

from airvane.model.dag import Dag
from airvane.model.forecast import DagState, Forecast
from airvane.model.outlook import Outlook
from airvane.model.recent_runs import RUNS_FOR_A_USUAL, RunEnd
from airvane.model.timings import PastRun, TimedRun, Usual, progress_of, timed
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
_LAST_CALL = 750
# As in the bridge, a verdict must hold at three looks.
_EVERY, _LOOKS = 30, 3
_FORECAST, _PLAIN = "Forecast", "No run started"
_RULES: dict[str, Callable[[Outlook, float, float], bool]] = {
    _FORECAST: Outlook.will_miss,
    "Its median alone": lambda outlook, due, _now: outlook.chance_after(due) > 0.5,
}


class Day(NamedTuple):
    """Of one delivery."""

    number: int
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
        self._past: dict[str, list[TimedRun]] = {dag_id: [] for dag_id in self._pipelines}
        self._usual: dict[str, Usual | None] = {}
        self._today: dict[str, PlayedRun] = {}
        self._ended: dict[str, PastRun] = {}
        self._yesterday: dict[str, PastRun] = {}
        self._states: dict[tuple[str, int], DagState] = {}

    def days(self, count: int) -> Iterator[Day]:
        """It starts with no history, so its first days have no forecast."""
        for day in range(count):
            self._today, self._states, self._yesterday, self._ended = {}, {}, self._ended, {}
            for dag_id, each in self._pipelines.items():
                past = self._past[dag_id]
                self._ended[dag_id] = _seen(each, play(each, day, self._today, self._seed), math.inf)
                self._usual[dag_id] = Usual(dag_id, past, each.tasks) if len(past) >= RUNS_FOR_A_USUAL else None
            yield from (self._judge(each, day, each.deadline) for each in self._pipelines.values() if each.deadline)
            for dag_id, past in self._past.items():
                past[:] = [timed(self._ended[dag_id], self._pipelines[dag_id].tasks), *past][:RUNS_WITH_TRIES]

    def _judge(self, pipeline: Pipeline, day: int, deadline: float) -> Day:
        midnight, run, leads = (FIRST_DAY + day) * DAY, self._today[pipeline.dag_id], dict[str, float]()
        due, now, held = midnight + deadline, midnight + pipeline.at + _EVERY / 2, dict.fromkeys(_RULES, 0)
        while now < min(due, run.ended) and held:
            outlook = self._outlook(pipeline.dag_id, midnight, now)
            held = {name: (looks + 1) * _RULES[name](outlook, due, now) for name, looks in held.items()}
            leads |= {name: due - now for name, looks in held.items() if looks == _LOOKS}
            held = {name: looks for name, looks in held.items() if looks < _LOOKS}
            now += _EVERY if any(held.values()) else _rest(outlook, due, now)
        if past := self._past[pipeline.dag_id]:
            usual = median(each.ended - each.started for each in past[:15])
            leads |= {_PLAIN: usual} if run.started > due - usual else {}
        missed = run.ended > due
        was_late_already = missed and play(pipeline, day, {}, self._seed, known_until=due - _AHEAD).ended > due
        return Day(day, missed, was_late_already, leads)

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
        played = self._today[dag_id]
        key = dag_id, bisect(played.changes, now)
        if key not in self._states:
            self._states[key] = self._state_at(self._pipelines[dag_id], played, now)
        return self._states[key]

    def _state_at(self, pipeline: Pipeline, played: PlayedRun, now: float) -> DagState:
        dag_id = pipeline.dag_id
        shown = [self._yesterday[dag_id]] if self._yesterday else []
        if played.due <= now:
            shown.append(self._ended[dag_id] if played.ended <= now else _seen(pipeline, played, now))
        runs = [each.run for each in shown]
        return DagState(
            Dag("prod", dag_id, listing=listing_at(pipeline, played, now)),
            [RunEnd(run.ended, False, run.duration, run_id=run.run_id, due=run.due) for run in runs if run.ended],  # noqa: FBT003
            [run for run in runs if not run.ended],
            {each.run.run_id or "": each.progress for each in shown},
            self._usual[dag_id],
        )


def _rest(outlook: Outlook, due: float, now: float) -> float:
    """Only to save time, it skips looks while the deadline is safe or far off, but none in the last useful minutes."""
    left, spare = due - now, due - (outlook.quantile(0.5) or now)
    seconds = max(spare / 2, (left - _LAST_CALL) / 8)
    return max(1, (min(seconds, left - _LAST_CALL) if left > _AHEAD else seconds) // _EVERY) * _EVERY


def _seen(pipeline: Pipeline, played: PlayedRun, now: float) -> PastRun:
    run = run_at(pipeline, played, now)
    return PastRun(run, progress_of(tries_at(run, played, now)))


def figures(days: list[Day], rule: str) -> dict[str, float]:
    def share_warned(misses: list[Day]) -> float:
        return 100 * sum(day.leads.get(rule, 0) >= _AHEAD for day in misses) / len(misses)

    late, warned = [day for day in days if day.was_late_already], [day for day in days if rule in day.leads]
    return {
        "Warned of ten minutes ahead, of misses caused by then (%)": share_warned(late),
        "The same, once there are five days of history (%)": share_warned(
            [day for day in late if day.number >= RUNS_FOR_A_USUAL]
        ),
        "Warned of ten minutes ahead, of all misses (%)": share_warned([day for day in days if day.missed]),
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
    print(table("Simulated", {rule: figures(days, rule) for rule in (*_RULES, _PLAIN)}))


if __name__ == "__main__":
    main()
