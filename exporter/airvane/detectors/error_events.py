"""Events in Airflow that have no end of their own: callbacks that raise, and missed deadlines."""

import functools
from collections.abc import Iterator

from airvane.base.clock import Clock
from airvane.catalog import family_named
from airvane.detectors.alerts import CALLBACKS_FAILING, DAG_FAILED, DEADLINE_MISSED
from airvane.detectors.conditions import UNTIL_QUIET, Condition, ConditionRegistry, Conditions, gauge
from airvane.detectors.detector import Detector
from airvane.ingest.samples import SampleWriter, SeriesIds
from airvane.model.incident import Alert, Ending, Finding, Incident, moment_text
from airvane.model.observation import OVERRIDE_DETAILS, Observation
from airvane.model.profile import PROFILE
from airvane.settings.alerts import AlertName
from airvane.tracking.tracker import Tracker

_OF_A_MISS = ("task_id", "run_id", "run_url", *OVERRIDE_DETAILS)

CALLBACK_FAILED = gauge(
    "airflow_callback_failed_timestamp_seconds",
    f"When a callback of the DAG last raised. `channel` is email if it was the mail about an SLA. {UNTIL_QUIET}",
    *PROFILE,
    "channel",
)
MISSED = gauge(
    "airflow_deadline_missed_timestamp_seconds",
    f"When the DAG last missed an SLA, or a deadline of Airflow's. {UNTIL_QUIET}",
    *PROFILE,
    "kind",
    *_OF_A_MISS,
)

_KINDS_OF_MISS = {"sla_miss": "sla", "deadline_miss": "deadline"}
# A notifier speaks of a miss a moment after the metrics do.
_OVERRIDE_AWAITED_FOR = 3.0
_IDS = frozenset({"task_id", "run_id"})


class ErrorEvents(Detector):
    def __init__(self, clock: Clock, writer: SampleWriter, tracker: Tracker, registry: ConditionRegistry) -> None:
        self._clock = clock
        self._tracker = tracker
        self._callbacks, self._misses = (registry.add(family, until_quiet=True) for family in (CALLBACK_FAILED, MISSED))
        for name, tell, only in (
            ("dag_callback_errors", self._callback_failed, {}),
            ("sla_notification_failures", self._callback_failed, {"channel": "callback"}),
            (
                "sla_notification_failures",
                functools.partial(self._callback_failed, channel="email"),
                {"channel": "email"},
            ),
            ("callbacks", self._callback_failed, {"state": "failed"}),
            ("sla_misses", functools.partial(self._missed, "sla"), {}),
            ("deadlines", functools.partial(self._missed, "deadline"), {"event": "missed"}),
        ):
            writer.follow(family_named(f"airflow_{name}_total"), tell, functools.partial(_has, only))

    def receive(self, observation: Observation) -> None:
        event = observation.event
        if event.dag_id and (kind := _KINDS_OF_MISS.get(event.about or event.kind)):
            ids = event.deployment, event.dag_id, event.task_id or ""
            note_event(self._misses, ids, {"kind": kind} | observation.details(*_OF_A_MISS), observation.at)

    def findings(self) -> Iterator[Finding]:
        for error in self._callbacks:
            if error.details.get("channel") == "email":
                wording = (
                    "Airflow could not send its mail about a missed SLA of {dag} at {at}. Check its [smtp] options."
                )
                yield finding_of(CALLBACKS_FAILING, error, wording)._replace(
                    details={"notice_summary": "SLA mail not sent"}
                )
            else:
                wording = "A callback of {dag} raised an error at {at}, so what it should have sent may be lost."
                yield finding_of(CALLBACKS_FAILING, error, wording)
        for miss in self._misses:
            what = "an SLA" if miss.details.get("kind") == "sla" else "a deadline"
            ready = self._clock.uptime - miss.confirmed >= _OVERRIDE_AWAITED_FOR or "notice_severity" in miss.details
            finding = finding_of(
                DEADLINE_MISSED, miss, f"A run of {{dag}} missed {what} at {{at}}.", covered=self._has_paged(miss)
            )
            yield finding._replace(ready=ready)

    def ending(self, incident: Incident) -> Ending | None:
        """A miss that Airflow reported has no end of its own."""
        return CALLBACKS_FAILING.ending if incident.alert == DEADLINE_MISSED.name and incident.at else None

    def _has_paged(self, miss: Condition) -> bool:
        """Whether the run that missed it has failed. The metrics name no run, so then the DAG's last one counts."""
        dag, run_id = self._tracker.dags.get(miss.deployment, miss.labels.get("dag_id", "")), miss.details.get("run_id")
        if (
            dag is None
            or dag.failed_run is None
            or self.settings.alerts.get(AlertName(DAG_FAILED.name)) in {"off", "info"}
        ):
            return False
        return run_id is None or dag.failed_run.run_id in {None, run_id}

    def _callback_failed(self, ids: SeriesIds, _count: float, channel: str = "") -> None:
        note_event(self._callbacks, ids, {"channel": channel})

    def _missed(self, kind: str, ids: SeriesIds, _count: float) -> None:
        note_event(self._misses, ids, {"kind": kind} | ({"task_id": ids[2]} if ids[2] else {}))


def note_event(
    conditions: Conditions, ids: SeriesIds, details: dict[str, str], at: float | None = None, **labels: str
) -> None:
    if episode := conditions.occurs(ids[0], at, dag_id=ids[1], **labels):
        # Details of another task or run replace those that it has.
        if any(episode.details.get(name, details[name]) != details[name] for name in details.keys() & _IDS):
            episode.details = {name: text for name, text in episode.details.items() if name in OVERRIDE_DETAILS}
        episode.details |= details
        episode.value = episode.latest_event or 0.0


def finding_of(alert: Alert, episode: Condition, wording: str, *, covered: bool = False) -> Finding:
    dag_id, at = episode.labels.get("dag_id", ""), episode.value
    description = wording.format(dag=dag_id or "some DAG", at=moment_text(at))
    return Finding(alert, episode.deployment, dag_id, description, episode.details, since=at, at=at, covered=covered)


def _has(wanted: dict[str, str], labels: dict[str, str]) -> bool:
    return wanted.items() <= labels.items()
