"""The variables at the top of a dashboard, and the matchers by which queries obey them."""

from dashboards.kit.corrections import DATA_SOURCE, Json

IN_DEPLOYMENT = 'deployment=~"$deployment"'
# Airvane's own alerts belong to no deployment. VictoriaMetrics would read ".+|" as ".+".
IN_DEPLOYMENT_OR_NONE = 'deployment=~"($deployment)?"'
IN_TEAM = f'{IN_DEPLOYMENT}, team=~"$team"'
IN_POOL = f'{IN_DEPLOYMENT}, pool=~"$pool"'
# Grafana escapes a variable for a pattern only if it takes several values.
THE_DAG = f'{IN_DEPLOYMENT}, deployment="$in", dag_id="$dag"'

_ON_TIME_RANGE_CHANGE = 2
_ALPHABETICAL = 1
_HIDDEN = 2


def _one_of(name: str, title: str, series: str, label: str) -> Json:
    return {
        "type": "query",
        "name": name,
        "label": title,
        "datasource": DATA_SOURCE,
        "query": f"label_values({series}, {label})",
        "refresh": _ON_TIME_RANGE_CHANGE,
        "sort": _ALPHABETICAL,
    }


def _any_of(name: str, title: str, series: str, everything: str = ".+") -> Json:
    several = {"multi": True, "includeAll": True, "allValue": everything, "current": {"text": "All", "value": "$__all"}}
    return _one_of(name, title, series, name) | several


DEPLOYMENT = _any_of(
    "deployment", "Deployment", '{__name__=~"airvane_deployment_configured|airflow_heartbeat_timestamp_seconds"}'
)
# "All" must take in the DAGs that have no team.
TEAM = _any_of("team", "Team", f"airflow_dag_info{{{IN_DEPLOYMENT}}}", everything=".*")
POOL = _any_of("pool", "Pool", f"airflow_pool_slots{{{IN_DEPLOYMENT}}}")
DAG = _one_of("dag", "DAG", f"airflow_dag_info{{{IN_TEAM}}}", "dag_id")
# DAGs of one name in two deployments are two DAGs.
ITS_DEPLOYMENT = _one_of("in", "In", f'airflow_dag_info{{{IN_DEPLOYMENT}, dag_id="$dag"}}', "deployment")

ON_EVERY_DASHBOARD: list[Json] = [
    {
        "type": "datasource",
        "name": "datasource",
        "label": "Data source",
        "query": "prometheus",
        "current": {"text": "Prometheus", "value": "prometheus"},
    },
    # Where Grafana finds the runbooks. The viewer puts its own address here.
    {"type": "constant", "name": "viewer_url", "query": "http://localhost:9103", "hide": _HIDDEN},
    DEPLOYMENT,
]
