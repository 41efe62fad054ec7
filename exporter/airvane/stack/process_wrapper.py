"""Runs one program, and sees that nothing which it started outlives it or the supervisor.

Usage: process_wrapper.py GRACE_SECONDS PROGRAM [ARGUMENT...]

Standard input is a pipe from the supervisor. Its closing is the order to stop, so that even a supervisor that was
killed outright gives it. This file is run by path, and imports only the standard library, to stay small in memory.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_RUN = 127
SIGNAL_STATUS_BASE = 128


def keep(grace: float, argv: list[str]) -> int:
    """The program's exit status, as a shell gives it."""
    # Descendants that lose their parent become our children, even those that left the process group.
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    try:
        program = subprocess.Popen(
            argv,
            stdin=subprocess.DEVNULL,
            process_group=0,
            preexec_fn=lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),  # noqa: PLW1509 - there is no thread yet
        )
    except OSError as error:
        sys.stderr.write(f"cannot run {argv[0]}: {error.strerror}\n")
        return _CANNOT_RUN
    signal.signal(signal.SIGTERM, lambda *_: _signal_group(program.pid, signal.SIGTERM))
    signal.signal(signal.SIGHUP, lambda *_: _signal_group(program.pid, signal.SIGHUP))
    threading.Thread(target=_stop_when_told, args=(program.pid, grace), daemon=True).start()
    while (ended := os.wait())[0] != program.pid:
        pass
    program.returncode = os.waitstatus_to_exitcode(ended[1])
    _signal_group(program.pid, signal.SIGKILL)
    while orphans := _children():
        for orphan in orphans:
            os.kill(orphan, signal.SIGKILL)
            os.waitpid(orphan, 0)
    return program.returncode if program.returncode >= 0 else SIGNAL_STATUS_BASE - program.returncode


def _stop_when_told(group: int, grace: float) -> None:
    os.read(sys.stdin.fileno(), 1)
    _signal_group(group, signal.SIGTERM)
    time.sleep(grace)
    _signal_group(group, signal.SIGKILL)


def _signal_group(group: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _children() -> list[int]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            _state, parent, *_ = (process / "stat").read_bytes().rpartition(b")")[2].split()
            if int(parent) == os.getpid():
                found.append(int(process.name))
    return found


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


if __name__ == "__main__":
    sys.exit(keep(float(sys.argv[1]), sys.argv[2:]))
