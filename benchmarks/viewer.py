"""What a user waits for on each dashboard, in a real Chromium, from a real Prometheus with a made-up Airflow."""

import os
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil
import requests
from playwright.sync_api import Browser

from airvane.base.locations import SHIPPED
from airvane.stack.children import PROMETHEUS_ENV
from airvane.viewer.model import Dashboard, QueryPanel, load_dashboards
from airvane.viewer.selection import select
from benchmarks.waits import TRIES, Timed, median_of, table_of_waits, timed
from tests.support.browser import running_browser
from tests.support.prometheus import running_prometheus
from tests.viewer.made_up import bad_morning, plausible_ids
from tests.viewer.serving import running_viewer

_SHOWN = 6
_DRAWN = '#panels[aria-busy="false"]'


def _fill(folder: Path, dags: int, minutes: int, tasks: int) -> int:
    """Most DAGs run hourly, a fifth more often, and one in ten is failing at the end. Gives the time of that end."""
    if not (folder / "end").exists():
        folder.mkdir(parents=True, exist_ok=True)
        ids, end = plausible_ids(dags), int(time.time()) // 60 * 60
        periods = (300, 900, *[3600] * 8)
        history = bad_morning(end, ids, failing=ids[::10], minutes=minutes, interval=15, tasks=tasks, periods=periods)
        history.write(folder / "data")
        (folder / "end").write_text(str(end))
    return int((folder / "end").read_text())


def _visits(browser: Browser, url: str, servers: list[psutil.Process]) -> tuple[Timed, Timed]:
    """With an empty cache, and then again."""
    with browser.new_context(viewport={"width": 1600, "height": 900}) as context:
        page = context.new_page()

        def visit() -> None:
            page.goto(url)
            page.wait_for_selector(_DRAWN, timeout=120_000)

        first = timed(visit, servers)
        if page.locator("#trouble").is_visible() or page.get_by_text("could not run the query").count():
            raise click.ClickException(f"{url} shows an error, so its speed means nothing")
        page.goto("about:blank")
        return first, timed(visit, servers)


def _parts(dashboard: Dashboard) -> dict[str, str]:
    """All that opening the dashboard asks of Prometheus, each with its path."""
    return {
        **{panel.title: f"panels/{panel.id}" for panel in dashboard.panels if isinstance(panel, QueryPanel)},
        **{f"choice of {each.name}": f"variables/{each.name}" for each in dashboard.choices},
        "marks": "marks",
    }


def _ask(url: str) -> None:
    requests.get(url, timeout=120).raise_for_status()


def _measure(folder: Path, end: int, tries: int) -> Iterator[tuple[str, Timed]]:
    """The CPU is that of Prometheus and the viewer."""
    parts = {}
    with (
        running_prometheus(folder) as prometheus,
        running_viewer(prometheus.url, folder) as viewer,
        running_browser() as browser,
    ):
        servers = [psutil.Process(each.process.pid) for each in (prometheus, viewer)]
        for uid, dashboard in load_dashboards(SHIPPED / "dashboards/json").items():
            start = select(dashboard, {}, end).start
            query = f"from={start * 1000:.0f}&to={end * 1000}&var-dag={plausible_ids(1)[0]}&var-in=prod"
            visits = [_visits(browser, f"{viewer.url}/d/{uid}?{query}", servers) for _ in range(tries)]
            for title, waits in zip(("first visit", "second visit"), zip(*visits, strict=True), strict=True):
                yield f"{dashboard.title}, {title}", median_of(waits)
            for title, path in _parts(dashboard).items():
                ask = partial(_ask, f"{viewer.url}/api/{uid}/{path}?{query}")
                parts[f"{dashboard.title}: {title}"] = median_of([timed(ask, servers) for _ in range(tries)])
    yield from sorted(parts.items(), key=lambda part: -part[1].cpu)[:_SHOWN]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--dags", default=3000)
@click.option("--tasks", default=10, help="Of each DAG.")
@click.option("--minutes", default=60, help="Of samples. At 3,000 DAGs, an hour takes a few minutes to make.")
@click.option("--tries", default=TRIES, help="Each figure is their median.")
@click.option("--keep", type=click.Path(path_type=Path), help="Keeps the samples here, or uses the ones here.")
def main(dags: int, tasks: int, minutes: int, tries: int, keep: Path | None) -> None:
    os.environ.update({**PROMETHEUS_ENV, **os.environ})
    with TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).absolute()
        click.echo(table_of_waits({dags: dict(_measure(folder, _fill(folder, dags, minutes, tasks), tries))}))


if __name__ == "__main__":
    main()
