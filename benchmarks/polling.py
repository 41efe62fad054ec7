"""What polling costs a real API server: each kind of request's CPU there, times how often the bridge makes it.

The bridge polls a busy server less often. So the requests are counted on the tests' stand-in, which answers at once, on
a moved clock. The result is the most that this fleet costs, and does not depend on the machine's other load.
"""

import asyncio
import contextlib
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple
from unittest import mock

import click
import msgspec
import psutil
from aiohttp import web

from airvane.base.clock import Clock
from airvane.ingest.api.connection import api_of
from airvane.ingest.api.requests import Api
from airvane.ingest.api.session import log_in
from airvane.settings import load_settings
from airvane.tools.demo.installation import NEWEST, VERSIONS
from benchmarks.large_airflow import OPEN, PAUSED, TASKS_A_RUN, UPDATES, WAITS, large_airflow
from benchmarks.tables import table
from tests.support.fake_api import FakeApi
from tests.support.fake_api_bridge import PolledBridge, polled_bridge

# Until each stretch of a list is also read for the second time.
_WARM_UP = 300
_FORGOTTEN_AFTER = 400
_STEP = 5
_TRIES = 5
_ENDED = "state=success&state=failed&order_by=-end_date"
_OF_THE_HISTORY = {
    "A DAG's latest runs": f"dags/dag_0/dagRuns?{_ENDED}&limit=25",
    "A page of its earlier runs": f"dags/dag_0/dagRuns?{_ENDED}&limit=100",
    "The tries of a run": "dags/dag_0/dagRuns/run_0/taskInstances",
}

type Asked = dict[str, list[int]]
"""The rows in each answer, by the kind of request."""


class PollingCase(NamedTuple):
    name: str
    has_metrics: bool
    seconds: int
    """From one reading of the whole list of 3,000 DAGs to the next."""


CASES = (
    PollingCase("The API alone", has_metrics=False, seconds=600),
    PollingCase("With metrics", has_metrics=True, seconds=1800),
)


def _fill(api: FakeApi, dags: int) -> None:
    """As the real one."""
    for number in range(dags):
        dag_id = f"dag_{number}"
        api.dag(dag_id, schedule="@hourly", due_in=number * 3600 / dags, is_paused=number % PAUSED == 1)
        api.define(dag_id, "work")
        api.sources[dag_id] = ""
        if number % OPEN == 0:
            api.run(dag_id, "open", "running")
            for task in range(TASKS_A_RUN):
                api.task(dag_id, "open", f"task_{task}", "running")
    for number in range(0, dags, UPDATES):
        waiting = [f"dag_{number + 2}"] * (number % WAITS == 0)
        api.asset(f"s3://asset/{number}", [f"dag_{number}.work"], waiting)
        for dag_id in waiting:
            api.dag(dag_id, schedule="Asset")


def _run(api: FakeApi, bridge: PolledBridge, dag_id: str) -> None:
    row = api.dags[dag_id]
    row |= {name: api.ago(-3600) for name in ("next_dagrun_run_after", "next_dagrun_create_after") if row.get(name)}
    api.run(dag_id, "new", "success", took=1)
    for task in range(TASKS_A_RUN):
        api.task(dag_id, "new", f"task_{task}", "success")
    if bridge.streaming:
        ends = (f"ti.finish,dag_id={dag_id},task_id=task_{task},state=success:1|c" for task in range(TASKS_A_RUN))
        bridge.send(*ends, f"dagrun.duration.success,dag_id={dag_id}:1000|ms")


def _forget_old_tries(api: FakeApi) -> None:
    """No poll asks for them, and the stand-in would go through them at each request."""
    oldest = api.clock() - _FORGOTTEN_AFTER
    api.tasks = {key: row for key, row in api.tasks.items() if row["_changed"] > oldest or not row["end_date"]}


def _kind_of(request: web.Request) -> str:
    """An address that gives as many rows on the real one, whatever the time."""
    path = re.sub(r"dag_\d+", "dag_0", request.path.split("/", 3)[-1])
    if "dag_run_start_date_gte" in request.query:
        return f"{path}?dag_run_start_date_gte=2000-01-01T00:00:00Z"
    return f"{path}?state=running" if path.endswith("taskInstances") else path


async def requests_made(version: str, dags: int, folder: Path, case: PollingCase) -> Asked:
    """The DAGs fall due evenly over each hour, so that every list always has news."""
    asked: Asked = defaultdict(list)
    async with polled_bridge(folder, version, more="dags: [{match: 'dag_?02', deadline: 2h}]") as (api, bridge):
        route = api._route  # noqa: SLF001

        async def counted(request: web.Request) -> object:
            answer: Any = await route(request)
            lists = [each for each in answer.values() if isinstance(each, list) and "total_entries" in answer]
            asked[_kind_of(request)].append(sum(map(len, lists)))
            return answer

        api.sessions = set() if api.is_airflow_2 else None
        bridge.streaming = case.has_metrics
        _fill(api, dags)
        await bridge.run_for(1)
        for dag in bridge.core.tracker.dags:
            dag.history_read = True
        bridge.core.pollers.by_deployment["prod"].lanes[-1].pop(0)  # The earlier runs.
        await bridge.run_for(10)  # For the session.
        # No poll depends on a detector, and they would take most of the time.
        with mock.patch.object(api, "_route", counted), mock.patch.object(bridge.core.detectors, "tick"):
            for second in range(0, _WARM_UP + case.seconds, _STEP):
                if second == _WARM_UP:
                    asked.clear()
                await bridge.run_for(_STEP)
                for number in range(second * dags // 3600, (second + _STEP) * dags // 3600):
                    _run(api, bridge, f"dag_{number}")
                _forget_old_tries(api)
    return asked


def _cpu(processes: Iterable[psutil.Process]) -> float:
    total = 0.0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


async def _price(api: Api, address: str, server: Callable[[], Iterable[psutil.Process]]) -> float:
    """The server's seconds of CPU for one request."""
    if "token-dag_0" in address:
        address = address.replace("token-dag_0", (await api.dag("dag_0")).file_token)
    path, used = f"/api/v{1 if api.client.is_airflow_2 else 2}/{address}", []
    for _ in range(_TRIES + 1):  # The first fills its caches.
        await api.client.get("priced", path, msgspec.Raw)
        used.append(_cpu(server()))
    return (used[-1] - used[0]) / _TRIES


def _address(kind: str, rows: int) -> str:
    return f"{kind}{'&' if '?' in kind else '?'}limit={rows}" if rows > 1 else kind


async def costs(api: Api, asked: dict[PollingCase, Asked], server: Callable[[], Iterable[psutil.Process]]) -> str:
    await api.health()
    if api.client.is_airflow_2:
        api.client.cookie = await log_in(api.client)
        click.echo(f"Airflow 2 gave {'a' if api.client.cookie else 'no'} session.")
    prices: dict[str, float] = {}

    async def milliseconds(address: str) -> float:
        if address not in prices:
            prices[address] = 1000 * await _price(api, address, server)
        return prices[address]

    parts = []
    for case, answers in asked.items():
        rows = {kind: round(fmean(each)) for kind, each in answers.items()}
        took = {kind: await milliseconds(_address(kind, count)) for kind, count in rows.items()}
        rates = {kind: len(each) / case.seconds for kind, each in answers.items()}
        shares = {kind: took[kind] * rate / 10 for kind, rate in rates.items()}
        a_minute = {kind: 60 * rate for kind, rate in rates.items()}
        parts += [
            table(case.name, {"CPU for one, ms": took, "Rows": rows, "A minute": a_minute, "% of a core": shares}),
            f"{case.name}: {sum(rates.values()):.2f} requests a second take {sum(shares.values()):.1f}% of a core.",
        ]
    history = {name: await milliseconds(address) for name, address in _OF_THE_HISTORY.items()}
    await api.client.close()
    return "\n\n".join([*parts, table("The history", {"CPU for one, ms": history})])


@click.command(help=__doc__)
@click.option("--version", type=click.Choice(VERSIONS), default=NEWEST, show_default=True)
@click.option("--dags", default=3000, show_default=True, help="Each runs hourly, with ten tasks.")
def main(version: str, dags: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        asked = {case: asyncio.run(requests_made(version, dags, folder / case.name, case)) for case in CASES}
        with large_airflow(folder, version, dags) as airflow:
            login = f"url: '{airflow.url}', username: admin, password: '{airflow.passwords['admin']}'"
            (folder / "airvane.yml").write_text(f"deployments: {{prod: {{{login}}}}}", encoding="utf-8")
            settings = load_settings(folder / "airvane.yml")
            api = api_of(settings.deployments["prod"], Clock(), settings.limits.body_bytes)
            click.echo(asyncio.run(costs(api, asked, airflow["api"].processes)))


if __name__ == "__main__":
    main()
