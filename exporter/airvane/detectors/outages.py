"""Which alerts about the platform fire, so that no incident opens for what follows from them."""

from collections.abc import Iterator

from airvane.base.clock import NEVER, Clock
from airvane.base.components import API, DATABASE, SCHEDULER, TRIGGERER
from airvane.detectors.components import ComponentVerdicts
from airvane.detectors.conditions import ConditionRegistry
from airvane.detectors.detector import Detector
from airvane.settings.alerts import AlertName

AFTERMATH = 120.0
"""What follows from a cause needs a while to clear after the cause has."""

OF_COMPONENTS = {
    DATABASE: "AirflowDatabaseDown",
    API: "AirflowApiDown",
    SCHEDULER: "AirflowSchedulerDown",
    TRIGGERER: "AirflowTriggererDown",
}
# The series and the threshold that each one's rule compares. A test holds the rules to this.
COMPARISONS = (
    ("AirflowTasksStuckQueued", "airflow_queue_unserved_seconds", "queued_for"),
    ("AirflowTasksStuckQueued", "airflow_queue_stalled_seconds", "queued_for"),
    ("AirflowExecutorFailing", "airflow_launches_failing_seconds", "launches_failing_for"),
    ("AirflowExecutorFull", "airflow_executor_full_seconds", "executor_full_for"),
    ("AirflowSchedulerSlow", "airflow_scheduler_slow_seconds", "scheduler_slow_for"),
)
_DEFERRED = "airflow_tasks_deferred_seconds"


class Outages(Detector):
    def __init__(self, clock: Clock, components: ComponentVerdicts, registry: ConditionRegistry) -> None:
        self._clock = clock
        self._components = components
        self._registry = registry
        self._fired_at: dict[tuple[str, str], float] = {}

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        for deployment, alert in self._firing():
            # One that pages nobody must hide nothing.
            if self.settings.alerts.get(AlertName(alert)) not in {"off", "info"}:
                self._fired_at[deployment, alert] = self._clock.uptime

    def fired_lately(self, deployment: str, alert: str) -> bool:
        return self._clock.uptime - self._fired_at.get((deployment, alert), NEVER) <= AFTERMATH

    def _firing(self) -> Iterator[tuple[str, str]]:
        for deployment in self.deployments:
            for component, verdict in self._components.of(deployment).items():
                matters = component != TRIGGERER or self._registry.named(_DEFERRED).of(deployment)
                if verdict.up is False and component in OF_COMPONENTS and matters:
                    yield deployment, OF_COMPONENTS[component]
        for alert, series, threshold in COMPARISONS:
            least = getattr(self.thresholds, threshold)
            yield from ((each.deployment, alert) for each in self._registry.named(series) if each.value >= least)
