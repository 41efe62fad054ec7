"""Errors that are safe to store, and to put into a label, a page or a document."""

import re

import msgspec

from airvane.base.printable import printable
from airvane.base.redaction import redact, redact_start, shorten
from airvane.model.event import Event

LONGEST_LINE = 240
_LONGEST_TEXT = 4000

_TRACEBACK = "Traceback (most recent call last):"
# A command or a dictionary may take many lines, and what follows it is worth having.
_SEARCHED = 1000
_UNINDENTED = re.compile(r"^\S", re.MULTILINE)


def redacted(event: Event) -> Event:
    texts = {name: text for name in ("error", "summary") if (text := getattr(event, name))}
    safe = {name: redact_start(text, _LONGEST_TEXT) for name, text in texts.items()}
    return msgspec.structs.replace(event, **safe) if safe else event


def error_line(text: str) -> str:
    """Of a traceback, the line that names the last exception. Of any other text, the first line."""
    _, traceback, rest = text.rpartition(_TRACEBACK)
    named = _UNINDENTED.search(rest) if traceback else None
    lines = redact_start(rest[named.start() if named else 0 :].lstrip(), _SEARCHED).splitlines() or [""]
    line = lines[0]
    if line.rstrip().endswith(":"):  # What it announces is on the next line.
        line += " " + next((each for each in lines[1:] if each.strip()), "")
    line = " ".join(printable(line).split())
    # Joining may have brought a name and its value together.
    return shorten(line if line == lines[0] else redact(line), LONGEST_LINE)
