"""The series that say how each DAG is."""

from airvane.base.families import Family, Kind
from airvane.settings.thresholds import LEAST_SLOW_RUN_FACTOR

PROFILE = ("dag_id", "team", "impact")
_WHAT_BROKE = ("run_id", "task_id", "try_number", "error", "data_interval", "run_url", "log_url")
_OPEN_RUN = ("running", "run_id", "run_url")
LEAST_SLOWDOWN = 1.1


def gauge(name: str, meaning: str, *labels: str, fast: bool = False) -> Family:
    return Family(name, Kind.GAUGE, meaning, labels, fast=fast)


INFO = gauge("airflow_dag_info", "1 for each known DAG.", *PROFILE)
FAILING_SINCE = gauge(
    "airflow_dag_failing_since_timestamp_seconds",
    "For a DAG whose last run failed: when the first of its failures in a row ended.",
    *PROFILE,
    *_WHAT_BROKE,
    "notice_severity",
    "notice_summary",
    fast=True,
)
FAILED_EARLIER = gauge(
    "airflow_dag_failed_earlier_timestamp_seconds",
    "For a DAG whose last run failed long before the API was first read: when. It pages nobody.",
    *PROFILE,
)
OVERRUN_RATIO = gauge(
    "airflow_dag_overrun_ratio",
    f"An open run's duration, or else the last run's, over the usual one, where it is {LEAST_SLOW_RUN_FACTOR} or more.",
    *PROFILE,
    *_OPEN_RUN,
    fast=True,
)
OVERRUN_SECONDS = gauge(
    "airflow_dag_overrun_seconds", "How much longer than usual that run took.", *PROFILE, *_OPEN_RUN, fast=True
)
PAUSED_AT = gauge(
    "airflow_dag_paused_timestamp_seconds",
    "When a DAG paused itself after failing in a row, or when a critical one was paused.",
    *PROFILE,
    "reason",
    "user",
    fast=True,
)
PAUSED = gauge("airflow_dag_paused", "1 if the DAG is paused, else 0.", "dag_id")
NEXT_RUN = gauge("airflow_dag_next_run_timestamp_seconds", "When an unpaused DAG's next run is due.", "dag_id")
DEADLINE = gauge("airflow_dag_deadline_seconds", "How soon after it is due a run must have succeeded.", "dag_id")
LAST_RUN = gauge("airflow_dag_last_run_timestamp_seconds", "When a run last ended in that state.", "dag_id", "state")
LAST_DURATION = gauge("airflow_dag_last_run_duration_seconds", "How long that run took.", "dag_id", "state")
USUAL_DURATION = gauge("airflow_dag_usual_duration_seconds", "The median duration of recent successful runs.", "dag_id")
USUAL_GAP = gauge("airflow_dag_usual_gap_seconds", "The median time between recent successes.", "dag_id")
FAILURE_RATIO = gauge(
    "airflow_dag_recent_failure_ratio", "The share of the last 20 runs that failed, where any did.", "dag_id"
)
SLOWDOWN = gauge(
    "airflow_dag_slowdown_ratio",
    f"The median duration of the last 5 successes over that of those before, where it is {LEAST_SLOWDOWN} or more.",
    "dag_id",
)
# Gives each DAG a place under the series limit, and an idle time.
SEEN = Family("airflow_dag_seen", Kind.GAUGE, "", ("dag_id",), exported=False)

STORED = [LAST_RUN, LAST_DURATION, USUAL_DURATION, USUAL_GAP, SEEN]
