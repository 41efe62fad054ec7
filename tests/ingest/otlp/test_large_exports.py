"""A scheduler with many DAGs sends each one's totals again and again, and past 2,000 leaves out their ids."""

import random
from contextlib import closing

import pytest
from google.protobuf.json_format import MessageToJson
from opentelemetry.exporter.otlp.proto.common.metrics_encoder import encode_metrics
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.resources import Resource

from airvane.ingest.otlp import points as otlp_points
from tests.ingest.otlp.exports import counter, post, request, timer
from tests.support.core import SimulatedBridge

DAGS = [f"dag_{number}" for number in range(6)]


def by_metric(metrics, at, instance="one"):
    """A request in which those of one name are the points of one metric."""
    message, firsts = request(*metrics, at=at, instance=instance), {}
    listed = message.resource_metrics[0].scope_metrics[0].metrics
    for metric in list(listed):
        if (first := firsts.setdefault(metric.name, metric)) is not metric:
            shape = first.WhichOneof("data")
            getattr(first, shape).data_points.extend(getattr(metric, shape).data_points)
            listed.remove(metric)
    return message


def send(bridge, metrics, *, as_json=False, instance="one"):
    message = by_metric(metrics, bridge.now, instance)
    post(bridge, MessageToJson(message).encode() if as_json else message.SerializeToString())


def runs(counts):
    return [timer("dagrun.duration.success", n, n * 500, DAGS.index(dag), dag_id=dag) for dag, n in counts.items()]


def counted(bridge):
    return bridge.scrape().by("airflow_dag_runs_total", "dag_id", state="success")


@pytest.mark.parametrize("as_json", [False, True])
def test_a_total_that_stands_still_is_not_read_again_until_it_moves(bridge, monkeypatch, as_json):
    counts, read, point = dict.fromkeys(DAGS, 1), [], otlp_points.Point
    monkeypatch.setattr(otlp_points, "Point", lambda *parts: read.append(parts[1]["dag_id"]) or point(*parts))
    for counts["dag_3"] in (1, 1, 2):
        bridge.wait(10)
        read.clear()
        send(bridge, runs(counts), as_json=as_json)
    assert read == ["dag_0", "dag_3"]
    assert counted(bridge) == counts
    assert bridge.scrape().value("airvane_otlp_points_total") == 3 * len(DAGS)


@pytest.mark.slow
def test_totals_that_stand_still_for_hours_count_once_when_they_move(bridge):
    counts, chance = dict.fromkeys(DAGS, 1), random.Random(1)
    for step in range(150):
        bridge.wait(60)
        counts[chance.choice(DAGS if step > 140 else DAGS[:3])] += chance.randrange(2)
        send(bridge, runs(dict(chance.sample(list(counts.items()), len(counts)))))
        assert counted(bridge) == counts


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_to_skip_totals_changes_nothing_though_a_collector_splits_the_exports(seed):
    def shown(*, skips):
        chance, counts = random.Random(seed), {}
        with closing(SimulatedBridge()) as bridge:
            for _ in range(60):
                bridge.wait(chance.choice([10, 10, 60, 400]))
                key = chance.choice(["success", "failed"]), chance.choice(DAGS)
                count, born = counts.get(key, (0, bridge.now - chance.random()))
                counts[key] = count + 1, born
                points = [
                    timer(f"dagrun.duration.{state}", count, count * 500, born, dag_id=dag)
                    for (state, dag), (count, born) in chance.sample(list(counts.items()), len(counts))
                ]
                cut = chance.randrange(len(points))
                for part in filter(None, (points[:cut], points[cut:])):
                    post(bridge, by_metric(part, bridge.now).SerializeToString())
                    if not skips:
                        bridge.core.otlp._receiver.settled.clear()  # noqa: SLF001
                yield [sample for sample in bridge.scrape().samples if sample.name.startswith("airflow_")]

    assert list(shown(skips=True)) == list(shown(skips=False))


def test_the_same_total_with_no_start_is_new_after_a_fall(bridge):
    for total in (5, 5, 5, 2, 5):
        bridge.wait(10)
        send(bridge, [counter("ti.start", total, born=None, dag_id=dag, task_id="load") for dag in DAGS])
    assert bridge.scrape().by("airflow_task_starts_total", "dag_id") == dict.fromkeys(DAGS, 10)


def test_the_same_outcome_from_another_process_is_new(bridge):
    outcomes = [counter("ti.finish", 1, n, dag_id=dag, task_id="load", state="failed") for n, dag in enumerate(DAGS)]
    for instance in "aaab":
        bridge.wait(10)
        send(bridge, outcomes, instance=instance)
    assert bridge.scrape().by("airflow_task_outcomes_total", "dag_id") == dict.fromkeys(DAGS, 2)


def test_streams_take_no_room_from_series(bridge):
    bridge.reload("limits: {series: 100}")
    for number in range(200):
        send(bridge, [counter("ti.start", 1, number, dag_id="orders", task_id="load")], instance=f"task {number}")
    series = bridge.scrape().value("airvane_series")
    bridge.restart()
    assert bridge.scrape().value("airvane_series") == series

    send(bridge, [counter("ti.start", 1, 0, dag_id="orders", task_id="check")])

    assert bridge.scrape().by("airflow_task_starts_total", "task_id") == {"load": 200, "check": 1}
    bridge.skip_days(800)
    assert bridge.scrape().value("airvane_series") == sum(
        len(table.slots) for table in bridge.core.store.tables.values()
    )


def test_runs_whose_ids_the_real_sdk_leaves_out_are_counted_as_lost(bridge):
    reader = InMemoryMetricReader()
    provider = MeterProvider([reader], Resource({"service.name": "airflow"}), shutdown_on_exit=False)
    durations = provider.get_meter("airflow").create_histogram("airflow.dagrun.duration.success", "ms")
    for dags, lost in [(2000, {}), (2001, {"sender_overflow": 1})]:
        for number in range(dags):
            durations.record(500, {"dag_id": f"dag_{number}"})
        post(bridge, encode_metrics(reader.get_metrics_data()).SerializeToString())
        assert bridge.scrape().dropped() == lost
    assert len(counted(bridge)) == 2000
