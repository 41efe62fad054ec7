"""StatsD over UDP. A thread empties the socket into a queue, so that a busy event loop or a slow disk loses nothing.

Waking for each datagram would cost more than reading it, so both the thread and the loop work in batches.
"""

import asyncio
import contextlib
import marshal
import select
import socket
import struct
import sys
import threading
import time
from collections import deque
from collections.abc import Callable

from isal import isal_zlib

from airvane.ingest.statsd.datagrams import BATCH, Packets, batch_reader

WANTED_BUFFER = 8 * 1024 * 1024  # The kernel gives what net.core.rmem_max allows.
# The usual 208 KiB buffer holds 270 datagrams, which is 9 ms of heavy traffic. A larger one allows a longer pause.
_PAUSE_A_BYTE = 0.002 / (208 * 1024)
LONGEST_PAUSE = 0.075  # The buffer that is asked for then lasts at 130,000 datagrams a second.
# How long the thread may wait for each busy one. Python's 5 ms would overflow that buffer.
_GIL_TURN_SECONDS = 0.0002
# In a flood the loop feeds for this long, and then sees to scrapes and all else.
_FEEDING_SECONDS = 0.02
# After a pause that brought this much, more is sure to come, and to ask would mean another wait for the GIL.
_HEAVY_BYTES = 1024

# Some 200,000 of Airflow's datagrams, once compressed. Past it they wait in the kernel, which counts its drops.
_QUEUE_BYTES = 4 * 1024 * 1024
# Lines cost a seventh less in one long run than in several short ones, between which the CPU's cache grows cold.
_LONGEST_WAIT = 0.2
_WORTH_FEEDING = _QUEUE_BYTES // 8
_COMPRESSED_FROM = 2 * _WORTH_FEEDING  # Only a backlog is worth the work, as when every name is new.
_MARSHAL_WITHOUT_REFERENCES = 2

_SO_MEMINFO = 55
_MEMINFO = struct.Struct("9I")


def kernel_drops(udp: socket.socket) -> int:
    """Datagrams that have found the buffer full. Only Linux tells."""
    if sys.platform != "linux":
        return 0
    drops: int = _MEMINFO.unpack(udp.getsockopt(socket.SOL_SOCKET, _SO_MEMINFO, _MEMINFO.size))[-1]
    return drops


class UdpListener:
    def __init__(
        self, udp: socket.socket, feed: Callable[[Packets], None], buffer_bytes: int, counted_drops: int = 0
    ) -> None:
        self._socket = udp
        self._read = batch_reader(udp)
        self._feed = feed
        self._loop = asyncio.get_running_loop()
        self._drops = counted_drops
        # A batch waits as one object. Thousands of small ones would lie all over memory, and be slow to reach.
        self._queue: deque[tuple[bytes, bool]] = deque()
        """Each batch, and whether it is compressed."""
        self._reading = threading.Lock()
        self._is_called = False
        self._bytes_queued = self._bytes_fed = 0  # Running totals, so that no thread undoes another's sum.
        with contextlib.suppress(OSError):  # Where Linux caps the size, macOS refuses it.
            udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, buffer_bytes)
        self._pause = min(LONGEST_PAUSE, _PAUSE_A_BYTE * udp.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF))
        sys.setswitchinterval(_GIL_TURN_SECONDS)
        self._stop, self._stopped = socket.socketpair()
        self._thread = threading.Thread(target=self._receive, name="udp", daemon=True)
        self._thread.start()

    def drain(self) -> None:
        """Feeds all that has come so far, or in a flood some 30,000 datagrams."""
        self.collect()
        fed = 0
        for _ in range(len(self._queue)):
            if (fed := fed + self._feed_batch()) > _QUEUE_BYTES:
                return

    def collect(self) -> int:
        """Moves datagrams from the socket to the queue, and gives their bytes."""
        with self._reading:
            room, before = _QUEUE_BYTES + self._bytes_fed, self._bytes_queued
            while self._bytes_queued < room and (datagrams := (batch := self._read())[0]):
                packed = marshal.dumps(batch, _MARSHAL_WITHOUT_REFERENCES)
                if is_behind := self._bytes_queued - self._bytes_fed > _COMPRESSED_FROM:
                    packed = isal_zlib.compress(packed, 1)
                self._bytes_queued += len(packed)
                self._queue.append((packed, is_behind))
                if len(datagrams) < BATCH:
                    break
            return self._bytes_queued - before

    def new_kernel_drops(self) -> int:
        drops = kernel_drops(self._socket)
        new, self._drops = (drops - self._drops) % 2**32, drops
        return new

    def close(self) -> None:
        self._stop.close()
        self._thread.join()
        for _ in range(2):  # The first may find the queue full.
            self.collect()
            while self._queue:
                self._feed_batch()
        self._stopped.close()
        self._socket.close()

    def _receive(self) -> None:
        watched = self._socket, self._stopped
        while self._stopped not in select.select(watched, (), ())[0]:
            until = time.monotonic() + _LONGEST_WAIT
            while True:
                time.sleep(self._pause)
                is_heavy = self.collect() > _HEAVY_BYTES
                left = until - time.monotonic()
                if left <= 0 or self._bytes_queued - self._bytes_fed > _WORTH_FEEDING:
                    break
                if not (is_heavy or select.select(watched, (), (), left)[0]):
                    break
            self._call_loop()

    def _call_loop(self) -> None:
        if self._queue and not self._is_called:
            self._is_called = True
            self._loop.call_soon_threadsafe(self._feed_for_a_while)

    def _feed_for_a_while(self) -> None:
        until = time.monotonic() + _FEEDING_SECONDS
        try:
            while self._queue and time.monotonic() < until:
                self._feed_batch()
        finally:
            self._is_called = False
            self._call_loop()

    def _feed_batch(self) -> int:
        """Gives its bytes, when not compressed."""
        packed, is_compressed = self._queue.popleft()
        self._bytes_fed += len(packed)
        whole = isal_zlib.decompress(packed) if is_compressed else packed
        self._feed(zip(*marshal.loads(whole), strict=True))  # noqa: S302 - written by `collect`
        return len(whole)
