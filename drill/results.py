"""The table of docs/drill.md."""

import fcntl
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from drill.script import Drill
from drill.trial import ReceivedPage, Trial
from reference.writing import table

_HEADING = ("Drill", "What happens", "Notifications, and how soon", "Resolved after", "Result")
_TABLE = re.compile(r"(?<=<!-- generated: results -->\n).*?(?=<!-- end -->)", re.DOTALL)


def record(page: Path, drills: Sequence[Drill], trials: Iterable[Trial]) -> None:
    """A drill that was not played keeps its row."""
    played = {trial.name: trial for trial in trials}
    with page.open("r+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        text = file.read()
        before = {
            cells[0]: cells[2:]
            for cells in (row[2:-2].split(" | ") for row in re.findall(r"^\|.*", text, re.MULTILINE))
        }
        rows = []
        for drill in drills:
            name = f"`{drill.name}`"
            cells = _cells(played[drill.name]) if drill.name in played else before.get(name, ["", "", "Not run"])
            rows.append([name, drill.what, *cells])
        file.seek(0)
        file.truncate()
        file.write(_TABLE.sub(lambda _: table(_HEADING, rows), text))


def _cells(trial: Trial) -> list[str]:
    sent = [f"`{page.notification.labels['alertname']}` {page.after:.0f} s" for page in trial.pages]
    result = f"**Failed**: {'; '.join(trial.faults)}" if trial.faults else "Passed"
    cells = [", ".join(sent) or trial.note, ", ".join(filter(None, map(_resolution, trial.pages))), result]
    return [" ".join(cell.replace("|", "/").split()) for cell in cells]


def _resolution(page: ReceivedPage) -> str:
    return "" if page.resolved_after is None else f"{page.resolved_after:.0f} s"
