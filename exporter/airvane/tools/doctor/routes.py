"""Who an Alertmanager would give an alert to, worked out from its configuration so that nothing need be sent."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

Route = Mapping[str, Any]
Labels = Mapping[str, str]

# Alertmanager shows each matcher in this one form, however it was written.
_MATCHER = re.compile(r'"?(.+?)"?(=~|!~|!=|=)"(.*)"', re.DOTALL)


class GoPattern(Exception):
    """A regular expression that Python would not read as Alertmanager does."""


def receivers_of(route: Route, labels: Labels, inherited: str = "") -> list[str]:
    receiver = route.get("receiver") or inherited
    found: list[str] = []
    for child in route.get("routes") or ():
        if all(fits(labels, *matcher) for matcher in _matchers(child)):
            found += receivers_of(child, labels, receiver)
            if not child.get("continue"):
                break
    return list(dict.fromkeys(found)) or [receiver]


def fits(labels: Labels, name: str, operator: str, value: str) -> bool:
    text = labels.get(name, "")
    if "~" in operator and re.search(r"\[:\^?[a-z]+:\]", value):
        raise GoPattern(value)
    try:
        is_match = re.fullmatch(value, text) is not None if "~" in operator else text == value
    except re.error:
        raise GoPattern(value) from None
    return is_match != operator.startswith("!")


def _matchers(route: Route) -> Iterator[tuple[str, str, str]]:
    for key, operator in (("match", "="), ("match_re", "=~")):
        yield from ((name, operator, str(value)) for name, value in (route.get(key) or {}).items())
    for text in route.get("matchers") or ():
        if parts := _MATCHER.fullmatch(text):
            yield parts[1], parts[2], re.sub(r'\\(["\\])', r"\1", parts[3])
