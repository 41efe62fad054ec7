"""Finds why tries failed, within a budget."""

import contextlib
import enum

from airvane.ingest.api.budget import Budget
from airvane.ingest.api.client import Forbidden, PollError
from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.observations import try_of
from airvane.ingest.api.rows import TaskRow
from airvane.ingest.task_log import cause_in_log
from airvane.model.root_cause import Cause

# A log can only be read from its start.
_LONGEST_LOG = 8 * 1024 * 1024
_END_OF_LOG = 96 * 1024
_REMEMBERED = 256
_ASK_AGAIN_AFTER = 600.0
_IN_THE_AUDIT_LOG = {
    "heartbeat timeout": Cause("The task stopped sending heartbeats: its worker was lost.", killed=True),
    "state mismatch": Cause("The executor saw the task end, and it had not reported how.", killed=True),
    "stuck in queued tries exceeded": Cause("The task stayed queued, and no worker took it."),
}


class Need(enum.Enum):
    """The share of a budget that must be left for greater needs."""

    CRITICAL_PAGE = 0.0
    PAGE = 0.25
    FINAL_TRY = 0.55
    LATER = 0.7


class CauseReader:
    def __init__(self, polled: PolledDeployment) -> None:
        self._polled = polled
        self._budget = Budget(polled.clock, most=20, each_second=0.2)
        self._lengths = Budget(polled.clock, most=10, each_second=0.1)
        self._known: dict[object, Cause] = {}
        self._audit_closed_until = 0.0

    async def of(self, task: TaskRow, need: Need) -> Cause:
        """Empty where it cannot be had, which never keeps a failure from being reported."""
        key = task.key, task.try_number
        if key in self._known or not self._budget.spend(leaving=need.value):
            return self._known.get(key, Cause())
        cause = await self._from_log(task)
        if not cause.error:
            cause = await self._from_audit_log(task)
        if cause.error:
            self._known[key] = cause
            if len(self._known) > _REMEMBERED:
                del self._known[next(iter(self._known))]
        return cause

    async def measure(self, task: TaskRow, need: Need) -> None:
        """Finds how many indexes a mapped task has."""
        if task.map_index < 0 or task.iteration:
            return
        causes, task_try = self._polled.account.causes, try_of(self._polled, task, "failed")
        if not causes.is_measured(task_try) and self._lengths.spend(leaving=need.value):
            with contextlib.suppress(PollError):
                causes.measure(task_try, await self._polled.api.map_length(task))

    async def _from_log(self, task: TaskRow) -> Cause:
        end, size = bytearray(), 0
        try:
            async with self._polled.api.log(task) as response:
                async for chunk in response.content.iter_any():
                    if (size := size + len(chunk)) > _LONGEST_LOG:
                        return Cause()
                    end += chunk
                    del end[:-_END_OF_LOG]
        except PollError:
            return Cause()
        return cause_in_log(end.decode(errors="replace"))

    async def _from_audit_log(self, task: TaskRow) -> Cause:
        if self._polled.clock.uptime < self._audit_closed_until:
            return Cause()
        try:
            entries = await self._polled.api.audit_of(task, list(_IN_THE_AUDIT_LOG))
        except PollError as error:
            if isinstance(error, Forbidden):
                self._audit_closed_until = self._polled.clock.uptime + _ASK_AGAIN_AFTER
            return Cause()
        return next((_IN_THE_AUDIT_LOG[each.event] for each in entries if each.event in _IN_THE_AUDIT_LOG), Cause())
