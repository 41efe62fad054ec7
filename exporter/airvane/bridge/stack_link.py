"""The bridge's end of the control socket of `airvane up`, which keeps the StatsD sockets open across restarts."""

import asyncio
import contextlib
import functools
import socket
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

from airvane.base.control import BridgeIsReady, Channel, Closed, Connection, Outcome, Reload, StatsdSockets
from airvane.ingest.statsd.datagrams import Packets
from airvane.ingest.statsd.tcp import Connections, LineStream

# Datagrams and their addresses, which are bytes on Linux and tuples elsewhere.
_BATCH: Any = tuple[list[bytes], list[bytes | tuple[str | int, ...]]] | None


class StackLink:
    def __init__(self, state_dir: Path) -> None:
        self._loop = asyncio.get_running_loop()
        self._channel = Channel.to_stack(state_dir)
        self.streams: set[HeldStream] = set()
        self._channel.send(BridgeIsReady())
        passed, sockets = self._channel.receive_with_sockets(StatsdSockets)
        # Each with the drops that an earlier bridge has counted.
        self.udp = list(zip(sockets, passed.counted_drops, strict=False))
        self.tcp = sockets[len(self.udp) :]
        self._inherited = [self._channel.receive_with_sockets(Connection) for _ in range(passed.connections)]

    def waiting_datagrams(self) -> Iterator[Packets]:
        """Those that came while no bridge ran. Read them all before anything else is asked of the link."""
        while batch := self._channel.receive(_BATCH):
            yield zip(*batch, strict=True)

    async def resume(self, connections: Connections, reload: Callable[[], Outcome]) -> None:
        """Reads the connections of the bridge before, and answers each request for a reload."""
        self._loop.add_reader(self._channel.socket, self._answer, reload)
        while self._inherited:
            connection, (tcp,) = self._inherited.pop()
            stream = functools.partial(HeldStream, connections, self, connection.unfinished)
            await self._loop.connect_accepted_socket(stream, tcp)

    def tell(self, message: Outcome | Connection | Closed, sockets: Sequence[socket.socket] = ()) -> None:
        with contextlib.suppress(ConnectionError):  # `airvane up` was killed, and SIGTERM follows.
            self._channel.send(message, sockets)

    def close(self) -> None:
        """From now on `airvane up` reads the UDP sockets, so the bridge must have stopped."""
        while self.streams:
            self.streams.pop().hand_over()
        self._loop.remove_reader(self._channel.socket)
        self._channel.socket.close()

    def _answer(self, reload: Callable[[], Outcome]) -> None:
        try:
            self._channel.receive(Reload)
        except ConnectionError:
            self._loop.remove_reader(self._channel.socket)
        else:
            self.tell(reload())


class HeldStream(LineStream):
    """A connection that `airvane up` holds too, so that its sender notices no restart."""

    def __init__(self, connections: Connections, link: StackLink, unfinished: bytes = b"") -> None:
        super().__init__(connections)
        self._link = link
        self._unfinished = unfinished

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._reader = cast("asyncio.ReadTransport", transport)
        if not transport.is_closing():
            self._link.streams.add(self)
            self._link.tell(Connection(id(self)), [transport.get_extra_info("socket")])

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self in self._link.streams:
            self._link.streams.remove(self)
            self._link.tell(Closed(id(self)))

    def hand_over(self) -> None:
        self._reader.pause_reading()
        self._link.tell(Closed(id(self)) if self._reader.is_closing() else Connection(id(self), self._unfinished))
