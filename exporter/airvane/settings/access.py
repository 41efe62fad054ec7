"""Who may use the viewer from another machine."""

import ipaddress
import re
from typing import Literal, Self

import msgspec

from airvane.settings.network import Host
from airvane.settings.values import Name, Section


class PasswordHash(str):
    """A bcrypt hash."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        # The text is not shown, since it may be the password itself.
        if not re.fullmatch(r"\$2[aby]\$(0[4-9]|1\d)\$[./A-Za-z0-9]{21}[.Oeu][./A-Za-z0-9]{31}", text.strip()):
            raise ValueError("is not a bcrypt hash. `airvane hash-password` makes one")
        return cls(text.strip())


class Peer(str):
    """An address, a network such as 10.0.0.0/8, or a host's name."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(ipaddress.ip_network(text.strip(), strict=False) if "/" in text else Host.parse(text))


class LoginProxy(Section, frozen=True):
    """A reverse proxy that logs people in, and puts their name in a header."""

    header: Name
    """The header that holds the user's name."""
    addresses: tuple[Peer, ...] = msgspec.field(name="from")
    """The proxy's addresses, networks or hosts. The header counts only from these."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]+", self.header, re.ASCII):
            raise ValueError(f"{self.header!r} is not the name of a header, such as X-Forwarded-User")
        if not self.addresses:
            raise ValueError("`from` needs the proxy's address")


class Access(Section, frozen=True, omit_defaults=True):
    users: dict[Name, PasswordHash] = {}  # noqa: RUF012 - msgspec copies it
    """Names, each with a bcrypt hash from `airvane hash-password`."""
    proxy: LoginProxy | None = None
    """A reverse proxy that logs people in."""
    trusted: tuple[Peer, ...] = ()
    """Addresses, networks or hosts that need no login, like the stack's own machine."""
    read: Literal["anyone", "login"] = "anyone"
    """With `login`, reading the viewer, Prometheus and Alertmanager needs a login too. The bridge and Grafana are not
    covered."""

    def __post_init__(self) -> None:
        if name := next((name for name in self.users if ":" in name), None):
            raise ValueError(f"a browser cannot log in as {name!r}, since the name has a colon")
        if self.read == "login" and not (self.users or self.proxy):
            raise ValueError("`read: login` needs `users` or `proxy`")
