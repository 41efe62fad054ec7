"""Both ways to read a socket give whole datagrams, and tell senders apart."""

import functools
import socket

import pytest

from airvane.ingest.statsd.datagrams import BATCH, batch_reader, one_at_a_time


@pytest.mark.parametrize("reader", [batch_reader, lambda udp: functools.partial(one_at_a_time, udp)])
@pytest.mark.parametrize(("family", "host"), [(socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")])
@pytest.mark.parametrize("longest", [255, 256, 65_000])
def test_batches(reader, family, host, longest):
    sent = [b"", b"x" * longest, *(b"line %d" % number for number in range(BATCH))]
    opened = functools.partial(socket.socket, family, socket.SOCK_DGRAM)
    with opened() as udp, opened() as even, opened() as odd:
        udp.bind((host, 0))
        udp.setblocking(False)
        read = reader(udp)
        for place, datagram in enumerate(sent):
            (odd if place % 2 else even).sendto(datagram, udp.getsockname())

        first, second, third = read(), read(), read()

    assert (len(first[0]), third) == (BATCH, ((), ()))
    assert list(first[0] + second[0]) == sent
    addresses = first[1] + second[1]
    assert addresses == addresses[:2] * (len(sent) // 2)
    assert addresses[0] != addresses[1]
