"""Sorts the facts into a triage. It reads the series that the alerts read, so that the two agree."""

from collections.abc import Iterator
from typing import Any

from prometheus_client.samples import Sample

from airvane.base.components import API, SCHEDULER, TRIGGERER
from airvane.base.words import counted, span
from airvane.clients.prometheus import RuleAlert
from airvane.detectors.components import COMPONENT_NAMES, HEALTH_NOTICES_WITHIN
from airvane.model.triage import CHANGE_OF_CODE, Change
from airvane.stack.paging.user_rules import USER_LABEL
from airvane.tools.status.blame import PlatformTrouble
from airvane.tools.status.commands import clear_command, unpause_command
from airvane.tools.status.facts import Facts
from airvane.tools.status.model import OtherAlert, StatusReport, Triage, Trouble, Verdict, Wait
from airvane.tools.status.silenced import mark_silenced

# Each series that holds when a DAG's trouble began, and how that is said.
_SINCE = {
    "airflow_dag_failing_since_timestamp_seconds": "failed",
    "airflow_task_failing_since_timestamp_seconds": "a task failed",
    "airflow_data_check_failing_since_timestamp_seconds": "a check on its data failed",
    "airflow_task_killed_timestamp_seconds": "a task was killed",
    "airflow_deadline_missed_timestamp_seconds": "missed a deadline",
    "airflow_callback_failed_timestamp_seconds": "a callback raised",
    "airflow_dag_paused_timestamp_seconds": "was paused",
}
_FAILURES = {"failed", "a task failed", "a task was killed"}
_NEVER_THE_PLATFORMS = ("a check on its data", "a callback raised", "was paused", "paused itself")
_DETAILS = ("team", "run_id", "task_id", "try_number", "error", "run_url", "log_url")
# The alerts whose facts are told in their own place.
_TOLD = {
    "AirflowApiDown",
    "AirflowCallbacksFailing",
    "AirflowDagImportErrors",
    "AirflowDagProcessorDown",
    "AirflowDatabaseDown",
    "AirflowDeadlineMissed",
    "AirflowExecutorFull",
    "AirflowPoolExhausted",
    "AirflowSchedulerDown",
    "AirflowTasksKilled",
    "AirflowTasksNotQueued",
    "AirflowTasksStuckQueued",
    "AirflowTriggererDown",
    "AirvaneApiRefused",
    "AirvaneNoTelemetry",
    "AirvaneWatchdog",
}
_WORST_LAST: tuple[Verdict, ...] = ("healthy", "unknown", "dags", "platform")
_JUST_BEFORE = 3600.0
_CODE_SEEN_WITHIN = 120.0
_FILES_NAMED = 5


def report_of(facts: Facts, now: float) -> StatusReport:
    triages = [_Deployment(facts, name, now).triage() for name in facts.backgrounds]
    triages.sort(key=lambda each: _WORST_LAST.index(each.verdict), reverse=True)
    own = _other_alerts(facts.alerts, None)
    verdicts: list[Verdict] = [*(each.verdict for each in triages), "unknown" if own else "healthy"]
    verdict = max(verdicts, key=_WORST_LAST.index)
    return StatusReport(verdict, triages, own, facts.alerts is not None, mark_silenced(facts, triages))


def _other_alerts(alerts: list[RuleAlert] | None, deployment: str | None) -> list[OtherAlert]:
    found = [
        OtherAlert(name, labels.get("severity", ""), said.get("description", ""), said.get("runbook_url", ""))
        for labels, said in ((alert.labels, alert.annotations) for alert in alerts or ())
        # A Prometheus of the user's own has other alerts too.
        if ((name := labels.get("alertname", "")).startswith(("Airflow", "Airvane")) or USER_LABEL in labels)
        and name not in _TOLD
        and labels.get("deployment") == deployment
        and ("dag_id" not in labels or USER_LABEL in labels)
    ]
    return sorted(found, key=lambda each: _rank(each.severity))


def _rank(severity: str | None) -> int:
    return {"critical": 0, "warning": 1}.get(severity or "", 2)


class _Deployment:
    """The bridge leaves out a label whose value it does not know, so any of Airflow's ids may be missing."""

    def __init__(self, facts: Facts, name: str, now: float) -> None:
        self._facts = facts
        self._name = name
        self._now = now
        self._background = facts.backgrounds[name]
        self._limits = {each.labels["threshold"]: each.value for each in facts.series.get("airvane_threshold", ())}
        self._info = next((each.labels for each in self._all("airflow_deployment_info")), {})
        self._up = self._by("airflow_component_up", "component")
        self._down_for = self._by("airflow_component_down_seconds", "component")

    def triage(self) -> Triage:
        dags, waits, blind = self._dags(), list(self._waits()), list(self._blind())
        alerts = _other_alerts(self._facts.alerts, self._name)
        outages = self._down(is_up=False)
        self._blame(dags, waits, alerts)
        platform = [f"The {name} has been down for {span(age)}." for name, age in outages.items()]
        broken = list(self._broken_files())
        verdict: Verdict = "dags" if dags or broken else "unknown" if blind or alerts else "healthy"
        if platform or waits or any(alert.name.startswith("Airflow") for alert in alerts):
            verdict = "platform"
        ages = [*outages.values(), *(wait.seconds for wait in waits)]
        changes = self._changes([*(self._now - age for age in ages), *(each.since for each in dags)])
        url, version, earlier = self._info.get("url"), self._info.get("version"), self._background.failed_earlier
        triage = Triage(
            self._name, verdict, url, version, blind, platform, waits, dags, broken, changes, alerts, sorted(earlier)
        )
        triage.deliveries = self._background.deliveries
        hidden = self._all("airvane_api_hidden_changes_info")
        triage.hidden_changes = next((each.labels.get("hidden") for each in hidden), None)
        return triage

    def _blame(self, dags: list[Trouble], waits: list[Wait], alerts: list[OtherAlert]) -> None:
        platform = PlatformTrouble(
            {each: self._now - age for each, age in self._down_for.items() if self._up.get(each) == 0},
            {each.name for each in alerts},
            waits,
            self._background.waiting,
            {each.labels.get("dag_id") for each in self._all("airflow_task_killed_timestamp_seconds")},
        )
        for each in dags:
            if not each.problem.startswith(_NEVER_THE_PLATFORMS):
                each.by_platform = (
                    platform.has_failed(each) if each.problem in _FAILURES else platform.has_delayed(each)
                )

    def _blind(self) -> Iterator[str]:
        errors = self._all("airvane_api_refused_seconds")
        yield from (f"The API cannot be read. {each.labels.get('detail', '')}".strip() for each in errors)
        for name, age in self._down(is_up=True).items():
            yield f"The {name} has not responded for {span(age)}, which is too short to call it down."
        silence = self._by("airflow_component_silence_seconds", "component").get(SCHEDULER)
        if silence is None and not (self._up.keys() & {API, SCHEDULER} or errors):
            yield "Nothing has been received from Airflow yet. `airvane doctor` finds the broken hop."
        elif silence is None and self._all("airvane_api_polled", login="false"):
            yield "Only health is known: no metrics arrive, and there is no login for the API."
        elif (silence or 0) >= self._limits["scheduler_silent"] + HEALTH_NOTICES_WITHIN and self._up.get(SCHEDULER):
            yield f"No metrics have come for {span(silence or 0)}, though the scheduler is up. Run `airvane doctor`."

    def _down(self, *, is_up: bool) -> dict[str, float]:
        """How long each component with that verdict has seemed to be down. Only deferred tasks need a triggerer."""
        return {
            name: self._down_for[component]
            for component, name in COMPONENT_NAMES.items()
            if self._down_for.get(component)
            and self._up.get(component) == is_up
            and (component != TRIGGERER or self._all("airflow_tasks_deferred_seconds"))
        }

    def _broken_files(self) -> Iterator[str]:
        # The plugin names a file that the API hides, or that no API is there to list.
        series = [*self._all("airflow_dag_import_failing_seconds"), *self._all("airflow_dag_import_error_info")]
        files = list({each.labels["file"]: each.labels for each in series if "file" in each.labels}.values())
        yield from (f"{each['file']} fails to import: {each.get('error', '')}" for each in files[:_FILES_NAMED])
        named = min(len(files), _FILES_NAMED)
        if (rest := int(max(len(files), self._total("airflow_dag_files_broken"))) - named) > 0:
            more = counted(rest, "more DAG file" if named else "DAG file")
            yield f"{more} cannot be imported: see `airflow dags list-import-errors`."

    def _waits(self) -> Iterator[Wait]:
        def tasks(**labels: str) -> int | None:
            return int(self._total("airflow_tasks", **labels)) or None

        unserved = self._all("airflow_queue_unserved_seconds") or self._all("airflow_queue_stalled_seconds")
        for each in self._past(unserved, "queued_for"):
            queue = each.labels.get("queue")
            yield Wait("queued", "workers", each.value, queue=queue, tasks=tasks(state="queued", queue=queue or ""))
        for each in self._past(self._all("airflow_pool_exhausted_seconds"), "pool_exhausted_for"):
            pool = each.labels.get("pool")
            yield Wait("scheduled", "pool", each.value, pool=pool, tasks=tasks(state="scheduled", pool=pool or ""))
        for each in self._past(self._all("airflow_executor_full_seconds"), "executor_full_for"):
            yield Wait("scheduled", "executor", each.value, tasks=tasks(state="scheduled"))
        not_queued = self._all("airflow_tasks_not_queued_seconds") or self._all("airflow_pool_not_queuing_seconds")
        for each in self._past(not_queued, "scheduled_for"):
            yield Wait("scheduled", "scheduler", each.value, pool=each.labels.get("pool"))

    def _dags(self) -> list[Trouble]:
        found = [(each, problem, each.value) for name, problem in _SINCE.items() for each in self._all(name)]
        by_age = {
            "its scheduled run is missing": self._all("airflow_dag_run_missing_seconds"),
            "is stale: it last succeeded": self._all("airflow_dag_stale_seconds"),
            "missed its deadline": self._all("airflow_dag_deadline_missed_seconds"),
        }
        found += [(each, problem, self._now - each.value) for problem, series in by_age.items() for each in series]
        for each in self._all("airflow_dag_run_slow_seconds"):
            verb = "a run has taken" if each.labels.get("running") else "its last run took"
            found.append((each, f"{verb} {span(each.value)} longer than usual", self._now))
        # One line a DAG: the first kind of trouble above is the likeliest cause of the others.
        # Troubles that name no DAG may be of different DAGs, so each kind has its line.
        held_up = [self._trouble(each.labels, each.problem, each.since) for each in self._background.held_up]
        troubles = [*held_up, *(self._trouble(each.labels, problem, since) for each, problem, since in reversed(found))]
        first = {each.dag_id or each.problem: each for each in troubles}
        firing = [each.labels for each in self._facts.alerts or () if each.labels.get("deployment") == self._name]
        worst_last = sorted(firing, key=lambda labels: _rank(labels.get("severity")), reverse=True)
        severities = {labels["dag_id"]: labels.get("severity") for labels in worst_last if "dag_id" in labels}
        for trouble in first.values():
            by_impact = "critical" if trouble.impact == "critical" else "warning"
            trouble.severity = severities.get(trouble.dag_id or "") or by_impact
        return sorted(first.values(), key=lambda each: (_rank(each.severity), each.since, each.dag_id or ""))

    def _trouble(self, labels: dict[str, str], problem: str, since: float) -> Trouble:
        dag_id, commands = labels.get("dag_id"), {}
        if problem == "was paused":
            by_user = f" by {labels['user']}" if "user" in labels else ""
            problem = "paused itself after failing in a row" if labels.get("reason") == "auto" else problem + by_user
            commands = {"unpause": unpause_command(dag_id)} if dag_id else {}
        elif dag_id:
            date = self._background.logical_dates.get(dag_id) if problem == "failed" else None
            clear = clear_command(dag_id, labels.get("run_id"), date, self._info.get("version"))
            commands = {"clear": clear} if clear and problem in {"failed", "a task failed"} else {}
        details: dict[str, Any] = {name: labels.get(name) for name in _DETAILS}
        return Trouble(dag_id, problem, since, labels.get("impact", "normal"), commands=commands, **details)

    def _changes(self, beginnings: list[float]) -> list[Change]:
        changes = sorted(self._background.changes, key=lambda change: change.at)
        return [
            change
            for change in changes
            for seen_late in [_CODE_SEEN_WITHIN * (change.action == CHANGE_OF_CODE)]
            if any(-seen_late <= began - change.at <= _JUST_BEFORE for began in beginnings)
        ]

    def _all(self, name: str, **labels: str) -> list[Sample]:
        wanted = {"deployment": self._name, **labels}.items()
        return [each for each in self._facts.series.get(name, ()) if wanted <= each.labels.items()]

    def _by(self, name: str, label: str) -> dict[str, float]:
        return {each.labels.get(label, ""): each.value for each in self._all(name)}

    def _total(self, name: str, **labels: str) -> float:
        return sum(each.value for each in self._all(name, **labels))

    def _past(self, series: list[Sample], threshold: str) -> list[Sample]:
        return [each for each in series if each.value >= self._limits[threshold]]
