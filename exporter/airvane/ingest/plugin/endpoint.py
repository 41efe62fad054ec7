"""Takes the batches of events that the plugin posts."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator

import msgspec
from aiohttp import hdrs, web

from airvane.base.clock import CLOCKS_AGREE_WITHIN, lead_of
from airvane.base.drops import Drops, Reason
from airvane.base.pacing import Pace
from airvane.ingest.plugin.access import is_trusted
from airvane.ingest.plugin.batch import BadEvent, BatchReader, NotABatch
from airvane.ingest.plugin.observations import observation_of
from airvane.ingest.publisher import Publisher
from airvane.ingest.seen import Seen
from airvane.ingest.writes import read_write
from airvane.model.account import Account
from airvane.model.event import Event
from airvane.settings import Settings
from airvane.storage.store import Store

_FLUSH_EVERY = 1000
_BAD_EVENTS_NAMED = 100
# The plugin sends a batch again if it got no answer. A still later repeat is merged like any report.
_REMEMBERED_FOR = 3600.0
_FORGET_EVERY = 10.0


class PluginEndpoint:
    def __init__(
        self, store: Store, account: Account, publisher: Publisher, flush: Callable[[], Awaitable[bool]], drops: Drops
    ) -> None:
        """`flush` waits until all that was exported is in the sinks' queue, and says whether it is on disk."""
        self._store = store
        self._clock = store.clock
        self._account = account
        self._publisher = publisher
        self._flush = flush
        self._drops = drops
        self._seen = Seen(store.database, "plugin")
        self._forget_at = 0.0
        self._turn = asyncio.Lock()

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self._reader = BatchReader(settings.deployments, settings.limits.id_characters)

    def tick(self) -> Iterator[None]:
        if self._clock.uptime >= self._forget_at:
            self._forget_at = self._clock.uptime + _FORGET_EVERY
            yield from self._seen.forget(self._clock.uptime - _REMEMBERED_FOR, in_a_flood=True)

    def routes(self) -> list[web.RouteDef]:
        return [web.post("/v1/events", self._post)]

    def receive(self, event: Event, ahead: float | None = None) -> bool:
        """`ahead` is how far the sender's clock is ahead, if it said. Returns whether the sinks had room."""
        if event not in self._seen:
            self._seen.add(event, self._clock.uptime)
            api = self._account.api(event.deployment)
            ahead = (api.ahead if api else 0.0) if ahead is None else ahead
            self._publisher.track(observation_of(event, self._clock, ahead, api.links if api else None))
        return self._publisher.export(msgspec.structs.replace(event, log=None, code_hash=None, map_length=None))

    async def _post(self, request: web.Request) -> web.Response:
        self._check_peer(request)
        self._clock.read()
        lead = lead_of(request.headers.get(hdrs.DATE, ""), self._clock.wall)
        ahead = lead if lead is None or abs(lead) > CLOCKS_AGREE_WITHIN else 0.0
        body = await read_write(request, self._settings, self._drops)
        accepted, refused, is_on_disk = 0, list[dict[str, object]](), True
        turn = await self._next_turn()
        try:
            for index, item in enumerate(self._reader.read(body)):
                if isinstance(item, BadEvent):
                    self._drops.add(item.reason, f"an event ({item.cause})")
                    if len(refused) < _BAD_EVENTS_NAMED:
                        refused.append({"index": index, "reason": item.cause})
                else:
                    is_on_disk &= self.receive(item, ahead)
                    accepted += 1
                    if accepted % _FLUSH_EVERY == 0:
                        is_on_disk &= await self._flush()
                if turn.is_over:
                    turn = await self._next_turn()
        except NotABatch as error:
            self._drops.add(Reason.MALFORMED, f"a request to {request.path}")
            raise web.HTTPBadRequest(text=f"The body is not a JSON array of events: {error}\n") from None
        self._store.save()  # What the tracker made of the events.
        if not (await self._flush() and is_on_disk):
            raise web.HTTPServiceUnavailable(
                text="The bridge alerts on these events, but cannot write its queue. Send them again.\n",
                headers={hdrs.RETRY_AFTER: "5", "Airvane-Heard": "true"},
            )
        return web.json_response({"accepted": accepted, "refused": refused})

    async def _next_turn(self) -> Pace:
        """One post works in each round of the loop, so a scrape waits no longer for many posts."""
        async with self._turn:
            await asyncio.sleep(0)
        self._clock.read()
        return Pace()

    def _check_peer(self, request: web.Request) -> None:
        settings = self._settings
        if not (settings.write_token or is_trusted(request.remote, request.headers, settings.events.trusted_networks)):
            self._drops.add(Reason.UNAUTHORIZED, f"events from {request.remote}")
            raise web.HTTPUnauthorized(
                text="Events from another machine need a token. Set write_token in airvane.yml, "
                "and send it as `Authorization: Bearer TOKEN`.\n",
                headers={hdrs.WWW_AUTHENTICATE: "Bearer"},
            )
