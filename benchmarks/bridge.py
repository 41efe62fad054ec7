"""The bridge beside statsd_exporter and the floor: CPU, memory, samples and loss."""

import gzip
import statistics
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from benchmarks.sending import TrafficSender
from benchmarks.subjects import AIRVANE, FLOOR, LARGE_BUFFER, PEER, USUAL_BUFFER, Subject, running
from benchmarks.tables import table
from benchmarks.traffic import MIXES, Datagram, Traffic

Figures = dict[str, float]

_RATE, _QUIET_RATE = 20_000, 2_000
_BUFFERS = {LARGE_BUFFER: "4 MiB buffer", USUAL_BUFFER: "208 KiB buffer"}
_FLOOD_RATES = {LARGE_BUFFER: 100_000, USUAL_BUFFER: 30_000}
_TURN_SECONDS = 5
_LEAST_SHARE_SENT = 0.95
_TASKS_A_DAG = 10
_IDLE_DAGS, _IDLE_SECONDS = 50, 60


class Measurement:
    """One subject, and all that was sent to it."""

    def __init__(self, subject: Subject, sender: TrafficSender) -> None:
        self.subject = subject
        self.sender = sender
        self.figures: Figures = {}
        self._sent = self._lost = 0
        self._scrape = ""

    def send(self, datagrams: Sequence[Datagram], rate: int) -> float:
        """Microseconds of CPU a line."""
        before = self.subject.cpu_seconds()
        reached = self.sender.send(datagrams, rate)
        self.subject.wait_until_idle()
        if reached < rate * _LEAST_SHARE_SENT:
            click.echo(f"The machine sent {self.subject.name} only {reached:,.0f} of {rate:,} lines a second.\n")
        self._sent += len(datagrams)
        return (self.subject.cpu_seconds() - before) / len(datagrams) * 1e6

    def cold_start(self, census: Sequence[Datagram]) -> None:
        self.figures["CPU a line on a cold start, µs"] = self.send(census, _RATE)
        self._count_losses(f"on a cold start at {_RATE:,}/s")
        self.figures["Samples"] = self._scrape.count("\nairflow_")

    def after_steady_traffic(self) -> None:
        self.figures["CPU a gzipped scrape, ms"] = self._count_losses("in steady traffic")
        self.figures["Peak memory, MiB"] = self.subject.peak_mebibytes()

    def flood(self, datagrams: Sequence[Datagram], rate: int) -> None:
        with self._being_scraped():
            self.send(datagrams, rate)
        self._count_losses(f"at {rate:,}/s while scraped")

    def check_totals(self, traffic: Traffic) -> None:
        self.subject.check_totals(traffic.sent, self._lost, self._scrape)

    def _count_losses(self, when: str) -> float:
        """Since the last count. Gives the scrape's milliseconds of CPU."""
        before = self.subject.cpu_seconds()
        body = self.subject.fetch(packed=True)
        cpu, self._scrape = (self.subject.cpu_seconds() - before) * 1000, gzip.decompress(body).decode()
        lost = self._sent - self.subject.lines_read(self._scrape)
        self.figures[f"Lines lost {when}"], self._lost = lost - self._lost, lost
        return cpu

    @contextmanager
    def _being_scraped(self) -> Iterator[None]:
        """With a second between scrapes, where the stack leaves fifteen."""
        done = threading.Event()

        def scrape() -> None:
            while not done.wait(1):
                self.subject.fetch(packed=True)

        with ThreadPoolExecutor() as pool:
            scraping = pool.submit(scrape)
            try:
                yield
            finally:
                done.set()
            scraping.result()


@dataclass
class Benchmark:
    peer: Path | None
    unmapped_peer: bool
    dags: int
    seed: int
    id_length: int
    seconds: int
    thorough: bool

    def compare(self, mix: str, buffer: int) -> dict[str, Figures]:
        """Steady traffic goes to each in turn, since a shared machine's speed drifts by a third within minutes."""
        is_large = buffer == LARGE_BUFFER
        traffic = self._traffic(mix, min(self.dags, self.dags * _TASKS_A_DAG // MIXES[mix].tasks))
        with ExitStack() as stack:
            names = [AIRVANE, *[PEER] * bool(self.peer), *[FLOOR] * (self.thorough and mix == "preset" and is_large)]
            runs = [stack.enter_context(self._started(name, mix, buffer)) for name in names]
            bridges, census = [run for run in runs if run.subject.name != FLOOR], list(traffic.census())
            for run in bridges:
                run.cold_start(census)
            for rate in (_QUIET_RATE, _RATE) if self.thorough else (_RATE,):
                turns = (_turn(traffic, rate) for _ in range(self.seconds // _TURN_SECONDS))
                by_turn = [[run.send(turn, rate) for run in runs] for turn in turns]
                for run, costs in zip(runs, zip(*by_turn, strict=True), strict=True):
                    run.figures[f"CPU a line at {rate:,}/s, µs"] = statistics.mean(costs)
            flood = _turn(traffic, _FLOOD_RATES[buffer]) if self.thorough or not is_large else []
            for run in bridges:
                run.after_steady_traffic()
                if flood:
                    run.flood(flood, _FLOOD_RATES[buffer])
                run.check_totals(traffic)
        return {run.subject.name: run.figures for run in runs}

    def idle(self, mix: str) -> Figures:
        """A recording at its own pace, scraped as the stack does."""
        traffic = self._traffic(mix, _IDLE_DAGS)
        with self._started(AIRVANE, mix, LARGE_BUFFER) as run:
            run.send(list(traffic.census()), _QUIET_RATE)
            before, started, next_scrape = run.subject.cpu_seconds(), time.monotonic(), 0
            for moment, datagram in traffic.as_recorded(_IDLE_SECONDS):
                time.sleep(max(0, started + moment - time.monotonic()))
                run.sender.send([datagram], _RATE)
                if moment >= next_scrape:
                    for tier in ("fast", "bulk") if next_scrape % 15 == 0 else ("fast",):
                        run.subject.fetch(packed=True, tier=tier)
                    next_scrape += 5
            share = (run.subject.cpu_seconds() - before) / (time.monotonic() - started)
            return {"CPU, % of a core": share * 100, "Peak memory, MiB": run.subject.peak_mebibytes()}

    def _traffic(self, mix: str, dags: int) -> Traffic:
        return Traffic(mix, dags, self.seed, self.id_length)

    @contextmanager
    def _started(self, name: str, mix: str, buffer: int) -> Iterator[Measurement]:
        with (
            running(name, self.peer, buffer, tagged=MIXES[mix].is_tagged, mapped=not self.unmapped_peer) as subject,
            closing(TrafficSender(subject.statsd_port)) as sender,
        ):
            yield Measurement(subject, sender)


def _turn(traffic: Traffic, rate: int) -> list[Datagram]:
    return list(traffic.steady(rate * _TURN_SECONDS))


def _ratios(by_subject: dict[str, Figures]) -> Figures:
    ours = by_subject[AIRVANE]
    return {name: figure / ours[name] for name, figure in by_subject[PEER].items() if "lost" not in name}


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--peer", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A statsd_exporter binary.")
@click.option("--unmapped-peer", is_flag=True, help="Give it no mappings, so that each of its timers is a summary.")
@click.option("--mix", "mixes", type=click.Choice([*MIXES, "all"]), multiple=True, default=("preset", "busy"))
@click.option("--dags", default=3000, help="A mix with over ten tasks a DAG has fewer, and as many tasks.")
@click.option("--seed", default=1)
@click.option("--id-length", default=24, help="The mean length of an id.")
@click.option(
    "--seconds",
    type=click.IntRange(_TURN_SECONDS),
    default=10,
    help="For each rate. The peer's collector runs seldom, so more is steadier.",
)
@click.option("--small-buffer", is_flag=True, help="Also send the first mix to the buffer that most hosts allow.")
@click.option("--thorough", is_flag=True, help="Add a low rate, a flood, the floor and an idle deployment.")
def main(mixes: Sequence[str], *, small_buffer: bool, **options: Any) -> None:  # noqa: ANN401
    if int(Path("/proc/sys/net/core/rmem_max").read_text(encoding="ascii")) < LARGE_BUFFER:
        raise click.ClickException(f"allow a larger buffer first: sudo sysctl -w net.core.rmem_max={LARGE_BUFFER}")
    benchmark, mixes = Benchmark(**options), list(MIXES) if "all" in mixes else mixes
    ratios = {}
    for mix, buffer in [*((mix, LARGE_BUFFER) for mix in mixes), *[(mixes[0], USUAL_BUFFER)] * small_buffer]:
        title, by_subject = f"{mix}, {_BUFFERS[buffer]}", benchmark.compare(mix, buffer)
        click.echo(table(title, by_subject) + "\n")
        if benchmark.peer:
            ratios[title] = _ratios(by_subject)
    if benchmark.thorough:
        click.echo(table(f"{_IDLE_DAGS} DAGs, idle", {AIRVANE: benchmark.idle(mixes[0])}) + "\n")
    if ratios:
        click.echo(table(f"{PEER}'s figure over {AIRVANE}'s", ratios))


if __name__ == "__main__":
    main()
