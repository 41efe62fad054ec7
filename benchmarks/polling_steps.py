"""The longest steps that polling and events take on the bridge's event loop: python -m benchmarks.polling_steps.

The bridge's core runs here on a simulated clock, and the stand-in API in a thread. A step's length is its CPU time.
"""

import asyncio
import contextlib
import logging
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from unittest import mock

import aiohttp
import click
import msgspec
from aiohttp import web

from airvane.base.pacing import Pace
from airvane.bridge.garbage import FullCollections
from airvane.export.exposition import render_derived
from benchmarks.events import plugin_events
from tests.support.core import START, SimulatedBridge
from tests.support.fake_api import FakeApi
from tests.support.fake_api_bridge import LOGIN
from tests.support.ports import free_port

_SAVE_EVERY = 0.05
_POSTED = 10_000


class _Steps:
    def __init__(self) -> None:
        self.took: defaultdict[str, list[float]] = defaultdict(list)

    @contextlib.contextmanager
    def timing(self, name: str) -> Iterator[None]:
        started = time.thread_time()
        yield
        self.took[name].append(time.thread_time() - started)

    @contextlib.contextmanager
    def timing_tasks(self) -> Iterator[None]:
        """Each step of a task that has one of the names given here."""
        run = asyncio.Handle._run  # noqa: SLF001 - asyncio has no hook for this

        def timed(handle: asyncio.Handle) -> None:
            task = getattr(handle._callback, "__self__", None)  # type: ignore[attr-defined]  # noqa: SLF001
            name = task.get_name() if isinstance(task, asyncio.Task) else ""
            with self.timing(name) if name.startswith(("poll", "events")) else contextlib.nullcontext():
                run(handle)

        with mock.patch.object(asyncio.Handle, "_run", timed):
            yield


def _fill(api: FakeApi, dags: int) -> None:
    """A bad hour: a tenth of the DAGs run, past their deadlines, a tenth have failed, and the rest are overdue."""
    for number in range(dags):
        dag_id = f"pipeline_{number}"
        api.dag(dag_id, schedule="@hourly", due_in=-600, tags=[f"team:t{number % 40}", f"db{number}", "deadline:5m"])
        if number % 10 == 0:
            api.run(dag_id, "open", "running", ago=900)
            api.task(dag_id, "open", "extract", "running", ago=900)
            api.task(dag_id, "open", "load", "queued", ago=600)
        elif number % 10 == 1:
            api.run(dag_id, "last", "failed", ago=1800 * number / dags)
    for number in range(400):
        api.run("pipeline_0", f"old_{number}", "success", ago=7200 + number * 900)
    api.dag("pipeline_0", schedule="Asset")
    broken = {"timestamp": api.ago(0), "stack_trace": "Traceback (most recent call last):\n  File\nImportError: x"}
    api.import_errors = [broken | {"import_error_id": n, "filename": f"/dags/{n}.py"} for n in range(dags // 10)]


def _end_some_runs(api: FakeApi, dags: int) -> None:
    for number in range(3, dags, 100):
        api.run(f"pipeline_{number}", api.ago(0), "success", due=7200)
        for task in range(10):
            api.task(f"pipeline_{number}", api.ago(0), f"step_{task}", "success")


async def _poll_everything(bridge: SimulatedBridge, steps: _Steps) -> None:
    poller = bridge.core.pollers.by_deployment["prod"]
    for job in [poller.lanes[0][0], *(job for lane in poller.lanes[:0:-1] for job in lane)]:
        job.due = 0
        await asyncio.create_task(poller.step([job]), name=f"poll of {job.resource}")
        if job.error:
            raise click.ClickException(f"the poll of {job.resource} failed: {job.error!r}")
    for _ in range(40):
        bridge.now += 1
        await asyncio.create_task(Pace(bridge.core.store.save).finish(bridge.core.tick()), name="tick")
    for derived in bridge.core.derived:
        pieces = render_derived([derived])
        while True:
            with steps.timing("piece of a scrape"):
                if next(pieces, None) is None:
                    break


async def _keep_saving(bridge: SimulatedBridge, steps: _Steps) -> None:
    """As the bridge does while metrics come."""
    while True:
        await asyncio.sleep(_SAVE_EVERY)
        with steps.timing("save"):
            bridge.core.store.save()


async def _serve_events(bridge: SimulatedBridge, stack: contextlib.AsyncExitStack) -> str:
    @web.middleware
    async def named(request: web.Request, handler: aiohttp.typedefs.Handler) -> web.StreamResponse:
        return await asyncio.create_task(handler(request), name="events, posted")  # type: ignore[arg-type]

    application, before, port = web.Application(middlewares=[named]), asyncio.all_tasks(), free_port()
    application.add_routes(bridge.core.plugin.routes())
    await stack.enter_async_context(bridge.core.events.delivery.running())
    for task in asyncio.all_tasks() - before:
        task.set_name("events, queued")
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    stack.push_async_callback(runner.cleanup)
    await web.TCPSite(runner, "127.0.0.1", port).start()
    return f"http://127.0.0.1:{port}/v1/events"


async def _measure(folder: Path, dags: int) -> dict[str, list[float]]:
    steps, elsewhere = _Steps(), asyncio.new_event_loop()
    threading.Thread(target=elsewhere.run_forever, daemon=True).start()
    api = FakeApi("3.4.1", lambda: START)
    _fill(api, dags)
    asyncio.run_coroutine_threadsafe(api.start(), elsewhere).result()
    settings = f"deployments: {{prod: {{url: '{api.url}', {LOGIN}}}}}\n"
    bridge = SimulatedBridge(f"{settings}events: {{destinations: [json_lines: {{path: {folder}/log}}]}}", folder)
    api.clock = lambda: START + bridge.now
    body = msgspec.json.encode(list(islice(plugin_events(dags), _POSTED)))
    FullCollections()
    async with contextlib.AsyncExitStack() as stack:
        stack.callback(bridge.close)
        stack.callback(asyncio.create_task(_keep_saving(bridge, steps)).cancel)
        stack.push_async_callback(bridge.core.pollers.by_deployment["prod"].polled.api.client.close)
        url, session = await _serve_events(bridge, stack), await stack.enter_async_context(aiohttp.ClientSession())
        stack.enter_context(steps.timing_tasks())
        for _ in range(4):
            _end_some_runs(api, dags)
            await _poll_everything(bridge, steps)
        await session.post(url, data=aiohttp.BytesPayload(body), raise_for_status=True)
        with steps.timing("reload"):
            bridge.core.configure(bridge.settings)
        for number in range(0, dags, 2):
            api.remove_dag(f"pipeline_{number}")
        await _poll_everything(bridge, steps)
    return steps.took


@click.command()
@click.option("--dags", default=3000, show_default=True)
def main(dags: int) -> None:
    """Lists a fleet, goes through a bad hour, takes a large post, reloads, and loses half of the DAGs."""
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        took = asyncio.run(_measure(Path(folder), dags))
    click.echo(f"{'Milliseconds':<24}{'longest':>9}{'99 in 100':>11}{'steps':>9}{'over 5':>8}")
    for name, each in sorted(took.items(), key=lambda pair: -max(pair[1])):
        ms = sorted(seconds * 1e3 for seconds in each)
        over = sum(length > 5 for length in ms)  # noqa: PLR2004
        click.echo(f"{name:<24}{ms[-1]:>9.1f}{ms[len(ms) * 99 // 100]:>11.1f}{len(ms):>9,}{over:>8}")


if __name__ == "__main__":
    main()
