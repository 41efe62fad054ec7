"""The numbers of every series: one flat array of doubles, mapped onto a file so that `kill -9` loses none."""

import mmap
import os
import shutil
from contextlib import suppress
from pathlib import Path

CELL_BYTES = 8
_GROWTH_BYTES = 256 * 1024
# A copy-on-write file system needs room even to change a mapped page, and kills the process if there is none.
_LEAST_FREE_BYTES = 1024 * 1024


class Cells:
    """`view` is replaced when the array grows or leaves its file, so it is never kept across calls."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._file: int | None = None
        self._memory: mmap.mmap | bytearray
        self._use(bytearray())
        if path is None:
            return
        # Read into memory first: the file may be read-only, and a page that the disk cannot give kills whoever maps it.
        with suppress(OSError):
            stored = bytearray(path.read_bytes())
            self._use(stored[: len(stored) // CELL_BYTES * CELL_BYTES])

    @property
    def on_disk(self) -> bool:
        return isinstance(self._memory, mmap.mmap)

    def reserve(self, count: int) -> None:
        """Makes room for `count` cells. If the file cannot grow, they move into memory until `attach` succeeds."""
        if count <= len(self.view):
            return
        size = len(self._memory)
        extra = bytes(-(-(count * CELL_BYTES - size) // _GROWTH_BYTES) * _GROWTH_BYTES)
        try:
            if self.on_disk:
                self._write_and_map(extra, size)
                return
        except OSError:
            pass  # The next `attach` meets the same error, and reports it.
        self._use(bytearray(self._memory) + extra)

    def attach(self) -> None:
        """Puts cells that are in memory back onto their file. Raises OSError while it cannot be written."""
        if self._path is None:
            return
        if self._file is None:
            self._file = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        if shutil.disk_usage(self._path).free < _LEAST_FREE_BYTES:
            if self.on_disk:
                self._use(bytearray(self._memory))
            raise OSError("the disk is full")
        if not self.on_disk:
            self._write_and_map(bytes(self._memory), 0)

    def close(self) -> None:
        if isinstance(self._memory, mmap.mmap):
            self._memory.flush()
        self._use(bytearray())
        if self._file is not None:
            os.close(self._file)

    def _write_and_map(self, data: bytes, offset: int) -> None:
        # Real bytes, not a hole: a write to a mapped hole on a full disk would kill the process.
        if self._file is None or os.pwrite(self._file, data, offset) != len(data):
            raise OSError("the disk is full")
        self._use(mmap.mmap(self._file, offset + len(data)))

    def _use(self, memory: mmap.mmap | bytearray) -> None:
        self._memory = memory
        self.view = memoryview(memory).cast("d")
