"""The Unix socket in the state folder, by which `airvane reload` and the bridge talk to a running `airvane up`."""

import contextlib
import socket
import struct
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import msgspec

from airvane.base.errors import UserError

_NAME = "control.sock"
# The system's limit on a socket's path, which is lowest on macOS.
_LONGEST_PATH_BYTES = 103
_LENGTH = struct.Struct("!I")
_MOST_SOCKETS = 253


class Reload(msgspec.Struct, tag=True):
    """From `airvane reload`. With no fields, from `airvane up` to the bridge."""

    config_path: bytes | None = None
    environ: dict[bytes, bytes] = {}


class Outcome(msgspec.Struct, tag=True):
    text: str = ""
    is_refusal: bool = False


class BridgeIsReady(msgspec.Struct, tag=True):
    """Answered by `StatsdSockets`, each `Connection`, each batch of the datagrams that have waited, and None."""


class StatsdSockets(msgspec.Struct):
    # For each UDP socket, the drops that an earlier bridge has counted.
    counted_drops: list[int]
    connections: int


class Connection(msgspec.Struct, tag=True):
    """Of StatsD over TCP. A bridge sends it with the socket at first, and with the start of a line when it stops."""

    key: int
    unfinished: bytes = b""


class Closed(msgspec.Struct, tag=True):
    key: int


class Channel:
    """Whole messages, in order. Raises `ConnectionError` once the other end has gone."""

    def __init__(self, connected: socket.socket) -> None:
        self.socket = connected

    @classmethod
    def to_stack(cls, state_dir: Path) -> Self:
        connected = socket.socket(socket.AF_UNIX)
        try:
            with socket_path(state_dir) as path:
                connected.connect(path)
        except FileNotFoundError, NotADirectoryError, ConnectionRefusedError:
            connected.close()
            raise UserError(
                f"no `airvane up` is running on {state_dir}.\n"
                "  If it has another state folder, name that with --state-dir.\n"
                "  Under Compose, `docker compose up --detach` applies airvane.yml.\n"
                "  A bridge that runs alone reads it again at SIGHUP."
            ) from None
        except OSError as error:
            connected.close()
            raise UserError(
                f"cannot reach `airvane up` at {state_dir / _NAME}: {error.strerror}. Run this as the same user."
            ) from None
        return cls(connected)

    def send(self, message: object, sockets: Sequence[socket.socket] = ()) -> None:
        body = msgspec.msgpack.encode(message)
        socket.send_fds(self.socket, [_LENGTH.pack(len(body))], [each.fileno() for each in sockets])
        self.socket.sendall(body)

    def receive[Wanted](self, kind: type[Wanted]) -> Wanted:
        return self.receive_with_sockets(kind)[0]

    def receive_with_sockets[Wanted](self, kind: type[Wanted]) -> tuple[Wanted, list[socket.socket]]:
        head, descriptors, _, _ = socket.recv_fds(self.socket, _LENGTH.size, _MOST_SOCKETS)
        (length,) = _LENGTH.unpack(self._filled(head, _LENGTH.size))
        message = msgspec.msgpack.decode(self._filled(b"", length), type=kind)
        return message, [socket.socket(fileno=each) for each in descriptors]

    def _filled(self, data: bytes, length: int) -> bytes:
        while len(data) < length:
            if not (more := self.socket.recv(length - len(data))):
                raise ConnectionResetError
            data += more
        return data


def ask_for_reload(state_dir: Path, request: Reload) -> str:
    """What the stack did. Raises a `UserError` with the cause if it refused."""
    channel = Channel.to_stack(state_dir)
    with channel.socket:
        try:
            channel.send(request)
            outcome = channel.receive(Outcome)
        except ConnectionError:
            raise UserError("`airvane up` stopped before the reload was done.") from None
    if outcome.is_refusal:
        raise UserError(outcome.text)
    return outcome.text


@contextlib.contextmanager
def socket_path(state_dir: Path) -> Iterator[str]:
    """A path to bind or connect to. A deep folder is reached by a link."""
    if len(bytes(state_dir / _NAME)) <= _LONGEST_PATH_BYTES:
        yield str(state_dir / _NAME)
        return
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder) / "state"
        link.symlink_to(state_dir.absolute())
        yield str(link / _NAME)
