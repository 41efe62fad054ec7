"""Keeps a hash of each DAG's file, so that a page can say whether it has changed. The code itself is not kept."""

import math

from airvane.ingest.api.client import PollError
from airvane.ingest.api.deployment import PolledDeployment
from airvane.model.dag import Dag

RESOURCE = "dag_sources"
_AT_MOST_EVERY = 600.0


class DagCode:
    def __init__(self, polled: PolledDeployment) -> None:
        self._polled = polled
        self._causes = polled.account.causes
        self._refused_at: dict[str, float] = {}

    async def poll(self) -> None:
        """Reads one DAG that has succeeded since it was last read: a critical one, or the longest unread."""
        polled = self._polled
        wanted = [
            (not polled.account.dags.profile(polled.name, dag.dag_id).critical, read_at, dag.dag_id, dag)
            async for dag in polled.pace.each(list(polled.account.dags))
            if dag.deployment == polled.name and (read_at := self._stale_since(dag)) is not None
        ]
        if wanted:
            await self._read(min(wanted)[-1])

    async def read_after_failure(self, dag: Dag) -> None:
        if (seen := self._causes.code_seen(dag)) and not seen[1] and dag.summary.newest_success:
            await self._read(dag)

    def _stale_since(self, dag: Dag) -> float | None:
        success = dag.summary.newest_success
        if not (success and dag.listing and dag.active):
            return None
        seen, _ = self._causes.code_seen(dag) or (-math.inf, False)
        read_at = max(seen, self._refused_at.get(dag.dag_id, -math.inf))
        is_stale = read_at < min(success.ended - (success.duration or 0), self._polled.clock.wall - _AT_MOST_EVERY)
        return read_at if is_stale else None

    async def _read(self, dag: Dag) -> None:
        """A login may well be kept from DAGs' code, and no alert depends on it."""
        try:
            self._causes.see_code(dag, await self._polled.api.code_hash(RESOURCE, dag.dag_id))
        except PollError:
            self._refused_at[dag.dag_id] = self._polled.clock.wall
