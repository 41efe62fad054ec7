"""What a bridge with a fleet's series needs: memory, and the time for a scrape, a reload, a start and a migration."""

import signal
import socket
import sqlite3
import statistics
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from airvane.__main__ import main as airvane
from airvane.bridge.garbage import FullCollections
from airvane.storage.expiry import sweep
from benchmarks.subjects import AIRVANE, Subject, running
from benchmarks.tables import table
from benchmarks.traffic import Datagram, Traffic
from benchmarks.waits import TRIES
from tests.storage.stored_state import FOLDER
from tests.support.core import SimulatedBridge

_STEADY_LINES = 200_000
_YEARS = 2 * 365 * 86400
_AS_FORMAT_1 = """
DELETE FROM main.records WHERE topic != 'dags';
UPDATE main.records AS new SET json = (
    SELECT CAST(json_set(CAST(json AS TEXT), '$.dag_id', json_extract(CAST(new.json AS TEXT), '$.dag_id')) AS BLOB)
    FROM old.records WHERE topic = 'dags' AND key LIKE '%"orders"');
PRAGMA main.user_version = 1;
"""


def _usual_time(*words: str) -> float:
    """Of a command, in milliseconds."""

    def once() -> float:
        started = time.monotonic()
        done = subprocess.run([sys.executable, "-m", "airvane", *words], check=False, capture_output=True, text=True)
        if not done.stdout:
            raise click.ClickException(done.stderr)
        return (time.monotonic() - started) * 1000

    return statistics.median(once() for _ in range(TRIES))


def _slowest_help() -> tuple[str, float]:
    commands = [(), *((name,) for name in airvane.list_commands(click.Context(airvane)))]
    took, words = max((_usual_time(*words, "--help"), words) for words in commands)
    return f"The slowest help, `{' '.join(('airvane', *words))} --help`, ms", took


def _usual_cpu(bridge: Subject, ask: Callable[[], object]) -> float:
    """Milliseconds."""

    def once() -> float:
        before = bridge.cpu_seconds()
        ask()
        bridge.wait_until_idle()
        return (bridge.cpu_seconds() - before) * 1000

    return statistics.median(once() for _ in range(TRIES))


def _through_tcp(bridge: Subject, traffic: Traffic) -> Iterator[tuple[str, float]]:
    with socket.create_connection(("127.0.0.1", bridge.statsd_port)) as stream:

        def cpu_a_line(datagrams: list[Datagram]) -> float:
            before = bridge.cpu_seconds()
            stream.sendall(b"".join(line + b"\n" for _, line in datagrams))
            bridge.wait_until_idle()
            return (bridge.cpu_seconds() - before) / len(datagrams) * 1e6

        yield "A new name over TCP, µs of CPU", cpu_a_line(list(traffic.census()))
        yield "A line over TCP, µs of CPU", cpu_a_line(list(traffic.steady(_STEADY_LINES)))


def _as_format_1(folder: Path) -> None:
    """The series stay, and each DAG gets a copy of a record that the first release wrote."""
    with TemporaryDirectory() as old, tarfile.open(FOLDER / "format-1.tar.xz") as archive:
        archive.extract("ledger.sqlite", old, filter="data")
        with closing(sqlite3.connect(folder / "ledger.sqlite")) as database:
            database.execute("ATTACH ? AS old", (f"{old}/ledger.sqlite",))
            database.executescript(_AS_FORMAT_1)


def _running_bridge(dags: int, seed: int) -> Iterator[tuple[str, float]]:
    traffic = Traffic("preset", dags, seed)
    with TemporaryDirectory() as state_dir, running(AIRVANE) as bridge:
        folder = Path(state_dir, "bridge")
        bridge.crash_and_restart(f"--state-dir={state_dir}")
        yield from _through_tcp(bridge, traffic)
        for tier in ("fast", "bulk"):
            yield f"A {tier} scrape, ms of CPU", _usual_cpu(bridge, partial(bridge.fetch, packed=True, tier=tier))
        yield "A reload, ms of CPU", _usual_cpu(bridge, partial(bridge.process.send_signal, signal.SIGHUP))
        yield "Samples", bridge.scrape().count("\nairflow_")
        yield "Peak memory, MiB", bridge.peak_mebibytes()
        yield "Ready after kill -9, ms", bridge.crash_and_restart() * 1000
        yield "Ready after a migration, ms", bridge.crash_and_restart(meanwhile=partial(_as_format_1, folder)) * 1000
        bridge.check_totals(traffic.sent)


def _expiry(dags: int) -> Iterator[tuple[str, float]]:
    """In this process, on a clock that can skip years."""
    with TemporaryDirectory() as folder, closing(SimulatedBridge(folder=Path(folder))) as bridge:
        FullCollections()
        bridge.send_raw(*(line for _, line in Traffic("preset", dags).census()))
        bridge.wait(1)
        for what, skipped in (("nothing", 0), ("everything", _YEARS)):
            bridge.core.clock.uptime += skipped
            bridge.wait(1)
            moments = [time.process_time()]
            moments += (time.process_time() for _ in sweep(bridge.core.store, bridge.settings.limits))
            yield f"Expiry of {what}, ms", (moments[-1] - moments[0]) * 1000
        yield "Its longest step, ms", max(map(float.__sub__, moments[1:], moments, strict=False)) * 1000


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--dags", "sizes", multiple=True, default=(50, 3000, 30_000))
@click.option("--seed", default=1)
@click.option("--brief", is_flag=True, help="Leave out help and expiry.")
def main(sizes: tuple[int, ...], seed: int, *, brief: bool) -> None:
    if not brief:
        click.echo("{}: {:.0f}\n".format(*_slowest_help()))
    columns = {f"{dags:,}": dict([*_running_bridge(dags, seed), *(() if brief else _expiry(dags))]) for dags in sizes}
    click.echo(table("DAGs", columns))


if __name__ == "__main__":
    main()
