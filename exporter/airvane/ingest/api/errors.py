"""Tells an API that cannot be read at all from one list that fails, which blinds only what needs it."""

import logging

from airvane.ingest.api import families
from airvane.ingest.api.client import Busy, Denied, Forbidden
from airvane.ingest.api.deployment import Site
from airvane.ingest.api.jobs import Job
from airvane.ingest.api.readings import Sample

_ERRORS_COUNT_AFTER, _PAUSES_COUNT_AFTER = 60.0, 300.0
_OF_EVERY_REQUEST = {"login", "tls", "token_file"}
_MEANWHILE = {
    "runs": "only the metric stream and the plugin report failed runs",
    "failures": "pages may lack the failed task and its error",
    "pools": "tasks that the scheduler does not queue go unnoticed",
    "tasks": "only the metric stream and the plugin report the tries of tasks",
    "open_tasks": "dead queues, and tasks that the scheduler does not queue, go unnoticed",
    "open_runs": "missing, stale and hung runs, missed deadlines and dead queues may go unnoticed",
    "import_errors": "only the metric stream and the plugin report import errors",
    "audit_log": "changes that people make are not shown",
    "dags": "missing, stale and hung runs, and paused and removed DAGs, may go unnoticed",
    "history": "some DAGs have no usual duration, so their slow runs go unnoticed",
}

_log = logging.getLogger(__name__)


class Faults:
    def __init__(self, site: Site, jobs: list[Job]) -> None:
        self._site = site
        self._jobs = {job.resource: job for job in jobs}
        self._shown_at = site.clock.uptime

    def of_the_whole(self) -> Denied | None:
        for job in self._jobs.values():
            if isinstance(job.error, Denied) and job.error.reason in _OF_EVERY_REQUEST:
                return job.error
        # Every role may list DAGs, and every Airflow has runs.
        if (dags := self._jobs.get("dags")) and dags.error:
            return dags.error if isinstance(dags.error, Denied) else _fault(self._jobs["runs"])
        return _fault(self._jobs["health"])

    def show_lists(self, *, is_readable: bool) -> None:
        """A list that has failed is shown until it is read again, through a restart or an outage too."""
        site = self._site
        passed, self._shown_at = site.clock.uptime - self._shown_at, site.clock.uptime
        before = {sample.labels["resource"]: sample for sample in site.read(families.FAILING)}
        samples = []
        for resource, job in self._jobs.items():
            known = before.get(resource)
            if job.works or resource == "health" or (job.optional and isinstance(job.error, Forbidden)):
                if known:
                    _log.info("The list of %s of %s no longer fails.", resource, site.name)
            elif is_readable and (fault := _fault(job)):
                detail = f"{fault} Meanwhile, {_MEANWHILE[resource]}."
                if not known:
                    _log.warning("Cannot read part of the API of %s. %s", site.name, detail)
                labels = {"resource": resource, "reason": fault.reason, "detail": detail}
                samples.append(Sample(labels, known.value + passed if known else 0.0))
            elif known:
                samples.append(known)
        site.write(families.FAILING, samples)


def _fault(job: Job) -> Denied | None:
    if job.error is None or isinstance(job.error, Denied):
        return job.error
    if job.ran_at - job.failing_since < (_PAUSES_COUNT_AFTER if isinstance(job.error, Busy) else _ERRORS_COUNT_AFTER):
        return None
    return Denied("response", f"Reading {job.resource.replace('_', ' ')} keeps failing: {job.error}.")
