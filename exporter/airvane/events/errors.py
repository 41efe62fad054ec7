"""One line of an error that is safe to put into a label, a page or a document."""

import re

from airvane.base.redaction import redact, redact_start, shorten

LONGEST_LINE = 240

_TRACEBACK = "Traceback (most recent call last):"
# A command or a dictionary may take many lines, and what follows it is worth having.
_SEARCHED = 2000
_UNINDENTED = re.compile(r"^\S", re.MULTILINE)


def error_line(text: str) -> str:
    """Of a traceback, the line that names the last exception. Of any other text, the first line."""
    _, traceback, rest = text.rpartition(_TRACEBACK)
    named = _UNINDENTED.search(rest) if traceback else None
    lines = redact_start(rest[named.start() if named else 0 :].lstrip(), _SEARCHED).splitlines() or [""]
    line = lines[0]
    if line.rstrip().endswith(":"):  # What it announces is on the next line.
        line += " " + next((each for each in lines[1:] if each.strip()), "")
    line = " ".join("".join(each if each.isprintable() else " " for each in line).split())
    # Joining may have brought a name and its value together.
    return shorten(line if line == lines[0] else redact(line), LONGEST_LINE)
