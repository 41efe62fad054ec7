"""Runs the bridge: one event loop, which alone touches the state."""

import asyncio
import logging
import signal
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from aiohttp import web

from airvane.base.clock import Clock
from airvane.base.control import Outcome, Reload, ask_for_reload
from airvane.base.drops import Reason
from airvane.base.errors import UserError
from airvane.base.families import Tier
from airvane.base.http_server import serving
from airvane.base.pacing import Pace
from airvane.base.sockets import Address, bind
from airvane.bridge import web as pages
from airvane.bridge.core import Core
from airvane.bridge.garbage import FullCollections
from airvane.bridge.stack_link import HeldStream, StackLink
from airvane.export.api import RunsApi
from airvane.export.closing import closing_routes
from airvane.export.incident_list import incident_list_routes
from airvane.export.summary import SummaryApi
from airvane.export.triage import triage_routes
from airvane.ingest.statsd.datagrams import Packets
from airvane.ingest.statsd.tcp import Connections, LineStream
from airvane.ingest.statsd.udp import WANTED_BUFFER, UdpListener
from airvane.settings import Settings
from airvane.storage.expiry import sweep
from airvane.storage.folder import opened_state
from airvane.storage.store import Store

_log = logging.getLogger(__name__)

_SAVE_AFTER = 0.05  # Lines come in bursts, and by then a whole burst goes into one commit.
_SWEEP_EVERY = 600.0
# At a stop, TCP connections are read until all have been quiet for the first of these, or for the second in all.
_QUIET_SECONDS = 0.1
_LONGEST_DRAIN = 3.0


@dataclass(frozen=True)
class Addresses:
    udp: Sequence[Address]
    tcp: Sequence[Address]
    http: Sequence[Address]
    udp_buffer_bytes: int = WANTED_BUFFER
    # The state folder of the `airvane up` that holds the StatsD sockets, if one does.
    held_by: Path | None = None


def routes(core: Core, udp: Sequence[UdpListener]) -> list[web.RouteDef]:
    named = {"fast": Tier.FAST, "medium": Tier.MEDIUM, "slow": Tier.SLOW, "bulk": Tier.BULK, None: Tier.ALL}
    tiers = {name: partial(core.scrape, each) for name, each in named.items()}
    return [
        *pages.routes({**tiers, "incidents": core.scrape_incidents}, udp),
        *core.otlp.routes(),
        *core.plugin.routes(),
        *core.diagnosis.routes(),
        *triage_routes(core.tracker, core.detectors),
        *RunsApi(core.history, core.clock, core.tracker).routes(),
        *SummaryApi(core.history, core.clock, core.tracker, core.detectors.deadlines).routes(),
        *incident_list_routes(core.detectors.incidents),
        *closing_routes(core.detectors.incidents, lambda: core.settings),
        *core.deliveries.routes(),
    ]


class Service:
    def __init__(self, core: Core, load: Callable[[Settings], Settings]) -> None:
        self._core = core
        self._load = load
        self._udp: list[UdpListener] = []
        self._loop = asyncio.get_running_loop()
        self._is_in_stack = False
        self._tcp_reads = 0
        self._save_pending = False
        self._garbage = FullCollections()

    async def run(self, addresses: Addresses) -> None:
        stop, self._is_in_stack = asyncio.Event(), bool(addresses.held_by)
        for number in (signal.SIGINT, signal.SIGTERM):
            self._loop.add_signal_handler(number, stop.set)
        self._loop.add_signal_handler(signal.SIGHUP, self._hang_up, addresses.held_by)
        async with AsyncExitStack() as stack:
            stack.callback(self._core.statsd.tick, closing=True)
            await self._listen_for_statsd(addresses, stack)
            sockets = [tcp for address in addresses.http for tcp in bind(address, socket.SOCK_STREAM, "HTTP")]
            await self._serve(sockets, stack)
            _log.info(
                "The bridge is ready, with %d series. StatsD: UDP %s; TCP %s. HTTP: %s.",
                self._core.store.size,
                *(", ".join(map(str, each)) or "off" for each in (addresses.udp, addresses.tcp, addresses.http)),
            )
            # If a task fails, the process ends and is restarted: a bridge whose clock stood still would page nobody.
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(task) for task in (self._tick(), self._sweep())]
                await stop.wait()
                for task in tasks:
                    task.cancel()

    async def _serve(self, sockets: Sequence[socket.socket], stack: AsyncExitStack) -> None:
        core, application = self._core, web.Application()
        application.add_routes(routes(core, self._udp))
        await core.otlp.serve_grpc(stack)
        await stack.enter_async_context(core.events.delivery.running())
        await stack.enter_async_context(core.pollers.running())
        await stack.enter_async_context(
            serving(
                application,
                sockets,
                lambda: [f"//{core.settings.listen.host_of_bridge}", core.settings.links.bridge or ""],
            )
        )

    async def _listen_for_statsd(self, addresses: Addresses, stack: AsyncExitStack) -> None:
        link = stack.enter_context(closing(StackLink(addresses.held_by))) if addresses.held_by else None
        every_udp = link.udp if link else [(udp, 0) for udp in _bound(addresses.udp, socket.SOCK_DGRAM, "UDP")]
        for udp, counted_drops in every_udp:
            self._udp.append(UdpListener(udp, self._feed, addresses.udp_buffer_bytes, counted_drops))
            stack.callback(self._udp[-1].close)
        connections = Connections(
            self._feed_from_tcp,
            lambda: self._core.settings.limits.line_bytes,
            lambda: self._core.drops.add(Reason.CONNECTION_LIMIT, "a TCP connection"),
        )
        if link:
            for packets in link.waiting_datagrams():
                self._feed(packets)
            await link.resume(connections, self._reload)
        for tcp in link.tcp if link else _bound(addresses.tcp, socket.SOCK_STREAM, "TCP"):
            server = await self._loop.create_server(
                lambda: HeldStream(connections, link) if link else LineStream(connections),
                sock=tcp,
                # Connections wait there while the bridge restarts.
                backlog=socket.SOMAXCONN,
            )
            stack.callback(server.close)
        stack.push_async_callback(self._drain_tcp, link.tcp if link else [])

    async def _drain_tcp(self, for_the_next_bridge: list[socket.socket]) -> None:
        for tcp in for_the_next_bridge:
            self._loop.remove_reader(tcp)
        reads, deadline = -1, self._loop.time() + _LONGEST_DRAIN
        while reads != self._tcp_reads and self._loop.time() < deadline:
            reads = self._tcp_reads
            await asyncio.sleep(_QUIET_SECONDS)

    def _feed_from_tcp(self, packets: Packets) -> None:
        self._tcp_reads += 1
        self._feed(packets)

    def _feed(self, packets: Packets) -> None:
        self._core.clock.read()
        if self._core.mapped:
            packets = list(packets)
            self._core.mapped.feed(packets)
        self._core.statsd.feed(packets)
        self._save_soon()

    def _save_soon(self) -> None:
        if not self._save_pending and self._core.store.database.has_changes:
            self._save_pending = True
            self._loop.call_later(_SAVE_AFTER, self._save)

    def _save(self) -> None:
        self._save_pending = False
        self._core.store.save()

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(1)
            for listener in self._udp:
                listener.drain()
                if drops := listener.new_kernel_drops():
                    self._core.drops.add(Reason.KERNEL, "some datagrams", drops)
            await Pace(self._save_soon).finish(self._core.tick())

    async def _sweep(self) -> None:
        while True:
            limits = self._core.settings.limits
            await asyncio.sleep(min(_SWEEP_EVERY, limits.task_idle / 2, limits.dag_idle / 2))
            await Pace().finish(sweep(self._core.store, self._core.settings.limits))
            self._garbage.collect_if_grown()

    def _hang_up(self, stack_folder: Path | None) -> None:
        if stack_folder:
            # This bridge reads a copy of the settings, which only `airvane up` can renew.
            threading.Thread(target=self._have_stack_reload, args=(stack_folder,), daemon=True).start()
        else:
            self._reload()

    def _have_stack_reload(self, state_dir: Path) -> None:
        try:
            ask_for_reload(state_dir, Reload())
        except UserError as error:
            self._loop.call_soon_threadsafe(self._note_refusal, error)

    def _reload(self) -> Outcome:
        old = self._core.settings
        try:
            settings = self._load(old)
            self._core.configure(settings)
        except UserError as error:
            if self._core.settings is not old:  # A part refused them, after others had taken them.
                self._core.configure(old)
            self._note_refusal(error)
            return Outcome(error.message, is_refusal=True)
        if settings.listen != old.listen and not self._is_in_stack:
            _log.warning("A change to `listen` takes effect at the next start.")
        self._core.own.settings_are_current = True
        _log.info("The settings were reloaded.")
        return Outcome()

    def _note_refusal(self, error: UserError) -> None:
        _log.error("The settings were not reloaded, and the old ones hold: %s", error.message)
        self._core.own.settings_are_current = False


def _bound(addresses: Sequence[Address], kind: socket.SocketKind, protocol: str) -> list[socket.socket]:
    return [each for address in addresses for each in bind(address, kind, f"StatsD over {protocol}")]


def try_settings(settings: Settings) -> None:
    """Raises the `UserError` that would stop a start, such as for a missing file. Nothing is stored or sent."""
    with closing(Store(None, Clock())) as store:
        Core(store, settings)


async def run_bridge(
    settings: Settings,
    load: Callable[[Settings], Settings],
    state_dir: Path,
    addresses: Addresses,
    prepare: Callable[[Core], None],
) -> None:
    with opened_state(state_dir / "bridge", Clock(), lambda store: Core(store, settings)) as core:
        core.diagnosis.udp = addresses.udp
        prepare(core)
        await Service(core, load).run(addresses)
