"""What Airflow's health endpoint says, and why the API or one of its lists cannot be read."""

import logging
from collections.abc import Iterator

from airvane.base.clock import NEVER, Clock
from airvane.base.components import API, DAG_PROCESSOR, DATABASE, SCHEDULER, TRIGGERER
from airvane.base.families import Derived
from airvane.base.labels import label_text
from airvane.detectors.conditions import ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.model.api import ApiState, HealthCheck
from airvane.tracking.tracker import Tracker

DEPLOYMENT = gauge(
    "airflow_deployment_info", "1 for each deployment with a URL. `url` is for people.", "url", "version"
)
POLLED = gauge("airvane_api_polled", "1 for each deployment with a URL, and whether it has a login.", "login")
HEALTHY = gauge("airflow_component_healthy", "1 or 0, from the health endpoint.", "component")
UNHEALTHY = gauge("airflow_component_unhealthy_seconds", "How long it has been unhealthy.", "component")
REFUSED = gauge("airvane_api_refused_seconds", "How long the API could not be read, and why.", "reason", "detail")
LIST_FAILING = gauge(
    "airvane_api_failing_seconds",
    "How long one list of the API could not be read while the others could, and why.",
    "resource",
    "reason",
    "detail",
)
HIDDEN = gauge(
    "airvane_api_hidden_changes_info", "1 if the audit log hides changes from the login, and which.", "hidden"
)

# Airflow's own default, which many raise to minutes.
_HEARTBEAT_STOPPED_AFTER = 30.0

_log = logging.getLogger(__name__)


class Health(Detector):
    def __init__(self, clock: Clock, tracker: Tracker, registry: ConditionRegistry) -> None:
        self.healthy = registry.add(HEALTHY, needs="url")
        self.unhealthy = registry.add(UNHEALTHY, needs="url")
        self.refused = registry.add(REFUSED, needs="url")
        self._failing = registry.add(LIST_FAILING, needs="login")
        self._clock = clock
        self._tracker = tracker
        self._judged: dict[str, tuple[HealthCheck, float]] = {}
        self._unreachable_at: dict[str, float] = {}
        self._heartbeats: dict[str, tuple[str | None, float]] = {}
        self.derived = [
            Derived(DEPLOYMENT, self._deployment_samples),
            Derived(POLLED, self._polled_samples),
            Derived(HIDDEN, self._hidden_samples),
        ]

    def is_healthy(self, deployment: str, component: str) -> bool:
        return bool(self.healthy.value(deployment, component=component))

    def since_unreachable(self, deployment: str) -> float:
        """Seconds since tasks were last unable to report, however briefly."""
        return self._clock.uptime - self._unreachable_at.get(deployment, NEVER)

    def tick(self, seconds: float) -> None:
        for each in self.unhealthy:
            if each.labels["component"] in {API, DATABASE}:
                self._unreachable_at[each.deployment] = self._clock.uptime
        for deployment, api in self._tracker.apis.items():
            before, judged_at = self._judged.get(deployment, (None, self._clock.uptime))
            if api.health and api.health is not before:
                self._judged[deployment] = api.health, self._clock.uptime
                self._judge(deployment, api.health, self._clock.uptime - judged_at)
            self._judge_error(api, seconds)
            self._judge_lists(api, seconds)

    def _judge(self, deployment: str, check: HealthCheck, seconds: float) -> None:
        for component in check.not_run:
            self.healthy.end(deployment, component=component)
            self.unhealthy.end(deployment, component=component)
        for component, said in check.healthy.items():
            known = self.healthy.get(deployment, component=component)
            if component in {TRIGGERER, DAG_PROCESSOR} and not (said or known):
                continue  # 3.4 calls one that was never started unhealthy.
            healthy = said and (component != SCHEDULER or self._beats(deployment, check.scheduler_heartbeat))
            self.healthy.set(deployment, healthy, component=component)
            if healthy:
                self.unhealthy.end(deployment, component=component)
            else:
                is_new = self.unhealthy.get(deployment, component=component) is None
                self.unhealthy.lasts(deployment, 0.0 if is_new else seconds, component=component)

    def _beats(self, deployment: str, heartbeat: str | None) -> bool:
        now = self._clock.uptime
        if deployment not in self._heartbeats:
            # After a restart, a scheduler that was down must be seen to beat.
            was_down = self.unhealthy.get(deployment, component=SCHEDULER) is not None
            self._heartbeats[deployment] = heartbeat, now - _HEARTBEAT_STOPPED_AFTER * was_down
        elif heartbeat != self._heartbeats[deployment][0]:
            self._heartbeats[deployment] = heartbeat, now
        return heartbeat is None or now - self._heartbeats[deployment][1] < _HEARTBEAT_STOPPED_AFTER

    def _judge_error(self, api: ApiState, seconds: float) -> None:
        deployment, known = api.deployment, self.refused.get(api.deployment)
        if api.error:
            details = api.error._asdict()
            if known is None or known.details != details:
                _log.warning("Cannot read the API of %s. %s", deployment, api.error.detail)
            self.refused.lasts(deployment, seconds if known else 0.0, details)
        # After a restart, an error stands until each poll has had its turn, or an outage takes its place.
        elif known and (api.error_is_current or self.unhealthy.of(deployment)):
            _log.info("The API of %s is no longer refused.", deployment)
            self.refused.end(deployment)

    def _judge_lists(self, api: ApiState, seconds: float) -> None:
        for resource, error in api.list_errors.items():
            known = self._failing.get(api.deployment, resource=resource)
            if error:
                if known is None:
                    _log.warning("Cannot read part of the API of %s. %s", api.deployment, error.detail)
                self._failing.lasts(api.deployment, seconds if known else 0.0, error._asdict(), resource=resource)
            elif known:
                _log.info("The list of %s of %s no longer fails.", resource, api.deployment)
                self._failing.end(api.deployment, resource=resource)

    def _deployment_samples(self) -> Iterator[tuple[str, float]]:
        for name, api in list(self._tracker.apis.items()):
            yield label_text(deployment=name, url=api.link, version=api.record.version), 1

    def _hidden_samples(self) -> Iterator[tuple[str, float]]:
        for name, api in list(self._tracker.apis.items()):
            if api.hidden_changes:
                yield label_text(deployment=name, hidden=api.hidden_changes), 1

    def _polled_samples(self) -> Iterator[tuple[str, float]]:
        for name, api in list(self._tracker.apis.items()):
            yield label_text(deployment=name, login=str(api.has_login).lower()), 1
