"""The bridge beside statsd_exporter and the floor: CPU, memory, samples and loss."""

import statistics
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import click

from benchmarks.sending import TrafficSender
from benchmarks.subjects import AIRVANE, DEFAULT_CAP, FLOOR, LARGE_BUFFER, PEER, USUAL_BUFFER, Subject, running
from benchmarks.tables import table
from benchmarks.traffic import MIXES, Datagram, Traffic

Figures = dict[str, float]

_RATES = (2_000, 20_000)
_COLD_RATE = 20_000
_SCRAPES = 3
_TURN_SECONDS, _FLOOD_SECONDS = 5, 10
_LEAST_SHARE_SENT = 0.95
_IDLE_DAGS, _IDLE_SECONDS = 50, 60


class Measurement:
    """One subject, and all that was sent to it."""

    def __init__(self, subject: Subject, traffic: Traffic, sender: TrafficSender) -> None:
        self.subject = subject
        self.traffic = traffic
        self.sender = sender
        self._unaccounted = 0
        self._lost = 0

    def send(self, datagrams: Sequence[Datagram], rate: int) -> float:
        """Microseconds of CPU a line."""
        before = self.subject.cpu_seconds()
        reached = self.sender.send(datagrams, rate)
        self.subject.wait_until_idle()
        if reached < rate * _LEAST_SHARE_SENT:
            raise click.ClickException(f"the machine sent only {reached:,.0f} of {rate:,} lines a second")
        self._unaccounted += len(datagrams)
        return (self.subject.cpu_seconds() - before) / len(datagrams) * 1e6

    def steady_cpu(self, rate: int, seconds: int) -> float:
        return self.send(list(self.traffic.steady(rate * seconds)), rate)

    def newly_lost(self) -> int:
        """Lines lost since the last call."""
        lost = self._unaccounted - self.subject.lines_read()
        self._unaccounted -= lost
        self._lost += lost
        self.check_totals()
        return lost

    def check_totals(self) -> None:
        self.subject.check_totals(self.traffic.sent, self._lost)

    @contextmanager
    def being_scraped(self) -> Iterator[list[float]]:
        """With a second between scrapes, where the stack leaves fifteen. Gives the seconds that each took."""
        done, took = threading.Event(), []

        def scrape() -> None:
            while not done.wait(1):
                started = time.monotonic()
                self.subject.fetch(packed=True)
                took.append(time.monotonic() - started)

        with ThreadPoolExecutor() as pool:
            scraping = pool.submit(scrape)
            try:
                yield took
            finally:
                done.set()
            scraping.result()

    def scrape_cpu(self, *, packed: bool) -> float:
        """Milliseconds, with a second of traffic before each scrape."""
        total = 0.0
        for _ in range(_SCRAPES):
            self.steady_cpu(_COLD_RATE, 1)
            before = self.subject.cpu_seconds()
            self.subject.fetch(packed=packed)
            total += self.subject.cpu_seconds() - before
        return total / _SCRAPES * 1000


@contextmanager
def _run(name: str, peer: Path | None, traffic: Traffic, **options: int) -> Iterator[Measurement]:
    with (
        running(name, peer, tagged=traffic.mix.startswith("preset"), **options) as subject,
        closing(TrafficSender(subject.statsd_port)) as sender,
    ):
        yield Measurement(subject, traffic, sender)


def _cold_start(run: Measurement) -> Figures:
    cpu = run.send(list(run.traffic.census()), _COLD_RATE)
    return {
        "CPU a line on a cold start, µs": cpu,
        "Lines lost on a cold start at 20,000/s": run.newly_lost(),
        # Now, since Airvane's gauges of tasks end a few minutes later.
        "Samples": sum(not line.startswith("#") for line in run.subject.scrape().splitlines()),
    }


def _scraped(run: Measurement) -> Figures:
    figures = {
        "CPU a scrape, ms": run.scrape_cpu(packed=False),
        "CPU a gzipped scrape, ms": run.scrape_cpu(packed=True),
    }
    figures["Peak memory, MiB"] = run.subject.peak_mebibytes()
    figures |= _flood(run, 100_000)
    figures["Peak memory after that, MiB"] = run.subject.peak_mebibytes()
    if run.subject.name == AIRVANE:
        figures["Ready after kill -9, s"] = run.subject.crash_and_restart()
        run.check_totals()
    return figures


def _compare(
    runs: Sequence[Measurement], rates: Sequence[int], seconds: int, lastly: Callable[[Measurement], Figures]
) -> dict[str, Figures]:
    """Steady traffic goes to each in turn, since a shared machine's speed drifts by a third within minutes."""
    bridges = [run for run in runs if run.subject.name != FLOOR]
    figures = {run: _cold_start(run) if run in bridges else {} for run in runs}
    for rate in rates:
        turns = [[run.steady_cpu(rate, _TURN_SECONDS) for run in runs] for _ in range(seconds // _TURN_SECONDS)]
        for run, costs in zip(runs, zip(*turns, strict=True), strict=True):
            figures[run][f"CPU a line at {rate:,}/s, µs"] = statistics.mean(costs)
    for run in bridges:
        figures[run] |= {"Lines lost in steady traffic": run.newly_lost()} | lastly(run)
    return {run.subject.name: figures[run] for run in runs}


def _flood(run: Measurement, rate: int) -> Figures:
    datagrams = list(run.traffic.steady(rate * _FLOOD_SECONDS))
    with run.being_scraped() as took:
        run.send(datagrams, rate)
    return {f"Lines lost at {rate:,}/s while scraped": run.newly_lost(), "The longest of those scrapes, s": max(took)}


def _idle(run: Measurement) -> Figures:
    """A recording at its own pace, scraped as the stack does."""
    run.send(list(run.traffic.census()), _RATES[0])
    before, started, next_scrape = run.subject.cpu_seconds(), time.monotonic(), 0
    for moment, datagram in run.traffic.as_recorded(_IDLE_SECONDS):
        time.sleep(max(0, started + moment - time.monotonic()))
        run.sender.send([datagram], _COLD_RATE)
        if moment >= next_scrape:
            for tier in ("fast", "bulk") if next_scrape % 15 == 0 else ("fast",):
                run.subject.fetch(packed=True, tier=tier)
            next_scrape += 5
    share = (run.subject.cpu_seconds() - before) / (time.monotonic() - started)
    return {"CPU, % of a core": share * 100, "Peak memory, MB": run.subject.peak_mebibytes() * 2**20 / 1e6}


def _print(title: str, by_subject: dict[str, Figures]) -> None:
    ours, theirs = by_subject[AIRVANE], by_subject.get(PEER, {})
    ratios = {name: figure / ours[name] for name, figure in theirs.items() if "lost" not in name}
    click.echo(table(title, by_subject | ({"Ratio": ratios} if ratios else {})) + "\n")


_LOADS = [
    ("4 MiB buffer", LARGE_BUFFER, _RATES, _scraped),
    ("208 KiB buffer", USUAL_BUFFER, _RATES[1:], lambda run: _flood(run, 30_000)),
]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--peer", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A statsd_exporter binary.")
@click.option("--mix", "mixes", type=click.Choice(list(MIXES)), multiple=True, default=("preset", "untagged"))
@click.option("--dags", default=3000, help="Each has ten tasks.")
@click.option("--seed", default=1)
@click.option("--id-length", default=24, help="The mean length of an id.")
@click.option(
    "--seconds",
    type=click.IntRange(_TURN_SECONDS),
    default=30,
    help="For each rate. The peer's collector runs seldom, so less is unsteady.",
)
@click.option("--brief", is_flag=True, help="Leave out the small buffer and the idle deployment.")
def main(peer: Path | None, mixes: Sequence[str], seconds: int, *, brief: bool, **fleet: int) -> None:
    def traffic(mix: str) -> Traffic:
        return Traffic(mix, fleet["dags"], fleet["seed"], fleet["id_length"])

    if int(Path("/proc/sys/net/core/rmem_max").read_text(encoding="ascii")) < LARGE_BUFFER:
        raise click.ClickException(f"allow a larger buffer first: sudo sysctl -w net.core.rmem_max={LARGE_BUFFER}")
    for mix in mixes:
        for buffer, size, rates, lastly in _LOADS[: 1 if brief else None]:
            with ExitStack() as stack:
                names = [AIRVANE, *[PEER] * bool(peer), *[FLOOR] * (size == LARGE_BUFFER)]
                runs = [stack.enter_context(_run(name, peer, traffic(mix), buffer_bytes=size)) for name in names]
                _print(f"{fleet['dags']:,} DAGs, {mix}, {buffer}", _compare(runs, rates, seconds, lastly))
    if not brief:
        idle = {}
        for name, size in (("4 MiB buffer", LARGE_BUFFER), ("Linux's default cap", DEFAULT_CAP)):
            with _run(AIRVANE, peer, Traffic(mixes[0], _IDLE_DAGS), buffer_bytes=size) as run:
                idle[name] = _idle(run)
        click.echo(table(f"{_IDLE_DAGS} DAGs, idle", idle))


if __name__ == "__main__":
    main()
