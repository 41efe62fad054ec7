"""What the Prometheus of `airvane up` needs: series, memory, CPU and disk, and how long its scrapes take."""

import itertools
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import requests
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.subjects import AIRVANE, running
from benchmarks.tables import table
from benchmarks.traffic import Traffic
from tests.support.prometheus import History
from tests.support.stack import running_stack
from tests.support.waiting import until

_DAGS_A_LINE_A_SECOND = 6
_BATCHES_A_SECOND = 5
_BLOCK_SECONDS = 7200
# Prometheus writes the first, and with 35 days of retention merges them into the second within three days.
_HOURS_IN_A_BLOCK = (2, 54)
_SECONDS_BETWEEN_SCRAPES = {"medium": 15, "slow": 60}
_JOBS = {"fast": "airvane", "medium": "airvane-bulk", "slow": "airvane-slow"}


def own_total(url: str, name: str, kind: str = "", **query: str) -> float:
    """Of one of a program's own metrics."""
    families = text_string_to_metric_families(requests.get(f"{url}/metrics", query, timeout=60).text)
    samples = (sample for family in families for sample in family.samples if sample.name == name)
    return sum(sample.value for sample in samples if sample.labels.get("type", "").startswith(kind))


def play_census(traffic: Traffic, port: int) -> None:
    with socket.create_connection(("127.0.0.1", port)) as sender:
        sender.sendall(b"".join(line + b"\n" for _, line in traffic.census()))


def play(traffic: Traffic, port: int, seconds: float) -> None:
    batch = round(traffic.dags / _DAGS_A_LINE_A_SECOND / _BATCHES_A_SECOND) or 1
    batches, started = round(seconds * _BATCHES_A_SECOND), time.monotonic()
    lines = traffic.steady(batch * batches)
    with socket.create_connection(("127.0.0.1", port)) as sender:
        for number in range(1, batches + 1):
            sender.sendall(b"".join(line + b"\n" for _, line in itertools.islice(lines, batch)))
            time.sleep(max(started + number / _BATCHES_A_SECOND - time.monotonic(), 0))


def _bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _measure(dags: int, seconds: int) -> Iterator[tuple[str, float]]:
    traffic = Traffic("preset", dags)
    with TemporaryDirectory() as folder, redirect_stdout(sys.stderr), running_stack(Path(folder)) as stack:

        def one(promql: str) -> float:
            return float(stack.query(promql)[0][1])

        def totals() -> list[float]:
            return [own_total(stack.url("prometheus"), "process_cpu_seconds_total"), _bytes_in(journal)]

        play_census(traffic, stack.statsd_port)
        until(lambda: stack.query(f"sum(airflow_dag_runs_total) == {dags}"), "every run", timeout=300, interval=2)
        until(lambda: stack.query("count(airflow_task_starts_total)"), "every task", timeout=300, interval=2)
        (journal,) = stack.state_dir.rglob("wal")
        before = totals()
        play(traffic, stack.statsd_port, seconds)
        cpu, written = ((now - then) / seconds for now, then in zip(totals(), before, strict=True))
        yield "Series", own_total(stack.url("prometheus"), "prometheus_tsdb_head_series")
        yield "Samples a second", one("sum(sum_over_time(scrape_samples_scraped[1m] offset 20s)) / 60")
        yield "Peak memory, MiB", one('max_over_time(process_resident_memory_bytes{job="prometheus"}[1h])') / 2**20
        yield "CPU, % of a core", cpu * 100
        yield "Write-ahead log, MB an hour", written * 3600 / 1e6
        for tier, job in _JOBS.items():
            yield f"Series in the {tier} tier", one(f'scrape_samples_scraped{{job="{job}"}}')
            yield f"Its longest scrape ({tier}), s", one(f'max_over_time(scrape_duration_seconds{{job="{job}"}}[1h])')
        yield "Scrapes that failed", one('sum(count_over_time(up{job=~"airvane.*"}[1h]) - sum_over_time(up[1h]))')
        yield "Evaluations of rules that were missed", one("sum(prometheus_rule_group_iterations_missed_total)")


def _block_bytes(tier: str, scrapes: list[list[bytes]], times: int) -> int:
    """Of one block that holds those two hours so many times over, with each scrape on time."""
    history, every = History(), _SECONDS_BETWEEN_SCRAPES[tier]
    for number, scrape in enumerate(scrapes * times):
        history.add_scrape(number * every, {"job": _JOBS[tier], "instance": "bridge"}, scrape)
    with TemporaryDirectory() as folder:
        history.write(Path(folder, "data"))
        return _bytes_in(Path(folder))


def _bytes_a_series_and_day(dags: int = 50) -> dict[int, dict[str, float]]:
    """By the hours in a block, and by tier. A series has its labels once in each block, however long that is."""
    traffic, step = Traffic("preset", dags), min(_SECONDS_BETWEEN_SCRAPES.values())
    scrapes: dict[str, list[list[bytes]]] = {tier: [] for tier in _SECONDS_BETWEEN_SCRAPES}
    lines = traffic.steady(_BLOCK_SECONDS * dags // _DAGS_A_LINE_A_SECOND)
    with running(AIRVANE) as bridge, socket.create_connection(("127.0.0.1", bridge.statsd_port)) as sender:
        play_census(traffic, bridge.statsd_port)
        bridge.wait_until_idle()
        for second in range(0, _BLOCK_SECONDS, step):
            batch = itertools.islice(lines, step * dags // _DAGS_A_LINE_A_SECOND)
            sender.sendall(b"".join(line + b"\n" for _, line in batch))
            for tier in (tier for tier, every in _SECONDS_BETWEEN_SCRAPES.items() if second % every == 0):
                scrapes[tier].append([each for each in bridge.fetch(tier=tier).splitlines() if each[:1] != b"#"])
    a_day: dict[int, dict[str, float]] = {hours: {} for hours in _HOURS_IN_A_BLOCK}
    for tier, of_tier in scrapes.items():
        first, both = (_block_bytes(tier, of_tier, times) / len(of_tier[-1]) for times in (1, 2))
        for hours, by_tier in a_day.items():
            by_tier[tier] = (first + (both - first) * (hours * 3600 / _BLOCK_SECONDS - 1)) * 24 / hours
    return a_day


@click.command(help=__doc__)
@click.option("--dags", "sizes", multiple=True, default=(50, 3000, 30_000), show_default=True)
@click.option("--seconds", default=120, show_default=True, help="Of steady traffic, at each size.")
@click.option("--blocks/--no-blocks", default=True, help="Also measures the size of blocks.")
def main(sizes: tuple[int, ...], seconds: int, *, blocks: bool) -> None:
    columns = {f"{dags:,}": dict(_measure(dags, seconds)) for dags in sizes}
    for hours, a_series in _bytes_a_series_and_day().items() if blocks else ():
        click.echo(f"Bytes a series and day, in blocks of {hours} hours: {a_series}")
        for column in columns.values():
            slow = column["Series in the slow tier"] / _SECONDS_BETWEEN_SCRAPES["slow"]
            # Every other sample is taken to cost as one of the medium tier.
            rates = {"slow": slow, "medium": column["Samples a second"] - slow}
            a_day = sum(rate * _SECONDS_BETWEEN_SCRAPES[tier] * a_series[tier] for tier, rate in rates.items())
            column[f"Blocks of {hours} hours, MB a day"] = a_day / 1e6
    click.echo(table("DAGs", columns))


if __name__ == "__main__":
    main()
