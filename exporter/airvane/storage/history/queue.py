"""The event loop's side of the history. One thread writes, prunes and reads the file, and the loop never waits."""

import asyncio
import logging
import math
import os
import sqlite3
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

from airvane.base.throttle import LogThrottle
from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run, TaskTry
from airvane.settings import Settings
from airvane.storage.database import Records
from airvane.storage.history.changes import Change, Confirmed, Gap, Named, SetBack, Tried, Unnamed
from airvane.storage.history.file import HistoryFile
from airvane.storage.history.pruning import Pruning
from airvane.storage.history.writing import write
from airvane.storage.losses import Lost
from airvane.storage.store import Store

Batches = dict[str, list[Change]]

MOST_WAITING = 50_000
# The batch that is being filled is encoded again at each save of the state, so it is small.
_BATCH = 8
_BATCHES_AT_ONCE = 128
_BATCHES_REMEMBERED = MOST_WAITING // _BATCH
# What waits is safe, and a reader has it written first. So nothing is gained by writing often.
_WRITE_EVERY = 30.0
_PRUNE_EVERY = 1800.0
_STOPS_WITHIN = 3.0
# A clock that is far ahead would make every run look old, so it must first have kept step for a while.
_TRUSTED_AFTER = 3600.0
_JUMP = 3600.0

_log = logging.getLogger(__name__)


class History:
    def __init__(self, store: Store) -> None:
        self.span: float = Settings().history
        self.lost = 0
        """Changes that were not stored, since the start."""
        self._store = store
        self._clock = clock = store.clock
        self._file = HistoryFile(store.folder)
        self._pruning = Pruning()
        self._thread: ThreadPoolExecutor | None = None
        self._throttle = LogThrottle(lambda: clock.uptime)

        self._batches = Records(store.database, "unwritten history", list[Change])
        self._waiting = sum(map(len, self._batches.by_key.values()))
        self._number = max((int(key.partition(" ")[0]) for key in self._batches.by_key), default=0)
        self._token = os.urandom(6).hex()
        self._key = ""
        self._batch: list[Change] | None = None
        self._writing: list[tuple[Batches, Future[int]]] = []
        self._prune_step: Future[bool] | None = None
        self._cannot_write = self._has_gap = self._is_closed = False
        self._lost_noted = self._rescues_noted = 0

        self._write_at = clock.uptime
        self._prune_at = clock.uptime + _WRITE_EVERY
        self._steady_since, self._started_at = clock.uptime, clock.wall - clock.uptime
        store.on_close.append(self._close_file)

    def configure(self, settings: Settings) -> None:
        if settings.history != self.span:
            self._prune_at = min(self._prune_at, self._clock.uptime + _WRITE_EVERY)
        self.span = settings.history

    @property
    def kept_from(self) -> float:
        return self._clock.wall - self.span

    @property
    def is_behind(self) -> bool:
        """Whoever can wait should add nothing now."""
        return self._cannot_write or self._waiting > MOST_WAITING // 10

    def add_run(self, run: Run) -> None:
        """One with an id, open or ended."""
        self._add(Named(run.deployment, run.dag_id, run))

    def add_unnamed(self, deployment: str, dag_id: str, end: RunEnd) -> None:
        self._add(Unnamed(deployment, dag_id, end))

    def add_try(self, task_try: TaskTry) -> None:
        self._add(Tried(task_try.deployment, task_try.dag_id, task_try))

    def confirm(self, deployment: str, dag_id: str, since: float, until: float) -> None:
        """The API has named every run that ended in that span."""
        self._add(Confirmed(deployment, dag_id, since, until))

    def set_back(self, now: float, seconds: float) -> None:
        self._add(SetBack(now, seconds))

    def tick(self) -> None:
        uptime = self._clock.uptime
        self._collect()
        is_full = self._waiting >= _BATCH * _BATCHES_AT_ONCE and not self._cannot_write
        if self._waiting and not self._writing and (is_full or uptime >= self._write_at):
            self._start_writing()
        if abs(self._clock.wall - uptime - self._started_at) > _JUMP:
            self._steady_since, self._started_at = uptime, self._clock.wall - uptime
        if uptime >= self._prune_at and not self._prune_step:
            self._prune_at = uptime + _PRUNE_EVERY
            if self._thread or (self._file.path and os.path.exists(self._file.path)):  # noqa: PTH110 - never raises
                self._start_pruning()

    async def read[Result](self, question: Callable[[sqlite3.Connection], Result]) -> Result:
        """The answer takes in all that was added so far. Raises `sqlite3.Error` or `OSError`."""
        return await asyncio.wrap_future(self.ask(question))

    def ask[Result](self, question: Callable[[sqlite3.Connection], Result]) -> Future[Result]:
        """The same, for whoever looks for the answer at a later tick."""
        if not self._cannot_write:
            self._start_writing()
        return self._submit(self._file.transact, question)

    def flush(self, seconds: float | None = None) -> None:
        """Blocks until all that was added has been written, or could not be."""
        self._start_writing()
        futures: list[Future[Any] | None] = [self._prune_step, *(future for _, future in self._writing)]
        wait(filter(None, futures), seconds)
        self._collect()

    def close(self) -> None:
        if not self._is_closed:
            self.flush(_STOPS_WITHIN)
            self._close_file()

    def _add(self, change: Change) -> None:
        if self._waiting >= MOST_WAITING:
            self.lost, self._has_gap = self.lost + 1, True
            return
        batch = self._batch
        if batch is None or len(batch) >= _BATCH:
            self._number += 1
            batch = self._batch = []
            self._key = f"{self._number:012} {self._token}"
        batch.append(change)
        self._waiting += 1
        self._batches.put(self._key, batch)

    def _submit[Result](self, work: Callable[..., Result], *arguments: Any) -> Future[Result]:  # noqa: ANN401
        self._thread = self._thread or ThreadPoolExecutor(1, "history")
        return self._thread.submit(work, *arguments)

    def _start_writing(self) -> None:
        self._batch, self._write_at = None, self._clock.uptime + _WRITE_EVERY
        after = max(self._writing[-1][0]) if self._writing else ""
        keys = sorted(key for key in self._batches.by_key if key > after)
        for start in range(0, len(keys), _BATCHES_AT_ONCE):
            batches = {key: self._batches.by_key[key] for key in keys[start : start + _BATCHES_AT_ONCE]}
            before = self._writing[-1][1] if self._writing else None
            self._writing.append((batches, self._submit(self._write, batches, self._clock.wall, before)))

    def _write(self, batches: Batches, now: float, before: Future[int] | None) -> int:
        """In the thread. Gives the number of changes that made no sense."""
        if before and (error := before.exception()):
            raise error  # Nothing may overtake a correction of the clock.
        try:
            return self._file.transact(partial(_write_once, batches, partial(write, now=now)))
        except ValueError, TypeError, OverflowError:
            return self._file.transact(partial(_write_once, batches, partial(_write_apart, now=now)))

    def _start_pruning(self) -> None:
        now = self._clock.wall if self._clock.uptime - self._steady_since >= _TRUSTED_AFTER else None
        self._prune_step = self._submit(self._file.transact, partial(self._pruning.step, now=now, span=self.span))

    def _collect(self) -> None:
        while self._writing and self._writing[0][1].done():
            batches, future = self._writing.pop(0)
            if error := future.exception():
                if not self._cannot_write:
                    _log.error("Cannot write the history: %s. Runs wait in memory, and paging goes on.", error)
                self._cannot_write = True
                continue
            if self._cannot_write:
                _log.info("The history is being written again.")
            self._cannot_write = False
            self.lost += future.result()
            for key, batch in batches.items():
                self._batches.delete(key)
                self._waiting -= len(batch)
        if self._has_gap and not self.is_behind:
            self._has_gap = False
            self._add(Gap())
        if (step := self._prune_step) and step.done():
            self._prune_step = None
            if step.exception():
                _log.warning("Cannot prune the history: %s.", step.exception())
            elif step.result():
                self._prune_at = -math.inf
        self._note_losses()

    def _note_losses(self) -> None:
        if self._file.rescues > self._rescues_noted:
            self._rescues_noted = self._file.rescues
            self._store.losses.note(Lost.HISTORY, "the history of runs was damaged")
        if self.lost > self._lost_noted and self._throttle.allows():
            what = f"{self.lost - self._lost_noted} reports of runs and tries could not be stored in the history"
            self._lost_noted = self.lost
            self._store.losses.note(Lost.HISTORY, what)

    def _close_file(self) -> None:
        self._is_closed = True
        if self._thread:
            self._thread.shutdown(wait=False, cancel_futures=True)
            self._file.interrupt()
            self._thread.shutdown()
            self._file.close()


def _write_once(
    batches: Batches, writer: Callable[[sqlite3.Connection, list[Change]], int | None], connection: sqlite3.Connection
) -> int:
    """After a crash the main database may still have a batch that was written, and a clock is set back only once."""
    changes: list[Change] = []
    for key, batch in batches.items():
        if connection.execute("INSERT OR IGNORE INTO written (batch) VALUES (?)", (key,)).rowcount:
            changes += batch
    connection.execute(
        "DELETE FROM written WHERE number < (SELECT max(number) FROM written) - ?", (_BATCHES_REMEMBERED,)
    )
    return writer(connection, changes) or 0


def _write_apart(connection: sqlite3.Connection, changes: list[Change], now: float) -> int:
    """So that one which makes no sense does not stop the rest. Gives the number of those."""
    failed = 0
    for change in changes:
        connection.execute("SAVEPOINT change")
        try:
            write(connection, [change], now)
        except ValueError, TypeError, OverflowError:
            connection.execute("ROLLBACK TO change")
            failed += 1
        connection.execute("RELEASE change")
    return failed
