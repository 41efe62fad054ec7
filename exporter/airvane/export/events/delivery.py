"""The event loop's side of delivery. It hands reports to the writing thread, and never touches a disk."""

import asyncio
import itertools
import logging
import sqlite3
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from airvane.base.pacing import Pace
from airvane.export.events.database import QueueDatabase
from airvane.export.events.lookup import LookupFile
from airvane.export.events.once import EventReport
from airvane.export.events.queue import Queue, Tally
from airvane.export.events.queue_writer import QueueWriter
from airvane.export.events.rejects import Rejects
from airvane.export.events.sink_worker import SinkWorker
from airvane.export.events.sinks import check_client
from airvane.settings.events import Events
from airvane.storage.database import Records
from airvane.storage.losses import Lost
from airvane.storage.store import Store

_BATCH = 500
_MOST_WAITING = 50_000
_STOPS_WITHIN = 3.0

_log = logging.getLogger(__name__)


class SinkDelivery:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = store.folder / "events" if store.folder else None
        self._queue = Queue(QueueDatabase(self._folder))
        self._queue_writer = QueueWriter(self._queue)
        self._rejects = Rejects(self._folder)
        self._settings = Events()
        self._lookup = LookupFile(None, None, None)
        self._workers: dict[str, SinkWorker] = {}
        self._is_running = False
        self._cannot_write = False
        self._lost = 0
        # The poller waits for no answer. Its reports are saved with its place in the API until the queue has them.
        self._unqueued = Records(store.database, "unqueued events", EventReport)
        self._waiting = dict(sorted((int(key), report) for key, report in self._unqueued.by_key.items()))
        self._last_number = max(self._waiting, default=0)
        self._has_work = asyncio.Event()
        self._progress = asyncio.Condition()

    def configure(self, settings: Events) -> None:
        """At the start, what can never work is an error. At a reload it is logged, and the events wait."""
        path = settings.lookup if settings.destinations else None
        if (path, settings.lookup_encoding) != self._lookup.origin:
            before, self._lookup = self._lookup.lookup, LookupFile(path, settings.lookup_encoding, self._folder)
            self._lookup.lookup = before if path else self._lookup.lookup
        self._settings = settings
        if self._is_running:
            self._assign_workers()
        else:
            for destination in settings.destinations:
                check_client(destination)
            self._lookup.open()

    @property
    def sinks(self) -> dict[str, Tally]:
        return {each.label: self._queue.tallies.get(each.label, Tally()) for each in self._settings.destinations}

    @property
    def queue_bytes(self) -> int:
        return sum(tally.size for tally in self._queue.tallies.values())

    @property
    def failing_sinks(self) -> list[str]:
        return [sink for sink in self.sinks if self._cannot_write or self._is_failing(sink)]

    @property
    def lookup_is_current(self) -> bool | None:
        return self._lookup.problem is None if self._lookup.origin[0] else None

    def tick(self) -> None:
        if self._queue.database.was_set_aside:
            self._queue.database.was_set_aside = False
            self._store.losses.note(Lost.EVENTS, "the events that waited in the queue")
        if self._settings.destinations:
            self._has_work.set()

    def add(self, report: EventReport) -> bool:
        """False if there is no room. The plugin can send its reports again, so the poller's get more of it."""
        is_polled = report.event.source == "api"
        if len(self._waiting) >= (_MOST_WAITING if is_polled else _MOST_WAITING // 2):
            self._lost += is_polled
            return False
        self._last_number += 1
        self._waiting[self._last_number] = report
        if is_polled:
            self._unqueued.put(str(self._last_number), report)
        self._has_work.set()
        return True

    async def flush(self) -> bool:
        """Waits for all that was added so far, and says whether it is on disk."""
        last = self._last_number

        def is_written() -> bool:
            return next(iter(self._waiting), last + 1) > last

        async with self._progress:
            await self._progress.wait_for(lambda: is_written() or self._cannot_write)
        return is_written()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._is_running = True
        self._assign_workers()
        writer = asyncio.create_task(self._keep_writing())
        try:
            yield
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.flush(), _STOPS_WITHIN)
            writer.cancel()
            if self._workers:
                await asyncio.to_thread(self._close)

    def _is_failing(self, sink: str) -> bool:
        return sink in self._workers and self._workers[sink].is_failing

    def _assign_workers(self) -> None:
        wanted = {destination.label: destination for destination in self._settings.destinations}
        for sink, worker in self._workers.items():
            if sink not in wanted and (left := self._queue.tallies.get(sink, Tally()).events):
                _log.warning("%d events stay queued for %s, in case a destination gets that name again.", left, sink)
            worker.stop()
        # Each starts afresh, so a reload also reads certificates again and retries at once.
        for sink, destination in wanted.items():
            worker = SinkWorker(destination, self._settings, self._queue, self._rejects, self._workers.get(sink))
            self._workers[sink] = worker
            worker.start()

    async def _keep_writing(self) -> None:
        if self._settings.destinations:
            self._has_work.set()
        while True:
            await self._has_work.wait()
            self._has_work.clear()
            await self._write_batch()
            async with self._progress:
                self._progress.notify_all()
            if self._cannot_write:
                await asyncio.sleep(1)
            if self._waiting:
                self._has_work.set()

    async def _write_batch(self) -> None:
        batch, lost = dict(itertools.islice(self._waiting.items(), _BATCH)), self._lost
        try:
            await asyncio.to_thread(
                self._queue_writer.add, list(batch.values()), lost, self._settings, self._lookup, time.time()
            )
        except Exception as error:  # noqa: BLE001 - it shows as failing destinations, and paging goes on
            if not self._cannot_write:
                is_expected = isinstance(error, OSError | sqlite3.Error)
                _log.error("Cannot queue events, so they wait in memory: %s.", error, exc_info=not is_expected)
            self._cannot_write = True
            return
        if self._cannot_write:
            _log.info("Events are being queued again.")
        self._cannot_write = False
        self._lost -= lost
        for number in batch:
            del self._waiting[number]
        for sink, tally in self.sinks.items():
            if tally.events:
                self._workers[sink].wake()
        async for key in Pace(self._store.save).each([key for key in map(str, batch) if key in self._unqueued.by_key]):
            self._unqueued.delete(key)

    def _close(self) -> None:
        """A batch on its way gets a moment to arrive, or it would be sent again at the next start."""
        deadline = time.monotonic() + _STOPS_WITHIN
        for worker in self._workers.values():
            worker.stop()
        for worker in self._workers.values():
            worker.join(max(0, deadline - time.monotonic()))
        self._queue.database.close()
