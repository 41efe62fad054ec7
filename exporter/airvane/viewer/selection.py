"""The time range and the variables in a dashboard's address, and how they enter a query."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from airvane.base.errors import UserError
from airvane.settings.values import Duration
from airvane.viewer.model import Dashboard

ALL = "$__all"
LONGEST_RANGE_DAYS = 400
_DAY = 86400
_YEAR_3000 = 32_503_680_000
_STEPS = [Duration.parse(step) for step in "15s 30s 1m 2m 5m 10m 15m 30m 1h 2h 3h 6h 12h 1d 7d".split()]  # noqa: SIM905
_PLACEHOLDER = re.compile(r"\$([a-z_]\w*)")
_REGEX_SYNTAX = re.compile(r"[\\$^*{}\[\]+?.()|]")
_IN_QUOTES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


@dataclass(frozen=True)
class Selection:
    start: float
    end: float
    patterns: Mapping[str, str]

    def step(self, least: str, points: int) -> int:
        """The finest round step that keeps the range within so many points."""
        needed = max(Duration.parse(least), (self.end - self.start) / points)
        return math.ceil(next((step for step in _STEPS if step >= needed), needed))

    def fill(self, query: str, step: int | None = None) -> str:
        """In one pass, so that a `$` in a chosen value stays text."""
        seconds = round(self.end - self.start)
        values = {**self.patterns, "__range": f"{seconds}s", "__range_s": str(seconds)}
        if step:
            values |= {"__interval": f"{step}s", "__rate_interval": f"{max(step + 15, 60)}s"}
        return _PLACEHOLDER.sub(lambda placeholder: values[placeholder[1]], query)


def select(dashboard: Dashboard, parameters: Mapping[str, Sequence[str]], now: float) -> Selection:
    """Reads `from`, `to` and `var-<name>`, as Grafana writes them."""
    start, end = (_moment(parameters.get(edge, [dashboard.time[edge]])[0], now) for edge in ("from", "to"))
    if end - start < 1:
        raise UserError("The time range must end at least a second after it starts.")
    if end - start > LONGEST_RANGE_DAYS * _DAY:
        raise UserError(f"The time range is longer than {LONGEST_RANGE_DAYS} days.")
    patterns = {}
    for choice in dashboard.choices:
        chosen = parameters.get(f"var-{choice.name}", [ALL])
        several = choice.all_value if ALL in chosen else _any_of(chosen)
        patterns[choice.name] = several if choice.multi else chosen[0].translate(_IN_QUOTES)
    return Selection(start, end, patterns)


def _any_of(values: Sequence[str]) -> str:
    """What to put between the quotes of `=~"..."` to match exactly these values."""
    escaped = [_REGEX_SYNTAX.sub(r"\\\g<0>", value).translate(_IN_QUOTES) for value in values]
    return escaped[0] if len(escaped) == 1 else f"({'|'.join(escaped)})"


def _moment(text: str, now: float) -> float:
    try:
        if text == "now":
            moment = now
        elif text.startswith("now-") and text.islower():  # to Grafana, "M" is a month
            moment = now - Duration.parse(text.removeprefix("now-"))
        elif text.isdecimal():
            moment = float(text) / 1000
        else:
            written = datetime.fromisoformat(text)
            moment = written.replace(tzinfo=written.tzinfo or UTC).timestamp()
    except ValueError:
        moment = math.nan
    if not 0 <= moment < _YEAR_3000:
        raise UserError(f"{text!r} is not a time: give now, now-6h, 2030-01-31T08:00:00Z or milliseconds since 1970.")
    return moment
