"""Whether a large share of tries end in a retry."""

from collections import Counter, defaultdict

from airvane.base.labels import FirstLabels, label_text
from airvane.catalog.tasks import OUTCOMES
from airvane.detectors.conditions import ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.detectors.trends import Window
from airvane.storage.scans import CounterGrowth
from airvane.storage.store import Store

STORM = gauge(
    "airflow_retry_storm_ratio",
    "The share of tries that ended in a retry. Shown from `retry_share` on, until it has been less for `quiet_period`.",
)

_WINDOW = 600.0
_RETRY = label_text(state="up_for_retry")
# A deferral or a reschedule does not end a try.
_ENDS = (_RETRY, *(label_text(state=state) for state in ("success", "failed", "skipped")))
# There are counters for each task, so a lap over them is spread over many ticks.
_BLOCKS_A_TICK = 32


class Retries(Detector):
    def __init__(self, store: Store, registry: ConditionRegistry) -> None:
        self._clock = store.clock
        self._growth = CounterGrowth(store, OUTCOMES)
        self._tries: Counter[str] = Counter()
        self._retries: Counter[str] = Counter()
        self._judged: Counter[str] = Counter()
        self._windows: dict[str, Window] = defaultdict(self._new_window)
        self._storms = registry.add(STORM, until_quiet=True)
        self._raging: set[str] = set()

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        deployments = {label_text(deployment=name): name for name in self.deployments}
        whose = FirstLabels(deployments).of
        for labels, tries in self._growth.look(_BLOCKS_A_TICK):
            if labels.endswith(_ENDS) and (own := whose(labels)):
                self._tries[deployments[own]] += round(tries)
                self._retries[deployments[own]] += round(tries) * labels.endswith(_RETRY)
        raging_before, self._raging = self._raging, {storm.deployment for storm in self._storms}
        # With a short quiet period, one more retry would otherwise count the same storm again.
        for deployment in raging_before - self._raging:
            self._windows[deployment] = Window(_WINDOW)
        for deployment in self.deployments if self._growth.lap_is_over else ():
            self._judge(deployment)

    def _new_window(self) -> Window:
        window = Window(_WINDOW)
        window.growth(self._clock.uptime, 0, 0)
        return window

    def _judge(self, deployment: str) -> None:
        so_far = self._retries[deployment]
        retries, tries = self._windows[deployment].growth(self._clock.uptime, so_far, self._tries[deployment])
        goes_on, self._judged[deployment] = so_far > self._judged[deployment], so_far
        if goes_on and retries >= max(self.thresholds.retry_count, tries * self.thresholds.retry_share):
            self._storms.set(deployment, retries / tries)
