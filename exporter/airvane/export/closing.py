"""The one request that changes an incident: a person closes it."""

import asyncio
from collections.abc import Callable
from typing import Annotated

import msgspec
from aiohttp import web

from airvane.base.http_server import read_body
from airvane.base.printable import printable
from airvane.base.redaction import redact
from airvane.detectors.incidents import Incidents
from airvane.export.gate import Gate
from airvane.export.parameters import json_error
from airvane.settings import Settings

_MOST_BYTES = 16 * 1024
_Text = Annotated[str, msgspec.Meta(pattern=r"\S", max_length=500)]


class _Closing(msgspec.Struct, forbid_unknown_fields=True):
    alert: str
    deployment: str
    by: _Text
    reason: _Text
    dag_id: str = ""
    check: str = ""


def closing_routes(incidents: Incidents, settings: Callable[[], Settings]) -> list[web.RouteDef]:
    one_at_a_time = asyncio.Lock()  # Checking a password is slow.

    async def close(request: web.Request) -> web.Response:
        async with one_at_a_time:
            login = await Gate(settings()).admit(request)
        try:
            asked = msgspec.json.decode(await read_body(request, _MOST_BYTES), type=_Closing)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise json_error(web.HTTPBadRequest, f"The body does not name an incident to close: {error}.") from None
        reason = printable(f"It was closed by {login or asked.by}: {redact(asked.reason).rstrip('. ')}.")
        closed = incidents.close(asked.alert, asked.deployment, asked.dag_id, asked.check, reason=reason)
        return web.json_response({"closed": closed})

    return [web.post("/api/v1/incidents/close", close)]
