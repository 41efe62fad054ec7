"""What several dashboards say of Airflow, as queries."""

from dashboards.kit.queries import (
    EVER_POLLED,
    HAS_URL,
    SENDS_METRICS,
    counted,
    joined,
    once,
    past,
    series,
    threshold,
    total,
)
from dashboards.kit.variables import IN_DEPLOYMENT, IN_TEAM

NO_BRIDGE = "absent(airvane_lines_total)"
WATCHED = f"{SENDS_METRICS} or {EVER_POLLED}"
API_ERROR = f"airvane_api_refused_seconds{{{IN_DEPLOYMENT}}}"
# Airflow 3 sends a false 0 as it starts, which the first of these rides out.
IMPORT_ERRORS = f"({series('dag_files_broken')} or on (deployment) {series('dag_import_errors')})"

NEWLY_FAILING = series("dag_failing_since_timestamp_seconds", scope=IN_TEAM)
FAILING = f"({NEWLY_FAILING} or {series('dag_failed_earlier_timestamp_seconds', scope=IN_TEAM)})"

_SILENT_AFTER = {"scheduler": "scheduler_silent", "dag_processor": "processor_silent", "triggerer": "triggerer_silent"}


def silence(component: str) -> str:
    return series("component_silence_seconds", f'component="{component}"')


def _health(component: str) -> str:
    """What the health endpoint last said stands still while it cannot look, and then vouches for nothing."""
    said = once(series("component_healthy", f'component="{component}"'))
    if component == "api":
        return said
    down = series("component_healthy", 'component=~"api|metadatabase"')
    # Health needs no login.
    unreachable = f'airvane_api_refused_seconds{{{IN_DEPLOYMENT}, reason!~"login|permission|token_file"}}'
    return f"({said} unless ({said} == 1 and on (deployment) ({down} == 0 or {unreachable})))"


def alive(component: str) -> str:
    """1 or 0 for each deployment. The health endpoint overrules a silence, which may only be lost metrics."""
    healthy = _health(component)
    if component not in _SILENT_AFTER:
        return f"({healthy})"
    heard = once(f"{silence(component)} < bool scalar({threshold(_SILENT_AFTER[component])})")
    return f"({healthy} == 1 or {heard} or {healthy})"


def changes(audit_entries: str) -> str:
    """Adds the label `of`: the DAG, what in it was changed, or both."""
    return joined(audit_entries, "of", "dag_id", "target")


def explained(failures: str) -> str:
    """Says why an error is missing."""
    return f'label_replace({failures}, "error", "Not known (errors need the REST API or the plugin)", "error", "")'


def slots(states: str, *, scope: str = IN_DEPLOYMENT, by: str = "") -> str:
    return total(series("pool_slots", f'state=~"{states}"', scope=scope), "pool, state", by=by)


def runs(state: str = "", window: str = "$__range") -> str:
    """Of the chosen teams. With no state, a result for each team and state."""
    return counted(
        series("team_runs_total", *([f'state="{state}"'] if state else []), scope=IN_TEAM), "team, state", window
    )


def success_rate(counted_runs: str, failed_runs: str) -> str:
    """Rounded down, so that one failure among thousands is never 100%."""
    return f"floor(1000 - 1000 * (sum({failed_runs}) or vector(0)) / (sum({counted_runs}) > 0)) / 1000"


def last_run(state: str, scope: str = IN_DEPLOYMENT, *, what: str = "timestamp") -> str:
    return series(f"dag_last_run_{what}_seconds", f'state="{state}"', scope=scope)


def last_state(scope: str = IN_DEPLOYMENT) -> str:
    """For each DAG that has run or is paused, its place in `style.LAST_STATES`."""
    paused, failed, succeeded = (
        once(query, "dag_id")
        for query in (series("dag_paused", scope=scope), last_run("failed", scope), last_run("success", scope))
    )
    return f"({paused} == 1 or 0 * ({failed} unless {failed} <= {succeeded}) + 3 or 0 * {succeeded} + 2)"


def with_airflow_url(query: str) -> str:
    """Adds the label `url` where the deployment has one."""
    address = f"topk by (deployment) (1, {once(HAS_URL, 'url')})"
    return f"{query} * on (deployment) group_left (url) {address} or ignoring (url) {query}"


def _late() -> str:
    def per_dag(name: str, *matchers: str) -> str:
        return series(f"dag_{name}", *matchers, scope=IN_TEAM)

    overrun = past(per_dag("overrun_seconds", 'running="true"'), "slow_run_margin")
    reasons = {
        "run not created": past(per_dag("run_overdue_seconds"), "run_overdue_for"),
        "past its deadline": per_dag("deadline_missed_seconds"),
        "still running": f"{overrun} and {past(per_dag('overrun_ratio'), 'slow_run_factor')}",
        "no recent success": per_dag("stale_seconds"),
    }
    labelled = (f'label_replace({query}, "why", "{why}", "", "")' for why, query in reasons.items())
    return " or on (deployment, dag_id) ".join(labelled)


LATE = _late()
