"""Seeded OTLP traffic: the exports of a real Airflow 3.4, with one DAG's points repeated for each DAG of a fleet."""

import itertools
import time
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest as Request
from opentelemetry.proto.metrics.v1.metrics_pb2 import Metric, ResourceMetrics

from airvane.catalog import METRICS
from benchmarks.traffic import Traffic
from tests.ingest.otlp.exports import recorded

_RECORDING, _MODEL_DAG = "3.4.1-otel", "my-hyphen-dag"
# Airflow 3.4's SDK keeps no more sets of attributes than this for a metric.
_MOST_POINTS = 2000
_MODERN_NAMES = {f"airflow.{metric.name}" for metric in METRICS}
_RUNS = "airflow.dagrun.duration.success"
_SHARE_THAT_RUNS = 0.02

Dag = tuple[str, list[str]]


class OtlpTraffic(Traffic):
    def __post_init__(self) -> None:
        super().__post_init__()
        models = [Request.FromString(body) for _, body in recorded(_RECORDING) if _MODEL_DAG.encode() in body]
        latest = {str(model.resource_metrics[0].resource): model.resource_metrics[0] for model in models}
        self._task = next(each for each in latest.values() if b"ti.finish" in each.SerializeToString())
        self._lasting_models = [each for each in latest.values() if each is not self._task]
        self._lasting: list[ResourceMetrics] = []
        for model in latest.values():
            _keep_as_with_the_preset(model)

    def of_tasks(self) -> Iterator[ResourceMetrics]:
        """What each task's process sends as it ends."""
        for dag, tasks in self._fleet:
            for task in tasks:
                self.sent["outcomes", dag] += 1
                yield self._process(self._task, [(dag, [task])])

    def first_exports(self) -> Iterator[ResourceMetrics]:
        """Of a scheduler, an API server and a DAG processor for each 2,000 DAGs, once each DAG has run."""
        self.sent.update(("runs", dag) for dag, _ in self._fleet)
        for start in range(0, self.dags, _MOST_POINTS):
            for model in self._lasting_models:
                self._lasting.append(self._process(model, self._fleet[start : start + _MOST_POINTS]))
                yield self._lasting[-1]

    def next_exports(self) -> Iterator[ResourceMetrics]:
        """The same processes send all their totals again. A few DAGs have run since."""
        for export in self._lasting:
            now = time.time_ns()
            for metric in export.scope_metrics[0].metrics:
                for point in points_of(metric):
                    point.time_unix_nano = now
                    if metric.name.endswith("_heartbeat"):
                        point.as_int += 2
                    elif metric.name == _RUNS and self._chance.random() < _SHARE_THAT_RUNS:
                        point.sum += point.sum / point.count
                        point.count += 1
                        self.sent["runs", _tags(point)["dag_id"].string_value] += 1
            yield export

    def _process(self, model: ResourceMetrics, dags: list[Dag]) -> ResourceMetrics:
        export, now = ResourceMetrics(), time.time_ns()
        export.CopyFrom(model)
        _tags(export.resource)["service.instance.id"].string_value = str(uuid.UUID(int=self._chance.getrandbits(128)))
        for metric, modelled in zip(export.scope_metrics[0].metrics, model.scope_metrics[0].metrics, strict=True):
            points = points_of(metric)
            del points[:]
            for shape in points_of(modelled):
                for ids in itertools.islice(_ids(_tags(shape), dags), _MOST_POINTS):
                    point = points.add()
                    point.CopyFrom(shape)
                    point.time_unix_nano = now
                    if point.start_time_unix_nano:
                        point.start_time_unix_nano = now - self._chance.randrange(10**10)
                    for attribute in point.attributes:
                        if attribute.key in ids:
                            attribute.value.string_value = ids[attribute.key]
        return export


def points_of(metric: Metric) -> Any:  # noqa: ANN401 - a list of one of four generated classes
    return getattr(metric, str(metric.WhichOneof("data"))).data_points


def _tags(message: Any) -> dict[str, Any]:  # noqa: ANN401
    return {attribute.key: attribute.value for attribute in message.attributes}


def _ids(tags: dict[str, Any], dags: list[Dag]) -> Iterable[dict[str, str]]:
    if "task_id" in tags:
        return ({"dag_id": dag, "task_id": task} for dag, tasks in dags for task in tasks)
    if "file_name" in tags:
        return ({"file_name": dag, "file_path": f"{dag}.py"} for dag, _ in dags)
    return ({"dag_id": dag} for dag, _ in dags) if "dag_id" in tags else [{}]


def _keep_as_with_the_preset(export: ResourceMetrics) -> None:
    """Takes out the legacy names, and the points of all but one DAG and one file."""
    metrics = export.scope_metrics[0].metrics
    for metric in list(metrics):
        points = points_of(metric)
        for point in list(points):
            tags = {key: value.string_value for key, value in _tags(point).items()}
            if tags.get("dag_id", _MODEL_DAG) != _MODEL_DAG or tags.get("file_name", "basics") != "basics":
                points.remove(point)
        if not points or metric.name not in _MODERN_NAMES:
            metrics.remove(metric)
