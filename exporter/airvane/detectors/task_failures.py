"""Tasks that failed for good while their run goes on or ends green, and checks on data that fail."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator

from airvane.base.drops import Dropped, Drops
from airvane.base.families import Derived
from airvane.base.labels import label_text
from airvane.detectors.alerts import DATA_CHECK_FAILED, TASK_FAILED
from airvane.detectors.conditions import ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.detectors.kills import Kills
from airvane.model.incident import Ending, Finding, Incident, moment_text
from airvane.model.observation import OVERRIDE_DETAILS, TRY_DETAILS, Observation
from airvane.model.profile import PROFILE
from airvane.storage.store import Store
from airvane.tracking.tasks import FailingTask
from airvane.tracking.tracker import Tracker

TASK_FAILING_SINCE = gauge(
    "airflow_task_failing_since_timestamp_seconds",
    "When the DAG's first failing task failed, unless that failed its run too. One series a DAG.",
    *PROFILE,
    *TRY_DETAILS,
    *OVERRIDE_DETAILS,
)
_CHECK = ("dag_id", "task_id", "check")
PASSED = gauge("airflow_data_check_passed", "1 if the check passed when last made, or else 0.", *_CHECK, fast=False)
VALUE = gauge("airflow_data_check_value", "What the check measured then.", *_CHECK, "measure", fast=False)
CHECK_FAILING_SINCE = gauge(
    "airflow_data_check_failing_since_timestamp_seconds",
    "When the first of the check's failures in a row was.",
    *PROFILE,
    "check",
    *TRY_DETAILS,
)

_URGENCY = {"critical": 0, "info": 2}
_LAPSED = Ending("The DAG has gone on running for eight days without that task.", recovered=False, is_final=True)
_JUDGED_A_TICK = 1000


class TaskFailures(Detector):
    def __init__(self, store: Store, tracker: Tracker, registry: ConditionRegistry, kills: Kills) -> None:
        self._kills = kills
        self._clock = store.clock
        self._tracker = tracker
        # Once a task's failure is shown, it stays until the task succeeds, though its run may fail later.
        self._shown = registry.add(dataclasses.replace(TASK_FAILING_SINCE, exported=False))
        self._lap: list[str] = []
        self.derived = [Derived(TASK_FAILING_SINCE, self._samples)]

    def steps(self) -> Iterator[None]:
        tasks, waited_since = self._tracker.tasks, self._clock.uptime - self.thresholds.task_failed_for
        self._lap = self._lap or list(tasks.uncovered)
        for _ in range(min(len(self._lap), _JUDGED_A_TICK)):
            task = tasks.uncovered.get(self._lap.pop())
            if task and (results := task.results).first_received <= waited_since:
                labels = {"dag_id": results.dag_id, "task_id": results.task_id}
                dag = self._tracker.dags.get(results.deployment, results.dag_id)
                if not (dag and dag.failure) and not self._shown.get(results.deployment, **labels):
                    self._shown.set(results.deployment, task.uncovered[0].at, **labels)
            yield
        for shown in [] if self._lap else self._shown:
            if not tasks.failing_task(shown.deployment, **shown.labels):
                self._shown.end(shown.deployment, **shown.labels)
            yield

    def findings(self) -> Iterator[Finding]:
        latest: dict[tuple[str, str], float] = defaultdict(float)
        for shown in self._shown:
            if task := self._tracker.tasks.failing_task(shown.deployment, **shown.labels):
                dag = shown.deployment, task.results.dag_id
                latest[dag] = max(latest[dag], task.failures[-1].at)
        for (deployment, dag_id), since, task, details in self._firsts():
            description = (
                f"Task {task.results.task_id} of {dag_id} failed for good at {moment_text(since)}, "
                "and its run went on without it."
            )
            description += self._kills.sentence(deployment, dag_id, details, task.failures[-1].at)
            description = " ".join([description, *self._tracker.causes.sentences(deployment, dag_id, details)])
            yield Finding(
                TASK_FAILED, deployment, dag_id, description, details, since=since, at=latest[deployment, dag_id]
            )

    def ending(self, incident: Incident) -> Ending | None:
        if incident.alert not in {TASK_FAILED.name, DATA_CHECK_FAILED.name}:
            return None
        ids = incident.deployment, incident.dag_id, incident.details.get("task_id", ""), incident.check
        return _LAPSED if self._tracker.tasks.has_lapsed(*ids) else None

    def _samples(self) -> Iterator[tuple[str, float]]:
        return ((self._tracker.dags.alert_labels(*dag, **details), since) for dag, since, _, details in self._firsts())

    def _firsts(self) -> Iterator[tuple[tuple[str, str], float, FailingTask, dict[str, str]]]:
        """For each DAG, the task that a notifier makes most urgent, or else the one that failed first."""
        firsts: dict[tuple[str, str], tuple[int, float, FailingTask, dict[str, str]]] = {}
        for shown in self._shown:
            if task := self._tracker.tasks.failing_task(shown.deployment, **shown.labels):
                details, dag = self._details(task), (shown.deployment, task.results.dag_id)
                ranked = _URGENCY.get(details.get("notice_severity", ""), 1), shown.value, task, details
                firsts[dag] = min(firsts.get(dag, ranked), ranked, key=lambda each: each[:2])
        for dag, (_, since, task, details) in firsts.items():
            if dag[0] in self.deployments and self._tracker.dags.is_active(*dag):
                yield dag, since, task, details

    def _details(self, task: FailingTask) -> dict[str, str]:
        results, overrides = task.results, self._tracker.overrides
        ids, failure = (results.deployment, results.dag_id, results.task_id), task.best_known
        asked = overrides.of_run(ids, failure.run_id, failure.at) if failure.run_id else overrides.of_running_task(ids)
        return {"task_id": results.task_id} | asked | failure.details


class DataChecks(Detector):
    stored = (PASSED, VALUE)

    def __init__(self, store: Store, tracker: Tracker, drops: Drops) -> None:
        self._store = store
        self._tracker = tracker
        self._drops = drops
        self.derived = [Derived(CHECK_FAILING_SINCE, self._samples)]

    def receive(self, observation: Observation) -> None:
        event = observation.event
        if event.kind != "data_check" or not (event.dag_id and event.check):
            return
        ids = {
            "deployment": event.deployment,
            "dag_id": event.dag_id,
            "task_id": event.task_id or "",
            "check": event.check,
        }
        is_failing, latest = self._tracker.tasks.results(**ids)
        try:
            self._store.set(PASSED, label_text(**ids), not is_failing)
            if observation.at >= latest and is_failing == (event.state == "failed"):
                for measure, value in event.measured.items():
                    self._store.set(VALUE, label_text(**ids, measure=measure), value)
        except Dropped as dropped:
            self._drops.add(dropped.reason, label_text(**ids))

    def findings(self) -> Iterator[Finding]:
        for results, failures in list(self._tracker.tasks.failing_checks.values()):
            since, latest = failures[0].at, failures[-1]
            description = (
                f'The check "{results.check}" of {results.dag_id} has been failing since {moment_text(since)}. '
                "Its data may be wrong or old."
            )
            ids = results.deployment, results.dag_id
            yield Finding(DATA_CHECK_FAILED, *ids, description, latest.details, results.check, since, latest.at)

    def _samples(self) -> Iterator[tuple[str, float]]:
        dags = self._tracker.dags
        for results, failures in list(self._tracker.tasks.failing_checks.values()):
            dag = results.deployment, results.dag_id
            if results.deployment in self.deployments and dags.is_active(*dag):
                yield dags.alert_labels(*dag, check=results.check, **failures[-1].details), failures[0].at
