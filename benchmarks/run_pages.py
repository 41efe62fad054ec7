"""How long the viewer takes on a full history for its lists of runs, a timeline, the incidents and the report."""

import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec
import psutil
import requests

from airvane.base.clock import Clock
from airvane.model.run import Run, TaskTry
from airvane.stack.paging.messages import LINKS
from airvane.storage.history import History
from airvane.storage.store import Store
from airvane.viewer.alert_log import AlertLog, LoggedAlert
from benchmarks.history import fill
from benchmarks.tables import table
from tests.stack.paging.servers import dag_failed, running_alertmanager
from tests.support.bridge import running_bridge
from tests.support.ports import free_port
from tests.viewer.serving import running_viewer

_MAPPED = 1000
_FAILING = 0.02
_DAY = 86400
# A tenth of the DAGs are one team's, and a tenth have a deadline.
_SETTINGS = """
dags:
  - {match: '*0', team: finance}
  - {match: '*1', deadline: 30m}
  - {match: '*02', deadline: '07:00 UTC'}
"""
_DAG = "warehouse_daily_load_00010"
_WIDE = "run?deployment=default&dag_id=wide&run_id=one"
_EARLIER = "since={:%F}&until={:%F}".format(*(datetime.fromtimestamp(time.time() - n * _DAY, UTC) for n in (21, 20)))
_PAGES = {
    "All runs": "runs",
    "A large deployment's runs": "runs?deployment=default",
    "A small deployment's runs": "runs?deployment=rare",
    "One DAG's runs": f"runs?dag_id={_DAG}",
    "One team's runs": "runs?team=finance",
    "Failed runs": "runs?state=failed",
    "One team's failed runs": "runs?team=finance&state=failed",
    "One team's successes of an earlier day": f"runs?team=finance&state=success&{_EARLIER}",
    "A run of 1,000 mapped tasks": _WIDE,
    "The same, with a line for each": f"{_WIDE}&task=load",
    "Incidents": "incidents",
    "One team's incidents": "incidents?team=finance",
    "One incident, by a page's link": f"incidents/latest?alertname=AirflowDagFailed&dag_id={_DAG}",
    "Silences": "silences",
    "The report of 7 days": "report",
    "The report of 30 days": "report?since=30d",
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


def _alert(number: int) -> dict[str, dict[str, str]]:
    said = dict.fromkeys(LINKS, f"https://airflow.example.com/{'x' * 100}") | {"error": "ValueError: " + "x" * 80}
    team = "finance" if number % 10 == 0 else "other"
    alert: dict[str, dict[str, str]] = dag_failed(f"{_DAG[:-5]}{number:05}", said, deployment="default", team=team)
    return alert


def _past_incidents(dags: int) -> Iterator[LoggedAlert]:
    """One for each failed run."""
    count, now = int(dags * 24 * 35 * _FAILING), time.time()
    for number in range(count):
        alert, ended = _alert(number % dags), now - 35 * _DAY * (1 - number / count)
        said = alert["annotations"] | {"recovered": "true"}
        yield LoggedAlert(number, alert["labels"], said, ended - 3600, ended, pages=[ended - 3600], is_settled=True)


def _build(state: Path, dags: int) -> None:
    if not (state / "bridge").exists():
        (state / "bridge").mkdir(parents=True)
        fill(state / "bridge", dags, _FAILING)
        _add_wide_run(state / "bridge")
    if not (state / "viewer").exists():
        with closing(AlertLog(state / "viewer")) as log:
            log.save(_past_incidents(dags))


def _cpu_seconds(servers: list[psutil.Process]) -> float:
    return sum(sum(server.cpu_times()[:2]) for server in servers)


def _milliseconds(url: str, servers: list[psutil.Process]) -> tuple[float, float]:
    """By the clock, and of the servers' processor time."""
    started, used = time.monotonic(), _cpu_seconds(servers)
    answer = requests.get(url, timeout=300)
    if not answer.ok or 'class="warn"' in answer.text or ("card empty" in answer.text and "silences" not in url):
        raise click.ClickException(f"{url} is wrong, so its speed means nothing: {answer.text}")
    return (time.monotonic() - started) * 1000, (_cpu_seconds(servers) - used) * 1000


@click.command(help=__doc__)
@click.option("--dags", default=3000, show_default=True)
@click.option("--firing", default=300, show_default=True, help="How many of them have an alert now.")
@click.option("--keep", type=click.Path(path_type=Path), help="A folder that keeps the history for the next time.")
def main(dags: int, firing: int, keep: Path | None) -> None:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        _build(state := (keep or scratch) / "state", dags)
        bridge = stack.enter_context(running_bridge(state.parent, _SETTINGS))
        alertmanager = stack.enter_context(running_alertmanager(scratch, ""))
        alertmanager.send(*map(_alert, range(firing)))
        flags = [f"--bridge.url={bridge.url}", f"--alertmanager.url={alertmanager.url}", f"--state-dir={state}"]
        viewer = stack.enter_context(running_viewer(f"http://127.0.0.1:{free_port()}", scratch, flags=flags))
        servers = psutil.Process().children()
        times = {
            title: [_milliseconds(f"{viewer.url}/{path}", servers) for _ in range(3)] for title, path in _PAGES.items()
        }
    columns = {
        "Median, ms": {title: statistics.median(wall for wall, _ in each) for title, each in times.items()},
        "Slowest, ms": {title: max(wall for wall, _ in each) for title, each in times.items()},
        "Processor time, median, ms": {
            title: statistics.median(cpu for _, cpu in each) for title, each in times.items()
        },
    }
    click.echo(table("Page", columns))


if __name__ == "__main__":
    main()
