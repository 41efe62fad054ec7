"""Documents that a destination will never take, kept in a file with the reason."""

import logging
import os
import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from airvane.base.throttle import LogThrottle
from airvane.export.events.documents import Document

_LARGEST_FILE = 32 * 1024 * 1024

_log = logging.getLogger(__name__)


class Rejects:
    def __init__(self, folder: Path | None) -> None:
        self._path = folder / "rejected.jsonl" if folder else Path(os.devnull)
        self._lock = threading.Lock()
        self._throttle = LogThrottle()

    def add(self, sink: str, rejected: Sequence[tuple[Document, str]]) -> None:
        if not rejected:
            return
        records = [
            {"at": datetime.now(UTC), "sink": sink, "reason": reason, "document": msgspec.Raw(document.body)}
            for document, reason in rejected
        ]
        with self._lock:
            if self._path.exists() and self._path.stat().st_size >= _LARGEST_FILE:
                self._path.replace(self._path.with_suffix(".old.jsonl"))
            with self._path.open("ab") as file:
                file.write(msgspec.json.Encoder().encode_lines(records))
        if self._throttle.allows(sink):
            _log.error("The destination %s rejected a document, which is in %s: %s", sink, self._path, rejected[0][1])
