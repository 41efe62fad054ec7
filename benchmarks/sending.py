"""Sends traffic at a steady rate, in a burst each millisecond."""

import socket
import time
from collections.abc import Sequence

from benchmarks.traffic import Datagram

_PASSING_SOCKETS_OPEN = 200


class TrafficSender:
    """A socket for each of Airflow's processes. A task's is closed after a while, as its process would."""

    def __init__(self, port: int) -> None:
        self._address = ("127.0.0.1", port)
        self._lasting: dict[int, socket.socket] = {}
        self._passing: dict[int, socket.socket] = {}

    def send(self, datagrams: Sequence[Datagram], rate: int) -> float:
        """Returns the rate that was reached."""
        burst = max(1, rate // 1000)
        started = time.monotonic()
        for start in range(0, len(datagrams), burst):
            if (early := started + start / rate - time.monotonic()) > 0:
                time.sleep(early)
            for number, line in datagrams[start : start + burst]:
                (self._lasting.get(number) or self._passing.get(number) or self._open(number)).send(line)
        return len(datagrams) / (time.monotonic() - started)

    def close(self) -> None:
        for each in (*self._lasting.values(), *self._passing.values()):
            each.close()

    def _open(self, number: int) -> socket.socket:
        if len(self._passing) >= _PASSING_SOCKETS_OPEN:
            self._passing.pop(next(iter(self._passing))).close()
        opened = (self._lasting if number > 0 else self._passing)[number] = socket.socket(type=socket.SOCK_DGRAM)
        opened.connect(self._address)
        return opened
