"""The viewer's web application. Every page links relatively, so a proxy may add a prefix."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from http import HTTPStatus
from importlib.resources import files
from pathlib import Path

import aiohttp
import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from airvane.base.errors import UserError
from airvane.clients.prometheus import Prometheus, QueryFailed
from airvane.clients.server import NoAnswer
from airvane.viewer import contents, pages
from airvane.viewer.model import Dashboard, QueryPanel, load_dashboards
from airvane.viewer.selection import Selection, select

HOME = "airvane-overview"
# From the widest question to the narrowest. Any other dashboard follows.
_MENU = [HOME, *(f"airvane-{name}" for name in ("triage", "dags", "dag", "capacity", "scheduler", "airvane"))]
_QUERY_TIMEOUT = aiohttp.ClientTimeout(total=30)

_HEADERS = {
    # Plotly styles its charts inline. Scripts, and everything else, come from here alone.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    # With "no-referrer", a browser would hide the origin of a form too.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


class _Viewer:
    def __init__(self, prometheus_url: str, dashboards: Path, runbooks: Path) -> None:
        self._prometheus_url = prometheus_url
        self._dashboards = load_dashboards(dashboards)
        self._runbooks = pages.runbook_pages(runbooks)

    async def connected(self, _: web.Application) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(timeout=_QUERY_TIMEOUT) as session:
            self._prometheus = Prometheus(session, self._prometheus_url)
            yield

    async def dashboard_page(self, request: web.Request) -> web.StreamResponse:
        if request.match_info["uid"] not in self._dashboards:
            return _no_such("dashboard")
        return web.FileResponse(pages.STATIC / "dashboard.html")

    async def runbook_page(self, request: web.Request) -> web.Response:
        page = self._runbooks.get(request.match_info["alert"].removesuffix(".md"))  # as runbooks link to each other
        return web.Response(text=page, content_type="text/html") if page else _no_such("runbook")

    async def definition(self, request: web.Request) -> web.Response:
        dashboard = self._dashboard(request)
        uids = dict.fromkeys([*_MENU, *self._dashboards])
        menu = [(uid, self._dashboards[uid].title) for uid in uids if uid in self._dashboards]
        return _json({"dashboard": dashboard, "dashboards": menu, "pages": pages.MENU})

    async def time_range(self, request: web.Request) -> web.Response:
        """Fixes "now" once for all panels, and by this machine's clock, since the browser's may be wrong."""
        now, selection = time.time(), self._selection(request)
        if selection.start > now - 1:
            raise UserError("The time range must start in the past.")
        # In the future no alert fires, and that would pass for good news.
        end = min(selection.end, now)
        return _json({"from": int(selection.start * 1000), "to": int(end * 1000), "now": int(now * 1000)})

    async def panel(self, request: web.Request) -> web.Response:
        panels = {str(panel.id): panel for panel in self._dashboard(request).panels if isinstance(panel, QueryPanel)}
        panel = _named(panels, request.match_info["id"])
        return _json(await contents.panel_contents(panel, self._selection(request), self._prometheus))

    async def options(self, request: web.Request) -> web.Response:
        choices = {choice.name: choice for choice in self._dashboard(request).choices}
        choice = _named(choices, request.match_info["name"])
        return _json(await contents.options(choice, self._selection(request), self._prometheus))

    async def marks(self, request: web.Request) -> web.Response:
        selection = self._selection(request)
        marks = self._dashboard(request).annotations["list"]
        found = await asyncio.gather(*(contents.spans(mark, selection, self._prometheus) for mark in marks))
        return _json([span for spans in found for span in spans])

    def _dashboard(self, request: web.Request) -> Dashboard:
        return _named(self._dashboards, request.match_info["uid"])

    def _selection(self, request: web.Request) -> Selection:
        parameters = {name: request.query.getall(name) for name in request.query}
        return select(self._dashboard(request), parameters, time.time())


def viewer_app(prometheus_url: str, dashboards: Path, runbooks: Path) -> web.Application:
    viewer = _Viewer(prometheus_url, dashboards, runbooks)
    app = web.Application(middlewares=[_explain_errors])
    app.cleanup_ctx.append(viewer.connected)
    app.on_response_prepare.append(_add_headers)
    app.add_routes(
        [
            web.get("/", _home),
            web.get("/-/healthy", _healthy),
            web.get("/d/{uid}", viewer.dashboard_page),
            web.get("/runbooks", _runbook_list),
            web.get("/runbooks/{alert:[^/]*}", viewer.runbook_page),
            web.get("/api/{uid}", viewer.definition),
            web.get("/api/{uid}/range", viewer.time_range),
            web.get("/api/{uid}/panels/{id}", viewer.panel),
            web.get("/api/{uid}/variables/{name}", viewer.options),
            web.get("/api/{uid}/marks", viewer.marks),
            web.get("/static/plotly.js", _plotly),
            web.static("/static", pages.STATIC),
        ]
    )
    return app


async def _home(request: web.Request) -> web.Response:
    raise web.HTTPFound(request.rel_url.with_path(f"d/{HOME}", keep_query=True).raw_path_qs.lstrip("/"))


async def _runbook_list(_: web.Request) -> web.Response:
    raise web.HTTPFound("runbooks/")


async def _healthy(_: web.Request) -> web.Response:
    return web.Response(text="The viewer is healthy.\n")


async def _plotly(_: web.Request) -> web.StreamResponse:
    return web.FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


@web.middleware
async def _explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    is_for_a_dashboard = "uid" in request.match_info
    try:
        return await handler(request)
    except UserError as error:
        status, title, text = HTTPStatus.BAD_REQUEST, "That cannot be done", error.message
    except QueryFailed as error:
        status, title, text = HTTPStatus.UNPROCESSABLE_ENTITY, "The query failed", str(error)
    except NoAnswer as error:
        cause = "Prometheus is not answering: " * is_for_a_dashboard
        status, title, text = HTTPStatus.BAD_GATEWAY, "A part of Airvane cannot be reached", f"{cause}{error}"
    return _json({"error": text}, status) if is_for_a_dashboard else pages.problem(request, status, title, text)


def _named[Named](known: Mapping[str, Named], name: str) -> Named:
    if name not in known:
        raise web.HTTPNotFound
    return known[name]


def _no_such(kind: str) -> web.Response:
    advice = f"# There is no such {kind}\n\nGo to the [overview](../), or to the [list of runbooks](../runbooks/)."
    return web.Response(text=pages.document("Not found", advice), content_type="text/html", status=HTTPStatus.NOT_FOUND)


def _json(body: object, status: HTTPStatus = HTTPStatus.OK) -> web.Response:
    return web.Response(body=msgspec.json.encode(body), content_type="application/json", status=status)
