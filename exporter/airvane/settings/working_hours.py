"""The hours during which a receiver takes tickets."""

import functools
import re
from typing import Self

from airvane.settings.suggestions import suggestion
from airvane.settings.values import Section

WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TO = r"\s*(?:-|\N{EN DASH}|\bto\b)\s*"
_CLOCK = r"([01]?\d|2[0-4])(?::([0-5]\d))?"


class Days(str):
    """Typed as `mon-fri`, `sunday-thursday` or `mon, wed`, and kept as `monday,wednesday`."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        days: list[str] = []
        for span in text.lower().split(","):
            ends = [_weekday(name.strip()) for name in re.split(_TO, span, maxsplit=1)]
            days += (WEEK * 2)[ends[0] :][: (ends[-1] - ends[0]) % len(WEEK) + 1]
        return cls(",".join(days))


def _weekday(typed: str) -> int:
    for place, day in enumerate(WEEK):
        if day.startswith(typed) and typed.startswith(day[:3]):
            return place
    raise ValueError(f"unknown day {typed!r}. {suggestion(typed, WEEK)}")


class Hours(str):
    """Typed as `09:00-17:30`."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        if typed := re.fullmatch(_CLOCK + _TO + _CLOCK, text.strip()):
            start, end = (f"{int(typed[hour]):02}:{typed[hour + 1] or '00'}" for hour in (1, 3))
            if start < end <= "24:00":
                return cls(f"{start}-{end}")
        raise ValueError(f"{text!r} is not a span within one day on the 24-hour clock, such as 09:00-17:30")


class TimeZone(str):
    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        zones = _zones()
        if text.strip().lower() not in zones:
            raise ValueError(f"unknown time zone {text!r}: give a name such as Europe/Berlin, America/New_York or UTC")
        return cls(zones[text.strip().lower()])


@functools.cache
def _zones() -> dict[str, str]:
    import zoneinfo

    return {zone.lower(): zone for zone in zoneinfo.available_timezones() | {"UTC"}}


class WorkingHours(Section, frozen=True):
    time_zone: TimeZone
    """A time zone, such as `Europe/Berlin`."""
    days: tuple[Days, ...] = (Days.parse("mon-fri"),)
    """Days, such as `sun-thu` or `mon, wed`."""
    hours: tuple[Hours, ...] = (Hours.parse("09:00-17:00"),)
    """One or more spans within a day."""

    def __post_init__(self) -> None:
        if not (self.days and self.hours):
            raise ValueError("with no days or no hours, tickets would never be sent")
