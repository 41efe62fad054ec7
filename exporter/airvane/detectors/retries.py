"""Whether a large share of tries end in a retry."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from airvane.base.families import Derived, Family, Kind, label_text
from airvane.catalog.tasks import OUTCOMES
from airvane.detectors.detector import Detector
from airvane.detectors.readings import Window
from airvane.detectors.spells import Spells
from airvane.storage.store import BLOCK_CELLS, Block, Store

STORM = Family(
    "airflow_retry_storm_ratio",
    Kind.GAUGE,
    "The share of tries that ended in a retry. Shown from `retry_share` on, until it has been less for `quiet_period`.",
    fast=True,
)

_WINDOW = 600.0
_RETRY = 'state="up_for_retry"'
# A deferral or a reschedule does not end a try.
_ENDS = (_RETRY, 'state="success"', 'state="failed"', 'state="skipped"')
# There are counters for each task, so a lap over them is spread over many ticks.
_BLOCKS_A_TICK = 32


class Retries(Detector):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._table = store.table(OUTCOMES)
        self._counted = {block.start: self._counts(block) for block in self._table.blocks.values()}
        self._lap: list[Block] = []
        self._tries: Counter[str] = Counter()
        self._retries: Counter[str] = Counter()
        self._judged: Counter[str] = Counter()
        self._windows: dict[str, Window] = defaultdict(self._new_window)
        self._storms = Spells(store, "retry storms")
        self.derived = [Derived(STORM, self._samples)]

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        self._lap = self._lap or list(self._table.blocks.values())
        for block in self._lap[-_BLOCKS_A_TICK:]:
            self._add_up(block)
        del self._lap[-_BLOCKS_A_TICK:]
        if not self._lap:
            for deployment in self.deployments:
                self._judge(deployment)
        raging = {storm.deployment for storm in self._storms}
        self._storms.end_after(self.thresholds.quiet_period)
        # With a short quiet period, one more retry would otherwise count the same storm again.
        for deployment in raging - {storm.deployment for storm in self._storms}:
            self._windows[label_text(deployment=deployment)] = Window(_WINDOW)

    def _new_window(self) -> Window:
        window = Window(_WINDOW)
        window.growth(self._store.clock.uptime, 0, 0)
        return window

    def _counts(self, block: Block) -> bytes:
        return self._store.cells.view[block.start + 1 : block.start + BLOCK_CELLS : OUTCOMES.stride].tobytes()

    def _add_up(self, block: Block) -> None:
        counts = self._counts(block)
        before = self._counted.get(block.start, bytes(len(counts)))
        if counts == before:
            return
        self._counted[block.start] = counts
        for labels, old, new in zip(
            block.labels, memoryview(before).cast("d"), memoryview(counts).cast("d"), strict=True
        ):
            if new > old and labels and labels.endswith(_ENDS):
                own = labels[: labels.index('",') + 1]
                self._tries[own] += round(new - old)
                if labels.endswith(_RETRY):
                    self._retries[own] += round(new - old)

    def _judge(self, deployment: str) -> None:
        own = label_text(deployment=deployment)
        retries, tries = self._windows[own].growth(self._store.clock.uptime, self._retries[own], self._tries[own])
        goes_on, self._judged[own] = self._retries[own] > self._judged[own], self._retries[own]
        if goes_on and retries >= max(self.thresholds.retry_count, tries * self.thresholds.retry_share):
            self._storms.note(deployment, "", details={"share": repr(retries / tries)})

    def _samples(self) -> Iterator[tuple[str, float]]:
        for storm in self._storms:
            yield label_text(deployment=storm.deployment), float(storm.details["share"])
