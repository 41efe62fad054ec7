"""Adds to the viewer all that needs Alertmanager, and the work that goes on between requests."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from airvane.base.throttle import LogThrottle
from airvane.clients.bridge import BridgeClient
from airvane.clients.prometheus import Prometheus, QueryFailed
from airvane.clients.server import NoAnswer
from airvane.export.gate import Gate
from airvane.viewer import series
from airvane.viewer.actions import Actions
from airvane.viewer.follow_up import follow_up
from airvane.viewer.incident_pages import IncidentPages
from airvane.viewer.watch import AlertWatch
from airvane.viewer.wording import find_wording

_READ_EVERY = 5
_PRUNE_EVERY = 3600

_log = logging.getLogger(__name__)


def on_call_routes(watch: AlertWatch, gate: Gate, bridge: BridgeClient, prometheus: Prometheus) -> list[web.RouteDef]:
    async def metrics(_: web.Request) -> web.Response:
        return web.Response(body=series.exposition(watch), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    actions = Actions(watch, gate, bridge, prometheus)
    return [*IncidentPages(watch, actions).routes(), *actions.routes(), web.get("/metrics", metrics)]


@contextlib.asynccontextmanager
async def watching(watch: AlertWatch, prometheus: Prometheus, history: float) -> AsyncIterator[None]:
    async def forever() -> None:
        throttle, prune_at = LogThrottle(), time.monotonic() + _PRUNE_EVERY
        while True:
            try:
                await watch.refresh()
                with contextlib.suppress(NoAnswer, QueryFailed):  # Its own alert tells of that.
                    await find_wording(watch, prometheus)
                if not watch.trouble:
                    await follow_up(watch, time.time())
            except NoAnswer as error:
                if throttle.allows(NoAnswer):
                    _log.warning("Alertmanager could not be told what follows a silence: %s", error)
            except Exception:  # noqa: BLE001 - the next reading may work
                if throttle.allows():
                    _log.exception("Following Alertmanager failed.")
            if time.monotonic() >= prune_at:
                prune_at += _PRUNE_EVERY
                watch.log.prune(time.time() - history)
            await asyncio.sleep(_READ_EVERY)

    task = asyncio.create_task(forever())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
