"""Input that the bridge itself has lately refused or lost."""

from airvane.base.drops import Drops
from airvane.base.families import Derived, Family, Kind, label_text
from airvane.detectors.detector import Detector
from airvane.detectors.spells import Spells
from airvane.storage.store import Store

DROPPED = Family(
    "airvane_dropped_recent",
    Kind.GAUGE,
    "Input refused or lost. Shown until none has been for `quiet_period`.",
    ("reason",),
    fast=True,
)


class Losses(Detector):
    def __init__(self, store: Store, drops: Drops) -> None:
        self._drops = drops
        self._counted = dict(drops.counts)
        self._spells = Spells(store, "losses")
        self.derived = [
            Derived(DROPPED, lambda: [(label_text(reason=spell.subject), spell.count) for spell in self._spells])
        ]

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        for reason, count in self._drops.counts.items():
            if count > self._counted[reason]:
                self._spells.note("", reason.name.lower(), count=count - self._counted[reason])
                self._counted[reason] = count
        self._spells.end_after(self.thresholds.quiet_period)
