"""The bridge without its sockets: input goes in, time passes, and a scrape comes out."""

import functools
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Protocol

import msgspec

from airvane import catalog
from airvane.base.components import DAG_PROCESSOR
from airvane.base.drops import Drops
from airvane.base.families import Derived, Family, Kind, Tier
from airvane.base.labels import label_text
from airvane.bridge.diagnosis import Diagnosis
from airvane.bridge.own_metrics import OwnMetrics
from airvane.catalog.metric import Effect
from airvane.detectors.detectors import Detectors
from airvane.export.dag_metrics import DagMetrics
from airvane.export.deliveries import DeliveryExport
from airvane.export.events.exporter import EventExporter
from airvane.export.exposition import render, render_derived
from airvane.export.run_counts import RunCountExport
from airvane.ingest.api.pollers import Pollers
from airvane.ingest.custom import CustomNames
from airvane.ingest.gauges import QUIET_AFTER, Gauges
from airvane.ingest.ids import Ids
from airvane.ingest.otlp.endpoint import OtlpEndpoint
from airvane.ingest.plugin.endpoint import PluginEndpoint
from airvane.ingest.publisher import Publisher
from airvane.ingest.samples import SampleWriter
from airvane.ingest.statsd.datagrams import Packets
from airvane.ingest.statsd.receiver import StatsdReceiver
from airvane.ingest.totals import DashboardTotals
from airvane.settings import Settings
from airvane.settings.deployments import deployment_names
from airvane.storage.history import History
from airvane.storage.store import Store
from airvane.tracking.dags import SEEN
from airvane.tracking.tracker import Tracker

if TYPE_CHECKING:
    from airvane.ingest.otlp.receiver import OtlpReceiver

THRESHOLD = Family(
    "airvane_threshold",
    Kind.GAUGE,
    "Each threshold in force, for rules. Durations are seconds.",
    ("threshold",),
    fast=True,
)


class MappingExport(Protocol):
    """Reads the same StatsD packets by a mapping file, and adds its series to the bulk of a scrape."""

    def feed(self, packets: Packets) -> None: ...

    def render(self) -> Iterator[bytes]: ...


class Core:
    """Only wiring. Each part is handed those that it needs, and none is handed this."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.store = store
        self.clock = store.clock
        self.drops = drops = Drops(store.clock)

        self.history = History(store)
        self.tracker = tracker = Tracker(store, self.history)

        self.gauges = Gauges(store)
        self.writer = writer = SampleWriter(store, tracker, self.gauges)
        self.ids = Ids(tracker.dags, tracker.components)
        self.custom = CustomNames(store)
        totals = DashboardTotals(store, tracker.dags, writer)

        self.detectors = Detectors(store, writer, tracker, self.history, drops)
        tracker.causes.on_new_code.append(self.detectors.changes.code_changed)
        dag_metrics = DagMetrics(store, tracker.dags)
        self.deliveries = DeliveryExport(store.clock, tracker, self.detectors.deliveries, self.detectors.deadlines)
        self.run_counts = RunCountExport(store.clock, self.history, tracker)
        self.events = EventExporter(store, tracker.dags, self.detectors.registry)

        self.publisher = Publisher(tracker, self.events.export, drops)
        self.statsd = StatsdReceiver(store, writer, self.ids, self.custom, drops)
        self.otlp = OtlpEndpoint(store, drops, self._otlp_receiver)
        self.plugin = PluginEndpoint(store, tracker, self.publisher, self.events.flush, drops)
        self.pollers = Pollers(store, self.history, tracker, self.publisher, writer, self.ids, drops)
        self.mapped: MappingExport | None = None

        self.own = OwnMetrics(store, self.statsd, drops)
        self.diagnosis = Diagnosis(store, self.statsd, tracker, drops)

        self.stored = [*catalog.FAMILIES, SEEN, *totals.families]
        self.stored += [family for part in (self.otlp, self.detectors, dag_metrics) for family in part.stored]
        parts = tracker.components, self.otlp, self.pollers, self.detectors, dag_metrics, self.deliveries, self.events
        self.derived = [Derived(THRESHOLD, self._thresholds), *(each for part in parts for each in part.derived)]
        self.derived += self.run_counts.derived
        for family in self.stored:
            store.table(family)
        self._ticked_at = self.clock.uptime
        self.configure(settings)
        self._inherit_parse_passes()

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self.store.limit = settings.limits.series
        self.writer.limits = self.custom.limits = settings.limits
        sources = self.statsd, self.otlp, self.plugin, self.pollers
        for part in (self.history, self.tracker, *sources, self.detectors, self.events, self.diagnosis):
            part.configure(settings)

    def tick(self) -> Generator[None]:
        """Call it each second. It yields between short steps, in the order that data flows."""
        self.clock.read()
        seconds, self._ticked_at = self.clock.uptime - self._ticked_at, self.clock.uptime
        for part in (self.statsd, self.gauges, self.otlp, self.pollers):
            part.tick()
        yield from self.plugin.tick()
        yield from self.tracker.tick()
        yield from self.detectors.tick(seconds)
        yield from self.events.tick(seconds)
        yield from self.run_counts.tick()
        self.history.tick()
        self.diagnosis.tick()
        self.store.save()

    def scrape(self, tiers: Tier = Tier.ALL, *, by_prometheus: bool = False) -> Iterator[bytes]:
        # Saved first, so that whatever a scrape has shown survives a crash.
        self.clock.read()
        self.gauges.combine()
        self.store.save()
        if Tier.FAST in tiers:
            self.detectors.incidents.note_scrape(by_prometheus=by_prometheus)
            yield self.own.render()
        yield from render(self.store, self.derived, tiers)
        if self.mapped and Tier.MEDIUM in tiers:
            yield from self.mapped.render()

    def scrape_incidents(self, *, by_prometheus: bool) -> Iterator[bytes]:
        """They are in the fast tier too. Alone they cost so little that they can be scraped each second."""
        self.clock.read()
        self.store.save()
        self.detectors.incidents.note_scrape(by_prometheus=by_prometheus)
        return render_derived(self.detectors.incidents.derived)

    def _otlp_receiver(self) -> OtlpReceiver:
        from airvane.ingest.otlp.receiver import OtlpReceiver  # A bridge that gets no OTLP spares the memory.

        return OtlpReceiver(self.store, self.writer, self.ids, self.custom, self.tracker.components, self.drops)

    def _thresholds(self) -> list[tuple[str, float]]:
        values = msgspec.structs.asdict(self.settings.thresholds)
        return [(label_text(threshold=name), value) for name, value in values.items()]

    def _inherit_parse_passes(self) -> None:
        families = {each.family for each in catalog.METRICS if each.family and each.effect is Effect.PER_PARSE_PASS}
        for deployment in deployment_names(self.settings.deployments):
            for family in families:
                self.gauges.inherit(family, deployment, functools.partial(self._is_parsing, deployment))

    def _is_parsing(self, deployment: str) -> bool:
        silence = self.tracker.components.silence(deployment, DAG_PROCESSOR)
        return silence is not None and silence <= QUIET_AFTER
