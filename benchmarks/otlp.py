"""What OTLP costs the real bridge: CPU, memory, and how long its event loop is held."""

import gzip
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import grpc
import requests
from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest as Request
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2_grpc import MetricsServiceStub
from opentelemetry.proto.metrics.v1.metrics_pb2 import ResourceMetrics

from benchmarks.otlp_traffic import OtlpTraffic, points_of
from benchmarks.sizing import own_total
from benchmarks.subjects import AIRVANE, Subject, running
from benchmarks.tables import table
from tests.support.ports import free_port

Send = Callable[[Request], object]

_TASKS_ALONE = 400
_TASKS_A_BATCH = 1600  # A Collector's batch has 8,192 points.
_REPEATS = 3


@contextmanager
def _sending(way: str, bridge: Subject, grpc_port: int) -> Iterator[Send]:
    with grpc.insecure_channel(f"127.0.0.1:{grpc_port}") as channel, requests.Session() as session:

        def post(body: bytes, **headers: str) -> None:
            session.post(f"{bridge.url}/v1/metrics", body, headers=headers, timeout=300).raise_for_status()

        ways: dict[str, Send] = {
            "protobuf": lambda request: post(request.SerializeToString()),
            "gzip": lambda request: post(gzip.compress(request.SerializeToString(), 1), **{"Content-Encoding": "gzip"}),
            "json": lambda request: post(MessageToJson(request, indent=None, use_integers_for_enums=True).encode()),
            "grpc": MetricsServiceStub(channel).Export,  # type: ignore[no-untyped-call]
        }
        yield ways[way]


def _measure(way: str, traffic: OtlpTraffic) -> Iterator[tuple[str, float]]:
    with TemporaryDirectory() as folder, running(AIRVANE) as bridge:
        steps, settings, port = Path(folder, "steps"), Path(folder, "airvane.yml"), free_port()
        settings.write_text(f"listen: {{otlp_grpc: {port}}}" if way == "grpc" else "", encoding="utf-8")
        bridge.command[2:] = ["benchmarks.steps", str(steps), *bridge.command[3:], f"--config={settings}"]
        bridge.crash_and_restart()
        with _sending(way, bridge, port) as send:

            def cpu_a_point(exports: Iterable[ResourceMetrics], at_once: int = 1) -> float:
                before, points, exports = bridge.cpu_seconds(), 0, iter(exports)
                while batch := list(itertools.islice(exports, at_once)):
                    send(Request(resource_metrics=batch))
                    points += sum(len(points_of(each)) for export in batch for each in export.scope_metrics[0].metrics)
                return (bridge.cpu_seconds() - before) / points * 1e6

            steps.write_bytes(b"")  # What came before is the start.
            tasks = traffic.of_tasks()
            cpu_a_point([next(tasks)])  # It loads the libraries.
            yield "A point of a task, in a request of its own, µs", cpu_a_point(itertools.islice(tasks, _TASKS_ALONE))
            yield "A point of a task, in a Collector's batch, µs", cpu_a_point(tasks, _TASKS_A_BATCH)
            yield "A point of a scheduler or server, at first sight, µs", cpu_a_point(traffic.first_exports())
            yield "The same point, a second time, µs", cpu_a_point(traffic.next_exports())
            before = bridge.cpu_seconds()
            repeats = itertools.chain.from_iterable(traffic.next_exports() for _ in range(_REPEATS))
            yield "Each time after that, µs", cpu_a_point(repeats)
            yield "Those, each 10 s, as % of a core", (bridge.cpu_seconds() - before) / _REPEATS * 10
        yield "The longest step, ms", max(map(float, steps.read_text(encoding="ascii").split())) * 1000
        bridge.check_totals(traffic.sent)
        if own_total(bridge.url, "airvane_dropped_total", tier="fast"):
            raise click.ClickException("some points were dropped, so the speed means nothing")
        yield "Peak memory, MiB", bridge.peak_mebibytes()


@click.command(help=__doc__)
@click.option("--dags", "sizes", multiple=True, default=(50, 3000, 30_000), show_default=True)
@click.option("--way", "ways", multiple=True, type=click.Choice(["protobuf", "gzip", "json", "grpc"]))
@click.option("--seed", default=1, show_default=True)
@click.option("--id-length", default=24, show_default=True)
def main(sizes: tuple[int, ...], ways: tuple[str, ...], seed: int, id_length: int) -> None:
    columns = {
        f"{dags:,}, {way}": dict(_measure(way, OtlpTraffic("preset", dags, seed, id_length)))
        for way in ways or ["protobuf"]
        for dags in sizes
    }
    click.echo(table("DAGs", columns))


if __name__ == "__main__":
    main()
