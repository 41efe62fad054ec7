"""An event in the form that the tracker takes, and the details that a page gives of it."""

from datetime import UTC, datetime

import msgspec

from airvane.model.error_text import error_line
from airvane.model.event import Event
from airvane.model.run import Run, TaskTry

TRY_DETAILS = ("task_id", "run_id", "try_number", "error", "excerpt", "data_interval", "run_url", "log_url")
OVERRIDE_DETAILS = ("notice_severity", "notice_summary")
"""What an `AirvaneNotifier` asks of a page."""


class Observation(msgspec.Struct, frozen=True):
    event: Event
    """Its own times stay as the sender gave them, for documents."""
    at: float
    """On the bridge's clock, as are the times of the run and the try."""
    run: Run | None = None
    task_try: TaskTry | None = None
    excerpt: str = ""
    """Of a failed try's log."""

    def details(self, *names: str) -> dict[str, str]:
        """As labels, which the rules turn into annotations."""
        event = self.event
        said = event.summary and error_line(event.summary)
        error = self.task_try.error if self.task_try else event.error and error_line(event.error)
        found = {
            "task_id": event.task_id,
            "run_id": event.run_id,
            "try_number": event.try_number and str(event.try_number),
            "error": said if event.kind == "data_check" else error,
            "excerpt": self.excerpt,
            "data_interval": interval_text(event.data_interval_start, event.data_interval_end),
            "run_url": event.run_url,
            "log_url": event.log_url,
            "notice_severity": event.severity,
            "notice_summary": said,
        }
        return {name: text for name in names if (text := found[name])}


def interval_text(start: datetime | None, end: datetime | None) -> str | None:
    if not (start and end):
        return None
    ends = dict.fromkeys(f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}" for moment in (start, end))
    return f"{' to '.join(ends)} UTC"
