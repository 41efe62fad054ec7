"""A deadline: a time by the clock, or a duration from when each run is due."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from airvane.settings.values import Duration
from airvane.settings.working_hours import WEEK, Days, TimeZone

_EXAMPLE = '"07:00 Europe/Berlin" or "07:00 UTC mon-fri"'
_BY_CLOCK = re.compile(r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?:\s+(?P<zone>[^\s,]+),?(?:\s+(?P<days>.+))?)?")


class Deadline:
    @staticmethod
    def parse(text: str) -> AfterDue | ByClock:
        typed = _BY_CLOCK.fullmatch(text.strip())
        if not typed or (typed["zone"] or "").lower() in {"am", "pm"}:
            try:
                return AfterDue(Duration.parse(text))
            except ValueError:
                raise ValueError(
                    f"{text!r} is not a deadline: give a duration such as 2h, or a time on the 24-hour clock "
                    f"and its zone, such as {_EXAMPLE}"
                ) from None
        if not typed["zone"]:
            raise ValueError(f"{text!r} has no time zone: give one after it, as in {_EXAMPLE}")
        zone, days = TimeZone.parse(typed["zone"]), Days.parse(typed["days"] or "mon-sun").split(",")
        return ByClock(time(int(typed["hour"]), int(typed["minute"])), zone, frozenset(map(WEEK.index, days)))


@dataclass(frozen=True, slots=True)
class AfterDue(Deadline):
    seconds: float


@dataclass(frozen=True, slots=True)
class ByClock(Deadline):
    at: time
    zone: str
    days: frozenset[int] = frozenset(range(7))
    """Monday is 0."""

    def __str__(self) -> str:
        return f"{self.at:%H:%M} {self.zone}"

    def next_due(self, moment: float) -> float:
        """The first that is after the moment."""
        return next(due for due in self._due_times(moment, 1) if due > moment)

    def last_due(self, moment: float) -> float:
        """The latest that is not after the moment."""
        return next(due for due in self._due_times(moment, -1) if due <= moment)

    def local(self, moment: float) -> datetime:
        from zoneinfo import ZoneInfo

        return datetime.fromtimestamp(moment, ZoneInfo(self.zone))

    def _due_times(self, moment: float, step: int) -> Iterator[float]:
        now = self.local(moment)
        day = now.date() - timedelta(days=step)
        while True:
            if day.weekday() in self.days:
                # When the clocks change, a time may come twice or not at all. The later reading pages nobody early.
                yield max(datetime.combine(day, self.at.replace(fold=fold), now.tzinfo).timestamp() for fold in (0, 1))
            day += timedelta(days=step)
