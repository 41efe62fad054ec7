"""How long the viewer's lists of runs, a timeline of 1,000 mapped tasks and the report take on a full history."""

import statistics
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec
import requests

from airvane.base.clock import Clock
from airvane.model.run import Run, TaskTry
from airvane.storage.history import History
from airvane.storage.store import Store
from benchmarks.history import fill
from benchmarks.tables import table
from tests.support.bridge import running_bridge
from tests.support.ports import free_port
from tests.viewer.serving import running_viewer

_MAPPED = 1000
# A tenth of the DAGs are one team's, and a hundredth have a deadline.
_SETTINGS = "dags: [{match: '*0', team: finance}, {match: '*00', deadline: 30m}]"
_WIDE = "run?deployment=default&dag_id=wide&run_id=one"
_PAGES = {
    "All runs": "runs",
    "One DAG's runs": "runs?dag_id=warehouse_daily_load_00010",
    "One team's runs": "runs?team=finance",
    "One team's failed runs": "runs?team=finance&state=failed",
    "A run of 1,000 mapped tasks": _WIDE,
    "The same, with a line for each": f"{_WIDE}&task=load",
    "The report of 7 days": "report",
}


def _add_wide_run(folder: Path) -> None:
    clock = Clock()
    start, ids = clock.wall - 2 * _MAPPED, {"deployment": "default", "dag_id": "wide", "run_id": "one"}
    with closing(Store(folder, clock)) as store, closing(History(store)) as history:
        run = ids | {"state": "success", "as_of": clock.wall, "started": start, "ended": clock.wall}
        history.add_run(msgspec.convert(run, Run))
        for index in range(_MAPPED):
            times = {
                "scheduled": start,
                "queued": start + index,
                "started": start + index + 2,
                "ended": start + index + 30,
            }
            fields = {"task_id": "load", "map_index": index, "try_number": 1, "state": "success", "as_of": clock.wall}
            history.add_try(msgspec.convert(ids | fields | times, TaskTry))
        history.flush()


def _milliseconds(url: str) -> float:
    started = time.monotonic()
    answer = requests.get(url, timeout=300)
    if not answer.ok or "card empty" in answer.text:
        raise click.ClickException(f"{url} is wrong, so its speed means nothing: {answer.text}")
    return (time.monotonic() - started) * 1000


@click.command(help=__doc__)
@click.option("--dags", default=3000, show_default=True)
def main(dags: int) -> None:
    with TemporaryDirectory() as name:
        (history := Path(name, "state/bridge")).mkdir(parents=True)
        fill(history, dags, 0.02)
        _add_wide_run(history)
        with (
            running_bridge(Path(name), _SETTINGS) as bridge,
            running_viewer(
                f"http://127.0.0.1:{free_port()}", Path(name), flags=[f"--bridge.url={bridge.url}"]
            ) as viewer,
        ):
            times = {title: [_milliseconds(f"{viewer.url}/{path}") for _ in range(3)] for title, path in _PAGES.items()}
    medians = {title: statistics.median(each) for title, each in times.items()}
    click.echo(table("Page", {"Median, ms": medians, "Slowest, ms": {title: max(times[title]) for title in times}}))


if __name__ == "__main__":
    main()
