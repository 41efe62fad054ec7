"""A log record for each document, with its fields as attributes."""

import logging
import time
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

import msgspec
import requests
from google.protobuf.message import DecodeError
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.logs import LogRecord, SeverityNumber
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.sdk.logs import ReadableLogRecord
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.util.instrumentation import InstrumentationScope

from airvane.export.events.documents import Document
from airvane.export.events.sinks.sink import SendResult, Sink, SinkError, Unacceptable
from airvane.settings.events import Otlp

_PATH = "/v1/logs"
_SEVERITIES = {"INFO": SeverityNumber.INFO, "WARNING": SeverityNumber.WARN, "ERROR": SeverityNumber.ERROR}
_DOCUMENTS_FAULT = {HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE}

logging.getLogger(OTLPLogExporter.__module__).setLevel(logging.CRITICAL)


class _Session(requests.Session):
    """Keeps the last answer, since the exporter says only whether it succeeded."""

    answer: requests.Response | Exception | None = None

    def request(self, *arguments: Any, **options: Any) -> requests.Response:  # noqa: ANN401
        try:
            # A redirect to a login page would turn the POST into a GET, and its 200 would pass for delivery.
            self.answer = response = super().request(*arguments, **{**options, "allow_redirects": False})
        except Exception as error:
            self.answer = error
            raise
        return response


class OtlpSink(Sink):
    # Encoding is slow, and the event loop shares the interpreter with it.
    batch_size = 100

    def __init__(self, otlp: Otlp) -> None:
        self._session = _Session()
        self._resource = Resource({"service.name": "airvane"})
        self._scope = InstrumentationScope("airvane.export.events")
        self._exporter = OTLPLogExporter(
            endpoint=otlp.url.removesuffix(_PATH) + _PATH,
            certificate_file=str(otlp.ca_file) if otlp.ca_file else None,
            headers={name: value.reveal() for name, value in otlp.headers.items()},
            timeout=float(otlp.timeout),
            session=self._session,
        )

    def send(self, documents: Sequence[Document]) -> SendResult:
        response = self._export(documents)
        if _succeeded(response):
            return _outcome(response, len(documents))
        reason = f"HTTP {response.status_code}: {''.join(filter(str.isprintable, response.text[:2000]))}"
        # A server that refuses even an empty batch is not judging documents.
        if response.status_code in _DOCUMENTS_FAULT and _succeeded(self._export([])):
            raise Unacceptable(reason)
        raise SinkError(reason)

    def close(self) -> None:
        self._exporter.shutdown()

    def _export(self, documents: Sequence[Document]) -> requests.Response:
        self._session.answer = None
        self._exporter.export([self._record(document) for document in documents])
        if isinstance(self._session.answer, requests.Response):
            return self._session.answer
        if self._session.answer is None:
            raise Unacceptable("it cannot be written as OTLP")
        raise SinkError(self._session.answer)

    def _record(self, document: Document) -> ReadableLogRecord:
        fields = msgspec.json.decode(document.body)
        severity = fields.pop("severity")
        record = LogRecord(
            timestamp=round(document.at * 1e6) * 1000,
            observed_timestamp=time.time_ns(),
            severity_text=severity,
            severity_number=_SEVERITIES[severity],
            body=fields.pop("message"),
            attributes=fields,
        )
        return ReadableLogRecord(record, self._resource, self._scope)


def _succeeded(response: requests.Response) -> bool:
    return HTTPStatus.OK <= response.status_code < HTTPStatus.MULTIPLE_CHOICES


def _outcome(response: requests.Response, count: int) -> SendResult:
    """A receiver says how many it refused and not which. They may not be sent again, so all are set aside."""
    if response.headers.get("Content-Type", "").startswith("text/html") and response.content:
        raise SinkError("the answer is a web page. Is the url that of an OTLP receiver?")
    try:
        partial = ExportLogsServiceResponse.FromString(response.content).partial_success
    except DecodeError:
        return SendResult()
    if not partial.rejected_log_records:
        return SendResult()
    reason = f"{partial.rejected_log_records} of its batch of {count} were refused: {partial.error_message}"
    return SendResult(rejected=dict.fromkeys(range(count), reason))
