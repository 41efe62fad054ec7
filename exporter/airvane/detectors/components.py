"""Whether each component of Airflow is up. Rules, dashboards, `status` and `doctor` all read this one verdict."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from airvane.base.components import API, DAG_PROCESSOR, DATABASE, SCHEDULER, TRIGGERER
from airvane.base.families import Derived
from airvane.base.labels import label_text
from airvane.detectors.conditions import gauge
from airvane.detectors.detector import Detector
from airvane.detectors.health import Health
from airvane.settings.thresholds import Thresholds
from airvane.tracking.components import Components

DOWN = gauge(
    "airflow_component_down_seconds",
    "How long a component has seemed to be down, by its heartbeats and the health endpoint. 0 while it works.",
    "component",
)
UP = gauge(
    "airflow_component_up",
    "0 once a component has been down for as long as its alert waits, else 1. Absent when nothing is known.",
    "component",
)
CONFIGURED = gauge("airvane_deployment_configured", "1 for each deployment, even one that has never been seen.")

# A cause stands before what follows from it.
COMPONENT_NAMES = {
    DATABASE: "database",
    API: "API server",
    SCHEDULER: "scheduler",
    DAG_PROCESSOR: "DAG processor",
    TRIGGERER: "triggerer",
}
HEALTH_NOTICES_WITHIN = 45
"""Metrics count as lost once they are this far past `scheduler_silent`, and health still finds the scheduler."""

_THRESHOLDS = {
    DATABASE: "database_down_for",
    API: "api_down_for",
    SCHEDULER: "scheduler_silent",
    DAG_PROCESSOR: "processor_silent",
    TRIGGERER: "triggerer_silent",
}
# While health cannot be read, its last answer stands. After this long, that answer proves nothing.
_OUTDATED_AFTER = 30.0
# Health calls a component dead at most this long after its last heartbeat.
_HEALTH_LAG = 90.0
# Health is read without a login.
_LOGIN_ERRORS = {"login", "permission", "token_file"}


class ComponentSigns(NamedTuple):
    """What is known of one deployment. Times are seconds, by component."""

    silence: Mapping[str, float]
    healthy: Mapping[str, float]
    unhealthy: Mapping[str, float]
    api_error: tuple[str, float] | None = None
    """Its reason, and its age."""


class ComponentVerdict(NamedTuple):
    up: bool | None
    down_for: float | None
    """0 and not absent while it works: after a restart, Prometheus shows a series that has gone for five minutes."""


def judge(signs: ComponentSigns, thresholds: Thresholds) -> dict[str, ComponentVerdict]:
    limits: dict[str, float] = {component: getattr(thresholds, name) for component, name in _THRESHOLDS.items()}
    ages = {component: age for component in limits if (age := _down_for(signs, component)) is not None}
    down = {component for component, age in ages.items() if age >= limits[component]}
    if SCHEDULER in down and DATABASE in ages:  # The cause is never named later than the dead scheduler.
        down.add(DATABASE)
    verdicts = {}
    for component, limit in limits.items():
        age = ages.get(component)
        is_known = age is not None or _is_healthy(signs, component)
        up = component not in down if is_known and not _went_silent_with_all(signs, component, limits) else None
        # A short silence is only the gap between two signs of life.
        is_gap = age == signs.silence.get(component) and (age or 0.0) < limit / 2
        down_for = 0.0 if age is None or is_gap else max(age, 1.0)
        verdicts[component] = ComponentVerdict(up, down_for if is_known else None)
    return verdicts


def _down_for(signs: ComponentSigns, component: str) -> float | None:
    """Its silence, unless health says otherwise, or the silence is far older and so began as a loss of metrics."""
    silence, unhealthy = signs.silence.get(component), signs.unhealthy.get(component)
    if silence is None:
        return unhealthy
    if component not in signs.healthy or _is_outdated(signs, component):
        return silence
    return silence if unhealthy is not None and silence < unhealthy + _HEALTH_LAG else unhealthy


def _is_healthy(signs: ComponentSigns, component: str) -> bool:
    return bool(signs.healthy.get(component)) and not _is_outdated(signs, component)


def _is_outdated(signs: ComponentSigns, component: str) -> bool:
    """Health is served by the API, which reads the other components' heartbeats from the database."""
    needs = {API: (), DATABASE: (API,)}.get(component, (API, DATABASE))
    ages = [signs.unhealthy.get(each, 0.0) for each in needs]
    if signs.api_error and signs.api_error[0] not in _LOGIN_ERRORS:
        ages.append(signs.api_error[1])
    return max(ages, default=0.0) >= _OUTDATED_AFTER


def _went_silent_with_all(signs: ComponentSigns, component: str, limits: Mapping[str, float]) -> bool:
    """Once the scheduler is silent too, silence alone says nothing of a component that was not yet down."""
    past = {each: silence - limits[each] for each, silence in signs.silence.items()}
    has_health = component in signs.unhealthy or _is_healthy(signs, component)
    return component in past and not has_health and past.get(SCHEDULER, -1.0) >= 0 and past[component] < past[SCHEDULER]


class ComponentVerdicts(Detector):
    """It keeps nothing: each scrape judges the signs as they are."""

    def __init__(self, components: Components, health: Health) -> None:
        self._components = components
        self._health = health
        self.derived = [
            Derived(CONFIGURED, lambda: ((label_text(deployment=each), 1) for each in self.deployments)),
            Derived(DOWN, lambda: ((text, each.down_for) for text, each in self._all() if each.down_for is not None)),
            Derived(UP, lambda: ((text, int(each.up)) for text, each in self._all() if each.up is not None)),
        ]

    def of(self, deployment: str) -> dict[str, ComponentVerdict]:
        return judge(self._signs(deployment), self.thresholds)

    def _all(self) -> Iterator[tuple[str, ComponentVerdict]]:
        for deployment in self.deployments:
            for component, verdict in self.of(deployment).items():
                yield label_text(deployment=deployment, component=component), verdict

    def _signs(self, deployment: str) -> ComponentSigns:
        silences = {component: self._components.silence(deployment, component) for component in _THRESHOLDS}
        error = self._health.refused.get(deployment)
        return ComponentSigns(
            {component: silence for component, silence in silences.items() if silence is not None},
            self._health.healthy.by(deployment, "component"),
            self._health.unhealthy.by(deployment, "component"),
            (error.details["reason"], error.value) if error else None,
        )
