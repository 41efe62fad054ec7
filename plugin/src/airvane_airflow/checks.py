"""One call in a task that says whether its data is right."""

import math
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, timezone
from typing import SupportsFloat

from airvane_airflow import current, events
from airvane_airflow.reporting import report
from airvane_airflow.safety import log, masked, never_raising

_LONGEST_NAME = 250
_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


class DataCheckFailed(Exception):
    """Raised by `check_data(..., fail_task=True)`."""


class _Absent:
    """Tells an argument that was left out from a None that a query returned."""


_ABSENT = _Absent()


@dataclass
class _Findings:
    passed: bool = True
    sentences: list[str] = field(default_factory=list)
    measured: dict[str, float] = field(default_factory=dict)

    def add(self, sentence: str, *, passed: bool, **measured: float) -> None:
        self.passed &= passed
        self.sentences.append(sentence)
        self.measured |= measured


def check_data(  # noqa: PLR0913
    name: str,
    *,
    loaded: SupportsFloat | _Absent | None = _ABSENT,
    expected: SupportsFloat | _Absent | None = _ABSENT,
    tolerance: float = 0,
    newest: date | str | _Absent | None = _ABSENT,
    max_age: timedelta | None = None,
    passed: object = _ABSENT,
    summary: str | None = None,
    fail_task: bool = False,
) -> bool:
    """Reports a check to Airvane, and returns whether it passed. All the parts that are given must hold.

    loaded, expected: rows written, and rows at the source; with no `expected`, any number but zero passes
    tolerance:        the share of `expected` by which they may differ, such as 0.01
    newest, max_age:  the time of the newest record (UTC if it has no zone), and how old it may be
    passed:           the result of a check of your own
    summary:          words to put before what was found
    fail_task:        raise `DataCheckFailed` if it fails; without this, it never raises

    A value that cannot be used fails the check, and the report says why.
    """
    findings = _Findings()
    try:
        if loaded is not _ABSENT or expected is not _ABSENT:
            _compare_rows(findings, loaded, expected, tolerance)
        if newest is not _ABSENT or max_age is not None:
            _measure_age(findings, newest, max_age)
        if passed is not _ABSENT:
            findings.passed &= bool(passed)
        elif not findings.sentences:
            findings.add("The check cannot be made: give loaded, newest or passed", passed=False)
    except Exception as error:  # noqa: BLE001
        findings.add(f"The check cannot be made: {error}", passed=False)

    sentences = [str(summary).rstrip(". "), *findings.sentences] if summary else findings.sentences
    found = ". ".join(sentences) or ("Passed" if findings.passed else "Failed")
    with never_raising("a check on data"):
        _report(str(name)[:_LONGEST_NAME], findings, found)
    if fail_task and not findings.passed:
        raise DataCheckFailed(f"{name}: {found}")
    return findings.passed


def _report(name: str, findings: _Findings, found: str) -> None:
    if findings.passed:
        log.info("The check %s passed: %s", name, found)
    else:
        log.warning("The check %s failed: %s", name, found)
    if current.task_instance is None:
        log.warning("The check %s is not reported to Airvane, since it was made outside a task's own process", name)
    elif not current.is_test_mode(current.task_instance):
        state = "success" if findings.passed else "failed"
        what = {"check": name, "state": state, "summary": masked(found), "measured": findings.measured}
        report({"kind": "data_check", "at": events.now(), **events.task_fields(current.task_instance), **what})


def _compare_rows(findings: _Findings, loaded: object, expected: object, tolerance: object) -> None:
    rows = _amount("loaded", loaded)
    if expected is _ABSENT:
        findings.add(f"Loaded {rows:,.15g} rows", passed=rows > 0, loaded=rows)
        return
    source = _amount("expected", expected)
    share = _amount("tolerance", tolerance)
    if share >= 1:
        raise ValueError(f"tolerance is a share below 1, such as 0.05 for 5%, not {tolerance!r}")
    allowed = share * source
    is_close = abs(rows - source) <= allowed or math.isclose(abs(rows - source), allowed)
    findings.add(f"Loaded {rows:,.15g} of {source:,.15g} rows", passed=is_close, loaded=rows, expected=source)


def _amount(name: str, value: object) -> float:
    if value is _ABSENT:
        raise ValueError(f"{name} is not given")
    try:
        amount = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        amount = math.nan
    # A database driver that does not know a count gives -1.
    if not 0 <= amount < math.inf:
        raise ValueError(f"{name} must be a number, zero or more, not {value!r:.60}")
    return amount


def _measure_age(findings: _Findings, newest: object, max_age: object) -> None:
    if newest is _ABSENT or not isinstance(max_age, timedelta):
        raise ValueError("give both newest and max_age, a timedelta")
    limit = max_age.total_seconds()
    if newest is None:
        findings.add("There is no record at all", passed=False, max_age_seconds=limit)
        return
    age = max(0.0, events.now().timestamp() - _moment(newest).timestamp())
    sentence = f"The newest record is {_span(age)} old, and may be {_span(limit)}"
    findings.add(sentence, passed=age <= limit, age_seconds=age, max_age_seconds=limit)


def _moment(value: object) -> datetime:
    if isinstance(value, str):
        # Python 3.10 does not read a final Z.
        value = datetime.fromisoformat(value.strip().replace("Z", "+00:00"))
    if isinstance(value, datetime):
        return value if value.tzinfo else value.replace(tzinfo=timezone.utc)
    if isinstance(value, date):
        return datetime.combine(value, time(), timezone.utc)
    raise ValueError(f"newest must be a datetime, a date or ISO 8601 text, not {value!r:.60}")


def _span(seconds: float) -> str:
    unit, size = next(((unit, size) for unit, size in _UNITS if seconds >= 2 * size), ("s", 1))
    return f"{round(seconds / size, 1):,g} {unit}"
