"""Events that Airflow's REST API does not list wait in a folder when their process ends before the bridge takes them.

Any later process that sees the folder sends them. If two do, the bridge keeps one.
"""

import contextlib
import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from airvane_airflow.destination import BATCH, BridgeEndpoint, Event, Rejected, encode

MOST_FILES = 10_000

_NOT_IN_THE_REST_API = {"data_check", "sla_miss", "deadline_miss"}


def put(folder: Path, name: str, events: Iterable[Event]) -> int:
    """Says how many it kept. Names sort by age, and the same name replaces its file."""
    kept = [event for event in events if (event.get("about") or event.get("kind")) in _NOT_IN_THE_REST_API]
    if kept:
        with contextlib.suppress(FileExistsError):
            folder.mkdir()
            shutil.copymode(folder.parent, folder)  # Tasks may run as other users.
        draft = folder / f"{name}.new"
        draft.write_bytes(encode(kept[-BATCH:]))
        draft.replace(draft.with_suffix(".json"))
        for old in _newest_first(folder)[MOST_FILES:]:
            (folder / old).unlink(missing_ok=True)
    return min(len(kept), BATCH)


def send_some(folder: Path, destination: BridgeEndpoint) -> bool:
    """Whether there were any. The newest go first, so that a check that has since passed pages nobody."""
    paths, events = [], list[Event]()
    for name in _newest_first(folder):
        paths.append(folder / name)
        # Another process has taken it, or a full disk cut it short.
        with contextlib.suppress(FileNotFoundError, ValueError):
            events += json.loads(paths[-1].read_bytes())
        if len(events) >= BATCH:
            break
    if events:
        with contextlib.suppress(Rejected):
            destination.post(events)
    for path in paths:
        path.unlink(missing_ok=True)
    return bool(paths)


def _newest_first(folder: Path) -> list[str]:
    names = [path.name for path in folder.iterdir()] if folder.exists() else []
    return sorted((name for name in names if name.endswith(".json")), reverse=True)
