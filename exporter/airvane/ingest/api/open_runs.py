"""What should have happened by now: runs never created, runs that hang, missed deadlines, DAGs with no success."""

import contextlib
from collections import defaultdict
from datetime import datetime

from airvane.ingest.api import families
from airvane.ingest.api.deployment import Site
from airvane.ingest.api.events import run_event
from airvane.ingest.api.inventory import Roster
from airvane.ingest.api.readings import Sample
from airvane.ingest.api.requests import Shifted
from airvane.ingest.api.rows import RunRow
from airvane.model.dag import Dag, Listing, Overrun
from airvane.settings.thresholds import LEAST_SLOW_RUN_FACTOR

_OVERDUE_FROM = 60.0
_LEAST_STALE = 900.0
# A run that starts this long after it was due is a catch-up, or was cleared.
_CATCH_UP = 86400.0
_CATCH_UP_LINGERS = 1800.0
_CONFIRMED_AT_ONCE = 3
_CONFIRMED_FOR = 30.0


class Lateness:
    def __init__(self, site: Site, roster: Roster) -> None:
        self.open_runs: dict[str, list[RunRow]] = {}
        self.read_at = 0.0
        """When `open_runs` was asked for, or 0."""
        self._site = site
        self._roster = roster
        self._published: set[object] = set()
        self._overdue: dict[str, tuple[float, float]] | None = None
        """By DAG: the due time, and since when nothing has excused it."""
        self._caught_up_at = dict.fromkeys(site.read_by(families.CATCHING_UP, "dag_id"), site.clock.uptime)

    async def poll(self) -> None:
        site, open_before, read_before = self._site, self.open_runs, self.read_at
        await self._read_open_runs()
        overdue = await self._find_overdue()
        stale, missed, ages = {}, [], []
        async for dag in site.pace.each(self._roster.listed):
            runs = self.open_runs.get(dag.dag_id, [])
            if dag.listing is None or not (runs or dag.open_overrun or dag.dag_id in overdue or _by_assets(dag)):
                continue
            ages += self._ages(dag, runs)
            # A slow run that has just ended stays slow until the poll of ended runs has measured it.
            just_ended = {run.key for run in open_before.get(dag.dag_id, [])} - {run.key for run in runs}
            if not (just_ended and dag.measured_until < read_before):
                self._judge_duration(dag, runs)
            if dag.active:
                missed += self._missed_deadline(dag, dag.listing, runs, is_overdue=dag.dag_id in overdue)
                if dag.dag_id not in overdue and (silence := self._staleness(dag, dag.listing, runs)):
                    stale[dag.dag_id] = silence
                if any(self._catches_up(dag, run) for run in runs):
                    self._caught_up_at[dag.dag_id] = site.clock.uptime
        oldest = site.clock.uptime - _CATCH_UP_LINGERS
        self._caught_up_at = {dag: at async for dag, at in site.pace.each(self._caught_up_at.items()) if at > oldest}
        await site.write_by_dag(families.OVERDUE, overdue)
        await site.write_by_dag(families.STALE, stale)
        await site.write_by_dag(families.CATCHING_UP, dict.fromkeys(self._caught_up_at, 1))
        await site.write_many(families.DEADLINE_MISSED, missed)
        await site.write_many(families.OPEN_RUN, ages)

    async def _read_open_runs(self) -> None:
        site, runs, asked_at = self._site, {}, self._site.clock.wall
        try:
            async for run in site.api.open_runs():
                runs[run.key] = run
        except Shifted:
            # A run ended between pages and hid another, whose alert must not flicker. So the list is read twice.
            with contextlib.suppress(Shifted):
                async for run in site.api.open_runs():
                    runs[run.key] = run
        by_dag = defaultdict(list)
        published: set[object] = set()
        async for run in site.pace.each(runs.values()):
            by_dag[run.dag_id].append(run)
            with site.one_row("open_runs", run.dag_id):
                await self._roster.introduce(site.dag(run.dag_id))
                if run.state == "running" and run.start_date and site.ours(run.start_date) >= site.began:
                    published.add(key := (run.key, run.start_date))
                    if key not in self._published:
                        site.publish(run_event(site, run))
        self.open_runs, self.read_at, self._published = dict(by_dag), asked_at, published

    async def _find_overdue(self) -> dict[str, float]:
        site, now, past_due_at = self._site, self._site.clock.wall, self._roster.past_due_at
        shown = await site.read_by_dag(families.OVERDUE)
        if self._overdue is None and self._roster.count is None:
            return shown  # After a restart, until the list has been read.
        before, self._overdue, scheduler_is_up = self._overdue, {}, site.scheduler_is_up
        async for dag_id in site.pace.each(list(past_due_at)):
            if (due := self._unexcused_due(site.dag(dag_id))) is None:
                continue
            # From when it was first seen so: a due time that is old but moves on is a catch-up.
            known_due, since = (before or {}).get(dag_id, (None, now))
            # Without catch-up, each parse moves the due time on to the latest tick, though no run was made.
            skipped = due > since > site.dag(dag_id).last_ended and dag_id not in self.open_runs
            if not (known_due == due or (known_due and skipped)) or not (scheduler_is_up or dag_id in shown):
                since = past_due_at.get(dag_id, now) - shown[dag_id] if before is None and dag_id in shown else now
            self._overdue[dag_id] = due, since
        # With thousands of DAGs the list is minutes old, and a run may have been made since.
        suspects = [
            dag async for dag, (_, since) in site.pace.each(self._overdue.items()) if now - since >= _OVERDUE_FROM
        ]
        await self._confirm_oldest(suspects)
        overdue = {}
        async for dag_id in site.pace.each(suspects):
            due, since = self._overdue[dag_id]
            seen_for = past_due_at.get(dag_id, 0) - since
            if seen_for >= _OVERDUE_FROM and self._unexcused_due(site.dag(dag_id)) == due:
                overdue[dag_id] = seen_for
        return overdue

    async def _confirm_oldest(self, dag_ids: list[str]) -> None:
        site, now = self._site, self._site.clock.wall
        oldest: list[tuple[float, str]] = []
        async for dag_id in site.pace.each(dag_ids):
            if now - (read_at := self._roster.past_due_at.get(dag_id, now)) > _CONFIRMED_FOR:
                oldest = sorted([*oldest, (read_at, dag_id)])[:_CONFIRMED_AT_ONCE]
        for _, dag_id in oldest:
            await self._roster.introduce(site.dag(dag_id), again=True)

    def _unexcused_due(self, dag: Dag) -> float | None:
        site, listing, runs = self._site, dag.listing, self.open_runs.get(dag.dag_id, [])
        if not (listing and listing.next_due and dag.active) or listing.next_due > site.clock.wall:
            return None
        held = listing.max_active_runs is not None and len(runs) >= listing.max_active_runs
        made = any(run.run_type == "scheduled" and run.due and site.ours(run.due) >= listing.next_due for run in runs)
        return None if held or made else listing.next_due

    def _ages(self, dag: Dag, runs: list[RunRow]) -> list[Sample]:
        ages: dict[str, float] = {}
        for run in runs:
            since = run.start_date if run.state == "running" else run.queued_at or run.due
            ages[run.state] = max(ages.get(run.state, 0), self._site.age(since))
        return [Sample({"dag_id": dag.dag_id, "state": state}, age) for state, age in sorted(ages.items())]

    def _judge_duration(self, dag: Dag, runs: list[RunRow]) -> None:
        site, overrun = self._site, None
        running = [run for run in runs if run.state == "running"]
        if running and (usual := dag.usual_duration):
            oldest = max(running, key=lambda run: site.age(run.start_date))
            # A paused DAG's run stands still.
            took = min(site.age(oldest.start_date), site.clock.wall - dag.resumed_at)
            if took >= usual * LEAST_SLOW_RUN_FACTOR:
                overrun = Overrun(took, usual, {"running": "true", **self._labels_of(oldest)})
        if overrun != dag.open_overrun:
            dag.open_overrun = overrun
            site.dags.save(dag)

    def _missed_deadline(self, dag: Dag, listing: Listing, runs: list[RunRow], *, is_overdue: bool) -> list[Sample]:
        site, deadline = self._site, self._site.dags.profile_of(dag).deadline
        if not deadline:
            return []
        awaited = [run for run in runs if not (self._catches_up(dag, run) or self._is_redone(dag, run))]
        late = [(site.age(_wanted_from(run)), self._labels_of(run)) for run in awaited]
        if is_overdue and listing.next_due and listing.next_due >= dag.resumed_at:
            late.append((site.clock.wall - listing.next_due, {}))
        age, labels = max(late, key=lambda each: each[0], default=(0.0, {}))
        return [Sample({"dag_id": dag.dag_id, **labels}, age - deadline)] if age > deadline else []

    def _is_redone(self, dag: Dag, run: RunRow) -> bool:
        """It was cleared after it, or a newer run, had succeeded."""
        site, success, begun = self._site, dag.newest_success, run.queued_at or run.start_date
        if success is None or (begun and site.ours(begun) < success.ended):
            return False
        return success.run_id == run.dag_run_id or bool(run.due and success.due and site.ours(run.due) < success.due)

    def _catches_up(self, dag: Dag, run: RunRow) -> bool:
        site = self._site
        if run.run_type == "backfill" or run.due is None:
            return True
        before_unpausing = run.run_type == "scheduled" and site.ours(run.due) < dag.resumed_at - _OVERDUE_FROM
        return before_unpausing or site.age(run.due) - site.age(run.queued_at or run.start_date) > _CATCH_UP

    def _staleness(self, dag: Dag, listing: Listing, runs: list[RunRow]) -> float | None:
        site, now, rhythm = self._site, self._site.clock.wall, dag.rhythm
        if dag.failure or not (rhythm and dag.history_read and (gap := rhythm.median_gap)):
            return None
        factor, latest = site.dags.settings.thresholds.stale_factor, rhythm.recent[-1]
        quiet_for = now - max(latest, dag.resumed_at)
        if quiet_for < max(gap * factor, _LEAST_STALE):
            return None
        if listing.driven_by == "assets":
            return now - latest if quiet_for > (rhythm.usual_silence(now) or gap) * factor else None
        # A schedule says itself when nothing is expected. So a run must be open, and as late as that.
        open_for = max((site.age(run.queued_at or run.start_date or run.due) for run in runs), default=0)
        late_by = open_for - (dag.usual_duration or 0)
        return now - latest if listing.driven_by == "time" and late_by > gap * (factor - 1) else None

    def _labels_of(self, run: RunRow) -> dict[str, str]:
        links = self._site.links
        return {"run_id": run.dag_run_id, "run_url": links.run(*run.key, run.logical_date) if links else ""}


def _wanted_from(run: RunRow) -> datetime | None:
    """A person may trigger a run for any date."""
    return run.due if run.run_type == "scheduled" else run.run_after or run.start_date or run.due


def _by_assets(dag: Dag) -> bool:
    return dag.listing is not None and dag.listing.driven_by == "assets"
