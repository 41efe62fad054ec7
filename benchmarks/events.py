"""Posts events to the real bridge at a steady rate, beside StatsD, until a real OpenSearch holds exactly those."""

import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import click
import msgspec
import psutil
import requests

from benchmarks.sending import TrafficSender
from tests.support.bridge import Bridge, running_bridge
from tests.support.opensearch import OpenSearch, running_opensearch
from tests.support.scrapes import Scrape

_TASKS_A_RUN = 10
_SENDERS = 8
_WARM_UP = 10_000
_LONGEST_LAG = 5.0
# All that Linux allows by default.
_UDP_BUFFER = "--statsd.read-buffer=212992"


def plugin_events(dags: int) -> Iterator[dict[str, object]]:
    """Runs of ten tasks, with every field that the plugin gives. One task in fifty fails."""
    for number in range(10**9):
        dag, now = f"pipeline_{number % dags}", datetime.now(UTC)
        run_id = f"manual__{now.isoformat()}_{number}"
        url = f"https://airflow.example.com/dags/{dag}/runs/{run_id}"
        run = {
            "dag_id": dag,
            "run_id": run_id,
            "run_type": "manual",
            "owner": "data",
            "schedule": "0 * * * *",
            **dict.fromkeys(("at", "logical_date", "data_interval_start", "data_interval_end", "started_at"), now),
            "tags": ["hourly", f"team: team{number % dags % 40}", f"source: db{number % dags % 200}"],
            "file": f"/opt/airflow/dags/{dag}.py",
            "base_url": "https://airflow.example.com",
            "run_url": url,
        }
        ended = {"state": "success", "ended_at": now, "duration": 12.5}
        yield {**run, "kind": "run", "state": "running"}
        for step in range(_TASKS_A_RUN):
            task = {**run, "kind": "task", "task_id": f"step_{step}", "try_number": 1, "operator": "PythonOperator"}
            task |= {"pool": "default_pool", "queue": "default", "log_url": f"{url}/tasks/step_{step}?try_number=1"}
            failure = {"state": "failed", "error": "ValueError: no rows"} if not (step or number % 5) else {}
            yield {**task, "state": "running"}
            yield {**task, **ended, **failure}
        yield {**run, **ended, "kind": "run"}


def _post(bridge: Bridge, body: bytes, count: int) -> float:
    started = time.monotonic()
    response = requests.post(f"{bridge.url}/v1/events", data=body, timeout=600)
    if not response.ok or response.json()["accepted"] != count:
        raise click.ClickException(f"the bridge answered {response.status_code}: {response.text}")
    return time.monotonic() - started


def _offer(bridge: Bridge, events: Iterator[dict[str, object]], posts: int, batch: int, rate: int) -> list[float]:
    """How long each post waited for its answer."""
    started, answers = time.monotonic(), []
    with ThreadPoolExecutor(_SENDERS) as senders:
        for number in range(posts):
            body = msgspec.json.encode([next(events) for _ in range(batch)])
            time.sleep(max(0, started + number * batch / rate - time.monotonic()))
            answers.append(senders.submit(_post, bridge, body, batch))
    return [answer.result() for answer in answers]


def _send_metrics(bridge: Bridge, lines: int, rate: int) -> None:
    with closing(TrafficSender(bridge.statsd_port)) as sender:
        sender.send([(1, b"airflow.ti_successes:1|c")] * lines, rate)


def _drain(bridge: Bridge) -> None:
    deadline = time.monotonic() + 120
    # Not parsed, since that takes seconds at 30,000 DAGs.
    while 'queue_events{sink="opensearch"} 0' not in requests.get(f"{bridge.url}/metrics", timeout=60).text:
        if time.monotonic() > deadline:
            raise click.ClickException(f"the queue did not empty:\n{bridge.log()}")
        time.sleep(0.5)


def _check_totals(scrape: Scrape, server: OpenSearch, sent: int) -> None:
    indexed, delivered = server.count(), scrape.total("airvane_events_delivered_total")
    if not sent == indexed == delivered:
        raise click.ClickException(f"sent {sent}, but the bridge delivered {delivered} and the index holds {indexed}")


@click.command()
@click.option("--rate", default=2000, show_default=True, help="Events a second.")
@click.option("--lines", default=5000, show_default=True, help="StatsD lines a second, sent meanwhile.")
@click.option("--seconds", default=45, show_default=True)
@click.option("--batch", default=100, show_default=True, help="Events a post.")
@click.option("--dags", default=3000, show_default=True)
def main(rate: int, lines: int, seconds: int, batch: int, dags: int) -> None:
    """Fails if the totals differ, if delivery ends more than 5 s behind, or if a StatsD line is lost."""
    with tempfile.TemporaryDirectory() as folder, running_opensearch(heap="1g") as server:
        rows = "".join(f"pipeline_{number}*,{number % 90}\n" for number in range(0, dags, 10))
        Path(folder, "dags.csv").write_text(f"dag_id,cost_centre\n{rows}", encoding="utf-8")
        settings = f"events: {{lookup: dags.csv, destinations: [opensearch: {{url: '{server.url}'}}]}}"
        with running_bridge(Path(folder), settings, [_UDP_BUFFER]) as bridge, ThreadPoolExecutor() as beside:
            events, posts, warm_posts = plugin_events(dags), rate * seconds // batch, _WARM_UP // batch
            _offer(bridge, events, warm_posts, batch, rate)
            _drain(bridge)
            processes = [psutil.Process(bridge.process.pid), psutil.Process(server.process.pid)]
            cpu_before, started = [sum(each.cpu_times()[:2]) for each in processes], time.monotonic()
            sending = beside.submit(_send_metrics, bridge, lines * seconds, lines)
            waits = _offer(bridge, events, posts, batch, rate)
            sending.result()
            _drain(bridge)
            took, sent = time.monotonic() - started, posts * batch
            cpu = [sum(each.cpu_times()[:2]) - before for each, before in zip(processes, cpu_before, strict=True)]
            memory = processes[0].memory_info().rss
            scrape = bridge.scrape()
            _check_totals(scrape, server, sent + warm_posts * batch)
    click.echo(f"{sent:,} events of {dags:,} DAGs, offered at {rate:,} a second, are in OpenSearch, each once.")
    click.echo(f"The last arrived {took - seconds:.1f} s after the {seconds} s: {sent / took:,.0f} a second in all.")
    click.echo(
        f"A post of {batch} waited {statistics.median(waits) * 1e3:.0f} ms, and at most {max(waits) * 1e3:.0f} ms."
    )
    for name, used in zip(("The bridge", "OpenSearch"), cpu, strict=True):
        click.echo(f"{name}: {used:.1f} s of CPU, {used / sent * 1e6:.0f} microseconds an event.")
    click.echo(f"The bridge's memory: {memory / 1e6:.0f} MB.")
    lost = lines * seconds - scrape.total("airvane_lines_total")
    click.echo(f"Of {lines * seconds:,} StatsD lines, {lost:,.0f} were lost. The bridge's CPU includes reading them.")
    click.echo(f"The machine's load: {psutil.getloadavg()[0]:.1f} on {psutil.cpu_count()} cores.")
    if lost:
        raise click.ClickException("StatsD lines were lost")
    if took - seconds > _LONGEST_LAG:
        raise click.ClickException(f"{rate:,} a second were not sustained")


if __name__ == "__main__":
    main()
