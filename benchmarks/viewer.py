"""How long a person waits for each of the viewer's dashboards in a real Chromium, and for `airvane status`."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import click
import psutil
from playwright.sync_api import Browser

from airvane.base.locations import SHIPPED
from airvane.viewer.model import load_dashboards
from airvane.viewer.selection import select
from benchmarks.alert_rules import alerting
from benchmarks.queries import LONGEST_PANEL, filled, history_options
from benchmarks.tables import table
from tests.support.browser import running_browser
from tests.support.prometheus import running_prometheus
from tests.viewer.made_up import plausible_ids
from tests.viewer.serving import running_viewer

_TRIES = 3
# Milliseconds from the navigation until the frame after the first panel, and after the last.
_WATCH = """
const painted = (tell) => requestAnimationFrame(() => setTimeout(() => tell(performance.now())));
const when = (selector) => new Promise((tell) => {
  const observer = new MutationObserver(() => {
    if (document.querySelector(selector)) observer.disconnect(), painted(tell);
  });
  observer.observe(document, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
});
window.drawn = Promise.all([when(".panel .body > *"), when('#panels[aria-busy="false"]')]);
"""
_SLOWEST_ANSWER = """Math.max(...performance.getEntriesByType("resource")
  .filter(({ name }) => name.includes("/api/")).map((each) => each.responseEnd - each.requestStart))"""


def _visits(browser: Browser, url: str, programs: dict[str, psutil.Process]) -> dict[str, float]:
    """With an empty cache, and then again."""

    def cpu() -> list[float]:
        return [sum(program.cpu_times()[:2]) * 1000 for program in programs.values()]

    with browser.new_context(viewport={"width": 1600, "height": 900}) as context:
        context.add_init_script(_WATCH)
        page, before = context.new_page(), cpu()
        page.goto(url)
        first, last = page.evaluate("drawn")
        figures = {f"{name}'s CPU": now - then for name, now, then in zip(programs, cpu(), before, strict=True)}
        if page.locator("#trouble").is_visible() or page.get_by_text("could not run the query").count():
            raise click.ClickException(f"{url} shows an error, so its speed means nothing")
        figures |= {"Slowest answer": page.evaluate(_SLOWEST_ANSWER), "First panel drawn": first, "All drawn": last}
        page.goto("about:blank")
        page.goto(url)
        return figures | {"All drawn, second visit": page.evaluate("drawn")[1]}


def _dashboards(folder: Path, end: int) -> Iterator[tuple[str, dict[str, float]]]:
    with (
        running_prometheus(folder) as prometheus,
        running_viewer(prometheus.url, folder) as viewer,
        running_browser() as browser,
    ):
        programs = {"Viewer": psutil.Process(viewer.process.pid), "Prometheus": psutil.Process(prometheus.process.pid)}
        for uid, dashboard in load_dashboards(SHIPPED / "dashboards/json").items():
            start = select(dashboard, {}, end).start
            url = f"{viewer.url}/d/{uid}?from={start * 1000:.0f}&to={end * 1000}&var-dag={plausible_ids(1)[0]}"
            tries = [_visits(browser, url, programs) for _ in range(_TRIES)]
            yield dashboard.title, {name: statistics.median(each[name] for each in tries) for name in tries[0]}


def _status(dags: int) -> float:
    with alerting(dags, dags // 10) as (bridge, prometheus):
        command = [sys.executable, "-m", "airvane", "status", f"--bridge.url={bridge.url}"]

        def seconds() -> float:
            started = time.monotonic()
            said = subprocess.run([*command, f"--prometheus.url={prometheus.url}"], check=False, capture_output=True)
            if b"KeyError" not in said.stdout:
                raise click.ClickException("`airvane status` names no failure, so its speed means nothing")
            return time.monotonic() - started

        return statistics.median(seconds() for _ in range(_TRIES))


@click.command(help=__doc__)
@history_options
def main(dags: int, minutes: int, keep: Path | None) -> None:
    with filled(dags, minutes, keep) as (folder, end):
        columns = dict(_dashboards(folder, end))
    click.echo(table(f"{dags:,} DAGs, ms", columns))
    click.echo(f"\n`airvane status`, with a tenth of the DAGs failing: {_status(dags) * 1000:.0f} ms")
    sys.exit(max(column["Slowest answer"] for column in columns.values()) >= LONGEST_PANEL * 1000)


if __name__ == "__main__":
    main()
