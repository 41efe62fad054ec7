"""How much of the disk Prometheus may take."""

import contextlib
import math
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from airvane.settings import Settings

_FLAG = "--storage.tsdb.retention.size"
_MIB = 1024 * 1024
# Prometheus needs room beyond its cap while it compacts.
_MOST_OF_THE_DISK = 0.8
# Named by a ULID. One that is being written or deleted has a suffix.
_BLOCKS = "[0-9A-Z]" * 26


def size_flags(settings: Settings, flags_file: Path, data: Path | None) -> list[str]:
    """The flag that caps Prometheus's `data` folder. One that is unknown gets no default, which could delete samples.

    `flags_file` is where the last render left its flags.
    """
    gigabytes = settings.limits.prometheus_gigabytes
    cap = gigabytes * 1024 if gigabytes else data and _default_mib(flags_file, data.absolute())
    return [f"{_FLAG}={cap}MB"] if cap else []


def _default_mib(flags_file: Path, data: Path) -> int | None:
    last_flags = flags_file.read_text(encoding="utf-8") if flags_file.is_file() else ""
    last_cap = int(found[1]) if (found := re.search(rf"{_FLAG}=(\d+)MB", last_flags)) else 0
    stored = _mib_in([data])
    if last_flags and not (last_cap or stored):
        return None  # Prometheus has run with no cap, so its samples are elsewhere.
    disk = shutil.disk_usage(next(path for path in (data, *data.parents) if path.exists()))
    free = disk.free // _MIB
    # At most half of what is free. A power of two seldom changes, and a changed flag restarts Prometheus.
    share = 1 << max(free.bit_length() - 2, 0)
    # Never less than before, or a disk that something else has filled for an hour would cost the history.
    # Blocks that exceed the last cap were stored with none, or come from a backup.
    earlier = last_cap if last_cap and _mib_in(data.glob(_BLOCKS)) <= last_cap else 2 * stored
    most = max(int(disk.total * _MOST_OF_THE_DISK) // _MIB, stored + free // 2)
    return max(share, min(earlier, most))


def _mib_in(folders: Iterable[Path]) -> int:
    size = 0
    for path in (path for folder in folders for path in folder.rglob("*")):
        with contextlib.suppress(FileNotFoundError):  # Prometheus may be running.
            size += path.lstat().st_size
    return math.ceil(size / _MIB)
