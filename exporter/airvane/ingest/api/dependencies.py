"""Reads the assets, each DAG's condition on them, and the tasks of the DAGs that are followed.

What sensors and triggers name comes at no cost with the rows of their tries.
"""

import contextlib
import logging
import math
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any

from airvane.ingest.api.client import ServerError, TooLarge, Unreadable
from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.inventory import DagInventory
from airvane.ingest.api.requests import PAGE
from airvane.ingest.api.rows import AssetRow
from airvane.model.dependencies import AssetCondition, Task, alias_key

RESOURCE = "dependencies"

_REQUESTS_AT_ONCE = 4
_CHOSEN_AT_ONCE = 20
_ASSETS_EVERY, _ASSETS_WHEN_QUIET = 60.0, 300.0
# Airflow does not say when a DAG's edges change, so each is also read again in its turn.
_DAG_EVERY = 600.0
# Between two requests for assets, on average, and between two for DAGs that show no sign of a change.
_REST = 15.0
# What was known of the DAG stands, and it holds up no other.
_OF_ONE_DAG = Unreadable, ServerError, TooLarge

_log = logging.getLogger(__name__)

Read = Callable[[str], Awaitable[None]]


class DependencyReader:
    def __init__(self, polled: PolledDeployment, inventory: DagInventory) -> None:
        self._polled = polled
        self._inventory = inventory
        self._known = polled.account.dependencies
        self._steps: AsyncGenerator[None] | None = None
        self._assets_at = self._dags_at = 0.0
        self._assets_read_at = -math.inf
        self._alias_sources: dict[int, tuple[str, str] | None] = {}
        self._has_warned = False

    async def poll(self) -> None:
        """A few requests at a time, however many assets there are."""
        for _ in range(_REQUESTS_AT_ONCE if self._inventory.was_read else 0):
            steps, self._steps = self._steps or self._read_some(), None
            try:
                await anext(steps)
            except StopAsyncIteration:
                return
            self._steps = steps

    async def _read_some(self) -> AsyncGenerator[None]:
        """It yields after each request."""
        clock = self._polled.clock
        can_wait = self._polled.quiet.holds_for(RESOURCE) and clock.uptime < self._assets_read_at + _ASSETS_WHEN_QUIET
        if clock.uptime >= self._assets_at and not can_wait:
            self._assets_read_at = clock.uptime
            self._assets_at, requests = clock.uptime + _ASSETS_EVERY, 0
            try:
                async for _ in self._read_assets():
                    requests += 1
                    self._assets_at = max(self._assets_at, clock.uptime + requests * _REST)
                    yield
            except Unreadable as error:
                if not self._has_warned:
                    _log.warning("Cannot read the assets of %s, so they link no DAGs: %s", self._polled.name, error)
                self._has_warned = True
        if clock.uptime >= self._dags_at:
            for read, dag_id in await self._choose():
                await read(dag_id)
                yield

    async def _choose(self) -> list[tuple[Read, str]]:
        """Those that are new or have changed, followed ones first. Or else the one that was read longest ago."""
        polled, followed = self._polled, self._known.followed(self._polled.name)
        due: list[tuple[float, bool, str, Read]] = []
        records, read_before = self._known.graph(polled.name).dags, polled.clock.wall - _DAG_EVERY
        profile = polled.account.dags.profile
        async for dag in polled.pace.each(self._inventory.listed):
            record, is_followed = records.get(dag.dag_id), dag.dag_id in followed
            reads: list[tuple[float, Read]] = []
            if dag.listing and (dag.listing.driven_by == "assets" or (record and record.awaited.parts)):
                reads.append((record.condition_read if record else 0.0, self._read_condition))
            if is_followed or (record and record.references) or profile(polled.name, dag.dag_id).tasks:
                reads.append((record.tasks_read if record else 0.0, self._read_tasks))
            due += [(at, not is_followed, dag.dag_id, read) for at, read in reads if at < read_before]
        due.sort(key=lambda each: each[:2])
        new = [each for each in due[:_CHOSEN_AT_ONCE] if not each[0]]
        self._dags_at = 0.0 if new else polled.clock.uptime + _REST
        return [(read, dag_id) for *_, dag_id, read in new or due[:1]]

    async def _read_assets(self) -> AsyncGenerator[None]:
        polled, count = self._polled, 0
        produces: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        consumes: defaultdict[str, list[str]] = defaultdict(list)
        newest_of_alias: dict[str, AssetRow] = {}
        async for row in polled.api.assets(RESOURCE):
            for task in row.producing_tasks:
                for name in {row.uri, row.name or row.uri}:
                    produces[task.dag_id][name].add(task.task_id)
            for consumer in row.scheduled_dags or row.consuming_dags:
                consumes[consumer.dag_id].append(row.uri)
            newest_of_alias |= {alias.name: row for alias in row.aliases}
            if (count := count + 1) % PAGE == 0:
                yield
        yield
        # Only an event tells which task updates an asset through an alias.
        sources, self._alias_sources = self._alias_sources, {}
        for alias, row in newest_of_alias.items():
            if row.id not in sources:
                sources[row.id] = await polled.api.asset_source(RESOURCE, row.id)
                yield
            self._alias_sources[row.id] = source = sources[row.id]
            if source:
                produces[source[0]][alias_key(alias)].add(source[1])
                produces[source[0]][row.uri].add(source[1])
        async for dag_id in polled.pace.each({*produces, *consumes, *self._known.graph(polled.name).dags}):
            tasks = {asset: tuple(sorted(task_ids)) for asset, task_ids in produces[dag_id].items()}
            self._take_assets(dag_id, tasks, tuple(consumes[dag_id]))

    def _take_assets(self, dag_id: str, produces: dict[str, tuple[str, ...]], consumes: tuple[str, ...]) -> None:
        name = self._polled.name
        if (dag := self._polled.account.dags.get(name, dag_id)) is None or dag.removed:
            return  # Whoever waited for a DAG that is gone still waits.
        known = self._known.of(name, dag_id)
        if consumes != known.consumes:
            self._known.change(name, dag_id, consumes=consumes, condition_read=0.0)
        if produces != known.produces:
            self._known.change(name, dag_id, produces=produces, tasks_read=0.0)

    async def _read_condition(self, dag_id: str) -> None:
        polled, found = self._polled, dict[str, Any]()
        with contextlib.suppress(*_OF_ONE_DAG):
            found["condition"] = _condition(await polled.api.asset_expression(RESOURCE, dag_id))
        self._known.change(polled.name, dag_id, condition_read=polled.clock.wall, **found)

    async def _read_tasks(self, dag_id: str) -> None:
        polled, found = self._polled, dict[str, Any]()
        rows = []
        with contextlib.suppress(*_OF_ONE_DAG):
            rows = await polled.api.task_definitions(RESOURCE, dag_id)
        if rows:
            upstream: defaultdict[str, list[str]] = defaultdict(list)
            async for row in polled.pace.each(rows):
                for task_id in row.downstream_task_ids:
                    upstream[task_id].append(row.task_id)
            found["tasks"] = tasks = {row.task_id: Task(tuple(upstream[row.task_id]), row.delay) for row in rows}
            references = self._known.of(polled.name, dag_id).references
            found["references"] = {task_id: each for task_id, each in references.items() if task_id in tasks}
        self._known.change(polled.name, dag_id, tasks_read=polled.clock.wall, **found)


def _condition(expression: object) -> AssetCondition | None:
    part = _part(expression)
    return AssetCondition(needs_all=True, parts=(part,)) if isinstance(part, str) else part


def _part(expression: object) -> AssetCondition | str | None:
    match expression:
        case {"any": list(parts)}:
            return AssetCondition(needs_all=False, parts=_parts(parts))
        case {"all": list(parts)}:
            return AssetCondition(needs_all=True, parts=_parts(parts))
        case {"alias": str(name)} | {"alias": {"name": str(name)}}:
            return alias_key(name)
        case str(name) | {"asset": {"uri": str(name)}} | {"asset_ref": {"uri": str(name)} | {"name": str(name)}}:
            return name
    return None


def _parts(expressions: list[object]) -> tuple[AssetCondition | str, ...]:
    """One of an unknown form is taken for an asset that no known DAG updates."""
    return tuple(_part(each) or "" for each in expressions)
