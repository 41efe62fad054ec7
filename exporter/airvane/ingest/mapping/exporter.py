"""Reads each StatsD line a second time, as statsd_exporter would. Nothing here touches Airvane's own series."""

import contextlib
import logging
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from airvane.base.clock import Clock
from airvane.base.drops import Dropped
from airvane.base.families import Derived, Family, Kind
from airvane.base.labels import label_text
from airvane.catalog import UNBOUNDED_TAGS
from airvane.catalog.metric import Type
from airvane.catalog.names import Prefixes, read_name
from airvane.ingest.mapping.registry import Registry, Skipped, SkipReason
from airvane.ingest.mapping.rules import Match, Rules
from airvane.ingest.mapping.series import MappedSeries
from airvane.ingest.samples import LARGEST_COUNT, LARGEST_GAUGE
from airvane.ingest.statsd.datagrams import Packets
from airvane.ingest.statsd.lines import Line, parse_line, split_values
from airvane.ingest.statsd.values import TYPES
from airvane.settings import Settings

SERIES = Family("airvane_mapping_series", Kind.GAUGE, "Series exported under statsd_exporter's names.")
SKIPPED = Family("airvane_mapping_skipped_total", Kind.COUNTER, "Lines left out of those series.", ("reason",))

_log = logging.getLogger(__name__)
_LONGEST_ROUTED_NAME = 1024
_SPARE_ROUTES = 20_000
_MOST_NAMES_LOGGED = 20
_KNOWN, _CUSTOM, _ENDLESS = "known", "custom", "endless"


class _Route(NamedTuple):
    series: MappedSeries
    type: Type
    scale: float
    weight: float
    ttl: float


class MappedExporter:
    def __init__(self, clock: Clock, own: Iterable[Family], rules: Rules, settings: Settings) -> None:
        self._clock = clock
        self._registry = Registry(own)
        # None for a line that the file drops.
        self._routes: dict[bytes, _Route | SkipReason | None] = {}
        self._skipped = dict.fromkeys(SkipReason, 0)
        self._logged: dict[SkipReason, set[str]] = {why: set() for why in SkipReason}
        self.derived = [
            Derived(SERIES, lambda: [("", self._registry.sizes.total())]),
            Derived(SKIPPED, lambda: [(label_text(reason=why.name.lower()), n) for why, n in self._skipped.items()]),
        ]
        self.configure(rules, settings)

    def configure(self, rules: Rules, settings: Settings) -> None:
        self._rules = rules
        self._limits = settings.limits
        self._prefixes = Prefixes(settings)
        self._registry.outdate()
        self._routes.clear()

    def feed(self, packets: Packets) -> None:
        now, routes = self._clock.uptime, self._routes
        for packet, address in packets:
            for line in packet.splitlines():
                head, _, tail = line.partition(b"|")
                name, _, text = head.rpartition(b":")
                key = name + b"|" + tail
                try:
                    value = float(text)
                    route = routes.get(key)
                    if (route is None and key not in routes) or (type(route) is _Route and route.series.ends < now):
                        if len(line) <= self._limits.line_bytes and (singles := split_values(line)):
                            self.feed([(each, address) for each in singles])
                            continue
                        route = self._new_route(line, key, value)
                except ValueError, Dropped:
                    continue  # Airvane's own reading of the line has counted that.
                if type(route) is _Route:
                    _take(route, value * route.scale, text, now)
                elif type(route) is SkipReason:
                    self._skipped[route] += 1

    def render(self) -> Iterator[bytes]:
        return self._registry.render(self._clock.uptime)

    def _new_route(self, raw: bytes, key: bytes, value: float) -> _Route | SkipReason | None:
        if len(raw) > self._limits.line_bytes:
            raise ValueError
        line = parse_line(raw)
        route = self._route(line, TYPES[line.type], value) if line.type in TYPES else None
        if len(self._routes) >= 2 * self._registry.sizes.total() + _SPARE_ROUTES:
            self._routes.clear()
        # A limit or a clash can pass.
        if len(key) <= _LONGEST_ROUTED_NAME and route is not SkipReason.LIMIT and route is not SkipReason.CLASH:
            self._routes[key] = route
        return route

    def _route(self, line: Line, type_: Type, value: float) -> _Route | SkipReason | None:
        tags = line.tags | {"container_id": line.container_id} if line.container_id else line.tags
        match = self._rules.match(line.name, type_, tags)
        written = match.rule.written
        if written.action == "drop":
            return None
        scale = written.scale / 1000 if line.type == "ms" else written.scale
        if not _is_sound(type_, value * scale):
            raise ValueError
        group = self._group(line, type_, match)
        limit = self._limits.series if group == _KNOWN else self._limits.custom_series
        try:
            series = self._registry.series(match, type_, group, limit, self._clock.uptime)
        except Skipped as skipped:
            logged = self._logged[skipped.why]
            if match.name not in logged and len(logged) < _MOST_NAMES_LOGGED:
                logged.add(match.name)
                _log.warning("The mapping leaves out %.200r: %s.", match.name, skipped.why.value)
            return skipped.why
        return _Route(series, type_, scale, line.weight, match.rule.ttl or math.inf)

    def _group(self, line: Line, type_: Type, match: Match) -> str:
        """Names that hold a job's id never stop coming, so they must not use up the room of a user's own."""
        if not UNBOUNDED_TAGS.isdisjoint(line.tags):
            return _ENDLESS
        if match.mapped:
            return _KNOWN
        with contextlib.suppress(Dropped):
            if reading := read_name(*self._prefixes.split(line.name), type_, line.tags):
                return _ENDLESS if reading.embedded and "{job_id" in reading.metric.legacy else _KNOWN
        return _CUSTOM


def _take(route: _Route, value: float, text: bytes, now: float) -> None:
    series, type_, _, weight, ttl = route
    if _is_sound(type_, value):
        if type_ is Type.GAUGE and text[0] in b"+-" and value != math.inf:
            value += series.value
        series.add(value, weight, now)
        series.ends = now + ttl


def _is_sound(type_: Type, value: float) -> bool:
    """NaN fails every comparison."""
    if type_ is Type.GAUGE:
        return -LARGEST_GAUGE <= value <= LARGEST_GAUGE or value == math.inf
    return (0 if type_ is Type.COUNTER else -LARGEST_COUNT) <= value <= LARGEST_COUNT
