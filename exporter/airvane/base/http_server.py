"""How every HTTP server of Airvane's is served: within limits, and closed to other sites' pages."""

import asyncio
import contextlib
import logging
import socket
import zlib
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from typing import cast

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from airvane.base.connections import BODY_READ_BYTES, HttpConnection, HttpConnections
from airvane.base.cross_site import why_refused
from airvane.base.throttle import LogThrottle

BODY_SECONDS = 60.0
# Of all bodies together. A small one always has room, so that large ones cannot keep a failure's event out.
MOST_BODY_BYTES = 64 * 1024 * 1024
_SMALL_BODY_BYTES = 64 * 1024
_INFLATE_BYTES = 1024 * 1024
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS

_log = logging.getLogger(__name__)
_throttle = LogThrottle()
# aiohttp logs a traceback for each request that is malformed or fails.
_log.addFilter(lambda record: _throttle.allows((record.lineno, str(record.exc_info and record.exc_info[0]))))


@contextlib.asynccontextmanager
async def serving(
    application: web.Application,
    sockets: Sequence[socket.socket],
    links: Callable[[], Iterable[str]] = tuple,
    *,
    handler_cancellation: bool = False,
) -> AsyncIterator[None]:
    """Serves on sockets that listen and do not block, and closes them at the end.

    `links` gives the URLs by which browsers may come, besides addresses and localhost.
    With `handler_cancellation`, a handler is cancelled when its client goes away.
    """

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        connection = _connection(request)
        connection.start_request(request.content)
        try:
            if why := why_refused(request, links()):
                _log.warning("A browser's request for %r was refused. %s", request.path[:100], why)
                raise web.HTTPForbidden(text=f"{why}\n")
            return await handler(request)
        except web.HTTPException as answer:
            # aiohttp keeps a connection's last answer, and an exception would keep the frames that hold the body.
            return web.Response(status=answer.status, headers=answer.headers, body=answer.body)
        finally:
            connection.end_request()

    application.middlewares.insert(0, guard)
    runner = web.AppRunner(
        application,
        logger=_log,
        access_log=None,
        shutdown_timeout=1,
        handler_cancellation=handler_cancellation,
        auto_decompress=False,  # `read_body` inflates, within the limits.
        read_bufsize=BODY_READ_BYTES,
    )
    async with contextlib.AsyncExitStack() as stack:
        for listener in sockets:
            stack.enter_context(listener)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        connections = HttpConnections(cast("web.Server", runner.server))
        for listener in sockets:
            stack.push_async_callback(_cancel, asyncio.create_task(connections.accept(listener)))
        yield


async def read_body(request: web.Request, limit: int) -> bytes:
    """The inflated body, which counts as held until the handler returns. Raises 400, 408, 413 or 503."""
    connection, body = _connection(request), bytearray()
    _check_size(request.content_length or 0, limit)
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.content.iter_any():
                body += chunk
                _hold(connection, len(body), limit)
        # Only a body that has come whole is inflated, so one that stalls holds no more than was sent.
        if request.headers.get(hdrs.CONTENT_ENCODING, "identity").lower() == "identity":
            return bytes(body)
        return _inflated(bytes(body), connection, limit)
    except TimeoutError, ConnectionError:
        raise web.HTTPRequestTimeout(text=f"The body did not arrive within {BODY_SECONDS:g} s.\n") from None
    except web.RequestPayloadError:
        raise web.HTTPBadRequest(text="The body is not whole.\n") from None
    except zlib.error as error:
        raise web.HTTPBadRequest(text=f"The body is not whole gzip or deflate data: {error}\n") from None
    finally:
        body.clear()  # A lost connection's error is in a cycle with this frame, which may be collected much later.


def _inflated(rest: bytes, connection: HttpConnection, limit: int) -> bytes:
    inflater, body = zlib.decompressobj(_GZIP_OR_ZLIB), bytearray()
    while not inflater.eof:
        piece = inflater.decompress(rest, _INFLATE_BYTES)
        if not (piece or inflater.eof):
            raise zlib.error("it is cut short")
        body += piece
        rest = inflater.unconsumed_tail
        _hold(connection, len(body), limit)
    if inflater.unused_data:
        raise zlib.error("something follows its end")
    return bytes(body)


def _hold(connection: HttpConnection, size: int, limit: int) -> None:
    _check_size(size, limit)
    connection.body_bytes = size
    while size > _SMALL_BODY_BYTES:
        others = {each for each in connection.all.open if each.body_bytes and each is not connection}
        if size + sum(each.body_bytes for each in others) <= max(MOST_BODY_BYTES, limit):
            return
        if not connection.all.close_a_stalled(others):
            raise web.HTTPServiceUnavailable(
                text="Too many large bodies are being read. Send this one again.\n", headers={hdrs.RETRY_AFTER: "1"}
            )


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise web.HTTPRequestEntityTooLarge(limit, size, text=f"The body is over {limit} bytes.\n")


def _connection(request: web.Request) -> HttpConnection:
    if request.transport is None:
        raise web.HTTPBadRequest(text="The connection is closed.\n")
    return cast("HttpConnection", request.transport.get_protocol())


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
