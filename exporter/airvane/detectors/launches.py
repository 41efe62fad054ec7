"""Tasks that the executor could not launch, and whether any task still starts."""

import functools
from collections import defaultdict

from airvane.base.clock import NEVER, Clock
from airvane.catalog import family_named
from airvane.catalog.providers import CELERY_TIMEOUTS, POD_REQUESTS
from airvane.detectors.conditions import UNTIL_QUIET, ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.detectors.health import Health
from airvane.detectors.outages import AFTERMATH
from airvane.detectors.queues import Queues
from airvane.ingest.samples import SampleWriter, SeriesIds
from airvane.model.observation import Observation
from airvane.tracking.tracker import Tracker

FAILURES = gauge("airflow_launch_failures_recent", f"Tasks that the executor could not launch. {UNTIL_QUIET}", "cause")
AMONG_STARTS = gauge(
    "airflow_launch_failures_among_starts", f"Those of them that other tasks started beside. {UNTIL_QUIET}", "cause"
)
IN_A_ROW = gauge("airflow_launch_failures_in_a_row", f"Those of them since a task last started. {UNTIL_QUIET}", "cause")
FAILING = gauge(
    "airflow_launches_failing_seconds",
    "How long no task has started, since `launch_failures` launches failed in a row.",
    "cause",
)


class Launches(Detector):
    def __init__(  # noqa: PLR0913, PLR0917
        self,
        clock: Clock,
        writer: SampleWriter,
        tracker: Tracker,
        registry: ConditionRegistry,
        health: Health,
        queues: Queues,
    ) -> None:
        self._clock = clock
        self._writer = writer
        self._tracker = tracker
        self._health = health
        self._queues = queues
        self._failures, self._among_starts, self._in_a_row = (
            registry.add(family, until_quiet=True) for family in (FAILURES, AMONG_STARTS, IN_A_ROW)
        )
        self._failing = registry.add(FAILING)
        self._starts: dict[str, int] = {}
        self._started_at: dict[str, float] = defaultdict(lambda: NEVER)
        self._failed_at: dict[str, float] = {}
        writer.follow(CELERY_TIMEOUTS, functools.partial(self._counted, "broker"))
        writer.follow(family_named("airflow_celery_command_failures_total"), functools.partial(self._counted, "worker"))
        writer.follow(POD_REQUESTS, functools.partial(self._counted, "kubernetes"), _is_refused_pod)

    def failed(self, deployment: str, cause: str, count: float, at: float) -> None:
        self._follow_starts(deployment)
        is_in_a_row = at >= self._started_at[deployment]
        for conditions in (self._failures, self._in_a_row if is_in_a_row else self._among_starts):
            if episode := conditions.occurs(deployment, cause=cause):
                episode.value += count
        if is_in_a_row:
            self._failed_at[deployment] = max(at, self._failed_at.get(deployment, at))

    def receive(self, observation: Observation) -> None:
        # A task that only marks a place in its DAG has a start too, but no host.
        if (task := observation.task_try) and task.started and (task.host or task.state == "running"):
            self._started(task.deployment, task.started)

    def tick(self, seconds: float) -> None:
        for deployment in self.deployments:
            self._follow_starts(deployment)
            in_a_row, failing = self._in_a_row.by(deployment, "cause"), self._failing.get(deployment)
            if failing:
                self._failing.lasts(deployment, seconds, failing.details)
            elif self._health.since_unreachable(deployment) <= AFTERMATH:  # That explains them.
                for cause in in_a_row:
                    self._in_a_row.end(deployment, cause=cause)
            elif sum(in_a_row.values()) >= self.thresholds.launch_failures:
                self._failing.set(deployment, 0.0, {"cause": max(in_a_row, key=in_a_row.__getitem__)})

    def _follow_starts(self, deployment: str) -> None:
        api = self._tracker.api(deployment)
        starts = self._writer.task_starts[deployment] + self._queues.rises_in_running[deployment]
        # The API's own counts come only as a try ends.
        if starts > self._starts.get(deployment, 0) and not (api and api.gives_counts):
            self._started(deployment, self._clock.stamp())
        self._starts[deployment] = starts

    def _started(self, deployment: str, at: float) -> None:
        self._started_at[deployment] = max(at, self._started_at[deployment])
        # After a restart of the bridge, only the age of the row says when it was.
        if at <= self._failed_at.get(deployment, self._clock.wall - self._failing.value(deployment) - 1):
            return
        has_paged = self._failing.value(deployment) >= self.thresholds.launches_failing_for
        self._failing.end(deployment)
        for cause, count in self._in_a_row.by(deployment, "cause").items():
            self._in_a_row.end(deployment, cause=cause)
            if not has_paged and (episode := self._among_starts.occurs(deployment, cause=cause)):
                episode.value += count

    def _counted(self, cause: str, ids: SeriesIds, count: float) -> None:
        self._follow_starts(ids[0])
        self.failed(ids[0], cause, count, self._clock.stamp())


def _is_refused_pod(labels: dict[str, str]) -> bool:
    return labels.get("action") == "creation" and not labels.get("status", "2").startswith("2")
