"""Loopback ports for servers that tests start."""

import fcntl
import os
import random
import socket
import tempfile

# Below the range that the kernel gives to clients, so no outgoing connection takes one before its server starts.
_candidates = iter(random.SystemRandom().sample(range(10_000, 32_000), 22_000))
# A port looks free until its server has started, and while that restarts. So each is a byte of this file, locked
# for as long as the process that chose it lives.
_chosen = os.open(f"{tempfile.gettempdir()}/airvane-test-ports-{os.getuid()}", os.O_RDWR | os.O_CREAT, 0o600)


def free_port():
    """A port that is free for both TCP and UDP, and that no other worker has chosen."""
    for port in _candidates:
        with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
            try:
                fcntl.lockf(_chosen, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
                tcp.bind(("127.0.0.1", port))
                udp.bind(("127.0.0.1", port))
            except OSError:
                continue
            return port
    raise AssertionError("no free port is left")
