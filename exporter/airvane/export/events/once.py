"""Lets each event through once, with the fields of all its reports merged."""

import math
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from airvane.export.events.database import add_names, names
from airvane.export.events.identity import event_id, span, subject
from airvane.model.error_text import redacted
from airvane.model.event import Event

HELD_FOR = 15.0
"""How long the API's report waits for the plugin's, which knows more."""

_REMEMBERED_FOR = 35 * 86400.0
_MOST_REMEMBERED = 2_000_000
_MOST_MERGEABLE = 50_000
_FORGOTTEN_AT_A_TIME = 500
_RELEASED_AT_A_TIME = 5000
_FROM_BOTH_SOURCES = {"run", "task", "import_error"}
_FIRES_NO_HOOK = "upstream_failed"
_decode = msgspec.json.Decoder(Event).decode


class EventReport(msgspec.Struct):
    event: Event
    team: str | None = None
    impact: str | None = None
    """Those of its DAG when it was reported."""


class Passed(NamedTuple):
    id: str
    report: EventReport
    is_revision: bool = False
    """It has passed before, with less in it."""


def sift(connection: sqlite3.Connection, reports: Iterable[EventReport], now: float) -> Iterator[Passed]:
    with_plugin = names(connection, "plugin")
    for report in reports:
        event = report.event
        if event.source == "plugin" and event.deployment not in with_plugin:
            with_plugin.add(event.deployment)
            add_names(connection, "plugin", {event.deployment})
        id_, number, is_new = _recognise(connection, event, now)
        if event.kind not in _FROM_BOTH_SOURCES:
            if is_new:
                yield Passed(id_, report)
        elif is_new:
            waits = event.source == "api" and event.deployment in with_plugin and event.state != _FIRES_NO_HOOK
            connection.execute(
                "REPLACE INTO reports (number, id, json, team, impact, held_until) VALUES (?, ?, ?, ?, ?, ?)",
                (
                    number,
                    id_,
                    msgspec.json.encode(redacted(event)),
                    report.team,
                    report.impact,
                    now + HELD_FOR if waits else None,
                ),
            )
            if not waits:
                yield Passed(id_, report)
        elif again := _merge(connection, number, report):
            yield again


def release(connection: sqlite3.Connection, now: float) -> list[Passed]:
    """Those that waited in vain. One that is held for longer still was held before the clock was set back."""
    rows = connection.execute(
        "SELECT number, id, json, team, impact FROM reports INDEXED BY held "
        "WHERE held_until IS NOT NULL AND (held_until <= ? OR held_until > ?) ORDER BY held_until LIMIT ?",
        (now, now + HELD_FOR, _RELEASED_AT_A_TIME),
    ).fetchall()
    connection.executemany("UPDATE reports SET held_until = NULL WHERE number = ?", [row[:1] for row in rows])
    return [Passed(id_, EventReport(_decode(json), *profile)) for _, id_, json, *profile in rows]


def forget(connection: sqlite3.Connection, now: float, arrived: int) -> None:
    """A little at each call, and always more than has `arrived`."""
    first, last = connection.execute("SELECT (SELECT min(number) FROM seen), (SELECT max(number) FROM seen)").fetchone()
    if first is not None:
        connection.execute("DELETE FROM reports WHERE number <= ? AND held_until IS NULL", (last - _MOST_MERGEABLE,))
        # The last row stays, so that no number is used twice.
        connection.execute(
            "DELETE FROM seen WHERE number < ? AND (number <= ? OR heard < ?)",
            (min(first + arrived + _FORGOTTEN_AT_A_TIME, last), last - _MOST_REMEMBERED, now - _REMEMBERED_FOR),
        )


def _recognise(connection: sqlite3.Connection, event: Event, now: float) -> tuple[str, int, bool]:
    """Its id, its row, and whether it is new."""
    about, state = subject(event), event.state or ""
    began, ended = span(event)
    rows = connection.execute("SELECT number, since, state, ended FROM seen WHERE subject = ?", (about,)).fetchall()
    since = _occurrence([(since, ended) for _, since, _, ended in rows], began)
    known = {state: number for number, row_since, state, _ in rows if row_since == since}
    if state == "retrying" and state not in known and "failed" in known:
        state = "failed"  # Once a failed try is cleared, the API shows it as one that was retried.
    if state in known:
        return event_id(about, since, state), known[state], False
    added = connection.execute("INSERT INTO seen VALUES (NULL, ?, ?, ?, ?, ?)", (about, since, state, ended, now))
    return event_id(about, since, state), added.lastrowid or 0, True


def _occurrence(rows: list[tuple[int, float | None]], began: float) -> int:
    """0 for a subject's first time. A deleted run that is made again repeats its tries, and those are told by start."""
    for since in sorted({since for since, _ in rows}):
        if began <= max((end for each, end in rows if each == since and end is not None), default=math.inf):
            return since
    return int(began) if rows else 0


def _merge(connection: sqlite3.Connection, number: int, report: EventReport) -> Passed | None:
    row = connection.execute("SELECT id, json, held_until FROM reports WHERE number = ?", (number,)).fetchone()
    if row is None:
        return None
    id_, json, held_until = row
    known, event = _decode(json), redacted(report.event)
    outranks = (event.source, known.source) == ("plugin", "api")
    better, other = (event, known) if outranks else (known, event)
    # The time chooses the index, where a revision must find the document that it replaces.
    merged = msgspec.structs.replace(other, **{**_given(better), "at": known.at, "state": known.state})
    if merged == known:
        return None
    is_revision = held_until is None
    held_until = None if outranks else held_until
    connection.execute(
        "UPDATE reports SET json = ?, held_until = ? WHERE number = ?",
        (msgspec.json.encode(merged), held_until, number),
    )
    return None if held_until else Passed(id_, EventReport(merged, report.team, report.impact), is_revision)


def _given(event: Event) -> dict[str, object]:
    fields = msgspec.structs.asdict(event).items()
    return {name: value for name, value in fields if value is not False and value not in (None, (), {})}
