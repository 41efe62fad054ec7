"""Bare events in Airflow: failed launches, killed tasks, callbacks that raise, and missed deadlines."""

import functools
import itertools
from collections.abc import Iterator

from airvane.base.families import Derived, Family, Kind, label_text
from airvane.detectors.details import NOTICE, OF_A_TRY, details_of
from airvane.detectors.detector import Detector
from airvane.detectors.readings import Ids, follow, stream_family
from airvane.detectors.spells import Spells
from airvane.ingest.samples import SampleWriter
from airvane.model.dag_families import PROFILE
from airvane.model.event import Event
from airvane.settings.alerts import AlertName
from airvane.storage.store import Store
from airvane.tracking.dags import Dags

_OF_A_MISS = ("task_id", "run_id", "run_url", *NOTICE)
_UNTIL_QUIET = "Shown until none has come for `quiet_period`."

LAUNCH_FAILURES = Family(
    "airflow_launch_failures_recent",
    Kind.GAUGE,
    f"Tasks that the executor could not launch. {_UNTIL_QUIET}",
    ("cause",),
    fast=True,
)
KILLED = Family(
    "airflow_task_killed_timestamp_seconds",
    Kind.GAUGE,
    f"When a task of the DAG was last killed. `final` where the page of its failure tells of that. {_UNTIL_QUIET}",
    (*PROFILE, "final", *OF_A_TRY),
    fast=True,
)
CALLBACK_FAILED = Family(
    "airflow_callback_failed_timestamp_seconds",
    Kind.GAUGE,
    f"When a callback of the DAG last raised. {_UNTIL_QUIET}",
    PROFILE,
    fast=True,
)
MISSED = Family(
    "airflow_deadline_missed_timestamp_seconds",
    Kind.GAUGE,
    f"When the DAG last missed an SLA, or a deadline of Airflow's. {_UNTIL_QUIET}",
    (*PROFILE, "kind", *_OF_A_MISS),
    fast=True,
)

_KINDS_OF_MISS = {"sla_miss": "sla", "deadline_miss": "deadline"}
# The stream reports a running task that a person cleared or marked as a kill. Only the audit log tells them apart.
_AUDIT_LAG = 60.0
# Past the five minutes after which the scheduler gives up on a task's heartbeat.
_EXCUSED_FOR = 420.0
_OF_A_FAILURE = (AlertName("AirflowDagFailed"), AlertName("AirflowTaskFailed"))
_BY_HAND = frozenset({"clear_run", "clear_task", "mark_run", "mark_task", "delete_run", "delete_dag"})


class Mishaps(Detector):
    def __init__(self, store: Store, writer: SampleWriter, dags: Dags) -> None:
        self._clock = store.clock
        self._dags = dags
        self._launches = Spells(store, "launch failures")
        self._kills = Spells(store, "kills")
        self._final_kills = Spells(store, "final kills")
        self._callbacks = Spells(store, "callback failures")
        self._misses = Spells(store, "misses")
        self._unjudged_kills: dict[Ids, float] = {}
        self._handled_at: dict[tuple[str, str], float] = {}
        self._reported_at: dict[Ids, float] = {}
        self._unstarted_at: dict[object, float] = {}
        self.derived = [
            Derived(LAUNCH_FAILURES, self._launch_samples),
            Derived(KILLED, functools.partial(self._samples, self._kills, self._final_kills)),
            Derived(CALLBACK_FAILED, functools.partial(self._samples, self._callbacks)),
            Derived(MISSED, functools.partial(self._samples, self._misses)),
        ]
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
            follow(writer, stream_family(f"airflow_{name}_total"), tell, functools.partial(_has, only))
        pods = stream_family("airflow_kubernetes_pod_requests_total")
        follow(writer, pods, functools.partial(self._launch_failed, "kubernetes"), _is_refused_pod)

    def hear(self, event: Event) -> None:
        if not event.dag_id:
            return
        at = event.at.timestamp()
        if event.kind == "task" and event.killed:
            ids = event.deployment, event.dag_id, event.task_id or ""
            self._reported_at[ids] = max(at, self._reported_at.get(ids, 0.0))
            (self._hear_kill if event.started_at else self._hear_unstarted)(event, ids)
        elif kind := _KINDS_OF_MISS.get(event.about or event.kind):
            details = {"kind": kind} | details_of(event, *_OF_A_MISS)
            self._misses.note(event.deployment, event.dag_id, at=at, details=details)
        elif event.kind == "audit" and event.action in _BY_HAND:
            self._handled_at[event.deployment, event.dag_id] = at

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        excused_since = self._clock.wall - _EXCUSED_FOR
        self._handled_at = {dag: at for dag, at in self._handled_at.items() if at > excused_since}
        self._reported_at = {task: at for task, at in self._reported_at.items() if at > excused_since}
        self._unstarted_at = {attempt: at for attempt, at in self._unstarted_at.items() if at > excused_since}
        for ids, heard in list(self._unjudged_kills.items()):
            if ids[:2] in self._handled_at or ids in self._reported_at:
                del self._unjudged_kills[ids]
            elif self._clock.uptime - heard >= _AUDIT_LAG:
                del self._unjudged_kills[ids]
                self._note_kill(ids)
        for spells in (self._launches, self._kills, self._final_kills, self._callbacks, self._misses):
            spells.end_after(self.thresholds.quiet_period)

    def _hear_kill(self, event: Event, ids: Ids) -> None:
        """With no retry left, the failure of the task or its run pages with this error, and one page is enough."""
        failures_page = all(self.settings.alerts.get(name) not in {"off", "info"} for name in _OF_A_FAILURE)
        details, spells = details_of(event, *OF_A_TRY), self._kills
        if event.state == "failed" and failures_page:
            details, spells = details | {"final": "true"}, self._final_kills
        spells.note(*ids[:2], at=event.at.timestamp(), details=details)

    def _hear_unstarted(self, event: Event, ids: Ids) -> None:
        """Airflow takes a try that it could not launch for a kill. On 3.4 that may be all the word of a dead broker."""
        attempt, at = (*ids, event.run_id, event.map_index, event.try_number), event.at.timestamp()
        if attempt not in self._unstarted_at and at > self._clock.wall - _EXCUSED_FOR:
            self._unstarted_at[attempt] = at
            self._launch_failed("unstarted", ids, 1)

    def _launch_failed(self, cause: str, ids: Ids, count: float) -> None:
        self._launches.note(ids[0], cause, count=count)

    def _killed(self, ids: Ids, _count: float) -> None:
        if self.has_api(ids[0]):
            self._unjudged_kills.setdefault(ids, self._clock.uptime)
        elif ids not in self._reported_at:
            self._note_kill(ids)

    def _note_kill(self, ids: Ids) -> None:
        deployment, dag_id, task_id = ids
        self._kills.note(deployment, dag_id, details={"task_id": task_id})

    def _callback_failed(self, ids: Ids, _count: float) -> None:
        self._callbacks.note(ids[0], ids[1])

    def _missed(self, kind: str, ids: Ids, _count: float) -> None:
        deployment, dag_id, task_id = ids
        self._misses.note(deployment, dag_id, details={"kind": kind} | ({"task_id": task_id} if task_id else {}))

    def _launch_samples(self) -> Iterator[tuple[str, float]]:
        for spell in self._launches:
            yield label_text(deployment=spell.deployment, cause=spell.subject), spell.count

    def _samples(self, *spells: Spells) -> Iterator[tuple[str, float]]:
        for spell in itertools.chain(*spells):
            deployment, dag_id = spell.deployment, spell.subject
            whose = self._dags.alert_profile(deployment, dag_id) if dag_id else label_text(deployment=deployment)
            yield ",".join(filter(None, (whose, label_text(**spell.details)))), spell.latest


def _has(wanted: dict[str, str], labels: dict[str, str]) -> bool:
    return wanted.items() <= labels.items()


def _is_refused_pod(labels: dict[str, str]) -> bool:
    return labels.get("action") == "creation" and not labels.get("status", "2").startswith("2")
