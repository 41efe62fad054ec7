"""Whether a scheduler is missing, and whether the loop is slow."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec

from airvane.base.families import Derived, Family, Kind, label_text
from airvane.detectors.conditions import Conditions, condition
from airvane.detectors.detector import Detector
from airvane.detectors.readings import Window, stream_family
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.components import Components

EXPECTED = Family(
    "airflow_schedulers_expected",
    Kind.GAUGE,
    "The number in airvane.yml, or else the most that have lately run together for `scheduler_lost_for`.",
    fast=True,
)
MISSING = condition("airflow_schedulers_missing_seconds", "How long fewer schedulers than that have been heard.")
SLOW = condition(
    "airflow_scheduler_slow_seconds", "How long the scheduler's loops have averaged `slow_loop` or more.", flicker=60
)

_LOOPS = stream_family("airflow_scheduler_loop_duration_seconds")
_LOOP_WINDOW = 60.0
_SCALED_DOWN_AFTER = 3600.0


class _Crew(msgspec.Struct):
    usual: int = 1
    more: tuple[int, float] | None = None
    """A larger number, and since when at least so many have run."""


class Schedulers(Detector):
    stored = (MISSING, SLOW)

    def __init__(self, store: Store, components: Components) -> None:
        self._store = store
        self._components = components
        self._conditions = Conditions(store)
        self._crews = Records(store.database, "schedulers", _Crew)
        self._loops: dict[str, Window] = defaultdict(lambda: Window(_LOOP_WINDOW))
        self.derived = [Derived(EXPECTED, self._expected_samples)]

    def tick(self, seconds: float) -> None:
        for deployment in self.deployments:
            self._count(deployment, seconds)
            self._time_loops(deployment, seconds)

    def _count(self, deployment: str, seconds: float) -> None:
        live = self._components.schedulers(deployment)
        if not live:  # That is another alert.
            self._conditions.stand_still(MISSING, deployment)
            return
        labels, now = label_text(deployment=deployment), self._store.clock.uptime
        before = self._crews.by_key.get(deployment)
        usual, more = (before.usual, before.more) if before else (1, None)
        # In a rolling restart the old and the new overlap, so a larger number must last before it is expected.
        fewest, since = more or (live, now)
        more = (min(live, fewest), since) if live > usual else None
        if more and now - more[1] >= self.thresholds.scheduler_lost_for:
            usual, more = more[0], None
        if live >= (self._given(deployment) or usual):
            self._conditions.end(MISSING, labels)
        elif self._conditions.lasts(MISSING, labels, seconds) >= _SCALED_DOWN_AFTER:
            usual = live
        if (crew := _Crew(usual, more)) != before:
            self._crews.put(deployment, crew)

    def _given(self, deployment: str) -> int | None:
        given = self.settings.deployments.get(deployment)
        return given.schedulers if given else None

    def _expected_samples(self) -> Iterator[tuple[str, float]]:
        for deployment in self.deployments:
            if crew := self._crews.by_key.get(deployment):
                yield label_text(deployment=deployment), self._given(deployment) or crew.usual

    def _time_loops(self, deployment: str, seconds: float) -> None:
        labels = label_text(deployment=deployment)
        if (slot := self._store.table(_LOOPS).slots.get(labels)) is None:
            return
        total, *buckets = self._store.cells.view[slot + 1 : slot + _LOOPS.stride].tolist()
        took, loops = self._loops[deployment].growth(self._store.clock.uptime, total, sum(buckets))
        if loops <= 0:
            self._conditions.stand_still(SLOW, deployment)
        elif took / loops >= self.thresholds.slow_loop:
            self._conditions.lasts(SLOW, labels, seconds)
