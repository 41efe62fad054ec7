"""What a panel says in place of a value that is not known."""

import re
from collections.abc import Iterable

from dashboards.kit.queries import CONFIGURED, HAS_URL, NO_BRIDGE, POLLED, WHY_NOT_POLLED, first_that_holds, once
from dashboards.kit.style import BAD, UNKNOWN, WARNING, ValueText

BRIDGE_NOT_SEEN = "Bridge not seen"
INCOMPLETE = "Incomplete"
NOTE = "note"
"""The label of a table's row that says why others are missing."""

# No real value is below zero.
_NOT_POLLED, _NOT_SEEN, _LEFT_OUT = -len(WHY_NOT_POLLED), -10, -20
_FROM_THE_BRIDGE = re.compile(r"airflow_|airvane_(?!silence_|alert_|rule=)")

type Words = dict[str, ValueText]

NOT_SEEN_WORDS: Words = {str(_NOT_SEEN): ValueText(BRIDGE_NOT_SEEN, BAD)}


def labelled(query: str, **labels: str) -> str:
    for label, text in labels.items():
        query = f'label_replace({query}, "{label}", "{text}", "", "")'
    return query


def or_not_seen(query: str, **labels: str) -> str:
    """The value that `NOT_SEEN_WORDS` maps, while the bridge is away."""
    return _while_away(query, labelled(f"{_NOT_SEEN} * {NO_BRIDGE}", **labels))


def _while_away(query: str, reason: str) -> str:
    """A count over the time range stands, and so does what other programs say."""
    is_outdated = _FROM_THE_BRIDGE.search(query) and "[$__range]" not in query
    return f"{reason} or on () ({query})" if is_outdated else f"({query}) or on () {reason}"


def or_not_polled(query: str) -> tuple[str, Words]:
    words = {str(value): ValueText(why, UNKNOWN) for value, why in enumerate(WHY_NOT_POLLED, _NOT_POLLED)}
    return f"{query} or on () ({first_that_holds(*WHY_NOT_POLLED.values())}) + {_NOT_POLLED}", words


def or_incomplete(total: str, witness: str) -> tuple[str, Words]:
    """Where some deployments have `witness` and some do not, a word stands beside the total, or in place of a zero."""
    lacking = f"0 * count({CONFIGURED} unless on (deployment) ({witness})) * count({witness})"
    word = labelled(f"{lacking} + {_LEFT_OUT}", part="missing")
    query = f"(({total}) != scalar({lacking} or vector(-1)) or {word})"
    return query, {str(_LEFT_OUT): ValueText(INCOMPLETE, WARNING)}


def with_notes(rows: str, key: Iterable[str], *, needs_url: bool, empty: str | None, more: str) -> str:
    """A note has a `key` that no other query fills in. `more` gives further notes."""
    blank = dict.fromkeys(key, "-")

    def note(condition: str, text: str) -> str:
        return labelled(f"NaN * {condition}", **{NOTE: text}, **blank)

    query = f"({rows})" + (f" or NaN * {labelled(more, **blank)}" if more else "")
    if needs_url:
        for why, condition in WHY_NOT_POLLED.items():
            query += f" or {note(f'count({condition})', why)}"
        unread = once(f"{HAS_URL} unless on (deployment) ({POLLED}) and on () ({POLLED})")
        named = f'label_replace(NaN * {unread}, "{NOTE}", "The API of $1 cannot be read", "deployment", "(.+)")'
        query += f" or {labelled(named, **blank)}"
    query = _while_away(query, note(NO_BRIDGE, BRIDGE_NOT_SEEN))
    return f"({query}) or on () {note('vector(1)', empty.replace('"', r'\"'))}" if empty else query
