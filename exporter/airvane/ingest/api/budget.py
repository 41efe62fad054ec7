"""An allowance of requests, so that a flood of failures is no flood of reads."""

from airvane.base.clock import Clock


class Budget:
    def __init__(self, clock: Clock, *, most: float, each_second: float) -> None:
        self._clock = clock
        self._most = self._left = most
        self._each_second = each_second
        self._counted_at = clock.uptime

    def spend(self, *, leaving: float) -> bool:
        """Takes one if that share of the allowance would be left, for what matters more."""
        now = self._clock.uptime
        self._left = min(self._most, self._left + (now - self._counted_at) * self._each_second)
        self._counted_at = now
        if self._left - 1 < self._most * leaving:
            return False
        self._left -= 1
        return True
