"""Fills the history with the runs and tries from before it began. They go nowhere else, so they page nobody."""

import contextlib
import math
import sqlite3
from collections.abc import AsyncGenerator, AsyncIterator
from functools import partial

import msgspec

from airvane.ingest.api.client import NotFound, PollError, ServerError, Unreadable
from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.inventory import DagInventory
from airvane.ingest.api.observations import COMMITTED_WITHIN, run_of, try_of
from airvane.ingest.api.requests import PAGE, Shifted
from airvane.ingest.api.rows import TaskRow
from airvane.model.run import OPEN_TRY
from airvane.storage.database import Database, Records
from airvane.storage.history import History
from airvane.storage.history.file import identity
from airvane.storage.history.reading import Place, next_with_tries

RESOURCE = "earlier_runs"

_REQUESTS_AT_ONCE = 4
_STEPS_PER_CHOICE = 20
_LOOK_AGAIN_AFTER = 60.0
_TRY_AGAIN_AFTER = 600.0
_STATES = {*OPEN_TRY, "success", "failed", "retrying", "skipped", "upstream_failed"}


class Progress(msgspec.Struct, array_like=True, gc=False):
    """How far back one DAG has been read."""

    file: str
    """The identity of the history that holds what was read."""
    began: float
    """The other polls tell of all that comes after this."""
    runs_back_to: float
    """On Airflow's clock."""
    tries_after: Place | None = None
    """The last run whose tries were read."""
    has_tries_to_read: bool = False


class EarlierRuns:
    def __init__(self, polled: PolledDeployment, database: Database, history: History, inventory: DagInventory) -> None:
        self._polled = polled
        self._history = history
        self._inventory = inventory
        self._progress = Records(database, f"earlier runs of {polled.name}", Progress)
        self._steps: AsyncGenerator[None] | None = None
        self._look_at = 0.0
        self._file = ""
        self._put_off: dict[str, float] = {}

    async def poll(self) -> None:
        """A few requests at a time, even for a run of thousands of tasks."""
        if self._history.is_behind or self._polled.clock.uptime < self._look_at:
            return
        for _ in range(_REQUESTS_AT_ONCE):
            steps, self._steps = self._steps or self._read_some(), None
            try:
                await anext(steps)
            except StopAsyncIteration, sqlite3.Error, OSError:  # The history tells of its own faults.
                return
            self._steps = steps

    async def _read_some(self) -> AsyncGenerator[None]:
        """It yields after each request."""
        polled = self._polled
        while chosen := await self._choose(file := await self._history.read(identity)):
            for dag_id in chosen:
                progress = self._progress_of(dag_id, file) or Progress(file, polled.clock.wall, polled.their_now)
                try:
                    async for _ in self._step(dag_id, progress):
                        yield
                except PollError:
                    self._put_off[dag_id] = polled.clock.uptime + _TRY_AGAIN_AFTER
                    raise
                self._put_off.pop(dag_id, None)
                self._progress.put(dag_id, progress)
                yield

    async def _choose(self, file: str) -> list[str]:
        """DAGs that someone waits for first, and then those that have been read least far back."""
        polled, dags, oldest = self._polled, self._polled.account.dags, self._oldest()
        unread, followed, read_back_to = [], polled.account.dependencies.followed(polled.name), oldest
        if file != self._file:
            self._file, polled.state.runs_read_back_to = file, math.inf
        async for dag in polled.pace.each(self._inventory.listed):
            if dag.listing and not (dag.history_read or dag.paused or dag.removed):
                return []  # Alerts wait for its latest runs, and both polls together would ask too much.
            progress = self._progress_of(dag.dag_id, file)
            read_back_to = max(read_back_to, progress.runs_back_to if progress else math.inf)
            is_read = progress and not progress.has_tries_to_read and progress.runs_back_to <= oldest
            if not is_read and self._put_off.get(dag.dag_id, 0.0) <= polled.clock.uptime:
                unread.append((dag.dag_id not in followed, -_reached(progress), dag.dag_id))
        if self._inventory.was_read:
            # A DAG that appears later takes nothing back, or the dashboards' counts would jump until it was read.
            polled.state.runs_read_back_to = min(polled.state.runs_read_back_to, read_back_to - polled.api.client.ahead)
        if not unread and self._inventory.was_read:
            self._look_at = polled.clock.uptime + _LOOK_AGAIN_AFTER
            async for dag_id in polled.pace.each(list(self._progress.by_key)):
                if dags.get(polled.name, dag_id) is None:
                    self._progress.delete(dag_id)
        unread.sort()
        return [dag_id for is_ordinary, _, dag_id in unread[:_STEPS_PER_CHOICE] if is_ordinary == unread[0][0]]

    async def _step(self, dag_id: str, progress: Progress) -> AsyncIterator[None]:
        """The tries of one run, or else a page of runs."""
        if progress.has_tries_to_read:
            name, span = self._polled.name, (self._history.kept_from, progress.began)
            question = partial(next_with_tries, deployment=name, dag_id=dag_id, span=span, after=progress.tries_after)
            if found := await self._history.read(question):
                run_id, place = found
                try:
                    async for _ in self._read_tries(dag_id, run_id):
                        yield
                except (Unreadable, ServerError, Shifted) as error:
                    # A run that fails twice must not keep the DAG's older ones from being read.
                    if not isinstance(error, NotFound) and dag_id not in self._put_off:
                        raise
                progress.tries_after = place
                return
            progress.has_tries_to_read = False
        if progress.runs_back_to > self._oldest():
            progress.runs_back_to = await self._read_runs(dag_id, progress.runs_back_to)
            progress.has_tries_to_read = True

    async def _read_runs(self, dag_id: str, until: float) -> float:
        """Gives how far back they have now been read."""
        polled, since = self._polled, self._oldest()
        skipped, count, reached = polled.api.skipped[RESOURCE], 0, until
        async with contextlib.aclosing(polled.api.runs_between(RESOURCE, dag_id, since, until)) as rows:
            async for row in rows:
                with polled.one_row(RESOURCE, dag_id):
                    self._history.add_run(run_of(polled, row))
                count, reached = count + 1, row.end_date.timestamp() if row.end_date else reached
                if count % PAGE == 0 and reached < until:
                    since = reached
                    break
        # Airflow may have deleted runs from before its oldest, and then the metrics' word on them stands.
        if count and polled.api.skipped[RESOURCE] == skipped:
            ahead, latest = polled.api.client.ahead, polled.clock.wall - COMMITTED_WITHIN
            self._history.confirm(polled.name, dag_id, reached - ahead, min(until - ahead, latest))
        return since

    async def _read_tries(self, dag_id: str, run_id: str) -> AsyncIterator[None]:
        api, count, tried_before = self._polled.api, 0, []
        async for task in api.tasks_of(RESOURCE, dag_id, run_id):
            self._add_try(task, task.state)
            # A task that was cleared has no state, and its last try is among the earlier ones.
            if task.try_number > 1 or (task.try_number == 1 and task.state is None):
                tried_before.append(task)
            if (count := count + 1) % PAGE == 0:
                yield
        for task in tried_before:
            yield
            with contextlib.suppress(NotFound):
                for row in await api.tries(task, RESOURCE):
                    if row.end_date and (row.try_number < task.try_number or task.state is None):
                        was_retried = row.state == "failed" and row.try_number <= row.max_tries
                        earlier = msgspec.structs.replace(row, loop_iteration=task.loop_iteration)
                        self._add_try(earlier, "retrying" if was_retried else row.state)

    def _add_try(self, row: TaskRow, state: str | None) -> None:
        # On 3.4, a row that waits for its retry has no end: it is the next try already.
        state = "retrying" if state == "up_for_retry" and row.end_date else state
        if state in _STATES:
            with self._polled.one_row(RESOURCE, row.dag_id):
                self._history.add_try(try_of(self._polled, row, state))

    def _progress_of(self, dag_id: str, file: str) -> Progress | None:
        progress = self._progress.by_key.get(dag_id)
        return progress if progress and progress.file == file else None

    def _oldest(self) -> float:
        return self._history.kept_from + self._polled.api.client.ahead


def _reached(progress: Progress | None) -> float:
    if progress is None:
        return math.inf
    if not progress.has_tries_to_read:
        return progress.runs_back_to
    return progress.tries_after[0] if progress.tries_after else progress.began
