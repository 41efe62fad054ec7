"""Whether a scheduler is missing, and whether the loop is slow."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec

from airvane.base.families import Derived, Family, Kind
from airvane.base.labels import label_text
from airvane.catalog import family_named
from airvane.detectors.conditions import FLICKER, ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.detectors.trends import Window
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.components import Components

EXPECTED = Family(
    "airflow_schedulers_expected",
    Kind.GAUGE,
    "The number in airvane.yml, or else the most that have lately run together for `scheduler_lost_for`.",
    fast=True,
)
MISSING = gauge(
    "airflow_schedulers_missing_seconds", "How long fewer schedulers than that have been seen.", grace=FLICKER
)
SLOW = gauge(
    "airflow_scheduler_slow_seconds", "How long the scheduler's loops have averaged `slow_loop` or more.", grace=60
)

_LOOPS = family_named("airflow_scheduler_loop_duration_seconds")
_LOOP_WINDOW = 60.0
_SCALED_DOWN_AFTER = 3600.0


class _Usual(msgspec.Struct):
    usual: int = 1
    more: tuple[int, float] | None = None
    """A larger number, and since when at least so many have run."""


class Schedulers(Detector):
    def __init__(self, store: Store, components: Components, registry: ConditionRegistry) -> None:
        self._store = store
        self._components = components
        self._missing = registry.add(MISSING)
        self._slow = registry.add(SLOW)
        self._usual = Records(store.database, "schedulers", _Usual)
        self._loops: dict[str, Window] = defaultdict(lambda: Window(_LOOP_WINDOW))
        self.derived = [Derived(EXPECTED, self._expected_samples)]

    def tick(self, seconds: float) -> None:
        for deployment in self.deployments:
            self._count(deployment, seconds)
            self._time_loops(deployment, seconds)

    def _count(self, deployment: str, seconds: float) -> None:
        live = self._components.schedulers(deployment)
        if not live:  # That is another alert.
            self._missing.stand_still(deployment)
            return
        now = self._store.clock.uptime
        before = self._usual.by_key.get(deployment)
        usual, more = (before.usual, before.more) if before else (1, None)
        # In a rolling restart the old and the new overlap, so a larger number must last before it is expected.
        fewest, since = more or (live, now)
        more = (min(live, fewest), since) if live > usual else None
        if more and now - more[1] >= self.thresholds.scheduler_lost_for:
            usual, more = more[0], None
        if live >= (self._given(deployment) or usual):
            self._missing.end(deployment)
        elif self._missing.lasts(deployment, seconds) >= _SCALED_DOWN_AFTER:
            usual = live
        if (known := _Usual(usual, more)) != before:
            self._usual.put(deployment, known)

    def _given(self, deployment: str) -> int | None:
        given = self.settings.deployments.get(deployment)
        return given.schedulers if given else None

    def _expected_samples(self) -> Iterator[tuple[str, float]]:
        for deployment in self.deployments:
            if known := self._usual.by_key.get(deployment):
                yield label_text(deployment=deployment), self._given(deployment) or known.usual

    def _time_loops(self, deployment: str, seconds: float) -> None:
        if (totals := self._store.sum_and_count(_LOOPS, label_text(deployment=deployment))) is None:
            return
        took, loops = self._loops[deployment].growth(self._store.clock.uptime, *totals)
        if loops <= 0:
            self._slow.stand_still(deployment)
        elif took / loops >= self.thresholds.slow_loop:
            self._slow.lasts(deployment, seconds)
