"""What Elasticsearch and OpenSearch share: the index template, and bulk writes."""

import abc
import logging
import re
import time
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import msgspec

from airvane.export.events.documents import Document
from airvane.export.events.sinks.sink import SendResult, Sink, SinkError, Unacceptable
from airvane.settings.events import Events, Search
from airvane.settings.fields import TIMESTAMP

ANSWER_FIELDS = "errors,items.*.status,items.*.error"

_KEYWORD = {"type": "keyword", "ignore_above": 1024}
_DATES = (TIMESTAMP, "logical_date", "data_interval_start", "data_interval_end", "queued_at", "started_at", "ended_at")
_TYPES: dict[str, Mapping[str, object]] = {
    **{name: {"type": "date"} for name in _DATES},
    **{name: {"type": "long"} for name in ("map_index", "iteration", "try_number", "audit_id")},
    **{name: {"type": "text", "fields": {"keyword": _KEYWORD}} for name in ("message", "error", "summary")},
    "duration": {"type": "double"},
    "killed": {"type": "boolean"},
}
# Any other error, such as a closed index or a missing pipeline, is the cluster's to mend, and the document waits.
_DOCUMENTS_FAULT = re.compile(
    r"mapper_parsing|document_parsing|strict_dynamic_mapping|immense term|Limit of total fields|mapper \["
)
_PRIORITY = 200

_log = logging.getLogger(__name__)


class Status(Exception):
    def __init__(self, code: int, body: object) -> None:
        error = body.get("error", body) if isinstance(body, dict) else body
        super().__init__(f"HTTP {code}: {_reason(error)}")
        self.code = code


class SearchSink(Sink):
    def __init__(self, search: Search, settings: Events) -> None:
        self._index = search.index
        self._template = index_template(search.index, settings) if search.template else None
        self._has_template = False

    @abc.abstractmethod
    def put_template(self, name: str, template: dict[str, Any]) -> None:
        """Raises `Status` if the server answers with an error."""

    @abc.abstractmethod
    def bulk(self, lines: bytes) -> Mapping[str, Any]:
        """Raises `Status` if the server answers with an error."""

    def send(self, documents: Sequence[Document]) -> SendResult:
        # After any failure the server may be a new one.
        had_template, self._has_template = self._has_template, False
        lines = []
        for document in documents:
            action = {"index": {"_index": time.strftime(self._index, time.gmtime(document.at)), "_id": document.id}}
            lines += [msgspec.json.encode(action), document.body]
        try:
            if not had_template:
                self._install_template()
            answer = self.bulk(b"\n".join(lines) + b"\n")
        except Status as status:
            raise (Unacceptable if status.code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE else SinkError)(status) from None
        if not isinstance(answer, Mapping) or len(answer.get("items", ())) != len(documents):
            raise SinkError("the answer is not that of a bulk write. Is the url that of the cluster?")
        self._has_template = True
        outcome = SendResult()
        for place, item in enumerate(answer["items"]):
            if error := item["index"].get("error"):
                reason = _reason(error)
                is_final = item["index"]["status"] == HTTPStatus.BAD_REQUEST and _DOCUMENTS_FAULT.search(reason)
                (outcome.rejected if is_final else outcome.postponed)[place] = reason
        return outcome

    def _install_template(self) -> None:
        if self._template is None:
            return
        try:
            self.put_template(self._index.partition("%")[0].rstrip("-_."), self._template)
        except Status as status:
            if status.code not in {HTTPStatus.FORBIDDEN, HTTPStatus.BAD_REQUEST}:
                raise SinkError(status) from None
            _log.warning("The index template was refused (HTTP %d), so the cluster's own mapping holds.", status.code)


def index_template(index: str, settings: Events) -> dict[str, Any]:
    start, has_date, _ = index.partition("%")
    measured = settings.name_of("measured")
    return {
        "index_patterns": [f"{start}*" if has_date else start],
        # Templates whose patterns overlap must differ in priority. The narrower one wins.
        "priority": _PRIORITY + len(start),
        "template": {
            "mappings": {
                "date_detection": False,
                "dynamic_templates": [
                    {"measured": {"path_match": f"{measured}.*", "mapping": {"type": "double"}}},
                    {"text": {"match_mapping_type": "string", "mapping": _KEYWORD}},
                ],
                "properties": {
                    settings.name_of(name): kind for name, kind in _TYPES.items() if name not in settings.drop
                },
            }
        },
    }


def _reason(error: object) -> str:
    if not isinstance(error, dict):
        return str(error)
    cause = f" ({_reason(error['caused_by'])})" if "caused_by" in error else ""
    return f"{error.get('type')}: {error.get('reason')}{cause}"
