"""Which DAGs there are: paused or not, when each is next due, and whose it is."""

import contextlib
import logging
import re
import sys
from collections.abc import Collection
from datetime import timedelta

from airvane.base.families import label_text
from airvane.ingest.api.budget import Budget
from airvane.ingest.api.client import Forbidden, Missing, Unreadable
from airvane.ingest.api.deployment import Site
from airvane.ingest.api.families import FAILING
from airvane.ingest.api.requests import Shifted
from airvane.ingest.api.rows import DagRow
from airvane.model.dag import Dag, Listing
from airvane.model.profile import Tagged, read_tags
from airvane.storage.store import Store, Table
from airvane.tracking.eviction import Eviction, series_of_dags

_ASKED_AT_ONCE = 5
_WAITS_FOR_ASSETS = re.compile(r"(Partitioned )?(Asset|Dataset)( and .*)?")
_SERIES_AT_ONCE = 200

_log = logging.getLogger(__name__)


class Roster:
    def __init__(self, site: Site, store: Store, eviction: Eviction) -> None:
        self.count: int | None = None
        """DAGs in the last whole list."""
        self.listed: list[Dag] = [
            dag for dag in site.dags if dag.deployment == site.name and dag.listing and not dag.removed
        ]
        self.past_due_at: dict[str, float] = {}
        """For each DAG whose next run was due and not created when it was last read: when that was."""
        self._site = site
        self._store = store
        self._eviction = eviction
        self._budget = Budget(site.clock, most=20, each_second=0.2)
        self.was_read = bool(self.listed)
        self._asked_about: set[str] = set()
        self._unreadable: set[str] = set()
        self._just_removed: set[str] = set()

    @property
    def is_failing(self) -> bool:
        return "dags" in self._site.read_by(FAILING, "resource")

    async def poll(self) -> None:
        site, listed, count, is_whole = self._site, dict[str, Dag](), 0, True
        skipped_before = site.api.skipped["dags"]
        try:
            async for row in site.api.dags():
                with site.one_row("dags", row.dag_id):
                    if site.dags.knows(site.name, row.dag_id) or self._has_place_for(row):
                        listed[row.dag_id] = self._take(row)
                count += 1
                await site.pace.keep()
        except Shifted:
            is_whole = False
        skipped = site.api.skipped["dags"] - skipped_before
        unread = await self._find_removed(listed, is_whole=is_whole, has_gaps=skipped > 0)
        self.was_read = True
        self._asked_about -= {
            dag_id async for dag_id in site.pace.each(list(self._asked_about)) if not site.dags.knows(site.name, dag_id)
        }
        if is_whole:
            self.listed, self.count = [*listed.values(), *unread], count + skipped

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
        row = await self._site.api.dag(dag.dag_id)
        if row.is_removed:
            self._remove(dag)
        else:
            self._take(row)

    def _has_place_for(self, row: DagRow) -> bool:
        listing, tagged = self._listing(row)
        dag = Dag(self._site.name, row.dag_id, claims=tagged.claims, listing=listing, paused=bool(row.is_paused))
        return self._eviction.has_place_for(dag)

    def _listing(self, row: DagRow) -> tuple[Listing, Tagged]:
        site = self._site
        tags = tuple(sorted(sys.intern(tag.name) for tag in row.tags or ()))
        tagged, schedule = read_tags(tags, row.owners), _schedule(row)
        due = row.next_dagrun_run_after or row.next_dagrun_create_after
        by_assets = bool(schedule and _WAITS_FOR_ASSETS.fullmatch(schedule))
        listing = Listing(
            driven_by="assets" if by_assets else "time" if schedule and schedule != "@once" else "people",
            next_due=site.ours(due) if due and row.scheduling_state != "draining" else None,
            deadline=tagged.deadline,
            max_active_runs=row.max_active_runs,
            max_active_tasks=row.max_active_tasks,
            pauses_after=row.max_consecutive_failed_dag_runs or 0,
            owner=sys.intern(", ".join(sorted(row.owners))) or None,
            tags=tags,
            file=row.fileloc,
            schedule=schedule and sys.intern(schedule),
        )
        return listing, tagged

    def _take(self, row: DagRow) -> Dag:
        site = self._site
        dag = site.dags.see(site.name, row.dag_id, spelt_exactly=True)
        (listing, tagged), paused = self._listing(row), bool(row.is_paused)
        if not paused and listing.driven_by != "assets" and listing.next_due and listing.next_due < site.clock.wall:
            self.past_due_at[dag.dag_id] = site.clock.wall
        else:
            self.past_due_at.pop(dag.dag_id, None)
        if listing == dag.listing and paused == dag.paused and not dag.removed:
            return dag
        if tagged.unreadable and (dag.listing is None or dag.listing.tags != listing.tags):
            _log.warning(
                "The DAG %s has the tag %r, which is ignored. An impact is critical, high, normal or low, "
                "and a deadline is like 90m or 2h.",
                dag.dag_id,
                tagged.unreadable[0],
            )
        if paused and not dag.paused and dag.listing:
            dag.paused_at = site.clock.wall
        elif not paused and (not dag.active or (dag.listing is None and self.was_read)):
            dag.paused_at, dag.paused_by, dag.resumed_at = None, None, site.clock.wall
        was_listed = dag.listing is not None
        dag.listing, dag.paused, dag.removed = listing, paused, False
        site.dags.claim(dag, tagged.claims, is_a_change=was_listed)
        site.dags.save(dag)
        return dag

    async def _find_removed(self, listed: Collection[str], *, is_whole: bool, has_gaps: bool) -> list[Dag]:
        """A DAG also drops out of the list when the login loses sight of it, so each is asked for by name.

        Gives those that may only have been skipped, if the list `has_gaps`. What is known of them stands.
        """
        site = self._site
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
                site.dags.unlist(dag)
            except Unreadable as error:
                if has_gaps and not isinstance(error, Missing):
                    self._unreadable.add(dag.dag_id)
                # One that only the stream knows may be another Airflow's, and its failure must not be hidden.
                elif is_whole and dag.listing:
                    self._remove(dag)
        if is_whole and not has_gaps and all(dag.removed for dag in gone[:_ASKED_AT_ONCE]):
            async for dag in site.pace.each(gone):
                self._remove(dag)
        removed, self._just_removed = self._just_removed, set()
        if removed := {dag_id async for dag_id in site.pace.each(removed) if dag_id not in listed}:
            await self._forget_series(removed)
        return [dag for dag in gone if has_gaps and dag.listing and not dag.removed]

    async def _absent(self, listed: Collection[str]) -> tuple[list[Dag], list[Dag]]:
        """Those that were listed before; and those that never were nor were asked for, failing ones first."""
        gone, failing, others = list[Dag](), list[Dag](), list[Dag]()
        async for dag in self._site.pace.each(list(self._site.dags)):
            if dag.deployment != self._site.name or dag.dag_id in listed or dag.removed:
                continue
            if dag.listing:
                gone.append(dag)
            elif dag.dag_id not in self._asked_about:
                (failing if dag.failure else others).append(dag)
        return gone, failing + others

    def _remove(self, dag: Dag) -> None:
        # Its record stays: on Airflow 3, a DAG is gone for as long as its file fails to import.
        dag.removed, dag.history_read, dag.open_overrun = True, False, None
        self.past_due_at.pop(dag.dag_id, None)
        self._just_removed.add(dag.dag_id)
        self._site.dags.save(dag)

    async def _forget_series(self, dag_ids: set[str]) -> None:
        keys = {label_text(deployment=self._site.name, dag_id=dag_id) for dag_id in dag_ids}
        doomed: list[tuple[Table, str]] = []
        async for found in self._site.pace.each(series_of_dags(self._store, keys)):
            doomed += [(table, labels) for _, table, labels in found]
        for start in range(0, len(doomed), _SERIES_AT_ONCE):
            self._store.forget(doomed[start : start + _SERIES_AT_ONCE])
            await self._site.pace.give_way()


def _schedule(row: DagRow) -> str | None:
    if interval := row.schedule_interval:
        return interval.value or str(timedelta(interval.days, interval.seconds))
    return None if row.timetable_summary == "None" else row.timetable_summary
