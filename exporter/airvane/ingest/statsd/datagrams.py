"""Reads a batch of datagrams. Reading is the largest cost of a line, and Linux's `recvmmsg` halves it."""

import contextlib
import ctypes
import mmap
import socket
import struct
import sys
from collections.abc import Callable, Hashable, Iterable
from typing import Any

Packets = Iterable[tuple[bytes, Hashable]]
"""Each is some lines, and where they came from."""
Batch = tuple[tuple[bytes, ...], tuple[Any, ...]]
"""Datagrams, and their addresses."""

BATCH = 64

_LARGEST_DATAGRAM = 65536
_LARGEST_SHORT = 255
# A byte for the length, then the datagram. Places a power of two apart would share a few sets of the CPU's cache.
_PLACE_BYTES = _LARGEST_DATAGRAM + 320
_ADDRESS_BYTES = 28  # A sockaddr_in6.
_IOVEC = struct.Struct("PN")
_MMSGHDR = struct.Struct("PIPNPNi0PI0P")
_LENGTH_AT = struct.calcsize("PIPNPNi0P")
_SHORTS = struct.Struct(f"{_LARGEST_SHORT + 1}p{_PLACE_BYTES - _LARGEST_SHORT - 1}x" * BATCH)
_ADDRESSES = struct.Struct(f"{_ADDRESS_BYTES}s" * BATCH)


def batch_reader(udp: socket.socket) -> Callable[[], Batch]:
    """Each call gives up to BATCH of the datagrams that wait at that non-blocking socket."""
    return _ManyAtOnce(udp).read if sys.platform == "linux" else lambda: one_at_a_time(udp)


def one_at_a_time(udp: socket.socket) -> Batch:
    packets: list[tuple[bytes, Any]] = []
    with contextlib.suppress(BlockingIOError):
        while len(packets) < BATCH:
            packets.append(udp.recvfrom(_LARGEST_DATAGRAM))
    return tuple(datagram for datagram, _ in packets), tuple(address for _, address in packets)


class _ManyAtOnce:
    def __init__(self, udp: socket.socket) -> None:
        self._socket = udp
        # The call never blocks, so it keeps the GIL: to get that back could take longer than the buffer lasts.
        self._recvmmsg = ctypes.PyDLL(None).recvmmsg
        # Only the pages that a datagram reaches take memory.
        self._data = mmap.mmap(-1, BATCH * _PLACE_BYTES)
        self._addresses = ctypes.create_string_buffer(BATCH * _ADDRESS_BYTES)
        first = ctypes.addressof(ctypes.c_char.from_buffer(self._data)) + 1
        self._vectors = _c_array([_IOVEC.pack(first + n * _PLACE_BYTES, _LARGEST_DATAGRAM) for n in range(BATCH)])
        self._headers = _c_array([self._header(place) for place in range(BATCH)])
        self._lengths = memoryview(self._headers).cast("B").cast("I")[_LENGTH_AT // 4 :: _MMSGHDR.size // 4]

    def _header(self, place: int) -> bytes:
        address = ctypes.addressof(self._addresses) + place * _ADDRESS_BYTES
        return _MMSGHDR.pack(
            address, _ADDRESS_BYTES, ctypes.addressof(self._vectors) + place * _IOVEC.size, 1, 0, 0, 0, 0
        )

    def read(self) -> Batch:
        count = max(0, self._recvmmsg(self._socket.fileno(), self._headers, BATCH, 0, None))
        data, lengths = self._data, self._lengths[:count].tolist()
        try:
            # With its length before it, each is a Pascal string, and `struct` cuts them all out in one call.
            data[: count * _PLACE_BYTES : _PLACE_BYTES] = bytes(lengths)
            datagrams = _SHORTS.unpack_from(data)[:count]
        except ValueError:  # One is not short.
            starts = range(1, count * _PLACE_BYTES, _PLACE_BYTES)
            datagrams = tuple([data[start : start + length] for start, length in zip(starts, lengths, strict=True)])
        return datagrams, _ADDRESSES.unpack_from(self._addresses)[:count]


def _c_array(items: list[bytes]) -> ctypes.Array[ctypes.c_char]:
    joined = b"".join(items)
    return ctypes.create_string_buffer(joined, len(joined))
