"""The viewer as its browser, Alertmanager and operator meet it."""

import copy
import itertools
import json
import socket
import subprocess
import sys
import time
from unittest.mock import ANY

import pytest
import requests

from airvane.base.errors import UserError
from airvane.base.locations import SHIPPED
from airvane.viewer.model import load_dashboards
from tests.dashboards.shipped import DASHBOARDS, PANELS
from tests.support.ports import free_port
from tests.support.prometheus import running_prometheus
from tests.viewer.made_up import AWKWARD_IDS, bad_morning
from tests.viewer.serving import OVERVIEW, running_viewer

END = int(time.time())


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    history = bad_morning(END, AWKWARD_IDS, failing=AWKWARD_IDS, minutes=20, tasks=7)
    for pool, state in itertools.product(AWKWARD_IDS, ["open", "running"]):
        history.add("airflow_pool_slots", {"deployment": "prod", "pool": pool, "state": state}, [(END, 1)])
    with running_prometheus(folder, history=history) as prometheus, running_viewer(prometheus.url, folder) as viewer:
        yield viewer


def get(viewer, path, **parameters):
    return requests.get(viewer.url + path, params=parameters, timeout=30)


def test_the_root_opens_the_overview_and_keeps_the_selection(viewer):
    assert get(viewer, "/?var-dag=a%26b").url == f"{viewer.url}/d/{OVERVIEW}?var-dag=a%26b"


def chosen_dags(viewer, **choice):
    return [row["DAG"] for row in viewer.rows("dag: Whose it is", end=END, **choice)]


@pytest.mark.parametrize("dag_id", AWKWARD_IDS)
def test_a_chosen_id_selects_that_dag_alone(viewer, dag_id):
    assert chosen_dags(viewer, dag=dag_id) == [dag_id]


@pytest.mark.parametrize("pools", [["ml.gpu"], AWKWARD_IDS[:1], AWKWARD_IDS[2:]])
def test_chosen_values_select_each_of_them_and_no_other(viewer, pools):
    assert {row["Pool"] for row in viewer.rows("capacity: Pools", pool=pools, end=END)} == set(pools)


@pytest.mark.parametrize(
    "value", [".*", '"} or up or up{a="', "\\", "a\nb", "\0", "'", "`", "(?i)SALES.EU", "$team", ""]
)
def test_a_chosen_value_is_never_read_as_promql_or_a_pattern(viewer, value):
    assert chosen_dags(viewer, dag=value) == []
    assert viewer.rows("capacity: Pools", pool=value, end=END) == []


def test_the_dags_on_offer_follow_the_chosen_team(viewer):
    assert viewer.get("airvane-dag/variables/dag", end=END) == sorted(AWKWARD_IDS)
    assert viewer.get("airvane-dag/variables/dag", team="growth", end=END) == sorted(AWKWARD_IDS[5:])


def test_a_graph_keeps_the_same_five_lines_throughout(viewer):
    assert len(viewer.lines("dag: Task duration, longest five", dag=AWKWARD_IDS[0], end=END)) == 5


def test_no_query_can_be_sent_through_the_viewer(viewer):
    panel = f"/api/{OVERVIEW}/panels/{PANELS['overview: Backlog']['id']}"
    then = {"from": (END - 60) * 1000, "to": END * 1000}
    plain = get(viewer, panel, **then).json()

    assert plain["values"]
    assert get(viewer, panel, **then, query="up", expr="up", **{"var-__range": "x"}).json() == plain
    assert get(viewer, "/api/v1/query", query="up").status_code == 404
    assert get(viewer, f"/api/{OVERVIEW}/variables/__name__").status_code == 404
    assert get(viewer, f"/api/{OVERVIEW}/panels/999").status_code == 404


@pytest.mark.parametrize("start", ["1700000000000", "2023-11-14T22:13:20.000Z", "2023-11-14T23:13:20+01:00"])
def test_times_are_read_as_grafana_writes_them(viewer, start):
    answer = get(viewer, f"/api/{OVERVIEW}/range", to="1700000060000", **{"from": start})

    assert answer.json() == {"from": 1_700_000_000_000, "to": 1_700_000_060_000, "now": ANY}


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("yesterday", "'yesterday' is not a time"),
        ("now-6M", "'now-6M' is not a time"),
        ("9" * 400, "is not a time"),
        ("now", "must end at least a second after"),
        ("now-401d", "longer than 400 days"),
    ],
)
def test_a_bad_time_range_is_refused_with_the_cause(viewer, start, message):
    answer = get(viewer, f"/api/{OVERVIEW}/range", **{"from": start})

    assert answer.status_code == 400
    assert message in answer.json()["error"]


def test_the_longest_range_keeps_a_graph_small(viewer):
    assert len(viewer.panel("Tasks by state", start=END - 400 * 86400, end=END)["times"]) <= 301


def test_every_runbook_is_listed_and_served(viewer):
    names = [path.stem for path in (SHIPPED / "alert_rules/runbooks").glob("*.md")]

    assert names
    for name in names:
        assert f'href="{name}"' in get(viewer, "/runbooks").text
        assert "<h2>Mitigation</h2>" in get(viewer, f"/runbooks/{name}").text


@pytest.mark.parametrize("path", ["/runbooks/Unknown", "/runbooks/..%2F..%2FREADME", "/d/unknown"])
def test_a_page_that_does_not_exist_says_so(viewer, path):
    answer = get(viewer, path)

    assert answer.status_code == 404
    assert "There is no such" in answer.text


def test_pages_and_runbooks_need_no_prometheus(tmp_path):
    labels = {"alertname": "AirvaneBridgeDown", "severity": "critical"}
    page = {
        "status": "firing",
        "alerts": [{"status": "firing", "labels": labels}],
        "commonLabels": labels,
        "commonAnnotations": {},
    }
    with socket.socket() as nobody_listens:
        nobody_listens.bind(("127.0.0.1", 0))
        with running_viewer(f"http://127.0.0.1:{nobody_listens.getsockname()[1]}", tmp_path) as viewer:
            requests.post(f"{viewer.url}/pages", json=page, timeout=30).raise_for_status()

            assert "AirvaneBridgeDown" in viewer.process.stdout.readline()
            assert get(viewer, "/runbooks/AirvaneBridgeDown").ok
            assert "Prometheus is not answering" in get(viewer, f"/api/{OVERVIEW}/panels/1").json()["error"]


def test_an_address_that_is_not_prometheus_is_named(viewer, tmp_path):
    with running_viewer(viewer.url, tmp_path) as misled:
        assert (
            f"{viewer.url} answers, but not as Prometheus" in get(misled, f"/api/{OVERVIEW}/panels/1").json()["error"]
        )


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--web.listen-address={taken}", "cannot listen for the viewer on {taken}"),
        ("--web.listen-address=9103", "'9103' is not an address such as"),
        ("--prometheus.url=prometheus", "starts with http://"),
    ],
)
def test_a_bad_flag_ends_with_the_cause(viewer, tmp_path, flag, message):
    taken = viewer.url.removeprefix("http://")
    command = [sys.executable, "-m", "airvane", "viewer", f"--web.listen-address=127.0.0.1:{free_port()}"]

    ended = subprocess.run(
        [*command, flag.format(taken=taken)], cwd=tmp_path, capture_output=True, text=True, check=False
    )

    assert message.format(taken=taken) in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.parametrize(
    ("kind", "path", "value", "named"),
    [
        ("stat", "type", "heatmap", "heatmap"),
        ("stat", "repeat", "dag", "repeat"),
        ("stat", "options graphMode", "area", "area"),
        ("stat", "fieldConfig defaults unit", "furlongs", "furlongs"),
        ("table", "transformations 0 id", "groupBy", "groupBy"),
        ("table", "fieldConfig overrides 0 properties 0 id", "custom.hidden", "hidden"),
        ("table", "fieldConfig defaults links", [{"title": "", "url": "/${__user.login}"}], "url"),
        ("timeseries", "fieldConfig defaults custom gradientMode", "hue", "gradientMode"),
    ],
)
def test_what_the_viewer_cannot_draw_is_refused_by_name(tmp_path, kind, path, value, named):
    dashboard = copy.deepcopy(DASHBOARDS["overview"])
    part = next(panel for panel in dashboard["panels"] if panel["type"] == kind)
    *parents, key = path.split()
    for parent in parents:
        part = part[int(parent) if parent.isdigit() else parent]
    part[key] = value
    (tmp_path / "overview.json").write_text(json.dumps(dashboard), encoding="utf-8")

    with pytest.raises(UserError) as raised:
        load_dashboards(tmp_path)

    assert named in raised.value.message.partition("overview.json")[2]
