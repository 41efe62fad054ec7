"""Records each loss of stored state, so that an alert can report it even after another restart."""

import enum
import logging
from collections.abc import Iterator

from airvane.base.clock import Clock
from airvane.storage.database import Records

# For so long, rules hold an alert whose record may be gone.
_SHOWN_FOR = 86400.0

_log = logging.getLogger(__name__)


class Lost(enum.StrEnum):
    VALUES = "values"
    RECORDS = "records"
    EVENTS = "events"
    HISTORY = "history"


class Losses:
    def __init__(self, marks: Records[float], clock: Clock) -> None:
        self._marks = marks
        self._clock = clock

    def note(self, part: Lost, what: str) -> None:
        _log.error("Some of the state is lost: %s. The rest is kept.", what)
        self._marks.put(f"lost {part}", self._clock.wall)

    def ages(self) -> Iterator[tuple[Lost, float]]:
        for part in Lost:
            at = self._marks.by_key.get(f"lost {part}")
            if at is not None and (age := abs(self._clock.wall - at)) < _SHOWN_FOR:
                yield part, age
