"""OTLP's metrics service over gRPC. It hands on the bytes of each request, as HTTP does."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Protocol

import grpc

from airvane.base.connections import IDLE_SECONDS, most_connections
from airvane.base.drops import Dropped, Reason
from airvane.base.errors import UserError
from airvane.base.http_server import MOST_BODY_BYTES
from airvane.base.sockets import Address
from airvane.ingest.otlp.requests import Malformed

_SERVICE = "opentelemetry.proto.collector.metrics.v1.MetricsService"
# An exporter gives up after this long, unless it is set to wait longer.
_READ_SECONDS = 10.0
_CODES = {
    Reason.BUSY: grpc.StatusCode.UNAVAILABLE,
    Reason.UNAUTHORIZED: grpc.StatusCode.UNAUTHENTICATED,
    Reason.BODY_TOO_LARGE: grpc.StatusCode.RESOURCE_EXHAUSTED,
}


class RequestHandler(Protocol):
    def __call__(self, authorization: str, read: Callable[[], Awaitable[bytes | None]]) -> Awaitable[bytes]:
        """`read` gives None for a request that gRPC itself rejected for its size. It may raise TimeoutError."""


async def serve(address: Address, body_limit: int, receive: RequestHandler, stack: AsyncExitStack) -> None:
    # A request's size is known only once it is read, so each is taken to be as large as it may be.
    room = asyncio.Semaphore(max(MOST_BODY_BYTES // body_limit, 1))

    async def export(_requests: object, context: grpc.aio.ServicerContext[bytes, bytes]) -> bytes:
        async def read() -> bytes | None:
            async with asyncio.timeout(_READ_SECONDS):
                await held.enter_async_context(room)
                body = await context.read()
            return body if isinstance(body, bytes) else None

        metadata = dict(context.invocation_metadata() or ())
        try:
            async with AsyncExitStack() as held:
                return await receive(str(metadata.get("authorization", "")), read)
        except Dropped as drop:
            await context.abort(_CODES[drop.reason], f"Dropped: {drop.reason.value}.")
        except Malformed as error:
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))

    # Served as a stream, which is the same on the wire, so that the token is checked before the body is read.
    handler = grpc.method_handlers_generic_handler(_SERVICE, {"Export": grpc.stream_unary_rpc_method_handler(export)})
    options = {
        "grpc.max_receive_message_length": min(body_limit, 2**31 - 1),
        "grpc.so_reuseport": 0,
        "grpc.max_allowed_incoming_connections": most_connections(),
        "grpc.max_connection_idle_ms": int(IDLE_SECONDS * 1000),
        "grpc.server_handshake_timeout_ms": int(_READ_SECONDS * 1000),
        # Otherwise a request that waits for room may be sent megabytes ahead.
        "grpc.http2.bdp_probe": 0,
    }
    server = grpc.aio.server(
        handlers=[handler], options=list(options.items()), maximum_concurrent_rpcs=most_connections()
    )
    try:
        server.add_insecure_port(str(address if address.host else Address("::", address.port)))
    except RuntimeError:
        raise UserError(
            f"cannot listen for OTLP over gRPC on {address}: the port is in use, or the address is not this machine's"
        ) from None
    await server.start()
    stack.push_async_callback(server.stop, 1)
