"""Whether runs start late all over a deployment. One DAG alone may be late by its own limits."""

from collections import OrderedDict, defaultdict
from dataclasses import dataclass, field

from airvane.base.clock import NEVER, Clock
from airvane.base.components import SCHEDULER
from airvane.catalog.runs import SCHEDULE_DELAY
from airvane.detectors.conditions import FLICKER, ConditionRegistry, Conditions, gauge
from airvane.detectors.detector import Detector
from airvane.ingest.samples import SampleWriter, SeriesIds
from airvane.tracking.components import Components

LATE = gauge(
    "airflow_runs_late_seconds", "How long half the DAGs that start runs have started them late.", grace=FLICKER
)

_WINDOW = 900.0
_FEWEST_LATE = 3
# A run that is later than this is catching up.
_LONGEST_OUTAGE = 6 * 3600.0
_LEAST_INTERVAL = 50.0
_OUTAGE = 30.0


@dataclass(slots=True)
class _Starts:
    recent: OrderedDict[str, tuple[float, float]] = field(default_factory=OrderedDict)
    """Each DAG's latest start and its delay, oldest first."""
    late: set[str] = field(default_factory=set)
    catching_up: set[str] = field(default_factory=set)
    outage_ended: float = NEVER
    unjudged: bool = False
    is_late: bool | None = None


class LateStarts(Detector):
    def __init__(
        self,
        clock: Clock,
        writer: SampleWriter,
        components: Components,
        registry: ConditionRegistry,
        catching_up: Conditions,
    ) -> None:
        """`catching_up` has the DAGs that the API shows in a backfill or catch-up."""
        self._clock = clock
        self._components = components
        self._catching_up = catching_up
        self._late = registry.add(LATE)
        self._starts: dict[str, _Starts] = defaultdict(_Starts)
        writer.follow(SCHEDULE_DELAY, self._started, lambda labels: bool(labels.get("dag_id")))

    def _started(self, ids: SeriesIds, delay: float) -> None:
        deployment, dag_id, _ = ids
        starts, now = self._starts[deployment], self._clock.uptime
        before, delay_before = starts.recent.pop(dag_id, (now, delay))
        starts.late.discard(dag_id)
        if delay < self.thresholds.late_run:
            starts.catching_up.discard(dag_id)
        elif delay > _LONGEST_OUTAGE or delay_before - delay > max(_LEAST_INTERVAL, now - before):
            starts.catching_up.add(dag_id)  # Only a backlog is worked off faster than the clock runs.
        elif now - delay > starts.outage_ended and dag_id not in starts.catching_up:
            starts.late.add(dag_id)
        starts.recent[dag_id] = (now, delay)
        starts.unjudged = True
        while next(iter(starts.recent.values()))[0] < now - _WINDOW:
            starts.late.discard(starts.recent.popitem(last=False)[0])

    def tick(self, seconds: float) -> None:
        for deployment in self.deployments:
            starts = self._starts[deployment]
            is_down = (self._components.silence(deployment, SCHEDULER) or 0) > _OUTAGE
            if is_down:
                starts.outage_ended = self._clock.uptime
            if starts.unjudged or starts.is_late:
                late = len(starts.late - self._catching_up.by(deployment, "dag_id").keys()) if starts.late else 0
                fewest = 1 if self._late.value(deployment) >= self.thresholds.runs_late_for else _FEWEST_LATE
                starts.unjudged, starts.is_late = False, late >= max(fewest, len(starts.recent) / 2)
            if is_down or starts.is_late is None:
                self._late.stand_still(deployment)
            elif starts.is_late:
                self._late.lasts(deployment, seconds)
