"""The StatsD sockets of `airvane up`, which outlast each bridge. Between two bridges, datagrams wait here."""

import contextlib
import socket
import threading
import time
from collections import deque

import msgspec

from airvane.base.control import Channel, Closed, Connection, StatsdSockets
from airvane.base.sockets import Address, bind, share_port
from airvane.ingest.statsd.datagrams import batch_reader
from airvane.ingest.statsd.udp import WANTED_BUFFER, kernel_drops
from airvane.settings.network import Listen

# Some 500,000 of Airflow's datagrams. Past it they wait in the kernel, which counts those that it drops.
_MOST_BYTES = 64 * 1024 * 1024
_LOOK_EVERY = 0.002


class _Udp:
    def __init__(self, udp: socket.socket) -> None:
        self.socket = udp
        self.read = batch_reader(udp)
        self.counted_drops = 0
        with contextlib.suppress(OSError):  # Where Linux caps the size, macOS refuses it.
            udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, WANTED_BUFFER)


class StatsdPorts:
    def __init__(self) -> None:
        self._udp: dict[Address, list[_Udp]] = {}
        self._tcp: dict[Address, list[socket.socket]] = {}
        self._connections: dict[int, tuple[Connection, socket.socket]] = {}
        self._waiting: deque[bytes] = deque()
        self._waiting_bytes = 0
        self._changing = threading.Lock()
        self._has_no_bridge = threading.Event()
        self._has_no_bridge.set()
        threading.Thread(target=self._keep_collecting, daemon=True).start()

    def hold(self, listen: Listen | None) -> None:
        """These ports and no others. A port that stays is never closed, even if its address changes."""
        wanted = [Address(listen.host_of_bridge, port) for port in listen.statsd] if listen else []
        with self._changing:
            try:
                self._share_ports(shared=True)
                for address in wanted:
                    self._open(address)
                for address in (self._udp.keys() | self._tcp.keys()) - set(wanted):
                    self._close(address)
            finally:
                self._share_ports(shared=False)

    def lend(self, bridge: Channel) -> None:
        """The bridge reads the sockets from now until `take_back`."""
        with self._changing:
            self._has_no_bridge.clear()
            every_udp, sockets = self._every_udp(), self._every_socket()
            bridge.send(StatsdSockets([udp.counted_drops for udp in every_udp], len(self._connections)), sockets)
            # The bridge sends each back, under a key of its own.
            while self._connections:
                _, (connection, tcp) = self._connections.popitem()
                with tcp:
                    bridge.send(connection, [tcp])
            while self._waiting:
                batch = self._waiting.popleft()
                self._waiting_bytes -= len(batch)
                bridge.send(msgspec.Raw(batch))
            bridge.send(None)

    def note(self, message: Connection | Closed, sockets: list[socket.socket]) -> None:
        with self._changing:
            if earlier := self._connections.pop(message.key, None):
                sockets = [earlier[1]]
            for tcp in sockets:
                if isinstance(message, Connection):
                    self._connections[message.key] = message, tcp
                else:
                    tcp.close()

    def take_back(self) -> None:
        with self._changing:
            for udp in self._every_udp():
                udp.counted_drops = kernel_drops(udp.socket)
            self._has_no_bridge.set()

    def _open(self, address: Address) -> None:
        shared = any(address.port == held.port and address != held for held in self._udp)
        if address not in self._udp:
            sockets = bind(address, socket.SOCK_DGRAM, "StatsD over UDP", shared=shared)
            self._udp[address] = [_Udp(udp) for udp in sockets]
        if address not in self._tcp:
            self._tcp[address] = bind(address, socket.SOCK_STREAM, "StatsD over TCP", shared=shared)

    def _close(self, address: Address) -> None:
        """What has reached it goes to the next bridge."""
        for udp in self._udp.pop(address, ()):
            self._collect(udp)
            udp.socket.close()
        for listener in self._tcp.pop(address, ()):
            with listener, contextlib.suppress(OSError):  # No more are waiting.
                while True:
                    tcp, _ = listener.accept()
                    # Below zero, where no bridge's keys are.
                    self._connections[-tcp.fileno()] = Connection(0), tcp

    def _share_ports(self, *, shared: bool) -> None:
        for each in self._every_socket():
            share_port(each, shared=shared)

    def _every_socket(self) -> list[socket.socket]:
        return [*(udp.socket for udp in self._every_udp()), *(tcp for each in self._tcp.values() for tcp in each)]

    def _every_udp(self) -> list[_Udp]:
        return [udp for each in self._udp.values() for udp in each]

    def _keep_collecting(self) -> None:
        """The kernel's usual buffer holds a few hundred datagrams, and a bridge takes seconds to start."""
        while self._has_no_bridge.wait():
            with self._changing:
                for udp in self._every_udp() if self._has_no_bridge.is_set() else ():
                    self._collect(udp)
            time.sleep(_LOOK_EVERY)

    def _collect(self, udp: _Udp) -> None:
        while self._waiting_bytes < _MOST_BYTES and (batch := udp.read())[0]:
            self._waiting.append(msgspec.msgpack.encode(batch))
            self._waiting_bytes += len(self._waiting[-1])
