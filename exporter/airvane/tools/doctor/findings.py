"""What a check found, and how it is shown."""

import enum
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import click

from airvane.base.printable import printable
from airvane.base.words import counted

_WIDTH = 100
_MARGIN = " " * 10


class Level(enum.Enum):
    OK = "ok", "green"
    NOTE = "note", "cyan"
    WARNING = "warning", "yellow"
    BROKEN = "BROKEN", "red"


@dataclass(frozen=True)
class DoctorFinding:
    level: Level
    text: str
    fix: str = ""
    """Each line after the first is something to paste."""
    may_pass: bool = False
    """Something has only just started, and a few more seconds may settle it."""


@dataclass(frozen=True)
class Hop:
    title: str
    findings: Sequence[DoctorFinding]


def ok(text: str) -> DoctorFinding:
    return DoctorFinding(Level.OK, text)


def note(text: str, fix: str = "", *, may_pass: bool = False) -> DoctorFinding:
    return DoctorFinding(Level.NOTE, text, fix, may_pass)


def warning(text: str, fix: str, *, may_pass: bool = False) -> DoctorFinding:
    return DoctorFinding(Level.WARNING, text, fix, may_pass)


def broken(text: str, fix: str, *, may_pass: bool = False) -> DoctorFinding:
    return DoctorFinding(Level.BROKEN, text, fix, may_pass)


def is_broken(findings: Iterable[DoctorFinding]) -> bool:
    return any(finding.level is Level.BROKEN for finding in findings)


def text_of(hops: Sequence[Hop], cannot_fire: dict[str, list[str]]) -> str:
    lines = []
    for hop in hops:
        lines.append(click.style(printable(hop.title), bold=True))
        for finding in hop.findings:
            lines += _lines(finding)
    if cannot_fire:
        lines += ["", click.style("Alerts that cannot fire here", bold=True)]
    for why, alerts in cannot_fire.items():
        lines += [*_wrapped(f"{why}:", "  ", "  "), *_wrapped(", ".join(alerts), "    ", "    ")]
    return "\n".join([*lines, "", _verdict(hops)])


def _lines(finding: DoctorFinding) -> list[str]:
    word, colour = finding.level.value
    first, *rest = _wrapped(finding.text, _MARGIN, _MARGIN)
    lines = [click.style(f"  {word:<8}", fg=colour) + first.lstrip(), *rest]
    if finding.fix:
        advice, *to_paste = finding.fix.split("\n")
        lines += _wrapped(advice, f"{_MARGIN}{'Tip' if finding.level is Level.NOTE else 'Fix'}: ", _MARGIN + " " * 5)
        lines += [f"{_MARGIN}       {printable(line)}" for line in to_paste]
    return lines


def _verdict(hops: Sequence[Hop]) -> str:
    warnings = sum(finding.level is Level.WARNING for hop in hops for finding in hop.findings)
    if titles := [hop.title.partition(" (")[0] for hop in hops if is_broken(hop.findings)]:
        start = " Start with the first: the others may follow from it." if len(titles) > 1 else ""
        return click.style(printable(f"Broken: {', '.join(titles)}."), fg="red", bold=True) + start
    healthy = f"Healthy, with {counted(warnings, 'warning')}." if warnings else "Healthy."
    return click.style(healthy, fg="green", bold=True) + " To see a page arrive, run `airvane test-page`."


def _wrapped(text: str, first: str, others: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        _WIDTH,
        initial_indent=first,
        subsequent_indent=others,
        break_long_words=False,
        break_on_hyphens=False,
    )
