"""The real bridge, with the real OpenTelemetry SDK, over HTTP and gRPC."""

import gzip
import os
import random
import signal
import subprocess
import sys
from bisect import bisect_right
from pathlib import Path

import grpc
import pytest
import requests
from google.protobuf import json_format
from opentelemetry.exporter.otlp.proto.grpc.metric_exporter import OTLPMetricExporter as GrpcExporter
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter as HttpExporter
from opentelemetry.sdk.metrics import Counter, Histogram, MeterProvider
from opentelemetry.sdk.metrics.export import AggregationTemporality, PeriodicExportingMetricReader
from opentelemetry.sdk.metrics.view import ExplicitBucketHistogramAggregation, ExponentialBucketHistogramAggregation
from opentelemetry.sdk.resources import Resource

from tests.ingest.otlp.exports import counter, recorded, request
from tests.support.bridge import Bridge, running_bridge
from tests.support.ports import free_port
from tests.support.promtool import complaints

TOKEN = {"authorization": "Bearer sesame"}
LIMIT = 100_000
EXPORT = "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export"
BOUNDS = (0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    port = free_port()
    settings = f"{{listen: {{otlp_grpc: {port}}}, write_token: sesame, limits: {{body_bytes: {LIMIT}}}}}"
    with running_bridge(tmp_path_factory.mktemp("bridge"), settings) as bridge:
        bridge.grpc = f"127.0.0.1:{port}"
        yield bridge


def put(bridge, body, **headers):
    return requests.post(f"{bridge.url}/v1/metrics", body, headers=TOKEN | headers, timeout=60)


def one_start(task_id):
    return request(counter("ti.start", 1, dag_id="etl", task_id=task_id))


@pytest.mark.parametrize("transport", ["http", "grpc"])
@pytest.mark.parametrize("temporality", ["CUMULATIVE", "DELTA"])
@pytest.mark.parametrize("buckets", ["explicit", "exponential"])
def test_the_sdk_is_understood(served, transport, temporality, buckets):
    name = f"{transport}-{temporality}-{buckets}"
    explicit = ExplicitBucketHistogramAggregation([bound * 1000 for bound in BOUNDS])
    options = {
        "headers": TOKEN,
        "timeout": 60,
        "preferred_temporality": dict.fromkeys([Counter, Histogram], AggregationTemporality[temporality]),
        "preferred_aggregation": {
            Histogram: explicit if buckets == "explicit" else ExponentialBucketHistogramAggregation()
        },
    }
    chance, waits = random.Random(1), []
    for _process in range(2):
        if transport == "http":
            exporter = HttpExporter(f"{served.url}/v1/metrics", compression=Compression.Gzip, **options)
        else:
            exporter = GrpcExporter(served.grpc, insecure=True, compression=grpc.Compression.Gzip, **options)
        reader = PeriodicExportingMetricReader(exporter, export_interval_millis=10**8)
        provider = MeterProvider([reader], Resource.create({"service.name": "airflow"}))
        meter = provider.get_meter("test")
        starts, wait = (
            meter.create_counter("airflow.ti.start"),
            meter.create_histogram("airflow.task.queued_duration", "ms"),
        )
        meter.create_gauge("airflow.pool.open_slots").set(5, {"pool_name": name})
        for middles in [(0.2, 0.7), (0.7, 20), (3.5, 200, 9000)]:  # The range widens, so buckets are merged.
            for _ in range(10):
                waits.append(chance.choice(middles) * chance.uniform(0.9, 1.1))
                starts.add(1, {"dag_id": "etl", "task_id": name})
                wait.record(waits[-1] * 1000, {"dag_id": "etl", "task_id": name, "queue": name})
            provider.force_flush(60_000)
        provider.shutdown()
    scrape = served.scrape()
    assert scrape.value("airflow_task_starts_total", task_id=name) == 60
    assert scrape.value("airflow_pool_slots", pool=name) == 5
    assert scrape.value("airflow_task_queue_wait_seconds_sum", queue=name) == pytest.approx(sum(waits))
    assert [sample.value for sample in scrape.select("airflow_task_queue_wait_seconds_bucket", queue=name)] == [
        *(bisect_right(sorted(waits), bound) for bound in BOUNDS),
        60,
    ]
    assert complaints(scrape.text) == ""


@pytest.mark.parametrize("form", ["json", "enum numbers", "leading newline", "gzip", "mislabelled"])
def test_each_form_of_body_counts(served, form):
    message = one_start(form)
    text = json_format.MessageToJson(message, use_integers_for_enums=form == "enum numbers").encode()
    body = {"leading newline": b"\n" + text, "gzip": gzip.compress(text), "mislabelled": message.SerializeToString()}
    encoding = "gzip" if form == "gzip" else "identity"
    response = put(served, body.get(form, text), **{"Content-Type": "application/json", "Content-Encoding": encoding})
    assert (response.status_code, response.content) == (200, b"" if form == "mislabelled" else b"{}")
    assert served.scrape().value("airflow_task_starts_total", task_id=form) == 1


def test_http_errors_name_their_cause(served):
    assert put(served, one_start("intruder").SerializeToString(), authorization="Bearer guess").status_code == 401
    assert put(served, gzip.compress(bytes(LIMIT + 1)), **{"Content-Encoding": "gzip"}).status_code == 413
    for body, cause in [(b"hello", "neither protobuf nor JSON"), (b'{"resourceMetrics": 1}', "resourceMetrics")]:
        response = put(served, body)
        assert (response.status_code, cause in response.text) == (400, True)
    partly = put(served, json_format.MessageToJson(request(counter("x", -1)))).json()["partialSuccess"]
    assert partly["rejectedDataPoints"] == "1"
    assert "negative count" in partly["errorMessage"]
    assert served.scrape().select("airflow_task_starts_total", task_id="intruder") == []


@pytest.mark.parametrize(
    ("body", "metadata", "code", "reason"),
    [
        (one_start("intruder").SerializeToString(), {}, "UNAUTHENTICATED", "unauthorized"),
        (bytes(LIMIT + 1), TOKEN, "RESOURCE_EXHAUSTED", "body_too_large"),
        (b"hello", TOKEN, "INVALID_ARGUMENT", "malformed"),
    ],
    ids=["token", "size", "content"],
)
def test_grpc_has_the_same_errors(served, body, metadata, code, reason):
    before = served.scrape().dropped().get(reason, 0)
    with grpc.insecure_channel(served.grpc) as channel, pytest.raises(grpc.RpcError) as error:
        channel.unary_unary(EXPORT)(
            body, metadata=list(metadata.items()), compression=grpc.Compression.Gzip, timeout=60
        )
    assert error.value.code().name == code
    served.scrape_when(lambda scrape: scrape.dropped().get(reason) == before + 1, "the drop to be counted", 20)


def test_a_recording_counts_once_across_kill_9(tmp_path):
    bodies = [body for _, body in recorded("3.4.1-otel")]
    with running_bridge(tmp_path) as bridge:
        for body in bodies[:60]:
            assert put(bridge, body).ok
        bridge.stop(signal.SIGKILL)
        bridge.start()
        for body in bodies:
            assert put(bridge, body).ok
        scrape = bridge.scrape()
    assert scrape.by("airflow_dag_runs_total", "state") == {"success": 18, "failed": 4}
    assert scrape.total("airflow_task_outcomes_total", state="success") == 26


def failed_start(folder, settings, env=None):
    bridge = Bridge(folder, settings)
    ended = subprocess.run(bridge.command, env=env, capture_output=True, text=True, timeout=120, check=False)
    bridge.close()
    assert (ended.returncode, "Traceback" in ended.stderr) == (1, False), ended.stderr
    return ended.stderr


def test_grpc_without_its_extra_says_what_to_install(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['grpc'] = None\n")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert "airvane[grpc]" in failed_start(tmp_path, f"listen: {{otlp_grpc: {free_port()}}}", env)


def test_a_second_bridge_cannot_share_the_grpc_port(served, tmp_path):
    port = served.grpc.partition(":")[2]
    assert f"cannot listen for OTLP over gRPC on {served.grpc}" in failed_start(
        tmp_path, f"listen: {{otlp_grpc: {port}}}"
    )


def test_protobuf_is_not_imported_before_a_request():
    script = (
        "import sys, airvane.commands.bridge, airvane.bridge.service; from tests.support.core import SimulatedBridge;"
        "SimulatedBridge().wait(400); print({'google.protobuf', 'grpc', 're2'} & sys.modules.keys())"
    )
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=root).strip() == "set()"
