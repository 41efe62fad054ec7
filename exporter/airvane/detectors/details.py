"""What a page says of an event, as labels. The rules turn them into annotations."""

from datetime import UTC

from airvane.export.events.errors import error_line
from airvane.model.event import Event

OF_A_TRY = ("task_id", "run_id", "try_number", "error", "data_interval", "run_url", "log_url")
NOTICE = ("notice_severity", "notice_summary")


def details_of(event: Event, *names: str) -> dict[str, str]:
    said = event.summary and error_line(event.summary)
    found = {
        "task_id": event.task_id,
        "run_id": event.run_id,
        "try_number": event.try_number and str(event.try_number),
        "error": said if event.kind == "data_check" else event.error and error_line(event.error),
        "data_interval": _interval(event),
        "run_url": event.run_url,
        "log_url": event.log_url,
        "notice_severity": event.severity,
        "notice_summary": said,
    }
    return {name: text for name in names if (text := found[name])}


def _interval(event: Event) -> str | None:
    start, end = event.data_interval_start, event.data_interval_end
    if not (start and end):
        return None
    ends = dict.fromkeys(f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}" for moment in (start, end))
    return f"{' to '.join(ends)} UTC"
