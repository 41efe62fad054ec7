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
from airvane.detectors.hangs import Hangs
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
    "For a run that is past both `slow_run_factor` and `slow_run_margin`: how much longer than usual it has taken. "
    "For one that has ended past its `max_duration`: by how much.",
    *_LABELS,
)
OVERRUN_RATIO = gauge(
    "airflow_dag_overrun_ratio",
    f"An open run's duration, or else the last run's, over the usual one, where it is {LEAST_SLOW_RUN_FACTOR} or more.",
    *_LABELS,
)
OVERRUN_SECONDS = gauge("airflow_dag_overrun_seconds", "How much longer than usual that run took.", *_LABELS)
_OPEN = Family("airflow_dag_open_overrun_seconds", SLOW.kind, "", exported=False)
_TICKET = RUN_SLOW._replace(severity="warning")


class _Overrun(NamedTuple):
    took: float
    usual: float
    details: dict[str, str]
    is_slow: bool
    past_max_duration: bool = False
    """Then `usual` is that limit."""


class SlowRuns(Detector):
    def __init__(self, clock: Clock, tracker: Tracker, registry: ConditionRegistry, hangs: Hangs) -> None:
        self._hangs = hangs
        self._clock = clock
        self._tracker = tracker
        self._dags = tracker.dags
        self._open = registry.add(_OPEN, needs="login")
        self._ended = dict[str, Dag]()
        self._judged: dict[str, OpenRuns] = {}
        self._dags.on_change.append(self._follow)
        self.derived = [
            Derived(SLOW, lambda: ((text, run.took - run.usual) for text, run in self._runs() if run.is_slow)),
            Derived(OVERRUN_RATIO, lambda: ((text, run.took / run.usual) for text, run in self._past_usual())),
            Derived(OVERRUN_SECONDS, lambda: ((text, run.took - run.usual) for text, run in self._past_usual())),
        ]

    def steps(self) -> Iterator[None]:
        for deployment, api in self._tracker.apis.items():
            before = self._judged.get(deployment)
            if api.open_runs and api.open_runs is not before:
                self._judged[deployment] = api.open_runs
                yield from self._open.replace(deployment, self._open_overruns(deployment, api.open_runs, before))

    def findings(self) -> Iterator[Finding]:
        for dag, runs in self._by_dag():
            if (run := _first_slow(runs)) is None:
                continue
            success, longer = dag.summary.newest_success, span(run.took - run.usual)
            # One run is one page, and a hang's ends with its run.
            if self._hangs.has_hung(dag, run.details.get("run_id") or (success.run_id if success else None)):
                continue
            if "running" in run.details:
                description = (
                    f"A run of {dag.dag_id} is still going, and has taken {longer} longer than it usually does."
                )
                task = self._hangs.task_text(dag, run.details["run_id"])
                yield Finding(_TICKET, dag.deployment, dag.dag_id, f"{description} {task}".strip(), run.details)
            else:
                than = f"its max_duration of {span(run.usual)}" if run.past_max_duration else "it usually does"
                description = f"The latest run of {dag.dag_id} took {longer} longer than {than}."
                yield Finding(_TICKET, dag.deployment, dag.dag_id, description, at=dag.summary.last_ended)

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
        if self._ended_overrun(dag) and not dag.removed:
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

    def _overrun(self, dag: Dag, took: float, usual: float, details: dict[str, str]) -> _Overrun:
        slow_from = self._dags.profile(dag.deployment, dag.dag_id).slow_from(usual)
        return _Overrun(took, usual, details, is_slow=took >= (slow_from or 0.0))

    def _ended_overrun(self, dag: Dag) -> _Overrun | None:
        limit, last = self._dags.profile(dag.deployment, dag.dag_id).max_duration, dag.summary.newest_success
        is_news = last and last.ended == dag.summary.last_ended and last.ended >= (dag.watched_from or last.ended)
        if limit and last and is_news and last.duration and last.duration > limit:
            return _Overrun(last.duration, limit, {}, is_slow=True, past_max_duration=True)
        took, usual = dag.summary.overrun or (0.0, 0.0)
        return self._overrun(dag, took, usual, {}) if usual and took >= usual * LEAST_SLOW_RUN_FACTOR else None

    def _by_dag(self) -> Iterator[tuple[Dag, list[_Overrun]]]:
        """An open run comes first."""
        by_dag: dict[str, tuple[Dag, list[_Overrun]]] = {}
        for known in self._open:
            dag = self._dags.get(known.deployment, known.labels["dag_id"])
            if dag and dag.listing and (usual := dag.summary.usual_duration):
                by_dag[dag.key] = dag, [self._overrun(dag, known.value, usual, {"running": "true"} | known.details)]
        for key, dag in list(self._ended.items()):
            if (run := self._ended_overrun(dag)) and dag.summary.last_ended > self._clock.wall - LAST_RUN_MATTERS_FOR:
                by_dag.setdefault(key, (dag, []))[1].append(run)
        return ((dag, runs) for dag, runs in by_dag.values() if dag.active and self._dags.is_shown(dag))

    def _runs(self) -> Iterator[tuple[str, _Overrun]]:
        """One for each DAG: a slow one before one that is only longer than usual."""
        for dag, runs in self._by_dag():
            if slow := _first_slow(runs):
                yield self._dags.alert_labels(dag.deployment, dag.dag_id, **slow.details), slow
            else:
                labels = self._dags.profile(dag.deployment, dag.dag_id).labels, label_text(**runs[0].details)
                yield ",".join(filter(None, labels)), runs[0]

    def _past_usual(self) -> Iterator[tuple[str, _Overrun]]:
        return ((text, run) for text, run in self._runs() if not run.past_max_duration)


def _first_slow(runs: list[_Overrun]) -> _Overrun | None:
    return next((run for run in runs if run.is_slow), None)
