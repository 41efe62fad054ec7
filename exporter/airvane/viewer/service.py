"""The viewer as a process: builds its parts, and serves them until it is told to stop."""

import asyncio
import signal
import socket
from collections.abc import Sequence
from contextlib import AsyncExitStack, closing
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

import aiohttp
from aiohttp import hdrs, web
from aiohttp.typedefs import Handler, Middleware

from airvane.base.http_server import serving
from airvane.base.locations import SHIPPED
from airvane.clients.alertmanager import Alertmanager
from airvane.clients.bridge import BridgeClient
from airvane.clients.prometheus import Prometheus
from airvane.export.gate import Gate
from airvane.settings import Settings
from airvane.viewer import page_log, pages
from airvane.viewer.alert_log import AlertLog
from airvane.viewer.app import viewer_app
from airvane.viewer.on_call import on_call_routes, watching
from airvane.viewer.proxy import looking_after_servers, read_proxies
from airvane.viewer.report_page import report_routes
from airvane.viewer.run_pages import run_routes
from airvane.viewer.watch import AlertWatch

_TIMEOUT = aiohttp.ClientTimeout(total=10)


class ViewerUrls(NamedTuple):
    prometheus: str
    bridge: str
    alertmanager: str | None
    own: Sequence[str]
    """Those by which browsers reach the viewer."""


async def serve_until_stopped(
    settings: Settings, urls: ViewerUrls, sockets: Sequence[socket.socket], folder: Path, proxies_file: Path | None
) -> None:
    stop, gate = asyncio.Event(), Gate(settings)
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    app = viewer_app(urls.prometheus, SHIPPED / "dashboards/json", SHIPPED / "alert_rules/runbooks")
    if settings.access.read == "login":
        app.middlewares.append(_login_to_read(gate))
    async with AsyncExitStack() as stack:
        session = await stack.enter_async_context(aiohttp.ClientSession(timeout=_TIMEOUT))
        bridge, prometheus = BridgeClient(session, urls.bridge), Prometheus(session, urls.prometheus)
        url, login, watch = urls.alertmanager, {}, None
        if proxies_file:
            proxies = read_proxies(proxies_file)
            await stack.enter_async_context(looking_after_servers(proxies, settings, gate))
            url, login = proxies["alertmanager"].target, {hdrs.AUTHORIZATION: proxies["alertmanager"].authorization}
        if url:
            logged_in = await stack.enter_async_context(aiohttp.ClientSession(headers=login, timeout=_TIMEOUT))
            watch = AlertWatch(Alertmanager(logged_in, url), stack.enter_context(closing(AlertLog(folder))))
            app.add_routes(on_call_routes(watch, gate, bridge, prometheus))
            await stack.enter_async_context(watching(watch, prometheus, settings.history))
        else:
            app.add_routes([web.get("/{page:(?:incidents|silences).*}", _no_alertmanager)])
        app.add_routes([*run_routes(bridge), *report_routes(bridge, watch.log if watch else None)])
        app.add_routes(page_log.routes(gate, watch.note_page if watch else None))
        # A query is dropped when its reader goes away, and does not hold up a stop.
        await stack.enter_async_context(serving(app, sockets, lambda: urls.own, handler_cancellation=True))
        await stop.wait()


def _login_to_read(gate: Gate) -> Middleware:
    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path != "/-/healthy":
            await gate.admit(request)
        return await handler(request)

    return check


async def _no_alertmanager(request: web.Request) -> web.Response:
    text = "Incidents and silences come from Alertmanager. Start the viewer with --alertmanager.url."
    return pages.problem(request, HTTPStatus.SERVICE_UNAVAILABLE, "This viewer has no Alertmanager", text)
