"""No request crashes the bridge, poisons a value or breaks a scrape."""

import contextlib
import itertools
import json
import math

import pytest
from google.protobuf import json_format
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest

from airvane.base.drops import Dropped
from airvane.catalog import METRICS
from airvane.ingest.otlp.requests import Malformed
from tests.ingest.otlp.exports import OLDER_SCOPE, counter, export, gauge, post, recorded, request, timer
from tests.support.core import SimulatedBridge
from tests.support.promtool import complaints

NAMES = st.sampled_from(
    [
        *(
            "ti.finish",
            "dagrun.duration.failed",
            "dagrun.duration.success.x",
            "task.queued_duration",
            "pool.open_slots",
        ),
        *("scheduler_heartbeat", "scheduler.scheduler_loop_duration", "executor.open_slots", "x", "x_count", ""),
    ]
) | st.sampled_from([name for each in METRICS for name in (each.name, each.legacy)])
NUMBERS = st.floats() | st.integers(0, 5).map(float)
COUNTS = st.integers(0, 4) | st.integers(0, 2**64 - 1)
TIMES = st.sampled_from([0, 1, 1_800_000_000_000_000_137, 2**64 - 1])
KEYS = st.sampled_from(["dag_id", "task_id", "state", "pool_name", "queue", "le", "deployment", "__a", ""])
VALUES = st.one_of(
    st.fixed_dictionaries({"string_value": st.text(max_size=4) | st.just("etl")}),
    st.sampled_from([{"int_value": 3}, {"bytes_value": b"\xff"}, {"double_value": math.nan}, {}]),
)
IDS = [{"key": key, "value": {"string_value": "etl"}} for key in ("dag_id", "task_id", "state", "pool_name")]
COMMON = {
    "attributes": st.lists(st.fixed_dictionaries({"key": KEYS, "value": VALUES}), max_size=4) | st.just(IDS),
    "start_time_unix_nano": TIMES,
    "time_unix_nano": TIMES,
}
BUCKETS = st.lists(COUNTS, max_size=4)
WHOLE = st.integers(-(2**31), 2**31 - 1) | st.integers(-3, 3)
TOTALS = {"count": COUNTS, "sum": NUMBERS}
SIDE = st.fixed_dictionaries({"offset": WHOLE, "bucket_counts": BUCKETS})


def data(own, **keys):
    points = st.lists(st.fixed_dictionaries(COMMON | own), min_size=1, max_size=2)
    return st.fixed_dictionaries({"data_points": points, **keys})


TEMPORALITY = {"aggregation_temporality": st.integers(0, 2)}
SHAPES = {
    "gauge": data({"as_double": NUMBERS}),
    "sum": data({"as_double": NUMBERS}, is_monotonic=st.booleans(), **TEMPORALITY),
    "summary": data(TOTALS),
    "histogram": data(
        TOTALS | {"bucket_counts": BUCKETS, "explicit_bounds": st.lists(NUMBERS, max_size=3)}, **TEMPORALITY
    ),
    "exponential_histogram": data(TOTALS | {"scale": WHOLE, "positive": SIDE, "negative": SIDE}, **TEMPORALITY),
}
METRIC = st.one_of(
    st.fixed_dictionaries({"name": NAMES.map("airflow.{}".format), "unit": st.sampled_from(["", "ms", "h"]), shape: of})
    for shape, of in SHAPES.items()
)
SCOPE = st.fixed_dictionaries(
    {"scope": st.sampled_from([{}, {"name": OLDER_SCOPE}]), "metrics": st.lists(METRIC, min_size=1, max_size=4)}
)
SAMPLE = recorded("3.4.1-otel")[0][1]
SAMPLE_JSON = json_format.MessageToJson(ExportMetricsServiceRequest.FromString(SAMPLE), indent=None).encode()


def assert_sound(bridge):
    scrape = bridge.scrape()
    assert len({(sample.name, *sample.labels.items()) for sample in scrape.samples}) == len(scrape.samples)
    for sample in scrape.samples:
        assert math.isfinite(sample.value) or (sample.name, sample.value) == ("airflow_pool_slots", math.inf), sample
        assert sample.value >= 0 or not sample.name.endswith(("_total", "_sum", "_count", "_bucket")), sample
    return scrape


def test_any_well_formed_request_leaves_a_sound_state(bridge):
    @settings(max_examples=300)
    @given(SCOPE, st.booleans())
    def send(scope, as_json):
        message = ExportMetricsServiceRequest(resource_metrics=[{"scope_metrics": [scope]}])
        post(bridge, json_format.MessageToJson(message).encode() if as_json else message.SerializeToString())
        bridge.wait(0.25)

    send()
    before = assert_sound(bridge)
    assert before.value("airvane_series") > 30
    assert "pars" not in complaints(before.text)
    bridge.restart()
    assert bridge.scrape().select("airflow_dag_runs_total") == before.select("airflow_dag_runs_total")


def test_damaged_bytes_are_read_or_dropped(bridge):
    @settings(max_examples=400)
    @given(st.sampled_from([SAMPLE, SAMPLE_JSON]), st.integers(0, 10_000), st.integers(0, 40), st.binary(max_size=6))
    def send(body, place, cut, inserted):
        place %= len(body)
        with contextlib.suppress(Malformed):
            post(bridge, body[:place] + inserted + body[place + (len(inserted) if cut % 2 else cut) :])

    send()
    assert assert_sound(bridge).dropped()["malformed"] > 50


def test_json_of_any_other_shape_is_read_or_dropped(bridge):
    keys = "resourceMetrics resource attributes scopeMetrics metrics gauge dataPoints asInt asDouble value key flags"
    anything = st.recursive(
        st.none() | st.integers() | st.floats() | st.text(max_size=2),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(keys.split()), inner, max_size=2),
        max_leaves=5,
    )

    @settings(max_examples=200)
    @given(anything, st.booleans())
    def send(odd, in_resource):
        metrics = [{"name": "airflow.x", "gauge": {"dataPoints": [odd]}}]
        of_resource = {"resource": odd} if in_resource else {"scopeMetrics": [{"metrics": metrics}]}
        with contextlib.suppress(Malformed):
            post(bridge, json.dumps({"resourceMetrics": [of_resource]}).encode())

    send()
    assert assert_sound(bridge).dropped()["malformed"] > 20


@pytest.mark.parametrize(
    ("metric", "reason"),
    [
        (counter("x", math.nan), "bad_value"),
        (counter("x", -1), "bad_value"),
        (counter("x", 1e300), "bad_value"),
        (gauge("x", math.inf), "bad_value"),
        (timer("x", 1, math.inf), "bad_value"),
        (gauge("ti.start", 1), "wrong_type"),
        (counter("ti.start", 1, dag_id="a" * 251, task_id="b"), "id_too_long"),
        (counter("ti.start", 1, dag_id="a\0", task_id="b"), "malformed"),
        (counter("callback_success", 1, result="r" * 300_000), "malformed"),
    ],
)
def test_a_bad_point_is_dropped_and_its_neighbour_counts(bridge, metric, reason):
    assert export(bridge, metric, counter("scheduler_heartbeat", 2)).rejected_data_points == 1
    scrape = bridge.scrape()
    assert scrape.dropped() == {reason: 1}
    assert scrape.value("airflow_heartbeats_total") == 2
    assert "airflow_custom" not in scrape.text


@pytest.mark.parametrize("body", [b"\n\0" * 500, b'{"resourceMetrics": [' + b"{}," * 500 + b"{}]}"])
def test_a_small_body_of_very_many_parts_is_dropped(body):
    bridge = SimulatedBridge("limits: {body_bytes: 2000}")
    with pytest.raises(Dropped):
        post(bridge, body)
    assert bridge.scrape().dropped() == {"body_too_large": 1}
    bridge.close()


def test_a_large_request_is_read_and_counted_in_small_steps(bridge):
    body = request(*(counter("ti.start", 1, dag_id="etl", task_id=f"t{n}") for n in range(1000))).SerializeToString()
    sizes = [bridge.core.store.size for _ in bridge.core.otlp.receive(body)]
    assert sizes.count(sizes[0]) > 1000
    assert max(after - before for before, after in itertools.pairwise(sizes)) < 100
    assert bridge.scrape().total("airflow_task_starts_total") == 1000
