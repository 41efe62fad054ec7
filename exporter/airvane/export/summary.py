"""The bridge's /api/v1/summary: each DAG's runs in a period and in the one before, for the report."""

import asyncio
import math
import sqlite3
from bisect import bisect
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import batched
from operator import attrgetter
from typing import NamedTuple

import msgspec
from aiohttp import web

from airvane.base.clock import Clock
from airvane.base.words import span
from airvane.detectors.deadlines import Deadlines
from airvane.export.api import readable_history
from airvane.export.owners import OwnedDag, owned_dags
from airvane.export.parameters import Parameter, json_error, parameters_of, some_text
from airvane.model.dag import Dag
from airvane.model.delivery import Delivery, by_clock
from airvane.model.report import MOST_RANKED, CountedDag, FlakyTask, RunCounts, RunsSummary
from airvane.settings.deadline import AfterDue, ByClock, Deadline
from airvane.settings.values import Duration
from airvane.storage.history import History, totals
from airvane.storage.history.totals import Period
from airvane.tracking.tracker import Tracker

_NONE = RunCounts()
_WEEK = 7 * 86400.0
_DAGS_AT_ONCE = 100
# A run that was due so long before one deadline has no bearing on the next.
_MARGIN = 3600.0
_PARAMETERS: dict[str, Parameter] = {
    "since": (Duration.parse, "a duration, such as 7d"),
    "deployment": some_text("a deployment's name"),
    "team": some_text("a team's name"),
}


class _Awaited(NamedTuple):
    dag: Dag
    deadline: Deadline
    since: float


class SummaryApi:
    def __init__(self, history: History, clock: Clock, tracker: Tracker, deadlines: Deadlines) -> None:
        self._history = history
        self._clock = clock
        self._dags = tracker.dags
        self._api = tracker.api
        self._deadlines = deadlines
        # Each reads much of the history, and several at once would keep it from being written.
        self._one_at_a_time = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/api/v1/summary", self._answer)]

    async def _answer(self, request: web.Request) -> web.Response:
        values, kept = parameters_of(request, _PARAMETERS), self._history.span
        if (seconds := values.get("since", min(_WEEK, kept))) > kept:
            raise json_error(web.HTTPBadRequest, f"The history holds only {span(kept)}. `history` sets that.")
        with readable_history():
            async with self._one_at_a_time:
                whose = values.get("deployment"), values.get("team")
                chosen = await owned_dags(self._history, self._dags, *whose, also=self._deadlines.awaited())
                summary = await self._summary(chosen, seconds)
        return web.Response(body=msgspec.json.encode(summary), content_type="application/json")

    async def _summary(self, chosen: dict[int, OwnedDag], seconds: float) -> RunsSummary:
        now, reaches = self._clock.wall, 2 * seconds <= self._history.span
        period = now - seconds, now
        counts = await self._counts(chosen, period)
        before = await self._counts(chosen, (now - 2 * seconds, now - seconds)) if reaches else {}
        dags = [
            CountedDag(dag.deployment, dag.dag_id, dag.profile.team, counts.get(key, _NONE), before.get(key, _NONE))
            for key, dag in chosen.items()
            if counts.get(key, _NONE) != _NONE or before.get(key, _NONE) != _NONE
        ]
        has_before = any(each != _NONE for each in before.values())
        since, until = (datetime.fromtimestamp(moment, UTC) for moment in period)
        incomplete = await self._incomplete({dag.deployment for dag in dags}, now - seconds * (1 + has_before))
        return RunsSummary(since, until, has_before, dags, await self._flakiest(chosen, period), incomplete)

    async def _incomplete(self, deployments: set[str], since: float) -> list[str]:
        """With no login, the history begins with its first run."""
        first = await self._history.read(totals.first_run)
        return [
            name
            for name in sorted(deployments)
            if since < (api.runs_read_back_to if (api := self._api(name)) and api.has_login else first)
        ]

    async def _counts(self, chosen: dict[int, OwnedDag], period: Period) -> dict[int, RunCounts]:
        counts: dict[int, RunCounts] = {}
        for keys in batched(sorted(chosen), _DAGS_AT_ONCE, strict=False):
            awaited = {
                key: self._awaited(chosen[key], deadline) for key in keys if (deadline := chosen[key].profile.deadline)
            }
            counts |= await self._history.read(partial(_count, keys=keys, awaited=awaited, period=period))
        return counts

    def _awaited(self, owned: OwnedDag, deadline: Deadline) -> _Awaited:
        dag = self._dags.get(owned.deployment, owned.dag_id) or Dag(owned.deployment, owned.dag_id, removed=True)
        return _Awaited(dag, deadline, (dag.active and self._deadlines.record(dag).since) or math.inf)

    async def _flakiest(self, chosen: dict[int, OwnedDag], period: Period) -> list[FlakyTask]:
        found = await self._history.read(partial(totals.retried, period=period))
        most = sorted((each for each in found if each[0] in chosen), key=lambda each: -each[2])[:MOST_RANKED]
        return [
            FlakyTask(
                *chosen[key][:2],
                task_id,
                count,
                await self._history.read(partial(totals.successes, dag=key, task_id=task_id, period=period)),
            )
            for key, task_id, count in most
        ]


def _count(
    connection: sqlite3.Connection, keys: Sequence[int], awaited: dict[int, _Awaited], period: Period
) -> dict[int, RunCounts]:
    counts = totals.run_totals(connection, keys, period)
    for key, each in awaited.items():
        counts[key].deadlines, counts[key].deadlines_met = _deadlines_met(connection, key, each, period)
    return counts


def _deadlines_met(connection: sqlite3.Connection, key: int, awaited: _Awaited, period: Period) -> tuple[int, int]:
    """How many were due and met, by the deadline that the DAG has now, so that earlier runs count too."""
    (since, until), dag, deadline = period, awaited.dag, awaited.deadline
    if isinstance(deadline, AfterDue):
        return totals.ended_within(connection, key, period, deadline.seconds)
    if not isinstance(deadline, ByClock):
        return 0, 0
    runs = sorted(totals.ended_runs(connection, key, (since - _WEEK, until)), key=attrgetter("due"))
    dues = [run.due for run in runs]
    # A deadline counts from the first run, or from when it was set. It ends with the last if the DAG has stopped.
    if (first := min([awaited.since, *dues[:1]])) > until:
        return 0, 0
    due = deadline.next_due(max(since, first))
    last_due = until if dag.active else min(until, deadline.next_due(dues[-1]))
    # A run that is due after a deadline meets it only if it succeeded ahead of its time.
    ahead = [run for run in runs if run.succeeded and run.succeeded < run.due]
    deliveries: list[Delivery] = []
    previous = deadline.last_due(due - 1)
    while due <= last_due:
        near = runs[bisect(dues, previous - _MARGIN) : bisect(dues, due)]
        deliveries.append(by_clock(deadline, due, dag, near + ahead, deliveries[-1] if deliveries else None))
        previous, due = due, deadline.next_due(due)
    return len(deliveries), sum(delivery.met for delivery in deliveries)
