"""Who may post events when no token is set."""

import ipaddress
from collections.abc import Iterable, Mapping

# A proxy or a web page on this machine speaks for someone else.
_RELAYED = ("Forwarded", "X-Forwarded-For", "X-Real-IP", "Origin")


def is_trusted(peer: str | None, headers: Mapping[str, str], networks: Iterable[str]) -> bool:
    if not peer or any(header in headers for header in _RELAYED):
        return False
    address = ipaddress.ip_address(peer)
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or any(address in ipaddress.ip_network(network) for network in networks)
