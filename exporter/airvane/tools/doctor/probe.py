"""Whether a datagram that is sent as Airflow would send it reaches the bridge."""

import asyncio
import enum
import socket

from airvane.clients.bridge import BridgeClient
from airvane.model.diagnosis import PATH, PROBE, Report

_TRIES = 4
_PAUSE = 0.15


class ProbeResult(enum.Enum):
    ARRIVED = enum.auto()
    NO_SUCH_HOST = enum.auto()
    REFUSED = enum.auto()
    VANISHED = enum.auto()


async def probe(bridge: BridgeClient, host: str, port: int, *, ipv6: bool) -> ProbeResult:
    try:
        # The first address of one family, as the statsd package takes it.
        family = socket.AF_INET6 if ipv6 else socket.AF_INET
        address = (await asyncio.to_thread(socket.getaddrinfo, host, port, family, socket.SOCK_DGRAM))[0][4]
    except OSError, UnicodeError:
        return ProbeResult.NO_SUCH_HOST
    before = (await bridge.get(PATH, Report, brief="1")).probed_at
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as udp:
            udp.connect(address)
            for _ in range(_TRIES):
                udp.send(PROBE)  # It raises if the one before was refused.
                await asyncio.sleep(_PAUSE)
                if (await bridge.get(PATH, Report, brief="1")).probed_at > before:
                    return ProbeResult.ARRIVED
    except ConnectionRefusedError:
        return ProbeResult.REFUSED
    except OSError:
        return ProbeResult.VANISHED
    return ProbeResult.VANISHED
