"""What each dashboard says of a made-up bad morning, on every store, and however many copies of it there are."""

import time

import pytest

from tests.dashboards.shipped import PANELS
from tests.dashboards.stores import OTHER_STORES, holding
from tests.support.prometheus import History
from tests.viewer.made_up import AIRFLOW_URL, TROUBLE, bad_morning, plausible_ids
from tests.viewer.serving import running_viewer

END = int(time.time()) // 60 * 60 - 600
DAG_IDS = plausible_ids(10)
THEN = {"end": END, "dag": DAG_IDS[0]}


@pytest.fixture(scope="module")
def history():
    return bad_morning(END, DAG_IDS, failing=DAG_IDS[:3], interval=15)


@pytest.fixture(scope="module")
def viewer(history, tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    with holding(history, "prometheus", folder) as url, running_viewer(url, folder) as viewer:
        yield viewer


@pytest.fixture(scope="module")
def answers(viewer):
    return viewer.everything(**THEN)


def test_every_panel_has_something_to_show_but_those_of_faults_that_the_morning_lacks(answers):
    assert answers.keys() == PANELS.keys()
    assert [name for name, values in answers.items() if not values] == [
        "airvane: API errors",
        "triage: Failing since before",
    ]


def test_triage_names_the_first_failure_its_error_and_the_change_before_it(viewer):
    rows = viewer.rows("triage: What failed first", **THEN)
    change, trigger = sorted(viewer.rows("triage: What changed", **THEN), key=lambda row: -row["When"])

    assert {row["DAG"] for row in rows} == set(DAG_IDS[:3])
    assert all(row["Task"] == "validate" and row["Log"].startswith(AIRFLOW_URL) for row in rows)
    assert (change["Of"], change["When"]) == ("warehouse_host", (END - TROUBLE - 120) * 1000)
    assert trigger["Of"] == DAG_IDS[0]
    assert change["When"] < min(row["Since"] for row in rows)
    assert sorted(row["DAGs"] for row in viewer.rows("triage: Shared errors", **THEN)) == [1, 2]


def test_a_failure_from_before_the_time_range_is_not_what_failed_first(viewer):
    assert viewer.rows("triage: What failed first", start=END - 300, end=END) == []
    assert viewer.stat("Failing DAGs", start=END - 300, end=END) == 3


def test_every_dag_has_one_row_with_its_state(viewer):
    rows = {row["DAG"]: row for row in viewer.rows("dags: Every DAG", **THEN)}

    assert [rows[dag_id]["State"] for dag_id in DAG_IDS] == ["failed"] * 3 + ["success"] * 6 + ["paused"]
    assert all(row["Against usual"] == pytest.approx(row["Latest"] / row["Usual"]) for row in rows.values())
    assert {row["Team"] for row in viewer.rows("dags: Every DAG", team="growth", **THEN)} == {"growth"}


def test_the_rankings_find_the_dags_that_were_made_to_flake_and_to_slow(viewer):
    assert DAG_IDS[5] in viewer.bars("dags: Flakiest", **THEN)
    assert next(iter(viewer.bars("dags: Getting slower", **THEN))) == DAG_IDS[3]
    assert DAG_IDS[5] not in viewer.bars("dags: Flakiest", team="growth", **THEN)


def test_one_dags_runs_and_tasks_agree(viewer):
    tasks = {row["Task"]: row for row in viewer.rows("dag: Tasks", **THEN)}
    bars = viewer.lines("dag: Finished runs", **THEN)

    assert viewer.stat("dag: Failed runs", **THEN) == tasks["validate"]["Failures"] == TROUBLE // 180
    assert sum(filter(None, bars["failed"])) == TROUBLE // 180
    assert (tasks["extract"]["Failures"], tasks["extract"]["Successes"]) == (0, 3600 // 180)
    assert {row["Check"]: row["Result"] for row in viewer.rows("dag: Checks on data", **THEN)} == {
        "rows": "passed",
        "fresh": "passed",
    }


def test_each_delivery_has_its_state_and_times_and_a_dag_its_neighbours(viewer):
    rows = {row["State"]: row for row in viewer.rows("deliveries: Deliveries", **THEN)}
    neighbours = {(row["Is"], row["DAG"]) for row in viewer.rows("dag: Upstream and downstream", **THEN)}

    assert rows["blocked"]["Why"] == f"It waits for {DAG_IDS[0]}, which has failed."
    assert [rows["at risk"][name] / 1000 - END for name in ("Due", "Expected", "Latest")] == [0, 300, 900]
    assert rows["done"]["On time"] == 1
    assert [viewer.stat(f"deliveries: {name}", **THEN) for name in ("Missed", "Blocked", "Done")] == [0, 1, 1]
    assert neighbours == {("upstream", DAG_IDS[-1]), *(("downstream", dag_id) for dag_id in DAG_IDS[3:6])}


def test_a_graph_reaches_the_end_of_the_range_though_its_last_step_began_before_anything_was_received(viewer):
    # A step of this range is 7 days.
    then = THEN | {"start": END - 400 * 86400}
    newest = {state: bars[-1] for state, bars in viewer.lines("Tasks by state", **then).items()}

    assert newest["scheduled"] + newest["queued"] == viewer.stat("Backlog", **THEN)
    assert len(viewer.lines("dag: Task duration, longest five", **then)) == 3


def test_a_chosen_pool_narrows_capacity(viewer):
    (row,) = viewer.rows("capacity: Pools", pool="warehouse", **THEN)

    assert (row["In use"], row["Running"], row["Queued"], row["Open"]) == (1, 6, 2, 0)
    assert viewer.stat("capacity: Running", pool="warehouse", **THEN) == 6


def test_alerts_and_changes_are_marked_when_they_happened(viewer):
    marks = {mark["title"]: (mark["start"], mark["end"]) for mark in viewer.get("airvane-overview/marks", end=END)}

    assert marks["AirflowTasksStuckQueued"] == (END - 120, END)
    assert marks["AirflowPoolExhausted began"] == (END - 60, END - 60)
    assert marks["admin: edit_variable warehouse_host"] == (END - TROUBLE - 120,) * 2


def differences(answers, others):
    return {name: (values, others[name]) for name, values in answers.items() if others[name] != pytest.approx(values)}


@pytest.mark.slow
def test_a_second_replica_and_a_second_bridge_change_no_number(history, answers, tmp_path):
    text, tripled = "".join(history.text()).removesuffix("# EOF\n"), History()
    copies = [text, text.replace('instance="bridge"', 'instance="other"'), text]
    for replica, copy in zip("abc", copies, strict=True):
        tripled.add_samples({"replica": replica}, copy)

    with holding(tripled, "prometheus", tmp_path) as url, running_viewer(url, tmp_path) as viewer:
        assert differences(answers, viewer.everything(**THEN)) == {}


@pytest.mark.parametrize("store", OTHER_STORES)
def test_another_store_gives_the_same_values_now(history, answers, store, tmp_path):
    """Stores differ at the edges of a window, so graphs and rates need only have data."""
    with holding(history, store, tmp_path) as url, running_viewer(url, tmp_path) as viewer:
        others = viewer.everything(**THEN)
    exact = [name for name, panel in PANELS.items() if panel["type"] != "timeseries" and "rate(" not in str(panel)]

    assert [name for name in answers if bool(answers[name]) != bool(others[name])] == []
    assert differences({name: answers[name] for name in exact}, others) == {}
