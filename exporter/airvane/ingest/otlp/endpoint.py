"""OTLP metrics, over HTTP and gRPC. Protobuf is large, so nothing that needs it is imported before a first request."""

import asyncio
import importlib
import importlib.util
import logging
from collections.abc import Awaitable, Callable, Generator, Iterator
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from aiohttp import web

from airvane.base.drops import Dropped, Drops, Reason
from airvane.base.errors import UserError
from airvane.base.families import Derived, Family, Kind
from airvane.base.pacing import Pace, one_turn
from airvane.base.sockets import Address
from airvane.ingest.otlp.totals import FORGET_EVERY, STORED, StreamTotals
from airvane.ingest.writes import has_token, read_write
from airvane.settings import Settings
from airvane.storage.store import Store

if TYPE_CHECKING:
    from airvane.ingest.otlp.receiver import OtlpReceiver

POINTS = Family("airvane_otlp_points_total", Kind.COUNTER, "OTLP data points read.")
STREAMS = Family("airvane_otlp_streams", Kind.GAUGE, "OTLP streams and processes whose last totals are remembered.")

_log = logging.getLogger(__name__)
_WHAT = "an OTLP request"


class OtlpEndpoint:
    stored = STORED

    def __init__(self, store: Store, drops: Drops, make_receiver: Callable[[], OtlpReceiver]) -> None:
        self.grpc_host: str | None = None
        """In place of the settings' host."""
        self._clock = store.clock
        self._drops = drops
        self._make_receiver = make_receiver
        self._totals = StreamTotals(store)
        self._receiver: OtlpReceiver | None = None
        self._forget_at = self._clock.uptime + FORGET_EVERY
        self._forgetting: Iterator[None] = iter(())
        self.derived = [
            Derived(POINTS, lambda: [("", self._receiver.points if self._receiver else 0)]),
            Derived(STREAMS, lambda: [("", len(self._totals))]),
        ]

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        if self._receiver:
            self._receiver.configure(settings)

    def tick(self) -> None:
        if self._clock.uptime >= self._forget_at:
            self._forget_at = self._clock.uptime + FORGET_EVERY
            self._forgetting = self._receiver.forget_finished() if self._receiver else self._totals.forget_finished()
        one_turn(self._forgetting)

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/v1/metrics", self._over_http)]

    async def serve_grpc(self, stack: AsyncExitStack) -> None:
        settings = self._settings
        if settings.listen.otlp_grpc is None:
            return
        if importlib.util.find_spec("grpc") is None:
            raise UserError("listen.otlp_grpc needs the grpc extra. Install it: pip install 'airvane[grpc]'")
        from airvane.ingest.otlp.grpc_server import serve

        host = settings.listen.host_of_bridge if self.grpc_host is None else self.grpc_host
        address = Address(host, settings.listen.otlp_grpc)
        await serve(address, settings.limits.body_bytes, self._over_grpc, stack)
        _log.info("OTLP over gRPC: %s.", address)

    def receive(self, body: bytes) -> Generator[None, None, tuple[bytes, bool]]:
        """Yields often. Returns the answer, and whether it is JSON. Raises Malformed or Dropped."""
        from airvane.ingest.otlp.requests import Malformed, read_request, response

        if self._receiver is None:
            self._receiver = self._make_receiver()
            self._receiver.configure(self._settings)
        try:
            exports, as_json = yield from read_request(body, self._settings.limits.body_bytes, self._receiver.settled)
        except (Malformed, Dropped) as error:
            self._drops.add(error.reason if isinstance(error, Dropped) else Reason.MALFORMED, _WHAT)
            raise
        dropped = yield from self._receiver.feed(exports)
        why = "; ".join(f"{count} because {reason.value}" for reason, count in dropped.items())
        return response(dropped.total(), f"Airvane dropped points: {why}.", as_json=as_json), as_json

    async def _over_http(self, request: web.Request) -> web.Response:
        body = await read_write(request, self._settings, self._drops)
        if self._receiver is None:
            await asyncio.to_thread(importlib.import_module, "airvane.ingest.otlp.requests")
        from airvane.ingest.otlp.requests import Malformed

        try:
            answer, as_json = await Pace().finish(self.receive(body))
        except Malformed as error:
            raise web.HTTPBadRequest(text=f"{error}\n") from None
        except Dropped:
            limit = self._settings.limits.body_bytes
            text = f"The body has more parts than limits.body_bytes ({limit}) leaves room for.\n"
            raise web.HTTPRequestEntityTooLarge(limit, len(body), text=text) from None
        return web.Response(body=answer, content_type="application/json" if as_json else "application/x-protobuf")

    async def _over_grpc(self, authorization: str, read: Callable[[], Awaitable[bytes | None]]) -> bytes:
        settings, reason = self._settings, Reason.UNAUTHORIZED
        if has_token(authorization, settings.write_token):
            try:
                body, reason = await read(), Reason.BODY_TOO_LARGE
            except TimeoutError:
                body, reason = None, Reason.BUSY
            if body is not None and len(body) <= settings.limits.body_bytes:
                return (await Pace().finish(self.receive(body)))[0]
        self._drops.add(reason, _WHAT)
        raise Dropped(reason)
