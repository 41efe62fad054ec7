"""Turns an event into the document that every destination gets."""

import functools
import logging
from datetime import UTC
from typing import Any, NamedTuple

import msgspec

from airvane.export.events.lookup import Lookup
from airvane.export.events.once import Passed
from airvane.model.error_text import redacted
from airvane.model.event import Event
from airvane.settings.events import Events
from airvane.settings.fields import BUILT_IN, TIMESTAMP, field_name

MARKERS = {
    ("run", "failed"): "AIRFLOW_DAG_FAILED",
    ("task", "failed"): "AIRFLOW_TASK_FAILED",
    ("sla_miss", None): "AIRFLOW_SLA_MISSED",
    ("deadline_miss", None): "AIRFLOW_SLA_MISSED",
    ("data_check", "failed"): "AIRFLOW_DATA_CHECK_FAILED",
    ("import_error", None): "AIRFLOW_IMPORT_ERROR",
}
# No message quotes an error or a user, so that dropping those fields removes them.
_MESSAGES = {
    "run": "DAG {dag_id}: run {run_id} {state}",
    "task": "DAG {dag_id}: task {task_id} {state} in run {run_id}",
    "sla_miss": "DAG {dag_id}: task {task_id} missed its SLA",
    "deadline_miss": "DAG {dag_id}: run {run_id} missed its deadline",
    "import_error": "A DAG file failed to import",
    "audit": "Audit log: {action}",
    "data_check": "DAG {dag_id}: check {check} {state}",
}
_VERBS = {
    "running": "started",
    "success": "succeeded",
    "retrying": "failed and will retry",
    "skipped": "was skipped",
    "upstream_failed": "was stopped by a failure upstream",
}
_WARNINGS = {"retrying", "upstream_failed"}
_CACHED_DAGS = 4096

_log = logging.getLogger(__name__)
_encode = msgspec.json.Encoder(enc_hook=str).encode


class Document(NamedTuple):
    id: str
    key: str
    at: float
    is_revision: bool
    body: bytes


class Documents:
    def __init__(self, settings: Events, lookup: Lookup, admitted: set[str]) -> None:
        self.admitted = admitted
        """Names that DAG authors chose. Each is a field in an index's mapping for ever, so they are limited."""
        self._settings = settings
        self._lookup = lookup
        self._reserved = BUILT_IN | set(settings.rename.values()) - set(settings.rename)
        self._asked_for = {"team", "impact", *settings.required, *settings.rename, *settings.drop, *lookup.columns}
        self._has_warned = False
        self._added = functools.lru_cache(_CACHED_DAGS)(self._added_fields)

    def make(self, passed: Passed) -> Document:
        event, settings = redacted(passed.report.event), self._settings
        own = msgspec.to_builtins(event)
        del own["at"]
        own.pop("severity", None)
        own.pop("host", None)
        if event.measured:
            named = ((field_name(name), value) for name, value in event.measured.items())
            own["measured"] = {name: value for name, value in named if name and self._admits(f"measured.{name}")}
        fields: dict[str, Any] = {
            "id": passed.id,
            TIMESTAMP: event.at.astimezone(UTC),
            **_headline(event),
            **own,
            "source": event.source,
            **self._added(event.deployment, event.dag_id, event.tags, passed.report.team, passed.report.impact),
        }
        if event.dag_id and (missing := [name for name in settings.required if fields.get(name) in (None, "")]):
            fields["missing_fields"] = missing
        if settings.rename or settings.drop:
            fields = {settings.name_of(old): each for old, each in fields.items() if old not in settings.drop}
        key = event.dag_id or event.deployment
        return Document(passed.id, key, event.at.timestamp(), passed.is_revision, _encode(fields))

    def _added_fields(
        self, deployment: str, dag_id: str | None, tags: tuple[str, ...], team: str | None, impact: str | None
    ) -> dict[str, object]:
        fields: dict[str, object] = {
            **{name: value for name, value in (("team", team), ("impact", impact)) if value},
            **(self._lookup.fields(deployment, dag_id) if dag_id else {}),
        }
        for name, values in _tag_values(tags).items():
            if name not in self._reserved and self._admits(name):
                fields[name] = values[0] if len(values) == 1 else values
        return {name: value for name, value in fields.items() if name not in self._reserved}

    def _admits(self, name: str) -> bool:
        if name in self.admitted or name in self._asked_for:
            return True
        if len(self.admitted) < self._settings.tag_fields:
            self.admitted.add(name)
            return True
        if not self._has_warned:
            self._has_warned = True
            _log.warning("events.tag_fields is reached, so %r and other new names do not become fields.", name)
        return False


def _headline(event: Event) -> dict[str, str]:
    state = event.state or ""
    message = _MESSAGES[event.kind].format(
        state=_VERBS.get(state, state),
        dag_id=event.dag_id,
        run_id=event.run_id or "?",
        task_id=event.task_id or "?",
        action=event.action,
        check=event.check,
    )
    if marker := MARKERS.get((event.kind, state)) or MARKERS.get((event.kind, None)):
        return {"severity": "ERROR", "marker": marker, "message": message}
    return {"severity": "WARNING" if state in _WARNINGS else "INFO", "message": message}


def _tag_values(tags: tuple[str, ...]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for tag in sorted(tags):
        key, _, value = tag.partition(":")
        name, is_address, value = field_name(key), value.startswith("//"), value.strip()
        if name and value and not is_address and value not in values.setdefault(name, []):
            values[name].append(value)
    return values
