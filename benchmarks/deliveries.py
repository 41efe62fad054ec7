"""What forecasts cost with 3,000 DAGs and 300 deadlines, at the busiest hour: python -m benchmarks.deliveries."""

import tempfile
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import Any
from unittest import mock

import msgspec

from airvane.bridge.core import Core
from airvane.bridge.garbage import FullCollections
from airvane.model.api import OpenRuns
from airvane.model.dag import Listing
from airvane.model.run import Run
from benchmarks.simulated_days import DAY, FIRST_DAY, PlayedRun, graph_of, listing_at, pipelines, play, run_at, tries_at
from benchmarks.tables import table
from tests.support import core as simulation

_DAGS, _CHAINED, _DAYS = 3000, 900, 12
_NOW = (FIRST_DAY + _DAYS) * DAY + 2.5 * 3600
_SECONDS, _LISTED_EVERY = 120, 15
# Nothing polls it, since the benchmark fills the account itself.
_SETTINGS = "deployments: {prod: {url: 'http://127.0.0.1:1', username: viewer, password: none}}"


def fill(core: Core) -> OpenRuns:
    tracker, chained, open_runs = core.tracker, pipelines(1, _CHAINED), defaultdict[str, list[Run]](list)
    days = [dict[str, PlayedRun]() for _ in range(_DAYS + 1)]
    for number in range(_DAGS - len(chained)):
        tracker.dags.mark_listed(tracker.dags.see("prod", f"other_{number}"), Listing(), paused=False, is_new=False)
    for each in chained:
        played = [play(each, day, runs, 1) for day, runs in enumerate(days)]
        tags = (time.strftime("deadline: %H:%M UTC", time.gmtime(each.deadline)),) if each.deadline else ()
        listing = msgspec.structs.replace(listing_at(each, played[-1], _NOW), tags=tags)
        tracker.dags.mark_listed(dag := tracker.dags.see("prod", each.dag_id), listing, paused=False, is_new=False)
        tracker.dags.mark_history_read(dag)
        for one in (one for one in played if one.due <= _NOW):
            tracker.observe_runs([run := run_at(each, one, _NOW)], watched_from=_NOW)
            tracker.observe_tries(tries_at(run, one, _NOW))
            open_runs[each.dag_id] += [] if run.ended else [run]
        core.history.flush()
    for dag_id, record in graph_of(chained).dags.items():
        fields = {name: getattr(record, name) for name in ("produces", "condition", "references", "tasks")}
        tracker.dependencies.change("prod", dag_id, **fields)
    return OpenRuns(_NOW, {dag_id: runs for dag_id, runs in open_runs.items() if runs})


def steps(bridge: Any, open_runs: OpenRuns) -> Iterator[None]:  # noqa: ANN401
    """Two minutes of the parts that deadlines and forecasts need."""
    core = bridge.core
    tracker, detectors, api = core.tracker, core.detectors, core.tracker.api("prod")
    for second in range(_SECONDS):
        bridge.now += 1
        core.clock.read()
        api.runs_read_at = api.tries_read_at = core.clock.wall
        if second % _LISTED_EVERY == 0:
            api.open_runs = OpenRuns(core.clock.wall, open_runs.by_dag)
        parts = tracker.dependencies.tick(), tracker.timings.tick(["prod"])
        for part in (*parts, detectors.deadlines.steps(), detectors.deliveries.steps()):
            yield from part
            yield


def read_history(bridge: Any, open_runs: OpenRuns) -> None:  # noqa: ANN401
    """The history's thread must keep step with a clock that runs so fast."""
    before = None
    for _ in steps(bridge, open_runs):
        if bridge.now != before:
            before = bridge.now
            bridge.core.history.ask(lambda _connection: None).result()


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(simulation, "START", _NOW),
        closing(simulation.SimulatedBridge(_SETTINGS, Path(folder))) as bridge,
    ):
        FullCollections()  # As in the bridge, no step holds a full collection of garbage.
        open_runs = fill(bridge.core)
        read_history(bridge, open_runs)
        # To read the processor's clock takes longer than most steps, so the whole is timed apart from them.
        began = time.thread_time()
        deque(steps(bridge, open_runs), maxlen=0)
        share = (time.thread_time() - began) / _SECONDS
        longest = max(end - start for start, end in pairwise(time.thread_time() for _ in steps(bridge, open_runs)))
        states = Counter(each.state for each in bridge.core.detectors.deliveries.present())
    figures = {"Share of a core (%)": 100 * share, "Longest step (ms)": 1000 * longest}
    print(table("", {"Forecasts": figures | {f"Deliveries: {state}": count for state, count in states.items()}}))


if __name__ == "__main__":
    main()
