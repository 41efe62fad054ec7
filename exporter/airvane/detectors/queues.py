"""Works out from the pools' gauges what tasks are waiting for, and for how long."""

import math
from collections import Counter, defaultdict

from airvane.base.components import SCHEDULER
from airvane.base.labels import label_text
from airvane.catalog import family_named
from airvane.catalog.metric import EVERY_HALF_MINUTE
from airvane.catalog.scheduling import EXECUTOR_OPEN, POOL_SLOTS, STARVING
from airvane.catalog.tasks import STARTS
from airvane.detectors.affected import dags_and_teams
from airvane.detectors.conditions import FLICKER, ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.ingest.samples import SampleWriter, SeriesIds
from airvane.model.sender import SILENT_AFTER
from airvane.storage.store import Store
from airvane.tracking.tracker import Tracker

POOL_EXHAUSTED = gauge(
    "airflow_pool_exhausted_seconds", "How long the pool has had no room while tasks wait.", "pool", grace=FLICKER
)
QUEUE_STALLED = gauge(
    "airflow_queue_stalled_seconds",
    "How long tasks have been queued with none starting. From `queued_for` on, `waiting` says whose they are.",
    "waiting",
    grace=FLICKER,
)
NOT_QUEUING = gauge(
    "airflow_pool_not_queuing_seconds",
    "How long the pool's scheduled tasks have grown no fewer, though it and the executor have room.",
    "pool",
    grace=FLICKER,
)
EXECUTOR_FULL = gauge(
    "airflow_executor_full_seconds",
    "How long the executors have had no open slot while tasks wait for one.",
    grace=FLICKER,
)
DEFERRED = gauge("airflow_tasks_deferred_seconds", "How long some task has been deferred.", grace=60)
POOL_SIZE = gauge(
    "airflow_pool_size_slots",
    "The size of a pool that has a limit. Without the REST API, it is as of the last time that no task was deferred.",
    "pool",
)

_INSTANCES = family_named("airflow_task_instances")

_Slots = dict[str, float]
"""By state."""


class Queues(Detector):
    def __init__(self, store: Store, writer: SampleWriter, tracker: Tracker, registry: ConditionRegistry) -> None:
        self.rises_in_running: Counter[str] = Counter()
        """By deployment. Where tasks send nothing, only these show that one has started."""
        self._store = store
        self._writer = writer
        self._tracker = tracker
        self._all = [
            registry.add(each) for each in (POOL_EXHAUSTED, QUEUE_STALLED, NOT_QUEUING, EXECUTOR_FULL, DEFERRED)
        ]
        self._exhausted, self._stalled, self._not_queuing, self._executor_full, self._deferred = self._all
        self._sizes = registry.add(POOL_SIZE)
        self._series: dict[str, tuple[str, str, str]] = {}
        """The deployment, pool and state of each series of slots that has been sent since the start."""
        self._before: dict[str, tuple[float, float, int]] = {}
        self._fewest_scheduled: dict[tuple[str, str], float] = {}
        writer.watch(POOL_SLOTS, self._note_series)
        self._queued_at: dict[str, dict[str, float]] = defaultdict(dict)
        """By deployment and DAG: when Airflow 3.4 last reported a queued task of it."""
        writer.follow(_INSTANCES, self._note_queued, lambda labels: labels["state"] == "queued")

    def tick(self, seconds: float) -> None:
        pools = self._pools()
        for deployment in self.deployments:
            silence = self._tracker.components.silence(deployment, SCHEDULER)
            if deployment in pools and (silence is None or silence <= SILENT_AFTER):
                self._judge_slots(deployment, pools[deployment], seconds)
                self._note_sizes(deployment, pools[deployment])
                # The API's figures come too seldom to show that no task starts, and its list of tasks shows that.
                if silence is not None or self._tracker.api(deployment) is None:
                    self._judge_queue(deployment, pools[deployment], seconds)
            else:
                for conditions in self._all:
                    conditions.stand_still(deployment)

    def _note_series(self, deployment: str, labels: dict[str, str]) -> None:
        pool, state = labels.get("pool", ""), labels["state"]
        self._series[label_text(deployment=deployment, pool=pool, state=state)] = deployment, pool, state

    def _note_queued(self, ids: SeriesIds, count: float) -> None:
        if count and ids[1]:
            self._queued_at[ids[0]][ids[1]] = self._store.clock.uptime

    def _pools(self) -> dict[str, dict[str, _Slots]]:
        """By deployment and pool."""
        pools: dict[str, dict[str, _Slots]] = defaultdict(lambda: defaultdict(dict))
        stored = self._store.labels(POOL_SLOTS)
        self._series = {labels: ids for labels, ids in self._series.items() if labels in stored}
        for labels, (deployment, pool, state) in self._series.items():
            if (value := self._store.value(POOL_SLOTS, labels)) is not None:
                pools[deployment][pool][state] = value
        return pools

    def _note_sizes(self, deployment: str, pools: dict[str, _Slots]) -> None:
        """No metric gives the size, and only the size shows whether a pool's deferred tasks hold slots."""
        api, sizes = self._tracker.api(deployment), self._sizes.by(deployment, "pool")
        for pool in sizes.keys() - pools.keys():
            if self._store.value(POOL_SLOTS, label_text(deployment=deployment, pool=pool, state="open")) is None:
                self._sizes.end(deployment, pool=pool)
        for pool, slots in pools.items():
            size = sum(slots.get(state, math.nan) for state in ("open", "running", "queued"))
            if not math.isfinite(size):
                continue
            if api and pool in api.pool_sizes:
                self._sizes.set(deployment, api.pool_sizes[pool], pool=pool)
            elif slots.get("deferred") == 0:
                self._sizes.set(deployment, size, pool=pool)

    def _judge_slots(self, deployment: str, pools: dict[str, _Slots], seconds: float) -> None:
        open_slots = self._store.value(EXECUTOR_OPEN, label_text(deployment=deployment))
        held_by_executor = False
        for pool, slots in pools.items():
            labels = label_text(deployment=deployment, pool=pool)
            if not (starving := self._store.value(STARVING, labels)):  # Airflow stops sending it at zero.
                self._store.set(STARVING, labels, 0.0, past_limit=True)
            scheduled = slots.get("scheduled", 0)
            fewest = self._fewest_scheduled.pop((deployment, pool), scheduled)
            if scheduled <= 0 or scheduled < fewest:
                self._not_queuing.end(deployment, pool=pool)
            if scheduled <= 0:
                continue
            self._fewest_scheduled[deployment, pool] = min(fewest, scheduled)
            # A task that needs several slots starves while some are open.
            if slots.get("open", 1) <= 0 or (starving or 0) > 0:
                self._exhausted.lasts(deployment, seconds, pool=pool)
            elif open_slots is not None and open_slots <= 0:
                held_by_executor = True
            else:
                self._not_queuing.lasts(deployment, seconds, pool=pool)
        if held_by_executor:
            self._executor_full.lasts(deployment, seconds)
        if any(slots.get("deferred", 0) > 0 for slots in pools.values()):
            self._deferred.lasts(deployment, seconds)

    def _judge_queue(self, deployment: str, pools: dict[str, _Slots], seconds: float) -> None:
        running, queued = (sum(slots.get(state, 0) for slots in pools.values()) for state in ("running", "queued"))
        starts = self._writer.task_starts[deployment]
        was_running, was_queued, starts_before = self._before.get(deployment, (running, queued, 0))
        # Where tasks send nothing, a shorter queue must pass for a start, though a time-out shortens it too.
        is_shorter = queued < was_queued and not self._store.labels(STARTS)
        self.rises_in_running[deployment] += running > was_running
        if starts > starts_before or running > was_running or is_shorter:
            self._stalled.end(deployment)
        elif queued > 0:
            self._stalled.lasts(deployment, seconds, {"waiting": self._waiting(deployment, seconds)})
        self._before[deployment] = running, queued, starts

    def _waiting(self, deployment: str, seconds: float) -> str:
        since = self._store.clock.uptime - EVERY_HALF_MINUTE
        queued = self._queued_at[deployment] = {
            dag: at for dag, at in self._queued_at[deployment].items() if at > since
        }
        is_stuck = self._stalled.value(deployment) + seconds >= self.thresholds.queued_for
        return dags_and_teams(self._tracker.dags, deployment, queued if is_stuck else ())
