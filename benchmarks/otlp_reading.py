"""Why the bridge splits a protobuf request itself: its longest step and its memory, beside the library's one call."""

import contextlib
import gc
import multiprocessing
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import click
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest as Request
from opentelemetry.proto.metrics.v1.metrics_pb2 import (
    Histogram,
    HistogramDataPoint,
    Metric,
    ResourceMetrics,
    ScopeMetrics,
)

from airvane.base.drops import Dropped
from airvane.ingest.otlp.requests import read_request
from airvane.settings import Settings
from benchmarks.otlp_traffic import OtlpTraffic
from benchmarks.tables import table

_LIMIT = Settings().limits.body_bytes

Reader = Callable[[bytes], Iterator[object]]


def _library(body: bytes) -> Iterator[object]:
    yield Request.FromString(body)


def _bridge(body: bytes) -> Iterator[object]:
    with contextlib.suppress(Dropped):
        yield (yield from read_request(body, _LIMIT, {}))


def _bodies() -> dict[str, bytes]:
    exports = OtlpTraffic("preset", 2000, 1, 24).first_exports()
    largest = max((Request(resource_metrics=[export]).SerializeToString() for export in exports), key=len)
    # Messages that follow one another are read as one, so a body grows by repetition.
    metric = Metric(histogram=Histogram(data_points=[HistogramDataPoint()] * 1000))
    export = ResourceMetrics(scope_metrics=[ScopeMetrics(metrics=[metric])])
    empty = Request(resource_metrics=[export]).SerializeToString()
    return {
        "The largest export of 2,000 DAGs": largest,
        "Such exports up to the limit": largest * (_LIMIT // len(largest)),
        "Empty points up to the limit": empty * (_LIMIT // len(empty)),
    }


def _peak_mebibytes() -> float:
    [kibibytes] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text(encoding="ascii"))
    return int(kibibytes) / 1024


def _measure(reader: Reader, body: bytes) -> tuple[float, float]:
    Path("/proc/self/clear_refs").write_text("5", encoding="ascii")  # The peak starts again from here.
    gc.freeze()  # As the bridge does.
    before, longest, last = _peak_mebibytes(), 0.0, time.thread_time()
    for result in reader(body):
        now = time.thread_time()
        longest, last = max(longest, now - last), now
        if result:  # To free it all at once is no step of the bridge's.
            break
    return longest * 1000, _peak_mebibytes() - before


@click.command(help=__doc__)
def main() -> None:
    columns: dict[str, dict[str, float]] = {}
    for name, body in _bodies().items():
        columns[name] = {"The body, MiB": len(body) / 2**20}
        for who, reader in {"The library": _library, "The bridge": _bridge}.items():
            with multiprocessing.get_context("spawn").Pool(1) as fresh:
                step, memory = fresh.apply(_measure, (reader, body))
            columns[name] |= {f"{who}: the longest step, ms of CPU": step, f"{who}: more memory, MiB": memory}
    click.echo(table("Body", columns))


if __name__ == "__main__":
    main()
