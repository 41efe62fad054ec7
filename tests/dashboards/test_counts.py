"""Counts of runs, on a real Prometheus whose past holds each way in which a counter can be seen."""

import time

import pytest

from dashboards.kit.gaps import BRIDGE_NOT_SEEN
from tests.dashboards.stores import STORES, holding
from tests.support.prometheus import History
from tests.viewer.serving import running_viewer

START = int(time.time()) // 3600 * 3600 - 7200
END = START + 3600
POLLED_AT = END - 900
AWAY, UNBORN = "the bridge is not answering", "the series does not exist"
NEW_STACK = "the bridge is new too, and received a run before its first scrape"

# What scrapes found from each minute on, where the time range is minutes 0 to 60; then the runs that failed in it.
CASES = {
    "born at 1": ({-90: UNBORN, 20: 1}, 1),
    "born at 3 and then 4": ({-90: UNBORN, 20: 3, 30: 4}, 4),
    "born in the first scrape of the range": ({-90: UNBORN, 0: 1}, 1),
    "born before the range": ({-90: UNBORN, -1: 1}, 0),
    "an old total that grows": ({-90: 500, 10: 501, 59: 503}, 3),
    "grows in the first scrape of the range": ({-90: 500, 0: 501}, 1),
    "grows only after the range": ({-90: 500, 61: 501}, 0),
    "restart": ({-90: 500, 10: 501, 20: AWAY, 21: 501, 30: 502}, 2),
    "outage across the start": ({-90: 500, -30: AWAY, 10: 502}, 2),
    "outage across the end": ({-90: 500, 10: 502, 40: AWAY}, 2),
    "long outage before the range": ({-90: 500, -80: AWAY, 10: 500, 20: 501}, 1),
    "born during an outage": ({-90: UNBORN, -10: AWAY, 10: UNBORN, 20: AWAY, 30: 1}, 1),
    "prometheus is newer than the total": ({30: 500}, 0),
    "prometheus is newer and the total grows": ({30: 500, 40: 502}, 2),
    "prometheus is newer and starts before the bridge": ({30: AWAY, 31: 500, 40: 501}, 1),
    "prometheus is new and so is the series": ({30: UNBORN, 31: 1}, 1),
    NEW_STACK: ({30: 1, 40: 2}, 2),
    "a crash loses the last moments": ({-90: 500, 1: AWAY, 2: 499}, 0),
    "the bridge begins again from zero": ({-90: 500, 10: AWAY, 11: UNBORN, 20: 1, 30: 2}, 2),
    "away for the whole range": ({-90: 500, -5: AWAY}, BRIDGE_NOT_SEEN),
}


# The same bridge under other labels: for each set of labels, what its scrapes found.
COPIES = {
    "two replicas": ([({"replica": name}, {-90: 500, 10: 502}) for name in "ab"], 2),
    "a newer replica": ([({"replica": "a"}, {-90: 500, 10: 502, 40: 503}), ({"replica": "b"}, {30: 502, 40: 503})], 3),
    "a newer replica of a newborn": ([({"replica": "a"}, {-90: UNBORN, 10: 2}), ({"replica": "b"}, {30: 2})], 2),
    "two new replicas": ([({"replica": "a"}, {20: 500, 40: 501}), ({"replica": "b"}, {30: 500, 40: 501})], 1),
    "two bridges": ([({"instance": "old"}, {-90: 500, 10: 502}), ({"instance": "young"}, {-90: 7, 10: 9})], 2),
    "a bridge that moved": ([({"pod": "a"}, {-90: 500, 10: 501, 20: AWAY}), ({"pod": "b"}, {21: 501, 30: 503})], 3),
}
FAILED = {name: case[1] for name, case in (CASES | COPIES).items()}


def add_case(history, name, changes, copy):
    bridge = {"job": "airvane-bulk", "instance": name, **copy}
    team = {**bridge, "deployment": name, "team": "finance"}
    scrapes = {
        START + second: changes[max(minute for minute in changes if minute * 60 <= second)]
        for second in range(min(changes) * 60 + 7, 3900, 15)
    }
    history.add("up", bridge, [(at, int(found != AWAY)) for at, found in scrapes.items()])
    history.add("airflow_dag_info", {**team, "dag_id": "etl"}, [(at, 1) for at in scrapes if scrapes[at] != AWAY])
    own = {**bridge, "job": "airvane", "deployment": name}
    history.add("airflow_component_silence_seconds", own, [(at, 1) for at in scrapes if scrapes[at] != AWAY])
    started = min(scrapes) - (20 if name == NEW_STACK else 86400)
    ages = [(at, at - started) for at in scrapes if scrapes[at] != AWAY]
    history.add("airvane_listened_seconds_total", {**bridge, "job": "airvane"}, ages)
    totals = [(at, found) for at, found in scrapes.items() if found not in {AWAY, UNBORN}]
    history.add("airflow_dag_task_seconds_total", {**bridge, "deployment": name, "dag_id": "etl"}, totals)
    history.add("airflow_team_runs_total", {**team, "state": "failed"}, totals)


def add_airflows_own(history, name):
    """What a bridge with a login exports beside its counters, for the last hour alone."""
    bridge = {"job": "airvane-bulk", "instance": name, "deployment": name}
    hour, moments = {**bridge, "range_seconds": "3600"}, range(START - 5393, END + 300, 15)
    for series, labels, value in [
        ("airflow_range_info", hour, 1),
        ("airflow_team_runs_in_range", {**hour, "team": "finance", "state": "failed"}, 1),
        ("airflow_team_runs_in_range", {**hour, "team": "finance", "state": "success"}, 7),
        ("airflow_dag_failed_runs_in_range", {**hour, "dag_id": "etl"}, 1),
        ("airflow_tasks_not_queued_seconds", bridge, 0),
        ("airflow_component_healthy", {**bridge, "component": "api"}, 1),
    ]:
        history.add(series, labels, [(at, value) for at in moments])
    # In the other cases the bridge is not seen.
    history.add("airvane_lines_total", {"job": "airvane"}, [(at, 1) for at in moments if 0 < POLLED_AT - at < 30])
    running = [(at, 100 + 2 * (at > START + 60)) for at in moments]
    history.add("airflow_dag_task_running_seconds_total", {**bridge, "dag_id": "etl"}, running)


@pytest.fixture(scope="module", params=STORES)
def viewer(request, tmp_path_factory):
    folder, history = tmp_path_factory.mktemp("counts"), History()
    for name, (changes, _) in CASES.items():
        add_case(history, name, changes, {})
    for name, (copies, _) in COPIES.items():
        for copy, changes in copies:
            add_case(history, name, changes, copy)
    add_case(history, "polled", {-90: 500, 40: 503}, {})
    add_airflows_own(history, "polled")
    with holding(history, request.param, folder) as url, running_viewer(url, folder) as viewer:
        yield viewer


@pytest.mark.parametrize("case", FAILED)
def test_failed_runs_are_counted_exactly_and_the_bars_add_up_to_them(viewer, case):
    bars = viewer.lines("Finished runs", deployment=case, start=START, end=END).get("failed", [])

    assert viewer.stat("Failed runs", deployment=case, start=START, end=END) == FAILED[case]
    # The last bar is the minute that starts as the range ends.
    assert sum(filter(None, bars[:-1])) == (0 if FAILED[case] == BRIDGE_NOT_SEEN else FAILED[case])


def test_a_counter_of_every_dag_is_counted_alike_or_not_at_all_where_an_end_of_the_range_is_missing(viewer):
    no_start = {
        "two new replicas",
        "long outage before the range",
        *(case for case in FAILED if case.startswith("prometheus is new")),
    }
    counted = {
        case: viewer.bars("capacity: Most task time", deployment=case, start=START, end=END).get("etl")
        for case in FAILED
    }

    assert counted == {
        case: None if case in {*no_start, "outage across the end", "away for the whole range"} else count or None
        for case, count in FAILED.items()
    }


def test_headlines_are_airflows_own_where_the_bridge_has_them_and_say_when_they_are_not(viewer):
    def shown(deployment, seconds=3600):
        names = ("Failed runs", "Success rate", "Runs counted")
        return [viewer.stat(name, deployment=deployment, start=POLLED_AT - seconds, end=POLLED_AT) for name in names]

    polled = {"deployment": "polled", "end": POLLED_AT}
    assert shown("polled") == [1, 0.875, "As in Airflow"]
    assert shown("polled", 3000) == [3, 0, "As they ended"]
    assert shown(["polled", "restart"]) == [1 + 2, 0.7, "As they ended"]
    assert viewer.stat("dag: Failed runs", dag="etl", **polled) == 1
    assert list(viewer.bars("capacity: Most task time", **polled).values()) == [2]


def test_an_outage_is_a_gap_between_the_bars_and_not_a_zero(viewer):
    bars = viewer.lines("Finished runs", deployment="outage across the end", start=START, end=END)["failed"]

    assert (bars[39], bars[45]) == (0, None)


@pytest.mark.parametrize(("team", "failed"), [("finance", 2), ("growth", BRIDGE_NOT_SEEN)])
def test_runs_keep_their_team_while_the_bridge_is_away(viewer, team, failed):
    assert viewer.stat("Failed runs", deployment="outage across the end", team=team, start=START, end=END) == failed


def test_the_newest_bar_holds_a_run_that_ended_a_moment_ago(viewer):
    bars = viewer.lines("Finished runs", deployment="born at 1", start=START - 86400, end=START + 21 * 60)["failed"]

    assert bars[-1] == 1
