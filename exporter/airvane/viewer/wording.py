"""Finds in Prometheus what the bridge said of an incident, where Alertmanager never shows it.

That is why it ended, if a silence dropped the resolution, and the details of a ticket in a surge.
"""

from airvane.clients.prometheus import Prometheus
from airvane.stack.paging.messages import DETAILS, LINKS
from airvane.viewer.alert_log import LoggedAlert
from airvane.viewer.watch import AlertWatch

_IDENTITY = ("alertname", "deployment", "dag_id", "check", "team", "impact", "severity", "surge")
_WORDINGS = 'last_over_time(airflow_incident{ended!=""}[15m]) or airflow_incident{surge!=""}'
# An alert starts a moment after its series, and the clocks of two machines differ.
_SLACK = 60


async def find_wording(watch: AlertWatch, prometheus: Prometheus) -> None:
    """Raises `NoAnswer` or `QueryFailed`."""
    ended = [alert for alert in watch.unsettled.values() if alert.is_about_dags and not alert.why_ended]
    brief = [alert for alert in watch.open.values() if alert.is_about_dags and "description" not in alert.annotations]
    if not (ended or brief):
        return
    # The value is the time of the wording, so the latest is left.
    found = sorted(await prometheus.at(_WORDINGS), key=lambda series: float(series.value[1]))
    latest = {(_identity(each.metric), "ended" in each.metric): each for each in found}
    changed: list[LoggedAlert] = []
    for alert in (*ended, *brief):
        series = latest.get((_identity(alert.labels), alert.ended is not None))
        if series and (alert.ended is None or float(series.value[1]) >= alert.started - _SLACK):
            said = series.metric
            shown = {name: said[name] for name in ("description", "recovered", *DETAILS, *LINKS) if name in said}
            alert.annotations = alert.annotations | shown
            alert.why_ended = alert.why_ended or said.get("ended", "")
            changed.append(alert)
    watch.log.save(changed)


def _identity(labels: dict[str, str]) -> tuple[str | None, ...]:
    return tuple(map(labels.get, _IDENTITY))
