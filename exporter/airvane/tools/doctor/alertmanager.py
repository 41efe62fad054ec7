"""Whether alerts reach Alertmanager, and whether it would give them to a person."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Collection, Iterator
from datetime import datetime
from typing import Any

import yaml

from airvane.base.words import counted, moment
from airvane.clients.alertmanager import Alertmanager, Silence
from airvane.clients.prometheus import Prometheus
from airvane.settings import Settings
from airvane.settings.notify import by_name
from airvane.stack.paging.routing import NOBODY, PAGE_LOG, WATCHDOG
from airvane.stack.paging.silences import author
from airvane.tools.doctor.findings import DoctorFinding, broken, note, ok, warning
from airvane.tools.doctor.routes import GoPattern, receivers_of

# Alerts about no DAG in particular: a set-up that routes these routes the rest at least as far.
_SAMPLES = {"critical": "AirflowSchedulerDown", "warning": "AirflowDagImportErrors"}
# Prometheus sends it once a minute, and an Alertmanager that restarts forgets it.
_RESENT_WITHIN = 90.0
_ADD_ONE = 'Add one to airvane.yml, and run `airvane reload`:\nnotify: [{slack: {webhook_url: "${SLACK_WEBHOOK_URL}"}}]'
_ROUTE_THEM = "Run `airvane render out`, and add out/alertmanager/routes.yml to yours. See docs/own-stack.md."


async def alertmanager_findings(
    server: Alertmanager, settings: Settings, deployments: Collection[str], prometheus: Prometheus | None
) -> AsyncIterator[DoctorFinding]:
    """`prometheus` is the one from which the watchdog alert should come, if any should."""
    status = await server.status()
    config = yaml.safe_load(status.config.original)
    if prometheus:
        yield await _watchdog(server, max(status.uptime, (await prometheus.runtime()).last_config_time))
    samples = [
        {"alertname": alert, "severity": severity, "deployment": deployment}
        for severity, alert in _SAMPLES.items()
        for deployment in deployments
    ]
    silences = await server.silences()
    alerts = await server.alerts("alertname", "AirvaneNotificationsFailing")
    failures = _failures(await server.notification_counts(), {alert.labels.get("integration", "") for alert in alerts})
    try:
        routes = list(_receivers(config, settings, samples))
    except GoPattern as pattern:
        text = f"Who gets pages is not checked, since only Alertmanager can read the pattern {pattern} of a route."
        routes = [note(text, "`amtool config routes test` follows any route.")]
    for finding in (*routes, *_silenced(silences, samples), *failures):
        yield finding


async def _watchdog(server: Alertmanager, both_ran_since: datetime) -> DoctorFinding:
    if await server.alerts("alertname", WATCHDOG):
        return ok("Prometheus's alerts reach it.")
    if time.time() - both_ran_since.timestamp() < _RESENT_WITHIN:
        return note("Whether Prometheus's alerts reach it shows within a minute of the start.")
    return broken(
        f"{WATCHDOG}, which always fires, has not reached it.",
        "Check that `alerting` in prometheus.yml names this Alertmanager, and look at Prometheus's log.",
    )


def _receivers(config: dict[str, Any], settings: Settings, samples: list[dict[str, str]]) -> Iterator[DoctorFinding]:
    names = {receiver["name"] for receiver in config["receivers"]}
    is_airvanes = PAGE_LOG in names
    people = {each["name"] for each in config["receivers"] if any(key.endswith("_configs") for key in each)} - {
        PAGE_LOG
    }
    if is_airvanes and settings.notify and names - {PAGE_LOG, NOBODY} != by_name(settings.notify).keys():
        yield broken("It runs with other receivers than airvane.yml has now.", "Run `airvane reload`.")
        return
    if is_airvanes and not people:
        yield broken("There is no receiver. Pages show only in Airvane's terminal or log.", _ADD_ONE)
        return
    fix = "In airvane.yml, add a receiver whose `only` lets them through." if is_airvanes else _ROUTE_THEM
    for severity, kind in (("critical", "Pages"), ("warning", "Warnings")):
        takers = {
            labels["deployment"]: [name for name in receivers_of(config["route"], labels) if name in people]
            for labels in samples
            if labels["severity"] == severity
        }
        if unrouted := [deployment for deployment, found in takers.items() if not found]:
            about = f" about {', '.join(unrouted)}" if len(unrouted) < len(takers) else ""
            yield (broken if severity == "critical" else warning)(f"{kind}{about} go to nobody.", fix)
        else:
            yield ok(f"{kind} go to {', '.join(dict.fromkeys(name for found in takers.values() for name in found))}.")
    if is_airvanes and people.isdisjoint(receivers_of(config["route"], {"alertname": WATCHDOG, "severity": "none"})):
        yield note("If this stack's machine dies, nobody is told.", "Add a dead man's switch. See docs/paging.md.")


def _silenced(silences: list[Silence], samples: list[dict[str, str]]) -> Iterator[DoctorFinding]:
    for silence in silences:
        if silence.state == "active" and any(map(silence.covers, samples)):
            yield warning(
                f"A silence by {author(silence)} holds back alerts of Airvane's until {moment(silence.ends_at)}.",
                f"If it is no longer meant:\nairvane silence --end {silence.id}",
            )


def _failures(counts: dict[str, Counter[str]], failing: Collection[str]) -> Iterator[DoctorFinding]:
    """Attempts are counted by kind, so the page log's hide a dead webhook from all but the alert on `failing` ones."""
    for integration, count in counts.items():
        total, failed = count["notification_requests_total"], count["notification_requests_failed_total"]
        if not failed:
            continue
        yield (broken if failed >= total or integration in failing else warning)(
            f"Since it started, {failed:,} of {counted(total, 'attempt')} to send by {integration} failed.",
            "Its log has the reason. `airvane test-page` shows whether that receiver works now.",
        )
