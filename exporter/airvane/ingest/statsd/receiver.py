"""The hot path. A name is worked out once; after that its line costs one look-up."""

import functools
import logging

from airvane.base.drops import Dropped, Drops, Reason
from airvane.catalog import UNBOUNDED_TAGS
from airvane.catalog.metric import Metric, Type
from airvane.catalog.names import Form, Prefixes, Reading, read_name
from airvane.ingest.custom import CustomNames
from airvane.ingest.ids import Ids
from airvane.ingest.samples import SampleWriter, dated
from airvane.ingest.statsd.datagrams import Packets
from airvane.ingest.statsd.duplicates import LegacyDuplicates, counts_by_dialect
from airvane.ingest.statsd.lines import Line, parse_line, split_values
from airvane.ingest.statsd.routes import Route, Routes, Step
from airvane.ingest.statsd.senders import Pending, StatsdSender, StatsdSenders
from airvane.ingest.statsd.values import SIGNS, TYPES, check, passing_over, reader
from airvane.settings import Settings
from airvane.storage.store import Store

_log = logging.getLogger(__name__)

_NEWLINE, _COLON = b"\n:"
_DROPS = {type_: Step(Form.WHOLE, Metric("", type_, None), passing_over(type_)) for type_ in Type}
_MOST_REPEATS = 500
_DATADOGS_OWN = "datadog.dogstatsd."
_REPORT_AMBIGUITY_EVERY = 3600.0
_LOOK_FOR_QUIET_SENDERS_EVERY = 30.0


class StatsdReceiver:
    def __init__(self, store: Store, writer: SampleWriter, ids: Ids, custom: CustomNames, drops: Drops) -> None:
        self.lines = 0
        self.ambiguous_lines = 0
        self._clock = store.clock
        self._writer = writer
        self._ids = ids
        self._custom = custom
        self._drops = drops
        self._duplicates = LegacyDuplicates(store.clock, self._read_quietly, self._count_held, self._count_again)
        self.senders = StatsdSenders()
        self._routes = Routes(store)
        self._report_ambiguity_at = self._look_for_quiet_at = 0.0
        store.on_forget.append(lambda _slots: self._routes.clear())
        ids.on_revealed.append(self._routes.clear)
        self.configure(Settings())

    @property
    def cached_names(self) -> int:
        return len(self._routes)

    def configure(self, settings: Settings) -> None:
        self._prefixes = Prefixes(settings)
        self._longest_line = settings.limits.line_bytes
        # A new name is looked at twice in a row: to judge it, and to give it a series.
        self._read = functools.lru_cache(maxsize=2)(self._parse)
        self._routes.clear()

    def feed(self, packets: Packets) -> None:
        now, senders, longest = self._clock.uptime, self.senders, self._longest_line
        recent, find, repeats = self._routes.recent, self._routes.find, self._routes.repeats
        address_before, lines = None, 0
        for line, address in packets:
            lines += 1
            if address != address_before:
                address_before = address
                sender = senders.get(address) or senders.meet(address, line)
                sender.last_seen = now
                done = repeats[dialect := sender.dialect]
            try:
                if repeat := done.get(line):
                    apply, target, number, count = repeat
                    apply(target, number, count, sender)
                else:
                    # A packet is taken for one line until it is found to be more: no cached name has a newline.
                    head, _, tail = line.partition(b"|")
                    name, _, value = head.rpartition(b":")
                    key = hash((name, tail))
                    route = recent.get(key) or find(key)
                    if route and (read := route[0][dialect]) and len(line) <= longest:
                        if repeat := read(route[1], value, sender):
                            if len(done) >= _MOST_REPEATS:
                                done.clear()
                            done[line] = repeat
                    else:
                        address_before = None  # The sender's dialect may change.
                        if _NEWLINE in line or not line.strip():
                            lines -= 1
                            self.feed([(each, address) for each in line.splitlines() if each.strip()])
                            continue
                        if _COLON in name and len(line) <= longest and (singles := split_values(line)):
                            lines -= len(singles)
                            self.feed([(each, address) for each in singles])
                            continue
                        self._judge(Pending(line, key, value, sender, now), route)
            except (ValueError, Dropped) as error:
                self._refuse(line, error)
            sender.previous = line
        self.lines += lines

    def tick(self, *, closing: bool = False) -> None:
        self._duplicates.tick(closing=closing)
        if self._clock.uptime >= self._look_for_quiet_at:
            self._look_for_quiet_at = self._clock.uptime + _LOOK_FOR_QUIET_SENDERS_EVERY
            self.senders.forget_quiet(self._clock.uptime)

    def _judge(self, pending: Pending, route: Route | None) -> None:
        if len(pending.line) > self._longest_line:
            raise Dropped(Reason.LINE_TOO_LONG)
        if b":0|c" in pending.line and b"ti.finish" in pending.line:
            return  # Airflow 2.11 sends 28 of these as each task starts.
        is_new, route = route is None, route or self._new_route(pending)
        form, metric = route[2].form, route[2].metric
        counts = counts_by_dialect(form, metric, pending.sender.dialect)
        if is_new and not counts and route[2].read is None:  # One that counts is kept once it has its series.
            self._keep(pending, route)
        if counts is None:
            counts = self._duplicates.counts(form, metric, pending)
        if counts and not self._count(pending, route, may_wait=True):
            self._duplicates.wait_for_ids(pending)

    def _count(self, pending: Pending, route: Route, *, may_wait: bool) -> bool:
        """False if the line had better wait for its DAG's id."""
        read, target = route[2].read, route[1]
        if read is None:
            bound = self._bind(pending, may_wait=may_wait)
            return bound is not None and self._count(pending, bound, may_wait=may_wait)
        read(target if pending.held_at is None else dated(target, pending.held_at), pending.value, pending.sender)
        return True

    def _count_held(self, pending: Pending, may_wait: bool) -> bool:  # noqa: FBT001
        route = self._routes.recent.get(pending.key) or self._routes.find(pending.key)
        try:
            return self._count(pending, route or self._new_route(pending), may_wait=may_wait)
        except (ValueError, Dropped) as error:
            self._refuse(pending.line, error)
            return True

    def _count_again(self, raw: bytes, sender: StatsdSender) -> None:
        key = hash(raw)  # Any key serves, if it is this line's alone.
        self._duplicates.wait_for_ids(Pending(raw, key, self._read(raw)[0].value, sender, self._clock.uptime))

    def _new_route(self, pending: Pending) -> Route:
        line, reading = self._read(pending.line)
        pending.sender.datadog |= line.dogstatsd
        if reading and reading.metric.family:
            return self._routes.make(Step(reading.form, reading.metric, None))
        if reading or line.name.startswith(_DATADOGS_OWN):
            route = self._routes.make(_DROPS[TYPES.get(line.type, Type.TIMER)])
        else:
            route = self._bind_custom(line)
        self._keep(pending, route)
        return route

    def _keep(self, pending: Pending, route: Route) -> None:
        """Unless its name is new for each run or try."""
        line, reading = self._read(pending.line)
        if reading is None or (
            UNBOUNDED_TAGS.isdisjoint(line.tags) and not (reading.embedded and "{job_id" in reading.metric.legacy)
        ):
            self._routes.keep(pending.key, route)

    def _bind(self, pending: Pending, *, may_wait: bool) -> Route | None:
        line, reading = self._read(pending.line)
        assert reading  # noqa: S101 - a name outside the catalog is bound at once
        assert reading.metric.family  # noqa: S101 - and so is a dropped one
        check(reading.metric.type, line.value, reading.metric)
        labels, ambiguous, guessed = reading.tags, False, False
        if reading.embedded:
            split = self._ids.split(reading)
            if split.guessed and may_wait:
                return None
            if split.ambiguous:
                self._report_ambiguity(line.name, split.labels)
            labels, ambiguous, guessed = split.labels, split.ambiguous, split.guessed
        apply, target = self._writer.bind(reading.metric, reading.deployment, labels, guessed=guessed)
        if not reading.embedded and self._ids.would_tell(reading.deployment, labels):
            kept = {name: labels[name] for name in reading.metric.family.labels if name in labels}
            self._ids.reveal(reading.deployment, kept)
        # The `statsd` package sends a zero before a figure below zero, to make a step of it. Datadog's client does not.
        read = reader(reading.metric, apply, line.weight, 0.001, b"+" if line.dogstatsd else SIGNS)
        route = self._routes.make(Step(reading.form, reading.metric, read), target)
        if not ambiguous:
            self._keep(pending, route)
        return route

    def _bind_custom(self, line: Line) -> Route:
        deployment, name = self._prefixes.split(line.name)
        type_, is_timing = TYPES[line.type], line.type == "ms"
        check(type_, line.value)
        metric, labels = self._custom.series(deployment, name, type_, line.tags, "seconds" if is_timing else "")
        apply, target = self._writer.bind_custom(metric, labels)
        read = reader(metric, apply, line.weight, 0.001 if is_timing else 1.0)
        return self._routes.make(Step(Form.WHOLE, metric, read), target)

    def _parse(self, raw: bytes) -> tuple[Line, Reading | None]:
        line = parse_line(raw)
        if line.name.startswith(_DATADOGS_OWN):
            return line, None
        if line.type not in TYPES:
            raise Dropped(Reason.WRONG_TYPE)
        return line, read_name(*self._prefixes.split(line.name), TYPES[line.type], line.tags)

    def _read_quietly(self, raw: bytes) -> Reading | None:
        try:
            return self._read(raw)[1]
        except Dropped:
            return None

    def _refuse(self, line: bytes, error: Exception) -> None:
        self._drops.add(error.reason if isinstance(error, Dropped) else Reason.BAD_VALUE, line)

    def _report_ambiguity(self, name: str, labels: dict[str, str]) -> None:
        self.ambiguous_lines += 1
        if self._clock.uptime >= self._report_ambiguity_at:
            self._report_ambiguity_at = self._clock.uptime + _REPORT_AMBIGUITY_EVERY
            _log.warning(
                "%r fits several ids, and was taken as %r. With statsd_influxdb_enabled, ids come as tags, "
                "except those of a task's CPU and memory on Airflow 2.",
                name,
                labels,
            )
