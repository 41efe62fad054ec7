"""Starts programs, keeps their logs, restarts those that die, and stops them all on a signal."""

import contextlib
import http.client
import logging
import logging.handlers
import os
import re
import signal
import subprocess
import sys
import threading
import time
import urllib.parse
import urllib.request
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import click

from airvane.base.errors import UserError
from airvane.stack import process_wrapper

LOG_FILE_BYTES = 5 * 1024 * 1024
_OLDER_LOG_FILES = 2
_LINE_BYTES = 64 * 1024
_QUOTED_LINES = 8
_TICK_SECONDS = 0.1
_SLOW_START_SECONDS = 10
_FIRST_DELAY_SECONDS = 1
_LONGEST_DELAY_SECONDS = 30
# A child that ran this long was not failing at start, so its next restart is prompt again.
_STEADY_SECONDS = 60
_RELOADS_WITHIN_SECONDS = 90
_BUSY_ANSWER_SECONDS = 20
_RELOAD_METRIC = re.compile(r"^[a-z]+_config_last_reload_(successful|success_timestamp_seconds) (\S+)$", re.MULTILINE)
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_WITHOUT_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Child:
    name: str
    argv: Sequence[str | Path]
    # The whole environment, as for `subprocess`. None inherits ours.
    env: Mapping[str, str] | None = None
    cwd: Path | None = None
    # Answers 200 once the child has started. A child that ends before it first does so stops the whole stack.
    ready_url: str | None = None
    # Sent with every request to it, for a child that wants a login.
    ready_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    # Said once it has started.
    ready_message: str | None = None
    # Its standard output goes to the terminal as well as to its log.
    shows_output: bool = False
    # Applied to each line of its output, before that is logged or shown.
    hide_secrets: Callable[[str], str] = str
    # From SIGTERM to SIGKILL.
    grace_seconds: float = 20


class Stopped(BaseException):
    """A signal asked for the stop."""


def say(text: str) -> None:
    """A terminal that has gone must not end the paging, or cut the shutdown short."""
    with contextlib.suppress(OSError):
        click.echo(text)


class Supervisor:
    def __init__(self, log_dir: Path) -> None:
        self._log_dir = log_dir
        self._kept: dict[str, _Kept] = {}
        self._stop_asked = False

    def start(self, *children: Child) -> None:
        """Starts these together, and returns when all are ready. Raises a `UserError` if one ends first."""
        self._wait_until_ready(self._spawn(children))

    def resume(self, *children: Child) -> None:
        """Starts children that have run before, so one that ends is only restarted."""
        starting = self._spawn(children)
        for kept in starting:
            kept.has_started = True
        deadline = time.monotonic() + _RELOADS_WITHIN_SECONDS
        while (starting := [kept for kept in starting if not kept.check_ready()]) and time.monotonic() < deadline:
            self._tick()

    def stop(self, names: Collection[str]) -> None:
        stopping = [self._kept.pop(name) for name in names if name in self._kept]
        for kept in stopping:
            kept.tell_to_stop()
        for kept in stopping:
            kept.close()

    def reload(self, name: str) -> bool:
        """Has Prometheus or Alertmanager read its files again. False if it is in no state to; raises if it refuses."""
        kept = self._kept[name]
        if not (before := kept.last_reload()):
            return False
        kept.hang_up()
        deadline = time.monotonic() + _RELOADS_WITHIN_SECONDS
        while time.monotonic() < deadline:
            self._tick()
            if not (now := kept.last_reload()):
                return False
            if now["successful"] == "1" and now != before:
                return True
            if now != before:
                self._tick()  # For its log to arrive.
                raise UserError(f"{name} refused the settings:{kept.quoted_log()}")
        return False

    def also_hide(self, name: str, hide_secrets: Callable[[str], str]) -> None:
        """The old secrets stay hidden too, since a page that is under way may still fail."""
        self._kept[name].hiders.append(hide_secrets)

    def _spawn(self, children: Sequence[Child]) -> list[_Kept]:
        for child in children:
            self._kept[child.name] = _Kept(child, self._log_dir / f"{child.name}.log")
            self._kept[child.name].spawn()
        return [self._kept[child.name] for child in children]

    def _wait_until_ready(self, starting: list[_Kept]) -> None:
        slow_at = time.monotonic() + _SLOW_START_SECONDS
        while starting := [kept for kept in starting if not kept.check_ready()]:
            if time.monotonic() > slow_at:
                say(f"Still waiting for {', '.join(kept.child.name for kept in starting)} to start ...")
                slow_at += 6 * _SLOW_START_SECONDS
            self._tick()

    def watch(self, at_each_tick: Callable[[], None] = lambda: None) -> None:
        """Ends only by raising `Stopped`."""
        while True:
            self._tick()
            at_each_tick()

    def ask_to_stop(self) -> None:
        self._stop_asked = True

    def stop_children(self) -> None:
        self.stop(list(self._kept))

    def _tick(self) -> None:
        time.sleep(_TICK_SECONDS)
        if self._stop_asked:
            raise Stopped
        for kept in self._kept.values():
            kept.tend()


@contextlib.contextmanager
def supervising(log_dir: Path) -> Iterator[Supervisor]:
    """However the block ends, every child has ended before this returns. A stop signal ends the block quietly."""
    # A log can quote a receiver's secret address.
    log_dir.mkdir(mode=0o700, exist_ok=True)
    supervisor = Supervisor(log_dir)
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    handlers = {
        number: signal.signal(number, lambda *_: supervisor.ask_to_stop())
        for number in _STOP_SIGNALS
        if not (number == signal.SIGHUP and under_nohup)
    }
    try:
        yield supervisor
    except Stopped:
        say("\nStopping ...")
    finally:
        supervisor.stop_children()
        for number, handler in handlers.items():
            signal.signal(number, handler)


class _Log(logging.handlers.RotatingFileHandler):
    """On a full disk its lines are lost, and an alert says why. A traceback for each would bury the pages."""

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        pass

    def close(self) -> None:
        with contextlib.suppress(OSError):
            super().close()


class _Kept:
    """One child, through all its restarts."""

    def __init__(self, child: Child, log_path: Path) -> None:
        self.child = child
        self.hiders = [child.hide_secrets]
        self._log_path = log_path
        self._log = _Log(log_path, maxBytes=LOG_FILE_BYTES, backupCount=_OLDER_LOG_FILES, encoding="utf-8")
        self._last_lines: deque[str] = deque(maxlen=_QUOTED_LINES)
        self._readers: list[threading.Thread] = []
        self._process: subprocess.Popen[bytes] | None = None
        self.has_started = False
        self._spawned_at = 0.0
        self._restart_at = 0.0
        self._delay = _FIRST_DELAY_SECONDS

    def spawn(self) -> None:
        (output, output_end), (errors, errors_end) = os.pipe(), os.pipe()
        self._last_lines.clear()
        self._spawned_at = time.monotonic()
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", process_wrapper.__file__, str(self.child.grace_seconds), *self.child.argv],
            env=self.child.env,
            cwd=self.child.cwd,
            stdin=subprocess.PIPE,
            stdout=output_end,
            stderr=errors_end,
            # The wrapper holds these open, so if we are killed no SIGPIPE stops the child from saving its state.
            pass_fds=(output, errors),
            start_new_session=True,
        )
        os.close(output_end)
        os.close(errors_end)
        self._readers = [
            threading.Thread(target=self._read, args=(os.fdopen(pipe, "rb"), shown), daemon=True)
            for pipe, shown in ((output, self.child.shows_output), (errors, False))
        ]
        for reader in self._readers:
            reader.start()

    def check_ready(self) -> bool:
        if self.child.ready_url and self._get(self.child.ready_url) is None:
            return False
        self.has_started = True
        if self.child.ready_message:
            say(self.child.ready_message)
        return True

    def last_reload(self) -> dict[str, str]:
        """Whether it succeeded, and when one last did. Empty until the program is ready, when SIGHUP may end it."""
        ready_url = self.child.ready_url
        if not ready_url or self._get(ready_url, _BUSY_ANSWER_SECONDS) is None:
            return {}
        metrics = self._get(urllib.parse.urljoin(ready_url, "/metrics"), _BUSY_ANSWER_SECONDS)
        return dict(_RELOAD_METRIC.findall(metrics or ""))

    def hang_up(self) -> None:
        self._last_lines.clear()
        if self._process:
            self._process.send_signal(signal.SIGHUP)

    def quoted_log(self) -> str:
        return "".join(f"\n  {line}" for line in list(self._last_lines)) + f"\nSee {self._log_path}"

    def _get(self, url: str, timeout: float = 2) -> str | None:
        request = urllib.request.Request(url, headers=dict(self.child.ready_headers))  # noqa: S310
        try:
            with _WITHOUT_PROXY.open(request, timeout=timeout) as answer:
                return str(answer.read().decode())
        except OSError, http.client.HTTPException:
            return None

    def tend(self) -> None:
        now = time.monotonic()
        if self._process is None:
            if now >= self._restart_at:
                self.spawn()
        elif (status := self._process.poll()) is not None:
            self._reap()
            if not self.has_started:
                raise UserError(f"{self.child.name} could not start: it {_ending(status)}.{self.quoted_log()}")
            if now - self._spawned_at > _STEADY_SECONDS:
                self._delay = _FIRST_DELAY_SECONDS
            news = f"{self.child.name} {_ending(status)}; restarting it in {self._delay} s."
            self._record(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {news}")
            say(f"{time.strftime('%H:%M:%S')} {news} See {self._log_path}")
            self._restart_at = now + self._delay
            self._delay = min(2 * self._delay, _LONGEST_DELAY_SECONDS)

    def tell_to_stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()

    def close(self) -> None:
        self._reap()
        self._log.close()

    def _reap(self) -> None:
        self.tell_to_stop()
        if self._process:
            self._process.wait()
            self._process = None
        for reader in self._readers:
            # A paused terminal can hold a reader for ever.
            reader.join(timeout=2)

    def _read(self, pipe: IO[bytes], shown: bool) -> None:  # noqa: FBT001
        with pipe:
            while raw := pipe.readline(_LINE_BYTES):
                line = raw.decode(errors="replace").rstrip("\n")
                for hide_secrets in self.hiders:
                    line = hide_secrets(line)
                self._last_lines.append(line)
                self._record(line)
                if shown:
                    say(line)

    def _record(self, line: str) -> None:
        self._log.handle(logging.makeLogRecord({"msg": line}))


def _ending(status: int) -> str:
    number = -status if status < 0 else status - process_wrapper.SIGNAL_STATUS_BASE
    if number in set(signal.Signals):
        return f"was ended by {signal.Signals(number).name}"
    return f"exited with status {status}"
