"""Input that the bridge itself has lately refused or lost."""

from airvane.base.drops import Drops
from airvane.detectors.conditions import ConditionRegistry, gauge
from airvane.detectors.detector import Detector

DROPPED = gauge(
    "airvane_dropped_recent", "Input refused or lost. Shown until none has been for `quiet_period`.", "reason"
)


class RecentDrops(Detector):
    def __init__(self, drops: Drops, registry: ConditionRegistry) -> None:
        self._drops = drops
        self._counted = dict(drops.counts)
        self._episodes = registry.add(DROPPED, until_quiet=True)

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        for reason, count in self._drops.counts.items():
            if count > self._counted[reason] and (episode := self._episodes.occurs("", reason=reason.name.lower())):
                episode.value += count - self._counted[reason]
                self._counted[reason] = count
