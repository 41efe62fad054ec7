"""The history beside a real Airflow's database, for runs from before the bridge and for those that it saw."""

import json
import signal
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from urllib.parse import quote

import pytest
import requests
from click.testing import CliRunner

from airvane.__main__ import main
from tests.support.airflow import running_airflow
from tests.support.bridge import Bridge
from tests.support.history import DAY
from tests.support.ports import free_port
from tests.support.scrapes import Scrape

pytestmark = [pytest.mark.airflow, pytest.mark.slow, pytest.mark.timeout(900)]

DEFERRED_FOR = 40
_OPTIONS = {
    "email": {"default_email_on_failure": False, "default_email_on_retry": False},
    # On a busy machine, the API server's first answer to a task can outlast every retry.
    "workers": {"execution_api_timeout": 120},
}
# Airflow 3.4 keeps earlier tries in the first alone.
_TABLES_OF_TRIES = "SELECT name FROM sqlite_schema WHERE name IN ('task_instance', 'task_instance_history')"
_DAGS = f"""
import datetime

try:
    from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger
    from airflow.sdk import DAG, BaseOperator, task
except ImportError:
    from airflow import DAG
    from airflow.decorators import task
    from airflow.models import BaseOperator
    from airflow.triggers.temporal import TimeDeltaTrigger

START = datetime.datetime(2025, 1, 1)


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=TimeDeltaTrigger(datetime.timedelta(seconds={DEFERRED_FOR})), method_name="resume")

    def resume(self, context, event=None):
        pass


with DAG("waits", schedule=None, start_date=START):
    Defers(task_id="wait")

with DAG("cleared", schedule=None, start_date=START):

    @task(retries=1, retry_delay=datetime.timedelta(seconds=0))
    def extract(ti=None):
        if ti.try_number < 3:
            raise ValueError("not yet")

    extract() >> task(task_id="load")(lambda: None)()

with DAG("marked", schedule=None, start_date=START):

    @task
    def divide(by):
        return 1 / by

    divide.expand(by=[1, 0])

with DAG("old", schedule=None, start_date=START):
    task(task_id="work")(lambda: None)()
"""


def fail_and_repair(airflow, after_failing=lambda: None):
    """Gives the id of the run with a deferred task."""
    runs = {dag_id: airflow.trigger(dag_id) for dag_id in ("waits", "cleared", "marked")}
    assert [airflow.wait_for_run(runs[dag_id]) for dag_id in ("cleared", "marked")] == ["failed", "failed"]
    after_failing()
    assert airflow.api("POST", f"/dags/cleared/dagRuns/{runs['cleared']}/clear", json={"dry_run": False}).ok
    assert airflow.api("PATCH", f"/dags/marked/dagRuns/{runs['marked']}", json={"state": "success"}).ok
    assert [airflow.wait_for_run(run_id) for run_id in runs.values()] == ["success"] * 3
    return runs["waits"]


def add_old_runs(airflow, *, is_airflow_2):
    """One each five hours, of which 167 are within 35 days."""
    own = "execution_date, external_trigger" if is_airflow_2 else "run_after, clear_number"
    airflow.database.execute(f"""
        WITH RECURSIVE past(age) AS (SELECT 7 UNION ALL SELECT age + 5 FROM past WHERE age < 1000)
        INSERT INTO dag_run (dag_id, run_id, run_type, state, {own}, start_date, end_date, updated_at)
        SELECT 'old', 'past_' || age, 'manual', iif(age % 100 = 7, 'failed', 'success'), at, 0, at, at, at
        FROM (SELECT age, datetime('now', -age || ' hours') || '.000000' AS at FROM past);
    """)


def moment(text):
    return text and datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


def ended_tries(airflow):
    """A task that never ran has the number 0, and is no try."""
    for table in airflow.query(_TABLES_OF_TRIES):
        yield from airflow.query(f"SELECT * FROM {table['name']} WHERE end_date IS NOT NULL AND try_number > 0")


def ids_of(row):
    index = row.get("map_index", row.get("region_index"))
    return row["task_id"], index if row["dag_id"] == "marked" else None, row["try_number"]


def in_airflow(airflow):
    kept = "end_date > datetime('now', '-35 days')"
    runs = {
        (row["dag_id"], row["run_id"]): (row["state"], moment(row["start_date"]), moment(row["end_date"]))
        for row in airflow.query(f"SELECT * FROM dag_run WHERE {kept}")
    }
    tries = {
        (row["dag_id"], row["run_id"], *ids_of(row)): (row["state"], moment(row["start_date"]), moment(row["end_date"]))
        for row in ended_tries(airflow)
    }
    return runs | tries


def in_history(bridge):
    found = {}
    for run in get(bridge, "?limit=1000")["runs"]:
        ids = run["dag_id"], run["run_id"]
        found[ids] = run["state"], moment(run["started_at"]), moment(run["ended_at"])
        for each in get(bridge, f"/prod/{ids[0]}/{quote(ids[1])}")["tries"] if ids[1] and ids[0] != "old" else ():
            state = each["state"].replace("retrying", "failed")
            key = *ids, each["task_id"], each["map_index"], each["try_number"]
            if each["try_number"]:
                found[key] = state, moment(each["started_at"]), moment(each["ended_at"])
    return found


def get(bridge, rest):
    response = requests.get(f"{bridge.url}/api/v1/runs{rest}", timeout=30)
    assert response.ok, response.text
    return response.json()


def differences(airflow, bridge):
    theirs, ours = in_airflow(airflow), in_history(bridge)
    return {
        key: (theirs.get(key), ours.get(key))
        for key in theirs | ours
        if key not in theirs or ours.get(key) != pytest.approx(theirs[key], abs=0.001)
    }


def wait_until_equal(airflow, bridge):
    try:
        airflow.until(lambda: time.sleep(2) or not differences(airflow, bridge), "the history")
    except AssertionError:
        assert differences(airflow, bridge) == {}


def ended_since(airflow, since):
    ended = airflow.query("SELECT dag_id, state, end_date FROM dag_run WHERE state IN ('success', 'failed')")
    return [row for row in ended if moment(row["end_date"]) >= since]


def check_report(airflow, bridge):
    urls = f"--bridge.url={bridge.url}", f"--viewer.url=http://127.0.0.1:{free_port()}"
    report = json.loads(CliRunner().invoke(main, ["report", "--since=14d", "--json", *urls]).output)
    since = moment(report["since"])
    in_period, in_both = (
        Counter((row["dag_id"], row["state"]) for row in ended_since(airflow, start))
        for start in (since, since - 14 * DAY)
    )

    for period, theirs in {"figures": in_period, "before": in_both - in_period}.items():
        ours = Counter()
        for dag in report["dags"]:
            ours[dag["dag_id"], "success"] = dag[period]["succeeded"]
            ours[dag["dag_id"], "failed"] = dag[period]["failed"]
        assert ours == theirs
        assert ours.total() > 60
    assert report["incomplete"] == []


def check_dashboards_series(airflow, bridge):
    def equal(seconds):
        theirs, scrape = ended_since(airflow, time.time() - seconds), bridge.scrape()
        failed = Counter(row["dag_id"] for row in theirs if row["state"] == "failed")
        return (Counter(row["state"] for row in theirs), failed) == (
            scrape.by("airflow_team_runs_in_range", "state", range_seconds=f"{seconds:.0f}"),
            scrape.by("airflow_dag_failed_runs_in_range", "dag_id", range_seconds=f"{seconds:.0f}"),
        )

    airflow.until(lambda: time.sleep(2) or all(map(equal, (3600, 7 * DAY, 30 * DAY))), "the counts of runs")


def check_waits(airflow, bridge, *, is_airflow_2):
    """Airflow overwrites both times when a try comes back from a deferral."""
    for row in ended_tries(airflow):
        tries = get(bridge, f"/prod/{row['dag_id']}/{row['run_id']}")["tries"]
        ids = ids_of(row)
        (ours,) = (each for each in tries if (each["task_id"], each["map_index"], each["try_number"]) == ids)
        queued, started = moment(row["queued_dttm"]), moment(row["start_date"])
        scheduled = None if is_airflow_2 else moment(row["scheduled_dttm"])
        if row["dag_id"] == "waits":
            assert moment(ours["resumed_at"]) == pytest.approx(scheduled or queued, abs=0.001)
        else:
            theirs = scheduled and queued - scheduled, started - queued, moment(row["end_date"]) - started, 0
            spent = [ours[f"{phase}_seconds"] for phase in ("scheduled", "queued", "running", "deferred")]
            assert spent == pytest.approx(theirs, abs=0.002), ids


@pytest.mark.parametrize("version", ["2.11.2", "3.4.1"])
def test_runs_and_tries_equal_airflows_after_a_clear_a_mark_and_a_deferral(tmp_path, version):
    bridge = Bridge(tmp_path / "bridge")
    with (
        closing(bridge),
        running_airflow(
            tmp_path,
            version,
            statsd_port=bridge.statsd_port,
            dags={"all.py": _DAGS},
            options=_OPTIONS,
            also=["api", "triggerer"],
        ) as airflow,
    ):
        earlier = fail_and_repair(airflow)
        add_old_runs(airflow, is_airflow_2=version.startswith("2."))
        login = f"url: '{airflow.url}', username: viewer, password: '{airflow.passwords['viewer']}'"
        bridge.config.write_text(f"deployments:\n  prod: {{statsd_prefix: airflow, {login}}}")
        bridge.start()
        wait_until_equal(airflow, bridge)
        assert len(get(bridge, "?dag_id=old&limit=1000")["runs"]) == 167
        assert bridge.scrape().total("airflow_dag_runs_total") == 0

        def see_both_failures():
            airflow.until(lambda: len(get(bridge, "?state=failed")["runs"]) == 9 + 2, "the failures to be listed")

        seen = fail_and_repair(airflow, see_both_failures)
        running = partial(Scrape.total, name="airflow_dag_task_running_seconds_total", dag_id="waits")
        in_slots = running(bridge.scrape_when(running, "the time in slots", 300))
        bridge.stop(signal.SIGKILL)
        bridge.start()
        wait_until_equal(airflow, bridge)

        (unseen_wait,), (wait,) = (get(bridge, f"/prod/waits/{run_id}")["tries"] for run_id in (earlier, seen))
        assert (unseen_wait["running_seconds"], unseen_wait["deferred_seconds"]) == (None, None)
        assert wait["deferred_seconds"] >= DEFERRED_FOR - 1
        whole = moment(wait["ended_at"]) - moment(wait["started_at"])
        assert wait["running_seconds"] + wait["deferred_seconds"] == pytest.approx(whole, abs=0.01)
        assert 0 < in_slots <= whole - DEFERRED_FOR + 1
        check_dashboards_series(airflow, bridge)
        check_report(airflow, bridge)
        check_waits(airflow, bridge, is_airflow_2=version.startswith("2."))
        assert "Traceback" not in bridge.log()
