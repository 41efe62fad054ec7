"""Runs the bridge: one event loop, which alone touches the state."""

import asyncio
import logging
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from airvane.bridge import web as pages
from airvane.bridge.core import Core
from airvane.bridge.garbage import FullCollections
from airvane.errors import UserError
from airvane.pacing import Pace
from airvane.refusals import Reason
from airvane.settings import Settings
from airvane.sources.datagrams import Packets
from airvane.sources.sockets import Address, bind
from airvane.sources.tcp import Connections, LineStream
from airvane.sources.udp import WANTED_BUFFER, UdpListener
from airvane.state.clock import Clock
from airvane.state.expiry import sweep
from airvane.state.folder import opened_state

_log = logging.getLogger(__name__)

_SAVE_EVERY = 0.05
_SWEEP_EVERY = 600.0


@dataclass(frozen=True)
class Addresses:
    udp: Sequence[Address]
    tcp: Sequence[Address]
    http: Sequence[Address]
    udp_buffer_bytes: int = WANTED_BUFFER


class Service:
    def __init__(self, core: Core, load: Callable[[], Settings]) -> None:
        self._core = core
        self._load = load
        self._udp: list[UdpListener] = []
        self._loop = asyncio.get_running_loop()
        self._save_pending = False
        self._saved_at = 0.0
        self._garbage = FullCollections()

    async def run(self, addresses: Addresses) -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            self._loop.add_signal_handler(number, stop.set)
        self._loop.add_signal_handler(signal.SIGHUP, self._reload)
        async with AsyncExitStack() as stack:
            stack.callback(self._core.statsd.tick, closing=True)
            await self._listen_for_statsd(addresses, stack)
            sockets = [tcp for address in addresses.http for tcp in bind(address, socket.SOCK_STREAM, "HTTP")]
            await pages.serve(self._core, self._udp, sockets, stack)
            _log.info(
                "The bridge is ready, with %d series. StatsD: UDP %s; TCP %s. HTTP: %s.",
                self._core.store.size,
                *(", ".join(map(str, each)) or "off" for each in (addresses.udp, addresses.tcp, addresses.http)),
            )
            # If a chore fails, the process ends and is restarted: a bridge whose clock stood still would page nobody.
            async with asyncio.TaskGroup() as group:
                chores = [group.create_task(chore) for chore in (self._tick(), self._sweep())]
                await stop.wait()
                for chore in chores:
                    chore.cancel()

    async def _listen_for_statsd(self, addresses: Addresses, stack: AsyncExitStack) -> None:
        for address in addresses.udp:
            for udp in bind(address, socket.SOCK_DGRAM, "StatsD over UDP"):
                self._udp.append(UdpListener(udp, self._feed, addresses.udp_buffer_bytes))
                stack.callback(self._udp[-1].close)
        connections = Connections(
            self._feed,
            lambda: self._core.settings.limits.line_bytes,
            lambda: self._core.refusals.add(Reason.CONNECTION_LIMIT, "a TCP connection"),
        )
        for address in addresses.tcp:
            for tcp in bind(address, socket.SOCK_STREAM, "StatsD over TCP"):
                server = await self._loop.create_server(lambda: LineStream(connections), sock=tcp)
                stack.callback(server.close)

    def _feed(self, packets: Packets) -> None:
        self._core.clock.read()
        if self._core.mapped:
            packets = list(packets)
            self._core.mapped.feed(packets)
        self._core.statsd.feed(packets)
        if self._core.store.ledger.has_changes and not self._save_pending:
            self._save_pending = True
            self._loop.call_at(self._saved_at + _SAVE_EVERY, self._save)

    def _save(self) -> None:
        self._save_pending, self._saved_at = False, self._loop.time()
        self._core.store.save()

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(1)
            for listener in self._udp:
                listener.drain()
                if drops := listener.new_kernel_drops():
                    self._core.refusals.add(Reason.KERNEL, "some datagrams", drops)
            self._core.tick()

    async def _sweep(self) -> None:
        while True:
            limits = self._core.settings.limits
            await asyncio.sleep(min(_SWEEP_EVERY, limits.task_idle / 2, limits.dag_idle / 2))
            await Pace().finish(sweep(self._core.store, self._core.settings.limits))
            self._garbage.collect_if_grown()

    def _reload(self) -> None:
        old = self._core.settings
        try:
            settings = self._load()
            self._core.configure(settings)
        except UserError as error:
            if self._core.settings is not old:  # A part refused them, after others had taken them.
                self._core.configure(old)
            _log.error("The settings were not reloaded, and the old ones hold: %s", error.message)
            self._core.own.settings_are_current = False
            return
        if settings.listen != old.listen:
            _log.warning("A change to `listen` takes effect at the next start.")
        self._core.own.settings_are_current = True
        _log.info("The settings were reloaded.")


async def run_bridge(
    settings: Settings,
    load: Callable[[], Settings],
    state_dir: Path,
    addresses: Addresses,
    prepare: Callable[[Core], None],
) -> None:
    with opened_state(state_dir / "bridge", Clock(), lambda store: Core(store, settings)) as core:
        core.diagnosis.udp = addresses.udp
        prepare(core)
        await Service(core, load).run(addresses)
