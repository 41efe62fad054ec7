"""Where a value ends. Errors quote values carelessly, so of two readings the longer value is taken."""

import re
from collections.abc import Callable

HIDDEN = "***"

Span = tuple[int, int]

_OPENING_QUOTE = re.compile(r"""[bu]?(\\{0,3}['"`])""")
# A quote closes a value only before what can follow a value. Any other is a part of it.
_CLOSES = r"(?=[,;.:)\]}>/]{0,9}+(?:\s|\Z|\\[nr]|…)|[)\]}]{0,9}+[,;](?:\\*+['\"{]|[\w ]{1,30}=)|[)\]}]{1,9}+\\?['\"])"
_QUOTED = {
    escape + quote: re.compile(rf"[^\n]*?(?:(?<!\\)(?={re.escape(escape)}(?:\\\\)*+{quote}{_CLOSES})|$)", re.MULTILINE)
    for escape in ("", "\\", "\\\\", "\\\\\\")
    for quote in "'\"`"
}
_IN_BRACKETS = re.compile(
    r"""(?<!\w)[bu]?(?:'(?:[^'\\\n]|\\.){0,2000}+'|"(?:[^"\\\n]|\\.){0,2000}+")"""
    r"""|\\.|([(\[{])|([)\]}])|(\n(?![ \t)\]}]))"""
)
# A password may hold any sign, so it ends only at a space or at a well-known next setting.
_BARE = re.compile(
    r"(?:(?![;&,](?:database|db|server|host|port|user|uid|driver|encrypt|trust|initial|endpoint|ssl|grant_type|scope)"
    r"[\w ]{0,30}=|\\r\\n)\S)*+",
    re.IGNORECASE,
)
_HEADER_VALUE = re.compile(r"""(?:(?!\\r\\n|['"](?:[\s,)\]]|$)).)*+""", re.MULTILINE)


def hide(text: str, marker: re.Pattern[str], find: Callable[[re.Match[str]], Span | None]) -> str:
    """Hides the span that `find` gives for each marker. The search goes on after that span."""
    kept, shown_from, place = [], 0, 0
    while found := marker.search(text, place):
        place = found.end()
        if (span := find(found)) and span[0] < span[1]:
            kept.append(text[shown_from : span[0]])
            shown_from = span[1]
            place = max(place, shown_from)
    return HIDDEN.join([*kept, text[shown_from:]])


def value(text: str, start: int) -> Span:
    return quoted(text, start) or trimmed(text, start, end_of(_BARE, text, start))


def header_value(text: str, start: int) -> Span:
    return start, end_of(_HEADER_VALUE, text, start)


def quoted(text: str, start: int) -> Span | None:
    """Inside the quotes that open there. With no closing quote, to the end of the line."""
    opening = _OPENING_QUOTE.match(text, start)
    return (opening.end(), end_of(_QUOTED[opening[1]], text, opening.end())) if opening else None


def is_quoted(text: str, start: int) -> bool:
    return bool(_OPENING_QUOTE.match(text, start))


def bracketed(text: str, start: int) -> Span:
    """Inside the bracket that opens there, through any indented lines."""
    depth = 0
    for found in _IN_BRACKETS.finditer(text, start):
        depth += bool(found[1]) - bool(found[2])
        if not depth or found[3]:
            return start + 1, found.start()
    return start + 1, len(text)


def end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def line_end(text: str, start: int) -> int:
    end = text.find("\n", start)
    return len(text) if end < 0 else end


def trimmed(text: str, start: int, end: int) -> Span:
    """Without the punctuation of the sentence around it."""
    return start, max(start + len(text[start:end].rstrip("'\"`\\)]}>,;.:…")), end - 4)
