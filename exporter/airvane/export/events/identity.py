"""Gives each event an id, which is the same whichever source reported it."""

import hashlib
import math
from datetime import datetime

import msgspec

from airvane.model.error_text import error_line
from airvane.model.event import Event

# The sources' clocks are read a moment apart.
_SKEW = 1.0
# Nothing reports a fixed import error, so the same one after this long counts as broken again.
_IMPORT_ERROR_LASTS = 3600.0


def subject(event: Event) -> bytes:
    """What an event is about, such as one try. Those of one run start alike, so that they share pages on disk."""
    try_ = (event.task_id, None if event.map_index == -1 else event.map_index, event.iteration, event.try_number or 0)
    details: object
    match event.kind:
        case "run":  # A cleared run keeps its id and gets a new start.
            details = milliseconds(event.started_at or event.ended_at or event.at)
        case "task":
            details = try_
        case "sla_miss":
            details = (event.task_id, milliseconds(event.logical_date or event.at))
        case "import_error":
            details = (event.file, error_line(event.error or ""))
        case "audit":
            details = (event.audit_id, event.action, milliseconds(event.at))
        case _:
            details = (try_, event.check, milliseconds(event.at))
    return _digest((event.deployment, event.dag_id, event.run_id), 8) + _digest((event.kind, details), 8)


def span(event: Event) -> tuple[float, float | None]:
    """When its subject began, and by when that was over. One that begins after its own end is happening anew."""
    if event.kind == "import_error":
        return event.at.timestamp(), event.at.timestamp() + _IMPORT_ERROR_LASTS
    if event.kind != "task":
        return -math.inf, None
    began = event.started_at.timestamp() if event.started_at else -math.inf
    if event.state == "running":
        return began, None
    return began, max(began, (event.ended_at or event.at).timestamp()) + _SKEW


def event_id(about: bytes, since: int, state: str) -> str:
    return _digest((about, since, state), 16).hex()


def milliseconds(moment: datetime) -> int:
    return int(moment.replace(microsecond=0).timestamp()) * 1000 + moment.microsecond // 1000


def _digest(parts: object, size: int) -> bytes:
    return hashlib.blake2b(msgspec.json.encode(parts), digest_size=size).digest()
