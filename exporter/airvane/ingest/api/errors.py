"""Tells an API that cannot be read at all from one list that fails, which blinds only what needs it."""

from airvane.ingest.api.client import Busy, Denied, Forbidden
from airvane.ingest.api.jobs import Job
from airvane.model.api import ApiError

_ERRORS_COUNT_AFTER, _PAUSES_COUNT_AFTER = 60.0, 300.0
_OF_EVERY_REQUEST = {"login", "tls", "token_file"}
_MEANWHILE = {
    "runs": "only the metrics and the plugin report failed runs",
    "failures": "pages may lack the failed task and its error",
    "pools": "tasks that the scheduler does not queue go unnoticed",
    "tasks": "only the metrics and the plugin report the tries of tasks",
    "open_tasks": "dead queues, and tasks that the scheduler does not queue, go unnoticed",
    "open_runs": "missing, stale and hung runs, missed deadlines and dead queues may go unnoticed",
    "import_errors": "only the metrics and the plugin report import errors",
    "audit_log": "changes that people make are not shown",
    "dags": "missing, stale and hung runs, and paused and removed DAGs, may go unnoticed",
    "dependencies": "pages may not say what a DAG blocks or waits for",
    "history": "some DAGs have no usual duration, so their slow runs go unnoticed",
}


def whole_error(jobs: dict[str, Job]) -> Denied | None:
    for job in jobs.values():
        if isinstance(job.error, Denied) and job.error.reason in _OF_EVERY_REQUEST:
            return job.error
    # Every role may list DAGs, and every Airflow has runs.
    if (dags := jobs.get("dags")) and dags.error:
        return dags.error if isinstance(dags.error, Denied) else _fault(jobs["runs"])
    return _fault(jobs["health"])


def list_errors(jobs: dict[str, Job], *, is_readable: bool) -> dict[str, ApiError | None]:
    """One that has not been read since a restart or an outage is left out."""
    errors: dict[str, ApiError | None] = {}
    for resource, job in jobs.items():
        if job.works or resource == "health" or (job.optional and isinstance(job.error, Forbidden)):
            errors[resource] = None
        elif is_readable and (fault := _fault(job)):
            errors[resource] = ApiError(fault.reason, f"{fault} Meanwhile, {_MEANWHILE[resource]}.")
    return errors


def _fault(job: Job) -> Denied | None:
    if job.error is None or isinstance(job.error, Denied):
        return job.error
    if job.ran_at - job.failing_since < (_PAUSES_COUNT_AFTER if isinstance(job.error, Busy) else _ERRORS_COUNT_AFTER):
        return None
    return Denied("response", f"Reading {job.resource.replace('_', ' ')} keeps failing: {job.error}.")
