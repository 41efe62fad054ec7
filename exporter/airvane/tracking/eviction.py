"""Forgets the series of removed DAGs, and DAGs that no longer run, so that one-off DAGs never fill `limits.series`."""

import itertools
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator

from airvane.base.clock import NEVER
from airvane.base.families import Family
from airvane.base.labels import FirstLabels
from airvane.model.dag import LAST_RUN_MATTERS_FOR, Dag
from airvane.model.profile import profile_of
from airvane.model.recent_runs import distinct
from airvane.storage.scans import times_written
from airvane.storage.store import Store
from airvane.tracking.dags import SEEN, Dags

_Series = tuple[Family, str]
_InUse = set[tuple[str, str]]

# Shares of the limit. Room is made before it is needed, and seldom, since to forget a series empties the name cache.
_EVICT_FROM, _EVICT_DOWN_TO, _CROWDED_FROM = 0.9, 0.8, 0.7
_LEAST_IDLE = 3600.0
_REST_WHEN_FULL, _REST = 60.0, 6 * 3600.0
# A tick must end well within its second, so a long eviction is spread over several.
_STEPS_A_TICK = 1000
_SERIES_AT_ONCE = 500

_log = logging.getLogger(__name__)


class Eviction:
    def __init__(self, store: Store, dags: Dags, in_use: Callable[[], _InUse]) -> None:
        """`in_use` gives the deployment and id of DAGs that must stay."""
        self._store = store
        self._clock = store.clock
        self._dags = dags
        self._in_use = in_use
        self._work: Iterator[None] = iter(())
        self._worked_at = store.clock.uptime

    def tick(self) -> Iterator[None]:
        if self._dags.just_removed:
            yield from self._forget_removed()
        now = self._clock.uptime
        for _ in itertools.islice(self._work, _STEPS_A_TICK):
            self._worked_at = now
            yield
        if now - self._worked_at >= (_REST_WHEN_FULL if self._is_over(_EVICT_FROM) else _REST):
            self._work, self._worked_at = self._evict(), now

    def has_place_for(self, dag: Dag) -> bool:
        """For a new DAG of Airflow's list. One that was evicted must not come back only because it is listed."""
        return (
            not self._is_over(_CROWDED_FROM)
            or _is_scheduled(dag)
            or profile_of(dag, self._dags.settings, {}).is_awaited
        )

    def _is_over(self, share: float) -> bool:
        return self._store.size >= self._store.limit * share

    def _forget_removed(self) -> Iterator[None]:
        keys, evicted = set(self._dags.just_removed), list[tuple[str, _Series]]()
        for found in self._series_of(keys):
            evicted += [(key, series) for key, series, _ in found]
            yield
        for start in range(0, len(evicted), _SERIES_AT_ONCE):
            # It may have been listed again meanwhile.
            self._forget(
                [series for key, series in evicted[start : start + _SERIES_AT_ONCE] if key in self._dags.just_removed]
            )
            yield
        self._dags.just_removed -= keys

    def _evict(self) -> Iterator[None]:
        store, is_full, in_use = self._store, self._is_over(_EVICT_FROM), self._in_use()
        # A removed DAG has no series left to press on the limit, but its record takes memory.
        long_ago = self._clock.uptime - self._dags.settings.limits.task_idle
        active_at: dict[str, float] = {}
        for number, dag in enumerate(list(self._dags)):
            if (is_full or (dag.removed and self._active_at(dag) < long_ago)) and self._may_go(dag, in_use):
                active_at[dag.key] = self._active_at(dag)
            if number % 50 == 0:
                yield
        sizes = Counter[str]()
        for found in self._series_of(active_at):
            for key, _, written in found:
                sizes[key] += 1
                active_at[key] = max(active_at[key], written)
            yield
        chosen, excess = set(), store.size - store.limit * _EVICT_DOWN_TO if is_full else 0
        for key in sorted(active_at, key=active_at.__getitem__):
            if active_at[key] > (self._clock.uptime - _LEAST_IDLE if excess > 0 else long_ago):
                break
            chosen.add(key)
            excess -= sizes[key] + 1
        if chosen:
            yield from self._forget_dags(chosen)

    def _forget_dags(self, keys: set[str]) -> Iterator[None]:
        series: defaultdict[str, list[_Series]] = defaultdict(list)
        for found in self._series_of(keys):
            for key, each, _ in found:
                series[key].append(each)
            yield
        count = 0
        while keys:
            in_use, evicted = self._in_use(), list[_Series]()
            while keys and len(evicted) < _SERIES_AT_ONCE:
                key = keys.pop()
                dag, own = self._dags.with_key(key), series.pop(key, [])
                # It may have run meanwhile.
                written = max((self._store.written(*each) for each in own), default=NEVER)
                if dag and self._may_go(dag, in_use) and self._clock.uptime - written >= _LEAST_IDLE:
                    evicted += [*own, (SEEN, key)]
                    count += 1
            self._forget(evicted)
            yield
        _log.info("Forgot %d DAGs that no longer run. There are now %d series.", count, self._store.size)

    def _forget(self, series: list[_Series]) -> None:
        self._store.forget([(self._store.table(family), labels) for family, labels in series])

    def _series_of(self, keys: Collection[str]) -> Iterator[list[tuple[str, _Series, float]]]:
        """A block at a time: the DAG's key, the series, and when it was last written."""
        whose = FirstLabels(keys).of
        families = [table.family for table in self._store.tables.values() if table.family] if keys else []
        for family in families:
            if family is not SEEN and family.labels[:1] == ("dag_id",):
                for block in times_written(self._store, family):
                    yield [(key, (family, labels), at) for labels, at in block if (key := whose(labels))]

    def _may_go(self, dag: Dag, in_use: _InUse) -> bool:
        quiet_for = self._clock.wall - dag.summary.last_ended
        # The failure of a DAG that Airflow does not list is shown for some days, or is again if the DAG comes back.
        is_failing = dag.summary.failure and ((dag.listing and not dag.removed) or quiet_for < LAST_RUN_MATTERS_FOR)
        return not (
            is_failing
            or _is_scheduled(dag)
            or (dag.deployment, dag.dag_id) in in_use
            or self._clock.uptime - self._active_at(dag) < _LEAST_IDLE
            or self._dags.profile(dag.deployment, dag.dag_id).is_awaited
            or quiet_for < _next_run_within(dag)
        )

    def _active_at(self, dag: Dag) -> float:
        """In uptime, by its record alone. Each poll of the list sees a DAG, which is no sign of life."""
        ran_at = self._clock.uptime - (self._clock.wall - max(dag.summary.last_ended, dag.resumed_at))
        return ran_at if dag.listing and not dag.removed else max(ran_at, self._store.written(SEEN, dag.key))


def _is_scheduled(dag: Dag) -> bool:
    return bool(dag.active and dag.listing and (dag.listing.next_due or dag.listing.driven_by != "people"))


def _next_run_within(dag: Dag) -> float:
    """The metrics name no schedule, so a DAG that has run more than once is expected again."""
    if len(distinct(dag.recent_runs())) <= 1:
        return 0.0
    gaps = (end - start for start, end in itertools.pairwise(dag.cadence().recent))
    return max(LAST_RUN_MATTERS_FOR, 2 * max(gaps, default=0))
