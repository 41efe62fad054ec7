"""Gives `airvane status` what it needs beside the fast scrape, which spares it the bulk."""

import msgspec
from aiohttp import web

from airvane.detectors.alerts import DAG_BLOCKED, DEADLINE_AT_RISK
from airvane.detectors.detectors import Detectors
from airvane.model.triage import Background, Change, HeldUp
from airvane.tracking.tracker import Tracker

_PROBLEMS = {DAG_BLOCKED.name: "was blocked", DEADLINE_AT_RISK.name: "its deadline was at risk from"}


def backgrounds(tracker: Tracker, detectors: Detectors) -> dict[str, Background]:
    """By deployment."""
    found = {name: Background() for name in detectors.dag_failures.deployments}
    for name, background in found.items():
        changes = sorted(detectors.changes.latest.of(name), key=lambda change: change.value)
        background.changes = [msgspec.convert({"at": each.value, **each.labels}, Change) for each in changes]
        background.waiting = sorted(api.waiting) if (api := tracker.api(name)) else []
        for dag in tracker.dags.failing(name):
            if (run := tracker.causes.failed_run(dag)) and run.logical_date:
                background.logical_dates[dag.dag_id] = run.logical_date.isoformat()
    for dag, _ in detectors.dag_failures.failed_earlier():
        found[dag.deployment].failed_earlier.append(dag.dag_id)
    for standing in detectors.deliveries.present():
        if standing.dag.deployment in found:
            counts = found[standing.dag.deployment].deliveries
            counts[standing.state] = counts.get(standing.state, 0) + 1
    for each in detectors.incidents:
        if each.alert in _PROBLEMS and each.state == "open" and each.deployment in found:
            labels = {"dag_id": each.dag_id, "team": each.team, "impact": each.impact, "error": each.description}
            known = {name: text for name, text in labels.items() if text}
            found[each.deployment].held_up.append(HeldUp(known, _PROBLEMS[each.alert], each.since))
    return found


def triage_routes(tracker: Tracker, detectors: Detectors) -> list[web.RouteDef]:
    async def answer(_request: web.Request) -> web.Response:
        return web.Response(body=msgspec.json.encode(backgrounds(tracker, detectors)), content_type="application/json")

    return [web.get("/-/triage", answer)]
