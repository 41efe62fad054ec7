"""Reads the chain of exceptions out of a traceback that Python printed."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_START = re.compile(r"^[ |+]*(?P<group>Exception Group )?Traceback \(most recent call last\):")
_FRAME = re.compile(r'  File "(.+)", line (\d+)(?:, in (.+))?')
# Some operators strip the indentation of each line, so that alone does not tell a frame from the exception.
_NAMED = re.compile(r"(?:[\w<>]+\.)*_?[A-Z]\w*(?::|$)|(?:\w+\.)+\w+: ")
_CAUSED, _HANDLING = "The above exception was the direct cause", "During handling of the above exception"
_FIRST_MEMBER = re.compile(r"\s*\+-\+-+ 1 -+")
_MEMBER_ENDS = re.compile(r"\s*\+-+")
_LIBRARY = re.compile(r"[/\\](?:(?:site|dist)-packages|lib[/\\]python[\d.]+)[/\\]|^<")


class Raised(NamedTuple):
    text: str
    """Its type and its message."""
    place: str = ""
    """The last frame outside the libraries, and its code."""
    is_cause: bool = False
    """The one before it in the chain was raised from it, or is its group."""


class Frame(NamedTuple):
    file: str
    line: int | str
    function: str
    code: str


def place_in(frames: Iterable[Frame]) -> str:
    own = [frame for frame in frames if not _LIBRARY.search(frame.file)]
    if not own:
        return ""
    file, line, function, code = own[-1]
    return f"{file}, line {line}" + (f", in {function}" if function else "") + (f"\n  {code}" if code else "")


def last_traceback(lines: Sequence[str], *, is_whole: bool = False) -> tuple[list[Raised], int]:
    """The outermost exception first, and the number of the line after it. `is_whole`: its message ends the lines."""
    lines = _with_first_member(lines)
    starts = [place for place, line in enumerate(lines) if _START.match(line)]
    chain, end, after = list[Raised](), len(lines), 0
    is_cause = False
    for start in reversed(starts):
        if chain:
            link = next((place for place in range(end - 1, start, -1) if lines[place].strip()), start)
            if not lines[link].startswith((_CAUSED, _HANDLING)):
                break
            is_cause, end = lines[link].startswith(_CAUSED), link
        named = next((place for place in range(start + 1, end) if _NAMED.match(lines[place])), None)
        if named is None:
            break
        if not chain:
            after = named + 1
            if not is_whole and not lines[named].rstrip().endswith(":"):
                end = after  # What follows is other output.
        text = "\n".join(lines[named:end]).strip()
        chain.append(Raised(text, place_in(_frames(lines[start + 1 : named])), is_cause))
        end = start
    return chain, after


def _frames(lines: Sequence[str]) -> Iterable[Frame]:
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if frame := _FRAME.match(line):
            yield Frame(frame[1], frame[2], frame[3] or "", following.strip() if following.startswith("    ") else "")


def _with_first_member(lines: Sequence[str]) -> Sequence[str]:
    """Rewrites a group as if it had been raised from its first member."""
    starts = [(place, found) for place, line in enumerate(lines) if (found := _START.match(line))]
    group = next((place for place, found in starts if found["group"]), None)
    members = [place for place, line in enumerate(lines) if _FIRST_MEMBER.match(line)]
    if group is None or not members or members[0] < group:
        return lines
    end = next((place for place in range(members[-1] + 1, len(lines)) if _MEMBER_ENDS.match(lines[place])), len(lines))
    header = "Traceback (most recent call last):"
    outer, inner = (
        [re.sub(r"^\s*\| ?", "", line) for line in part]
        for part in (lines[group + 1 : members[0]], lines[members[-1] + 1 : end])
    )
    return [*lines[:group], *([] if inner[:1] == [header] else [header]), *inner, _CAUSED, header, *outer]
