"""OTLP exports become the same series as StatsD lines. Every step yields, so that the caller can give way."""

import contextlib
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from airvane.base.drops import Dropped, Drops, Reason
from airvane.catalog.metric import Effect, Type
from airvane.ingest.custom import CustomNames
from airvane.ingest.ids import Ids
from airvane.ingest.otlp.counting import Change, Counting, stream_of
from airvane.ingest.otlp.names import ExportDuplicates, NamedPoint, Names, decides_duplicates
from airvane.ingest.otlp.points import Export, Settled, Shape
from airvane.ingest.otlp.senders import Origin, Senders
from airvane.ingest.otlp.timers import SECONDS_IN, LastValueUnits, is_span
from airvane.ingest.otlp.totals import StreamTotals
from airvane.ingest.samples import Apply, SampleWriter
from airvane.ingest.statsd.lines import has_control_characters
from airvane.model.account import ComponentAccount
from airvane.settings import Settings
from airvane.storage.store import Store

_POINTS_AT_ONCE = 32


@dataclass(slots=True)
class _Summary:
    """What must be known of a whole export before any of it counts."""

    origin: Origin
    mark: int
    named: list[NamedPoint] = field(default_factory=list)
    duplicates: ExportDuplicates = field(default_factory=ExportDuplicates)
    spans: set[float] = field(default_factory=set)
    heartbeat: NamedPoint | None = None

    def note(self, named: NamedPoint) -> None:
        self.named.append(named)
        self.origin.note(named)
        self.duplicates.note(named)
        point = named.point
        if named.reading and point.instrument.shape is Shape.GAUGE and is_span(named.reading.metric, point.value):
            self.spans.add(point.value)
        elif named.name == "scheduler_heartbeat" and not point.instrument.delta and point.start:
            self.heartbeat = named

    def can_do_without(self, named: NamedPoint) -> bool:
        """Once it is counted. Only a start proves that the same total is not that of a stream begun anew."""
        point = named.point
        is_telling = named is self.heartbeat or decides_duplicates(named)
        return bool(point.mark and point.start) and not (is_telling or point.instrument.delta)


class OtlpReceiver:
    def __init__(  # noqa: PLR0913, PLR0917
        self,
        store: Store,
        writer: SampleWriter,
        ids: Ids,
        custom: CustomNames,
        components: ComponentAccount,
        drops: Drops,
    ) -> None:
        self.points = 0
        self.totals = StreamTotals(store)
        self.settled: Settled = {}
        """A scheduler sends all its totals every time, and few have changed."""
        self._store = store
        self._writer = writer
        self._ids = ids
        self._custom = custom
        self._drops = drops
        self._senders = Senders(self.totals, store.clock)
        self._units = LastValueUnits(components)
        self.configure(Settings())

    def configure(self, settings: Settings) -> None:
        self._names = Names(settings)

    def feed(self, exports: list[Export]) -> Generator[None, None, Counter[Reason]]:
        """Returns how many points were dropped. By then the rest is saved."""
        dropped: Counter[Reason] = Counter()
        for export in exports:
            self._store.clock.read()
            self.points += len(export.points) + export.oversized + export.settled
            if export.oversized:
                dropped[Reason.MALFORMED] += export.oversized
                self._drops.add(Reason.MALFORMED, "an OTLP point of great size", export.oversized)
            summary = yield from self._summarize(export, dropped)
            export.points.clear()
            if summary.named:
                yield from self._count(summary, dropped)
            yield
        self._store.save()
        return dropped

    def forget_finished(self) -> Iterator[None]:
        """Settled points are then read once more, which keeps their streams known."""
        self._senders.forget_silent()
        for mark in list(self.settled):
            del self.settled[mark]
            yield
        yield from self.totals.forget_finished()

    def _summarize(self, export: Export, dropped: Counter[Reason]) -> Generator[None, None, _Summary]:
        summary = _Summary(Origin(export.resource, export.oldest_settled), export.mark)
        service = export.resource.get("service.name", "")
        for point in export.points:
            try:
                if named := self._names.read(service, point):
                    summary.note(named)
            except Dropped as drop:
                dropped[drop.reason] += 1
                self._drops.add(drop.reason, f"{point.instrument.name} from the service {service}")
            yield
        return summary

    def _count(self, summary: _Summary, dropped: Counter[Reason]) -> Iterator[None]:
        origin, beat = summary.origin, summary.heartbeat
        if beat and (counted := self.totals.read(*stream_of(beat, origin))):
            origin.frozen, origin.behind = beat.point.value <= counted[1], beat.point.value < counted[1]
        times = self._senders.begin_export(origin)
        unit = self._units.judge(summary.named[0].deployment, summary.spans)

        def settle(named: NamedPoint) -> None:
            if summary.can_do_without(named):
                self.settled.setdefault(summary.mark, {})[named.point.mark] = named.point.start

        counting = Counting(self.totals, self._writer, self._store.clock, self._bind, origin, times, unit, settle)
        waiting, runs = [], []
        while summary.named:  # Points are let go as they are used: to free them all at once would take long.
            named = summary.named.pop()
            if summary.duplicates.counts(named):
                if named.reading and named.reading.metric.effect is Effect.RUN_END:
                    runs.append((counting.run_end(named), named))
                else:
                    waiting.append(named)
            yield
        runs.sort(key=itemgetter(0), reverse=True)
        waiting[:0] = map(itemgetter(1), runs)
        del runs
        while waiting:
            self._count_some(counting, [waiting.pop() for _ in waiting[-_POINTS_AT_ONCE:]], dropped)
            yield
        if not origin.frozen:
            with contextlib.suppress(Dropped):  # With no room for it, the process stays unknown.
                self._senders.end_export(times)

    def _count_some(self, counting: Counting, some: list[NamedPoint], dropped: Counter[Reason]) -> None:
        changes: list[Change] = []
        for named in some:
            try:
                if change := counting.plan(named):
                    changes.append(change)
            except Dropped as drop:
                dropped[drop.reason] += 1
                self._drops.add(drop.reason, named.point.instrument.name)
        if changes and self._store.database.has_changes:
            self._store.save()  # A stream is on disk before it counts, or a crash would let it count again.
        for change in changes:
            change()

    def _bind(self, named: NamedPoint) -> tuple[Apply, Any]:
        reading, point = named.reading, named.point
        if reading is None:
            _check_text(named.name, *point.tags.values())
            unit = "seconds" if named.type is Type.TIMER and point.instrument.unit in SECONDS_IN else ""
            return self._writer.bind_custom(
                *self._custom.series(named.deployment, named.name, named.type, point.tags, unit)
            )
        labels = self._ids.split(reading).labels if reading.embedded else reading.tags
        family = reading.metric.family
        shown = {name: labels[name] for name in (family.labels if family else ()) if name in labels}
        _check_text(*shown.values())
        bound = self._writer.bind(reading.metric, named.deployment, labels)
        if not reading.embedded:
            self._ids.reveal(named.deployment, shown)
        return bound


def _check_text(*texts: str) -> None:
    if has_control_characters("".join(texts)):
        raise Dropped(Reason.MALFORMED)
