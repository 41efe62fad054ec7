"""Tells who a request comes from, and refuses one that needs a login and has none."""

import asyncio
import base64
import hashlib
import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

import aiohttp
from aiohttp import hdrs, web

from airvane.base.cross_site import is_nobodys
from airvane.settings import Settings
from airvane.settings.network import is_loopback

type _Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_FORWARDED = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP", "Via")
MOST_PASSWORD_BYTES = 72
"""bcrypt reads no more."""


class Gate:
    def __init__(self, settings: Settings) -> None:
        self.access = settings.access
        # The stack's own programs call each other by these.
        self._own_hosts = {settings.listen.host.lower(), settings.listen.host_of_bridge.lower()}
        # A browser sends the password with each request, and bcrypt is slow on purpose.
        self._accepted: set[bytes] = set()
        self._checking = asyncio.Lock()

    async def admit(self, request: web.Request) -> str | None:
        """The name of whoever is logged in, or None for one who needs no login. Raises 401 or 403 for any other."""
        if (name := await self.user(request)) or await self.is_local(request):
            return name
        if self.access.users:
            challenge = {hdrs.WWW_AUTHENTICATE: 'Basic realm="Airvane", charset="UTF-8"'}
            raise web.HTTPUnauthorized(text="This needs a login.\n", headers=challenge)
        advice = "Go through the proxy that logs you in" if self.access.proxy else "Add `access` to airvane.yml"
        raise web.HTTPForbidden(text=f"From another machine, this needs a login. {advice}: see docs/security.md.\n")

    async def user(self, request: web.Request) -> str | None:
        proxy = self.access.proxy
        if proxy and (name := request.headers.get(proxy.header)) and await _is_among(request, proxy.addresses):
            return name
        if self.access.users and (header := request.headers.get(hdrs.AUTHORIZATION)):
            return await self._by_password(header)
        return None

    async def is_local(self, request: web.Request) -> bool:
        return not _is_relayed(request, self._own_hosts) and await self.has_trusted_peer(request)

    async def has_trusted_peer(self, request: web.Request) -> bool:
        """That peer may be a proxy, which speaks for someone else."""
        peer = _address(request.remote)
        own = request.transport and _address(request.transport.get_extra_info("sockname")[0])
        return bool(peer and (peer.is_loopback or peer == own)) or await _is_among(request, self.access.trusted)

    async def _by_password(self, header: str) -> str | None:
        import bcrypt  # A bridge where nobody logs in spares the memory.

        scheme, _, encoded = header.partition(" ")
        try:
            login = base64.b64decode(encoded, validate=True)
            name, _, password = login.decode().partition(":")
        except ValueError:
            return None
        if scheme.lower() != "basic" or len(password.encode()) > MOST_PASSWORD_BYTES:
            return None
        users, digest = self.access.users, hashlib.sha256(login).digest()
        if digest not in self._accepted:
            # One at a time, so that guesses cannot take every core. An unknown name takes as long as a known one.
            async with self._checking:
                hashed = users.get(name) or next(iter(users.values()))
                if not (await asyncio.to_thread(bcrypt.checkpw, password.encode(), hashed.encode()) and name in users):
                    return None
            self._accepted.add(digest)
        return name


def _is_relayed(request: web.Request, own_hosts: set[str]) -> bool:
    """A reverse proxy on this machine makes everybody seem to be here. Each of these gives one away."""
    if any(header in request.headers for header in _FORWARDED) or request.version < aiohttp.HttpVersion11:
        return True
    peer = _address(request.remote)
    try:
        urls = filter(None, (f"//{request.host}", request.headers.get(hdrs.ORIGIN)))
        hosts = {urlsplit(url).hostname or "" for url in urls} - own_hosts
    except ValueError:
        return True
    if peer and peer.is_loopback:
        return not all(map(is_loopback, hosts))
    # Under Compose, a proxy on this machine is a trusted peer too. It is reached by a name with a domain.
    return not all(map(is_nobodys, hosts))


async def _is_among(request: web.Request, peers: Iterable[str]) -> bool:
    if not (address := _address(request.remote)):
        return False
    names = []
    for peer in peers:
        try:
            if address in ipaddress.ip_network(peer):
                return True
        except ValueError:
            names.append(peer)
    for name in names:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(name, None)
        except OSError:
            continue
        if any(_address(str(each[4][0])) == address for each in found):
            return True
    return False


def _address(text: str | None) -> _Address | None:
    if not text:
        return None
    address = ipaddress.ip_address(text)
    return getattr(address, "ipv4_mapped", None) or address
