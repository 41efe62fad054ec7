"""Hands each event on to become a document, and says how the destinations are doing."""

from collections import Counter
from collections.abc import Callable, Iterable

from airvane.base.families import Derived, Family, Kind
from airvane.base.labels import label_text
from airvane.detectors.conditions import ConditionRegistry, Found, gauge
from airvane.export.events.delivery import SinkDelivery
from airvane.export.events.once import EventReport
from airvane.model.event import Event
from airvane.settings import Settings
from airvane.storage.store import Store
from airvane.tracking.dags import Dags

_SINK = ("sink",)
RECEIVED = Family(
    "airvane_events_total", Kind.COUNTER, "Reports of events received, repeats included.", ("kind", "source")
)
FAILING = gauge(
    "airvane_sink_failing_seconds",
    "For a destination that cannot be written to, or whose queue cannot: for how long.",
    *_SINK,
)
SHED = Family("airvane_events_shed_total", Kind.COUNTER, "Documents lost because the queue was full.", _SINK, fast=True)
REJECTED = Family(
    "airvane_events_rejected_total", Kind.COUNTER, "Documents refused for good, and set aside.", _SINK, fast=True
)
DELIVERED = Family("airvane_events_delivered_total", Kind.COUNTER, "Documents that a destination took.", _SINK)
QUEUED = Family("airvane_sink_queue_events", Kind.GAUGE, "Documents that wait for a destination.", _SINK)
QUEUE_BYTES = Family("airvane_sink_queue_bytes", Kind.GAUGE, "The size of all that wait, against events.queue_size.")
LOOKUP_CURRENT = gauge(
    "airvane_events_lookup_current", "0 while the lookup file cannot be read, and its older rows hold."
)


class EventExporter:
    def __init__(self, store: Store, dags: Dags, registry: ConditionRegistry) -> None:
        self.delivery = delivery = SinkDelivery(store)
        self._store = store
        self._dags = dags
        self._received: Counter[tuple[str, str]] = Counter()
        self._failing = registry.add(FAILING)
        self.derived = [
            Derived(RECEIVED, lambda: [(label_text(kind=k, source=s), n) for (k, s), n in self._received.items()]),
            Derived(SHED, self._by_sink("shed")),
            Derived(REJECTED, self._by_sink("rejected")),
            Derived(DELIVERED, self._by_sink("delivered")),
            Derived(QUEUED, self._by_sink("events")),
            Derived(QUEUE_BYTES, lambda: [("", delivery.queue_bytes)] if delivery.sinks else []),
            Derived(LOOKUP_CURRENT, lambda: [] if (state := delivery.lookup_is_current) is None else [("", state)]),
        ]

    def configure(self, settings: Settings) -> None:
        self._has_destinations = bool(settings.events.destinations)
        self.delivery.configure(settings.events)

    def tick(self, seconds: float) -> Iterable[None]:
        self.delivery.tick()
        ages = self._failing.by("", "sink")
        failing = [Found({"sink": sink}, ages.get(sink, -seconds) + seconds) for sink in self.delivery.failing_sinks]
        return self._failing.replace("", failing)

    def export(self, event: Event) -> bool:
        """Whether there was room for it."""
        self._received[event.kind, event.source] += 1
        # A notifier override is an instruction to alerting, sent before anything has happened.
        if not self._has_destinations or event.kind == "notice":
            return True
        profile = self._dags.profile(event.deployment, event.dag_id) if event.dag_id else None
        return self.delivery.add(EventReport(event, profile.team, profile.impact) if profile else EventReport(event))

    async def flush(self) -> bool:
        """Waits until all that was exported is in the queue, and says whether it is on disk."""
        # With no state folder they are delivered from memory, which is no reason for the sender to forget them.
        return await self.delivery.flush() and (self._store.folder is not None or not self._has_destinations)

    def _by_sink(self, tally_field: str) -> Callable[[], Iterable[tuple[str, float]]]:
        return lambda: [
            (label_text(sink=sink), getattr(each, tally_field)) for sink, each in self.delivery.sinks.items()
        ]
