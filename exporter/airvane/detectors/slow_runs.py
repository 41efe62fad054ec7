"""Runs that take far longer than their DAG usually does: while they run, if the API shows them, and once they end."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from airvane.base.clock import Clock
from airvane.base.families import Derived, Family
from airvane.base.labels import label_text
from airvane.base.words import span
from airvane.detectors.alerts import RUN_SLOW
from airvane.detectors.conditions import ConditionRegistry, Found, gauge
from airvane.detectors.detector import Detector
from airvane.model.api import OpenRuns
from airvane.model.dag import LAST_RUN_MATTERS_FOR, Dag
from airvane.model.incident import Ending, Finding, Incident
from airvane.model.profile import PROFILE
from airvane.model.recent_runs import RunEnd
from airvane.settings.thresholds import LEAST_SLOW_RUN_FACTOR
from airvane.tracking.tracker import Tracker

_LABELS = (*PROFILE, "running", "run_id", "run_url")
SLOW = gauge(
    "airflow_dag_run_slow_seconds",
    "For a run that is past both `slow_run_factor` and `slow_run_margin`: how much longer than usual it has taken.",
    *_LABELS,
)
OVERRUN_RATIO = gauge(
    "airflow_dag_overrun_ratio",
    f"An open run's duration, or else the last run's, over the usual one, where it is {LEAST_SLOW_RUN_FACTOR} or more.",
    *_LABELS,
)
OVERRUN_SECONDS = gauge("airflow_dag_overrun_seconds", "How much longer than usual that run took.", *_LABELS)
_OPEN = Family("airflow_dag_open_overrun_seconds", SLOW.kind, "", exported=False)


class _Overrun(NamedTuple):
    took: float
    usual: float
    details: dict[str, str]


class SlowRuns(Detector):
    def __init__(self, clock: Clock, tracker: Tracker, registry: ConditionRegistry) -> None:
        self._clock = clock
        self._tracker = tracker
        self._dags = tracker.dags
        self._open = registry.add(_OPEN, needs="login")
        self._ended = {dag.key: dag for dag in self._dags if _ended_overrun(dag)}
        self._judged: dict[str, OpenRuns] = {}
        self._dags.on_change.append(self._follow)
        self.derived = [
            Derived(SLOW, lambda: ((text, run.took - run.usual) for text, run in self._runs() if self._is_slow(run))),
            Derived(OVERRUN_RATIO, lambda: ((text, run.took / run.usual) for text, run in self._runs())),
            Derived(OVERRUN_SECONDS, lambda: ((text, run.took - run.usual) for text, run in self._runs())),
        ]

    def steps(self) -> Iterator[None]:
        for deployment, api in self._tracker.apis.items():
            before = self._judged.get(deployment)
            if api.open_runs and api.open_runs is not before:
                self._judged[deployment] = api.open_runs
                yield from self._open.replace(deployment, self._open_overruns(deployment, api.open_runs, before))

    def findings(self) -> Iterator[Finding]:
        for dag, runs in self._by_dag():
            if run := next(filter(self._is_slow, runs), None):
                is_open, longer = "running" in run.details, span(run.took - run.usual)
                took = (
                    f"A run of {dag.dag_id} is still going, and has taken"
                    if is_open
                    else f"The latest run of {dag.dag_id} took"
                )
                description, at = (
                    f"{took} {longer} longer than it usually does.",
                    None if is_open else dag.summary.last_ended,
                )
                yield Finding(RUN_SLOW, dag.deployment, dag.dag_id, description, run.details, at=at)

    def ending(self, incident: Incident) -> Ending | None:
        dag = self._dags.get(incident.deployment, incident.dag_id)
        if (
            incident.alert == RUN_SLOW.name
            and dag
            and dag.summary.last_ended <= self._clock.wall - LAST_RUN_MATTERS_FOR
        ):
            return Ending("The DAG has not run again for eight days.", recovered=False)
        return None

    def _follow(self, dag: Dag, _runs: Sequence[RunEnd]) -> None:
        if _ended_overrun(dag) and not dag.removed:
            self._ended[dag.key] = dag
        elif self._ended:
            self._ended.pop(dag.key, None)

    def _open_overruns(self, deployment: str, open_runs: OpenRuns, before: OpenRuns | None) -> Iterator[Found]:
        now, lingering = self._clock.wall, set()
        for known in self._open.of(deployment) if before else ():
            dag_id, run_id = known.labels["dag_id"], known.details["run_id"]
            # A slow run that has just ended stays slow until the poll of ended runs has measured it.
            was_open, is_open = (
                any(run.run_id == run_id for run in each.by_dag.get(dag_id, ())) for each in (before, open_runs) if each
            )
            dag = self._dags.get(deployment, dag_id)
            if before and was_open and not is_open and dag and dag.summary.last_ended < before.read_at:
                lingering.add(dag_id)
                yield Found(known.labels, known.value, known.details)
        for dag_id, runs in open_runs.by_dag.items():
            dag, running = self._dags.get(deployment, dag_id), [run for run in runs if run.state == "running"]
            if dag and running and (usual := dag.summary.usual_duration) and dag_id not in lingering:
                oldest = min(running, key=lambda run: run.started or now)
                took = now - max(oldest.started or now, dag.resumed_at)  # A paused DAG's run stands still.
                if took >= usual * LEAST_SLOW_RUN_FACTOR:
                    yield Found({"dag_id": dag_id}, took, {"run_id": oldest.run_id or "", "run_url": oldest.url or ""})

    def _is_slow(self, run: _Overrun) -> bool:
        return run.took >= max(run.usual * self.thresholds.slow_run_factor, run.usual + self.thresholds.slow_run_margin)

    def _by_dag(self) -> Iterator[tuple[Dag, list[_Overrun]]]:
        """An open run comes first."""
        by_dag: dict[str, tuple[Dag, list[_Overrun]]] = {}
        for known in self._open:
            dag = self._dags.get(known.deployment, known.labels["dag_id"])
            if dag and dag.listing and (usual := dag.summary.usual_duration):
                by_dag[dag.key] = dag, [_Overrun(known.value, usual, {"running": "true"} | known.details)]
        for key, dag in list(self._ended.items()):
            if (run := _ended_overrun(dag)) and dag.summary.last_ended > self._clock.wall - LAST_RUN_MATTERS_FOR:
                by_dag.setdefault(key, (dag, []))[1].append(run)
        return ((dag, runs) for dag, runs in by_dag.values() if dag.active and self._dags.is_shown(dag))

    def _runs(self) -> Iterator[tuple[str, _Overrun]]:
        """One for each DAG: a slow one before one that is only longer than usual."""
        for dag, runs in self._by_dag():
            if slow := next(filter(self._is_slow, runs), None):
                yield self._dags.alert_labels(dag.deployment, dag.dag_id, **slow.details), slow
            else:
                labels = self._dags.profile(dag.deployment, dag.dag_id).labels, label_text(**runs[0].details)
                yield ",".join(filter(None, labels)), runs[0]


def _ended_overrun(dag: Dag) -> _Overrun | None:
    took, usual = dag.summary.overrun or (0.0, 0.0)
    return _Overrun(took, usual, {}) if usual and took >= usual * LEAST_SLOW_RUN_FACTOR else None
