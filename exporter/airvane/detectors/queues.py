"""What the pools' figures say, second by second: what tasks are waiting for, and for how long."""

from collections import defaultdict
from collections.abc import Collection

from airvane import catalog
from airvane.base.families import Family, label_text, labels_in
from airvane.catalog.scheduling import POOL_SLOTS, STARVING
from airvane.catalog.tasks import STARTS
from airvane.detectors.conditions import Conditions, condition
from airvane.ingest.gauges import Gauges
from airvane.model.sender import SILENT_AFTER
from airvane.storage.store import Store
from airvane.tracking.components import SCHEDULER, Components

POOL_EXHAUSTED = condition(
    "airflow_pool_exhausted_seconds", "How long the pool has had no room while tasks wait.", "pool"
)
QUEUE_STALLED = condition("airflow_queue_stalled_seconds", "How long tasks have been queued with none starting.")
NOT_QUEUING = condition(
    "airflow_pool_not_queuing_seconds",
    "How long the pool's scheduled tasks have grown no fewer, though it and the executor have room.",
    "pool",
)
EXECUTOR_FULL = condition(
    "airflow_executor_full_seconds", "How long the executors have had no open slot while tasks wait for one."
)
DEFERRED = condition("airflow_tasks_deferred_seconds", "How long some task has been deferred.", flicker=60)

_EXECUTOR_OPEN = next(family for family in catalog.FAMILIES if family.name == "airflow_executor_open_slots")


class Capacity:
    def __init__(self, store: Store, components: Components, gauges: Gauges) -> None:
        self.families = [POOL_EXHAUSTED, QUEUE_STALLED, NOT_QUEUING, EXECUTOR_FULL, DEFERRED]
        self.polled: Collection[str] = ()
        """The deployments whose API is read."""
        self._store = store
        self._components = components
        self._gauges = gauges
        self._conditions = Conditions(store)
        self._before: dict[str, tuple[float, float]] = {}
        self._moved: set[str] = set()
        self._fewest_scheduled: dict[str, float] = {}
        self._parsed: dict[str, dict[str, str]] = {}

    def task_started(self, deployment: str) -> None:
        self._moved.add(deployment)

    def tick(self, deployments: Collection[str], seconds: float) -> None:
        pools = self._pools()
        for deployment in deployments:
            silence = self._components.silence(deployment, SCHEDULER)
            if deployment in pools and (silence is None or silence <= SILENT_AFTER):
                self._judge_slots(deployment, pools[deployment], seconds)
                # The poller's figures come too seldom to show that no task starts, and it has its own for that.
                if silence is not None or deployment not in self.polled:
                    self._judge_queue(deployment, pools[deployment], seconds)
            else:
                for family in self.families:
                    self._conditions.stand_still(family, deployment)
        self._moved = set()

    def _judge_slots(self, deployment: str, pools: dict[str, dict[str, float]], seconds: float) -> None:
        own = label_text(deployment=deployment)
        executor_is_full = self._value(_EXECUTOR_OPEN, own, default=1) <= 0
        held_by_executor = False
        for pool, slots in pools.items():
            labels = label_text(deployment=deployment, pool=pool)
            self._gauges.zero_if_ended(STARVING, labels)
            scheduled = slots.get("scheduled", 0)
            fewest = self._fewest_scheduled.pop(labels, scheduled)
            if scheduled <= 0 or scheduled < fewest:
                self._conditions.end(NOT_QUEUING, labels)
            if scheduled <= 0:
                continue
            self._fewest_scheduled[labels] = min(fewest, scheduled)
            # A task that needs several slots starves while some are open.
            if slots.get("open", 1) <= 0 or self._value(STARVING, labels, default=0) > 0:
                self._conditions.lasts(POOL_EXHAUSTED, labels, seconds)
            elif executor_is_full:
                held_by_executor = True
            else:
                self._conditions.lasts(NOT_QUEUING, labels, seconds)
        if held_by_executor:
            self._conditions.lasts(EXECUTOR_FULL, own, seconds)
        if any(slots.get("deferred", 0) > 0 for slots in pools.values()):
            self._conditions.lasts(DEFERRED, own, seconds)

    def _value(self, family: Family, labels: str, *, default: float) -> float:
        slot = self._store.table(family).slots.get(labels)
        return self._store.cells.view[slot + 1] if slot is not None and self._store.is_shown(family, slot) else default

    def _judge_queue(self, deployment: str, pools: dict[str, dict[str, float]], seconds: float) -> None:
        labels = label_text(deployment=deployment)
        running, queued = (sum(slots.get(state, 0) for slots in pools.values()) for state in ("running", "queued"))
        was_running, was_queued = self._before.get(deployment, (running, queued))
        # Where tasks send nothing, a shorter queue must pass for a start, though a time-out shortens it too.
        is_shorter = queued < was_queued and not self._store.table(STARTS).slots
        if deployment in self._moved or running > was_running or is_shorter:
            self._conditions.end(QUEUE_STALLED, labels)
        elif queued > 0:
            self._conditions.lasts(QUEUE_STALLED, labels, seconds)
        self._before[deployment] = running, queued

    def _pools(self) -> dict[str, dict[str, dict[str, float]]]:
        """Slots by deployment, pool and state."""
        pools: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        parsed_before, self._parsed = self._parsed, {}
        for text, slot in self._store.shown(POOL_SLOTS):
            labels = self._parsed[text] = parsed_before.get(text) or labels_in(text)
            pools[labels["deployment"]][labels["pool"]][labels["state"]] = self._store.cells.view[slot + 1]
        return pools
