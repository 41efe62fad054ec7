"""OTLP requests made to order, and the way into a simulated bridge."""

import base64

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import (
    ExportMetricsServiceRequest,
    ExportMetricsServiceResponse,
)

from tests.support.core import START
from tests.support.recordings import records

OLDER_SCOPE = "airflow.metrics.otel_logger"
_NEWER_SCOPE = "airflow._shared.observability.metrics.otel_logger"


def nanoseconds(moment):
    """Of a moment on the simulated clock, as a real clock gives them: not round."""
    return int(START) * 10**9 + round(moment * 1e9) + 137


def _attributes(tags):
    return [{"key": key, "value": {"string_value": text}} for key, text in tags.items()]


def _metric(name, shape, point, tags, *, born=None, unit="", **data):
    point |= {"attributes": _attributes(tags), "start_time_unix_nano": 0 if born is None else nanoseconds(born)}
    return {"name": f"airflow.{name}", "unit": unit, shape: {"data_points": [point], **data}}


def counter(name, total, born=0, *, delta=False, monotonic=True, **tags):
    data = {"aggregation_temporality": 1 if delta else 2, "is_monotonic": monotonic}
    return _metric(name, "sum", {"as_double": total}, tags, born=born, **data)


def gauge(name, value, **tags):
    return _metric(name, "gauge", {"as_double": value}, tags)


def timer(name, count, total, born=0, *, unit="ms", **tags):
    point = {"count": count, "sum": total}
    return _metric(name, "histogram", point, tags, born=born, unit=unit, aggregation_temporality=2)


def request(*metrics, at=0, instance="one", service="airflow", scope=_NEWER_SCOPE):
    resource = {"service.name": service} | ({"service.instance.id": instance} if instance else {})
    message = ExportMetricsServiceRequest(
        resource_metrics=[
            {
                "resource": {"attributes": _attributes(resource)},
                "scope_metrics": [{"scope": {"name": scope}, "metrics": metrics}],
            }
        ]
    )
    for metric in message.resource_metrics[0].scope_metrics[0].metrics:
        for point in getattr(metric, metric.WhichOneof("data")).data_points:
            point.time_unix_nano = nanoseconds(at)
    return message


def post(bridge, body):
    """The body of the answer."""
    steps = bridge.core.otlp.receive(body)
    try:
        while True:
            next(steps)
    except StopIteration as done:
        return done.value[0]


def export(bridge, *metrics, **options):
    """What was dropped."""
    body = request(*metrics, at=bridge.now, **options).SerializeToString()
    return ExportMetricsServiceResponse.FromString(post(bridge, body)).partial_success


def recorded(name):
    return [(record, base64.b64decode(record["body_b64"])) for record in records(name)]


def simulate(name, bridge):
    for record, body in recorded(name):
        bridge.wait_until(record["t"])
        post(bridge, body)
