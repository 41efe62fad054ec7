"""Which alerts about the platform fire, so that no incident opens for what follows from them."""

from collections.abc import Iterator

from airvane.base.clock import NEVER, Clock
from airvane.base.components import API, DATABASE, SCHEDULER, TRIGGERER
from airvane.detectors.components import ComponentVerdicts
from airvane.detectors.conditions import ConditionRegistry
from airvane.detectors.detector import Detector
from airvane.model.incident import Severity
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
TICKETS = ("AirflowExecutorFull", "AirflowSchedulerSlow")
_PAGING: tuple[Severity, ...] = ("critical", "warning")
_DEFERRED = "airflow_tasks_deferred_seconds"


class Outages(Detector):
    def __init__(self, clock: Clock, components: ComponentVerdicts, registry: ConditionRegistry) -> None:
        self._clock = clock
        self._components = components
        self._registry = registry
        self._fired_at: dict[tuple[str, str, str], float] = {}

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        for deployment, alert, is_total in self._firing():
            severity = self.settings.alerts.get(AlertName(alert)) or ("warning" if alert in TICKETS else "critical")
            # What stops only some tasks is no sure cause of anything that should wake someone.
            severity = "warning" if severity == "critical" and not is_total else severity
            self._fired_at[deployment, alert, severity] = self._clock.uptime

    def severity_lately(self, deployment: str, alert: str) -> Severity:
        """`info` if it has not fired, or pages nobody."""
        since = self._clock.uptime - AFTERMATH
        fired = (each for each in _PAGING if self._fired_at.get((deployment, alert, each), NEVER) >= since)
        return next(fired, "info")

    def _firing(self) -> Iterator[tuple[str, str, bool]]:
        for deployment in self.deployments:
            for component, verdict in self._components.of(deployment).items():
                matters = component != TRIGGERER or self._registry.named(_DEFERRED).of(deployment)
                if verdict.up is False and component in OF_COMPONENTS and matters:
                    yield deployment, OF_COMPONENTS[component], True
        for alert, series, threshold in COMPARISONS:
            least = getattr(self.thresholds, threshold)
            yield from (
                (each.deployment, alert, "queue" not in each.labels)
                for each in self._registry.named(series)
                if each.value >= least
            )
