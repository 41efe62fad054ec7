"""How much of the disk Prometheus may take."""

import re
import shutil
from pathlib import Path

from airvane.settings import Settings

_FLAG = "--storage.tsdb.retention.size"
_MIB = 1024 * 1024
# Prometheus needs room beyond its cap while it compacts.
_MOST_OF_THE_DISK = 0.8


def size_flag(settings: Settings, root: Path) -> str:
    """The flag that caps Prometheus's samples, for files rendered under `root`, which is on the same disk."""
    gigabytes = settings.limits.prometheus_gigabytes
    return f"{_FLAG}={gigabytes * 1024 if gigabytes else _default_mib(root.absolute())}MB"


def _default_mib(root: Path) -> int:
    disk = shutil.disk_usage(next(path for path in (root, *root.parents) if path.exists()))
    # At most half of what is free. A power of two seldom changes, and a changed flag restarts Prometheus.
    share = 1 << max((disk.free // _MIB).bit_length() - 2, 0)
    # Never less than before, or a disk that something else has filled for an hour would cost the history.
    return max(share, min(_earlier_mib(root), int(disk.total * _MOST_OF_THE_DISK) // _MIB))


def _earlier_mib(root: Path) -> int:
    """The last render's cap or, if it had none, twice the size of what Prometheus has stored beside `root`."""
    flags = root / "prometheus/flags"
    if flags.is_file() and (cap := re.search(rf"{_FLAG}=(\d+)MB", flags.read_text(encoding="utf-8"))):
        return int(cap[1])
    stored = (path for folder in ("*/chunks", "wal") for path in root.parent.glob(f"prometheus/{folder}/*"))
    return 2 * sum(path.lstat().st_size for path in stored) // _MIB
