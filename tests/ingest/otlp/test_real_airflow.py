"""Real Airflows on the OTel preset."""

import configparser
from datetime import datetime

import pytest

from airvane.base.locations import SHIPPED
from tests.support.airflow import dag_file, running_airflow
from tests.support.bridge import running_bridge
from tests.support.promtool import complaints

pytestmark = [pytest.mark.slow, pytest.mark.airflow]

ODD_TASK = "tâche_数据"
LONG = "x" * 130


def otel_preset(port):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(SHIPPED / "config" / "airflow-otel.cfg", encoding="utf-8")
    return {"metrics": {**parser["metrics"], "otel_host": "127.0.0.1", "otel_port": port}}


@pytest.mark.parametrize("version", ["3.4.1", "3.1.8", "2.11.2"])
def test_runs_tasks_and_heartbeats_arrive_with_the_odd_ids_that_each_version_survives(tmp_path, version):
    odd_dag = "données" if version == "3.4.1" else "Sales.EU"
    dags = {
        "odd.py": dag_file(odd_dag, task_id="Group.Load" if version == "2.11.2" else ODD_TASK),
        "long.py": dag_file(LONG, task_id=LONG),
        "fails.py": dag_file("fails", "raise ValueError"),
    }
    with (
        running_bridge(tmp_path / "bridge") as bridge,
        running_airflow(tmp_path, version, dags=dags, options=otel_preset(bridge.http_port)) as airflow,
    ):
        runs = [airflow.trigger(dag_id) for dag_id in (odd_dag, LONG, "fails")]
        assert [airflow.wait_for_run(run) for run in runs] == ["success", "success", "failed"]
        expected = {(odd_dag, "success"): 1, (LONG, "success"): 1, ("fails", "failed"): 1}
        first = bridge.scrape_when(
            lambda scrape: scrape.by("airflow_dag_runs_total", "dag_id", "state") == expected, "the three runs"
        )
        beats = first.value("airflow_heartbeats_total", component="scheduler") or 0
        scrape = bridge.scrape_when(
            lambda scrape: scrape.total("airflow_heartbeats_total", component="scheduler") >= beats + 6,
            "more exports",
            timeout=180,
        )
        (tmp_path / "scrape.txt").write_text(scrape.text, encoding="utf-8")
        assert scrape.by("airflow_dag_runs_total", "dag_id", "state") == expected
        assert scrape.by("airflow_dag_failing_since_timestamp_seconds", "dag_id").keys() == {"fails"}
        (run,) = airflow.query("SELECT start_date, end_date FROM dag_run WHERE dag_id = 'fails'")
        took = datetime.fromisoformat(run["end_date"]) - datetime.fromisoformat(run["start_date"])
        assert scrape.value("airflow_dag_run_duration_seconds_sum", dag_id="fails") == pytest.approx(
            took.total_seconds()
        )
        assert scrape.value("airflow_schedulers") == 1
        assert scrape.value("airflow_pool_slots", pool="default_pool", state="open") == 128
        assert scrape.value("airflow_dag_import_errors") == 0
        if version != "2.11.2":
            assert scrape.by("airflow_task_outcomes_total", "task_id", "state") == {
                (ODD_TASK, "success"): 1,
                (LONG, "success"): 1,
                ("work", "failed"): 1,
            }
        assert scrape.by("airflow_dag_info", "dag_id").keys() == {odd_dag, LONG, "fails"}
        assert "airflow_custom_" not in scrape.text
        assert scrape.dropped() == {}
        assert complaints(scrape.text) == ""

        airflow["scheduler"].kill()
        bridge.scrape_when(lambda scrape: scrape.value("airflow_schedulers") == 0, "the scheduler to be missed", 90)
