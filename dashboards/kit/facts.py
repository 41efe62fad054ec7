"""What several dashboards say of Airflow, as queries."""

from airvane.base.components import TRIGGERER
from airvane.detectors.components import COMPONENT_NAMES
from dashboards.kit.queries import (
    EVER_POLLED,
    HAS_URL,
    SENDS_METRICS,
    counted,
    joined,
    once,
    series,
    total,
)
from dashboards.kit.staleness import unchecked
from dashboards.kit.variables import IN_DEPLOYMENT, IN_TEAM

WATCHED = f"{SENDS_METRICS} or {EVER_POLLED}"
SENDS_SLOTS = series("pool_slots", 'state="running"')
API_ERROR = f"airvane_api_refused_seconds{{{IN_DEPLOYMENT}}}"
# Airflow 3 sends a false 0 as it starts, which the first of these rides out.
IMPORT_ERRORS = f"({series('dag_files_broken')} or on (deployment) {series('dag_import_errors')})"

NEWLY_FAILING = series("dag_failing_since_timestamp_seconds", scope=IN_TEAM)
FAILING = f"({NEWLY_FAILING} or {series('dag_failed_earlier_timestamp_seconds', scope=IN_TEAM)})"

# No alert can tell of this, since none would arrive.
PAGES_LOST = 'max(up{job=~".*alertmanager.*"}) == 0 or rate(prometheus_notifications_dropped_total[1m]) > 0'


def silence(component: str) -> str:
    return series("component_silence_seconds", f'component="{component}"')


def up(component: str) -> str:
    """The bridge's verdict: 1 or 0 for each deployment."""
    return once(series("component_up", f'component="{component}"'))


def not_responding(component: str) -> str:
    """It seems to be down, but not yet for as long as its alert waits."""
    down = series("component_down_seconds", f'component="{component}"')
    return f"{up(component)} == 1 and on (deployment) {down} > 0"


def _if_needed(query: str, component: str) -> str:
    """As in AirflowTriggererDown."""
    return f"{query} and on (deployment) {series('tasks_deferred_seconds')}" if component == TRIGGERER else query


# A cause stands before what follows from it.
OUTAGES = {_if_needed(f"{up(each)} == 0", each): f"the {name} is down" for each, name in COMPONENT_NAMES.items()}
_ALWAYS_NEEDED = f'component!="{TRIGGERER}"'
NOT_RESPONDING = (
    f"{series('component_up', _ALWAYS_NEEDED)} == 1 and {series('component_down_seconds', _ALWAYS_NEEDED)} > 0"
    f" or {_if_needed(not_responding(TRIGGERER), TRIGGERER)}"
)


def changes(audit_entries: str) -> str:
    """Adds the label `of`: the DAG, what in it was changed, and what that was marked as."""
    return joined(audit_entries, "of", "dag_id", "target", "summary")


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
        for query in (
            series("dag_paused", scope=scope),
            series("dag_last_run_failed", scope=scope),
            last_run("success", scope),
        )
    )
    return f"({paused} == 1 or 0 * {failed} + 3 or 0 * {succeeded} + 2)"


def with_airflow_url(query: str) -> str:
    """Adds the label `url` where the deployment has one."""
    address = f"topk by (deployment) (1, {once(HAS_URL, 'url')})"
    return f"{query} * on (deployment) group_left (url) ({address} or on (deployment) {once(unchecked(query))})"


def _late() -> str:
    def per_dag(name: str, *matchers: str) -> str:
        return series(f"dag_{name}", *matchers, scope=IN_TEAM)

    reasons = {
        "run not created": per_dag("run_missing_seconds"),
        "past its deadline": per_dag("deadline_missed_seconds"),
        "hangs": per_dag("run_hung_seconds"),
        "not fresh": per_dag("past_fresh_seconds"),
        "still running": per_dag("run_slow_seconds", 'running="true"'),
        "no recent success": per_dag("stale_seconds"),
        "last run was slow": per_dag("run_slow_seconds"),
    }
    labelled = (f'label_replace({query}, "why", "{why}", "", "")' for why, query in reasons.items())
    return " or on (deployment, dag_id) ".join(labelled)


LATE = _late()
