"""Checks the token and the size of the body, for every write over HTTP or gRPC."""

import hmac

from aiohttp import hdrs, web

from airvane.base.drops import Drops, Reason
from airvane.base.http_server import read_body
from airvane.settings import Settings
from airvane.settings.values import Secret


def has_token(authorization: str, token: Secret | None) -> bool:
    if token is None:
        return True
    scheme, _, given = authorization.partition(" ")
    matches = hmac.compare_digest(given.strip().encode(errors="replace"), token.reveal().encode())
    return scheme.lower() == "bearer" and matches


async def read_write(request: web.Request, settings: Settings, drops: Drops) -> bytes:
    """The inflated body. A request that is refused is counted, and raised as the response."""
    what = f"a request to {request.path}"
    if not has_token(request.headers.get(hdrs.AUTHORIZATION, ""), settings.write_token):
        drops.add(Reason.UNAUTHORIZED, what)
        raise web.HTTPUnauthorized(
            text="Send the write_token as `Authorization: Bearer TOKEN`.\n", headers={hdrs.WWW_AUTHENTICATE: "Bearer"}
        )
    limit = settings.limits.body_bytes
    try:
        return await read_body(request, limit)
    except web.HTTPRequestEntityTooLarge:
        drops.add(Reason.BODY_TOO_LARGE, what)
        raise web.HTTPRequestEntityTooLarge(limit, 0, text=f"The body is over limits.body_bytes ({limit}).\n") from None
    except web.HTTPServiceUnavailable, web.HTTPRequestTimeout:
        drops.add(Reason.BUSY, what)
        raise
    except web.HTTPBadRequest:
        drops.add(Reason.MALFORMED, what)
        raise
