"""The bridge's JSON API: /api/v1/incidents."""

import heapq
import math
from collections.abc import Iterable
from typing import Any

import msgspec
from aiohttp import web

from airvane.export.parameters import OF_EVERY_LIST, Parameter, date_of, one_of, parameters_of, some_text, valid
from airvane.model.incident import Incident

_USUAL_PAGE = 100


def incident_list_routes(incidents: Iterable[Incident]) -> list[web.RouteDef]:
    async def answer(request: web.Request) -> web.Response:
        page = _page(incidents, parameters_of(request, _PARAMETERS))
        return web.Response(body=msgspec.json.encode(page), content_type="application/json")

    return [web.get("/api/v1/incidents", answer)]


def _page(incidents: Iterable[Incident], wanted: dict[str, Any]) -> dict[str, object]:
    limit, cursor, state = (
        wanted.pop("limit", _USUAL_PAGE),
        wanted.pop("cursor", (math.inf, "")),
        wanted.pop("state", None),
    )
    fitting = (
        each
        for each in incidents
        if each.opened
        and state in {None, _state(each)}
        and all(getattr(each, name) == value for name, value in wanted.items())
        and _place(each) < cursor
    )
    found = heapq.nlargest(limit + 1, fitting, key=_place)
    next_cursor = "{!r}_{}".format(*_place(found[limit - 1])) if len(found) > limit else None
    return {"incidents": list(map(_document, found[:limit])), "next_cursor": next_cursor}


def _state(incident: Incident) -> str:
    return "open" if incident.is_firing else "ended"


def _place(incident: Incident) -> tuple[float, str]:
    """A surge opens many in one moment. The hexadecimal keeps their ids safe in a URL."""
    return (
        incident.opened or 0.0,
        f"{incident.alert} {incident.deployment} {incident.dag_id} {incident.check}".encode().hex(),
    )


def _cursor(text: str) -> tuple[float, str]:
    opened, ids = text.split("_")
    return valid(float(opened), math.isfinite(float(opened))), ids


def _document(incident: Incident) -> dict[str, object]:
    names = ("deployment", "dag_id", "alert", "check", "team", "impact", "severity", "surge", "description")
    return {
        **{name: getattr(incident, name) or None for name in names},
        "state": _state(incident),
        "flapping": incident.flapping,
        "details": incident.details,
        "opened_at": date_of(incident.opened),
        "ended_at": date_of(incident.ended),
        "reason": incident.ending and incident.ending.reason,
        "recovered": incident.ending and incident.ending.recovered,
    }


_PARAMETERS: dict[str, Parameter] = {
    **OF_EVERY_LIST,
    "alert": some_text("an alert's name"),
    "state": one_of("open", "ended"),
    "cursor": (_cursor, "the next_cursor of an earlier page"),
}
