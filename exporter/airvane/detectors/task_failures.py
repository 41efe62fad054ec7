"""Tasks that failed for good while their run goes on, or ends green."""

from collections.abc import Iterator

from airvane.base.families import Derived, Family, Kind, label_text
from airvane.catalog.tasks import OUTCOMES, STARTS
from airvane.detectors.details import NOTICE, OF_A_TRY, details_of
from airvane.detectors.failures import Failure, Failures, key_of
from airvane.detectors.notices import Notices
from airvane.detectors.readings import Ids, follow, last_written
from airvane.ingest.samples import SampleWriter
from airvane.model.dag_families import PROFILE
from airvane.model.event import Event
from airvane.storage.store import Store
from airvane.tracking.dags import Dags

FAILING_SINCE = Family(
    "airflow_task_failing_since_timestamp_seconds",
    Kind.GAUGE,
    "When the DAG's first failing task failed, unless that failed its run too. One series a DAG.",
    (*PROFILE, *OF_A_TRY, *NOTICE),
    fast=True,
)

# No person runs a task again this soon, so what starts or succeeds by then is another index of a mapped task.
_SOONEST_RERUN = 15.0
# A task's report can arrive just after its run's.
_OVERTAKEN_BY = 3.0
_URGENCY = {"critical": 0, "info": 2}


class TaskFailures(Failures):
    def __init__(self, store: Store, writer: SampleWriter, dags: Dags) -> None:
        super().__init__(store, dags, "task failures")
        self._notices = Notices(store)
        self.derived = [Derived(FAILING_SINCE, self._samples)]
        follow(writer, OUTCOMES, self._counted, lambda labels: labels.get("state") == "failed")

    def tick(self, seconds: float) -> None:
        super().tick(seconds)
        self._notices.tick()

    def hear(self, event: Event) -> None:
        if "task" not in {event.kind, event.about} or not (event.dag_id and event.task_id):
            return
        new = self._new((event.deployment, event.dag_id, event.task_id))
        key = key_of(new)
        self._notices.hear(key, event)
        if event.state == "success":
            self._hear_success(key, event)
        elif event.state == "failed":
            before = self._records.by_key.get(key)
            latest = before.latest if before else 0.0
            if failure := self._hear_failure(new, event, details_of(event, *OF_A_TRY, *NOTICE)):
                if failure.latest > latest + _OVERTAKEN_BY:
                    failure.heard, failure.run_over = new.heard, None
                failure.mapped |= event.map_index is not None
                failure.details = self._notices.said_of(key) | failure.details

    def _new(self, ids: Ids) -> Failure:
        now = self._clock.uptime
        return Failure(*ids, heard=now, shown_from=now + self.thresholds.task_failed_for)

    def _counted(self, ids: Ids, _count: float) -> None:
        if all(ids):
            failure = self._fail(self._new(ids), self._clock.wall)
            failure.heard, failure.run_over = self._clock.uptime, None
            failure.details = self._notices.said_of(key_of(failure)) | failure.details

    def _visit(self, key: str, failure: Failure) -> None:
        now, dag = self._clock.uptime, self._dags.get(failure.deployment, failure.dag_id)
        run_ended = dag.last_ended if dag else 0.0
        dag_is_failing = bool(dag and dag.failing_since)
        before = failure.run_over, failure.mapped, failure.shown
        if run_ended >= failure.latest - _OVERTAKEN_BY and failure.run_over is None:
            failure.run_over = max(failure.heard, now - (self._clock.wall - run_ended))
        failed_its_run = dag_is_failing and run_ended >= failure.since - _OVERTAKEN_BY
        if self._has_succeeded(failure) or (failed_its_run and not failure.shown):
            self._end(key, failure, failure.latest + _OVERTAKEN_BY)
            return
        failure.shown |= now >= failure.shown_from and not dag_is_failing
        if (failure.run_over, failure.mapped, failure.shown) != before:
            self._records.put(key, failure)

    def _has_succeeded(self, failure: Failure) -> bool:
        """The stream names neither runs nor indexes, so a success in the same run may be that of another index."""
        task = label_text(deployment=failure.deployment, dag_id=failure.dag_id, task_id=failure.task_id)
        started = last_written(self._store, STARTS, task)
        succeeded = last_written(self._store, OUTCOMES, f'{task},state="success"')
        same_run_until = self._clock.uptime if failure.run_over is None else failure.run_over
        soon = min(same_run_until, failure.heard + _SOONEST_RERUN)
        failure.mapped |= any(at is not None and failure.heard < at <= soon for at in (started, succeeded))
        if succeeded is None or succeeded <= failure.heard:
            return False
        failure.mapped |= started is not None and started <= failure.heard and succeeded <= same_run_until
        return succeeded > same_run_until or not failure.mapped

    def _samples(self) -> Iterator[tuple[str, float]]:
        firsts: dict[tuple[str, str], Failure] = {}
        for failure in self._open.values():
            if failure.shown:
                dag = failure.deployment, failure.dag_id
                firsts[dag] = min(firsts.get(dag, failure), failure, key=_rank)
        for dag, first in firsts.items():
            if self._is_watched(first):
                details = label_text(**{"task_id": first.task_id} | first.details)
                yield f"{self._dags.alert_profile(*dag)},{details}", first.since


def _rank(failure: Failure) -> tuple[int, float]:
    return _URGENCY.get(failure.details.get("notice_severity", ""), 1), failure.since
