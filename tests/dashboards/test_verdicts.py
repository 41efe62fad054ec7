"""What the dashboards say in each state that a deployment can be in, on a real Prometheus."""

import pytest

from dashboards.kit.gaps import BRIDGE_NOT_SEEN, INCOMPLETE
from tests.dashboards.shipped import PANELS
from tests.dashboards.situations import (
    ALERTMANAGER_DEAD,
    BRIDGE_GONE,
    DISK_FILLING,
    LONG_AGO,
    NOW,
    PAGES_DROPPED,
    PASSWORD_MENDED,
    VERDICTS,
    every_situation,
)
from tests.support.prometheus import running_prometheus
from tests.viewer.serving import running_viewer

SENTENCES = {name for name in PANELS if name.endswith(("?", "Set-up"))}


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    folder, history = tmp_path_factory.mktemp("overview"), every_situation()
    with running_prometheus(folder, history=history) as prometheus, running_viewer(prometheus.url, folder) as viewer:
        yield viewer


@pytest.mark.parametrize("deployment", VERDICTS)
def test_the_verdict_is_the_worst_that_is_true(viewer, deployment):
    assert viewer.stat("Is Airflow all right?", deployment=deployment, end=NOW).startswith(VERDICTS[deployment][1])


def test_a_dead_bridge_is_named_whichever_deployment_is_chosen(viewer):
    selection = {"deployment": "well", "start": LONG_AGO - 60, "end": LONG_AGO}

    assert "cannot reach Airvane's bridge" in viewer.stat("Is Airflow all right?", **selection)
    assert [row["Alert"] for row in viewer.rows("Firing alerts", **selection)] == ["AirvaneBridgeDown"]


def test_a_prometheus_that_has_only_just_started_does_not_blame_the_bridge(viewer):
    assert "not scraped" in viewer.stat("Is Airflow all right?", start=LONG_AGO - 120, end=LONG_AGO - 60)


@pytest.mark.parametrize("end", [BRIDGE_GONE, BRIDGE_GONE + 200, NOW + 55], ids=["at once", "later", "now"])
def test_no_panel_shows_what_a_bridge_said_before_it_went(viewer, end):
    asked = {"deployment": "prod", "dag": "etl", "end": end}
    shown = {
        name: viewer.panel(name, **asked)
        for name, panel in PANELS.items()
        if panel["type"] != "timeseries" and name not in SENTENCES and "[$__range]" not in str(panel)
    }

    assert viewer.stat("Is Airflow all right?", **asked).startswith("Unknown")
    assert viewer.stat("airvane: Can Airvane be trusted?", **asked).startswith("No")
    for name, contents in shown.items():
        if "rows" in contents:
            assert [row.get("note") for row in contents["rows"]] == [BRIDGE_NOT_SEEN], name
        else:
            (value,) = contents["values"]
            assert contents["field"]["mappings"][0]["options"][f"{value['value']:g}"]["text"] == BRIDGE_NOT_SEEN, name


def test_what_ended_while_prometheus_was_away_is_gone_at_its_first_scrape(viewer):
    assert viewer.stat("Set-up", end=PASSWORD_MENDED - 25).startswith("Fix the API's address or login")
    assert viewer.stat("Set-up", end=PASSWORD_MENDED).startswith("Optional")
    assert viewer.stat("Is Airflow all right?", end=PASSWORD_MENDED).startswith("Yes")
    assert viewer.rows("airvane: API errors", end=PASSWORD_MENDED) == []


@pytest.mark.parametrize("end", [ALERTMANAGER_DEAD, PAGES_DROPPED], ids=["dead", "dropped"])
def test_nothing_is_green_while_no_page_can_be_sent(viewer, end):
    assert viewer.stat("airvane: Can Airvane be trusted?", end=end).startswith("No: Alertmanager")
    assert "no page can be sent" in viewer.stat("Is Airflow all right?", end=end)


def test_airvane_names_its_own_alert_and_counts_its_drops(viewer):
    assert viewer.stat("airvane: Can Airvane be trusted?", end=DISK_FILLING) == "Partly: AirvaneDiskFilling is firing"
    assert [row["Alert"] for row in viewer.rows("airvane: Its own alerts", end=DISK_FILLING)] == ["AirvaneDiskFilling"]
    assert viewer.rows("airvane: Dropped, by reason", end=DISK_FILLING) == [{"Reason": "malformed", "Dropped": 3}]


def test_a_silent_deployment_is_not_counted_as_zero(viewer):
    assert viewer.stat("Backlog", deployment="idle", end=NOW) == 0
    assert viewer.stat("Backlog", deployment=["idle", "died"], end=NOW) == INCOMPLETE
    assert viewer.stat("Backlog", deployment=["pools", "died"], end=NOW) == [6, INCOMPLETE]
    assert viewer.stat("Late DAGs", deployment=["url-only", "api-down"], end=NOW) == INCOMPLETE
    assert viewer.rows("DAGs that are late", deployment=["url-only", "api-down"], end=NOW) == [
        {"Note": "The API of api-down cannot be read"}
    ]


def test_a_deployment_that_never_sent_anything_is_named_and_not_all_is_well(viewer):
    chosen = {"deployment": ["well", "new", "died", "url-only", "api-down"], "end": NOW}

    assert viewer.stat("Is Airflow all right?", deployment=["well", "new"], end=NOW).startswith("Unknown: one of")
    assert {row["Deployment"]: (row["Metrics"], row["API"]) for row in viewer.rows("Deployments", **chosen)} == {
        "well": ("arriving", "no URL"),
        "new": ("none yet", "no URL"),
        "died": ("silent", "no URL"),
        "url-only": ("none yet", "read"),
        "api-down": ("arriving", "not read"),
    }


def test_pools_and_dags_of_one_name_stay_apart(viewer):
    lines = viewer.lines(
        "capacity: Pools in use, busiest five", deployment=["pools", "idle"], pool="half", end=NOW + 15
    )
    both = {"deployment": ["slow-run", "twin"], "dag": "etl", "end": NOW}
    bars = [each["labels"] for each in viewer.panel("dags: Slowest", **both)["values"]]

    assert {name: values[-1] for name, values in lines.items()} == {"half (pools)": 0.5, "half (idle)": 0}
    assert [viewer.stat("dag: Latest duration", **both, **{"in": each}) for each in both["deployment"]] == [10, 70]
    assert [each["deployment"] for each in bars if each["dag_id"] == "etl"] == ["slow-run", "twin"]


def test_a_slow_run_is_plain_on_its_dags_dashboard_and_ranks_first(viewer):
    asked = {"deployment": "slow-run", "dag": "etl", "end": NOW}

    assert [(each["labels"]["name"], each["value"]) for each in viewer.panel("dag: DAG", **asked)["values"]] == [
        ("etl in slow-run", 1)
    ]
    assert viewer.rows("dag: Open runs", **asked) == [{"State": "running", "For": 900, "Slow by": 890}]
    assert [row["Alert"] for row in viewer.rows("dag: Firing alerts", **asked)] == ["AirflowDagRunSlow"]
    assert list(viewer.bars("dags: Slowest", **asked).items()) == [("etl", 900), ("other", 60)]


def test_triage_lists_each_dag_that_is_counted_as_failing_once(viewer):
    asked = {"deployment": "old-and-new", "end": NOW}

    assert viewer.stat("Failing DAGs", **asked) == 3
    assert [row["DAG"] for row in viewer.rows("triage: What failed first", **asked)] == ["new"]
    assert sorted(row["DAG"] for row in viewer.rows("triage: Failing since before", **asked)) == ["old", "older"]


def test_an_alert_keeps_its_start_through_a_restart_and_says_who_silenced_it(viewer):
    rows = viewer.rows("Firing alerts", deployment="restarted", end=NOW)

    assert {row["Alert"]: (row["Since"] / 1000, row["Silenced"]) for row in rows} == {
        "AirflowPoolExhausted": (LONG_AGO, "silenced by alice until noon"),
        "AirflowSchedulerSlow": (NOW, None),
    }


def test_a_new_files_first_parse_is_ranked_and_a_dead_processor_is_on_top(viewer):
    assert viewer.bars("scheduler: Slowest files", deployment="new-file", end=NOW) == {"new.py": 25}
    assert PANELS["scheduler: DAG processor"]["gridPos"]["y"] == 0


def test_an_empty_table_of_several_queries_has_a_row_that_says_so(viewer):
    for name, panel in PANELS.items():
        if panel["type"] == "table" and len(panel["targets"]) > 1:
            (row,) = viewer.panel(name, deployment="no such", end=NOW)["rows"]
            assert row["note"] in {panel["fieldConfig"]["defaults"]["noValue"], "Needs Airflow's URL"}, name


def test_one_dead_scheduler_is_not_hidden_by_another_deployment(viewer):
    assert viewer.stat("Scheduler", deployment="well", end=NOW) == "Up"
    assert viewer.stat("Scheduler", deployment=["well", "scheduler-down"], end=NOW) == "Down"


def test_a_component_that_is_down_outranks_one_that_is_not_responding(viewer):
    assert viewer.stat("API server", deployment="api-restarting", end=NOW) == "Not responding"
    assert viewer.stat("API server", deployment=["api-restarting", "api-down"], end=NOW) == "Down"


def test_one_deployments_schedulers_do_not_stand_in_for_anothers(viewer):
    assert viewer.stat("scheduler: Live schedulers", deployment=["one-scheduler", "none-left"], end=NOW) == 0


def test_nothing_received_is_never_a_zero(viewer):
    stats = [name for name, panel in PANELS.items() if panel["type"] == "stat" and name not in SENTENCES]
    shown = {name: viewer.stat(name, deployment="new", end=NOW) for name in stats}

    assert {name: value for name, value in shown.items() if value not in {None, "Needs Airflow's URL"}} == {}


@pytest.mark.parametrize("name", ["Failed runs", "dag: Failed runs"])
def test_no_failed_run_is_a_zero_only_where_metrics_count_the_runs(viewer, name):
    assert viewer.stat(name, deployment="well", dag="etl", end=NOW) == 0
    assert viewer.stat(name, deployment="url-only", dag="etl", end=NOW) is None


def test_a_broken_file_is_listed_through_a_restart_and_even_with_no_name(viewer):
    files = "scheduler: Files that fail to import"

    assert viewer.stat("Import errors", deployment="restarting", end=NOW) == 1
    assert [row["File"] for row in viewer.rows(files, deployment="restarting", end=NOW)] == ["new.py"]
    assert viewer.rows(files, deployment="import-error", end=NOW)[0]["Error"].startswith("Not known")


@pytest.mark.parametrize(
    ("deployment", "step"),
    [
        ("new", "Next: airvane enable"),
        ("url-only", "Next: airvane enable"),
        ("no-scheduler", "Next: restart the scheduler"),
        ("well", "Next: add Airflow's URL"),
        ("no-login", "Next: add a login"),
        ("url-refused", "Fix the API's address or login"),
        ("late", "Optional: install the plugin"),
    ],
)
def test_set_up_names_the_next_step(viewer, deployment, step):
    assert viewer.stat("Set-up", deployment=deployment, end=NOW).startswith(step)


@pytest.mark.parametrize(
    ("deployment", "answer"),
    [
        ("new", "Unknown"),
        ("well", "Neither"),
        ("failing-for-days", "Neither"),
        ("failing", "One DAG"),
        ("broken-file", "One DAG"),
        ("two-failing", "Several DAGs"),
        ("many-apart", "Several DAGs"),
        ("api-restarting", "Perhaps the platform"),
        ("many-failing", "Many DAGs"),
        ("warning", "No DAG has failed, but"),
        ("own-errors-and-a-full-pool", "The DAGs: the platform's warning explains no failure"),
        ("late-and-a-full-pool", "No DAG has failed, but"),
        ("worker-lost", "Perhaps the platform: it is losing tasks"),
        (["well", "new"], "Unknown: one of the deployments"),
        ("critical", "The platform: no worker"),
        ("database-down", "The platform: the database"),
    ],
)
def test_triage_tells_one_dag_from_the_platform(viewer, deployment, answer):
    assert viewer.stat("triage: One DAG or the platform?", deployment=deployment, end=NOW).startswith(answer)


def test_a_dag_is_late_once_and_only_past_the_threshold_that_alerts(viewer):
    rows = viewer.rows("DAGs that are late", deployment="late", end=NOW)

    assert sorted((row["DAG"], row["Why"]) for row in rows) == [
        ("ended", "last run was slow"),
        ("hung", "past its deadline"),
        ("overdue", "run not created"),
        ("slow", "still running"),
        ("stale", "no recent success"),
    ]
    assert viewer.stat("Late DAGs", deployment="late", end=NOW) == 5


@pytest.mark.parametrize(
    ("deployment", "reason"),
    [
        ("url-only", None),
        ("well", "Needs Airflow's URL"),
        *((deployment, "API cannot be read") for deployment in ("url-refused", "api-down", "no-login")),
    ],
)
def test_a_panel_asks_for_the_url_only_where_there_is_none(viewer, deployment, reason):
    for name in ("Late DAGs", "Longest wait", "dags: Paused"):
        assert viewer.stat(name, deployment=deployment, end=NOW) == (reason or 0)
    for name in ("overview: DAGs that are late", "triage: What changed", "capacity: Queues"):
        assert viewer.rows(name, deployment=deployment, end=NOW) == ([{"Note": reason}] if reason else [])
        assert "URL" not in PANELS[name]["fieldConfig"]["defaults"]["noValue"]


def test_a_dead_bridge_is_not_taken_for_a_missing_url(viewer):
    assert viewer.stat("Late DAGs", start=LONG_AGO - 60, end=LONG_AGO) == BRIDGE_NOT_SEEN


def test_no_failing_dag_is_a_zero_once_airflow_sends_metrics(viewer):
    assert viewer.stat("Failing DAGs", deployment="well", end=NOW) == 0


def test_a_surge_shares_one_row_and_hides_no_critical_alert(viewer):
    rows = viewer.rows("Firing alerts", deployment="surge", end=NOW)

    assert {(row["Severity"], row["About"]) for row in rows} == {
        ("warning", "40 of them"),
        ("critical", "payroll"),
    }


def test_each_instance_of_a_users_own_alert_has_its_row(viewer):
    rows = viewer.rows("Firing alerts", deployment="two-disks", end=NOW)

    assert sorted(row["About"] for row in rows) == ["instance=a", "instance=b"]


def test_what_an_alert_is_about_is_not_run_together(viewer):
    assert [row["About"] for row in viewer.rows("Firing alerts", deployment="undelivered", end=NOW)] == ["slack other"]


def test_deferred_tasks_are_in_the_use_of_a_pool_that_includes_them(viewer):
    rows = viewer.rows("capacity: Pools", deployment="deferring", end=NOW)

    assert {row["Pool"]: (row["In use"], row["Deferred"]) for row in rows} == {
        "included": (0.75, 2),
        "apart": (0.25, 2),
    }


def test_a_repeated_change_has_a_row_each_time_and_what_is_hidden_is_said(viewer):
    rows = viewer.rows("triage: What changed", deployment="changed", end=NOW)

    assert sorted(row.get("Of") or row["Note"] for row in rows) == [
        "as failed",
        "as failed",
        "changed: the login cannot see the audit log",
    ]


def test_every_kind_of_pool_has_a_true_share(viewer):
    shares = {row["Pool"]: row["In use"] for row in viewer.rows("capacity: Pools", deployment="pools", end=NOW)}

    assert shares == {"closed": 1, "shrunk": 1, "half": 0.5, "unlimited": 0}
    assert viewer.stat("Backlog", deployment="pools", end=NOW) == 6


@pytest.mark.parametrize(("deployment", "rate"), [("nearly-perfect", 0.999), ("hopeless", 0)])
def test_the_success_rate_never_rounds_a_failure_away(viewer, deployment, rate):
    assert viewer.stat("Success rate", deployment=deployment, end=NOW) == rate
