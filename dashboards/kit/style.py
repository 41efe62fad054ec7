"""How values look. A state has one colour on every dashboard, and always a word or a number beside it."""

from dataclasses import dataclass

from dashboards.kit.corrections import Json

GOOD = "green"
WARNING = "orange"
BAD = "red"
BUSY = "blue"
PLAIN = "text"
UNKNOWN = "gray"

STATE_COLORS = {
    "success": GOOD,
    "failed": BAD,
    "running": BUSY,
    "queued": "yellow",
    "scheduled": "purple",
    "deferred": UNKNOWN,
    "up_for_retry": WARNING,
    "critical": BAD,
    "warning": WARNING,
}
# Lines that a graph's values are read against. They are dashed.
GUIDE_COLORS = {"alert threshold": BAD, "deadline": BAD, "limit": BAD, "slow from": WARNING, "usual": UNKNOWN}

COUNT = "locale"  # 12,345 in full, where "short" would round it to 12 K
SECONDS = "s"
BYTES = "bytes"
PER_SECOND = "suffix:/s"
TIMES = "suffix:x"
SHARE = "percentunit"
AGO = "dateTimeFromNow"  # of a timestamp in milliseconds
CLOCK = "time:MMM D, HH:mm:ss"  # likewise, where the order of two moments matters
TEXT = "string"  # or Grafana would format the id "007" as a number


@dataclass(frozen=True)
class ValueText:
    """What is shown in place of a value."""

    text: str
    color: str


def state_words(*states: str) -> dict[str, ValueText]:
    return {state: ValueText(state, STATE_COLORS[state]) for state in states}


def steps(base: str, *rises: tuple[float, str]) -> list[Json]:
    """Threshold steps: the colour `base`, then each colour from its value up."""
    return [{"color": color, "value": value} for value, color in [(None, base), *rises]]


def value_mapping(words: dict[str, ValueText]) -> Json:
    return {"type": "value", "options": {value: vars(word) for value, word in words.items()}}


def address_mapping(word: str) -> Json:
    return {"type": "regex", "options": {"pattern": "http.+", "result": {"text": word}}}


def missing_mapping(text: str) -> Json:
    """Without it, Grafana paints a missing value in the colour of the lowest step, which is often green."""
    return {"type": "special", "options": {"match": "null+nan", "result": vars(ValueText(text, UNKNOWN))}}


def override(field: str | None, properties: Json) -> Json:
    """Of the column or line of that name, or else of each."""
    return {
        "matcher": {"id": "byName", "options": field} if field else {"id": "byRegexp", "options": ".*"},
        "properties": [{"id": name, "value": value} for name, value in properties.items() if value is not None],
    }


def fixed_color(color: str) -> Json:
    return {"mode": "fixed", "fixedColor": color}


LAST_STATES = {
    "0": ValueText("no run", UNKNOWN),
    "1": ValueText("paused", UNKNOWN),
    "2": ValueText("success", GOOD),
    "3": ValueText("failed", BAD),
}
