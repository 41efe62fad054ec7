"""Why an incident is no longer found."""

from collections.abc import Sequence

from airvane.detectors.alerts import ALERTS, DAG_PAUSED, DAG_REMOVED, RUN_MISSING, RUN_SLOW
from airvane.detectors.detector import Detector
from airvane.model.dag import Dag
from airvane.model.incident import Alert, Ending, Incident, by_whom
from airvane.settings import Settings
from airvane.settings.alerts import AlertName
from airvane.settings.deployments import deployment_names
from airvane.tracking.dags import Dags


class Endings:
    def __init__(self, dags: Dags, detectors: Sequence[Detector]) -> None:
        self._dags = dags
        self._detectors = detectors

    def of(self, incident: Incident, settings: Settings) -> Ending:  # noqa: PLR0911
        alert, dag = ALERTS.get(incident.alert), self._dags.get(incident.deployment, incident.dag_id)
        if incident.deployment not in deployment_names(settings.deployments):
            return _stopped("Its deployment is no longer in airvane.yml.")
        if alert is None or settings.alerts.get(AlertName(incident.alert)) == "off":
            return _stopped("The alert was switched off.")
        if dag and dag.removed:
            return _stopped("The DAG is no longer in Airflow, or its file fails to import.")
        if dag and dag.paused and not alert.while_inactive:
            return _paused(dag)
        if dag is None and (alert.awaits_success or alert is DAG_REMOVED):
            return _stopped("The DAG had long stopped running, and was forgotten.")
        if dag and dag.listing is None and alert.needs == ("url",):
            return _stopped("Airvane no longer reads this DAG from the REST API.")
        if alert.ended_by_failure and dag and (failed := dag.failed_run) and failed.ended >= incident.since:
            return Ending("The run has failed.", recovered=False, is_final=True)
        own = next(filter(None, (detector.ending(incident) for detector in self._detectors)), None)
        return own or (dag and _short_of_recovery(alert, dag, incident)) or alert.ending


def _short_of_recovery(alert: Alert, dag: Dag, incident: Incident) -> Ending | None:
    """A finding also goes when a setting, a schedule or the evidence does."""
    if alert is DAG_PAUSED and dag.paused:
        return _stopped("The DAG is still paused, but its failure was dealt with, or it is no longer critical.")
    if alert is RUN_MISSING and dag.listing and dag.listing.driven_by != "time":
        return _stopped("The DAG no longer has a schedule.")
    if alert is RUN_SLOW:
        last = dag.recent_runs()[-1:]
        if not last or last[0].failed or last[0].ended <= (incident.at or incident.since):
            return _stopped("It no longer counts as slow, though no run has taken its usual time since.")
    return None


def _paused(dag: Dag) -> Ending:
    if dag.paused_itself:
        return _stopped("The DAG paused itself, after failing too many times in a row.")
    reason = f"The DAG was paused{by_whom(dag.paused_by)}."
    return Ending(reason, recovered=False, is_final=True, awaits_user=not dag.paused_by)


def _stopped(reason: str) -> Ending:
    return Ending(reason, recovered=False, is_final=True)
