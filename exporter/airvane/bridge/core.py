"""The bridge without its sockets: input goes in, time passes, and a scrape comes out."""

import functools
from collections.abc import Collection, Iterator
from typing import Protocol

import msgspec

from airvane import catalog
from airvane.base.drops import Drops
from airvane.base.families import Derived, Family, Kind, label_text, labels_in
from airvane.bridge.diagnosis import Diagnosis
from airvane.bridge.events import Events
from airvane.bridge.otlp import Otlp
from airvane.bridge.own_metrics import OwnMetrics
from airvane.bridge.part import Part
from airvane.bridge.polling import Polling
from airvane.bridge.symptoms import Symptoms
from airvane.catalog.metric import Effect
from airvane.detectors.queues import Capacity
from airvane.export.exposition import render
from airvane.ingest.custom import CustomNames
from airvane.ingest.gauges import QUIET_AFTER, Gauges
from airvane.ingest.ids import Ids
from airvane.ingest.samples import SampleWriter
from airvane.ingest.statsd.datagrams import Packets
from airvane.ingest.statsd.receiver import StatsdReceiver
from airvane.ingest.totals import Totals
from airvane.model.event import Event
from airvane.settings import Settings
from airvane.settings.deployments import deployment_names
from airvane.storage.store import Store
from airvane.tracking.components import DAG_PROCESSOR, Components
from airvane.tracking.dags import Dags

THRESHOLD = Family(
    "airvane_threshold",
    Kind.GAUGE,
    "Each threshold in force, for rules. Durations are seconds.",
    ("threshold",),
    fast=True,
)


class Beside(Protocol):
    """Reads the same StatsD packets, and adds series of its own to the bulk of a scrape."""

    def feed(self, packets: Packets) -> None: ...

    def render(self) -> Iterator[bytes]: ...


class Core:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store = store
        self.clock = store.clock
        self.drops = Drops(store.clock)
        self.dags = Dags(store)
        self.components = Components(store)
        self.gauges = Gauges(store)
        self.capacity = Capacity(store, self.components, self.gauges)
        self.writer = SampleWriter(store, self.dags, self.components, self.gauges, self.capacity)
        self.totals = Totals(store, self.dags, self.writer)
        self.ids = Ids(self.dags, self.components)
        self.custom = CustomNames(store)
        self.statsd = StatsdReceiver(store, self.writer, self.ids, self.custom, self.drops)
        self.own = OwnMetrics(store, self.statsd, self.drops)
        self.mapped: Beside | None = None
        self.otlp = Otlp(self)
        self.symptoms = Symptoms(self)
        self.polling = Polling(self)
        self.events = Events(self)
        self.diagnosis = Diagnosis(self)
        self.parts: list[Part] = [self.otlp, self.symptoms, self.polling, self.events, self.diagnosis]

        self.stored = [*catalog.FAMILIES, *self.dags.families, *self.capacity.families, *self.totals.families]
        self.derived = [Derived(THRESHOLD, self._thresholds), *self.components.derived, *self.dags.derived]
        for part in self.parts:
            self.stored += part.stored
            self.derived += part.derived
        for family in self.stored:
            store.table(family)
        self._inherit_parse_passes()
        self._ticked_at = self.clock.uptime
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self.deployments: Collection[str] = deployment_names(settings.deployments)
        self.store.limit = settings.limits.series
        self.writer.limits = self.custom.limits = settings.limits
        self.components.deployments = self.deployments
        self.dags.configure(settings)
        self.statsd.configure(settings)
        for part in self.parts:
            part.configure(settings)

    def publish(self, event: Event) -> None:
        for part in self.parts:
            part.hear(event)

    def tick(self) -> None:
        """Call it each second."""
        self.clock.read()
        seconds, self._ticked_at = self.clock.uptime - self._ticked_at, self.clock.uptime
        self.statsd.tick()
        self.components.tick()
        self.gauges.tick()
        self.capacity.tick(self.deployments, seconds)
        for part in self.parts:
            part.tick(seconds)
        self.store.save()

    def scrape(self, *, fast: bool | None = None) -> Iterator[bytes]:
        # Saved first, so that whatever a scrape has shown survives a crash.
        self.clock.read()
        self.gauges.combine()
        self.store.save()
        if fast is not False:
            yield self.own.render()
        yield from render(self.store, self.derived, fast=fast)
        if self.mapped and not fast:
            yield from self.mapped.render()

    def _thresholds(self) -> list[tuple[str, float]]:
        values = msgspec.structs.asdict(self.settings.thresholds)
        return [(label_text(threshold=name), value) for name, value in values.items()]

    def _inherit_parse_passes(self) -> None:
        for metric in catalog.METRICS:
            if metric.family and metric.effect is Effect.PER_PARSE_PASS:
                for labels, slot in self.store.shown(metric.family):
                    self.gauges.inherit(slot, functools.partial(self._is_parsing, labels_in(labels)["deployment"]))

    def _is_parsing(self, deployment: str) -> bool:
        silence = self.components.silence(deployment, DAG_PROCESSOR)
        return silence is not None and silence <= QUIET_AFTER
