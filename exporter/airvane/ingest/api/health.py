"""The health of the API and of what it reports on, and why the API cannot be read, if it cannot."""

import logging

from airvane.ingest.api import families
from airvane.ingest.api.client import Busy, Denied, Missing, PollError, TimedOut
from airvane.ingest.api.deployment import Site
from airvane.ingest.api.readings import Sample
from airvane.ingest.api.rows import HealthReport
from airvane.tracking.components import DAG_PROCESSOR, SCHEDULER, TRIGGERER

API, DATABASE = "api", "metadatabase"
# Airflow's own default, which many raise to minutes.
_HEARTBEAT_STOPPED_AFTER = 30.0
_VERSION_EVERY, _VERSION_AGAIN_AFTER = 600.0, 60.0

_log = logging.getLogger(__name__)


class Health:
    def __init__(self, site: Site) -> None:
        self.is_readable = False
        """The last look found the API and its database up."""
        self.denial: Denied | None = None
        self._site = site
        self._looked_at = self._reported_at = site.clock.uptime
        self._version_due = 0.0
        self._heartbeat: tuple[str | None, float] | None = None
        self._show_deployment(site.version)
        site.api.client.is_airflow_2 = site.version.startswith("2")
        site.write(families.POLLED, [Sample({"login": str(site.settings.has_login).lower()}, 1)])

    async def poll(self) -> None:
        site = self._site
        try:
            report = await site.api.health()
        except Busy:
            raise
        except PollError as error:
            # Health waits for a database that hangs, or whose packets are dropped.
            if isinstance(error, TimedOut) and await site.api.version():
                self.denial, self.is_readable = None, False
                self._show({API: True, DATABASE: False})
            else:
                self._failed(error)
            raise
        found = self._components(report)
        self.denial, self.is_readable = None, found[DATABASE]
        self._show(found)
        if site.clock.uptime >= self._version_due:
            version, major = await site.api.version(), "2" if site.api.client.is_airflow_2 else "3"
            self._version_due = site.clock.uptime + (_VERSION_EVERY if version else _VERSION_AGAIN_AFTER)
            self._show_deployment(version or (site.version if site.version.startswith(major) else major))

    def report_refusal(self, denial: Denied | None) -> None:
        site = self._site
        passed, self._reported_at = site.clock.uptime - self._reported_at, site.clock.uptime
        before = next(iter(site.read(families.REFUSED)), None)
        if denial is None:
            if before:
                _log.info("The API of %s is no longer refused.", site.name)
            site.write(families.REFUSED, [])
            return
        labels = {"reason": denial.reason, "detail": str(denial)}
        if before is None or before.labels != labels:
            _log.warning("Cannot read the API of %s at %s. %s", site.name, site.settings.url, denial)
        site.write(families.REFUSED, [Sample(labels, before.value + passed if before else 0.0)])

    def _failed(self, error: PollError) -> None:
        self.is_readable, self._version_due = False, 0.0
        if isinstance(error, Denied):
            self.denial = error
            # Whatever refused is up. It may be only a proxy, so an outage that was seen before stands.
            self._show({})
        elif API in self._site.read_by(families.HEALTHY, "component"):
            if self._site.read_by(families.HEALTHY, "component")[API]:
                _log.warning("The API of %s is down: %s.", self._site.name, error)
            self.denial = None
            self._show({API: False})
        elif isinstance(error, Missing):
            self.denial = Denied("not_airflow", "No Airflow is there. Does `url` lack a path, or have one too many?")
        else:
            self.denial = Denied("unreachable", f"It has never answered: {error}.")

    def _components(self, report: HealthReport) -> dict[str, bool]:
        if report.metadatabase.status != "healthy":
            return {API: True, DATABASE: False}  # It knows of the others only through the database.
        now, beat = self._site.clock.uptime, report.scheduler.latest_scheduler_heartbeat
        known = self._site.read_by(families.HEALTHY, "component")
        if self._heartbeat is None:
            # After a restart, a scheduler that was down must be seen to beat.
            self._heartbeat = beat, now - (0 if known.get(SCHEDULER, 1) else _HEARTBEAT_STOPPED_AFTER)
        elif beat != self._heartbeat[0]:
            self._heartbeat = beat, now
        beats = beat is None or now - self._heartbeat[1] < _HEARTBEAT_STOPPED_AFTER
        found = {API: True, DATABASE: True, SCHEDULER: report.scheduler.status == "healthy" and beats}
        for name, each in ((TRIGGERER, report.triggerer), (DAG_PROCESSOR, report.dag_processor)):
            healthy = each is not None and each.status == "healthy"
            if healthy or name in known:  # 3.4 calls one that was never started unhealthy.
                found[name] = healthy
        return found

    def _show(self, found: dict[str, bool]) -> None:
        site = self._site
        passed, self._looked_at = site.clock.uptime - self._looked_at, site.clock.uptime
        ages = site.read_by(families.UNHEALTHY, "component")
        for name, healthy in found.items():
            if healthy:
                ages.pop(name, None)
            else:
                ages[name] = ages[name] + passed if name in ages else 0.0
        site.write_by(families.UNHEALTHY, "component", ages)
        now = {name: float(healthy) for name, healthy in found.items()}
        site.write_by(families.HEALTHY, "component", site.read_by(families.HEALTHY, "component") | now)

    def _show_deployment(self, version: str) -> None:
        self._site.write(families.DEPLOYMENT, [Sample({"url": self._site.settings.link or "", "version": version}, 1)])
