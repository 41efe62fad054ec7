"""Whether the triggerers are full, or held up by a trigger that blocks."""

from collections import defaultdict

from airvane.base.components import TRIGGERER
from airvane.catalog import family_named
from airvane.detectors.conditions import ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.detectors.trends import Window
from airvane.model.sender import SILENT_AFTER
from airvane.storage.store import Store
from airvane.tracking.components import Components

OVERLOADED = gauge(
    "airflow_triggerer_overloaded_seconds",
    "How long every triggerer has been full, or triggers have been blocking one.",
    "cause",
    grace=60,
)

_OPEN_SLOTS = family_named("airflow_triggerer_open_slots")
_BLOCKS = family_named("airflow_triggerer_blocks_total")
# Airflow reports any pause of 0.2 s, which a busy machine has now and then.
_MANY_BLOCKS, _BLOCK_WINDOW = 4, 120.0


class Triggerers(Detector):
    def __init__(self, store: Store, components: Components, registry: ConditionRegistry) -> None:
        self._store = store
        self._components = components
        self._overloaded = registry.add(OVERLOADED)
        self._blocks: dict[str, Window] = defaultdict(lambda: Window(_BLOCK_WINDOW))
        self._window_full_at = store.clock.uptime + _BLOCK_WINDOW

    def tick(self, seconds: float) -> None:
        now = self._store.clock.uptime
        for deployment in self.deployments:
            (blocks,) = self._blocks[deployment].growth(now, sum(self._store.values(_BLOCKS, deployment)))
            open_slots = self._store.values(_OPEN_SLOTS, deployment)
            for cause, holds in (("blocked", blocks >= _MANY_BLOCKS), ("full", max(open_slots, default=1) <= 0)):
                if holds:
                    self._overloaded.lasts(deployment, seconds, cause=cause)
            if now < self._window_full_at or (self._components.silence(deployment, TRIGGERER) or 0) > SILENT_AFTER:
                self._overloaded.stand_still(deployment)
