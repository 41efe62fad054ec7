"""Prometheus and Alertmanager behind the viewer's proxy: where they really listen, and the login that they ask for.

Neither checks a request's host name or origin, so only a login keeps another site's page out. People and programs
never need it: the proxy refuses such pages, and adds the login for everybody else.
"""

import functools
import hashlib
import json
import secrets
import socket
from collections.abc import Mapping
from dataclasses import dataclass

import aiohttp
import bcrypt
import msgspec

_USER = "airvane"
# The lowest. A password of 192 random bits needs no slow hash, and a wrong one then costs the server a millisecond.
_BCRYPT_COST = 4


class Proxy(msgspec.Struct):
    """An item of the file that the viewer reads."""

    name: str
    host: str
    port: int
    links: list[str]
    target: str
    authorization: str


@dataclass(frozen=True)
class ProxiedServer:
    # Where the proxy listens.
    host: str
    port: int
    # Where the server does, as `host:port`.
    inner: str
    # The label of its own series, which must not change with the inner port.
    instance: str


@dataclass(frozen=True)
class Proxied:
    servers: Mapping[str, ProxiedServer]
    password: str

    @property
    def basic_auth(self) -> dict[str, str]:
        return {"username": _USER, "password": self.password}

    @property
    def authorization(self) -> str:
        return aiohttp.encode_basic_auth(_USER, self.password)

    def web_config(self) -> str:
        # A random salt would change the file at every render, and each change is a reload.
        salt = f"$2b${_BCRYPT_COST:02}${hashlib.sha256(self.password.encode()).hexdigest()[:21]}."
        return json.dumps({"basic_auth_users": {_USER: bcrypt.hashpw(self.password.encode(), salt.encode()).decode()}})

    def proxies_file(self, links: Mapping[str, list[str]]) -> str:
        proxies = [
            Proxy(name, server.host, server.port, links[name], f"http://{server.inner}", self.authorization)
            for name, server in self.servers.items()
        ]
        return msgspec.json.encode(proxies, enc_hook=str).decode()


@functools.cache
def password_of_this_process() -> str:
    return secrets.token_urlsafe(24)


def inner_address(name: str) -> str:
    """A port on loopback, which stays that server's for as long as this process runs."""
    return f"127.0.0.1:{_reservation(name).getsockname()[1]}"


@functools.cache
def _reservation(_name: str) -> socket.socket:
    """Never listens. The server can bind its port too, but the kernel gives it to nobody while the server restarts."""
    held = socket.socket()
    held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    # macOS lets two sockets share a port only if one of them names no address.
    held.bind(("", 0))
    return held
