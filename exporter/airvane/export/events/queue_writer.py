"""The step from reports to queued documents, in one transaction: an event is never remembered but not queued."""

import logging
import sqlite3
from collections.abc import Sequence

from airvane.base.throttle import LogThrottle
from airvane.export.events import once, queue
from airvane.export.events.database import add_names, names
from airvane.export.events.documents import Documents
from airvane.export.events.lookup import LookupFile
from airvane.export.events.once import EventReport
from airvane.export.events.sinks import takes_revisions
from airvane.settings.events import Events

_SIZE_WITH_NO_DISK = 32 * 1024 * 1024

_log = logging.getLogger(__name__)


class QueueWriter:
    def __init__(self, queued: queue.Queue) -> None:
        self._queue = queued
        self._documents: Documents | None = None
        self._made_for: object = None
        self._throttle = LogThrottle()

    def add(self, reports: Sequence[EventReport], lost: int, settings: Events, lookup: LookupFile, now: float) -> None:
        """`lost` more never got this far. Call it each second, with or without reports."""
        lookup.refresh()
        if not reports:
            self._queue.database.shrink()
        # If this fails, the names that it admitted are not saved, so it is made anew.
        documents, self._documents = self._documents, None
        with self._queue.transaction() as connection:
            if documents is None or self._made_for != (settings, lookup.lookup):
                documents = Documents(settings, lookup.lookup, names(connection, "field"))
                self._made_for = (settings, lookup.lookup)
            admitted = len(documents.admitted)
            passed = [*once.release(connection, now), *once.sift(connection, reports, now)]
            made = [documents.make(each) for each in passed]
            for destination in settings.destinations:
                wanted = made if takes_revisions(destination) else [each for each in made if not each.is_revision]
                queue.push(connection, destination.label, wanted)
                if lost:
                    queue.count(connection, destination.label, shed=lost)
            if len(documents.admitted) > admitted:
                add_names(connection, "field", documents.admitted)
            self._shed(connection, settings)
            once.forget(connection, now, len(reports))
        self._documents = documents

    def _shed(self, connection: sqlite3.Connection, settings: Events) -> None:
        limit = settings.queue_size if self._queue.database.folder else min(settings.queue_size, _SIZE_WITH_NO_DISK)
        losers = queue.shed(connection, limit, [destination.label for destination in settings.destinations])
        if losers and self._throttle.allows():
            _log.error("events.queue_size is reached: the oldest documents for %s are being shed.", ", ".join(losers))
