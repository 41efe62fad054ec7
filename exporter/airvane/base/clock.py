"""Time, as the bridge counts it."""

import time
from collections.abc import Callable

# The bridge reads the clock every second. After a longer gap it was frozen or asleep, and heard nothing.
_LONGEST_STEP = 2.0


class Clock:
    """`uptime` is the seconds for which the bridge has run, over all its restarts. Ages and lifetimes use it."""

    def __init__(self, wall: Callable[[], float] = time.time, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._wall = wall
        self._monotonic = monotonic
        self._read_at = monotonic()
        self.uptime = 0.0
        self.wall = wall()

    def read(self) -> None:
        now = self._monotonic()
        self.uptime += min(now - self._read_at, _LONGEST_STEP)
        self._read_at = now
        self.wall = self._wall()
