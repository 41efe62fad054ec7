"""What every HTTP write goes through: the token, and the limit on a body."""

import hmac
from typing import TYPE_CHECKING

from aiohttp import hdrs, web

from airvane.base.drops import Reason
from airvane.base.http_server import read_body
from airvane.settings.values import Secret

if TYPE_CHECKING:
    from airvane.bridge.core import Core


def has_token(authorization: str, token: Secret | None) -> bool:
    if token is None:
        return True
    scheme, _, given = authorization.partition(" ")
    matches = hmac.compare_digest(given.strip().encode(errors="replace"), token.reveal().encode())
    return scheme.lower() == "bearer" and matches


async def read_write(request: web.Request, core: Core) -> bytes:
    """The inflated body. A refusal is counted, and raised as the response."""
    what = f"a request to {request.path}"
    if not has_token(request.headers.get(hdrs.AUTHORIZATION, ""), core.settings.write_token):
        core.drops.add(Reason.UNAUTHORIZED, what)
        raise web.HTTPUnauthorized(
            text="Send the write_token as `Authorization: Bearer TOKEN`.\n", headers={hdrs.WWW_AUTHENTICATE: "Bearer"}
        )
    limit = core.settings.limits.body_bytes
    try:
        return await read_body(request, limit)
    except web.HTTPRequestEntityTooLarge:
        core.drops.add(Reason.BODY_TOO_LARGE, what)
        raise web.HTTPRequestEntityTooLarge(limit, 0, text=f"The body is over limits.body_bytes ({limit}).\n") from None
    except web.HTTPServiceUnavailable, web.HTTPRequestTimeout:
        core.drops.add(Reason.BUSY, what)
        raise
    except web.HTTPBadRequest:
        core.drops.add(Reason.MALFORMED, what)
        raise
