"""Runs that hang: past a `max_duration`, far past their usual length, in the next run's way, or never started."""

import itertools
from collections.abc import Iterator, Sequence

from airvane.base.clock import Clock
from airvane.base.families import Derived, Family, Kind
from airvane.base.words import span
from airvane.detectors.alerts import DEADLINE_MISSED, RUN_SLOW
from airvane.detectors.conditions import ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.detectors.timeliness import STALE
from airvane.model.api import OVERDUE_FROM, ApiState, OpenRuns, UnfinishedTasks
from airvane.model.dag import Dag
from airvane.model.delivery import catches_up
from airvane.model.incident import Ending, FindIncident, Finding, Incident
from airvane.model.profile import PROFILE, Profile
from airvane.model.run import Run, TaskTry
from airvane.settings.alerts import AlertName
from airvane.tracking.tracker import Tracker

HUNG = gauge("airflow_dag_run_hung_seconds", "For a run that hangs: how long it has been going, or queued.", *PROFILE)
_HANGS = Family("airflow_dag_hangs", Kind.GAUGE, "", exported=False)
_LAST_HUNG = Family("airflow_dag_last_hung", Kind.GAUGE, "", exported=False)


# A slow run hangs once it has taken this many times `slow_run_factor`.
_HUNG_FROM = 2
# How long a run with no history may keep the next one waiting, if nothing shows how often the DAG runs.
_UNKNOWN_PERIOD = 86400.0
# Airflow's lists can miss a row, and a run's end is read a moment after it has left them.
_ENDS_AFTER = 25.0
# A run that is made late, as after an outage, is old from the first.
_QUEUED_AT_LEAST = 60.0
_FIRST_IN_LINE = 5
_STATES = {"up_for_reschedule": "waiting between pokes (up_for_reschedule)", "up_for_retry": "waiting for a retry"}


class Hangs(Detector):
    def __init__(
        self, clock: Clock, tracker: Tracker, registry: ConditionRegistry, open_incident: FindIncident
    ) -> None:
        self._clock = clock
        self._tracker = tracker
        self._dags = tracker.dags
        self._open_incident = open_incident
        self._hangs = registry.add(_HANGS, needs="login")
        self._last_hung = registry.add(_LAST_HUNG, needs="login")
        self._judged: dict[str, OpenRuns] = {}
        self._judged_at: dict[str, float] = {}
        self._found_at: dict[str, float] = {}
        self._first_seen: dict[str, dict[tuple[str, str | None], float]] = {}
        """By deployment, of each queued run."""
        self._registry = registry
        self._next_due: dict[str, tuple[str | None, float]] = {}
        """By DAG: its oldest run, and when the next was due. Without catch-up, each parse moves that time on."""
        self.derived = [Derived(HUNG, self._samples)]

    def pages_for(self, dag: Dag) -> bool:
        """A hang of that DAG pages by its impact, so the success that it keeps away needs no page."""
        is_overridden = AlertName(RUN_SLOW.name) in self.settings.alerts
        return not is_overridden and self._hangs.get(dag.deployment, dag_id=dag.dag_id) is not None

    def has_hung(self, dag: Dag, run_id: str | None) -> bool:
        known = self._last_hung.get(dag.deployment, dag_id=dag.dag_id)
        return known is not None and known.details["run_id"] == run_id

    def task_text(self, dag: Dag, run_id: str) -> str:
        """Names the run's task that has been going longest."""
        api = self._tracker.api(dag.deployment)
        return (
            _task_text(api.unfinished.oldest.get((dag.dag_id, run_id)), self._clock.wall)
            if api and api.unfinished
            else ""
        )

    def steps(self) -> Iterator[None]:
        for deployment, api in list(self._tracker.apis.items()):
            # Without the list of tries, a task's hang would seem to be over after a restart.
            is_read = api.unfinished or api.list_errors.get("open_tasks")
            if api.open_runs and is_read and api.open_runs is not self._judged.get(deployment):
                self._judged[deployment] = api.open_runs
                yield from self._judge(api, api.open_runs)

    def findings(self) -> Iterator[Finding]:
        for hang in self._hangs:
            dag_id, details = hang.labels["dag_id"], hang.details
            miss = self._open_incident(DEADLINE_MISSED, hang.deployment, dag_id)
            covered = miss is not None and miss.details.get("run_id") == details["run_id"]
            yield Finding(RUN_SLOW, hang.deployment, dag_id, details["description"], details, covered=covered)

    def ending(self, incident: Incident) -> Ending | None:
        dag, run_id = self._dags.get(incident.deployment, incident.dag_id), incident.details.get("run_id")
        if dag is None or incident.alert != RUN_SLOW.name or not self.has_hung(dag, run_id):
            return None
        api = self._tracker.api(dag.deployment)
        runs = api.open_runs.by_dag.get(dag.dag_id, []) if api and api.open_runs else []
        ends = [end for end in dag.recent_runs() if end.run_id == run_id and end.ended >= incident.since]
        if ends and not ends[-1].failed:
            return Ending("The run has succeeded.")
        if any(run.run_id == run_id for run in runs):
            return Ending("The run has moved on, or was cleared. It has not succeeded yet.", recovered=False)
        return Ending("The run has failed, or was deleted.", recovered=False, is_final=True)

    def _judge(self, api: ApiState, open_runs: OpenRuns) -> Iterator[None]:
        deployment, now = api.deployment, self._clock.uptime
        judged_before, self._judged_at[deployment] = self._judged_at.get(deployment, now), now
        tries = api.unfinished or UnfinishedTasks(0.0, {}, {})
        before = self._first_seen.get(deployment, {})
        first_seen = self._first_seen[deployment] = {}
        for dag_id, runs in open_runs.by_dag.items():
            queued = [(dag_id, run.run_id) for run in runs if run.state == "queued"]
            first_seen.update({ids: before.get(ids, self._clock.wall) for ids in queued})
            dag = self._dags.get(deployment, dag_id)
            if dag and dag.listing and dag.active and dag.history_read and (hang := self._hang(dag, runs, tries)):
                self._hangs.set(deployment, *hang, dag_id=dag_id)
                self._last_hung.set(deployment, 1, {"run_id": hang[1]["run_id"]}, dag_id=dag_id)
                self._found_at[dag.key] = now
            yield
        for known in self._hangs.of(deployment):
            dag = self._dags.get(deployment, known.labels["dag_id"])
            found_at = self._found_at.setdefault(dag.key, now) if dag else now
            has_ended = (
                dag and found_at < now and any(end.run_id == known.details["run_id"] for end in dag.recent_runs())
            )
            # However seldom the list is read, one that lacks the run is not enough.
            if dag is None or has_ended or (found_at < judged_before and now - found_at >= _ENDS_AFTER):
                self._hangs.end(deployment, **known.labels)
                self._found_at.pop(dag.key if dag else "", None)
        for known in self._last_hung.of(deployment):
            if self._dags.get(deployment, known.labels["dag_id"]) is None:
                self._last_hung.end(deployment, **known.labels)
        self._next_due = {key: each for key, each in self._next_due.items() if self._dags.with_key(key)}

    def _hang(self, dag: Dag, runs: list[Run], tries: UnfinishedTasks) -> tuple[float, dict[str, str]] | None:
        now, profile = self._clock.wall, self._dags.profile(dag.deployment, dag.dag_id)
        running = sorted((run for run in runs if run.state == "running"), key=lambda run: run.started or now)
        queued = [run for run in runs if run.state == "queued" and run.run_type != "backfill"]
        is_full = len(running) >= ((dag.listing and dag.listing.max_active_runs) or float("inf"))
        waiting = max(queued[:_FIRST_IN_LINE], key=lambda run: self._queued_for(dag, run), default=None)
        waited = self._queued_for(dag, waiting) if waiting else 0.0
        is_stuck = waited >= profile.thresholds.run_overdue_for
        for run in running:
            ids, took = (dag.dag_id, run.run_id), self._since(dag, run.started)
            # A backfill's runs are many and nobody waits for one, so they stay a ticket.
            if run.run_type == "backfill":
                continue
            holds_up = is_full and run is running[0] and self._holds_up_the_next(dag, run, took, is_awaited=is_stuck)
            is_stale = run is running[0] and bool(
                self._registry.named(STALE.name).get(dag.deployment, dag_id=dag.dag_id)
            )
            if why := _past_its_limit(dag, profile, took, holds_up=holds_up, is_stale=is_stale):
                task = tries.oldest.get(ids)
                text = f"A run of {dag.dag_id} has been going for {span(took)}{why}. {_task_text(task, now)}"
                return took, _details(run, task, text.strip())
            for limit, task in itertools.product(profile.tasks, tries.limited.get(ids, ())):
                took = self._since(dag, task.started) if task.state != "up_for_retry" else 0.0
                if task.task_id == limit.task_id and limit.max_duration and took > limit.max_duration:
                    text = f"A task of {dag.dag_id} is past its max_duration of {span(limit.max_duration)}."
                    return took, _details(run, task, f"{text} {_task_text(task, now)}")
        if waiting and is_stuck and not is_full and not self._is_in_line(dag, waiting, running, profile):
            text = f"A run of {dag.dag_id} has been queued for {span(waited)}, and has not started."
            return waited, _details(waiting, None, f"{text} The DAG is below its max_active_runs.")
        return None

    def _since(self, dag: Dag, moment: float | None) -> float:
        """A paused DAG's run stands still."""
        return self._clock.wall - max(moment, dag.resumed_at) if moment else 0.0

    def _queued_for(self, dag: Dag, run: Run) -> float:
        """Airflow 2 does not say when a run was queued, and there a run that is cleared looks like an old one."""
        known = self._hangs.get(dag.deployment, dag_id=dag.dag_id)
        is_known = known and known.details["run_id"] == run.run_id and not known.details["task_id"]
        first_seen = self._first_seen[dag.deployment].get((dag.dag_id, run.run_id), self._clock.wall)
        if not is_known and self._clock.wall - first_seen < _QUEUED_AT_LEAST:
            return 0.0
        is_new = run.run_type == "scheduled" and not catches_up(dag, run)
        is_new = is_new and all(end.run_id != run.run_id for end in dag.recent_runs())
        if began := run.queued or (run.due if is_new else None):
            return self._since(dag, max(began, run.due or 0.0))
        return max(self._since(dag, max(first_seen, run.due or 0.0)), known.value if known and is_known else 0.0)

    def _is_in_line(self, dag: Dag, run: Run, running: Sequence[Run], profile: Profile) -> bool:
        """Runs that were ahead of it have just had their turn, so the place is free only for a moment."""
        lately = self._clock.wall - profile.thresholds.run_overdue_for
        ahead = [end.due for end in dag.recent_runs() if end.ended >= lately]
        ahead += [each.due for each in running if (each.started or 0.0) >= lately]
        return any(due is None or run.due is None or due <= run.due for due in ahead)

    def _holds_up_the_next(self, dag: Dag, run: Run, took: float, *, is_awaited: bool) -> bool:
        """For a DAG at its max_active_runs. `is_awaited` says that a run has long been queued behind it."""
        thresholds, listing = self._dags.profile(dag.deployment, dag.dag_id).thresholds, dag.listing
        ends = [end for end in dag.recent_runs() if not end.backfill]
        longest = max((end.duration or 0.0 for end in ends if not end.failed), default=0.0)
        if took < (dag.summary.usual_duration or longest) * thresholds.slow_run_factor:
            return False
        if is_awaited and longest:
            return True
        # At max_active_runs, Airflow before 3.4 names no next run.
        next_due = listing and listing.next_due
        if not (is_awaited or (listing and listing.driven_by == "time" and (next_due or 0.0) <= self._clock.wall)):
            return False
        dues = sorted({end.due for end in ends if end.due} | ({run.due} if run.due else set()))
        periods = [later - sooner for sooner, later in itertools.pairwise(dues)]
        if run.data_interval_start and run.data_interval_end:
            periods.append((run.data_interval_end - run.data_interval_start).total_seconds())
        period = max(periods, default=0.0) or _UNKNOWN_PERIOD
        # A list that is minutes old may still name this very run as the next.
        if next_due and run.due and run.run_type == "scheduled" and next_due > run.due + OVERDUE_FROM / 2:
            if self._next_due.get(dag.key, (None,))[0] != run.run_id:
                self._next_due[dag.key] = run.run_id, next_due
            period = min(period, self._next_due[dag.key][1] - run.due)
        # From its start, since in a catch-up the next run is due from the first.
        return took >= period + thresholds.run_overdue_for

    def _samples(self) -> Iterator[tuple[str, float]]:
        for hang in self._hangs:
            if (dag := self._dags.get(hang.deployment, hang.labels["dag_id"])) and dag.active:
                yield self._dags.profile(dag.deployment, dag.dag_id).labels, hang.value


def _past_its_limit(dag: Dag, profile: Profile, took: float, *, holds_up: bool, is_stale: bool) -> str | None:
    usual, thresholds = dag.summary.usual_duration, profile.thresholds
    in_the_way = " and holds up the next run" * holds_up
    if profile.max_duration:
        limit = span(profile.max_duration)
        return f", which is past its max_duration of {limit}" if took > profile.max_duration else None
    if usual is None:
        return in_the_way or None
    is_far_past = took >= usual * thresholds.slow_run_factor * _HUNG_FROM
    if (holds_up or is_far_past or is_stale) and took >= (profile.slow_from(usual) or 0.0):
        return f", where {span(usual)} is usual{',' * holds_up}{in_the_way}"
    return None


def _task_text(task: TaskTry | None, now: float) -> str:
    if task is None:
        return "None of its tasks was running or waiting to run at the last look."
    name = task.task_id if task.map_index is None else f"{task.task_id}[{task.map_index}]"
    text = f"The task {name} is {_STATES.get(task.state, task.state)}"
    if (began := _began(task)) is None or task.state == "up_for_retry":
        return f"{text}."
    age = span(now - began)
    return f"{text}. It began {age} ago." if task.started else f"{text}, and has been for {age}."


def _began(task: TaskTry) -> float | None:
    return task.started or task.queued or task.scheduled


def _details(run: Run, task: TaskTry | None, description: str) -> dict[str, str]:
    ids = {"run_id": run.run_id or "", "run_url": run.url or "", "task_id": task.task_id if task else ""}
    return ids | {"description": description}
