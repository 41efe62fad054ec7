"""Keeps an old sample from passing for a current one.

Prometheus marks a series as gone only if it has itself scraped or written it since it started. So after a restart, it
shows for five minutes whatever ended meanwhile, such as a component that was up or a password that was wrong.
"""

import re

_SELECTOR = re.compile(r"\b(?!airvane_threshold)(?:air(?:flow|vane)_\w++|ALERTS\w*+)(?:\{[^}]*\})?+(?!\[| offset| @)")
_UP = 'up{job=~".*airvane.*"}'
# A scrape that worked has some slack, since a remote store may get its `up` before its other samples.
_LAST_SCRAPE = f"min by (job, instance) (timestamp({_UP}) - 20 * {_UP})"
_LATELY = "[45s]"
LONGEST_QUERY = 14_000
"""VictoriaMetrics refuses one of over 16,384 bytes, and the chosen values take room too."""
_SHOWS_THE_BRIDGE = "airvane_lines_total"
_UNCHECKED = "unchecked_"


def written_lately(selector: str) -> str:
    """For what comes every few seconds."""
    return f"({selector} and present_over_time({selector}{_LATELY}))"


def unchecked(query: str) -> str:
    """`current` reads each series twice. That is spared for what only filters or fills in a result that is checked."""
    return _SELECTOR.sub(lambda found: _UNCHECKED + found[0], query)


def current(query: str) -> str:
    """Each selector that has no window leaves out what the latest scrape, or the latest evaluation, did not have."""
    exact = _SELECTOR.sub(lambda found: _exactly(found[0]), query)
    checked = exact if len(exact) <= LONGEST_QUERY else _SELECTOR.sub(lambda found: _briefly(found[0]), query)
    return checked.replace(_UNCHECKED, "")


def _exactly(selector: str) -> str:
    if selector.startswith("ALERTS"):
        return written_lately(selector)
    return f"({selector} unless timestamp({selector}) < on (job, instance) group_left () {_LAST_SCRAPE})"


def _briefly(selector: str) -> str:
    """It takes half the room. A bridge that has gone is still missed at once."""
    return _exactly(selector) if selector == _SHOWS_THE_BRIDGE else written_lately(selector)
