"""How long a condition has lasted. A rule's `for:` cannot read a threshold from a series, so rules compare this age."""

from airvane.base.families import Family, Kind, label_text
from airvane.storage.store import NEVER, Store

# Longer than a few of Airflow's 5 s samples: a slot that is free for a moment, or a requeue, ends nothing.
_FLICKER = 20.0


def condition(name: str, meaning: str, *labels: str, flicker: float = _FLICKER) -> Family:
    """A family with a series for as long as the condition holds, and for `flicker` seconds more."""
    return Family(name, Kind.GAUGE, meaning, labels, fast=True, shown_for=flicker)


class Conditions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def age(self, family: Family, labels: str) -> float:
        slot = self._store.table(family).slots.get(labels)
        return self._store.cells.view[slot + 1] if slot is not None and self._store.is_shown(family, slot) else 0.0

    def lasts(self, family: Family, labels: str, seconds: float) -> float:
        """The condition held for `seconds` more. Returns its age."""
        age = self.age(family, labels) + seconds
        self.hold(family, labels, age)
        return age

    def hold(self, family: Family, labels: str, value: float) -> None:
        self._store.set(family, labels, value, past_limit=True)

    def end(self, family: Family, labels: str) -> None:
        if (slot := self._store.table(family).slots.get(labels)) is not None:
            self._store.cells.view[slot] = NEVER

    def stand_still(self, family: Family, deployment: str) -> None:
        """Nothing can be told of that deployment now, and blindness is not recovery."""
        own = label_text(deployment=deployment)
        for labels, slot in self._store.shown(family):
            if labels.startswith(own):
                self._store.cells.view[slot] = self._store.clock.uptime
