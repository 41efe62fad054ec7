"""What a user waits for with a full history: the viewer's pages, /api/v1, `airvane report` and `airvane status`."""

import random
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from functools import partial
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
from airvane.storage.history.file import FILE_NAME
from airvane.storage.store import Store
from airvane.viewer.alert_log import AlertLog, LoggedAlert
from benchmarks.alert_rules import alerting
from benchmarks.history import DAY, HOUR, KEPT, dag_id, fill
from benchmarks.sizing import own_total
from benchmarks.waits import Timed, table_of_waits, timed, usual
from tests.stack.paging.servers import dag_failed, running_alertmanager
from tests.support.bridge import Bridge
from tests.support.ports import free_port
from tests.support.waiting import until
from tests.viewer.serving import running_viewer

_MAPPED = 1000
_FAILING = 0.02
_MOST_HOURLY_DAGS = 3000
_RUNS_BETWEEN_PAGES = 10
# The bridge prunes by age only once its clock has kept step for an hour.
_WITHOUT_THAT_HOUR = (
    "from airvane.storage.history import queue; queue._TRUSTED_AFTER = 0; from airvane.__main__ import main; main()"
)
# A tenth of the DAGs are one team's, and a tenth have a deadline.
_SETTINGS = """
dags:
  - {match: '*0', team: finance}
  - {match: '*1', deadline: 30m}
  - {match: '*02', deadline: '07:00 UTC'}
"""
_DAG = dag_id(10)
_WIDE = "run?deployment=default&dag_id=wide&run_id=one"
_EARLIER = "since={:%F}&until={:%F}".format(*(datetime.fromtimestamp(time.time() - n * DAY, UTC) for n in (21, 20)))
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
_API = ("runs", "runs?state=failed", "runs/default/wide/one", "incidents", "summary", "summary?since=30d")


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


def _alert(number: int, **labels: str) -> dict[str, dict[str, str]]:
    said = dict.fromkeys(LINKS, f"https://airflow.example.com/{'x' * 100}") | {"error": "ValueError: " + "x" * 80}
    team = "finance" if number % 10 == 0 else "other"
    alert: dict[str, dict[str, str]] = dag_failed(dag_id(number), said, deployment="default", team=team, **labels)
    return alert


def _past_incidents(dags: int, every: int) -> Iterator[LoggedAlert]:
    """One for each failed run."""
    count, now = int(dags * KEPT / every * _FAILING), time.time()
    for number in range(count):
        alert, ended = _alert(number % dags), now - KEPT * (1 - number / count)
        said = alert["annotations"] | {"recovered": "true"}
        yield LoggedAlert(number, alert["labels"], said, ended - 3600, ended, pages=[ended - 3600], is_settled=True)


def _build(state: Path, dags: int, seed: int) -> None:
    """Of a folder that was kept, only the history and the past incidents stay."""
    every, folder = HOUR if dags <= _MOST_HOURLY_DAGS else DAY, state / "bridge"
    if not folder.exists():
        folder.mkdir(parents=True)
        fill(folder, dags, _FAILING, every=every, seed=seed)
        _add_wide_run(folder)
    for path in folder.iterdir():
        if not path.name.startswith(FILE_NAME):
            path.unlink()
    shutil.rmtree(state / "viewer", ignore_errors=True)
    with closing(AlertLog(state / "viewer")) as log:
        log.save(_past_incidents(dags, every))


def _end_runs(bridge: Bridge, numbers: Iterable[int]) -> None:
    with socket.create_connection(("127.0.0.1", bridge.statsd_port)) as stream:
        for number in numbers:
            state = "success" if number % round(1 / _FAILING) else "failed"
            stream.sendall(f"airflow.dagrun.duration.{state},dag_id={dag_id(number)}:1000|ms\n".encode())


def _make_known(bridge: Bridge, dags: int) -> None:
    _end_runs(bridge, range(dags))
    until(lambda: own_total(bridge.url, "airvane_lines_total", tier="fast") >= dags, "every line", 300, interval=2)
    # A reader has what waits written first.
    _open(f"{bridge.url}/api/v1/runs")


def _open(url: str) -> None:
    answer = requests.get(url, timeout=300)
    if not answer.ok or 'class="warn"' in answer.text or ("card empty" in answer.text and "silences" not in url):
        raise click.ClickException(f"{url} is wrong, so its speed means nothing: {answer.text}")


def _slowest_while_busy(bridge: Bridge, url: str, dags: int, seconds: int, servers: list[psutil.Process]) -> Timed:
    """Runs end all the while, and each page is from a day drawn at random. Pruning begins 30 s after the start."""
    chance, stop_at, waits = random.Random(dags), time.monotonic() + seconds, list[Timed]()
    while not waits or time.monotonic() < stop_at:
        _end_runs(bridge, chance.sample(range(dags), _RUNS_BETWEEN_PAGES))
        time.sleep(0.2)
        day = datetime.fromtimestamp(time.time() - chance.uniform(0, 25) * DAY, UTC)
        choice = chance.choice(["", "state=failed", "team=finance", f"dag_id={dag_id(chance.randrange(dags))}"])
        waits.append(timed(partial(_open, f"{url}/runs?until={day:%FT%T}&{choice}"), servers))
    return Timed(*map(max, zip(*waits, strict=True)))


def _run(expected: str, *words: str) -> None:
    done = subprocess.run([sys.executable, "-m", "airvane", *words], check=False, capture_output=True, text=True)
    if expected not in done.stdout:
        raise click.ClickException(f"`airvane {words[0]}` is wrong, so its speed means nothing: {done.stderr}")


def _with_a_history(dags: int, seed: int, seconds: int, keep: Path | None) -> Iterator[tuple[str, Timed]]:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        _build(state := (keep or scratch) / f"{dags}-{seed}/state", dags, seed)
        bridge = stack.enter_context(closing(Bridge(state.parent, _SETTINGS)))
        bridge.command[1:3] = "-c", _WITHOUT_THAT_HOUR
        bridge.start()
        _make_known(bridge, dags)
        alertmanager = stack.enter_context(running_alertmanager(scratch, ""))
        alertmanager.send(*(_alert(number, surge="1") for number in range(dags // 10)))
        flags = [f"--bridge.url={bridge.url}", f"--alertmanager.url={alertmanager.url}", f"--state-dir={state}"]
        viewer = stack.enter_context(running_viewer(f"http://127.0.0.1:{free_port()}", scratch, flags=flags))
        servers = psutil.Process().children()
        urls = {title: f"{viewer.url}/{path}" for title, path in _PAGES.items()}
        urls |= {f"/api/v1/{path}": f"{bridge.url}/api/v1/{path}" for path in _API}
        for title, url in urls.items():
            yield title, usual(partial(_open, url), servers)
        report = partial(_run, "finance", "report", flags[0], f"--viewer.url={viewer.url}")
        yield "`airvane report`", usual(report, servers)
        yield "The slowest list of runs while busy", _slowest_while_busy(bridge, viewer.url, dags, seconds, servers)
        size, memory = (state / "bridge" / FILE_NAME).stat().st_size, psutil.Process(bridge.process.pid).memory_info()
        click.echo(f"At {dags:,} DAGs the history takes {size / 1e6:,.0f} MB, and the bridge {memory.rss >> 20} MiB.")
        # After a kill, the next start on a kept history would first read the write-ahead log.
        bridge.stop()


def _status(dags: int) -> Timed:
    """It reads no history. A tenth of the DAGs are failing."""
    with alerting(dags, dags // 10) as (bridge, prometheus):
        nowhere = f"http://127.0.0.1:{free_port()}"
        urls = f"--bridge.url={bridge.url}", f"--prometheus.url={prometheus.url}", f"--alertmanager.url={nowhere}"
        return usual(partial(_run, "KeyError", "status", *urls), psutil.Process().children())


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--dags", "sizes", multiple=True, default=(50, 3000, 30_000), help="Over 3,000 run daily, not hourly.")
@click.option("--seed", default=1)
@click.option("--seconds", default=40, help="Of lists of runs, while the history is written and pruned.")
@click.option("--keep", type=click.Path(path_type=Path), help="A folder that keeps each history for the next time.")
@click.option("--status/--no-status", default=True)
def main(sizes: tuple[int, ...], seed: int, seconds: int, keep: Path | None, *, status: bool) -> None:
    waits = {
        dags: dict(_with_a_history(dags, seed, seconds, keep)) | ({"`airvane status`": _status(dags)} if status else {})
        for dags in sizes
    }
    click.echo(table_of_waits(waits))


if __name__ == "__main__":
    main()
