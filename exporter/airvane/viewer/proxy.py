"""Serves the public ports of Prometheus and Alertmanager, which would themselves answer any site's page.

Each listens elsewhere, behind a login that only the stack knows. No page passes through here on its way to a receiver.
"""

import contextlib
import socket
from collections.abc import AsyncIterator
from pathlib import Path

import aiohttp
import msgspec
from aiohttp import hdrs, web
from yarl import URL

from airvane.base.errors import UserError
from airvane.base.http_server import serving
from airvane.base.sockets import Address, bind
from airvane.clients.alertmanager import Alertmanager
from airvane.clients.prometheus import Prometheus
from airvane.export.gate import Gate
from airvane.settings import Settings
from airvane.stack.proxied import Proxy
from airvane.viewer.hold import holding_alerts

# Lists of what passes, so that no cookie, no login and no permission for other origins does.
_OF_THE_BODY = (hdrs.CONTENT_TYPE, hdrs.CONTENT_LENGTH, hdrs.CONTENT_ENCODING)
_ASKED = (*_OF_THE_BODY, hdrs.ACCEPT, hdrs.ACCEPT_ENCODING, hdrs.IF_MODIFIED_SINCE, hdrs.USER_AGENT)
_ANSWERED = (*_OF_THE_BODY, hdrs.CACHE_CONTROL, hdrs.LAST_MODIFIED, hdrs.LOCATION, hdrs.VARY)
_FOR_THIS_ORIGIN = {
    # In another site's frame, a click could be steered onto the button that silences.
    "X-Frame-Options": "SAMEORIGIN",
    # Over plain HTTP off loopback, a browser does not say who asks for a script or an image. This makes it drop them.
    "Cross-Origin-Resource-Policy": "same-origin",
}
_HOLD_TIMEOUT = aiohttp.ClientTimeout(total=30)


@contextlib.asynccontextmanager
async def looking_after_servers(proxies: dict[str, Proxy], settings: Settings, gate: Gate) -> AsyncIterator[None]:
    """What the viewer does only where Prometheus and Alertmanager are the stack's own."""
    async with contextlib.AsyncExitStack() as stack:
        for proxy in proxies.values():
            await stack.enter_async_context(_serving(proxy, gate))
        login = {hdrs.AUTHORIZATION: proxies["prometheus"].authorization}
        session = await stack.enter_async_context(aiohttp.ClientSession(headers=login, timeout=_HOLD_TIMEOUT))
        prometheus = Prometheus(session, proxies["prometheus"].target)
        async with holding_alerts(prometheus, Alertmanager(session, proxies["alertmanager"].target), settings):
            yield


def read_proxies(path: Path) -> dict[str, Proxy]:
    try:
        return {proxy.name: proxy for proxy in msgspec.json.decode(path.read_bytes(), type=list[Proxy])}
    except (OSError, msgspec.DecodeError) as error:
        raise UserError(f"cannot read {path}: {error}") from None


@contextlib.asynccontextmanager
async def _serving(proxy: Proxy, gate: Gate) -> AsyncIterator[None]:
    async def forward(request: web.Request) -> web.StreamResponse:
        # A query of Prometheus may be a POST too.
        acts = proxy.name == "alertmanager" and request.method not in {hdrs.METH_GET, hdrs.METH_HEAD}
        # Grafana reads as a proxy does, for whoever looks at it.
        if acts or (gate.access.read == "login" and not await gate.has_trusted_peer(request)):
            await gate.admit(request)
        try:
            answer = await session.request(
                request.method,
                URL(proxy.target + request.rel_url.raw_path_qs, encoded=True),
                headers={name: request.headers[name] for name in _ASKED if name in request.headers},
                data=request.content if request.body_exists else None,
                allow_redirects=False,
            )
        except aiohttp.ClientError:
            raise web.HTTPBadGateway(text=f"{proxy.name.capitalize()} is not answering.\n") from None
        async with answer:
            return await _relayed(answer, request)

    application = web.Application()
    application.router.add_route("*", "/{path:.*}", forward)
    # The server limits connections and their time. Bodies pass as they are, a piece at a time.
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, use_dns_cache=False),
        timeout=aiohttp.ClientTimeout(),
        headers={hdrs.AUTHORIZATION: proxy.authorization},
        skip_auto_headers=_ASKED,
        auto_decompress=False,
    ) as session:
        sockets = bind(Address(proxy.host, proxy.port), socket.SOCK_STREAM, proxy.name.capitalize())
        async with serving(application, sockets, lambda: proxy.links, handler_cancellation=True):
            yield


async def _relayed(answer: aiohttp.ClientResponse, request: web.Request) -> web.StreamResponse:
    headers = {str(name): answer.headers[name] for name in _ANSWERED if name in answer.headers}
    response = web.StreamResponse(status=answer.status, headers={**headers, **_FOR_THIS_ORIGIN})
    try:
        await response.prepare(request)
        async for piece in answer.content.iter_any():
            await response.write(piece)
    except aiohttp.ClientError, ConnectionError:
        # An answer that was cut short must not look whole.
        if request.transport:
            request.transport.abort()
    return response
