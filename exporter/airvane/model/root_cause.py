"""The line that says why a task failed, from its exception and from what it printed before that."""

import functools
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from airvane.base.printable import printable
from airvane.base.redaction import redact, redact_start, shorten, without_colours
from airvane.model.error_text import LONGEST_LINE
from airvane.model.tracebacks import Raised, last_traceback

_OUTPUT_SEARCHED = 200
_LONGEST_READ = 1000
_EXCERPT_LINES, _EXCERPT_WIDTH = 4, 120

# It says that a command, a job or a trigger failed, and leaves the reason to the output.
_ONLY_AN_OUTCOME = re.compile(
    r"""Trigger\ failure|^[\w.]+:\ (?:Cannot\ execute|error\ running\ cmd)|last\ \d+\ logs
    | check\ the\ \w*\ ?(?:logs|events)
    | (?:non-?zero|(?:exit|return|error)[\ _]?(?:code|status)|exited\ with|returned\ a\ failure
        | \b(?:command|container|job|pod|process|script|step|task|application|batch|run)\b.{0,120}
          \b(?:failed|failure|did\ not\ succeed)\b
      )(?:\W++\w++){0,4}\W*+$  # More words would be a reason.
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ADDS_NOTHING = re.compile(
    r"\[SQL:|\[parameters:|\(Background on|For (?:more|further) information|LINE \d+:|\^|remote_pod:|HTTP response head"
)
_POD_REASON = re.compile(r"""['"]?reason['"]?: ['"]?(OOMKilled|Evicted|DeadlineExceeded|ErrImagePull|\w+BackOff)\b""")
_POD_REASONS = {"OOMKilled": "A container ran out of memory (OOMKilled)"}
_HTTP_STATUS = re.compile(r"Exception: [45]\d\d:")
_OBJECT = re.compile(r"<[\w.]+ object at 0x[0-9a-f]+>[:,]? ?")
_PACKAGE = re.compile(r"^(?:[a-z_]\w*\.)+(?=[A-Z]\w+(?::|$))(?!Error\b)")

# A container's name, and a time, with which a program or its operator begins each line.
_LINE_START = re.compile(
    r"^(?:\[(?![A-Z]+\])[a-z][\w-]*\] ?)?(?:\[?(?:[\d/-]{8,10}[ T])?\d\d:\d\d:\d\d[\d.,:+Z]*\]? {1,2})?"
)
_JAVA_FRAME = re.compile(r"\s*(?:at \S+\(|\.\.\. \d+ )")
_NOT_OUTPUT = re.compile(
    r"""\s*(?:$|::(?:end)?group::|Tmp\ dir|Exporting\ env|Executing\ cmd|\++\ |(?:Command|Process|Task)\ exited\ with
    | (?:Deleting|Skipping\ deleting|Building)\ pod|Pod\ \S+\ (?:has|returned))""",
    re.VERBOSE,
)
# It has the words of an error, but only counts errors or points to them.
_A_SUMMARY = re.compile(
    r"""\b(?:0|no|without)\ (?:errors?|fail)|(?:error|fail)\w*[=:]\ ?0\b|PASS=\d|Completed\ with\ \d
    | ^\d+\ of\ \d+\ [A-Z]|see\ (?:previous|above|the\ log)|^make\S*:\ \*\*\*|^\W*(?-i:WARN|INFO|DEBUG|NOTICE)
    | ^Execution\ halted|^npm\ (?:ERR!|error)\ (?:A\ complete|code|errno|path|command)|compiled\ code\ at""",
    re.IGNORECASE | re.VERBOSE,
)
_OF_DBT = r"(?:Database|Compilation|Runtime|Parsing) Error\b|Failure in test"
_AN_ERROR = re.compile(
    r"""(?:\b|(?-i:(?=E)))(?:error|fatal|critical)\b|denied|refused|not\ found|no\ such|no\ space|timed\ out|\bkilled\b
    | out\ of\ memory|segmentation|\bcannot\b|\bcould\ not|\bunable\ to|does\ not\ exist|^curl:\ \(""",
    re.IGNORECASE | re.VERBOSE,
)
# The surest kind of line first. Among lines of one kind, the last is nearest to the failure.
_KINDS = (
    re.compile(r"^\W*Caused by: \S|^: [\w.]+(?:Error|Exception)"),
    re.compile(rf"{_OF_DBT}|^\W*Exception in thread"),
    re.compile(r"\w(?:Error|Exception)(?: \[\w+\])?: \S|^panic: |^Error in |\b(?:ORA|SP2)-\d{4}"),
    re.compile(r"\S: (?:fatal )?error: "),  # How compilers and many tools word what stops them.
    _AN_ERROR,
    re.compile(r"\b(?:fail|invalid|missing|unexpected|abort|expired|mismatch|exceed)", re.IGNORECASE),
)
_GOES_ON = re.compile(rf"{_OF_DBT}|:\s*$")


class Cause(NamedTuple):
    error: str = ""
    killed: bool = False
    excerpt: str = ""
    """A few lines of the log. Like the error, it is redacted."""


def is_only_an_outcome(error: str) -> bool:
    return _is_outcome(error[:_LONGEST_READ].partition("\n")[0])


@functools.lru_cache(maxsize=1024)  # Each failing DAG asks every second.
def _is_outcome(line: str) -> bool:
    return bool(_ONLY_AN_OUTCOME.search(line))


def root_cause(chain: Sequence[Raised], output: Sequence[str]) -> Cause:
    """`chain` has the task's exception first, and `output` is what the task printed before it."""
    outer = chain[0].text
    if (reason := _POD_REASON.search(outer)) and is_only_an_outcome(outer):
        said = _POD_REASONS.get(reason[1], f"The pod failed: {reason[1]}")
        return Cause(f"{said}.", excerpt=_last_output(output))
    if all(is_only_an_outcome(each.text) for each in chain):
        later_lines = outer.splitlines()[1:] if "remote_pod" not in outer else []
        if found := _in_output([*output, *later_lines], outer):
            return found
    # Airflow's HTTP hook logs the server's answer, and raises only its status.
    if _HTTP_STATUS.search(outer) and (answer := _in_answer(_bare(output))):
        return Cause(_line(f"{_of_chain(chain[-1:])} {answer}", LONGEST_LINE), excerpt=_last_output(output))
    return Cause(_of_chain(chain), excerpt=_place_of(chain))


def _in_answer(lines: Sequence[str]) -> str:
    starts = [place for place, line in enumerate(lines) if line.startswith("HTTP error: ")]
    return " ".join(itertools.filterfalse(_NOT_OUTPUT.match, lines[starts[-1] + 1 :])) if starts else ""


def _last_output(output: Sequence[str]) -> str:
    lines = [line for line in _bare(output) if not _NOT_OUTPUT.match(line)]
    return _excerpt(lines, len(lines))


def _of_chain(chain: Sequence[Raised]) -> str:
    """The innermost exception often lacks the host or the file, which an outer one names."""
    telling = [each for each in chain if not is_only_an_outcome(each.text)] or chain
    outer, inner = telling[0], telling[-1]
    message = inner.text.partition(": ")[2].strip().partition("\n")[0]
    if inner is outer or message in outer.text:
        return _line(outer.text, LONGEST_LINE)
    # An exception that was merely being handled may have been expected.
    first, link, second = (inner, "raised as", outer) if telling[1].is_cause else (outer, "while handling", inner)
    room = LONGEST_LINE - len(f" ({link} )")
    start = _line(first.text, room - min(len(_line(second.text, room)), room // 3))
    return f"{start} ({link} {_line(second.text, room - len(start))})"


def _in_output(output: Sequence[str], outcome: str) -> Cause | None:
    lines = _bare(output)
    chain, end = last_traceback(lines)
    lines = [line for line in lines[end if chain else 0 :] if not _NOT_OUTPUT.match(line)]
    # After a Python traceback, a Java one or another program's error may go deeper.
    for kind in _KINDS[: 1 if chain and not is_only_an_outcome(chain[0].text) else None]:
        for place in reversed(range(len(lines))):
            if kind.search(lines[place]) and not _is_summary(lines[place]):
                return _around(lines, place, with_earlier=kind is _AN_ERROR)
    if chain:
        return Cause(_of_chain(chain), excerpt=_place_of(chain))
    if lines:
        # No line looks like an error, so the last one is only offered.
        said = f"{_line(outcome.partition('\n')[0], LONGEST_LINE // 2)} Its last output: "
        return Cause(said + _line(lines[-1], LONGEST_LINE - len(said)), excerpt=_excerpt(lines, len(lines)))
    return None


def _around(lines: Sequence[str], place: int, *, with_earlier: bool) -> Cause:
    """A script's own complaint often follows that of the program which it ran."""
    start, end = place, place + (3 if _GOES_ON.search(lines[place]) else 1)
    if with_earlier and place and _AN_ERROR.search(lines[place - 1]) and not _is_summary(lines[place - 1]):
        start -= 1
    rest = itertools.takewhile(lambda line: not _is_summary(line), lines[start + 1 : end])
    said = "\n".join([lines[start].strip().removeprefix("Caused by").removeprefix(": "), *rest])
    return Cause(_line(said, LONGEST_LINE), excerpt=_excerpt(lines, max(end, place + 2)))


def _is_summary(line: str) -> bool:
    return bool(_A_SUMMARY.search(line)) or is_only_an_outcome(line)


def _bare(output: Sequence[str]) -> list[str]:
    lines = itertools.filterfalse(_JAVA_FRAME.match, reversed(output))
    last = [_LINE_START.sub("", without_colours(line)) for line in itertools.islice(lines, _OUTPUT_SEARCHED)]
    # Half a secret would not be recognised, so a line is cut between words.
    return [line if len(line) <= _LONGEST_READ else line[:_LONGEST_READ].rpartition(" ")[0] for line in last[::-1]]


def _line(text: str, longest: int) -> str:
    """A long message has its subject at the start and its reason at the end."""
    first, *rest = redact_start(text.strip(), _LONGEST_READ).splitlines() or [""]
    later = itertools.takewhile(lambda line: not _ADDS_NOTHING.match(line.strip()), rest)
    first = _OBJECT.sub("", _PACKAGE.sub("", " ".join(printable(first).split())))
    # Joining may bring a name and its value together.
    line = redact(" ".join(printable(" ".join([first, *later])).split()))
    if len(line) <= longest:
        return line
    line = line if len(first) < longest // 2 or not rest else first
    return line if len(line) <= longest else shorten(line, longest - longest // 3) + line[-(longest // 3) :]


def _place_of(chain: Sequence[Raised]) -> str:
    """What Python code printed is left out: it is seldom the cause, and may be data."""
    raised = next((each for each in reversed(chain) if each.place), chain[0])
    lines = [*raised.place.splitlines(), _PACKAGE.sub("", raised.text.strip().partition("\n")[0])]
    return _excerpt(_bare(lines), len(lines)) if raised.place else ""


def _excerpt(lines: Sequence[str], end: int) -> str:
    """More is redacted than is shown, since the line before may be what marks a secret."""
    read = "\n".join(lines[:end][-2 * _EXCERPT_LINES :])
    shown = [printable(line).rstrip() for line in redact(read).splitlines() if line.strip()][-_EXCERPT_LINES:]
    return "\n".join(shorten(line, _EXCERPT_WIDTH) for line in shown)
