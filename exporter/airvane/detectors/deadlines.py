"""Records whether each deadline was met, and pages for a miss that the DAG's team has not heard of."""

import math
from collections.abc import Callable, Iterator, Sequence

from airvane.base.components import SCHEDULER
from airvane.base.families import Derived
from airvane.base.labels import dag_key
from airvane.detectors.alerts import DAG_FAILED, DEADLINE_MISSED, RUN_SLOW, TASK_FAILED
from airvane.detectors.conditions import Conditions, gauge
from airvane.detectors.detector import Detector
from airvane.model.api import OpenRuns
from airvane.model.dag import Dag
from airvane.model.deadline_record import DeadlineRecord, OpenDelivery
from airvane.model.delivery import Candidate, Delivery, by_clock, candidates
from airvane.model.incident import Ending, FindIncident, Finding, Incident, moment_text
from airvane.model.observation import Observation
from airvane.model.profile import PROFILE
from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run
from airvane.settings.alerts import AlertName
from airvane.settings.deadline import AfterDue, ByClock, Deadline
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.tracker import Tracker

PAST_DEADLINE = gauge(
    "airflow_dag_deadline_missed_seconds",
    "How long ago a `deadline` was missed that no success has made up for.",
    *PROFILE,
    "run_id",
    "run_url",
)

# A success from just before the deadline takes a moment to be reported.
_REPORTED_WITHIN = 5.0
_AGED_EVERY = 15.0
_PROMPT_FOR = 60.0
_MOST_OPEN_RUNS = 50


class Deadlines(Detector):
    def __init__(
        self,
        store: Store,
        tracker: Tracker,
        overdue: Conditions,
        open_incident: FindIncident,
        was_told: Callable[[Dag], bool],
    ) -> None:
        self._clock = store.clock
        self._started = store.clock.wall
        self._tracker = tracker
        self._dags = tracker.dags
        self._overdue = overdue
        self._open_incident = open_incident
        self._was_told = was_told
        self._records = Records(store.database, "deadlines", DeadlineRecord)
        self._by_dag: dict[str, dict[str | None, DeadlineRecord]] = {}
        for record in self._records.by_key.values():
            self._by_dag.setdefault(record.dag_key, {})[record.task_id] = record
        self._late = {key: record for key, record in self._records.by_key.items() if record.missed}
        self._changed = set(self._by_dag)
        self._next_due: dict[str, float] = {}
        """By DAG: before then, only a change in its runs needs another look."""
        self._judged: dict[str, OpenRuns] = {}
        self._dags.on_change.append(self._follow)
        self.derived = [Derived(PAST_DEADLINE, self._samples)]

    def awaited(self) -> Iterator[Dag]:
        """The DAGs that have a deadline."""
        return (dag for dag in map(self._dags.with_key, list(self._by_dag)) if dag and self._dags.is_shown(dag))

    def record(self, dag: Dag, task_id: str | None = None) -> DeadlineRecord:
        return self._by_dag.get(dag.key, {}).get(task_id) or DeadlineRecord(dag.deployment, dag.dag_id, task_id)

    def upcoming(self, dag: Dag, task_id: str | None = None) -> Delivery | None:
        """The next that is not yet judged. With a duration, there is none until a run is open or scheduled."""
        record, deadline = self.record(dag, task_id), self._deadlines(dag).get(task_id)
        if isinstance(deadline, ByClock):
            due = deadline.next_due(record.judged_until or self._clock.wall)
            return by_clock(deadline, due, dag, self._candidates(dag, record), record.last)
        waiting = [each.delivery for each in record.pending if not each.missed]
        if isinstance(deadline, AfterDue) and not waiting and dag.listing and (tick := dag.listing.next_due):
            return Delivery(tick + deadline.seconds, tick)
        return min(waiting, key=lambda delivery: delivery.due, default=None)

    def note_on(self, dag: Dag, task_id: str | None) -> str:
        """To drop a deadline whose task is misspelt would hide its misses."""
        if task_id and self._tracker.dependencies.of(dag.deployment, dag.dag_id).lacks(task_id):
            return f"The DAG has no task {task_id}, so the whole run is held to that deadline."
        return ""

    def receive(self, observation: Observation) -> None:
        if (task_try := observation.task_try) and self._by_dag:
            key = dag_key(task_try.deployment, task_try.dag_id)
            if record := self._by_dag.get(key, {}).get(task_try.task_id):
                record.note_try(task_try)
                self._save(record)
                self._changed.add(key)

    def steps(self) -> Iterator[None]:
        for deployment, api in list(self._tracker.apis.items()):
            if self._by_dag and api.open_runs and api.open_runs is not self._judged.get(deployment):
                self._judged[deployment] = api.open_runs
                for dag_id in (*api.open_runs.by_dag, *self._overdue.by(deployment, "dag_id")):
                    self._changed.add(dag_key(deployment, dag_id))
                    yield
        now, changed, self._changed = self._clock.wall, self._changed, set[str]()
        for key in changed | {key for key, due in self._next_due.items() if due <= now}:
            if key in self._by_dag:
                self._look_at(key)
                yield

    def findings(self) -> Iterator[Finding]:
        for dag, record in self._late_records():
            if late := next((each for each in record.pending if each.pages), None):
                details = {"task_id": record.task_id or ""} | _of_its_run(late)
                description = self._wording(dag, record, late.delivery)
                yield Finding(DEADLINE_MISSED, dag.deployment, dag.dag_id, description, details)

    def ending(self, incident: Incident) -> Ending | None:
        dag = self._dags.get(incident.deployment, incident.dag_id)
        if dag is None or incident.alert != DEADLINE_MISSED.name or incident.at:
            return None
        record = self.record(dag, incident.details.get("task_id"))
        if record.missed:
            return Ending("The DAG was paused, or the run has failed.", recovered=False, is_final=True)
        if record.since == 0 or record.since > incident.since:
            return Ending("Its deadline was changed or taken away.", recovered=False, is_final=True)
        return None

    def _deadlines(self, dag: Dag) -> dict[str | None, Deadline]:
        """The metrics name neither runs nor due times, so they can judge only a whole DAG by the clock."""
        deadlines = self._dags.profile(dag.deployment, dag.dag_id).deadlines
        if dag.listing or not deadlines:
            return deadlines
        return {None: deadlines[None]} if isinstance(deadlines.get(None), ByClock) else {}

    def _follow(self, dag: Dag, _runs: Sequence[RunEnd]) -> None:
        if (key := dag.key) in self._by_dag or self._deadlines(dag):
            self._by_dag.setdefault(key, {})
            self._changed.add(key)

    def _look_at(self, key: str) -> None:
        dag, records, now = self._dags.with_key(key), self._by_dag[key], self._clock.wall
        deadlines = self._deadlines(dag) if dag and dag.deployment in self.deployments else {}
        for task_id in records.keys() - deadlines.keys():
            self._late.pop(records[task_id].key, None)
            self._records.delete(records.pop(task_id).key)
        if not (dag and deadlines):
            del self._by_dag[key]
            self._next_due.pop(key, None)
            return
        self._next_due[key] = math.inf
        for task_id, deadline in deadlines.items():
            record = records[task_id] = self.record(dag, task_id)
            before = record.deadline, record.judged_until, list(record.pending), list(record.past)
            if record.deadline != repr(deadline) or record.since > now:
                record.begin(deadline, now)
            due = self._judge(dag, record, deadline)
            # One that is long past still waits for the API, and need not be looked at each second.
            self._next_due[key] = min(self._next_due[key], due if due > now - _PROMPT_FOR else now + _AGED_EVERY)
            if before != (record.deadline, record.judged_until, record.pending, record.past):
                self._save(record)

    def _judge(self, dag: Dag, record: DeadlineRecord, deadline: Deadline) -> float:
        """Gives when to look again."""
        known_until, next_due = self._known_until(dag, record, deadline), math.inf
        if known_until is None:
            return self._clock.wall + _REPORTED_WITHIN
        runs, open_runs = self._candidates(dag, record), self._open_runs(dag)
        if isinstance(deadline, ByClock):
            if (due := deadline.last_due(known_until)) > record.judged_until:
                delivery, record.judged_until = by_clock(deadline, due, dag, runs, record.last), due
                if self._was_watched(dag, record, delivery):
                    record.pending.append(OpenDelivery(delivery))
            next_due = deadline.next_due(record.judged_until)
        elif isinstance(deadline, AfterDue):
            record.expect(deadline, runs, self._overdue_since(dag))
        record.settle(deadline, runs, known_until)
        now = self._clock.wall
        for place, each in enumerate(record.pending):
            delivery, missed, pages = each.delivery, each.missed, each.pages
            if not missed and delivery.due <= known_until:
                record.count(delivery)
                missed, pages = True, not self._was_paged(dag, delivery)
            pages = pages and dag.active and not (self._has_failed(dag, delivery) or self._was_told(dag))
            url = next((run.url for run in open_runs if run.run_id == delivery.run_id), each.run_url)
            record.pending[place] = OpenDelivery(delivery, missed, pages, url, (now - delivery.due) * missed)
        return min([next_due, *(now + _AGED_EVERY if each.missed else each.delivery.due for each in record.pending)])

    def _known_until(self, dag: Dag, record: DeadlineRecord, deadline: Deadline) -> float | None:
        """Each success up to then has been reported. None while that cannot be said."""
        api = self._tracker.api(dag.deployment)
        metrics_will_do = record.task_id is None and isinstance(deadline, ByClock) and self._has_only_metrics(dag)
        if dag.listing and api and not metrics_will_do:
            if not (api.open_runs and api.runs_read_at and (dag.history_read or not dag.active)):
                return None
            tries_read_at = min(api.tries_read_at, api.unfinished.read_at if api.unfinished else 0.0)
            return min(api.runs_read_at, tries_read_at if record.task_id else math.inf) - _REPORTED_WITHIN
        return self._clock.wall - _REPORTED_WITHIN - max((end.margin for end in dag.recent_runs()), default=0.0)

    def _has_only_metrics(self, dag: Dag) -> bool:
        api = self._tracker.api(dag.deployment)
        silence = self._tracker.components.silence(dag.deployment, SCHEDULER)
        return not (api and api.answers) and silence is not None and silence < self.thresholds.scheduler_silent

    def _was_watched(self, dag: Dag, record: DeadlineRecord, delivery: Delivery) -> bool:
        """Whether a success would be known."""
        if delivery.met:
            return True
        if record.task_id:
            began = next((run.started for run in self._open_runs(dag) if run.run_id == delivery.run_id), None)
            return not began or began >= record.since or delivery.run_id in record.tries
        return bool(dag.listing) or delivery.due > self._started

    def _open_runs(self, dag: Dag) -> list[Run]:
        """Of a long queue, the oldest and the newest. The others are judged as their turn comes."""
        api = self._tracker.api(dag.deployment)
        runs = api.open_runs.by_dag.get(dag.dag_id, []) if api and api.open_runs else []
        return runs[: _MOST_OPEN_RUNS - 1] + runs[_MOST_OPEN_RUNS - 1 :][-1:]

    def _candidates(self, dag: Dag, record: DeadlineRecord) -> list[Candidate]:
        runs, api = candidates(dag, self._open_runs(dag)), self._tracker.api(dag.deployment)
        if api and dag.listing:
            runs = [run for run in runs if run.run_id or not api.may_yet_name_run(run.ended or 0.0)]
        return record.of_its_task(runs, api.unfinished) if record.task_id and api and api.unfinished else runs

    def _overdue_since(self, dag: Dag) -> float | None:
        due = dag.listing and dag.listing.next_due
        return due if due and due >= dag.resumed_at and self._overdue.get(dag.deployment, dag_id=dag.dag_id) else None

    def _has_failed(self, dag: Dag, delivery: Delivery) -> bool:
        """And pages for that."""
        failure, profile = dag.failure, self._dags.profile(dag.deployment, dag.dag_id)
        if failure is None or self.settings.alerts.get(AlertName(DAG_FAILED.name)) in {"off", "info"}:
            return False
        run = failure.latest
        is_its_run = run.run_id == delivery.run_id if run.run_id else run.ended >= delivery.runs_from
        return failure.count >= profile.alert_after and (is_its_run or (run.due or 0.0) >= delivery.runs_from)

    def _was_paged(self, dag: Dag, delivery: Delivery) -> bool:
        """A mere ticket for a slow run is not enough, where the miss must wake someone."""
        is_critical = self._dags.profile(dag.deployment, dag.dag_id).critical
        return any(
            (incident := self._open_incident(alert, dag.deployment, dag.dag_id))
            and incident.details.get("run_id", "") == delivery.run_id
            and (incident.severity == "critical" or not is_critical)
            for alert in (TASK_FAILED, RUN_SLOW)
        )

    def _wording(self, dag: Dag, record: DeadlineRecord, delivery: Delivery) -> str:
        deadline = self._deadlines(dag).get(record.task_id)
        what = f"The task {record.task_id} of {dag.dag_id}" if record.task_id else dag.dag_id
        due = moment_text(delivery.due)
        if isinstance(deadline, ByClock):
            due = f"{deadline.local(delivery.due):%Y-%m-%d %H:%M} {deadline.zone}"
        state = next((run.state for run in self._open_runs(dag) if run.run_id == delivery.run_id), None)
        if state:
            why = f"Its run is still {state}."
        elif not dag.listing:
            why = f"Airvane has seen no run succeed that began after {moment_text(delivery.runs_from)}."
        elif any(end.failed and end.run_id == delivery.run_id for end in dag.recent_runs()):
            why = "Its run has failed."
        else:
            why = "" if delivery.run_id else "It has no run for that deadline."
        note = self.note_on(dag, record.task_id)
        return " ".join(filter(None, (f"{what} had not succeeded by its deadline, {due}.", why, note)))

    def _save(self, record: DeadlineRecord) -> None:
        self._records.put(record.key, record)
        if record.missed:
            self._late[record.key] = record
        else:
            self._late.pop(record.key, None)

    def _late_records(self) -> Iterator[tuple[Dag, DeadlineRecord]]:
        for record in list(self._late.values()):
            if (dag := self._dags.with_key(record.dag_key)) and dag.active and self._dags.is_shown(dag):
                yield dag, record

    def _samples(self) -> Iterator[tuple[str, float]]:
        for dag, record in {dag.key: (dag, record) for dag, record in self._late_records()}.values():
            late = next(each for each in record.pending if each.missed)
            labels = self._dags.alert_labels(dag.deployment, dag.dag_id, **_of_its_run(late))
            yield labels, late.late_by


def _of_its_run(late: OpenDelivery) -> dict[str, str]:
    return {"run_id": late.delivery.run_id or "", "run_url": late.run_url or ""}
