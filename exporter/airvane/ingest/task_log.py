"""Why a try failed, from the end of its log: Airflow 2's text or Airflow 3's JSON lines, by the API or the plugin."""

import re
import signal
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from operator import attrgetter

import msgspec

from airvane.model.error_text import error_line
from airvane.model.root_cause import Cause, root_cause
from airvane.model.tracebacks import Frame, Raised, last_traceback, place_in

_FAILED = "Task failed with exception"
_OF_A_CALLBACK = re.compile(r"callback|listener|\bemail\b", re.IGNORECASE)
# A person's clear or mark ends a task with SIGTERM, and with SIGKILL if it lingers.
_STOPPED_BY_REQUEST = re.compile(
    "has been externally set to|Server indicated the task shouldn't be running|Task received SIGTERM|Received SIGTERM"
)
_TEXT_SIGNAL = re.compile(r"Task exited with return code -(\d+)")
# Any `log_format` that has the time, and then the level, before the message.
_TEXT_ENTRY = re.compile(
    r"\[?[\d-]{10}[T, ]{1,2}\d\d:\d\d.{0,160}?\b(DEBUG|INFO|WARNING|ERROR|CRITICAL)\b(?: - ?|[\]:]* ?)"
)
_COMMAND_STARTS = re.compile(r"Running command:|Output:$")
_MOST_LINES = 1000


class _Frame(msgspec.Struct):
    filename: str = ""
    lineno: int | None = None
    name: str = ""
    line: str | None = None


class _Raised(msgspec.Struct):
    exc_type: str = ""
    exc_value: str = ""
    is_cause: bool = False
    frames: list[_Frame] = []
    exceptions: list[list[_Raised]] = []
    """The chain of each member of a group."""


class _JsonLine(msgspec.Struct):
    event: str = ""
    level: str = ""
    logger: str = ""
    error_detail: list[_Raised] | None = None
    signal: int | None = None


_decode = msgspec.json.Decoder(_JsonLine).decode


@dataclass
class _Entry:
    lines: list[str]
    is_error: bool = False
    raised: list[Raised] = field(default_factory=list)
    signal: int | None = None
    is_stderr: bool = False

    def chain(self) -> list[Raised]:
        return self.raised or last_traceback(self.lines, is_whole=True)[0]


def cause_in_log(log: str, exception: str | None = None) -> Cause:
    """`exception` is the task's own, as the plugin saw it. Airflow may not have logged it yet."""
    entries = _entries(log)
    errors = [(place, each) for place, each in enumerate(entries) if each.is_error]
    for place, entry in reversed(errors):
        if entry.lines[0].startswith(_FAILED) and (chain := entry.chain()):
            return root_cause(chain, _output([*entries[:place], *_late_output(entries[place + 1 :])]))
    if exception:
        return root_cause([Raised(exception)], _output(entries))
    if number := _signal(log, [each for _, each in errors]):
        return _by_signal(number, log)
    # A callback's error may follow the task's own.
    errors = [(place, each) for place, each in errors if not _OF_A_CALLBACK.search(each.lines[0])] or errors
    for place, entry in reversed(errors or list(enumerate(entries))):
        if chain := entry.chain():
            return root_cause(chain, _output(entries[:place]))
    return Cause(error_line("\n".join(errors[-1][1].lines)) if errors else "")


def _entries(log: str) -> list[_Entry]:
    entries: list[_Entry] = []
    for line in log.split("\n")[-_MOST_LINES:]:
        if line.startswith('{"') and (entry := _json_entry(line)):
            entries.append(entry)
        elif start := _TEXT_ENTRY.match(line):
            entries.append(_Entry([line[start.end() :]], start[1] in {"ERROR", "CRITICAL"}))
        elif entries:
            entries[-1].lines.append(line)
        else:
            entries.append(_Entry([line]))
    return entries


def _json_entry(line: str) -> _Entry | None:
    try:
        read = _decode(line)
    except msgspec.DecodeError:
        return None
    raised, is_stderr = list(_chain(read.error_detail or [])), read.logger == "task.stderr"
    return _Entry(read.event.split("\n"), read.level in {"error", "critical"}, raised, read.signal, is_stderr)


def _chain(detail: list[_Raised], *, in_group: bool = False) -> Iterator[Raised]:
    for place, each in enumerate(detail):
        frames = (Frame(f.filename, f.lineno or 0, f.name, (f.line or "").strip()) for f in each.frames)
        text = f"{each.exc_type}: {each.exc_value}" if each.exc_value else each.exc_type
        yield Raised(text, place_in(frames), each.is_cause or (in_group and not place))
        if each.exceptions:
            yield from _chain(each.exceptions[0], in_group=True)
            return


def _output(entries: list[_Entry]) -> list[str]:
    """Without Airflow's own lines from before the task's code ran."""
    output, is_preparing = list[str](), False
    for entry in entries:
        first = entry.lines[0]
        if _COMMAND_STARTS.match(first) or (is_preparing and first.startswith("::endgroup::")):
            output, is_preparing = [], False
        else:
            is_preparing = is_preparing or first.startswith("::group::Pre")
            output += (*entry.lines, *(each.text for each in entry.raised))
    return output


def _late_output(after_the_failure: list[_Entry]) -> Iterator[_Entry]:
    """Airflow 3's supervisor dates a child's last words when it reads them, which may be after the task has failed."""
    entries = (each for each in after_the_failure if not each.lines[0].startswith("::"))
    return takewhile(attrgetter("is_stderr"), entries)


def _signal(log: str, errors: list[_Entry]) -> int | None:
    if died := _TEXT_SIGNAL.search(log):
        return int(died[1])
    if number := next((entry.signal for entry in errors if entry.signal), None):
        return abs(number)
    return signal.SIGSEGV if any("SIGSEGV" in entry.lines[0] for entry in errors) else None


def _by_signal(number: int, log: str) -> Cause:
    if _STOPPED_BY_REQUEST.search(log):
        return Cause("The task was stopped: it was cleared, marked or timed out, or its worker shut down.")
    name = next((each.name for each in signal.Signals if each == number), f"signal {number}")
    hint = ", most often for want of memory" if number == signal.SIGKILL else ""
    return Cause(f"The task's process was killed by {name}{hint}.", killed=number != signal.SIGTERM)
