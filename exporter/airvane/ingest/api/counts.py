"""Writes the metric stream's own series for a deployment that has no stream."""

import itertools
import uuid
from collections import defaultdict

from airvane import catalog
from airvane.base.drops import Dropped, Drops
from airvane.ingest.api.deployment import Site
from airvane.ingest.api.rows import PoolRow
from airvane.ingest.samples import SET, SampleWriter
from airvane.model.event import Event
from airvane.model.sender import Sender
from airvane.storage.database import Database, Records
from airvane.tracking.components import SCHEDULER, Components

_METRICS = {metric.name: metric for metric in catalog.METRICS}
_STREAM_IS_GONE_AFTER = 300.0
# OTLP's first export comes a minute after Airflow starts.
_STREAM_SHOWS_WITHIN = 75.0
_COUNTED_AT_ONCE = 30


class StandIn:
    def __init__(
        self, site: Site, database: Database, writer: SampleWriter, components: Components, drops: Drops
    ) -> None:
        self._site = site
        self._writer = writer
        self._components = components
        self._drops = drops
        # A gauge lasts as long as its sender is heard, and each must end when it is no longer written.
        self._senders: defaultdict[str, Sender] = defaultdict(Sender)
        self._stream_due_from = site.began
        self._undecided = Records(database, f"uncounted {site.name}", Event)

    @property
    def is_needed(self) -> bool:
        silence = self._components.silence(self._site.name, SCHEDULER)
        return silence is None or silence > _STREAM_IS_GONE_AFTER

    def count(self, event: Event, *, ran: bool = True) -> None:
        """The end of a run or a try. Until it is clear that there is no stream to count it too, it waits."""
        if not (ran and self.is_needed):
            return
        if self._stream_may_come:
            self._undecided.put(uuid.uuid4().hex, event)
        else:
            self._count(event)

    def tick(self) -> None:
        if not self._site.scheduler_is_up:
            self._stream_due_from = self._site.clock.wall
        if not (self._stream_may_come and self.is_needed):
            for key, event in list(itertools.islice(self._undecided.by_key.items(), _COUNTED_AT_ONCE)):
                if self.is_needed:
                    self._count(event)
                self._undecided.delete(key)

    @property
    def _stream_may_come(self) -> bool:
        return self._site.clock.wall - self._stream_due_from < _STREAM_SHOWS_WITHIN

    def show_pool(self, pool: PoolRow) -> None:
        slots = {
            "open": pool.open,
            "running": pool.running_slots,
            "queued": pool.queued_slots,
            "scheduled": pool.scheduled_slots,
            "deferred": pool.deferred_slots,
        }
        for state, value in slots.items():
            self.show(f"pool.{state}_slots", value, pool=pool.name)

    def show(self, name: str, value: float, **labels: str) -> None:
        self._write(name, value, SET, labels)

    def _count(self, event: Event) -> None:
        ids = {"dag_id": event.dag_id or "", "task_id": event.task_id or "", "queue": event.queue or ""}
        if (dag := self._site.dags.get(self._site.name, ids["dag_id"])) is None or dag.removed:
            return
        duration = max(0.0, event.duration or 0.0)
        if event.kind == "run":
            with self._site.dags.deaf_to_the_stream():
                self._write(f"dagrun.duration.{event.state}", duration, 1, {"dag_id": ids["dag_id"]})
            if event.run_type == "scheduled" and event.started_at and event.data_interval_end:
                delay = (event.started_at - event.data_interval_end).total_seconds()
                self._write("dagrun.schedule_delay", max(0.0, delay), 1, {"dag_id": ids["dag_id"]})
            return
        self._write("ti.start", 1, 1, ids)
        self._write(
            "ti.finish", 1, 1, ids | {"state": "up_for_retry" if event.state == "retrying" else event.state or ""}
        )
        self._write("task.duration", duration, 1, ids)
        if event.queued_at and event.started_at and event.started_at >= event.queued_at:
            self._write("task.queued_duration", (event.started_at - event.queued_at).total_seconds(), 1, ids)

    def _write(self, name: str, value: float, count: float, labels: dict[str, str]) -> None:
        sender = self._senders[name]
        sender.last_seen = self._site.clock.uptime
        try:
            apply, target = self._writer.bind(_METRICS[name], self._site.name, labels)
        except Dropped as refused:
            self._drops.add(refused.reason, f"{name}, from the API")
        else:
            apply(target, value, count, sender)
