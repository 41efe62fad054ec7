"""Polls ended runs: each DAG's latest at first, then new ones, and those that the metrics gave without an id."""

import contextlib

from airvane.ingest.api.changes import ChangeFeed
from airvane.ingest.api.client import Unreadable
from airvane.ingest.api.counts import ApiCounts
from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.inventory import DagInventory
from airvane.ingest.api.observations import COMMITTED_WITHIN, run_observation, run_of
from airvane.ingest.api.rows import RunRow
from airvane.model.dag import Dag
from airvane.storage.database import Database

# At the first start, a failure older than this pages nobody.
_STILL_NEWS = 3600.0
# The metrics tell of a run's end before Airflow commits it.
_USUALLY_COMMITTED_WITHIN = 3.0
_CHECKS_AT_ONCE = 3
_LATEST = 25
# A DAG that waits for assets needs more than a week of runs, which show its weekends.
_CADENCE_PAGE, _CADENCE_PAGES, _CADENCE_SPAN = 100, 4, 8 * 86400.0
_DAGS_AT_ONCE = 10


class EndedRuns:
    def __init__(
        self, polled: PolledDeployment, database: Database, inventory: DagInventory, counts: ApiCounts
    ) -> None:
        self._has_read = False
        self._failures_begun = 0
        self._polled = polled
        self._runs = polled.account.runs
        self._inventory = inventory
        self._counts = counts
        self._feed: ChangeFeed[RunRow] = ChangeFeed(
            polled, database, "runs", polled.api.ended_runs, look_back=_STILL_NEWS, overlap=COMMITTED_WITHIN
        )

    @property
    def has_questions(self) -> bool:
        name, runs = self._polled.name, self._runs
        is_first = self._inventory.was_read and not self._has_read
        return is_first or runs.failures_begun(name) > self._failures_begun or bool(runs.unconfirmed(name))

    async def poll(self) -> None:
        try:
            await self._read()
        finally:
            self._failures_begun = self._runs.failures_begun(self._polled.name)

    async def _read(self) -> None:
        polled = self._polled
        # A failure must not be found before its DAG's team. With no list to be had, each DAG is asked for by name.
        if not (self._inventory.was_read or polled.state.list_errors.get("dags")):
            for dag in self._runs.unconfirmed(polled.name):
                await self._inventory.introduce(dag)
            return
        # When polls are few, most would begin with the second reading, which must not keep a page waiting.
        defers_sweep = self.has_questions and polled.quiet.holds_for("runs")
        self._has_read, settled = True, self._feed.settled_until
        asked_at = polled.clock.wall
        polled.quiet.runs_are_read()
        await self._feed.read(self._take, sweeps_seldom=defers_sweep)
        polled.state.runs_read_at = asked_at
        if self._feed.settled_until > settled:
            until = self._feed.settled_until - polled.api.client.ahead
            await polled.pace.finish(self._runs.confirm_all(polled.name, polled.began, until))
        committed = polled.clock.uptime - _USUALLY_COMMITTED_WITHIN
        waiting = [dag for dag in self._runs.unconfirmed(polled.name) if dag.unconfirmed[0].received <= committed]
        for dag in waiting[:_CHECKS_AT_ONCE]:
            await self._check(dag)

    async def read_latest_of_new_dags(self) -> None:
        """A few DAGs at a time, those first whose alerts may need it soonest."""
        polled, dags = self._polled, self._polled.account.dags
        with_open_runs = polled.state.open_runs.by_dag if polled.state.open_runs else {}
        unread = [dag async for dag in polled.pace.each(self._inventory.listed) if _needs_history(dag)]
        urgent = [
            dag
            async for dag in polled.pace.each(unread)
            if dag.dag_id in with_open_runs or dags.profile(polled.name, dag.dag_id).critical
        ]
        for dag in (urgent or unread)[:_DAGS_AT_ONCE]:
            with contextlib.suppress(Unreadable), polled.one_row("history", dag.dag_id):
                await self._read_latest(dag, COMMITTED_WITHIN)
            dags.mark_history_read(dag)

    async def _take(self, row: RunRow) -> None:
        polled, feed = self._polled, self._feed
        await self._inventory.introduce(polled.dag(row.dag_id))
        polled.account.observe_runs([run_of(polled, row)], watched_from=polled.began - _STILL_NEWS)
        identity = row.key, row.state, row.start_date
        if feed.has_seen(identity) or not row.end_date or polled.ours(row.end_date) < polled.began:
            return
        observation = run_observation(polled, row)
        polled.quiet.check(observation.event, observation.at)
        polled.publisher.publish(observation)
        if row.end_date.timestamp() >= feed.remembers_from:
            self._counts.count(observation.event)
        feed.note(identity)

    async def _check(self, dag: Dag) -> None:
        try:
            await self._inventory.refresh(dag)
            is_confirmed = await self._read_latest(dag, _USUALLY_COMMITTED_WITHIN)
        except Unreadable:
            is_confirmed = False
        if not is_confirmed:
            self._runs.believe(dag)

    async def _read_latest(self, dag: Dag, committed_within: float) -> bool:
        """Whether the list is the last word on the runs that the metrics reported."""
        polled, asked_at, skipped = self._polled, self._polled.clock.wall, self._polled.api.skipped["history"]
        by_assets = not dag.history_read and dag.listing is not None and dag.listing.driven_by == "assets"
        rows = await polled.api.history(dag.dag_id, _CADENCE_PAGE if by_assets else _LATEST)
        for page in range(1, _CADENCE_PAGES if by_assets else 1):
            if len(rows) < page * _CADENCE_PAGE or asked_at - (polled.past(rows[-1].end_date) or 0) > _CADENCE_SPAN:
                break
            rows += await polled.api.history(dag.dag_id, _CADENCE_PAGE, len(rows))
        runs = [run_of(polled, row) async for row in polled.pace.each(rows) if row.end_date]
        polled.account.observe_runs(runs, watched_from=polled.began - _STILL_NEWS)
        # A DAG that is not listed may be another Airflow's, and a row that was skipped may be the very run.
        if dag.listing is None or polled.api.skipped["history"] > skipped:
            return False
        self._runs.confirm(dag, polled.began, asked_at - committed_within)
        return True


def _needs_history(dag: Dag) -> bool:
    """Of a paused DAG, the latest runs say only whether it paused itself."""
    if dag.history_read or dag.listing is None or dag.removed:
        return False
    return not dag.paused or dag.listing.pauses_after > 0
