"""How long something takes, by the clock and in the CPU of the programs that do it."""

import resource
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import psutil

from benchmarks.tables import table

TRIES = 3


class Timed(NamedTuple):
    """In milliseconds. On a busy machine, only the CPU means anything."""

    clock: float
    cpu: float


def timed(work: Callable[[], object], programs: Sequence[psutil.Process] = ()) -> Timed:
    """The CPU is that of `programs`, and of any command that `work` runs to its end."""

    def cpu() -> float:
        commands = resource.getrusage(resource.RUSAGE_CHILDREN)
        return sum(sum(each.cpu_times()[:2]) for each in programs) + commands.ru_utime + commands.ru_stime

    started, used = time.monotonic(), cpu()
    work()
    return Timed(round((time.monotonic() - started) * 1000), round((cpu() - used) * 1000))


def median_of(waits: Sequence[Timed]) -> Timed:
    return Timed(*map(statistics.median, zip(*waits, strict=True)))


def usual(work: Callable[[], object], programs: Sequence[psutil.Process] = ()) -> Timed:
    return median_of([timed(work, programs) for _ in range(TRIES)])


def table_of_waits(by_size: Mapping[int, Mapping[str, Timed]]) -> str:
    columns = {
        f"{dags:,} DAGs, {title}": {name: wait[place] for name, wait in waits.items()}
        for dags, waits in by_size.items()
        for place, title in enumerate(("clock", "CPU"))
    }
    return table("ms", columns)
