"""The side of the control socket that `airvane up` serves."""

import contextlib
import queue
import socket
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from airvane.base.control import BridgeIsReady, Channel, Closed, Connection, Outcome, Reload, socket_path
from airvane.base.errors import UserError
from airvane.stack.statsd_ports import StatsdPorts

_REQUEST: Any = Reload | BridgeIsReady
_FROM_BRIDGE: Any = Outcome | Connection | Closed
_BRIDGE_ANSWERS_WITHIN = 60


class ControlServer:
    def __init__(self) -> None:
        self.statsd = StatsdPorts()
        self._reloads: queue.SimpleQueue[tuple[Reload, Channel]] = queue.SimpleQueue()
        self._one_bridge = threading.Lock()
        self._bridge: tuple[Channel, queue.SimpleQueue[Outcome | None]] | None = None

    @contextlib.contextmanager
    def serving(self, state_dir: Path) -> Iterator[None]:
        """The caller has the folder's lock, so a socket that is there was left by a process that has ended."""
        with socket.socket(socket.AF_UNIX) as listener, contextlib.ExitStack() as stack:
            stack.callback(self.statsd.hold, None)
            try:
                with socket_path(state_dir) as path:
                    Path(path).unlink(missing_ok=True)
                    listener.bind(path)
                    Path(path).chmod(0o600)
            except OSError as error:
                raise UserError(f"cannot make a socket in {state_dir}: {error}. Choose another --state-dir.") from None
            listener.listen()
            threading.Thread(target=self._accept, args=(listener,), daemon=True).start()
            yield

    def answer_reloads(self, reload: Callable[[Reload], Outcome]) -> None:
        """One at a time, in the caller's thread."""
        while not self._reloads.empty():
            request, channel = self._reloads.get()
            with channel.socket:
                outcome = reload(request)
                with contextlib.suppress(ConnectionError):
                    channel.send(outcome)

    def reload_bridge(self) -> bool:
        """False if no bridge is there to answer. Raises a `UserError` if it refuses."""
        if not (bridge := self._bridge):
            return False
        channel, outcomes = bridge
        try:
            channel.send(Reload())
            outcome = outcomes.get(timeout=_BRIDGE_ANSWERS_WITHIN)
        except OSError, queue.Empty:
            return False
        if outcome and outcome.is_refusal:
            raise UserError(outcome.text)
        return outcome is not None

    def _accept(self, listener: socket.socket) -> None:
        with contextlib.suppress(OSError):  # It was closed.
            while True:
                threading.Thread(target=self._serve, args=(Channel(listener.accept()[0]),), daemon=True).start()

    def _serve(self, channel: Channel) -> None:
        with contextlib.suppress(OSError, msgspec.DecodeError):
            request = channel.receive(_REQUEST)
            if isinstance(request, Reload):
                self._reloads.put((request, channel))
                return
            self._serve_bridge(channel)
        channel.socket.close()

    def _serve_bridge(self, channel: Channel) -> None:
        """Until it ends, however it does."""
        outcomes = queue.SimpleQueue[Outcome | None]()
        with self._one_bridge:
            try:
                self.statsd.lend(channel)
                self._bridge = channel, outcomes
                while True:
                    message, sockets = channel.receive_with_sockets(_FROM_BRIDGE)
                    if isinstance(message, Outcome):
                        outcomes.put(message)
                    else:
                        self.statsd.note(message, sockets)
            finally:
                self._bridge = None
                outcomes.put(None)
                self.statsd.take_back()
