"""The least that any bridge in Python must do: receive each datagram, and discard it."""

import socket
import sys
import time

from airvane.ingest.statsd.datagrams import BATCH, batch_reader
from airvane.ingest.statsd.udp import LONGEST_PAUSE, WANTED_BUFFER


def main(port: int) -> None:
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, WANTED_BUFFER)
    udp.bind(("127.0.0.1", port))
    udp.setblocking(False)  # noqa: FBT003
    read = batch_reader(udp)
    while True:
        if len(read()[0]) < BATCH:
            time.sleep(LONGEST_PAUSE)


if __name__ == "__main__":
    main(int(sys.argv[1]))
