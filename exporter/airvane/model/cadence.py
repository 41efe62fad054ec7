"""When a DAG's runs succeed, and so how long a silence is usual for it at a given time of the week."""

import itertools
import operator
from collections.abc import Sequence

import msgspec

from airvane.base.median import median

_HOUR, _DAY, _WEEK = 3600, 86400, 7 * 86400
_WEEKS_KEPT = 3
_HOURS_KEPT = _WEEKS_KEPT * 168 + 72
_RECENT = 15
_GAPS_FOR_A_USUAL = 4
# From Friday noon to Monday noon in UTC, it is the weekend somewhere. In the middle day, it is so nearly everywhere.
_FIRST_WEEKEND, _WEEKEND = 1.5 * _DAY, 3 * _DAY


class SuccessHours(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The hours of the last three weeks in which a run succeeded."""

    latest: int = 0
    """In hours since 1970."""
    bits: int = 0
    """Bit n is set if a run succeeded n hours before that."""

    def with_success(self, ended: float) -> SuccessHours:
        hour = int(ended) // _HOUR
        if hour == self.latest:
            return self
        latest = max(hour, self.latest)
        bits = self.bits << min(latest - self.latest, _HOURS_KEPT) | 1 << min(latest - hour, _HOURS_KEPT)
        return SuccessHours(latest, bits & ((1 << _HOURS_KEPT) - 1))


class Cadence:
    def __init__(self, successes: Sequence[float], hours: SuccessHours) -> None:
        """`successes` are the ends of the latest, oldest first."""
        self.recent = _seconds(successes)
        # The latest success may since have been marked as failed.
        passed = hours.latest - self.recent[-1] // _HOUR if self.recent else 0
        self.hours = (hours.bits >> passed if passed >= 0 else hours.bits << min(-passed, _HOURS_KEPT)) | 1

    def usual_silence(self, now: float) -> float | None:
        """How long after its latest success the next may take. None with too little history."""
        if (gap := median_gap(self.recent)) is None:
            return None
        pairs = list(itertools.pairwise(self.recent))
        # The longest, since assets come at uneven times. Weekends are allowed for only when one comes.
        on_weekdays = [end - start for start, end in pairs if _weekend_between(start, end) < _DAY]
        usual = max([gap, *on_weekdays])
        latest = self.recent[-1]
        silences = [self._silence_at(latest + gap / 2 - weeks * _WEEK) for weeks in range(1, _WEEKS_KEPT + 1)]
        if known := [silence for silence in silences if silence is not None]:
            return max(usual, *known)
        usual = max(usual, self._longest_night())
        return usual if self._works_weekends() else usual + _weekend_between(latest, now)

    def _longest_night(self) -> float:
        """The longest silence yet, up to a day. Hours of the day that history does not reach may be silent too."""
        silent = max(map(len, f"{self.hours:b}".split("1")))
        return min(max(silent and silent + 1, 25 - self.hours.bit_length()) * _HOUR, _DAY)

    def _silence_at(self, moment: float) -> float | None:
        """The longest run of hours with no success around that moment, or None if history is shorter."""
        middle = self.recent[-1] // _HOUR - int(moment) // _HOUR
        if middle + 1 >= self.hours.bit_length():
            return None
        longest = 0
        for hour in range(max(middle - 2, 0), middle + 2):
            earlier, later = self.hours >> hour, self.hours & ((1 << hour) - 1)
            if not earlier & 1:
                longest = max(longest, hour + (earlier & -earlier).bit_length() - later.bit_length())
        return longest * _HOUR

    def _works_weekends(self) -> bool:
        latest = self.recent[-1]
        moments = (latest - hour * _HOUR for hour in range(self.hours.bit_length()) if self.hours >> hour & 1)
        return any(_DAY <= (moment - _FIRST_WEEKEND) % _WEEK < 2 * _DAY for moment in moments)


def median_gap(successes: Sequence[float]) -> float | None:
    """None with too few."""
    recent = _seconds(successes)
    return median(map(operator.sub, recent[1:], recent, strict=False)) if len(recent) > _GAPS_FOR_A_USUAL else None


def _seconds(moments: Sequence[float]) -> list[int]:
    """Runs that end within one second show no cadence."""
    return sorted(set(map(int, moments)))[-_RECENT:]


def _weekend_between(start: float, end: float) -> float:
    def before(moment: float) -> float:
        weeks, rest = divmod(moment - _FIRST_WEEKEND, _WEEK)
        return weeks * _WEEKEND + min(rest, _WEEKEND)

    return before(end) - before(start)
