"""Reads a posted batch one event at a time, so that a bad one loses no other and a large batch stalls nothing."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from datetime import MAXYEAR, MINYEAR, UTC, datetime

import msgspec

from airvane.base.drops import Reason
from airvane.model.event import Event
from airvane.settings.deployments import Deployment, deployment_names, statsd_prefixes

_LARGEST_EVENT = 256 * 1024
_EARLIEST, _LATEST = datetime(1971, 1, 1, tzinfo=UTC), datetime(2500, 1, 1, tzinfo=UTC)
_NEEDS = {
    "run": ("dag_id", "run_id", "state"),
    "task": ("dag_id", "run_id", "task_id", "state"),
    "sla_miss": ("dag_id",),
    "deadline_miss": ("dag_id",),
    "import_error": ("file",),
    "audit": ("action",),
    "data_check": ("dag_id", "check", "state"),
    "notice": ("dag_id", "about"),
}
_OPENING = re.compile(r"\s*\[\s*(\]\s*\Z)?")
_AFTER_ITEM = re.compile(r"\s*(?:,\s*|(\]\s*\Z))")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# Python writes NaN into JSON. It counts as absent, as null does.
_DECODER = json.JSONDecoder(
    parse_constant=lambda _: None,
    parse_float=lambda text: number if math.isfinite(number := float(text)) else None,
    object_hook=lambda given: (
        {name: value for name, value in given.items() if value is not None} if None in given.values() else given
    ),
)


class NotABatch(Exception):
    pass


class BadEvent(msgspec.Struct):
    reason: Reason
    cause: str


class BatchReader:
    def __init__(self, deployments: Mapping[str, Deployment], id_characters: int) -> None:
        self._names = deployment_names(deployments)
        self._by_prefix = statsd_prefixes(deployments)
        self._id_characters = id_characters

    def read(self, body: bytes) -> Iterator[Event | BadEvent]:
        text = body.decode("utf-8-sig", errors="replace")
        gap = _OPENING.match(text)
        if not gap:
            raise NotABatch("it does not start with `[`")
        while not gap[1]:
            start = gap.end()
            try:
                value, end = _DECODER.raw_decode(text, start)
            except (ValueError, RecursionError) as error:
                raise NotABatch(str(error)) from None
            if end - start > _LARGEST_EVENT:
                yield BadEvent(Reason.BODY_TOO_LARGE, f"an event is at most {_LARGEST_EVENT} characters long")
            elif _SURROGATE.search(text, start, end):  # Half a pair, as in a file's name, cannot be written as UTF-8.
                yield self._event(json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace")))
            else:
                yield self._event(value)
            if not (gap := _AFTER_ITEM.match(text, end)):
                raise NotABatch(f"expected `,` or a last `]` at character {end}")

    def _event(self, value: object) -> Event | BadEvent:
        try:
            event = msgspec.convert(value, Event)
        except msgspec.ValidationError as error:
            return BadEvent(Reason.MALFORMED, str(error))
        if missing := [name for name in _NEEDS[event.kind] if not getattr(event, name)]:
            return BadEvent(Reason.MALFORMED, f"an event of kind {event.kind} needs {' and '.join(missing)}")
        if not _EARLIEST <= event.at <= _LATEST:
            return BadEvent(Reason.BAD_VALUE, f"`at` is not between {_EARLIEST.year} and {_LATEST.year}")
        for name, given in msgspec.structs.asdict(event).items():
            if isinstance(given, datetime) and given.year in {MINYEAR, MAXYEAR}:  # In UTC it may be no date at all.
                return BadEvent(Reason.BAD_VALUE, f"`{name}` is in the year {given.year}")
        for name in ("dag_id", "run_id", "task_id", "check"):
            if len(getattr(event, name) or "") > self._id_characters:
                return BadEvent(Reason.ID_TOO_LONG, f"{name} is longer than limits.id_characters")
        if event.map_index == -1:
            event.map_index = None
        return self._placed(event)

    def _placed(self, event: Event) -> Event | BadEvent:
        if event.deployment:
            lacking = f"is called {event.deployment[: self._id_characters]!r}"
        elif event.statsd_prefix is not None:
            lacking = f"has the statsd_prefix {event.statsd_prefix[: self._id_characters]!r}"
            event.deployment = self._by_prefix.get(event.statsd_prefix, "")
        else:
            lacking = "is named by the event, and there are several"
            event.deployment = next(iter(self._names)) if len(self._names) == 1 else ""
        if event.deployment not in self._names:
            return BadEvent(Reason.UNKNOWN_DEPLOYMENT, f"no deployment in airvane.yml {lacking}")
        event.statsd_prefix = None
        return event
