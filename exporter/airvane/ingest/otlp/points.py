"""OTLP's data points, in one plain shape whatever their type and encoding."""

import enum
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
from opentelemetry.proto.common.v1.common_pb2 import KeyValue
from opentelemetry.proto.metrics.v1 import metrics_pb2
from opentelemetry.proto.resource.v1.resource_pb2 import Resource

from airvane.base.drops import Dropped, Reason

Parse = Callable[[Any, Any], Any]
"""`parse(encoded, message_class)`"""
Settled = dict[int, dict[int, int]]
"""For each `Export.mark`, the `Point.mark` and the start of each point that need not be read again."""


class PointEncoding(NamedTuple):
    parse: Parse
    encode_time: Callable[[int], bytes]


# Each is read in one step, which must stay short.
_LARGEST_PART = 256 * 1024
_MOST_ATTRIBUTES = 256
_MOST_BUCKETS = 2048
_LARGEST_EXPONENT = 200
_SCALARS = frozenset({"string_value", "bool_value", "int_value", "double_value"})


class Shape(enum.Enum):
    """The value is the field's number in a `Metric`."""

    GAUGE = 5
    SUM = 7
    HISTOGRAM = 9
    EXPONENTIAL_HISTOGRAM = 10
    SUMMARY = 11


_MESSAGES = {
    Shape.GAUGE: metrics_pb2.NumberDataPoint,
    Shape.SUM: metrics_pb2.NumberDataPoint,
    Shape.HISTOGRAM: metrics_pb2.HistogramDataPoint,
    Shape.EXPONENTIAL_HISTOGRAM: metrics_pb2.ExponentialHistogramDataPoint,
    Shape.SUMMARY: metrics_pb2.SummaryDataPoint,
}


class Instrument(NamedTuple):
    scope: str
    name: str
    unit: str
    shape: Shape
    delta: bool
    monotonic: bool
    parse: Parse


class Point(msgspec.Struct, gc=False):
    """There may be very many, and the garbage collector would stop everything to walk them."""

    instrument: Instrument
    tags: dict[str, str]
    start: int
    time: int
    """Both in nanoseconds, on the sender's clock."""
    value: float
    """A number, or the sum of a histogram."""
    samples: int
    encoded: bytes
    mark: int
    """A hash of its instrument's name, and of all its bytes but those of its time. Zero if it must always be read."""

    def spread(self) -> Iterator[tuple[float, int]]:
        """The middle of each bucket, and its count. Few histograms need it, so it is read only when asked for."""
        shape = self.instrument.shape
        message = self.instrument.parse(self.encoded, _MESSAGES[shape])
        if shape is Shape.HISTOGRAM:
            edges = [0.0, *message.explicit_bounds[:_MOST_BUCKETS]]
            middles = [(low + high) / 2 for low, high in itertools.pairwise([*edges, edges[-1] * 1.5])]
            yield from zip(middles, message.bucket_counts, strict=False)
        elif shape is Shape.EXPONENTIAL_HISTOGRAM:
            yield 0.0, message.zero_count + sum(message.negative.bucket_counts[:_MOST_BUCKETS])
            step = 2.0 ** -max(message.scale, -_LARGEST_EXPONENT)
            for index, count in enumerate(message.positive.bucket_counts[:_MOST_BUCKETS], message.positive.offset):
                if count:
                    yield 2.0 ** min((index + 0.5) * step, _LARGEST_EXPONENT), count


@dataclass(slots=True)
class Export:
    """What one process sent at one time."""

    resource: dict[str, str]
    mark: int
    """A hash of the resource's bytes."""
    points: list[Point] = field(default_factory=list)
    oversized: int = 0
    settled: int = 0
    """Both count points that were left unread."""
    oldest_settled: int = 0
    """The earliest of their starts."""


class Exports:
    """Gathers the exports of one request."""

    def __init__(self, encoding: PointEncoding, most_points: int, settled: Settled) -> None:
        self.all: list[Export] = []
        self._parse, self._encode_time = encoding
        self._settled = settled
        self._room = most_points

    def begin(self, resource: bytes | memoryview) -> None:
        self._take_room()
        if len(resource) > _LARGEST_PART:
            raise Dropped(Reason.BODY_TOO_LARGE)
        self.all.append(Export(_tags(self._parse(resource, Resource).attributes), hash(bytes(resource))))

    def add(self, instrument: Instrument, points: Iterable[Any]) -> Iterator[None]:
        """Yields often. The first point is always read: it shows the instrument, and the time that the others share."""
        export, time = self.all[-1], b""
        settled = self._settled.get(export.mark, {})
        for encoded in points:
            self._take_room()
            yield
            if len(encoded) > _LARGEST_PART:
                export.oversized += 1
                continue
            whole = bytes(encoded)
            timeless = whole.replace(time, b"", 1)
            mark = hash((instrument.name, timeless)) if len(timeless) < len(whole) else 0
            if start := settled.get(mark):
                export.settled += 1
                export.oldest_settled = min(export.oldest_settled or start, start)
                continue
            message = self._parse(whole, _MESSAGES[instrument.shape])
            if len(message.attributes) > _MOST_ATTRIBUTES:
                export.oversized += 1
            elif not message.flags & metrics_pb2.DATA_POINT_FLAGS_NO_RECORDED_VALUE_MASK:
                times = message.start_time_unix_nano, message.time_unix_nano
                numbers = _numbers(instrument.shape, message)
                export.points.append(Point(instrument, _tags(message.attributes), *times, *numbers, whole, mark))
                time = time or (self._encode_time(times[1]) if times[1] else b"")

    def _take_room(self) -> None:
        self._room -= 1
        if self._room < 0:
            raise Dropped(Reason.BODY_TOO_LARGE)


def _numbers(shape: Shape, message: Any) -> tuple[float, int]:  # noqa: ANN401 - one of four generated classes
    if shape is Shape.GAUGE or shape is Shape.SUM:
        which = message.WhichOneof("value")
        return float(getattr(message, which)) if which else math.nan, 0
    has_sum = shape is Shape.SUMMARY or not message.count or message.HasField("sum")
    return message.sum if has_sum else math.nan, message.count


def _tags(attributes: Iterable[KeyValue]) -> dict[str, str]:
    tags = {}
    for attribute in itertools.islice(attributes, _MOST_ATTRIBUTES):
        value = attribute.value
        if text := value.string_value:
            tags[attribute.key] = text
        elif (which := value.WhichOneof("value")) in _SCALARS:
            tags[attribute.key] = str(getattr(value, which))
    return tags
