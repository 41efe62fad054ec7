"""What else a user waits for: each command's start, and the CPU time of TCP, a reload and expiry."""

import signal
import socket
import statistics
import subprocess
import sys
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
from tests.support.core import SimulatedBridge

_TRIES = 5
_STEADY_LINES = 200_000
_YEARS = 2 * 365 * 86400


def _slowest_help() -> tuple[str, float]:
    def seconds(*words: str) -> float:
        started = time.monotonic()
        subprocess.run([sys.executable, "-m", "airvane", *words, "--help"], check=True, capture_output=True)
        return time.monotonic() - started

    commands = [(), *((name,) for name in airvane.list_commands(click.Context(airvane)))]
    took, words = max((statistics.median(seconds(*words) for _ in range(_TRIES)), words) for words in commands)
    return f"The slowest help, `{' '.join(('airvane', *words))} --help`, ms", took * 1000


def _usual_cpu(bridge: Subject, ask: Callable[[], object]) -> float:
    """Milliseconds."""

    def once() -> float:
        before = bridge.cpu_seconds()
        ask()
        bridge.wait_until_idle()
        return (bridge.cpu_seconds() - before) * 1000

    return statistics.median(once() for _ in range(_TRIES))


def _through_tcp(dags: int) -> Iterator[tuple[str, float]]:
    traffic = Traffic("preset", dags)
    with running(AIRVANE) as bridge, socket.create_connection(("127.0.0.1", bridge.statsd_port)) as stream:

        def cpu_a_line(datagrams: list[Datagram]) -> float:
            before = bridge.cpu_seconds()
            stream.sendall(b"".join(line + b"\n" for _, line in datagrams))
            bridge.wait_until_idle()
            return (bridge.cpu_seconds() - before) / len(datagrams) * 1e6

        yield "A new name over TCP, µs", cpu_a_line(list(traffic.census()))
        yield "A line over TCP, µs", cpu_a_line(list(traffic.steady(_STEADY_LINES)))
        bridge.check_totals(traffic.sent)
        for tier in ("fast", "bulk"):
            yield f"A {tier} scrape, ms", _usual_cpu(bridge, partial(bridge.fetch, packed=True, tier=tier))
        yield "A reload, ms", _usual_cpu(bridge, partial(bridge.process.send_signal, signal.SIGHUP))
        yield "Samples", bridge.scrape().count("\nairflow_")
        yield "Peak memory, MiB", bridge.peak_mebibytes()
        yield "Ready after kill -9, ms", bridge.crash_and_restart() * 1000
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


@click.command(help=__doc__)
@click.option("--dags", "sizes", multiple=True, default=(50, 3000, 30_000), show_default=True)
def main(sizes: tuple[int, ...]) -> None:
    click.echo("{}: {:.0f}\n".format(*_slowest_help()))
    click.echo(table("DAGs", {f"{dags:,}": dict([*_through_tcp(dags), *_expiry(dags)]) for dags in sizes}))


if __name__ == "__main__":
    main()
