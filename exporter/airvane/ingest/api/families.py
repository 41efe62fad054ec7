"""The series that only Airflow's API can give."""

from airvane.base.families import Family, Kind
from airvane.model.dag_families import PROFILE, gauge

DEPLOYMENT = gauge(
    "airflow_deployment_info", "1 for each deployment with a URL. `url` is for people.", "url", "version", fast=True
)
HEALTHY = gauge("airflow_component_healthy", "1 or 0, from the health endpoint.", "component", fast=True)
UNHEALTHY = gauge("airflow_component_unhealthy_seconds", "How long it has been unhealthy.", "component", fast=True)
POLLED = gauge(
    "airvane_api_polled", "1 for each deployment with a URL, and whether it has a login.", "login", fast=True
)
REFUSED = gauge(
    "airvane_api_refused_seconds", "How long the API could not be read, and why.", "reason", "detail", fast=True
)
FAILING = gauge(
    "airvane_api_failing_seconds",
    "How long one list of the API could not be read while the others could, and why.",
    "resource",
    "reason",
    "detail",
    fast=True,
)
SKIPPED = Family(
    "airvane_api_skipped_rows_total",
    Kind.COUNTER,
    "Rows that Airflow's API could not give, or that could not be read. A row counts at each poll.",
    ("resource",),
    fast=True,
)
REQUESTS = Family("airvane_api_requests_total", Kind.COUNTER, "Requests to Airflow's API.", ("resource", "outcome"))
LAST_SUCCESS = gauge("airvane_api_last_success_timestamp_seconds", "When it was last read to the end.", "resource")

OVERDUE = gauge(
    "airflow_dag_run_overdue_seconds", "How long a scheduled run has been due and not created.", *PROFILE, fast=True
)
STALE = gauge(
    "airflow_dag_stale_seconds",
    "Time since the last success, where that is far longer than is usual at this time of the week.",
    *PROFILE,
    fast=True,
)
DEADLINE_MISSED = gauge(
    "airflow_dag_deadline_missed_seconds",
    "How far a run is past its DAG's `deadline`.",
    *PROFILE,
    "run_id",
    "run_url",
    fast=True,
)
CATCHING_UP = gauge(
    "airflow_dag_catching_up",
    "1 while the DAG runs a backfill or catches up, and for a while after.",
    "dag_id",
    fast=True,
)
OPEN_RUN = gauge("airflow_dag_open_run_seconds", "The age of the DAG's oldest run in that state.", "dag_id", "state")

_WHERE = ("pool", "queue", "state")
TASKS = gauge("airflow_tasks", "Tasks that are scheduled, queued, running or deferred.", *_WHERE, fast=True)
LONGEST_WAIT = gauge(
    "airflow_task_longest_wait_seconds", "The longest that a task has been scheduled, or queued.", *_WHERE, fast=True
)
UNSERVED = gauge(
    "airflow_queue_unserved_seconds", "How long tasks have been queued there with none starting.", "queue", fast=True
)
NOT_QUEUED = gauge(
    "airflow_tasks_not_queued_seconds",
    "The longest that a task has stayed scheduled with no pool, executor or limit of its DAG to hold it.",
    fast=True,
)
IMPORT_ERROR = gauge(
    "airflow_dag_import_error_info", "1 for each file that fails to import.", "file", "error", fast=True
)
AUDIT = gauge(
    "airflow_audit_event_timestamp_seconds",
    "When each of the latest changes by people was made.",
    "action",
    "user",
    "target",
    "dag_id",
)

OF_HEALTH = [DEPLOYMENT, HEALTHY, UNHEALTHY, POLLED, REFUSED, FAILING]
OF_DAGS = [OVERDUE, STALE, DEADLINE_MISSED]
OF_MANY = [*OF_DAGS, CATCHING_UP, OPEN_RUN, IMPORT_ERROR]
"""These may have a series for each DAG or file."""
WITH_LOGIN = [*OF_MANY, TASKS, LONGEST_WAIT, UNSERVED, NOT_QUEUED, AUDIT]
