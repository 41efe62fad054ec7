"""DAGs that have gone longer than their `fresh` with no success."""

from collections.abc import Callable, Iterator, Sequence

import msgspec

from airvane.base.families import Derived
from airvane.base.words import span
from airvane.detectors.alerts import DAG_FAILED, DAG_STALE
from airvane.detectors.conditions import gauge
from airvane.detectors.detector import Detector
from airvane.model.api import ApiState
from airvane.model.dag import Dag
from airvane.model.incident import Ending, FindIncident, Finding, Incident, moment_text
from airvane.model.profile import PROFILE
from airvane.model.recent_runs import RunEnd, distinct
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.tracker import Tracker

PAST_FRESH = gauge("airflow_dag_past_fresh_seconds", "How far the time with no success is past `fresh`.", *PROFILE)


class _Watch(msgspec.Struct, gc=False):
    since: float
    last_success: float | None = None
    received: float = 0.0
    """In uptime: when that success came, or else the watch began."""
    is_late: bool = False


class Freshness(Detector):
    def __init__(
        self, store: Store, tracker: Tracker, open_incident: FindIncident, hangs: Callable[[Dag], bool]
    ) -> None:
        self._clock = store.clock
        self._tracker = tracker
        self._dags = tracker.dags
        self._open_incident = open_incident
        self._hangs = hangs
        self._watches = Records(store.database, "fresh", _Watch)
        self._late: dict[str, tuple[Dag, float]] = {}
        self._dags.on_change.append(self._follow)
        self.derived = [Derived(PAST_FRESH, self._samples)]

    def steps(self) -> Iterator[None]:
        late = {}
        for key, watch in list(self._watches.by_key.items()):
            dag = self._dags.with_key(key)
            if dag and dag.active and (fresh := self._dags.profile(dag.deployment, dag.dag_id).fresh):
                past = self._quiet_for(dag, watch) - fresh
                if past > 0:
                    late[key] = dag, past
                if watch.is_late != (past > 0) and key in self._watches.by_key:
                    watch.is_late = past > 0
                    self._watches.put(key, watch)
            yield
        self._late = late

    def findings(self) -> Iterator[Finding]:
        for key, (dag, _) in self._late.items():
            watch, fresh = self._watches.by_key.get(key), self._dags.profile(dag.deployment, dag.dag_id).fresh
            if watch and fresh and not self._open_incident(DAG_FAILED, dag.deployment, dag.dag_id):
                since = (
                    f"{dag.dag_id} has not been seen to succeed since {moment_text(watch.last_success or watch.since)}"
                )
                description = f"{since}, and should succeed at least every {span(fresh)}."
                yield Finding(DAG_STALE, dag.deployment, dag.dag_id, description, covered=self._hangs(dag))

    def ending(self, incident: Incident) -> Ending | None:
        """For every stale DAG, whatever its limit."""
        dag = self._dags.get(incident.deployment, incident.dag_id)
        if dag and incident.alert == DAG_STALE.name and (last_success(dag) or 0.0) < incident.since - 60:
            return Ending("It no longer counts as stale, though no run has succeeded.", recovered=False)
        return None

    def _follow(self, dag: Dag, runs: Sequence[RunEnd]) -> None:
        key, known = dag.key, self._watches.by_key.get(dag.key)
        if not (self._dags.is_shown(dag) and self._dags.profile(dag.deployment, dag.dag_id).fresh):
            if known:
                self._watches.delete(key)
        elif known is None or runs:
            is_late = known and known.is_late and dag.listing
            success = last_success(dag, self._tracker.api(dag.deployment) if is_late else None)
            if known is None or success != known.last_success:
                self._watches.put(key, _Watch(known.since if known else self._clock.wall, success, self._clock.uptime))

    def _quiet_for(self, dag: Dag, watch: _Watch) -> float:
        api = self._tracker.api(dag.deployment)
        if not (api and dag.listing):
            return self._clock.uptime - watch.received  # The metrics of a success are lost while the bridge is down.
        known_until = self._clock.wall if watch.is_late else api.runs_read_at * dag.history_read
        return known_until - max(watch.last_success or watch.since, dag.resumed_at)

    def _samples(self) -> Iterator[tuple[str, float]]:
        for dag, past in self._late.values():
            yield self._dags.profile(dag.deployment, dag.dag_id).labels, past


def last_success(dag: Dag, api: ApiState | None = None) -> float | None:
    """With `api`, a success waits for it to name the run."""
    ends = (end for end in distinct(dag.recent_runs()) if not (end.failed or end.backfill))
    return max((end.ended for end in ends if end.run_id or not (api and api.may_yet_name_run(end.ended))), default=None)
