"""DAGs whose last run failed, and DAGs that were paused."""

from collections.abc import Iterator, Sequence

from airvane.base.clock import Clock
from airvane.base.families import Derived
from airvane.detectors.conditions import gauge
from airvane.detectors.detector import Detector
from airvane.model.dag import LAST_RUN_MATTERS_FOR, Dag
from airvane.model.observation import OVERRIDE_DETAILS, TRY_DETAILS
from airvane.model.profile import PROFILE
from airvane.model.recent_runs import Failure, RunEnd
from airvane.tracking.tracker import Tracker

FAILING_SINCE = gauge(
    "airflow_dag_failing_since_timestamp_seconds",
    "For a DAG whose last run failed: when the first of its failures in a row ended.",
    *PROFILE,
    *TRY_DETAILS,
    *OVERRIDE_DETAILS,
)
FAILED_EARLIER = gauge(
    "airflow_dag_failed_earlier_timestamp_seconds",
    "For a DAG whose last run failed long before the API was first read: when. It pages nobody.",
    *PROFILE,
    fast=False,
)
PAUSED_AT = gauge(
    "airflow_dag_paused_timestamp_seconds",
    "When a DAG paused itself after failing in a row, or when a critical one was paused.",
    *PROFILE,
    "reason",
    "user",
)

# The longest that a new failure is kept from scrapes while its cause is fetched.
_CAUSE_AWAITED_FOR = 6.0
_IN_A_BACKLOG_FROM = 60.0


class DagFailures(Detector):
    def __init__(self, clock: Clock, tracker: Tracker) -> None:
        self._clock = clock
        self._tracker = tracker
        self._dags = tracker.dags
        self._troubled = {dag.key: dag for dag in self._dags if _is_troubled(dag)}
        self._failing = {key for key, dag in self._troubled.items() if dag.failure}
        self._withheld_until: dict[str, float] = {}
        self._dags.on_change.append(self._follow)
        self.derived = [
            Derived(FAILING_SINCE, self._failing_samples),
            Derived(FAILED_EARLIER, self._earlier_samples),
            Derived(PAUSED_AT, self._paused_samples),
        ]

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        for key, until in list(self._withheld_until.items()):
            if self._may_be_mended_further_on(self._troubled[key]):
                self._withheld_until[key] = self._clock.uptime + _CAUSE_AWAITED_FOR
            elif until <= self._clock.uptime:
                del self._withheld_until[key]

    def failed_earlier(self) -> Iterator[tuple[Dag, Failure]]:
        for dag in self._shown():
            if dag.active and dag.summary.failure and dag.summary.failure.earlier:
                yield dag, dag.summary.failure

    def _follow(self, dag: Dag, _runs: Sequence[RunEnd]) -> None:
        key = dag.key
        if _is_troubled(dag) and not dag.removed:
            self._troubled[key] = dag
        elif self._troubled.pop(key, None) is None:
            return
        if dag.failure is None or dag.removed:
            self._failing.discard(key)
            self._withheld_until.pop(key, None)
        elif key not in self._failing:
            self._failing.add(key)
            if (api := self._tracker.api(dag.deployment)) and api.answers:
                self._withheld_until[key] = self._clock.uptime + _CAUSE_AWAITED_FOR

    def _may_be_mended_further_on(self, dag: Dag) -> bool:
        api, failure = self._tracker.api(dag.deployment), dag.failure
        return bool(api and api.in_backlog and failure and failure.latest.ended < self._clock.wall - _IN_A_BACKLOG_FROM)

    def _shown(self) -> Iterator[Dag]:
        return filter(self._dags.is_shown, list(self._troubled.values()))

    def _failing_samples(self) -> Iterator[tuple[str, float]]:
        for dag in self._shown():
            is_recent = dag.summary.last_ended > self._clock.wall - LAST_RUN_MATTERS_FOR
            is_withheld = self._clock.uptime < self._withheld_until.get(dag.key, 0.0)
            is_withheld = is_withheld and not self._tracker.causes.is_explained(dag)
            if (failure := dag.failure) and dag.active and (dag.listing or is_recent) and not is_withheld:
                yield self._dags.alert_labels(dag.deployment, dag.dag_id, **self._details(dag, failure)), failure.since

    def _details(self, dag: Dag, failure: Failure) -> dict[str, str]:
        end, details = failure.latest, self._tracker.causes.details(dag)
        if end.run_id:
            for task_id in dict.fromkeys((None, details.get("task_id"))):
                ids = dag.deployment, dag.dag_id, task_id
                details |= self._tracker.overrides.of_run(ids, end.run_id, end.due or end.ended)
        return details

    def _earlier_samples(self) -> Iterator[tuple[str, float]]:
        for dag, failure in self.failed_earlier():
            yield self._dags.profile(dag.deployment, dag.dag_id).labels, failure.latest.ended

    def _paused_samples(self) -> Iterator[tuple[str, float]]:
        for dag in self._shown():
            ids = dag.deployment, dag.dag_id
            if dag.failure and dag.paused_itself:
                yield self._dags.alert_labels(*ids, reason="auto"), dag.failure.latest.ended
            elif dag.paused_at and self._dags.profile(*ids).critical:
                yield self._dags.alert_labels(*ids, reason="critical", user=dag.paused_by or ""), dag.paused_at


def _is_troubled(dag: Dag) -> bool:
    return bool(dag.summary.failure or dag.paused_at)
