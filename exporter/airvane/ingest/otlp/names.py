"""Which deployment and metric an OTLP point belongs to, and whether it is a legacy duplicate."""

from collections.abc import Hashable

import msgspec

from airvane.base.drops import Dropped, Reason
from airvane.catalog import METRICS
from airvane.catalog.metric import Duplicated, Effect, Metric, Type
from airvane.catalog.names import TEMPLATES, Form, Prefixes, Reading, missing_ids, read_name
from airvane.ingest.otlp.points import Instrument, Point, Shape
from airvane.settings import Settings
from airvane.settings.deployments import AIRFLOWS_PREFIX, deployment_names, otlp_services, statsd_prefixes

# Airflow 2.11 and 3.1. The first sends a gauge for only one set of tags, so the others are in legacy names alone.
_OLDER_SCOPE = "airflow.metrics.otel_logger"
_SDKS_OWN = "otel.sdk."
# Airflow 3.4's SDK keeps 2,000 sets of tags for a metric, and adds all others into one point with only this tag.
_OVERFLOW = "otel.metric.overflow"
# Airflow 2.11 cuts a name at the first length, and Airflow 3 at the second.
_CUT_AT = frozenset({63, 255})
_LEGACY_BEGINNINGS = tuple({template.before for template in TEMPLATES.values()})
_TYPE_OF_NAME = {metric.name: metric.type for metric in METRICS}


class NamedPoint(msgspec.Struct, gc=False):
    point: Point
    deployment: str
    name: str
    type: Type
    reading: Reading | None
    """None for a name outside the catalog."""


class Names:
    def __init__(self, settings: Settings) -> None:
        self._services = otlp_services(settings.deployments)
        self._unnamed = [name for name in deployment_names(settings.deployments) if name not in self._services.values()]
        self._by_prefix = Prefixes(settings)
        self._own_prefix = {name: prefix.lower() for prefix, name in statsd_prefixes(settings.deployments).items()}

    def read(self, service: str, point: Point) -> NamedPoint | None:
        """None for a point that is dropped on purpose."""
        instrument = point.instrument
        if instrument.name.startswith(_SDKS_OWN):
            return None
        deployment, name = self._split(service.lower(), instrument.name)
        types = _types(instrument)
        if _TYPE_OF_NAME.get(name) in types:
            types = (_TYPE_OF_NAME[name],)
        for type_ in types:
            if reading := read_name(deployment, name, type_, point.tags):
                if reading.metric.effect is Effect.RUN_END and _OVERFLOW in point.tags:
                    raise Dropped(Reason.SENDER_OVERFLOW)
                is_spoilt = reading.embedded and _is_cut(instrument) and not _has_ids(reading)
                return (
                    NamedPoint(point, deployment, name, type_, reading)
                    if reading.metric.family and not is_spoilt
                    else None
                )
        if _is_cut(instrument) and name.startswith(_LEGACY_BEGINNINGS):
            return None
        return NamedPoint(point, deployment, name, types[0], None)

    def _split(self, service: str, name: str) -> tuple[str, str]:
        deployment = self._services.get(service)
        if deployment is None:
            if self._services and service != AIRFLOWS_PREFIX:
                raise Dropped(Reason.UNKNOWN_DEPLOYMENT)
            deployment = self._unnamed[0] if len(self._unnamed) == 1 else self._by_prefix.split(name)[0]
            if deployment in self._services.values():
                raise Dropped(Reason.UNKNOWN_DEPLOYMENT)
        for prefix in (self._own_prefix.get(deployment), AIRFLOWS_PREFIX):
            if prefix and name.startswith(f"{prefix}."):
                return deployment, name[len(prefix) + 1 :]
        raise Dropped(Reason.UNKNOWN_DEPLOYMENT)


class ExportDuplicates:
    """OTLP always carries tags, so the modern name counts, and a legacy one only where its export has no other."""

    def __init__(self) -> None:
        self._metrics: set[Metric] = set()
        self._tagged: set[Hashable] = set()
        self._original_ids: dict[str, dict[str, str]] = {}

    def note(self, named: NamedPoint) -> None:
        reading = named.reading
        if reading is None or reading.embedded:
            return
        if reading.form is not Form.BARE:
            self._metrics.add(reading.metric)
        if named.point.instrument.scope != _OLDER_SCOPE:
            return
        if reading.form is Form.TAGGED:
            self._tagged.add(event_key(reading))
        if dag_id := reading.tags.get("dag_id"):
            self._original_ids[dag_id.lower()] = {"dag_id": dag_id}
            if task_id := reading.tags.get("task_id"):
                self._original_ids.setdefault(f"{dag_id}.{task_id}".lower(), {"dag_id": dag_id, "task_id": task_id})

    def counts(self, named: NamedPoint) -> bool:
        """It also gives a legacy name the ids that it holds, in their original case."""
        reading, instrument = named.reading, named.point.instrument
        if reading is None:
            return True
        if not reading.embedded:
            return reading.form is not Form.BARE
        if instrument.shape is Shape.GAUGE and instrument.scope == _OLDER_SCOPE:
            if "dag_id" in TEMPLATES[reading.metric].ids and not _has_ids(reading):
                reading.tags |= self._original_ids.get(reading.embedded, {})
                if not _has_ids(reading):
                    return False  # In lower case, it might be taken for another DAG.
            return event_key(reading) not in self._tagged
        return _may_come_alone(reading.metric) and reading.metric not in self._metrics


def decides_duplicates(named: NamedPoint) -> bool:
    """Whether a legacy name of the same export could count otherwise without this point."""
    metric = named.reading and named.reading.metric
    return named.point.instrument.scope == _OLDER_SCOPE or bool(metric and metric.legacy and _may_come_alone(metric))


def _may_come_alone(metric: Metric) -> bool:
    # A Collector may put the two in different requests, so the absence of one proves nothing of a timer.
    return metric.duplicated is not Duplicated.ALWAYS and metric.type is not Type.TIMER


def event_key(reading: Reading) -> str:
    """The same for a modern name and its legacy duplicate. The SDK writes names in lower case."""
    if reading.embedded and _has_ids(reading):
        reading = Reading(reading.deployment, reading.metric, Form.TAGGED, reading.tags)
    deployment, metric, ids = reading.duplicate_key()
    return f"{deployment} {metric.name} {ids.lower()}"


def _types(instrument: Instrument) -> tuple[Type, ...]:
    """What it may stand for. A name outside the catalog is taken as the first."""
    if instrument.shape is Shape.GAUGE:
        return Type.GAUGE, Type.TIMER  # Airflow 2.11 and 3.1 send a timer's last value.
    if instrument.shape is Shape.SUM:
        return (Type.COUNTER,) if instrument.monotonic else (Type.GAUGE, Type.COUNTER)
    return (Type.TIMER,)


def _is_cut(instrument: Instrument) -> bool:
    return len(instrument.name) in _CUT_AT


def _has_ids(reading: Reading) -> bool:
    return not missing_ids(reading.metric, reading.tags)
