"""StatsD over TCP tells a browser from a sender by the first line, however it is cut up."""

from unittest.mock import Mock

import pytest

from airvane.ingest.statsd.tcp import Connections, LineStream

LINE = b"airflow.ti.start:1|c"


def lines_taken(sent, piece):
    taken, transport = [], Mock()
    stream = LineStream(Connections(lambda packets: taken.extend(body for body, _ in packets), lambda: 50, Mock()))
    stream.connection_made(transport)
    for start in range(0, len(sent), piece):
        if not transport.close.called:
            part = sent[start : start + piece]
            stream.get_buffer(-1)[: len(part)] = part
            stream.buffer_updated(len(part))
    return b"\n".join(taken).split(b"\n")


@pytest.mark.parametrize("piece", [1, 7, 1000])
@pytest.mark.parametrize(
    ("start", "is_taken"),
    [
        (b"POST / HTTP/1.1\r\nHost: localhost\r\n\r", False),
        (b"any.method /" + b"x" * 200 + b" HTTP/1.1\r", False),
        (b"\x16\x03\x01", False),
        (b"\x00\x03\x00", False),
        (b"", True),
        (b"not a metric", True),
        (b"airflow.GET /orders:1|c\nPOST / HTTP/1.1\r", True),
    ],
)
def test_only_a_browsers_start_ends_the_connection(start, is_taken, piece):
    assert (LINE in lines_taken(start + b"\n" + LINE + b"\n", piece)) == is_taken
