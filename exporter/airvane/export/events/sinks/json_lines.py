"""A line of JSON for each document, for whatever collects logs."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from airvane.export.events.documents import Document
from airvane.export.events.sinks.sink import SendResult, Sink

_STANDARD_OUTPUT = 1


class StandardOutputSink(Sink):
    batch_size = 100

    def send(self, documents: Sequence[Document]) -> SendResult:
        # A write for each line, so that the bridge's own log, which may share the pipe, lands between lines.
        for document in documents:
            _write(_STANDARD_OUTPUT, document.body + b"\n")
        return SendResult()


class FileSink(Sink):
    """Opens the file for each batch, so that it can be rotated at any time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._may_repeat = True
        os.close(self._open())

    def send(self, documents: Sequence[Document]) -> SendResult:
        lines = [document.body + b"\n" for document in documents]
        descriptor = self._open()
        try:
            is_file = stat.S_ISREG(os.fstat(descriptor).st_mode)
            if self._may_repeat and is_file:
                lines = self._unwritten(lines)
            self._may_repeat = True
            _write(descriptor, b"".join(lines))
            if is_file:
                os.fsync(descriptor)
            self._may_repeat = False
        finally:
            os.close(descriptor)
        return SendResult()

    def _open(self) -> int:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        return os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o640)

    def _unwritten(self, lines: list[bytes]) -> list[bytes]:
        """After a crash or a full disk the file may end with some of this batch, and with part of a line."""
        with self._path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - sum(map(len, lines))))
            *whole, torn = file.read().split(b"\n")
        written = {line + b"\n" for line in whole}
        rest = [line for line in lines if line not in written]
        if rest and rest[0].startswith(torn):
            return [rest[0][len(torn) :], *rest[1:]]
        return [b"\n", *rest] if torn else rest


def _write(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]
