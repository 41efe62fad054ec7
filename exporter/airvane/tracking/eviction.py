"""DAGs that no longer run give way to live ones, so that DAGs made for one run never fill `limits.series`."""

import itertools
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import TypeVar

from airvane.base.families import label_text, labels_in
from airvane.export.dag_metrics import LAST_RUN_MATTERS_FOR
from airvane.model.dag import Dag
from airvane.model.dag_families import SEEN
from airvane.model.profile import profile_of
from airvane.storage.store import NEVER, Store, Table
from airvane.tracking.dags import Dags

Item = TypeVar("Item")

# Shares of the limit. Room is made before it is needed, and seldom, since to forget a series empties the name cache.
_EVICT_FROM, _EVICT_DOWN_TO, _CROWDED_FROM = 0.9, 0.8, 0.7
_LEAST_IDLE = 3600.0
_REST_WHEN_FULL, _REST = 60.0, 6 * 3600.0
# The work of one tick, which takes a few milliseconds.
_DAGS_AT_ONCE, _BLOCKS_AT_ONCE, _SERIES_AT_ONCE = 1000, 50, 1000
_DAG_KEY = re.compile(r'deployment="(?:[^"\\]|\\.)*",dag_id="(?:[^"\\]|\\.)*"')

_log = logging.getLogger(__name__)


class Eviction:
    def __init__(self, store: Store, dags: Dags) -> None:
        self._store = store
        self._clock = store.clock
        self._dags = dags
        self._work: Iterator[None] = iter(())
        self._worked_at = store.clock.uptime

    def tick(self) -> None:
        now = self._clock.uptime
        for _ in itertools.islice(self._work, 1):
            self._worked_at = now
        if now - self._worked_at >= (_REST_WHEN_FULL if self._is_over(_EVICT_FROM) else _REST):
            self._work, self._worked_at = self._evict(), now

    def has_place_for(self, dag: Dag) -> bool:
        """For a new DAG of Airflow's list. One that was evicted must not come back only because it is listed."""
        return (
            not self._is_over(_CROWDED_FROM)
            or _is_scheduled(dag)
            or profile_of(dag, self._dags.settings.dags, {}).critical
        )

    def _is_over(self, share: float) -> bool:
        return self._store.size >= self._store.limit * share

    def _evict(self) -> Iterator[None]:
        """Yields after each tick's work."""
        store, is_full = self._store, self._is_over(_EVICT_FROM)
        # A removed DAG has no series left to press on the limit, but its record takes memory.
        long_ago = self._clock.uptime - self._dags.settings.limits.task_idle
        active_at: dict[str, float] = {}
        in_use = self._in_use()
        for some in _batches(list(self._dags), _DAGS_AT_ONCE):
            for dag in some:
                if (is_full or (dag.removed and self._active_at(dag) < long_ago)) and self._may_go(dag, in_use):
                    active_at[_key(dag)] = self._active_at(dag)
            yield
        if not active_at:
            return
        sizes = Counter[str]()
        for found in series_of_dags(store, active_at):
            for key, table, labels in found:
                sizes[key] += 1
                active_at[key] = max(active_at[key], _written_at(store, table, labels))
            yield
        chosen, excess = set(), store.size - store.limit * _EVICT_DOWN_TO if is_full else 0
        for key in sorted(active_at, key=active_at.__getitem__):
            if active_at[key] > (self._clock.uptime - _LEAST_IDLE if excess > 0 else long_ago):
                break
            chosen.add(key)
            excess -= sizes[key] + 1
        if chosen:
            yield from self._forget(chosen)

    def _forget(self, keys: set[str]) -> Iterator[None]:
        store, seen = self._store, self._store.table(SEEN)
        series: defaultdict[str, list[tuple[Table, str]]] = defaultdict(list)
        for found in series_of_dags(store, keys):
            for key, table, labels in found:
                series[key].append((table, labels))
            yield
        count = 0
        while keys:
            in_use, doomed = self._in_use(), list[tuple[Table, str]]()
            while keys and len(doomed) < _SERIES_AT_ONCE:
                key = keys.pop()
                dag, own = self._dags.get(**labels_in(key)), series.pop(key, [])
                # It may have run meanwhile.
                written_at = max((_written_at(store, *each) for each in own), default=NEVER)
                if dag and self._may_go(dag, in_use) and self._clock.uptime - written_at >= _LEAST_IDLE:
                    doomed += [*own, (seen, key)]
                    dag.listing, dag.removed = None, True  # For a poll that still holds it.
                    count += 1
            store.forget(doomed)
            yield
        _log.info("Forgot %d DAGs that no longer run. There are now %d series.", count, store.size)

    def _in_use(self) -> set[tuple[str, str]]:
        return {dag for needed in self._dags.needed_by for dag in needed()}

    def _may_go(self, dag: Dag, in_use: set[tuple[str, str]]) -> bool:
        quiet_for = self._clock.wall - dag.last_ended
        # The failure of a DAG that Airflow does not list is shown for some days, or is again if the DAG comes back.
        is_failing = dag.failure and ((dag.listing and not dag.removed) or quiet_for < LAST_RUN_MATTERS_FOR)
        return not (
            is_failing
            or _is_scheduled(dag)
            or quiet_for < _next_run_within(dag)
            or (dag.deployment, dag.dag_id) in in_use
            or self._clock.uptime - self._active_at(dag) < _LEAST_IDLE
            or self._dags.profile_of(dag).critical
        )

    def _active_at(self, dag: Dag) -> float:
        """On the listening clock, by its record alone. Each poll of the list sees a DAG, which is no sign of life."""
        ran_at = self._clock.uptime - (self._clock.wall - max(dag.last_ended, dag.resumed_at))
        if dag.listing and not dag.removed:
            return ran_at
        return max(ran_at, _written_at(self._store, self._store.table(SEEN), _key(dag)))


def series_of_dags(store: Store, keys: Container[str]) -> Iterator[list[tuple[str, Table, str]]]:
    """The key, table and labels of those DAGs' series, from a few blocks at a time."""
    blocks = [
        (table, block)
        for table in store.tables.values()
        if table.family and table.family is not SEEN and table.family.labels[:1] == ("dag_id",)
        for block in table.blocks.values()
    ]
    for some in _batches(blocks, _BLOCKS_AT_ONCE):
        yield [
            (key[0], table, labels)
            for table, block in some
            for labels in block.labels
            if labels and (key := _DAG_KEY.match(labels)) and key[0] in keys
        ]


def _is_scheduled(dag: Dag) -> bool:
    return bool(dag.active and dag.listing and (dag.listing.next_due or dag.listing.driven_by != "people"))


def _next_run_within(dag: Dag) -> float:
    """The stream names no schedule, so a DAG that has run more than once is expected again."""
    if len(dag.recent_outcomes) <= 1:
        return 0.0
    gaps = (end - start for start, end in itertools.pairwise(dag.rhythm.recent if dag.rhythm else ()))
    return max(LAST_RUN_MATTERS_FOR, 2 * max(gaps, default=0))


def _written_at(store: Store, table: Table, labels: str) -> float:
    return store.cells.view[table.slots[labels]] if labels in table.slots else NEVER


def _key(dag: Dag) -> str:
    return label_text(deployment=dag.deployment, dag_id=dag.dag_id)


def _batches[Item](items: list[Item], size: int) -> Iterable[list[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
