"""Runs that have ended: as they end, from history, and where the stream's word must be checked."""

import contextlib

from airvane.ingest.api.changes import Changes
from airvane.ingest.api.client import Unreadable
from airvane.ingest.api.counts import StandIn
from airvane.ingest.api.deployment import Site
from airvane.ingest.api.events import run_event
from airvane.ingest.api.inventory import Roster
from airvane.ingest.api.reports import Reports
from airvane.ingest.api.rows import RunRow
from airvane.model.dag import Dag, Run
from airvane.storage.database import Database

# At the first start, a failure older than this pages nobody.
_STILL_NEWS = 3600.0
# The stream tells of a run's end before Airflow commits it.
_COMMITTED_WITHIN = 3.0
# A busy scheduler commits a run's end with its whole loop, and its clock may lag a little.
_APPEARS_WITHIN = 15.0
_CHECKS_AT_ONCE = 3
_HISTORY = 25
# A DAG that waits for assets needs more than a week of history, which shows its weekends.
_RHYTHM_PAGE, _RHYTHM_PAGES, _RHYTHM_SPAN = 100, 4, 8 * 86400.0
_HISTORIES_AT_ONCE = 10


class Runs:
    def __init__(self, site: Site, database: Database, roster: Roster, reports: Reports, stand_in: StandIn) -> None:
        self.has_read = False
        self._site = site
        self._roster = roster
        self._reports = reports
        self._stand_in = stand_in
        self._changes: Changes[RunRow] = Changes(
            site, database, "runs", site.api.ended_runs, look_back=_STILL_NEWS, overlap=_APPEARS_WITHIN
        )
        self._failed_in_backlog: dict[str, Dag] = {}

    async def poll(self) -> None:
        site = self._site
        # A failure must not be found before its DAG's team. With no list to be had, each DAG is asked for by name.
        if not (self._roster.was_read or self._roster.is_failing):
            for doubt in site.doubts():
                await self._roster.introduce(doubt.dag)
            return
        self.has_read = True
        try:
            await self._changes.read(self._take)
        finally:
            self._failed_in_backlog = {}
        doubts = [doubt for doubt in site.doubts() if site.clock.uptime - doubt.heard >= _COMMITTED_WITHIN]
        for doubt in doubts[:_CHECKS_AT_ONCE]:
            skipped = site.api.skipped["history"]
            try:
                await self._read_history(doubt.dag)
                await self._roster.refresh(doubt.dag)
            except Unreadable:
                site.dags.settle(doubt, believed=True)
            else:
                # A row that was skipped may be the very run.
                site.dags.settle(doubt, believed=doubt.dag.listing is None or site.api.skipped["history"] > skipped)

    def tick(self) -> None:
        # A failure in a backlog may have been put right by a run further on.
        for dag in self._failed_in_backlog.values():
            self._site.dags.hold(dag)

    async def fill_history(self, with_open_runs: set[str]) -> None:
        """A few DAGs at a time, those first whose alerts may need it soonest."""
        dags = self._site.dags
        unread = [
            dag
            async for dag in self._site.pace.each(self._roster.listed)
            if not dag.history_read and _needs_history(dag)
        ]
        urgent = [
            dag
            async for dag in self._site.pace.each(unread)
            if dag.dag_id in with_open_runs or dags.profile_of(dag).critical
        ]
        for dag in (urgent or unread)[:_HISTORIES_AT_ONCE]:
            with contextlib.suppress(Unreadable), self._site.one_row("history", dag.dag_id):
                await self._read_history(dag)
            dag.history_read = True
            dags.save(dag)

    async def _take(self, row: RunRow) -> None:
        site, changes = self._site, self._changes
        dag = site.dag(row.dag_id)
        await self._roster.introduce(dag)
        was_failing = dag.failure is not None
        self._report(dag, row)
        if changes.in_backlog and dag.failure and not was_failing:
            self._failed_in_backlog[dag.dag_id] = dag
        identity = row.key, row.state, row.start_date
        if changes.has_seen(identity) or not row.end_date or site.ours(row.end_date) < site.began:
            return
        event = run_event(site, row)
        site.publish(event)
        if row.end_date.timestamp() >= changes.remembers_from:
            self._stand_in.count(event)
        changes.note(identity)

    def _report(self, dag: Dag, row: RunRow) -> None:
        site = self._site
        if row.end_date:
            # A run may be given a logical date in the future, or be marked before it is due.
            due = min(filter(None, (row.due, row.start_date, row.end_date)))
            run = Run(site.ours(row.end_date), row.dag_run_id, site.ours(due))
            self._reports.run_ended(dag, run_event(site, row), run, earlier=run.ended < site.began - _STILL_NEWS)

    async def _read_history(self, dag: Dag) -> None:
        site = self._site
        by_assets = not dag.history_read and dag.listing is not None and dag.listing.driven_by == "assets"
        rows = await site.api.history(dag.dag_id, _RHYTHM_PAGE if by_assets else _HISTORY)
        for page in range(1, _RHYTHM_PAGES if by_assets else 1):
            if len(rows) < page * _RHYTHM_PAGE or site.age(rows[-1].end_date) > _RHYTHM_SPAN:
                break
            rows += await site.api.history(dag.dag_id, _RHYTHM_PAGE, len(rows))
        if not dag.history_read and dag.listing:
            dag.forget_measures()
        # No scrape may come between a failure and the success that ended it, so the older runs get only what is quick.
        for row in reversed(rows[_HISTORY:]):
            if row.start_date and row.end_date and (ended := site.ours(row.end_date)) > dag.measured_until:
                dag.measure(row.state, ended, (row.end_date - row.start_date).total_seconds())
        for row in reversed(rows[:_HISTORY]):
            self._report(dag, row)


def _needs_history(dag: Dag) -> bool:
    """Of a paused DAG, history says only whether it paused itself."""
    return dag.listing is not None and not dag.removed and (not dag.paused or dag.listing.pauses_after > 0)
