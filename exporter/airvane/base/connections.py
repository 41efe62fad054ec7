"""The connections of one HTTP server: how many there are, how long they last, and how many bytes they hold."""

import asyncio
import logging
import resource
import socket
import time
from collections.abc import Callable
from typing import cast

from aiohttp import StreamReader

from airvane.base.throttle import LogThrottle

_log = logging.getLogger(__name__)

MOST_CONNECTIONS = 512
# Longer than a proxy keeps its own, and no usual interval of scrapes or exports, which would race with the close.
IDLE_SECONDS = 75.0
# Longer than Prometheus allows a query.
REQUEST_SECONDS = 150.0
# When room runs out, a peer that has been silent for this long loses its own. A trickle is as good as silence.
STALLED_SECONDS = 0.25
_SLOWEST_BYTES_A_SECOND = 1000
_MOST_HEADER_BYTES = 128 * 1024
_HEADER_READ_BYTES = 16 * 1024
BODY_READ_BYTES = 64 * 1024
_ACCEPT_AGAIN_AFTER = 0.05


def most_connections() -> int:
    """StatsD may take half of the process's files, HTTP and gRPC a sixth each, and the state the rest."""
    return min(resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 6, MOST_CONNECTIONS)


class HttpConnection(asyncio.BufferedProtocol):
    """Stands between a socket and aiohttp's protocol, which has no such limits."""

    def __init__(self, connections: HttpConnections, http: asyncio.Protocol) -> None:
        self.all = connections
        self.body_bytes = 0
        self.active_at = time.monotonic()
        self._http = http
        self._transport: asyncio.Transport | None = None
        self._deadline: asyncio.TimerHandle | None = None
        self._body: StreamReader | None = None
        self._header_bytes = 0
        self._is_answering = self._is_write_paused = False

    @property
    def is_stalled(self) -> bool:
        """Whether it has waited long for its peer, to send or to read."""
        waits = not self._is_answering or self._expects_body or self._is_write_paused
        return waits and self._transport is not None and time.monotonic() - self.active_at >= STALLED_SECONDS

    @property
    def _expects_body(self) -> bool:
        return self._body is not None and not self._body.is_eof()

    def start_request(self, body: StreamReader) -> None:
        self._body, self._header_bytes, self._is_answering = body, 0, True
        self.active_at = time.monotonic()
        self._close_in(REQUEST_SECONDS)

    def end_request(self) -> None:
        self.body_bytes, self._is_answering, self.active_at = 0, False, time.monotonic()
        self._close_in(IDLE_SECONDS)

    def close(self) -> None:
        self.all.open.discard(self)
        if self._transport:
            self._transport.abort()

    def _close_in(self, seconds: float) -> None:
        if self._deadline:
            self._deadline.cancel()
        if self._transport:
            self._deadline = asyncio.get_running_loop().call_later(seconds, self.close)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast("asyncio.Transport", transport)
        self._close_in(IDLE_SECONDS)
        self._http.connection_made(transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.all.open.discard(self)
        self._transport = self._body = None
        self._close_in(0)
        self._http.connection_lost(exc)

    def get_buffer(self, sizehint: int) -> memoryview:  # noqa: ARG002
        return self.all.buffer if self._expects_body else self.all.buffer[:_HEADER_READ_BYTES]

    def buffer_updated(self, nbytes: int) -> None:
        self.active_at = min(time.monotonic(), self.active_at + nbytes / _SLOWEST_BYTES_A_SECOND)
        self._header_bytes += 0 if self._expects_body else nbytes
        if self._header_bytes > _MOST_HEADER_BYTES:
            self.close()
        else:
            self._http.data_received(bytes(self.all.buffer[:nbytes]))

    def pause_writing(self) -> None:
        self._is_write_paused, self.active_at = True, time.monotonic()
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._is_write_paused = False
        self._http.resume_writing()


class HttpConnections:
    def __init__(self, new_http: Callable[[], asyncio.Protocol]) -> None:
        self.open: set[HttpConnection] = set()
        self.buffer = memoryview(bytearray(BODY_READ_BYTES))
        self._new_http = new_http
        self._most = most_connections()
        self._throttle = LogThrottle()

    async def accept(self, listener: socket.socket) -> None:
        """Runs until it is cancelled. While every connection is at work, new ones wait in the kernel's queue."""
        loop = asyncio.get_running_loop()
        async with asyncio.TaskGroup() as group:
            while True:
                try:
                    peer, _ = await loop.sock_accept(listener)
                except OSError as error:
                    if self._throttle.allows("accept"):
                        _log.warning("An HTTP connection cannot be accepted: %s.", error.strerror)
                    await asyncio.sleep(_ACCEPT_AGAIN_AFTER)
                    continue
                connection = HttpConnection(self, self._new_http())
                self.open.add(connection)
                group.create_task(_connect(connection, peer))
                while len(self.open) > self._most:  # noqa: ASYNC110 - a peer stalls with no event
                    # A closed connection gives up its file only in the loop's next round.
                    await asyncio.sleep(0 if self.close_a_stalled(self.open) else _ACCEPT_AGAIN_AFTER)

    def close_a_stalled(self, among: set[HttpConnection]) -> bool:
        """The one that has been silent longest. Returns whether there was one."""
        stalled = min((each for each in among if each.is_stalled), key=lambda each: each.active_at, default=None)
        if stalled:
            stalled.close()
            if self._throttle.allows("full"):
                _log.warning("HTTP connections or their bodies are at the limit, so idle and stalled ones are closed.")
        return stalled is not None


async def _connect(connection: HttpConnection, peer: socket.socket) -> None:
    try:
        await asyncio.get_running_loop().connect_accepted_socket(lambda: connection, peer)
    except OSError:  # The peer has gone already.
        connection.close()
        peer.close()
