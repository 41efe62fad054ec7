"""Listening sockets, from addresses as users type them."""

import socket
from typing import NamedTuple, Self

from airvane.base.errors import UserError

_HIGHEST_PORT = 65535


class Address(NamedTuple):
    host: str
    """Empty for every interface."""
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        host, colon, port = text.rpartition(":")
        if not colon or not port.isdecimal() or int(port) > _HIGHEST_PORT:
            raise ValueError(f"{text!r} is not an address such as 127.0.0.1:8125, [::1]:8125 or :8125")
        return cls(host.strip("[]"), int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def bind(address: Address, kind: socket.SocketKind, purpose: str, *, shared: bool = False) -> list[socket.socket]:
    """A non-blocking socket for each IP version that the address has on this machine.

    A `shared` one may have the port of another that is shared.
    """
    bound = []
    try:
        found = socket.getaddrinfo(address.host or None, address.port, type=kind, flags=socket.AI_PASSIVE)
        for family, _, _, _, where in dict.fromkeys(found):
            if family == socket.AF_INET6 and len(found) > 1 and not _has_ipv6():
                continue
            listener = socket.socket(family, kind)
            bound.append(listener)
            if family == socket.AF_INET6:
                listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, len(found) > 1)
            if kind == socket.SOCK_STREAM:  # On UDP this option would let two bridges share one port's datagrams.
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            if shared:
                share_port(listener)
            listener.bind(where)
            if kind == socket.SOCK_STREAM:
                listener.listen(socket.SOMAXCONN)
            listener.setblocking(False)  # noqa: FBT003
    except OSError as error:
        for listener in bound:
            listener.close()
        raise UserError(f"cannot listen for {purpose} on {address}: {error.strerror}") from None
    return bound


def share_port(listener: socket.socket, *, shared: bool = True) -> None:
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, shared)


def _has_ipv6() -> bool:
    """Containers often have it switched off."""
    try:
        with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as probe:
            probe.bind(("::1", 0))
    except OSError:
        return False
    return True
