"""Turns what is known of DAGs into series, at each scrape."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from airvane.base.clock import Clock
from airvane.base.families import Derived, Family, label_text
from airvane.base.median import median
from airvane.model import dag_families as families
from airvane.model.dag import RUNS_FOR_A_USUAL, Dag, Overrun
from airvane.model.profile import Profile

if TYPE_CHECKING:
    from airvane.tracking.dags import Dags

Samples = Iterator[tuple[str, float]]

# With nothing but the stream, a paused or removed DAG looks like one that has not run yet. A weekly one has by then.
LAST_RUN_MATTERS_FOR = 8 * 86400.0


class DagSeries:
    def __init__(self, dags: Dags, clock: Clock) -> None:
        self._dags = dags
        self._clock = clock
        # Kept up to date by `follow`, so that a scrape has nothing to work out for each DAG.
        self._infos: dict[str, str] = {}
        self._values: dict[Family, dict[str, float]] = {family: {} for family in _OF_EACH}
        self.derived = [
            Derived(families.INFO, lambda: ((labels, 1) for labels in list(self._infos.values()))),
            Derived(families.FAILING_SINCE, self._failing),
            Derived(families.FAILED_EARLIER, self._failed_earlier),
            Derived(families.PAUSED_AT, self._paused),
            Derived(families.OVERRUN_RATIO, lambda: ((text, run.took / run.usual) for text, run in self._overruns())),
            Derived(families.OVERRUN_SECONDS, lambda: ((text, run.took - run.usual) for text, run in self._overruns())),
            *(Derived(family, functools.partial(self._samples, family)) for family in _OF_EACH),
        ]

    def follow(self, key: str, dag: Dag, profile: Profile) -> None:
        self._infos[key] = profile.labels
        for family, value_of in _OF_EACH.items():
            if (value := value_of(dag, profile)) is None:
                self._values[family].pop(key, None)
            else:
                self._values[family][key] = value

    def drop(self, key: str) -> None:
        self._infos.pop(key, None)
        for by_key in self._values.values():
            by_key.pop(key, None)

    def _samples(self, family: Family) -> Iterable[tuple[str, float]]:
        return self._values[family].copy().items()

    def _is_recent(self, dag: Dag) -> bool:
        return dag.last_ended > self._clock.wall - LAST_RUN_MATTERS_FOR

    def _alert_labels(self, dag: Dag, detail: dict[str, str]) -> str:
        return ",".join(filter(None, (self._dags.alert_profile(dag.deployment, dag.dag_id), label_text(**detail))))

    def _failing(self) -> Samples:
        for key, dag in self._dags.troubled():
            shown = dag.active and (dag.listing or self._is_recent(dag)) and not self._dags.is_held(key)
            if shown and dag.failure and not dag.failure.earlier:
                yield self._alert_labels(dag, dag.failure.detail), dag.failure.since

    def _failed_earlier(self) -> Samples:
        for _, dag in self._dags.troubled():
            if dag.active and dag.failure and dag.failure.earlier:
                yield self._dags.profile_of(dag).labels, dag.failure.run.ended

    def _paused(self) -> Samples:
        for _, dag in self._dags.troubled():
            if dag.failure and dag.paused_itself:
                yield self._alert_labels(dag, {"reason": "auto"}), dag.failure.run.ended
            elif dag.paused_at and self._dags.profile_of(dag).critical:
                yield self._alert_labels(dag, {"reason": "critical", "user": dag.paused_by or ""}), dag.paused_at

    def _overruns(self) -> Iterator[tuple[str, Overrun]]:
        limits = self._dags.settings.thresholds

        def alerts(run: Overrun) -> bool:
            return run.took >= max(run.usual * limits.slow_run_factor, run.usual + limits.slow_run_margin)

        for _, dag in self._dags.troubled():
            runs = [run for run in (dag.open_overrun, dag.overrun if self._is_recent(dag) else None) if run]
            if not (runs and dag.active):
                continue
            if slow := next(filter(alerts, runs), None):
                yield self._alert_labels(dag, slow.detail), slow
            else:
                yield ",".join(filter(None, (self._dags.profile_of(dag).labels, label_text(**runs[0].detail)))), runs[0]


def _failure_ratio(dag: Dag) -> float | None:
    failed = dag.recent_outcomes.count("f")
    return failed / len(dag.recent_outcomes) if failed else None


def _slowdown(dag: Dag) -> float | None:
    before, lately = dag.recent_durations[:-RUNS_FOR_A_USUAL], dag.recent_durations[-RUNS_FOR_A_USUAL:]
    if len(before) < RUNS_FOR_A_USUAL or not (usual := median(before)):
        return None
    ratio = median(lately) / usual
    return ratio if ratio >= families.LEAST_SLOWDOWN else None


_OF_EACH: dict[Family, Callable[[Dag, Profile], float | None]] = {
    families.PAUSED: lambda dag, _: dag.paused if dag.listing else None,
    families.NEXT_RUN: lambda dag, _: dag.listing.next_due if dag.listing and dag.active else None,
    families.DEADLINE: lambda _, profile: profile.deadline,
    families.FAILURE_RATIO: lambda dag, _: _failure_ratio(dag),
    families.SLOWDOWN: lambda dag, _: _slowdown(dag),
}
