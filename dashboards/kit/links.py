"""Links from a number, a bar or a table's row. Each value is percent-encoded, so any id is safe in one."""

from dashboards.kit.corrections import Json

# Grafana 13 percent-decodes a whole link, which would cut the team "R&D" short and turn a run id's "+" into a space.
# It leaves alone a link that does not decode as UTF-8, and a fragment reaches no server.
_KEEP_ENCODED = "#%FF"


def uid(name: str) -> str:
    return f"airvane-{name}"


def _cell(label: str) -> str:
    return f"${{__data.fields.{label}:percentencode}}"


def _bar(label: str) -> str:
    return f"${{__field.labels.{label}:percentencode}}"


def to_dashboard(name: str, title: str, *kept: str, **values: str) -> Json:
    """Keeps the time range and the variables in `kept`, and sets those in `values`."""
    parts = [f"${{{variable}:queryparam}}" for variable in ("datasource", *kept)]
    parts += [f"var-{variable}={value}" for variable, value in values.items()]
    return {"title": title, "url": f"/d/{uid(name)}?${{__url_time_range}}&{'&'.join(parts)}{_KEEP_ENCODED}"}


def kept_encoded(failures: str) -> str:
    """For Airflow 2's addresses. Airflow 3's need nothing, and its log page reads a fragment as a line number."""
    for label in ("run_url", "log_url"):
        failures = f'label_replace({failures}, "{label}", "$1{_KEEP_ENCODED}", "{label}", "(.*[?]dag_run_id=.*)")'
    return failures


TO_TRIAGE = to_dashboard("triage", "Open Triage", "deployment", "team")
TO_DAGS = to_dashboard("dags", "List the DAGs", "deployment", "team")
TO_CAPACITY = to_dashboard("capacity", "Open Capacity", "deployment", "team")
TO_SCHEDULER = to_dashboard("scheduler", "Open Scheduler and parsing", "deployment", "team")

BAR_TO_DAG = to_dashboard("dag", "Open this DAG", "team", deployment=_bar("deployment"), dag=_bar("dag_id"))
TO_DAG = to_dashboard("dag", "Open this DAG", "team", deployment=_cell("deployment"), dag=_cell("dag_id"))
TO_ANY_TEAMS_DAG = to_dashboard("dag", "Open this DAG", deployment=_cell("deployment"), dag=_cell("dag_id"))
TO_POOL = to_dashboard("capacity", "Show only this pool", "team", deployment=_cell("deployment"), pool=_cell("pool"))
TO_SILENCES: Json = {"title": "Open the silences", "url": "${viewer_url:raw}/silences"}
TO_INCIDENT: Json = {
    "title": "Open the incident",
    "url": f"${{viewer_url:raw}}/incidents/latest?alertname={_cell('alertname')}&deployment={_cell('deployment')}",
}
TO_RUNS: Json = {
    "title": "List these runs",
    "url": "${viewer_url:raw}/runs?deployment=${in:percentencode}&dag_id=${dag:percentencode}&state=" + _cell("state"),
}
TO_RUNBOOK: Json = {"title": "Open the runbook", "url": f"${{viewer_url:raw}}/runbooks/{_cell('alertname')}"}

# For a column of addresses. It shows a word instead, and `__data.fields` would give that word.
_ADDRESS = "${__value.raw:raw}"
INTO_AIRFLOW: Json = {"title": "Open in Airflow", "url": _ADDRESS, "targetBlank": True}
DAG_IN_AIRFLOW: Json = INTO_AIRFLOW | {"url": f"{_ADDRESS}/dags/{_cell('dag_id')}"}
