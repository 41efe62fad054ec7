"""An OTLP request, in protobuf or JSON, read a data point at a time so that a large one holds nothing else up."""

import re
from collections.abc import Generator, Iterator
from typing import Any

import msgspec
from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceResponse
from opentelemetry.proto.metrics.v1.metrics_pb2 import AGGREGATION_TEMPORALITY_DELTA

from airvane.base.drops import Dropped, Reason
from airvane.ingest.otlp.points import Export, Exports, Instrument, PointEncoding, Settled, Shape

_JSON_OBJECT = re.compile(rb"\s{0,256}\{")
# A real point, member of a JSON object or protobuf field takes more of a body than this. They bound the memory used.
_BYTES_A_POINT = 64
_BYTES_A_MEMBER = 12
_BYTES_A_FIELD = 32
_SPARE_FIELDS = 1024
_LONGEST_NAME = 4096
_COPIED_BELOW = 2048

_VARINT, _LENGTH = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}
_MORE = 0x80
_SHAPES = {shape.value: shape for shape in Shape}


class Malformed(Exception):
    pass


def read_request(body: bytes, body_limit: int, settled: Settled) -> Generator[None, None, tuple[list[Export], bool]]:
    """Yields often. Returns the exports, and whether they came as JSON. Airflow 2.11 calls its protobuf JSON."""
    most_points = body_limit // _BYTES_A_POINT
    may_be_json = _JSON_OBJECT.match(body)
    if not may_be_json or body.startswith(b"\n"):  # So does protobuf, and its next byte is a length.
        exports = Exports(_PROTOBUF, most_points, settled)
        try:
            yield from _read_protobuf(memoryview(body), exports)
        except DecodeError, IndexError, TypeError, ValueError:
            if not may_be_json:
                raise Malformed("The body is neither protobuf nor JSON of an ExportMetricsServiceRequest.") from None
        else:
            return exports.all, False
    if body.count(b",") > body_limit // _BYTES_A_MEMBER:
        raise Dropped(Reason.BODY_TOO_LARGE)
    exports = Exports(_JSON, most_points, settled)
    try:
        yield from _read_json(body, exports)
    except (msgspec.DecodeError, json_format.ParseError, RecursionError, UnicodeError) as error:
        raise Malformed(f"The body is not the JSON of an ExportMetricsServiceRequest: {error!s:.300}") from None
    return exports.all, True


def response(rejected: int, why: str, *, as_json: bool) -> bytes:
    message = ExportMetricsServiceResponse()
    if rejected:
        message.partial_success.rejected_data_points = rejected
        message.partial_success.error_message = why
    return json_format.MessageToJson(message, indent=None).encode() if as_json else message.SerializeToString()


def _read_protobuf(body: memoryview, exports: Exports) -> Iterator[None]:
    """Only splits the body. The library parses each resource and each point.

    The library would parse a whole body in one call, during which no thread empties StatsD's socket. That takes 24 ms
    for an export of 2,000 DAGs, and 1.9 s and 846 MiB for 16 MiB of empty points. Splitting them takes steps of at most
    0.8 ms and 3 ms, and 60 MiB. `python -m benchmarks.otlp_reading` measures both.
    """
    for of_resource in (yield from _fields(body)).get(1, ()):
        parts = yield from _fields(of_resource)
        exports.begin(_last(parts, 1))
        for of_scope in parts.get(2, ()):
            scope_parts = yield from _fields(of_scope)
            scope = _text(_last((yield from _fields(_last(scope_parts, 1))), 1))
            for metric in scope_parts.get(2, ()):
                yield from _read_metric(scope, (yield from _fields(metric)), exports)


def _read_metric(scope: str, metric: dict[int, list[Any]], exports: Exports) -> Iterator[None]:
    for number in metric.keys() & _SHAPES.keys():
        data = yield from _fields(_last(metric, number))
        instrument = Instrument(
            scope,
            name=_text(_last(metric, 1)),
            unit=_text(_last(metric, 3)),
            shape=_SHAPES[number],
            delta=_last(data, 2) == AGGREGATION_TEMPORALITY_DELTA,
            monotonic=bool(_last(data, 3)),
            parse=_from_protobuf,
        )
        yield from exports.add(instrument, data.get(1, ()))


def _fields(message: memoryview) -> Generator[None, None, dict[int, list[Any]]]:
    """The values of each field: numbers, and views of nested messages and texts."""
    fields: dict[int, list[Any]] = {}
    place, end, room = 0, len(message), len(message) // _BYTES_A_FIELD + _SPARE_FIELDS
    yield
    while place < end:
        tag, place = _varint(message, place)
        wire_type = tag & 7
        if wire_type in _FIXED_BYTES:
            place += _FIXED_BYTES[wire_type]
        elif wire_type in {_VARINT, _LENGTH} and room:
            number, place = _varint(message, place)
            part = message[place : place + number]
            # The garbage collector walks views, but not bytes.
            value = (bytes(part) if number < _COPIED_BELOW else part) if wire_type else number
            fields.setdefault(tag >> 3, []).append(value)
            place += number if wire_type else 0
            room -= 1
        else:
            raise ValueError
        yield
    if place > end:
        raise ValueError
    return fields


def _varint(message: memoryview, place: int) -> tuple[int, int]:
    value = message[place]
    if value < _MORE:
        return value, place + 1
    value -= _MORE
    for length in range(1, 10):
        byte = message[place + length]
        value |= (byte & ~_MORE) << 7 * length
        if byte < _MORE:
            return value, place + length + 1
    raise ValueError


def _last(fields: dict[int, list[Any]], number: int) -> Any:  # noqa: ANN401
    return fields[number][-1] if number in fields else b""


def _text(encoded: memoryview) -> str:
    return str(encoded[:_LONGEST_NAME], "utf-8", "replace")


def _from_protobuf(encoded: memoryview, kind: type[Message]) -> Message:
    return kind.FromString(bytes(encoded))


_PROTOBUF = PointEncoding(_from_protobuf, lambda time: time.to_bytes(8, "little"))


class _Json(msgspec.Struct, rename="camel", frozen=True, gc=False):
    pass


class _Data(_Json, frozen=True):
    data_points: tuple[msgspec.Raw, ...] = ()
    aggregation_temporality: int | str = 0
    is_monotonic: bool = False


class _Metric(_Json, frozen=True):
    name: str = ""
    unit: str = ""
    gauge: _Data | None = None
    sum: _Data | None = None
    histogram: _Data | None = None
    exponential_histogram: _Data | None = None
    summary: _Data | None = None


class _Scope(_Json, frozen=True):
    name: str = ""


class _OfScope(_Json, frozen=True):
    scope: _Scope | None = None
    metrics: tuple[_Metric, ...] = ()


class _OfResource(_Json, frozen=True):
    resource: msgspec.Raw = msgspec.Raw(b"{}")
    scope_metrics: tuple[_OfScope, ...] = ()


class _Request(_Json, frozen=True):
    resource_metrics: tuple[_OfResource, ...] = ()


_DELTA_IN_JSON = {AGGREGATION_TEMPORALITY_DELTA, "AGGREGATION_TEMPORALITY_DELTA"}


def _read_json(body: bytes, exports: Exports) -> Iterator[None]:
    request = msgspec.json.decode(body, type=_Request)
    if not request.resource_metrics and b'"resource_metrics"' in body:
        raise msgspec.DecodeError("its keys must be in lowerCamelCase, such as resourceMetrics")
    for of_resource in request.resource_metrics:
        exports.begin(memoryview(of_resource.resource))
        for of_scope in of_resource.scope_metrics:
            yield
            for metric in of_scope.metrics:
                yield
                yield from _read_json_metric(of_scope.scope.name if of_scope.scope else "", metric, exports)
        yield


def _read_json_metric(scope: str, metric: _Metric, exports: Exports) -> Iterator[None]:
    for shape in Shape:
        if data := getattr(metric, shape.name.lower()):
            delta = data.aggregation_temporality in _DELTA_IN_JSON
            name = metric.name[:_LONGEST_NAME]
            instrument = Instrument(scope, name, metric.unit, shape, delta, data.is_monotonic, _from_json)
            yield from exports.add(instrument, data.data_points)


def _from_json(encoded: memoryview, kind: type[Message]) -> Message:
    return json_format.Parse(bytes(encoded), kind(), ignore_unknown_fields=True)


_JSON = PointEncoding(_from_json, lambda time: b"%d" % time)
