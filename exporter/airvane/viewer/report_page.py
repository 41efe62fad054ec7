"""/report, and the same page as a file."""

from collections.abc import Mapping

import msgspec
from aiohttp import web

from airvane.base.errors import UserError
from airvane.clients.bridge import BridgeClient
from airvane.model.report import Paging, Reliability, reliability
from airvane.model.report_tables import period_of, tables_of
from airvane.viewer import pages
from airvane.viewer.alert_log import AlertLog

_DAGS_SHOWN = 50


def report_routes(bridge: BridgeClient, log: AlertLog | None) -> list[web.RouteDef]:
    async def report_page(request: web.Request) -> web.Response:
        asked = pages.filled_in(request, "since", "deployment", "team")
        summary = await bridge.summary(asked)
        paging = _paging(log, summary.since.timestamp(), summary.until.timestamp(), asked) if log else None
        values = _values(reliability(summary, paging), asked, everything="all" in request.query)
        return pages.page(request, "report.html", styles="", **values)

    async def paging(request: web.Request) -> web.Response:
        """For `airvane report`."""
        if log is None:
            raise web.HTTPServiceUnavailable
        try:
            since, until = (float(request.query[name]) for name in ("since", "until"))
        except KeyError, ValueError:
            raise UserError("since and until must be seconds since 1970.") from None
        body = msgspec.json.encode(_paging(log, since, until, request.query))
        return web.Response(body=body, content_type="application/json")

    return [web.get("/report", report_page), web.get("/report/paging", paging)]


def standalone_page(report: Reliability, choice: Mapping[str, str], *, everything: bool) -> str:
    styles = "".join((pages.STATIC / name).read_text(encoding="utf-8") for name in ("page.css", "lists.css"))
    return pages.rendered("report.html", root="", styles=styles, **_values(report, choice, everything=everything))


def _paging(log: AlertLog, since: float, until: float, asked: Mapping[str, str]) -> Paging:
    choice = asked.get("deployment"), asked.get("team")
    before = 2 * since - until
    return log.paging(since, until, *choice), log.paging(before, since, *choice) if log.began <= before else None


def _values(report: Reliability, asked: Mapping[str, str], *, everything: bool) -> dict[str, object]:
    return {
        "asked": asked,
        "period": period_of(report),
        "tables": list(tables_of(report, None if everything else _DAGS_SHOWN)),
        "has_more": not everything and len(report.dags) > _DAGS_SHOWN,
        "edges": {name: f"{getattr(report, name):%FT%T}" for name in ("since", "until")},
    }
