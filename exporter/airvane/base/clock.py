"""The bridge's clock, which counts both wall time and uptime."""

import math
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime

NEVER = -1e9
"""In uptime, the time of what has not happened."""
CLOCKS_AGREE_WITHIN = 3.0
"""A `Date` header cannot show a smaller difference."""

# The bridge reads the clock every second. After a longer gap it was frozen or asleep, and received nothing.
_LONGEST_STEP = 2.0


class Clock:
    """`uptime` is the seconds for which the bridge has run, over all its restarts. Ages and lifetimes use it."""

    def __init__(self, wall: Callable[[], float] = time.time, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._wall = wall
        self._monotonic = monotonic
        self._read_at = monotonic()
        self.uptime = 0.0
        self.wall = wall()
        self._stamped = 0.0

    def read(self) -> None:
        now = self._monotonic()
        self.uptime += min(now - self._read_at, _LONGEST_STEP)
        self._read_at = now
        self.wall = self._wall()

    def stamp(self) -> float:
        """`wall`, but later at each call, so that what arrives between two readings keeps its order."""
        is_same_moment = 0 <= self._stamped - self.wall < 1
        self._stamped = math.nextafter(self._stamped, math.inf) if is_same_moment else self.wall
        return self._stamped


def moment_of(http_date: str) -> float | None:
    try:
        return parsedate_to_datetime(http_date).timestamp()
    except ValueError:
        return None


def lead_of(http_date: str, now: float) -> float | None:
    """How far the clock that wrote a `Date` header is ahead. The header leaves out the fraction of a second."""
    theirs = moment_of(http_date)
    return theirs and theirs + 0.5 - now
