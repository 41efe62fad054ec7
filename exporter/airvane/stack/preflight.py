"""What must hold before `airvane up` starts anything."""

import contextlib
import errno
import fcntl
import os
import re
import socket
import subprocess
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from airvane.base.errors import UserError
from airvane.settings.network import Listen, host_and_port
from airvane.settings.remote_write import RemoteWrite
from airvane.stack.programs import DOWNLOAD_ADVICE, how_to_install, locate

_OLDEST_VERSIONS = {"prometheus": (2, 42), "alertmanager": (0, 25)}
_BRIDGE_KEYS = {"statsd", "bridge", "otlp_grpc"}


@contextlib.contextmanager
def sole_use_of(state_dir: Path) -> Iterator[None]:
    """The kernel drops the lock with our process, so a crash leaves none behind."""
    with contextlib.ExitStack() as stack:
        try:
            state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = stack.enter_context((state_dir / "lock").open("ab+", buffering=0))
            lock.seek(0)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            lock.truncate(0)
            lock.write(b"%d" % os.getpid())
        except BlockingIOError:
            raise UserError(
                f"Airvane is already running on {state_dir}, as process {lock.read().decode()}. "
                "Stop it, or give this one its own --state-dir and ports."
            ) from None
        except OSError as error:
            raise UserError(f"cannot keep data in {state_dir}: {error.strerror}. Choose another --state-dir.") from None
        yield


def check_ports(listen: Listen, *, grafana: bool, held: Collection[int] = ()) -> None:
    """Names every port that cannot be had, so that one edit fixes them all. Of those `held`, only the host is tried."""
    problems: dict[str, None] = {}
    for key, port in listen.ports():
        if key == "grafana" and not grafana:
            continue
        host_key = "bridge_host" if key in _BRIDGE_KEYS and listen.bridge_host else "host"
        host = getattr(listen, host_key)
        try:
            _try_binding(host, 0 if port in held else port, socket.SOCK_STREAM)
            if key == "statsd" and port not in held:
                _try_binding(host, port, socket.SOCK_DGRAM)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                problem = f"port {port} is in use (`lsof -i :{port}` shows by what). Free it, or change listen.{key}"
            elif error.errno == errno.EACCES:
                problem = f"this user may not listen on {host_and_port(host, port)}. Change listen.{key}"
            else:
                problem = f"cannot listen on {host}: {error.strerror}. Change listen.{host_key}"
            problems[f"{problem} in airvane.yml."] = None
    if problems:
        raise UserError("\n       ".join(problems))


def _try_binding(host: str, port: int, kind: socket.SocketKind) -> None:
    family, *_, address = socket.getaddrinfo(host, port, type=kind)[0]
    with socket.socket(family, kind) as probe:
        if kind == socket.SOCK_STREAM:
            # As the servers do, or connections left from the last run would count.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(address)


def recent_enough(name: str) -> Path:
    """Locates Prometheus or Alertmanager, and refuses one too old for Airvane's files."""
    program = locate(name)
    version = re.search(r"version (\d+)\.(\d+)", _version_text(program))
    major, minor = _OLDEST_VERSIONS[name]
    if version and (int(version[1]), int(version[2])) < (major, minor):
        raise UserError(
            f"{program} is {version[0]}, and Airvane needs {major}.{minor} or later. "
            f"For a newer one, {DOWNLOAD_ADVICE}. Or run the stack with `docker compose up`."
        )
    return program


def refuse_lost_tenant(stores: Iterable[RemoteWrite], prometheus: Path) -> None:
    """Debian's builds of Prometheus 2 accept `headers` and send none, so samples would land with another tenant."""
    if any(store.tenant for store in stores) and re.search(r"version 2\.\S+\+ds", _version_text(prometheus)):
        raise UserError(
            f"remote_write: {prometheus} is Debian's build of Prometheus 2, which does not send the `tenant`. "
            f"For one that does, {DOWNLOAD_ADVICE}. Or run the stack with `docker compose up`."
        )


def _version_text(program: Path) -> str:
    try:
        said = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    except OSError as error:
        raise UserError(f"cannot run {program}: {error.strerror}.\n{how_to_install()}") from None
    return said.stdout + said.stderr
