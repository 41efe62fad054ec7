"""The series that every DAG has. They are written as the DAG changes, so that a scrape has nothing to work out."""

import functools
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter

from airvane.base.families import Derived, Family, Kind
from airvane.base.labels import label_text
from airvane.model.dag import Dag
from airvane.model.profile import PROFILE, Profile
from airvane.model.recent_runs import RECENT_RUNS, RunEnd
from airvane.settings.deadline import AfterDue
from airvane.storage.store import Store
from airvane.tracking.dags import Dags

_LEAST_SLOWDOWN = 1.1


def _gauge(name: str, help_text: str, *labels: str) -> Family:
    return Family(f"airflow_dag_{name}", Kind.GAUGE, help_text, labels or ("dag_id",))


INFO = _gauge("info", "1 for each known DAG.", *PROFILE)
LAST_RUN = _gauge("last_run_timestamp_seconds", "When a run last ended in that state.", "dag_id", "state")
LAST_DURATION = _gauge("last_run_duration_seconds", "How long that run took.", "dag_id", "state")
USUAL_DURATION = _gauge("usual_duration_seconds", "The median duration of recent successful runs.")
USUAL_GAP = _gauge("usual_gap_seconds", "The median time between recent successes.")
UNREADABLE_TAG = _gauge(
    "unreadable_tag_info", "1 for each tag that should set something and cannot.", "dag_id", "tag", "problem"
)

_OF_EACH: dict[Family, Callable[[Dag, Profile], float | None]] = {
    _gauge("paused", "1 if the DAG is paused, else 0."): lambda dag, _: dag.paused if dag.listing else None,
    _gauge("next_run_timestamp_seconds", "When an unpaused DAG's next run is due."): (
        lambda dag, _: dag.listing.next_due if dag.listing and dag.active else None
    ),
    _gauge("deadline_seconds", "How soon after it is due a run must have succeeded."): (
        lambda _, profile: profile.deadline.seconds if isinstance(profile.deadline, AfterDue) else None
    ),
    _gauge("slow_from_seconds", "The duration from which a run is slow, where the DAG has limits of its own."): (
        lambda dag, profile: profile.slow_from(dag.summary.usual_duration) if profile.has_own_slow_limit else None
    ),
    _gauge("last_run_failed", "1 if a run has failed and no success has mended that. Absent otherwise."): (
        lambda dag, _: 1 if dag.summary.failure else None
    ),
    _gauge("recent_failure_ratio", "The share of the last 20 runs that failed, where any did."): (
        lambda dag, _: dag.summary.failure_ratio
    ),
    _gauge(
        "slowdown_ratio",
        f"The median duration of the last 5 successes over that of those before, from {_LEAST_SLOWDOWN} on.",
    ): lambda dag, _: dag.summary.slowdown if (dag.summary.slowdown or 0) >= _LEAST_SLOWDOWN else None,
}


class DagMetrics:
    stored = (LAST_RUN, LAST_DURATION, USUAL_DURATION, USUAL_GAP)

    def __init__(self, store: Store, dags: Dags) -> None:
        self._store = store
        self._dags = dags
        self._infos: dict[str, str] = {}
        self._unreadable: dict[str, dict[str, str]] = {}
        self._values: dict[Family, dict[str, float]] = {family: {} for family in _OF_EACH}
        self.derived = [
            Derived(INFO, lambda: ((labels, 1) for labels in list(self._infos.values()))),
            Derived(UNREADABLE_TAG, self._unreadable_tags),
            *(Derived(family, functools.partial(self._samples, family)) for family in _OF_EACH),
        ]
        dags.on_change.append(self._follow)

    def _follow(self, dag: Dag, runs: Sequence[RunEnd]) -> None:
        key = dag.key
        self._unreadable.pop(key, None)
        if not self._dags.is_shown(dag):
            self._infos.pop(key, None)
            for by_key in self._values.values():
                by_key.pop(key, None)
            return
        profile = self._dags.profile(dag.deployment, dag.dag_id)
        self._infos[key] = profile.labels
        if profile.unreadable_tags:
            self._unreadable[key] = profile.unreadable_tags
        for value_of, by_key in zip(_OF_EACH.values(), self._values.values(), strict=True):
            if (value := value_of(dag, profile)) is not None:
                by_key[key] = value
            elif key in by_key:
                del by_key[key]
        if runs:
            self._write_runs(key, dag, runs)

    def _write_runs(self, key: str, dag: Dag, runs: Sequence[RunEnd]) -> None:
        # The DAG has its place under the limit of series, and these few come with it.
        store = self._store
        last_runs = dict(zip(map(attrgetter("failed"), runs), runs, strict=True))
        for failed, labels in ((False, f'{key},state="success"'), (True, f'{key},state="failed"')):
            if last := last_runs.get(failed):
                store.set(LAST_RUN, labels, last.ended, past_limit=True)
                store.set(LAST_DURATION, labels, last.duration or 0.0, past_limit=True)
            elif (store.value(LAST_RUN, labels) or 0.0) >= runs[-RECENT_RUNS:][0].ended:
                # That run was marked, or never happened.
                store.forget([(store.table(family), labels) for family in (LAST_RUN, LAST_DURATION)])
        for family, value in ((USUAL_DURATION, dag.summary.usual_duration), (USUAL_GAP, dag.summary.usual_gap)):
            if value is not None:
                store.set(family, key, value, past_limit=True)
            elif key in store.labels(family):
                store.forget([(store.table(family), key)])

    def _unreadable_tags(self) -> Iterable[tuple[str, float]]:
        for key, problems in list(self._unreadable.items()):
            for tag, problem in problems.items():
                yield f"{key},{label_text(tag=tag, problem=problem)}", 1

    def _samples(self, family: Family) -> Iterable[tuple[str, float]]:
        return self._values[family].copy().items()
