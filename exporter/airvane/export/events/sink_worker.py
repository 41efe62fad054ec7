"""A thread for each destination, so that one that hangs holds up nothing else."""

import logging
import sqlite3
import threading
from collections.abc import Mapping

from airvane.base.redaction import redact_start
from airvane.base.throttle import LogThrottle
from airvane.export.events.documents import Document
from airvane.export.events.queue import Queue, Tally
from airvane.export.events.rejects import Rejects
from airvane.export.events.sinks import open_sink, secrets_of
from airvane.export.events.sinks.sink import SendResult, Sink, SinkError, Unacceptable
from airvane.settings.events import Destination, Events

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 10.0
# Lets a steady stream go in batches, and not in a request for each event.
_GATHER_FOR = 0.1
_LONGEST_REASON = 500

_log = logging.getLogger(__name__)


class SinkWorker(threading.Thread):
    def __init__(
        self, destination: Destination, settings: Events, queue: Queue, rejects: Rejects, after: SinkWorker | None
    ) -> None:
        """`after` served the same queue under older settings, and finishes first."""
        super().__init__(name=destination.label, daemon=True)
        self.destination = destination
        self.settings = settings
        self.is_failing: bool = bool(after and after.is_failing)
        self._queue = queue
        self._rejects = rejects
        self._after = after
        self._sink: Sink | None = None
        self._has_work = threading.Event()
        self._is_stopping = threading.Event()
        self._throttle = LogThrottle()

    def wake(self) -> None:
        self._has_work.set()

    def stop(self) -> None:
        self._is_stopping.set()
        self._has_work.set()

    def run(self) -> None:
        if self._after:
            self._after.join()
            self._after = None
        pause = _FIRST_PAUSE
        while not self._is_stopping.is_set():
            self._has_work.clear()
            try:
                sent, is_behind = self._deliver_batch()
            except Exception as error:  # noqa: BLE001 - whatever a client raises, the documents wait and are sent again
                self._fail(error)
                self._is_stopping.wait(pause)
                pause = min(pause * 2, _LONGEST_PAUSE)
                continue
            if self.is_failing:
                _log.info("The destination %s takes events again.", self.name)
                self._throttle.reset()
            self.is_failing, pause = False, _FIRST_PAUSE
            if not sent:
                self._has_work.wait()
            if not is_behind:
                self._is_stopping.wait(_GATHER_FOR)
        if self._sink:
            self._sink.close()

    def _deliver_batch(self) -> tuple[int, bool]:
        """How many it held, and whether a full one is waiting."""
        self._sink = sink = self._sink or open_sink(self.destination, self.settings)
        batch = self._queue.peek(self.name, sink.batch_size)
        if batch:
            self._deliver(sink, batch)
        return len(batch), self._queue.tallies.get(self.name, Tally()).events >= sink.batch_size

    def _deliver(self, sink: Sink, batch: Mapping[int, Document]) -> None:
        numbers = list(batch)
        try:
            outcome = sink.send(list(batch.values()))
        except Unacceptable as error:
            if len(batch) > 1:
                for half in (numbers[: len(batch) // 2], numbers[len(batch) // 2 :]):
                    self._deliver(sink, {number: batch[number] for number in half})
                return
            outcome = SendResult(rejected={0: str(error)})
        rejected = {numbers[place]: self._safe(reason) for place, reason in outcome.rejected.items()}
        kept = {*rejected, *(numbers[place] for place in outcome.postponed)}
        self._settle(batch, [number for number in numbers if number not in kept], rejected)
        if outcome.postponed:
            raise SinkError(next(iter(outcome.postponed.values())))

    def _settle(self, batch: Mapping[int, Document], delivered: list[int], rejected: Mapping[int, str]) -> None:
        """Waits out a full disk here, since to give up would send the batch again."""
        to_set_aside = [(batch[number], reason) for number, reason in rejected.items()]
        while True:
            try:
                self._rejects.add(self.name, to_set_aside)
                to_set_aside = []
                self._queue.settle(self.name, *({each: batch[each] for each in part} for part in (delivered, rejected)))
            except (OSError, sqlite3.Error) as error:
                self._fail(error)
                if self._is_stopping.wait(1):
                    raise
            else:
                return

    def _fail(self, error: Exception) -> None:
        self.is_failing = True
        if self._throttle.allows():
            reason = str(error) if isinstance(error, SinkError) else f"{type(error).__name__}: {error}"
            _log.error("The destination %s is failing, and its events wait: %s", self.name, self._safe(reason))

    def _safe(self, reason: str) -> str:
        for secret in secrets_of(self.destination):
            reason = reason.replace(secret, "***")
        return " ".join(redact_start(reason, _LONGEST_REASON).split())
