"""Detects scheduled runs that were never created, and DAGs that have gone too long with no success."""

from collections.abc import Callable, Generator, Iterator

from airvane.base.clock import Clock
from airvane.base.components import SCHEDULER
from airvane.base.families import Derived
from airvane.base.words import span
from airvane.detectors.alerts import DAG_STALE, RUN_MISSING
from airvane.detectors.conditions import Condition, ConditionRegistry, Found, gauge
from airvane.detectors.detector import Detector
from airvane.detectors.freshness import last_success
from airvane.detectors.health import Health
from airvane.model.api import OVERDUE_FROM, ApiState, OpenRuns
from airvane.model.dag import LEAST_STALE, Dag, Listing
from airvane.model.delivery import catches_up
from airvane.model.incident import Finding
from airvane.model.profile import PROFILE
from airvane.model.run import Run
from airvane.tracking.tracker import Tracker

OVERDUE = gauge("airflow_dag_run_overdue_seconds", "How long a scheduled run has been due and not created.", *PROFILE)
MISSING = gauge(
    "airflow_dag_run_missing_seconds",
    "How long a scheduled run has been due and not created, once that is past the DAG's `run_overdue_for`.",
    *PROFILE,
)
STALE = gauge(
    "airflow_dag_stale_seconds",
    "Time since the last success, where that is far longer than is usual at this time of the week.",
    *PROFILE,
)
CATCHING_UP = gauge(
    "airflow_dag_catching_up",
    "1 while the DAG runs a backfill or catches up, and for a while after.",
    "dag_id",
    grace=1800,
)
OPEN_RUN = gauge(
    "airflow_dag_open_run_seconds", "The age of the DAG's oldest run in that state.", "dag_id", "state", fast=False
)

# Airflow may name a DAG's next run only when its file is next parsed.
_NEXT_RUN_NAMED_WITHIN = 3600.0


class Timeliness(Detector):
    def __init__(
        self, clock: Clock, tracker: Tracker, registry: ConditionRegistry, health: Health, hangs: Callable[[Dag], bool]
    ) -> None:
        self.catching_up = registry.add(CATCHING_UP, needs="login")
        self._clock = clock
        self._tracker = tracker
        self._dags = tracker.dags
        self._health = health
        self._hangs = hangs
        self.overdue = registry.add(OVERDUE, needs="login", while_active=True)
        self._stale = registry.add(STALE, needs="login", while_active=True)
        self._ages = registry.add(OPEN_RUN, needs="login")
        self._judged: dict[str, OpenRuns] = {}
        self._unexcused: dict[str, dict[str, tuple[float, float]]] = {}
        """By deployment and DAG: the due time, and since when nothing has excused it."""
        self.derived = [Derived(MISSING, self._missing_samples)]

    def steps(self) -> Iterator[None]:
        for deployment, api in list(self._tracker.apis.items()):
            if api.open_runs and api.open_runs is not self._judged.get(deployment):
                self._judged[deployment] = api.open_runs
                yield from self._judge(api, api.open_runs)

    def findings(self) -> Iterator[Finding]:
        for dag_id, each in self._missing():
            description = f"A scheduled run of {dag_id} was due {span(each.value)} ago, and has not been created."
            yield Finding(RUN_MISSING, each.deployment, dag_id, description)
        for each in self._stale:
            if (dag := self._dags.get(each.deployment, each.labels["dag_id"])) and dag.listing:
                why = "which is far longer than is usual for it"
                if dag.listing.lacks_next_run:
                    why = "and Airflow names no next run, though its schedule has not ended"
                description = f"{dag.dag_id} has not succeeded for {span(each.value)}, {why}."
                yield Finding(DAG_STALE, dag.deployment, dag.dag_id, description, covered=self._hangs(dag))

    def _missing(self) -> Iterator[tuple[str, Condition]]:
        for each in self.overdue:
            dag_id = each.labels["dag_id"]
            if each.value >= self._dags.profile(each.deployment, dag_id).thresholds.run_overdue_for:
                yield dag_id, each

    def _missing_samples(self) -> Iterator[tuple[str, float]]:
        return ((self._dags.alert_labels(each.deployment, dag_id), each.value) for dag_id, each in self._missing())

    def _judge(self, api: ApiState, open_runs: OpenRuns) -> Iterator[None]:
        deployment = api.deployment
        overdue = yield from self._find_overdue(api, open_runs)
        stale, ages = list[Found](), list[Found]()
        for dag in list(self._dags):
            yield
            if dag.deployment != deployment or dag.listing is None or dag.removed:
                continue
            runs, labels = open_runs.by_dag.get(dag.dag_id, []), {"dag_id": dag.dag_id}
            ages += self._ages_of(dag, runs) if runs else ()
            if not dag.active or not (runs or dag.listing.lacks_next_run or dag.listing.driven_by == "assets"):
                continue
            if dag.dag_id not in overdue and (silence := self._staleness(dag, dag.listing, runs)):
                stale.append(Found(labels, silence))
            if any(catches_up(dag, run) for run in runs):
                self.catching_up.set(deployment, 1, **labels)
        yield from self.overdue.replace(deployment, (Found({"dag_id": dag}, age) for dag, age in overdue.items()))
        yield from self._stale.replace(deployment, stale)
        yield from self._ages.replace(deployment, ages)

    def _find_overdue(self, api: ApiState, open_runs: OpenRuns) -> Generator[None, None, dict[str, float]]:
        now, shown = self._clock.wall, self.overdue.by(api.deployment, "dag_id")
        before = self._unexcused.pop(api.deployment, None)
        if api.dag_count is None:
            return shown  # After a restart or a change of settings, until the list has been read.
        unexcused, overdue, scheduler_is_up = {}, {}, self._health.is_healthy(api.deployment, SCHEDULER)
        for dag_id, past_due in list(api.past_due.items()):
            yield
            dag = self._dags.get(api.deployment, dag_id)
            if dag is None or (due := open_runs.unexcused_due(dag, now)) is None:
                continue
            # From when it was first seen so: a due time that is old but moves on is a catch-up.
            known_due, since = (before or {}).get(dag_id, (None, open_runs.read_at))
            # Without catch-up, each parse moves the due time on to the latest tick, though no run was made.
            skipped = due > since > dag.summary.last_ended and dag_id not in open_runs.by_dag
            if not (known_due == due or (known_due and skipped)) or not (scheduler_is_up or dag_id in shown):
                since = past_due.last_read - shown[dag_id] if before is None and dag_id in shown else open_runs.read_at
            unexcused[dag_id] = due, since
            # With thousands of DAGs the list is minutes old, so only the time until it was read counts.
            if (seen_for := past_due.last_read - since) >= OVERDUE_FROM:
                overdue[dag_id] = seen_for
        self._unexcused[api.deployment] = unexcused
        return overdue

    def _age(self, moment: float | None) -> float:
        return max(0.0, self._clock.wall - moment) if moment else 0.0

    def _ages_of(self, dag: Dag, runs: list[Run]) -> list[Found]:
        ages: dict[str, float] = {}
        for run in runs:
            since = run.started if run.state == "running" else run.queued or run.due
            ages[run.state] = max(ages.get(run.state, 0), self._age(since))
        return [Found({"dag_id": dag.dag_id, "state": state}, age) for state, age in ages.items()]

    def _staleness(self, dag: Dag, listing: Listing, runs: list[Run]) -> float | None:
        now, gap, profile = self._clock.wall, dag.summary.usual_gap, self._dags.profile(dag.deployment, dag.dag_id)
        known = self._stale.get(dag.deployment, dag_id=dag.dag_id)
        if dag.summary.failure or profile.fresh or not (dag.history_read or known):
            return None
        latest, factor = dag.summary.last_ended, profile.thresholds.stale_factor
        if known and latest > (since := now - known.value):
            # A backfill does not end it, even one whose runs have pushed all others out of the list.
            success = last_success(dag, self._tracker.api(dag.deployment)) or since
            if success <= since:
                return now - success
        quiet_for = now - max(latest, dag.resumed_at)
        if listing.lacks_next_run and not runs:
            return now - latest if quiet_for >= _NEXT_RUN_NAMED_WITHIN else None
        if not gap or quiet_for < max(gap * factor, LEAST_STALE):
            return None
        if listing.driven_by == "assets":
            return now - latest if quiet_for > (dag.cadence().usual_silence(now) or gap) * factor else None
        # A schedule says itself when nothing is expected. So a run must be open, and as late as that.
        open_for = max((self._age(run.queued or run.started or run.due) for run in runs), default=0)
        late_by = open_for - (dag.summary.usual_duration or 0)
        return now - latest if listing.driven_by == "time" and late_by > gap * (factor - 1) else None
