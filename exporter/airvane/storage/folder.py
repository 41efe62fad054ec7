"""Opens and locks the bridge's state folder, so that the bridge starts even if the state is damaged."""

import fcntl
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from airvane.base.clock import Clock
from airvane.base.errors import UserError
from airvane.storage.database import FORMAT_VERSION, Damaged, NewerFormat
from airvane.storage.store import Store

_log = logging.getLogger(__name__)


@contextmanager
def opened_state[Built](folder: Path, clock: Clock, build: Callable[[Store], Built]) -> Iterator[Built]:
    """What `build` makes of the stored state. It reads records, so it may be the one to find the damage."""
    with ExitStack() as stack:
        may_write = _lock(folder, stack)
        try:
            try:
                store, built = _built(Store(folder, clock, rescue=not may_write, may_write=may_write), build)
            except (Damaged, sqlite3.Error, UnicodeDecodeError) as error:
                _log.error("Cannot use the database in %s as it is: %s. Reading what can be read.", folder, error)
                store, built = _built(Store(folder, clock, rescue=True, may_write=may_write), build)
        except NewerFormat as newer:
            raise UserError(
                f"{folder} was written by a newer Airvane (state format {newer.version}; "
                f"this one reads {FORMAT_VERSION}). Upgrade, or give this one its own --state-dir."
            ) from None
        stack.callback(store.close)
        store.save()
        yield built


def _lock(folder: Path, stack: ExitStack) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that is read-only now may not stay so.
        mode = "a" if os.access(folder, os.W_OK) else "r"
        fcntl.flock(stack.enter_context((folder / "lock").open(mode)), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UserError(f"another bridge is using {folder}. Stop it, or give this one its own --state-dir.") from None
    except OSError as error:
        _log.error(
            "Cannot keep state in %s: %s. Running without it: a restart will lose the counters, "
            "each DAG's last run and its usual duration.",
            folder,
            error,
        )
        return False
    return True


def _built[Built](store: Store, build: Callable[[Store], Built]) -> tuple[Store, Built]:
    try:
        return store, build(store)
    except BaseException:
        store.abandon()
        raise
