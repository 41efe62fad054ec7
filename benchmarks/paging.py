"""How long a failure takes from its StatsD line to a webhook, under the real `airvane up`. The API is the stand-in."""

import asyncio
import contextlib
import io
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.support.fake_api import PASSWORD, FakeApi
from tests.support.receivers import webhook_receiver
from tests.support.stack import running_stack

_TARGETS = {False: 3.0, True: 5.0}
# Failures that come closer than this wait to see whether they are a surge.
_APART = 5.5
_SETTLING = 20


async def _delays(folder: Path, dags: list[str], seed: int, *, with_api: bool) -> list[float]:
    api, chance = FakeApi("3.4.1", time.time), random.Random(seed)
    await api.start(None)
    for dag_id in dags:
        api.dag(dag_id)
    login = f"url: '{api.url}', username: viewer, password: '{PASSWORD}'" * with_api
    with webhook_receiver() as hook, contextlib.redirect_stdout(io.StringIO()):
        settings = (
            f"deployments: {{prod: {{{login}}}}}\nthresholds: {{surge_dags: {len(dags) + 2}, scheduler_silent: 1h}}\n"
            f"notify: [{{webhook: {{url: '{hook.url}'}}}}]"
        )
        with running_stack(folder, settings) as stack:
            await asyncio.sleep(_SETTLING)
            sent = {}
            for dag_id in dags:
                api.fail(dag_id)
                sent[dag_id] = time.time()
                stack.send(
                    "airflow.scheduler_heartbeat:1|c", f"airflow.dagrun.duration.failed,dag_id={dag_id}:10000|ms"
                )
                await asyncio.sleep(_APART + chance.uniform(0, 2))
            await asyncio.sleep(_APART)
    await api.stop()
    pages = {page["commonLabels"].get("dag_id"): (at, page) for at, page in zip(hook.times, hook.pages, strict=True)}
    if not all(
        dag_id in pages and bool(pages[dag_id][1]["commonAnnotations"].get("error")) == with_api for dag_id in dags
    ):
        raise click.ClickException("a page or its error is missing, so the times mean nothing")
    return [pages[dag_id][0] - sent[dag_id] for dag_id in dags]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--failures", default=15)
@click.option("--seed", default=1)
def main(failures: int, seed: int) -> None:
    missed = False
    for with_api, target in _TARGETS.items():
        with tempfile.TemporaryDirectory() as folder:
            dags = [f"dag_{number}" for number in range(failures)]
            delays = asyncio.run(_delays(Path(folder), dags, seed, with_api=with_api))
        median, how = (
            statistics.median(delays),
            "With the task and error from the API" if with_api else "By the metrics alone",
        )
        click.echo(f"{how}: a median of {median:.1f} s (target {target:g} s), and {max(delays):.1f} s at worst")
        missed |= median > target
    sys.exit(missed)


if __name__ == "__main__":
    main()
