"""Why a try failed, from the end of its log. The API has no field for that."""

import re
import signal
from typing import NamedTuple

import msgspec

from airvane.model.error_text import error_line

_FAILED = "Task failed with exception"
# A person's clear or mark ends a task with SIGTERM, and with SIGKILL if it lingers.
_STOPPED_BY_REQUEST = re.compile(
    "has been externally set to|Server indicated the task shouldn't be running|Task received SIGTERM|Received SIGTERM"
)
_TEXT_ERROR = re.compile(r"^\[[^\]\n]+\] \{[^}\n]*\} (?:ERROR|CRITICAL) - ", re.MULTILINE)
_TEXT_ENTRY = re.compile(r"^\[[^\]\n]+\] \{", re.MULTILINE)
_TEXT_SIGNAL = re.compile(r"Task exited with return code -(\d+)")


class Cause(NamedTuple):
    error: str = ""
    killed: bool = False


class _Raised(msgspec.Struct):
    exc_type: str = ""
    exc_value: str = ""


class _Entry(msgspec.Struct):
    event: str = ""
    level: str = ""
    error_detail: list[_Raised] = []
    signal: int | None = None


def cause_in_text(log: str) -> Cause:
    """Of Airflow 2's log."""
    errors = [_TEXT_ENTRY.split(text, maxsplit=1)[0] for text in _TEXT_ERROR.split(log)[1:]]
    # A callback's error may follow the task's own.
    if own := [error for error in errors if error.startswith(_FAILED)]:
        return Cause(error_line(own[-1]))
    if died := _TEXT_SIGNAL.search(log):
        return _by_signal(int(died[1]), log)
    if errors:
        return Cause(error_line(errors[-1]))
    return Cause(error_line(log) if "\nTraceback (most recent call last):" in log else "")


def cause_in_json_lines(log: str) -> Cause:
    """Of Airflow 3's log."""
    errors: list[_Entry] = []
    for line in log.split("\n"):
        if '"error"' in line or '"critical"' in line:
            try:
                errors.append(msgspec.json.decode(line, type=_Entry))
            except msgspec.DecodeError:
                continue
    errors = [entry for entry in errors if entry.level in {"error", "critical"}]
    raised = [entry for entry in errors if entry.error_detail]
    if own := [entry for entry in raised if entry.event == _FAILED]:
        return _by_exception(own[-1])
    if number := next((entry.signal for entry in errors if entry.signal), None):
        return _by_signal(abs(number), log)
    if any("SIGSEGV" in entry.event for entry in errors):
        return _by_signal(signal.SIGSEGV, log)
    if raised:
        return _by_exception(raised[-1])
    return Cause(error_line(errors[-1].event) if errors else "")


def _by_exception(entry: _Entry) -> Cause:
    last = entry.error_detail[0]  # Its causes follow it.
    return Cause(error_line(f"{last.exc_type}: {last.exc_value}" if last.exc_value else last.exc_type))


def _by_signal(number: int, log: str) -> Cause:
    if _STOPPED_BY_REQUEST.search(log):
        return Cause("The task was stopped: it was cleared, marked or timed out, or its worker shut down.")
    name = next((each.name for each in signal.Signals if each == number), f"signal {number}")
    hint = ", most often for want of memory" if number == signal.SIGKILL else ""
    return Cause(f"The task's process was killed by {name}{hint}.", killed=number != signal.SIGTERM)
