"""The memory that StatsD names cost the bridge, when they never stop coming or are outside the catalog."""

import gc
import tempfile
import tracemalloc
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import click

from benchmarks.tables import table
from tests.support.core import SimulatedBridge

# Each case: the lines of its nth name, how many names warm up, how many are measured, and the limit in bytes a name.
_CASES: dict[str, tuple[Callable[[int], list[str]], int, int, int]] = {
    "New for each try": (
        lambda number: [f"local_task_job.task_exit.{number}.orders.load.0:1|c", "local_task_job.task_exit:1|c"],
        1000,
        5000,
        1,
    ),
    "Outside the catalog": (lambda number: [f"mine.{number}:1|c"], 200, 800, 6000),
}


def bytes_a_name(lines: Callable[[int], list[str]], warm_up: int, names: int) -> float:
    def held_after(numbers: range) -> int:
        for number in numbers:
            bridge.send(*lines(number))
        bridge.wait(5)
        # Python keeps up to 2,000 freed tuples of each size, which tracemalloc counts until a full collection.
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    with tempfile.TemporaryDirectory() as folder, closing(SimulatedBridge(folder=Path(folder))) as bridge:
        tracemalloc.start()
        before, after = held_after(range(warm_up)), held_after(range(warm_up, warm_up + names))
        tracemalloc.stop()
    return (after - before) / names


@click.command(help=__doc__)
def main() -> None:
    costs = {name: bytes_a_name(lines, warm_up, names) for name, (lines, warm_up, names, _) in _CASES.items()}
    limits = {name: case[-1] for name, case in _CASES.items()}
    click.echo(table("A name that is", {"Bytes": costs, "Limit": limits}))
    if over := [name for name in costs if costs[name] > limits[name]]:
        raise click.ClickException(f"over the limit: {', '.join(over)}")


if __name__ == "__main__":
    main()
