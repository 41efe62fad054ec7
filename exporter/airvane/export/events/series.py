"""What the bridge says of its events."""

from collections import Counter
from collections.abc import Callable, Iterable

from airvane.base.families import Derived, Family, Kind, label_text
from airvane.export.events.delivery import Delivery

_SINK = ("sink",)
HEARD = Family("airvane_events_total", Kind.COUNTER, "Reports of events heard, repeats included.", ("kind", "source"))
FAILING = Family(
    "airvane_sink_failing_seconds",
    Kind.GAUGE,
    "For a destination that cannot be written to, or whose queue cannot: for how long.",
    _SINK,
    fast=True,
)
SHED = Family("airvane_events_shed_total", Kind.COUNTER, "Documents lost because the queue was full.", _SINK, fast=True)
REJECTED = Family(
    "airvane_events_rejected_total", Kind.COUNTER, "Documents refused for good, and set aside.", _SINK, fast=True
)
DELIVERED = Family("airvane_events_delivered_total", Kind.COUNTER, "Documents that a destination took.", _SINK)
QUEUED = Family("airvane_sink_queue_events", Kind.GAUGE, "Documents that wait for a destination.", _SINK)
QUEUE_BYTES = Family("airvane_sink_queue_bytes", Kind.GAUGE, "The size of all that wait, against events.queue_size.")
LOOKUP_CURRENT = Family(
    "airvane_events_lookup_current",
    Kind.GAUGE,
    "0 while the lookup file cannot be read, and its older rows hold.",
    fast=True,
)


def series(heard: Counter[tuple[str, str]], delivery: Delivery) -> list[Derived]:
    def by_sink(tally_field: str) -> Callable[[], Iterable[tuple[str, float]]]:
        return lambda: [(label_text(sink=sink), getattr(tally, tally_field)) for sink, tally in delivery.sinks.items()]

    return [
        Derived(HEARD, lambda: [(label_text(kind=kind, source=source), n) for (kind, source), n in heard.items()]),
        Derived(FAILING, lambda: [(label_text(sink=sink), age) for sink, age in delivery.failing_seconds.items()]),
        Derived(SHED, by_sink("shed")),
        Derived(REJECTED, by_sink("rejected")),
        Derived(DELIVERED, by_sink("delivered")),
        Derived(QUEUED, by_sink("events")),
        Derived(QUEUE_BYTES, lambda: [("", delivery.queue_bytes)] if delivery.sinks else []),
        Derived(LOOKUP_CURRENT, lambda: [] if (state := delivery.lookup_is_current) is None else [("", int(state))]),
    ]
