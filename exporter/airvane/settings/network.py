"""Where the stack listens, and the addresses by which people reach it."""

import ipaddress
import re
from typing import Self

from airvane.settings.values import Port, Section, Url


class Host(str):
    """An IP address or a host's name, with no port."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        host = text.strip().removeprefix("[").removesuffix("]")
        try:
            return cls(ipaddress.ip_address(host))
        except ValueError:
            if re.fullmatch(r"(?![\d.]+$)[\w-]{1,63}(\.[\w-]{1,63})*", host, re.ASCII):
                return cls(host)
        raise ValueError(f"{text!r} is not an address or a host's name. Give no port; 0.0.0.0 means every interface")


class Listen(Section, frozen=True):
    host: Host = Host("127.0.0.1")
    """The address on which every program listens. `0.0.0.0` lets anyone read everything."""
    bridge_host: Host | None = None
    """Another address for the bridge alone, for an Airflow on another machine."""
    statsd: tuple[Port, ...] = (8125, 9125)
    """The ports for StatsD, over UDP and TCP."""
    bridge: Port = 9102
    """The port of the bridge's [HTTP API](http-api.md)."""
    otlp_grpc: Port | None = None
    """The port for OTLP over gRPC, usually 4317. It needs `airvane[grpc]`."""
    viewer: Port = 9103
    """The port of the built-in dashboards, incidents, runs and runbooks."""
    prometheus: Port = 9090
    """The port on which the viewer serves Prometheus."""
    alertmanager: Port = 9093
    """The port on which the viewer serves Alertmanager."""
    grafana: Port = 3000
    """Grafana's port."""

    def __post_init__(self) -> None:
        if not self.statsd:
            raise ValueError("statsd needs at least one port")
        keys: dict[int, str] = {}
        for key, port in self.ports():
            if port in keys:
                raise ValueError(f"{keys[port]} and {key} both have port {port}")
            keys[port] = key

    @property
    def host_of_bridge(self) -> Host:
        return self.bridge_host or self.host

    def ports(self) -> list[tuple[str, int]]:
        """Each port, with its key."""
        single = ("bridge", "otlp_grpc", "viewer", "prometheus", "alertmanager", "grafana")
        return [("statsd", port) for port in self.statsd] + [
            (key, port) for key in single if (port := getattr(self, key))
        ]


class Links(Section, frozen=True):
    """For the links in pages. One left out is localhost, on that component's port."""

    viewer: Url | None = None
    """The viewer's address, for runbooks and silences."""
    prometheus: Url | None = None
    """Prometheus's address."""
    alertmanager: Url | None = None
    """Alertmanager's address."""
    grafana: Url | None = None
    """Grafana's address. Grafana redirects every other host name to it."""
    bridge: Url | None = None
    """The name by which a browser may open the bridge. No page links to it."""


def is_loopback(host: str) -> bool:
    return host in {"localhost", "::1"} or host.startswith("127.")


def host_and_port(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def address_to_reach(host: str, port: int) -> str:
    """Where a program on this machine finds a server that listens on `host`."""
    return host_and_port({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)  # noqa: S104
