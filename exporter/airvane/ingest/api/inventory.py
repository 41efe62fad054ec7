"""Polls the list of DAGs, with each one's team, its next due time and whether it is paused.

Airflow works out which DAGs the login may see for each page anew, so a long list is its dearest answer. Most turns
therefore ask only for what an alert may wait for: a DAG that has come, gone, been paused or become due.
"""

import contextlib
import logging
import math
import re
import sys
from collections.abc import AsyncIterator, Collection
from datetime import timedelta

from msgspec.structs import replace

from airvane.ingest.api.budget import Budget
from airvane.ingest.api.client import Forbidden, NotFound, Unreadable
from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.requests import PAGE, Shifted
from airvane.ingest.api.rows import DagRow
from airvane.model.api import PastDue
from airvane.model.dag import LEAST_STALE, Dag, Listing
from airvane.model.tags import ownership_of, read_tags

_ASKED_AT_ONCE = 5
# With fewer pages, it costs about as much to ask what has changed.
_LONG_FROM = 6
# Nothing tells of an edited tag or schedule, so the whole list is still read once in so many turns.
_WHOLE_EVERY, _WHOLE_WHEN_QUIET = 6, 18
# Where Airflow has no password to hash, so many DAGs that are asked for by name cost it well under a page.
_BY_NAME_FOR_A_PAGE = 5
_HELD_UP_AT_TURN = 2
_WAITS_FOR_ASSETS = re.compile(r"(Partitioned )?(Asset|Dataset)( and .*)?")

# A cron expression, a preset such as `@hourly`, or a length of time. Any other timetable may simply have run out.
_REPEATS = re.compile(r"@(?!once|continuous)\w+|[\d*]\S*( [\d*?L]\S*){2}( \S+){2,3}|(\d+ days?, )?\d+:\d\d:\d\d")
# A DAG's last run may come this long before its end date.
_LONGEST_PERIOD = 35 * 86400.0

_log = logging.getLogger(__name__)


class DagInventory:
    def __init__(self, polled: PolledDeployment) -> None:
        self._polled = polled
        self._dags = polled.account.dags
        self.listed = [dag for dag in self._dags if dag.deployment == polled.name and dag.listing and not dag.removed]
        self.was_read = bool(self.listed)
        self._budget = Budget(polled.clock, most=20, each_second=0.2)
        self._asked_about: set[str] = set()
        self._unreadable: set[str] = set()
        self._turns: int | None = None
        """Since the whole list was read. None if it must be read again."""
        self._turns_waited: dict[str, int] = {}
        self._asked_at = 0.0
        """On Airflow's clock."""
        self._count_with_removed: int | None = None

    @property
    def _pages(self) -> int:
        return math.ceil((self._polled.state.dag_count or len(self.listed)) / PAGE)

    def pace_of(self, requests: int) -> int:
        """A long list has its turns as often as if each read it whole, whatever they took."""
        return self._pages if self._pages >= _LONG_FROM else requests

    async def poll(self) -> None:
        polled, count_before = self._polled, self._count_with_removed
        whole_every = _WHOLE_WHEN_QUIET if polled.quiet.holds_for("dags") else _WHOLE_EVERY
        turn = whole_every if self._turns is None else self._turns + 1
        since, self._asked_at, self._turns = self._asked_at, polled.their_now, None
        # A renamed DAG leaves the list as long as it was, and this count one higher.
        self._count_with_removed = await polled.api.dag_count(with_removed=True) if self._pages >= _LONG_FROM else None
        with contextlib.suppress(Shifted):
            is_short = turn < whole_every and self._count_with_removed == count_before
            if is_short and await self._read_changed(since, with_limits=turn % _WHOLE_EVERY == 0):
                self._turns = turn
                await self._ask_why_no_next_run(self.listed)
                return
        await self._read_all()

    async def _read_changed(self, since: float, *, with_limits: bool) -> bool:
        """False if the whole list is needed, or would cost less. A limit that was lifted must not page for long."""
        polled, api, now = self._polled, self._polled.api, self._polled.clock.wall
        absent = await self._absent({dag.dag_id async for dag in polled.pace.each(self.listed)})
        held_up = self._newly_held_up()
        stale = {
            dag.dag_id: dag
            async for dag in polled.pace.each(self.listed)
            if _is_due(dag, now) or dag.dag_id in held_up or (with_limits and self._has_a_limit(dag))
        }
        by_name = self._pages * (_BY_NAME_FOR_A_PAGE if api.client.cookie or not api.client.is_airflow_2 else 1)
        most = by_name if api.client.is_airflow_2 else len(self.listed) // 2
        if any(absent) or len(stale) > most or await api.dag_count(with_removed=False) != polled.state.dag_count:
            return False
        stale |= {dag.dag_id: dag async for dag in polled.pace.each(self.listed) if dag.paused}
        await self._take_known(api.paused_dags(), stale)
        if stale and not api.client.is_airflow_2:
            await self._take_known(api.dags_started(since), stale)
        if len(stale) > by_name:
            return False
        for dag in stale.values():
            try:
                await self._read(dag)
            except Unreadable:
                return False
        return True

    def _newly_held_up(self) -> set[str]:
        """DAGs with a run or a task that waits for a second turn. A limit that was lowered would explain that."""
        state = self._polled.state
        runs = state.open_runs.by_dag if state.open_runs else {}
        waiting = {dag_id for dag_id, its_runs in runs.items() if any(run.state == "queued" for run in its_runs)}
        waiting |= {each.dag_id for each in state.waiting if each.state == "scheduled"}
        self._turns_waited = {dag_id: self._turns_waited.get(dag_id, 0) + 1 for dag_id in waiting}
        return {dag_id for dag_id, turns in self._turns_waited.items() if turns == _HELD_UP_AT_TURN}

    def _has_a_limit(self, dag: Dag) -> bool:
        profile = self._dags.profile(dag.deployment, dag.dag_id)
        return bool(profile.is_awaited or profile.max_duration or profile.tasks or profile.has_own_slow_limit)

    async def _take_known(self, rows: AsyncIterator[DagRow], stale: dict[str, Dag]) -> None:
        async for row in rows:
            if self._dags.get(self._polled.name, row.dag_id):
                with self._polled.one_row("dags", row.dag_id):
                    self._take(row)
                stale.pop(row.dag_id, None)
            await self._polled.pace.keep()

    async def _read_all(self) -> None:
        polled, listed, count, is_whole = self._polled, dict[str, Dag](), 0, True
        skipped_before = polled.api.skipped["dags"]
        try:
            async for row in polled.api.dags():
                with polled.one_row("dags", row.dag_id):
                    if self._dags.get(polled.name, row.dag_id) or self._has_place_for(row):
                        listed[row.dag_id] = self._take(row)
                count += 1
                await polled.pace.keep()
        except Shifted:
            is_whole = False
        skipped = polled.api.skipped["dags"] - skipped_before
        unread = await self._find_removed(listed, is_whole=is_whole, has_gaps=skipped > 0)
        self.was_read = True
        self._asked_about -= {
            dag_id
            async for dag_id in polled.pace.each(list(self._asked_about))
            if not self._dags.get(polled.name, dag_id)
        }
        if is_whole:
            self.listed, polled.state.dag_count = [*listed.values(), *unread], count + skipped
            self._turns = None if skipped or self._count_with_removed is None else 0
        await self._ask_why_no_next_run(list(listed.values()))

    async def _ask_why_no_next_run(self, dags: list[Dag]) -> None:
        """Only a DAG's details tell one that is past its end date from one that the scheduler has lost."""
        polled = self._polled
        async for dag in polled.pace.each(dags):
            listing, open_runs = dag.listing, polled.state.open_runs
            if not (listing and open_runs and dag.active) or listing.next_due or listing.lacks_next_run is not None:
                continue
            is_idle = (
                dag.dag_id not in open_runs.by_dag and 0 < dag.summary.last_ended < polled.clock.wall - LEAST_STALE
            )
            if is_idle and _REPEATS.fullmatch(listing.schedule or "") and self._budget.spend(leaving=0.5):
                with contextlib.suppress(Unreadable, Forbidden):
                    end = await polled.api.end_date(dag.dag_id)
                    if dag.listing is listing and dag.active:
                        lacks = end is None or end > polled.clock.wall + _LONGEST_PERIOD
                        self._dags.mark_listed(dag, replace(listing, lacks_next_run=lacks), paused=False, is_new=False)

    async def introduce(self, dag: Dag, *, again: bool = False) -> None:
        """Reads a DAG that has a run and is not in the list yet, so that its team is known before it can fail."""
        is_new = (dag.listing is None or dag.removed) and dag.dag_id not in self._asked_about
        if (is_new or again) and self._budget.spend(leaving=0):
            self._asked_about.add(dag.dag_id)
            await self.refresh(dag)

    async def refresh(self, dag: Dag) -> None:
        """A 404 alone removes nothing: a proxy gives it too, and so does Airflow for a DAG that it cannot load."""
        with contextlib.suppress(Unreadable):
            await self._read(dag)

    async def _read(self, dag: Dag) -> None:
        row = await self._polled.api.dag(dag.dag_id)
        if row.is_removed:
            self._remove(dag)
        else:
            self._take(row)

    def _has_place_for(self, row: DagRow) -> bool:
        listing = self._listing(row)
        ownership = ownership_of(listing.tags, row.owners)
        dag = Dag(self._polled.name, row.dag_id, ownership=ownership, listing=listing, paused=bool(row.is_paused))
        return self._polled.account.has_place_for(dag)

    def _listing(self, row: DagRow) -> Listing:
        polled = self._polled
        tags = tuple(sorted(sys.intern(tag.name) for tag in row.tags or ()))
        schedule = _schedule(row)
        due = row.next_dagrun_run_after or row.next_dagrun_create_after
        by_assets = bool(schedule and _WAITS_FOR_ASSETS.fullmatch(schedule))
        dag, is_draining = self._dags.get(polled.name, row.dag_id), row.scheduling_state == "draining"
        known = dag.listing.lacks_next_run if dag and dag.listing and not (due or row.is_paused) else None
        return Listing(
            driven_by="assets" if by_assets else "time" if schedule and schedule != "@once" else "people",
            next_due=polled.ours(due) if due and not is_draining else None,
            lacks_next_run=False if is_draining else known,
            max_active_runs=row.max_active_runs,
            max_active_tasks=row.max_active_tasks,
            pauses_after=row.max_consecutive_failed_dag_runs or 0,
            owner=sys.intern(", ".join(sorted(row.owners))) or None,
            tags=tags,
            file=row.fileloc,
            schedule=schedule and sys.intern(schedule),
        )

    def _take(self, row: DagRow) -> Dag:
        polled = self._polled
        dag = self._dags.see(polled.name, row.dag_id, spelt_exactly=True)
        listing, paused = self._listing(row), bool(row.is_paused)
        past_due, now = polled.state.past_due, polled.clock.wall
        if not paused and listing.driven_by != "assets" and listing.next_due and listing.next_due < now:
            past_due[dag.dag_id] = PastDue(past_due[dag.dag_id].first_read if dag.dag_id in past_due else now, now)
        else:
            past_due.pop(dag.dag_id, None)
        if dag.tags != listing.tags:
            for tag, problem in read_tags(listing.tags).unreadable.items():
                _log.warning("The DAG %s has the tag %r, which is ignored: %s", dag.dag_id, tag, problem)
        self._dags.mark_listed(dag, listing, paused=paused, is_new=self.was_read)
        return dag

    async def _find_removed(self, listed: Collection[str], *, is_whole: bool, has_gaps: bool) -> list[Dag]:
        """A DAG also drops out of the list when the login loses sight of it, so each is asked for by name.

        Gives those that may only have been skipped, if the list `has_gaps`. What is known of them stands.
        """
        polled = self._polled
        gone, unlisted = await self._absent(listed)
        self._unreadable &= {dag.dag_id for dag in gone}
        gone.sort(key=lambda dag: dag.dag_id in self._unreadable)  # So that they keep no other from being asked for.
        for dag in gone[:_ASKED_AT_ONCE] + unlisted[:_ASKED_AT_ONCE]:
            self._asked_about.add(dag.dag_id)
            try:
                await self._read(dag)
            except Forbidden:
                if not listed:
                    raise
                self._dags.mark_hidden(dag)
            except Unreadable as error:
                if has_gaps and not isinstance(error, NotFound):
                    self._unreadable.add(dag.dag_id)
                # One that only the metrics show may be another Airflow's, and its failure must not be hidden.
                elif is_whole and dag.listing:
                    self._remove(dag)
        if is_whole and not has_gaps and all(dag.removed for dag in gone[:_ASKED_AT_ONCE]):
            async for dag in polled.pace.each(gone):
                self._remove(dag)
        return [dag for dag in gone if has_gaps and dag.listing and not dag.removed]

    async def _absent(self, listed: Collection[str]) -> tuple[list[Dag], list[Dag]]:
        """Those that were listed before; and those that never were nor were asked for, failing ones first."""
        gone, failing, others = list[Dag](), list[Dag](), list[Dag]()
        async for dag in self._polled.pace.each(list(self._dags)):
            if dag.deployment != self._polled.name or dag.dag_id in listed or dag.removed:
                continue
            if dag.listing:
                gone.append(dag)
            elif dag.dag_id not in self._asked_about:
                (failing if dag.summary.failure else others).append(dag)
        return gone, failing + others

    def _remove(self, dag: Dag) -> None:
        self._polled.state.past_due.pop(dag.dag_id, None)
        self._dags.mark_removed(dag)


def _is_due(dag: Dag, now: float) -> bool:
    """Airflow may have named a later run by now. It names none while the DAG is at `max_active_runs`."""
    if not (dag.listing and dag.active) or dag.listing.driven_by == "assets":
        return False
    if dag.listing.next_due:
        return dag.listing.next_due < now
    return dag.listing.driven_by == "time" and dag.listing.lacks_next_run is not False


def _schedule(row: DagRow) -> str | None:
    if interval := row.schedule_interval:
        return interval.value or str(timedelta(interval.days, interval.seconds))
    return None if row.timetable_summary == "None" else row.timetable_summary
