"""What people have lately changed in Airflow, from its audit log."""

from airvane.base.clock import Clock
from airvane.detectors.conditions import ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.model.observation import Observation

AUDIT = gauge(
    "airflow_audit_event_timestamp_seconds",
    "When each of the latest changes by people was made.",
    "action",
    "user",
    "target",
    "dag_id",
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
            labels = {name: text for name in AUDIT.labels if (text := getattr(event, name))}
            self.latest.set(event.deployment, observation.at, **labels)
            for change in sorted(self.latest.of(event.deployment), key=lambda each: each.value)[:-_MOST_SHOWN]:
                self.latest.end(change.deployment, **change.labels)

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        for change in self.latest:
            if change.value < self._clock.wall - _SHOWN_FOR:
                self.latest.end(change.deployment, **change.labels)
