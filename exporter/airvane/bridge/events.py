"""Takes the plugin's events, and delivers all events as documents."""

import asyncio
import logging
from collections import Counter
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from aiohttp import hdrs, web

from airvane.base.drops import Dropped, Reason
from airvane.base.pacing import Pace
from airvane.bridge.part import Part
from airvane.bridge.writes import read_write
from airvane.export.events.delivery import Delivery
from airvane.export.events.once import Report
from airvane.export.events.series import series
from airvane.ingest.plugin.access import is_trusted
from airvane.ingest.plugin.batch import Intake, NotABatch, Refusal
from airvane.model.event import Event
from airvane.settings import Settings

if TYPE_CHECKING:
    from airvane.bridge.core import Core

_FLUSH_EVERY = 1000
_REFUSALS_NAMED = 100

_log = logging.getLogger(__name__)


class Events(Part):
    def __init__(self, core: Core) -> None:
        self._core = core
        self._heard: Counter[tuple[str, str]] = Counter()
        self._last_heard: Event | None = None
        self._had_room = True
        self._turn = asyncio.Lock()
        self._delivery = Delivery(core.store)
        self.derived = series(self._heard, self._delivery)

    def configure(self, settings: Settings) -> None:
        self._intake = Intake(settings.deployments, settings.limits.id_characters)
        self._has_destinations = bool(settings.events.destinations)
        self._delivery.configure(settings.events)

    def tick(self, _seconds: float) -> None:
        self._delivery.tick()

    def hear(self, event: Event) -> None:
        self._last_heard, self._had_room = event, True
        self._heard[event.kind, event.source] += 1
        # A notice is an instruction to alerting, sent before anything has happened.
        if self._has_destinations and event.kind != "notice":
            profile = self._core.dags.profile(event.deployment, event.dag_id) if event.dag_id else ""
            self._had_room = self._delivery.add(Report(event, profile))

    async def start(self, application: web.Application, stack: AsyncExitStack) -> None:
        application.router.add_post("/v1/events", self._post)
        await stack.enter_async_context(self._delivery.running())

    async def _post(self, request: web.Request) -> web.Response:
        self._check_peer(request)
        body = await read_write(request, self._core)
        accepted, refused, is_on_disk = 0, list[dict[str, object]](), True
        turn = await self._next_turn()
        try:
            for index, item in enumerate(self._intake.read(body)):
                if isinstance(item, Refusal):
                    self._core.drops.add(item.reason, f"an event ({item.cause})")
                    if len(refused) < _REFUSALS_NAMED:
                        refused.append({"index": index, "reason": item.cause})
                else:
                    is_on_disk &= self._publish(item)
                    accepted += 1
                    if accepted % _FLUSH_EVERY == 0:
                        is_on_disk &= await self._delivery.flush()
                if turn.is_over:
                    turn = await self._next_turn()
        except NotABatch as error:
            self._core.drops.add(Reason.MALFORMED, f"a request to {request.path}")
            raise web.HTTPBadRequest(text=f"The body is not a JSON array of events: {error}\n") from None
        self._core.store.save()  # What the other parts made of the events.
        # With no state folder they are delivered from memory, which is no reason for the sender to forget them.
        is_on_disk &= self._core.store.folder is not None or not self._has_destinations
        if not (await self._delivery.flush() and is_on_disk):
            raise web.HTTPServiceUnavailable(
                text="The bridge alerts on these events, but cannot write its queue. Send them again.\n",
                headers={hdrs.RETRY_AFTER: "5", "Airvane-Heard": "true"},
            )
        return web.json_response({"accepted": accepted, "refused": refused})

    async def _next_turn(self) -> Pace:
        """One post works in each round of the loop, so a scrape waits no longer for many posts."""
        async with self._turn:
            await asyncio.sleep(0)
        return Pace()

    def _check_peer(self, request: web.Request) -> None:
        settings = self._core.settings
        if not (settings.write_token or is_trusted(request.remote, request.headers, settings.events.trusted_networks)):
            self._core.drops.add(Reason.UNAUTHORIZED, f"events from {request.remote}")
            raise web.HTTPUnauthorized(
                text="Events from another machine need a token. Set write_token in airvane.yml, "
                "and send it as `Authorization: Bearer TOKEN`.\n",
                headers={hdrs.WWW_AUTHENTICATE: "Bearer"},
            )

    def _publish(self, event: Event) -> bool:
        """Whether there was room for it. One that another part cannot take is delivered all the same."""
        try:
            self._core.publish(event)
        except Dropped as refusal:
            self._core.drops.add(refusal.reason, f"the series of an event of {event.dag_id}")
        except Exception:  # noqa: BLE001 - see above
            _log.exception("An event of %r could not be turned into series.", event.dag_id)
        if self._last_heard is not event:
            self.hear(event)
        return self._had_room
