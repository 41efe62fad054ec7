"""OTLP metrics, over HTTP and gRPC. Protobuf is large, so nothing that needs it is imported before a first request."""

import asyncio
import importlib
import importlib.util
import logging
from collections.abc import Awaitable, Callable, Generator, Iterator
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from aiohttp import web

from airvane.base.drops import Dropped, Reason
from airvane.base.errors import UserError
from airvane.base.families import Derived, Family, Kind
from airvane.base.pacing import Pace, one_turn
from airvane.base.sockets import Address
from airvane.bridge.part import Part
from airvane.bridge.writes import has_token, read_write
from airvane.ingest.otlp.totals import FORGET_EVERY, STORED, Totals
from airvane.settings import Settings

if TYPE_CHECKING:
    from airvane.bridge.core import Core
    from airvane.ingest.otlp.receiver import OtlpReceiver

POINTS = Family("airvane_otlp_points_total", Kind.COUNTER, "OTLP data points read.")
STREAMS = Family("airvane_otlp_streams", Kind.GAUGE, "OTLP streams and processes whose last totals are remembered.")

_log = logging.getLogger(__name__)
_WHAT = "an OTLP request"


class Otlp(Part):
    stored = STORED

    def __init__(self, core: Core) -> None:
        self.grpc_host: str | None = None
        """In place of the settings' host."""
        self._core = core
        self._totals = Totals(core.store)
        self._stream: OtlpReceiver | None = None
        self._forget_at = core.clock.uptime + FORGET_EVERY
        self._forgetting: Iterator[None] = iter(())
        self.derived = [
            Derived(POINTS, lambda: [("", self._stream.points if self._stream else 0)]),
            Derived(STREAMS, lambda: [("", len(self._totals))]),
        ]

    def configure(self, settings: Settings) -> None:
        if self._stream:
            self._stream.configure(settings)

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        if self._core.clock.uptime >= self._forget_at:
            self._forget_at = self._core.clock.uptime + FORGET_EVERY
            self._forgetting = self._stream.forget_finished() if self._stream else self._totals.forget_finished()
        one_turn(self._forgetting)

    async def start(self, application: web.Application, stack: AsyncExitStack) -> None:
        application.router.add_post("/v1/metrics", self._over_http)
        settings = self._core.settings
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
        from airvane.ingest.otlp.receiver import OtlpReceiver
        from airvane.ingest.otlp.requests import Malformed, read_request, response

        core = self._core
        if self._stream is None:
            self._stream = OtlpReceiver(core.store, core.writer, core.ids, core.custom, core.components, core.drops)
            self._stream.configure(core.settings)
        try:
            exports, as_json = yield from read_request(body, core.settings.limits.body_bytes, self._stream.settled)
        except (Malformed, Dropped) as error:
            core.drops.add(error.reason if isinstance(error, Dropped) else Reason.MALFORMED, _WHAT)
            raise
        refused = yield from self._stream.feed(exports)
        why = "; ".join(f"{count} because {reason.value}" for reason, count in refused.items())
        return response(refused.total(), f"Airvane refused points: {why}.", as_json=as_json), as_json

    async def _over_http(self, request: web.Request) -> web.Response:
        body = await read_write(request, self._core)
        if self._stream is None:
            await asyncio.to_thread(importlib.import_module, "airvane.ingest.otlp.requests")
        from airvane.ingest.otlp.requests import Malformed

        try:
            answer, as_json = await Pace().finish(self.receive(body))
        except Malformed as error:
            raise web.HTTPBadRequest(text=f"{error}\n") from None
        except Dropped:
            limit = self._core.settings.limits.body_bytes
            text = f"The body has more parts than limits.body_bytes ({limit}) leaves room for.\n"
            raise web.HTTPRequestEntityTooLarge(limit, len(body), text=text) from None
        return web.Response(body=answer, content_type="application/json" if as_json else "application/x-protobuf")

    async def _over_grpc(self, authorization: str, read: Callable[[], Awaitable[bytes | None]]) -> bytes:
        settings, reason = self._core.settings, Reason.UNAUTHORIZED
        if has_token(authorization, settings.write_token):
            try:
                body, reason = await read(), Reason.BODY_TOO_LARGE
            except TimeoutError:
                body, reason = None, Reason.BUSY
            if body is not None and len(body) <= settings.limits.body_bytes:
                return (await Pace().finish(self.receive(body)))[0]
        self._core.drops.add(reason, _WHAT)
        raise Dropped(reason)
