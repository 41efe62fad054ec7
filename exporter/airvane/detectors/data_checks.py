"""The checks that tasks make on their data, through the plugin."""

from collections.abc import Iterator

from airvane.base.drops import Dropped, Drops
from airvane.base.families import Derived, Family, Kind, label_text
from airvane.detectors.details import OF_A_TRY, details_of
from airvane.detectors.failures import Failure, Failures, key_of
from airvane.model.dag_families import PROFILE
from airvane.model.event import Event
from airvane.storage.store import Store
from airvane.tracking.dags import Dags

_CHECK = ("dag_id", "task_id", "check")
PASSED = Family("airflow_data_check_passed", Kind.GAUGE, "1 if the check passed when last made, or else 0.", _CHECK)
VALUE = Family("airflow_data_check_value", Kind.GAUGE, "What the check measured then.", (*_CHECK, "measure"))
FAILING_SINCE = Family(
    "airflow_data_check_failing_since_timestamp_seconds",
    Kind.GAUGE,
    "When the first of the check's failures in a row was.",
    (*PROFILE, "check", *OF_A_TRY),
    fast=True,
)


class DataChecks(Failures):
    stored = (PASSED, VALUE)

    def __init__(self, store: Store, dags: Dags, drops: Drops) -> None:
        super().__init__(store, dags, "data checks")
        self._drops = drops
        self.derived = [Derived(FAILING_SINCE, self._samples)]

    def hear(self, event: Event) -> None:
        if event.kind != "data_check" or not (event.dag_id and event.check):
            return
        new = Failure(event.deployment, event.dag_id, event.task_id or "", event.check)
        key = key_of(new)
        if event.state == "failed":
            is_latest = self._hear_failure(new, event, details_of(event, *OF_A_TRY)) is not None
        else:
            self._hear_success(key, event)
            is_latest = self._successes[key][0] == event.at.timestamp()
        is_failing = key in self._open
        labels = label_text(deployment=new.deployment, dag_id=new.dag_id, task_id=new.task_id, check=new.check)
        try:
            self._dags.see(new.deployment, new.dag_id)
            self._store.set(PASSED, labels, not is_failing)
            if is_latest and is_failing == (event.state == "failed"):
                for measure, value in event.measured.items():
                    self._store.set(VALUE, f"{labels},{label_text(measure=measure)}".rstrip(","), value)
        except Dropped as refused:
            self._drops.add(refused.reason, labels)

    def _samples(self) -> Iterator[tuple[str, float]]:
        for failure in list(self._open.values()):
            if self._is_watched(failure):
                labels = label_text(check=failure.check, **failure.details)
                yield f"{self._dags.alert_profile(failure.deployment, failure.dag_id)},{labels}", failure.since
