"""Bare events have no end of their own. A spell of them lasts until none has come for a quiet period."""

from collections.abc import Iterator

import msgspec

from airvane.detectors.details import NOTICE
from airvane.storage.database import Records
from airvane.storage.store import Store

# An event that comes again within this long starts no second spell.
_REMEMBERED_FOR = 86400.0
# Details of another task or run replace those that a spell has.
_IDS = frozenset({"task_id", "run_id"})


class Spell(msgspec.Struct, gc=False):
    deployment: str
    subject: str
    latest: float
    """When its latest event happened, by the wall clock."""
    heard: float
    """When that became known, on the listening clock."""
    count: float = 0.0
    over: bool = False
    details: dict[str, str] = {}


class Spells:
    def __init__(self, store: Store, topic: str) -> None:
        self._clock = store.clock
        self._records = Records(store.database, topic, Spell)

    def __iter__(self) -> Iterator[Spell]:
        return iter([spell for spell in self._records.by_key.values() if not spell.over])

    def note(
        self,
        deployment: str,
        subject: str,
        *,
        count: float = 1.0,
        at: float | None = None,
        details: dict[str, str] | None = None,
    ) -> None:
        """`at` is None for just now. An event that is no later than the latest only adds its details."""
        now = self._clock.wall
        key = repr((deployment, subject))
        spell = self._records.by_key.get(key)
        is_news = at is None or at > (spell.latest if spell else now - _REMEMBERED_FOR)
        if spell is None or spell.over:
            if not is_news:
                return
            spell = Spell(deployment, subject, 0.0, 0.0)
        if is_news:
            spell.latest, spell.heard = now if at is None else at, self._clock.uptime
            spell.count += count
        if details:
            if any(spell.details.get(name, details[name]) != details[name] for name in details.keys() & _IDS):
                spell.details = {name: text for name, text in spell.details.items() if name in NOTICE}
            spell.details |= details
        self._records.put(key, spell)

    def end_after(self, quiet: float) -> None:
        ended = self._clock.uptime - quiet
        for key, spell in [pair for pair in self._records.by_key.items() if pair[1].heard < ended]:
            if spell.heard < ended - _REMEMBERED_FOR:
                self._records.delete(key)
            elif not spell.over:
                spell.over, spell.details = True, {}
                self._records.put(key, spell)
