"""The Airflow that other tests rely on does what it promises."""

import psutil
import pytest

from tests.support.airflow import dag_file, running_airflow

pytestmark = [pytest.mark.airflow, pytest.mark.slow]

DEFERRING = """
import datetime
from airflow import DAG
try:
    from airflow.providers.standard.sensors.time_delta import TimeDeltaSensorAsync
except ImportError:
    from airflow.sensors.time_delta import TimeDeltaSensorAsync

with DAG("waits", schedule=None):
    TimeDeltaSensorAsync(task_id="wait", delta=datetime.timedelta(seconds=20))
"""
SET_UPS = {
    "2.11": {"version": "2.11.2"},
    "2.11 on PostgreSQL": {"version": "2.11.2", "postgres": True},
    "3.1 on PostgreSQL": {"version": "3.1.8", "postgres": True},
    "3.4 with FAB": {"version": "3.4.1", "fab": True},
}


@pytest.fixture(scope="module", params=SET_UPS.values(), ids=SET_UPS)
def airflow(request, tmp_path_factory):
    dags = {"quick.py": dag_file("quick"), "waits.py": DEFERRING}
    folder = tmp_path_factory.mktemp("airflow")
    with running_airflow(folder, dags=dags, also=["api", "triggerer"], **request.param) as airflow:
        yield airflow


def test_it_listens_on_loopback_only(airflow):
    processes = [process for name in ("api", "scheduler", "triggerer") for process in airflow[name].processes()]

    listening = set()
    for process in processes:
        if process.is_running():
            listening |= {tuple(link.laddr) for link in process.net_connections() if link.status == psutil.CONN_LISTEN}
    assert listening == {("127.0.0.1", airflow.home.port)}


def test_the_viewer_sees_just_the_given_dags_and_may_change_nothing(airflow):
    airflow.wait_for_dag("quick")
    airflow.wait_for_dag("waits")

    listed = airflow.api("GET", "/dags", user="viewer").json()["dags"]

    assert sorted(dag["dag_id"] for dag in listed) == ["quick", "waits"]
    assert airflow.api("POST", "/pools", user="viewer", json={"name": "new", "slots": 1}).status_code == 403


def test_a_deferred_task_resumes(airflow):
    assert airflow.run_dag("waits") == "success"


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_an_ended_scheduler_leaves_no_process_and_can_start_again(airflow, ending):
    processes = airflow["scheduler"].processes()

    getattr(airflow["scheduler"], ending)()
    left = [process for process in processes if process.is_running()]
    airflow.start("scheduler")

    assert processes
    assert left == []
    assert airflow.run_dag("quick") == "success"
