"""Events wait here for a thread to send them, so that no hook waits for a name server, a handshake or the bridge."""

import atexit
import collections
import contextlib
import multiprocessing.util
import os
import threading
import time
from collections.abc import Callable

from airvane_airflow import spool
from airvane_airflow.destination import BATCH, BridgeEndpoint, Event, NotStored, Rejected
from airvane_airflow.safety import log, never_raising

CAPACITY = 10_000
FLUSH_TIMEOUT = 0.8
"""The longest that a process which is ending waits for its events to be sent, in seconds."""

_POLL_EVERY = 0.2
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 10.0
_SPOOL_EVERY = 20.0
_LOOK_UP_EVERY = 60.0
_WARN_EVERY = 60.0
_FORK_TIMEOUT = 0.5


class Outbox:
    _gave_up: bool
    _is_flushing: bool
    _in_flight: list[Event]

    def __init__(self, look_up: Callable[[], BridgeEndpoint], capacity: int = CAPACITY) -> None:
        """`look_up` is called on the sending thread, which has a database session of its own."""
        self._look_up = look_up
        self._capacity = capacity
        self._destination: BridgeEndpoint | None = None
        self._start_empty()
        os.register_at_fork(before=self._let_look_up_end, after_in_child=self._start_empty)

    def put(self, event: Event) -> None:
        with self._changed:
            # The thread is not woken: on a busy machine it would take the processor from the hook for several ms.
            self._events.append(event)
            self._drop_excess()
            if not self._has_thread:
                self._start_thread()
        if (self._problem or self._dropped) and time.monotonic() > self._warned_at + _WARN_EVERY:
            self._warn()

    def flush(self) -> None:
        """Waits until all is sent, a fresh attempt has failed, or the time-out has passed. It gives up only once."""
        with self._changed:
            had_given_up = self._gave_up
            if not had_given_up:
                # An attempt that is under way may have begun before the bridge came back.
                last_attempt = self._failures + (2 if self._in_flight else 1)
                self._is_flushing = True
                self._changed.notify_all()
                self._changed.wait_for(lambda: not self._waiting or self._failures >= last_attempt, FLUSH_TIMEOUT)
                self._is_flushing = False
                self._gave_up = bool(self._waiting)
                self._spool_name = f"{time.time_ns()}-{os.getpid()}"
            unsent = [*self._not_stored, *self._in_flight, *self._events]
        if not had_given_up and (unsent or self._dropped):
            self._warn()
        if self._destination and (folder := self._destination.spool):
            with never_raising("its last events"):
                if (kept := spool.put(folder, self._spool_name, unsent)) and not had_given_up:
                    log.warning("Airvane keeps %d of them in %s, to be sent when the bridge is back", kept, folder)

    @property
    def _waiting(self) -> int:
        return len(self._not_stored) + len(self._in_flight) + len(self._events)

    def _start_empty(self) -> None:
        """A forked child has none of its parent's threads, and leaves the parent's events to the parent."""
        self._changed = threading.Condition()
        self._not_looking_up = threading.Event()
        self._not_looking_up.set()
        self._events: collections.deque[Event] = collections.deque()
        # They wait apart, so that the bridge's full disk keeps no newer event from its alerts.
        self._not_stored: collections.deque[Event] = collections.deque()
        self._in_flight = []
        self._failures = self._dropped = 0
        self._has_thread = self._is_flushing = self._gave_up = False
        self._problem = ""
        self._warned_at = self._look_up_began = self._spool_seen_at = float("-inf")

    def _drop_excess(self) -> None:
        while len(self._not_stored) + len(self._events) > self._capacity:
            (self._not_stored or self._events).popleft()
            self._dropped += 1

    def _start_thread(self) -> None:
        threading.Thread(target=self._send_for_ever, name="airvane", daemon=True).start()
        self._has_thread = True
        # DAG processors end with no hook: Airflow 3's through atexit, Airflow 2's through multiprocessing.
        atexit.register(self.flush)
        multiprocessing.util.Finalize(None, self.flush, exitpriority=0)

    def _warn(self) -> None:
        """Never on the sending thread, which a fork could catch holding a logger's lock."""
        self._warned_at = time.monotonic()
        dropped, self._dropped = self._dropped, 0
        problem = self._problem or "The bridge has not answered in time"
        log.warning("Airvane has not sent %d events, and has dropped %d. %s", self._waiting, dropped, problem)

    def _let_look_up_end(self) -> None:
        """A look-up imports modules and takes the locks of loggers and pools, which a child would inherit held."""
        self._not_looking_up.wait(max(0, self._look_up_began + _FORK_TIMEOUT - time.monotonic()))

    def _send_for_ever(self) -> None:
        pause = _FIRST_PAUSE
        while True:
            with self._changed:
                source = self._events or self._not_stored
                batch = self._in_flight = [source.popleft() for _ in range(min(BATCH, len(source)))]
            if not batch:
                self._idle()
                continue
            failure = self._send(batch)
            with self._changed:
                self._in_flight = []
                self._changed.notify_all()
                if failure is None:
                    pause, self._gave_up = _FIRST_PAUSE, False
                    self._events.extendleft(reversed(self._not_stored))
                    self._not_stored.clear()
                    continue
                is_received = isinstance(failure, NotStored)
                if is_received and source is self._events:
                    self._not_stored.extend(batch)
                else:
                    source.extendleft(reversed(batch))
                self._drop_excess()
                self._failures += 1
                self._spool_seen_at = float("-inf")
                self._pause(pause, until_new_events=is_received)
                pause = min(2 * pause, _LONGEST_PAUSE)

    def _pause(self, seconds: float, *, until_new_events: bool) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not self._is_flushing and not (until_new_events and self._events):
            self._changed.wait(_POLL_EVERY)
        self._is_flushing = False

    def _idle(self) -> None:
        destination = self._destination
        if destination and destination.spool and time.monotonic() > self._spool_seen_at + _SPOOL_EVERY:
            # They stay where they are, and whoever left them has logged why.
            with contextlib.suppress(Exception):
                if spool.send_some(destination.spool, destination):
                    return
            self._spool_seen_at = time.monotonic()
        with self._changed:
            if not self._events:
                self._changed.wait(_POLL_EVERY)

    def _send(self, batch: list[Event]) -> Exception | None:
        """Why the batch must be sent again, if it must."""
        if time.monotonic() > self._look_up_began + _LOOK_UP_EVERY:
            self._refresh_destination()
        destination = self._destination
        if destination is None:
            return LookupError()
        try:
            destination.post(batch)
        except Rejected as error:
            with self._changed:
                self._dropped += error.count
            self._problem = f"The bridge at {destination.url} refused them: {error}"
        except Exception as error:  # noqa: BLE001
            self._problem = f"The bridge at {destination.url} did not take them: {error}"
            return error
        else:
            if not self._dropped:
                self._problem = ""
        return None

    def _refresh_destination(self) -> None:
        """If this fails, the last one stands: Airflow's database may be away for a moment."""
        self._look_up_began = time.monotonic()
        self._not_looking_up.clear()
        try:
            self._destination = self._look_up()
        except Exception as error:  # noqa: BLE001
            self._problem = f"It has no destination: {error}"
        finally:
            self._not_looking_up.set()
