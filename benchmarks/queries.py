"""Times every dashboard query on a real Prometheus that holds a large, made-up Airflow."""

import asyncio
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import aiohttp
import click
import psutil

from airvane.base.locations import SHIPPED
from airvane.clients.prometheus import Prometheus
from airvane.viewer import contents
from airvane.viewer.model import Dashboard, QueryPanel, load_dashboards
from airvane.viewer.selection import select
from tests.support.prometheus import running_prometheus
from tests.viewer.made_up import bad_morning, plausible_ids

LONGEST_PANEL = 1.0
_TRIES = 3


@dataclass(frozen=True, order=True)
class PanelTiming:
    seconds: float
    prometheus_cpu: float
    name: str


def _fill(folder: Path, dags: int, minutes: int) -> None:
    """Most DAGs run hourly, a fifth more often, and one in ten is failing at the end."""
    ids, end = plausible_ids(dags), int(time.time()) // 60 * 60
    periods = (300, 900, *[3600] * 8)
    history = bad_morning(end, ids, failing=ids[::10], minutes=minutes, interval=15, tasks=10, periods=periods)
    history.write(folder / "data")
    (folder / "end").write_text(str(end))


@contextmanager
def filled(dags: int, minutes: int, keep: Path | None) -> Iterator[tuple[Path, int]]:
    """A folder for Prometheus, and when its history ends."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).absolute()
        if not (folder / "end").exists():
            click.echo(f"Making {minutes} minutes of {dags:,} DAGs, which takes a few minutes.")
            folder.mkdir(exist_ok=True)
            _fill(folder, dags, minutes)
        yield folder, int((folder / "end").read_text())


def history_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--keep", type=click.Path(path_type=Path), help="Keeps the history here, or uses the one here."),
        click.option("--minutes", default=180, show_default=True, help="Most dashboards open on 3 hours or less."),
        click.option("--dags", default=3000, show_default=True, help="Each has 10 tasks."),
    ):
        command = option(command)
    return command


def _loads(dashboard: Dashboard, end: int, client: Prometheus) -> dict[str, Callable[[], Awaitable[object]]]:
    """All that opening the dashboard asks of Prometheus. A panel's queries run together."""
    selection = select(dashboard, {"var-dag": plausible_ids(1), "var-in": ["prod"]}, end)
    panels = [panel for panel in dashboard.panels if isinstance(panel, QueryPanel)]
    marks = dashboard.annotations["list"]
    return {
        **{panel.title: partial(contents.panel_contents, panel, selection, client) for panel in panels},
        **{f"marks of {mark.name}": partial(contents.spans, mark, selection, client) for mark in marks},
        **{f"choice of {each.name}": partial(contents.options, each, selection, client) for each in dashboard.choices},
    }


async def _time_panels(url: str, process: psutil.Process, end: int) -> list[PanelTiming]:
    async def timed(name: str, load: Callable[[], Awaitable[object]]) -> PanelTiming:
        started, used = time.perf_counter(), sum(process.cpu_times()[:2])
        await load()
        return PanelTiming(time.perf_counter() - started, sum(process.cpu_times()[:2]) - used, name)

    async with aiohttp.ClientSession() as session:
        client = Prometheus(session, url)
        return [
            sorted([await timed(f"{dashboard.title}: {name}", load) for _ in range(_TRIES)])[_TRIES // 2]
            for dashboard in load_dashboards(SHIPPED / "dashboards/json").values()
            for name, load in _loads(dashboard, end, client).items()
        ]


@click.command(help=__doc__)
@history_options
@click.option("--shown", default=15, show_default=True, help="How many of the slowest panels to print.")
def main(dags: int, minutes: int, keep: Path | None, shown: int) -> None:
    with filled(dags, minutes, keep) as (folder, end), running_prometheus(folder) as prometheus:
        panels = asyncio.run(_time_panels(prometheus.url, psutil.Process(prometheus.process.pid), end))

    click.echo(f"\nThe slowest of {len(panels)} panels, marks and choices (median of {_TRIES}, and Prometheus's CPU)")
    for timing in sorted(panels, reverse=True)[:shown]:
        click.echo(f"{timing.seconds * 1000:7.0f} ms {timing.prometheus_cpu * 1000:7.0f} ms  {timing.name}")
    slowest = max(panels).seconds
    click.echo(f"\nSlowest panel: {slowest:.2f} s (target: under {LONGEST_PANEL:g} s)")
    sys.exit(slowest >= LONGEST_PANEL)


if __name__ == "__main__":
    main()
