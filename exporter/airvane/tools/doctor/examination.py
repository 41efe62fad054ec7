"""Walks the chain from Airflow to the receiver, so that one fault is named once, where it is."""

import asyncio
import dataclasses
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp
import click

from airvane.base.components import SCHEDULER
from airvane.base.errors import UserError
from airvane.clients.alertmanager import Alertmanager
from airvane.clients.bridge import BridgeClient
from airvane.clients.prometheus import Prometheus, QueryFailed
from airvane.clients.server import NoAnswer, Server
from airvane.model.diagnosis import PATH, Report
from airvane.settings import Settings
from airvane.settings.deployments import deployment_names
from airvane.stack.paging.routing import WATCHDOG
from airvane.tools.doctor import airflow
from airvane.tools.doctor.alertmanager import alertmanager_findings
from airvane.tools.doctor.api import Polled, Series, api_findings, remote_installation
from airvane.tools.doctor.blind_spots import blind_spots
from airvane.tools.doctor.bridge import bridge_findings
from airvane.tools.doctor.findings import DoctorFinding, Hop, Level, broken, is_broken, note, ok, warning
from airvane.tools.doctor.installation import Installation, local_installation
from airvane.tools.doctor.metrics import AirflowFacts, metrics_findings, sends_metrics
from airvane.tools.doctor.probe import ProbeResult, probe
from airvane.tools.doctor.prometheus import prometheus_findings
from airvane.tools.doctor.release import release_findings

_TIMEOUT = aiohttp.ClientTimeout(total=10)
_LOOK_AGAIN_AFTER = 1.0
_LOGIN_TRIED_WITHIN = 5.0
_SCRAPED_WITHIN = 20.0
_IN_ITS_CLOUD = "They go to its cloud, so Airvane works from the API alone."


@dataclass(frozen=True)
class ServerUrls:
    """For each server, the addresses to try."""

    bridge: Sequence[str]
    prometheus: Sequence[str]
    alertmanager: Sequence[str]


@dataclass
class DoctorReport:
    hops: list[Hop] = field(default_factory=list)
    cannot_fire: dict[str, list[str]] = field(default_factory=dict)

    @property
    def findings(self) -> list[DoctorFinding]:
        return [finding for hop in self.hops for finding in hop.findings]


async def examine(
    settings: Settings, server_urls: ServerUrls, cfg: Path | None, environ: Mapping[str, str], *, patience: float
) -> DoctorReport:
    """Looks again, for up to `patience` seconds, while something that has just started may still settle."""
    unread = []
    try:
        local = local_installation(cfg, environ)
    except UserError as error:
        local, unread = None, [broken(error.message, "Put that right, or name Airflow's file with --airflow-cfg.")]
    give_up_at, has_said = time.monotonic() + patience, False
    async with aiohttp.ClientSession(timeout=_TIMEOUT) as session:
        examination = _Examination(
            settings,
            local,
            unread,
            await BridgeClient.first_answering(session, server_urls.bridge),
            await Prometheus.first_answering(session, server_urls.prometheus),
            await Alertmanager.first_answering(session, server_urls.alertmanager),
        )
        while True:
            result = await examination.once()
            if time.monotonic() >= give_up_at or not any(finding.may_pass for finding in result.findings):
                return result
            if not has_said:
                has_said = True
                click.echo(f"Something has only just started. Waiting for up to {patience:g} s...", err=True)
            await asyncio.sleep(_LOOK_AGAIN_AFTER)


@dataclass
class _Examination:
    settings: Settings
    local: Installation | None
    unread: list[DoctorFinding]
    bridge: BridgeClient
    prometheus: Prometheus
    alertmanager: Alertmanager
    remote: dict[str, Installation | None] = field(default_factory=dict)

    async def once(self) -> DoctorReport:
        result, report = DoctorReport(), None
        try:
            report = await self.bridge.get(PATH, Report)
            await self._up_to_the_bridge(result, report, await self.bridge.fast_series())
        except NoAnswer as error:
            result = DoctorReport([self._airflow_hop("Airflow", self.local, None, None, arrives=False)])
            fix = "Start Airvane with `airvane up` or `docker compose up`. If it runs elsewhere, give --bridge.url."
            result.hops.append(Hop("Bridge", [broken(str(error), fix)]))
        await self._past_the_bridge(result, report)
        return result

    async def _up_to_the_bridge(self, result: DoctorReport, report: Report, series: Series) -> None:
        prefix = self.local.options.get("statsd_prefix") if self.local else None
        owner = next((name for name, sent in report.inputs.items() if sent.prefix == prefix), None)
        owner = owner or next(iter(report.inputs))
        explained_prefix = None
        for name in report.inputs:
            prefix = await self._deployment(result, report, Polled(name, series), name, is_local=name == owner)
            explained_prefix = explained_prefix if prefix is None else prefix
        findings = list(bridge_findings(report, series, explained_prefix=explained_prefix))
        result.hops.append(Hop(f"Bridge ({self.bridge.url})", findings))

    async def _deployment(
        self, result: DoctorReport, report: Report, polled: Polled, name: str, *, is_local: bool
    ) -> str | None:
        """Adds its hops. Gives its prefix, if a fault in its Airflow explains why no metrics come."""
        sent, of_name = report.inputs[name], f" of {name}" if len(report.inputs) > 1 else ""
        arrives = sent.is_sending or sends_metrics(report, sent, SCHEDULER)
        given = self.settings.deployments.get(name)
        is_out_of_reach = bool(given and given.is_hosted) and not arrives
        found = None if is_out_of_reach else (self.local if is_local else None) or await self._remote(name, polled)
        probed, version = await self._probe(found), _version(polled, found)
        facts = _facts(found, report, probed) if found else AirflowFacts()
        if found or (is_local and not is_out_of_reach):
            result.hops.append(self._airflow_hop(f"Airflow{of_name}", found, report, probed, arrives=arrives))
        if of_release := list(release_findings(version, found, is_read=polled.has_login and not polled.error)):
            result.hops.append(Hop(f"Version{of_name} ({version})", of_release))
        metrics = [note(_IN_ITS_CLOUD)] if is_out_of_reach else metrics_findings(report, sent, polled, facts, version)
        result.hops.append(Hop(f"Metrics{of_name}", list(metrics)))
        is_young = report.running_for < _LOGIN_TRIED_WITHIN
        result.hops.append(Hop(f"API{of_name}", list(api_findings(polled, has_url=sent.has_url, is_young=is_young))))
        if plugin := _plugin(found, arrives=sent.has_plugin):
            result.hops.append(Hop(f"Plugin{of_name}", [plugin]))
        for why, alerts in blind_spots(report, sent, polled, version).items():
            result.cannot_fire[f"{why} ({name})" if of_name else why] = alerts
        return found.options.get("statsd_prefix") if found and facts.is_broken and not arrives else None

    async def _past_the_bridge(self, result: DoctorReport, report: Report | None) -> None:
        alerts_off = report.alerts_off if report else [name for name, to in self.settings.alerts.items() if to == "off"]
        port = (urlsplit(self.bridge.url).port or 0) if report else None
        is_young = report is not None and report.running_for < _SCRAPED_WITHIN
        checks = prometheus_findings(self.prometheus, alerts_off, bridge_port=port, bridge_is_young=is_young)
        result.hops.append(await _hop(self.prometheus, checks, is_stack_up=report is not None))
        expects_watchdog = not is_broken(result.hops[-1].findings) and WATCHDOG not in alerts_off
        deployments = report.inputs if report else deployment_names(self.settings.deployments)
        sender = self.prometheus if expects_watchdog else None
        checks = alertmanager_findings(self.alertmanager, self.settings, deployments, sender)
        result.hops.append(await _hop(self.alertmanager, checks, is_stack_up=report is not None))

    def _airflow_hop(
        self,
        title: str,
        found: Installation | None,
        report: Report | None,
        probed: ProbeResult | None,
        *,
        arrives: bool,
    ) -> Hop:
        if found is None:
            text = "There is no airflow.cfg here, so its options and packages are not checked."
            return Hop(title, self.unread or [note(text, "Give --airflow-cfg FILE, or run this where Airflow runs.")])
        findings = list(airflow.why_nothing_is_sent(found, report, probed))
        if findings and arrives and not found.was_named:
            caveat = " Metrics arrive all the same, so this may not be what your Airflow runs with."
            findings = [dataclasses.replace(each, level=Level.WARNING, text=each.text + caveat) for each in findings]
        else:
            findings += airflow.what_is_sent(found, report)
        if not findings or all(finding.level is Level.NOTE for finding in findings):
            findings.insert(0, airflow.all_is_set(found))
        if found.is_here and not found.packages and not arrives:
            text = "No `airflow` with a working Python is on PATH, so it is not known if it has the statsd package."
            findings.append(note(text))
        return Hop(f"{title} ({found.source})", [*findings, *airflow.executor(found)])

    async def _remote(self, name: str, polled: Polled) -> Installation | None:
        if polled.is_read and name not in self.remote:
            self.remote[name] = await remote_installation(self.settings, name)
        return self.remote.get(name)

    async def _probe(self, found: Installation | None) -> ProbeResult | None:
        if found and found.is_here and (address := airflow.statsd_address(found.options)):
            return await probe(self.bridge, *address, ipv6=found.options.is_on("statsd_ipv6"))
        return None


def _version(polled: Polled, found: Installation | None) -> str:
    return polled.version or (found.packages.version if found and found.packages else "")


def _facts(found: Installation, report: Report, probed: ProbeResult | None) -> AirflowFacts:
    switch = airflow.backend(found.options)
    return AirflowFacts(
        was_seen=True,
        is_broken=is_broken(airflow.why_nothing_is_sent(found, report, probed)),
        probe_arrived=probed is ProbeResult.ARRIVED,
        sends_otlp=switch == "otel_on",
        has_tags_off=switch == "statsd_on" and not found.options.is_on("statsd_influxdb_enabled"),
    )


def _plugin(found: Installation | None, *, arrives: bool) -> DoctorFinding | None:
    if arrives:
        return ok("Its events reach the bridge.")
    is_installed = found and found.packages and found.packages.has["airvane_airflow"]
    if found and found.packages and not is_installed and found.options.get("url", "airvane"):
        return warning("[airvane] has a url, but the plugin is not installed.", "Install it. See docs/plugin.md.")
    if is_installed:
        return warning(
            "It is installed, but no event has come. The first comes as a run starts.",
            "If one has, check `url` and `token` in [airvane], and restart Airflow. See docs/plugin.md.",
        )
    return None


async def _hop(server: Server, checks: AsyncIterator[DoctorFinding], *, is_stack_up: bool) -> Hop:
    try:
        return Hop(f"{server.name} ({server.url})", [finding async for finding in checks])
    except (NoAnswer, QueryFailed) as error:
        look = "Look in its log, and in that of the viewer, which serves its port. `airvane up` prints the folder."
        start = look if is_stack_up else "It starts with Airvane."
        fix = f"{start} If you run your own, give --{server.name.lower()}.url."
        return Hop(server.name, [broken(str(error), fix)])
