"""Keeps a fault that repeats from filling the log."""

import time
from collections.abc import Callable, Hashable

_AGAIN_AFTER = 600.0


class LogThrottle:
    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._quiet_until: dict[Hashable, float] = {}

    def allows(self, kind: Hashable = None) -> bool:
        """True once in ten minutes for each kind. Kinds are kept, so they must not come from input."""
        now = self._now()
        if now < self._quiet_until.get(kind, now):
            return False
        self._quiet_until[kind] = now + _AGAIN_AFTER
        return True

    def reset(self) -> None:
        self._quiet_until.clear()
