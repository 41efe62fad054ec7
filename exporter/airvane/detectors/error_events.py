"""Events in Airflow that have no end of their own: failed launches, kills, callbacks that raise, missed deadlines."""

import functools
from collections.abc import Iterator

from airvane.base.clock import NEVER, Clock
from airvane.base.components import API, DATABASE
from airvane.catalog import family_named
from airvane.detectors.alerts import CALLBACKS_FAILING, DEADLINE_MISSED, TASKS_KILLED
from airvane.detectors.conditions import Condition, ConditionRegistry, Conditions, gauge
from airvane.detectors.detector import Detector
from airvane.detectors.health import Health
from airvane.detectors.outages import AFTERMATH
from airvane.ingest.samples import SampleWriter, SeriesIds
from airvane.model.incident import Alert, Ending, Finding, Incident, moment_text
from airvane.model.observation import OVERRIDE_DETAILS, TRY_DETAILS, Observation
from airvane.model.profile import PROFILE
from airvane.settings.alerts import AlertName
from airvane.tracking.tracker import Tracker

_OF_A_MISS = ("task_id", "run_id", "run_url", *OVERRIDE_DETAILS)
_UNTIL_QUIET = "Shown until none has come for `quiet_period`."

LAUNCH_FAILURES = gauge(
    "airflow_launch_failures_recent",
    f"Tasks that the executor could not launch. {_UNTIL_QUIET}",
    "cause",
)
KILLED = gauge(
    "airflow_task_killed_timestamp_seconds",
    f"When a task of the DAG was last killed. `final` where the page of its failure tells of that. {_UNTIL_QUIET}",
    *PROFILE,
    "final",
    *TRY_DETAILS,
)
CALLBACK_FAILED = gauge(
    "airflow_callback_failed_timestamp_seconds",
    f"When a callback of the DAG last raised. {_UNTIL_QUIET}",
    *PROFILE,
)
MISSED = gauge(
    "airflow_deadline_missed_timestamp_seconds",
    f"When the DAG last missed an SLA, or a deadline of Airflow's. {_UNTIL_QUIET}",
    *PROFILE,
    "kind",
    *_OF_A_MISS,
)

_KINDS_OF_MISS = {"sla_miss": "sla", "deadline_miss": "deadline"}
# The metrics report a running task that a person cleared or marked as a kill. Only the audit log tells them apart.
_AUDIT_LAG = 60.0
# Past the five minutes after which the scheduler gives up on a task's heartbeat.
_EXCUSED_FOR = 420.0
_OF_A_FAILURE = (AlertName("AirflowDagFailed"), AlertName("AirflowTaskFailed"))
# A notifier speaks of a miss a moment after the metrics do.
_OVERRIDE_AWAITED_FOR = 3.0
_IDS = frozenset({"task_id", "run_id"})
_BY_HAND = frozenset({"clear_run", "clear_task", "mark_run", "mark_task", "delete_run", "delete_dag"})


class ErrorEvents(Detector):
    def __init__(
        self, clock: Clock, writer: SampleWriter, tracker: Tracker, registry: ConditionRegistry, health: Health
    ) -> None:
        self._clock = clock
        self._health = health
        self._unreachable_at: dict[str, float] = {}
        self._tracker = tracker
        self._launches, self._kills, self._callbacks, self._misses = (
            registry.add(family, until_quiet=True) for family in (LAUNCH_FAILURES, KILLED, CALLBACK_FAILED, MISSED)
        )
        self._unjudged_kills: dict[SeriesIds, float] = {}
        self._handled_at: dict[tuple[str, str], float] = {}
        self._reported_at: dict[SeriesIds, float] = {}
        self._unstarted_at: dict[object, float] = {}
        for name, tell, only in (
            ("celery_publish_timeouts", functools.partial(self._launch_failed, "broker"), {}),
            ("celery_command_failures", functools.partial(self._launch_failed, "worker"), {}),
            ("task_kills", self._killed, {}),
            ("task_external_kills", self._killed, {}),
            ("dag_callback_errors", self._callback_failed, {}),
            ("sla_notification_failures", self._callback_failed, {}),
            ("callbacks", self._callback_failed, {"state": "failed"}),
            ("sla_misses", functools.partial(self._missed, "sla"), {}),
            ("deadlines", functools.partial(self._missed, "deadline"), {"event": "missed"}),
        ):
            writer.follow(family_named(f"airflow_{name}_total"), tell, functools.partial(_has, only))
        pods = family_named("airflow_kubernetes_pod_requests_total")
        writer.follow(pods, functools.partial(self._launch_failed, "kubernetes"), _is_refused_pod)

    def receive(self, observation: Observation) -> None:
        event = observation.event
        if not event.dag_id:
            return
        at, ids = observation.at, (event.deployment, event.dag_id, event.task_id or "")
        if event.kind == "task" and event.killed:
            self._reported_at[ids] = max(at, self._reported_at.get(ids, 0.0))
            (self._receive_kill if event.started_at else self._receive_unstarted)(observation, ids)
        elif kind := _KINDS_OF_MISS.get(event.about or event.kind):
            _note(self._misses, ids, {"kind": kind} | observation.details(*_OF_A_MISS), at)
        elif event.kind == "audit" and event.action in _BY_HAND:
            self._handled_at[event.deployment, event.dag_id] = at

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        excused_since = self._clock.wall - _EXCUSED_FOR
        self._handled_at = {dag: at for dag, at in self._handled_at.items() if at > excused_since}
        self._reported_at = {task: at for task, at in self._reported_at.items() if at > excused_since}
        self._unstarted_at = {attempt: at for attempt, at in self._unstarted_at.items() if at > excused_since}
        for ids, received in list(self._unjudged_kills.items()):
            if ids[:2] in self._handled_at or ids in self._reported_at:
                del self._unjudged_kills[ids]
            elif self._clock.uptime - received >= _AUDIT_LAG:
                del self._unjudged_kills[ids]
                self._note_kill(ids)
        for each in self._health.unhealthy:
            if each.labels["component"] in {API, DATABASE}:
                self._unreachable_at[each.deployment] = self._clock.uptime

    def findings(self) -> Iterator[Finding]:
        for kill in self._kills:
            if not kill.labels.get("final"):
                # A restart of the API server loses tasks, though it is too brief to raise an alert of its own.
                covered = self._clock.uptime - self._unreachable_at.get(kill.deployment, NEVER) <= AFTERMATH
                wording = (
                    "A task of {dag} died without reporting at {at}. It may have run out of memory, or lost its worker."
                )
                yield _finding(TASKS_KILLED, kill, wording, covered=covered)
        for error in self._callbacks:
            wording = "A callback of {dag} raised an error at {at}, so what it should have sent may be lost."
            yield _finding(CALLBACKS_FAILING, error, wording)
        for miss in self._misses:
            what = "an SLA" if miss.details.get("kind") == "sla" else "a deadline"
            ready = self._clock.uptime - miss.confirmed >= _OVERRIDE_AWAITED_FOR or "notice_severity" in miss.details
            finding = _finding(
                DEADLINE_MISSED, miss, f"{{dag}} missed {what} at {{at}}.", covered=self._has_paged(miss)
            )
            yield finding._replace(ready=ready)

    def ending(self, incident: Incident) -> Ending | None:
        """A miss that Airflow reported has no end of its own."""
        return CALLBACKS_FAILING.ending if incident.alert == DEADLINE_MISSED.name and incident.at else None

    def _has_paged(self, miss: Condition) -> bool:
        """Whether the run that missed it has failed. The metrics name no run, so then the DAG's last one counts."""
        dag, run_id = self._tracker.dags.get(miss.deployment, miss.labels.get("dag_id", "")), miss.details.get("run_id")
        if dag is None or dag.failed_run is None or self.settings.alerts.get(_OF_A_FAILURE[0]) in {"off", "info"}:
            return False
        return run_id is None or dag.failed_run.run_id in {None, run_id}

    def _receive_kill(self, observation: Observation, ids: SeriesIds) -> None:
        """With no retry left, the failure of the task or its run pages with this error, and one page is enough."""
        failures_page = all(self.settings.alerts.get(name) not in {"off", "info"} for name in _OF_A_FAILURE)
        final = "true" if observation.event.state == "failed" and failures_page else ""
        _note(self._kills, ids, observation.details(*TRY_DETAILS), observation.at, final=final)

    def _receive_unstarted(self, observation: Observation, ids: SeriesIds) -> None:
        """Airflow takes a try that it could not launch for a kill. On 3.4 that may be all the word of a dead broker."""
        event, at = observation.event, observation.at
        attempt = *ids, event.run_id, event.map_index, event.try_number
        if attempt not in self._unstarted_at and at > self._clock.wall - _EXCUSED_FOR:
            self._unstarted_at[attempt] = at
            self._launch_failed("unstarted", ids, 1)

    def _launch_failed(self, cause: str, ids: SeriesIds, count: float) -> None:
        if episode := self._launches.occurs(ids[0], cause=cause):
            episode.value += count

    def _killed(self, ids: SeriesIds, _count: float) -> None:
        if self._tracker.api(ids[0]):
            self._unjudged_kills.setdefault(ids, self._clock.uptime)
        elif ids not in self._reported_at:
            self._note_kill(ids)

    def _note_kill(self, ids: SeriesIds) -> None:
        _note(self._kills, ids, {"task_id": ids[2]})

    def _callback_failed(self, ids: SeriesIds, _count: float) -> None:
        _note(self._callbacks, ids, {})

    def _missed(self, kind: str, ids: SeriesIds, _count: float) -> None:
        _note(self._misses, ids, {"kind": kind} | ({"task_id": ids[2]} if ids[2] else {}))


def _note(
    conditions: Conditions, ids: SeriesIds, details: dict[str, str], at: float | None = None, **labels: str
) -> None:
    if episode := conditions.occurs(ids[0], at, dag_id=ids[1], **labels):
        # Details of another task or run replace those that it has.
        if any(episode.details.get(name, details[name]) != details[name] for name in details.keys() & _IDS):
            episode.details = {name: text for name, text in episode.details.items() if name in OVERRIDE_DETAILS}
        episode.details |= details
        episode.value = episode.latest_event or 0.0


def _finding(alert: Alert, episode: Condition, wording: str, *, covered: bool = False) -> Finding:
    dag_id, at = episode.labels.get("dag_id", ""), episode.value
    description = wording.format(dag=dag_id or "some DAG", at=moment_text(at))
    return Finding(alert, episode.deployment, dag_id, description, episode.details, since=at, at=at, covered=covered)


def _has(wanted: dict[str, str], labels: dict[str, str]) -> bool:
    return wanted.items() <= labels.items()


def _is_refused_pod(labels: dict[str, str]) -> bool:
    return labels.get("action") == "creation" and not labels.get("status", "2").startswith("2")
