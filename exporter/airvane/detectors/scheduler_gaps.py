"""Why schedulers go silent and come back: restarts, or an executor that runs tasks inside the loop."""

import functools
from collections import defaultdict
from dataclasses import dataclass, field

from airvane.base.clock import NEVER, Clock
from airvane.base.components import BLOCKING_EXECUTORS
from airvane.catalog import family_named
from airvane.catalog.scheduling import EXECUTOR_OPEN
from airvane.detectors.conditions import ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.ingest.samples import SampleWriter
from airvane.model.sender import SILENT_AFTER
from airvane.tracking.components import Components

RESTARTS = gauge(
    "airflow_scheduler_restarts_recent",
    "Times that a scheduler stopped and came back. Shown until none has for `quiet_period`.",
)
BLOCKS = gauge(
    "airflow_executor_blocks_scheduler", "1 if the executor runs tasks inside the scheduler's loop.", "executor"
)

_LOOPS = family_named("airflow_scheduler_loop_duration_seconds")
# A loop reports its length only as it ends, a little after its heartbeat.
_LOOP_REPORTS_WITHIN = 10.0


@dataclass(slots=True)
class _Schedulers:
    """A restart is one that leaves and one that arrives, in either order."""

    live: int | None = None
    unpaired: int = 0
    """Those that have arrived, less those that have left."""
    changed: float = NEVER
    restarts: list[float] = field(default_factory=list)
    """When each was, until it is clear that it was no slow loop."""
    long_loop: float = NEVER


class SchedulerGaps(Detector):
    def __init__(self, clock: Clock, writer: SampleWriter, components: Components, registry: ConditionRegistry) -> None:
        self._clock = clock
        self._components = components
        self._restarts = registry.add(RESTARTS, until_quiet=True)
        self._blocks = registry.add(BLOCKS)
        self._known: dict[str, _Schedulers] = defaultdict(_Schedulers)
        shared = functools.cache(functools.partial)
        writer.watch(_LOOPS, lambda deployment, _labels: shared(self._loop_ended, deployment))
        writer.watch(EXECUTOR_OPEN, lambda deployment, labels: shared(self._executes, deployment, _blocking(labels)))

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        for deployment in self.deployments:
            known = self._known[deployment]
            self._pair(known, self._components.schedulers(deployment))
            while known.restarts and self._clock.uptime - known.restarts[0] >= _LOOP_REPORTS_WITHIN:
                was_slow = known.long_loop >= known.restarts.pop(0) - _LOOP_REPORTS_WITHIN
                if not was_slow and (episode := self._restarts.occurs(deployment)):
                    episode.value += 1

    def _pair(self, known: _Schedulers, live: int) -> None:
        now = self._clock.uptime
        if now - known.changed > self.thresholds.quiet_period:
            known.unpaired = 0
        if change := live - (live if known.live is None else known.live):
            if change * known.unpaired < 0:
                known.restarts += [now] * min(abs(change), abs(known.unpaired))
            known.unpaired, known.changed = known.unpaired + change, now
        if live or known.live is not None:
            known.live = live

    def _loop_ended(self, deployment: str, seconds: float, count: float) -> None:
        if seconds >= SILENT_AFTER * count:
            self._known[deployment].long_loop = self._clock.uptime

    def _executes(self, deployment: str, blocking: str, _slots: float, _step: float) -> None:
        if blocking:
            self._blocks.set(deployment, 1, {"executor": blocking})
        else:
            self._blocks.end(deployment)


def _blocking(labels: dict[str, str]) -> str:
    executor = labels.get("executor", "")
    return executor if executor in BLOCKING_EXECUTORS else ""
