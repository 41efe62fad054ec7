"""What people have lately changed in Airflow: what its audit log says, and the files of DAGs."""

from airvane.base.clock import Clock
from airvane.detectors.conditions import ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.model.dag import Dag
from airvane.model.observation import Observation
from airvane.model.triage import CHANGE_OF_CODE

AUDIT = gauge(
    "airflow_audit_event_timestamp_seconds",
    "When each of the latest changes by people was made. `entry` tells two that are alike apart.",
    "action",
    "user",
    "target",
    "dag_id",
    "summary",
    "entry",
    fast=False,
)

_MOST_SHOWN = 50
_SHOWN_FOR = 86400.0


class AuditChanges(Detector):
    def __init__(self, clock: Clock, registry: ConditionRegistry) -> None:
        self.latest = registry.add(AUDIT, needs="login")
        self._clock = clock

    def receive(self, observation: Observation) -> None:
        event = observation.event
        if event.kind == "audit" and event.source == "api":
            labels = {name: text for name in AUDIT.labels[:-1] if (text := getattr(event, name))}
            self._add(event.deployment, observation.at, {**labels, "entry": str(event.audit_id)})

    def code_changed(self, dag: Dag, seen_at: float) -> None:
        self._add(dag.deployment, seen_at, {"action": CHANGE_OF_CODE, "dag_id": dag.dag_id, "entry": f"{seen_at:.0f}"})

    def _add(self, deployment: str, at: float, labels: dict[str, str]) -> None:
        """A deploy of many files does not push out the audit log's entries."""
        self.latest.set(deployment, at, **labels)
        is_of_code = labels["action"] == CHANGE_OF_CODE
        alike = [each for each in self.latest.of(deployment) if (each.labels["action"] == CHANGE_OF_CODE) == is_of_code]
        for change in sorted(alike, key=lambda each: each.value)[:-_MOST_SHOWN]:
            self.latest.end(deployment, **change.labels)

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        for change in self.latest:
            if change.value < self._clock.wall - _SHOWN_FOR:
                self.latest.end(change.deployment, **change.labels)
