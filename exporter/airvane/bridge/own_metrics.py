"""The bridge's metrics about itself. Lines and drops count from the start of the process."""

import shutil
from collections.abc import Iterator
from contextlib import suppress

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from airvane.base.drops import Drops
from airvane.ingest.statsd.receiver import StatsdReceiver
from airvane.storage.store import Store


class OwnMetrics(Collector):
    def __init__(self, store: Store, statsd: StatsdReceiver, drops: Drops) -> None:
        self.settings_are_current = True
        self._store = store
        self._statsd = statsd
        self._drops = drops
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)

    def render(self) -> bytes:
        return generate_latest(self.registry)

    def collect(self) -> Iterator[Metric]:
        yield CounterMetricFamily("airvane_lines", "StatsD lines read.", self._statsd.lines)
        dropped = CounterMetricFamily(
            "airvane_dropped",
            "Input refused or lost. Legacy duplicates and names that the catalog drops do not count.",
            labels=["reason"],
        )
        for reason, count in self._drops.counts.items():
            dropped.add_metric([reason.name.lower()], count)
        yield dropped
        yield CounterMetricFamily(
            "airvane_ambiguous_lines",
            "Untagged lines whose name fits more than one known id.",
            self._statsd.ambiguous_lines,
        )
        yield CounterMetricFamily(
            "airvane_listened_seconds",
            "Time that the bridge has run, over all its restarts.",
            self._store.clock.uptime,
        )
        yield GaugeMetricFamily("airvane_series", "Series stored, as counted against the limit.", self._store.size)
        yield GaugeMetricFamily("airvane_series_limit", "The most series that may be stored.", self._store.limit)
        yield GaugeMetricFamily(
            "airvane_cached_names", "Raw StatsD names whose catalog entry is cached.", self._statsd.cached_names
        )
        yield from self._state()
        yield GaugeMetricFamily(
            "airvane_settings_current",
            "0 if the last reload was refused, and older settings hold.",
            self.settings_are_current,
        )

    def _state(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("airvane_state_durable", "0 while the state cannot be saved.", self._store.durable)
        lost = GaugeMetricFamily(
            "airvane_state_lost_seconds",
            "For a day after some of the stored state was found lost: how long ago that was.",
            labels=["part"],
        )
        for part, age in self._store.losses.ages():
            lost.add_metric([part], age)
        yield lost
        free = GaugeMetricFamily("airvane_disk_free_bytes", "Room left on the state folder's disk.")
        size = GaugeMetricFamily("airvane_disk_size_bytes", "The size of that disk.")
        with suppress(OSError):  # `airvane_state_durable` tells of a folder that has gone.
            if self._store.folder:
                disk = shutil.disk_usage(self._store.folder)
                free.add_metric([], disk.free)
                size.add_metric([], disk.total)
        yield from (free, size)
