"""StatsD over TCP: a stream of lines."""

import asyncio
import logging
import resource
import socket
from collections.abc import Callable, Hashable
from typing import cast

from airvane.base.throttle import LogThrottle
from airvane.ingest.statsd.datagrams import Packets

# Small reads, so that one fast connection does not hold the event loop.
_READ_BYTES = 16 * 1024
_MOST_CONNECTIONS = 10_000
# Any site's page can make a browser speak these here, and a line of its choice would count. HTTP is known by the end
# of its first line, whose start can be any length. TLS and WebRTC are known by a first byte that is not text.
_END_OF_HTTP = b" HTTP/1.1\r"
_STARTS_OF_BINARY = {*range(9), 0x16}

_log = logging.getLogger(__name__)


class Connections:
    """All of them together. They may take only half of the process's files, so that a scrape always finds one."""

    def __init__(
        self, feed: Callable[[Packets], None], longest_line: Callable[[], int], refuse: Callable[[], None]
    ) -> None:
        self.feed = feed
        self.longest_line = longest_line
        self.refuse = refuse
        self.buffer = bytearray(_READ_BYTES)
        self.throttle = LogThrottle()
        self.room = min(resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2, _MOST_CONNECTIONS)


class LineStream(asyncio.BufferedProtocol):
    def __init__(self, connections: Connections) -> None:
        self._all = connections
        self._unfinished = b""
        self._peer: Hashable = None
        self._first_line_end: bytes | None = b""
        """What has come of it. None once it is whole."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport
        self._all.room -= 1
        if self._all.room < 0:
            self._all.refuse()
            transport.close()
            return
        self._peer = ("tcp", transport.get_extra_info("peername"))
        # A sender that vanished would otherwise hold its descriptor for ever.
        cast("socket.socket", transport.get_extra_info("socket")).setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)

    def connection_lost(self, exc: Exception | None) -> None:  # noqa: ARG002
        self._all.room += 1

    def get_buffer(self, sizehint: int) -> bytearray:  # noqa: ARG002
        return self._all.buffer

    def buffer_updated(self, nbytes: int) -> None:
        if self._first_line_end is not None and self._is_a_browser(self._first_line_end, self._all.buffer[:nbytes]):
            self._transport.close()
            if self._all.throttle.allows():
                _log.warning("A connection to the StatsD port was closed, because it spoke HTTP, TLS or the like.")
            return
        lines, _, rest = (self._unfinished + self._all.buffer[:nbytes]).rpartition(b"\n")
        # Of an over-long line, only enough is kept for it to be refused as one.
        self._unfinished = rest[: self._all.longest_line() + 1]
        if lines:
            self._all.feed([(lines, self._peer)])

    def _is_a_browser(self, before: bytes, received: bytearray) -> bool:
        line, is_whole, _ = (before + received).partition(b"\n")
        self._first_line_end = None if is_whole else line[-len(_END_OF_HTTP) :]
        return line.endswith(_END_OF_HTTP) or (not before and received[0] in _STARTS_OF_BINARY)

    def eof_received(self) -> None:
        if self._unfinished:
            self._all.feed([(self._unfinished, self._peer)])
