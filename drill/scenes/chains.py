"""DAGs that wait for each other, on Airflow 3 and 2.11, watched with only a URL and a Viewer's login."""

import contextlib
import secrets
import time
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from airvane.tools.demo.installation import NEWEST
from drill.cluster import DAGS, DrilledAirflow
from drill.script import Together
from drill.trial import PATIENCE, Trial
from drill.watch import Watch, watching
from tests.support.airflow import running_airflow
from tests.support.waiting import until

_VERSIONS = {"prod": NEWEST, "older": "2.11.2"}
_FINANCE = {"team": "finance", "severity": "critical"}
# Longer than a verdict takes to be reached and to hold.
_QUIET = 100
_USUAL = timedelta(minutes=30)
# The five quick runs become those of the last five days, on which the report took half an hour.
_MAKE_DAILY = """
    CREATE TEMPORARY TABLE moved AS SELECT dag_id, run_id,
        row_number() OVER (PARTITION BY dag_id ORDER BY start_date DESC) * interval '1 day' AS back,
        (dag_id = 'slow_upstream_report')::int * interval '30 min' AS longer
    FROM dag_run WHERE dag_id LIKE 'slow_upstream%';
    UPDATE dag_run AS run SET run_after = run_after - back, queued_at = queued_at - back,
        start_date = start_date - back, end_date = end_date - back + longer, updated_at = updated_at - back
    FROM moved WHERE (run.dag_id, run.run_id) = (moved.dag_id, moved.run_id);
    UPDATE task_instance AS try SET scheduled_dttm = scheduled_dttm - back, queued_dttm = queued_dttm - back,
        start_date = start_date - back, end_date = end_date - back + longer, updated_at = updated_at - back
    FROM moved WHERE (try.dag_id, try.run_id) = (moved.dag_id, moved.run_id);
"""


@dataclass
class ChainStage:
    watch: Watch
    clusters: dict[str, DrilledAirflow]

    def wait_for(self, query: str) -> None:
        until(lambda: self.watch.stack.query(query), query, PATIENCE, 2)

    def knowing(self, dag_id: str, deployment: str = "prod") -> DrilledAirflow:
        """Once Airvane has learnt what that DAG waits for."""
        self.wait_for(f'airflow_dag_upstream_info{{deployment="{deployment}", dag_id="{dag_id}"}}')
        return self.clusters[deployment]


def _run(
    cluster: DrilledAirflow, dag_id: str, *, fault: bool = False, date: str | None = None, wait: bool = True
) -> str:
    """Airflow 2 wants a logical date, and so does a sensor."""
    run_id, conf = f"drill_{secrets.token_hex(3)}", {"fault": fault}
    date = date or datetime.now(UTC).isoformat()
    cluster.call("POST", f"/dags/{dag_id}/dagRuns", dag_run_id=run_id, logical_date=date, conf=conf)
    if wait:
        cluster.end_of(run_id)
    return run_id


def _fails_and_blocks(trial: Trial, cluster: DrilledAirflow, more: str = "") -> None:
    trial.caused(cluster.end_of(_run(cluster, trial.name, fault=True)))
    report = f"{trial.name}_report"
    root = trial.expect("AirflowDagFailed", says=f"Blocks {report} (critical, finance){more}.", dag_id=trial.name)
    blocked = trial.expect(
        "AirflowDagBlocked", says=f"{trial.name} (team data), which failed", dag_id=report, **_FINANCE
    )
    trial.check(blocked and "KeyError: 'customer_id'" in blocked.notification.annotations["description"], "no error")
    with trial.repairing(root, blocked, recovered=True):
        _run(cluster, trial.name)


def asset_chain(trial: Trial, stage: ChainStage) -> None:
    """The first of three DAGs that assets link fails, and the last is critical."""
    _fails_and_blocks(trial, stage.knowing("asset_chain_report"), " and 1 more")


def dataset_chain(trial: Trial, stage: ChainStage) -> None:
    """The same, with the datasets of Airflow 2.11."""
    _fails_and_blocks(trial, stage.knowing("dataset_chain_report", "older"), " and 1 more")


def trigger_chain(trial: Trial, stage: ChainStage) -> None:
    """A DAG fails before the task that triggers a critical one."""
    _run(stage.clusters["prod"], trial.name)
    _fails_and_blocks(trial, stage.knowing("trigger_chain_report"))


def sensor_chain(trial: Trial, stage: ChainStage) -> None:
    """Two sensors time out on a DAG that has failed. Only that of another team pages."""
    cluster, waiters = stage.clusters["prod"], ("sensor_chain_report", "sensor_chain_own")

    def all_succeed() -> None:
        date = datetime.now(UTC).isoformat()
        _run(cluster, trial.name, date=date)
        for run_id in [_run(cluster, dag_id, date=date, wait=False) for dag_id in waiters]:
            cluster.end_of(run_id)

    all_succeed()
    for dag_id in waiters:
        stage.knowing(dag_id)
    date = datetime.now(UTC).isoformat()
    trial.caused(cluster.end_of(_run(cluster, trial.name, fault=True, date=date)))
    says = "Blocks sensor_chain_report (critical, finance) and 1 more."
    root = trial.expect("AirflowDagFailed", says=says, dag_id=trial.name)
    run_ids = [_run(cluster, dag_id, date=date, wait=False) for dag_id in waiters]
    trial.caused(min(map(cluster.end_of, run_ids)))
    says = "Its task wait was waiting for sensor_chain (team data), which failed"
    waiter = trial.expect("AirflowDagFailed", says=says, dag_id=waiters[0], **_FINANCE)
    time.sleep(30)
    with trial.repairing(root, waiter, recovered=True):
        all_succeed()


def paused_upstream(trial: Trial, stage: ChainStage) -> None:
    """An ordinary DAG in the middle of a chain is paused."""
    cluster = stage.knowing("paused_upstream_report")
    cluster.pause("paused_upstream_transform")
    _run(cluster, trial.name)
    trial.caused()
    says = "paused_upstream_transform (team data), which was paused"
    with trial.repairing(trial.expect("AirflowDagBlocked", says=says, dag_id="paused_upstream_report"), recovered=True):
        cluster.pause("paused_upstream_transform", paused=False)
        _run(cluster, trial.name)


def slow_upstream(trial: Trial, stage: ChainStage) -> None:
    """An upstream task takes too long for a report that needs half an hour. The warning comes before its run exists."""
    cluster = stage.clusters["prod"]
    stage.wait_for('airflow_dag_usual_duration_seconds{dag_id="slow_upstream_report"}')
    _run(cluster, trial.name, fault=True, wait=False)
    trial.caused()
    trial.patience += 300  # The earlier runs must first be read, and the task must use up the time to spare.
    says = "It waits for slow_upstream, which "
    page = trial.expect("AirflowDeadlineAtRisk", says=says, dag_id="slow_upstream_report", **_FINANCE)
    with trial.repairing(page, says="before its deadline", recovered=True):
        cluster.release(trial.name)


def mends_in_time(trial: Trial, stage: ChainStage) -> None:
    """An upstream DAG fails and is mended hours before a deadline. Nothing is sent downstream."""
    cluster = stage.knowing("mends_in_time_report")
    trial.caused(cluster.end_of(_run(cluster, trial.name, fault=True)))
    root = trial.expect(
        "AirflowDagFailed", says="Blocks mends_in_time_report (critical, finance, due ", dag_id=trial.name
    )
    stage.wait_for('airflow_delivery_due_timestamp_seconds{dag_id="mends_in_time_report", state="blocked"}')
    time.sleep(_QUIET)
    with trial.repairing(root):
        _run(cluster, trial.name)
    stage.wait_for('airflow_delivery_due_timestamp_seconds{dag_id="mends_in_time_report", state="done"}')


SCRIPT = Together(
    asset_chain, dataset_chain, trigger_chain, sensor_chain, paused_upstream, slow_upstream, mends_in_time
)


def perform(folder: Path, chosen: Collection[str]) -> list[Trial]:
    with contextlib.ExitStack() as cleanup:
        clusters = {name: _started(cleanup, folder / name, version) for name, version in _VERSIONS.items()}
        if "slow_upstream" in chosen:
            _make_history(clusters["prod"])
        due = {"slow_upstream_report": _USUAL + timedelta(minutes=1), "mends_in_time_report": timedelta(hours=6)}
        settings: dict[str, Any] = {
            "deployments": {name: cluster.login for name, cluster in clusters.items()},
            "thresholds": {"blocked_for": "20s", "slow_run_margin": "1h"},
            "dags": [
                {"match": dag_id, "deployment": "prod", "deadline": f"{datetime.now(UTC) + time_left:%H:%M} UTC"}
                for dag_id, time_left in due.items()
            ],
        }
        # On a slow machine, a sensor's run would page as blocked before it had timed out.
        settings["dags"].append({"match": "sensor_chain_*", "thresholds": {"blocked_for": "1h"}})
        watch = cleanup.enter_context(watching(folder / "stack", settings))
        watch.perform(SCRIPT, chosen, ChainStage(watch, clusters))
        return watch.judge(after=_QUIET)


def _started(cleanup: contextlib.ExitStack, folder: Path, version: str) -> DrilledAirflow:
    folder.mkdir(parents=True)
    files = {"chains.py": (DAGS / "chains.py").read_text(encoding="utf-8")}
    options = {"core": {"executor": "LocalExecutor", "parallelism": 6}, "metrics": {"statsd_on": False}}
    airflow = cleanup.enter_context(
        running_airflow(folder, version, dags=files, options=options, also=["api"], postgres=True)
    )
    airflow.wait_for_dag("sensor_chain_own")
    return DrilledAirflow(airflow)


def _make_history(cluster: DrilledAirflow) -> None:
    for count in range(1, 6):
        _run(cluster, "slow_upstream")
        cluster.moment(
            f"max(end_date) FROM dag_run WHERE dag_id = 'slow_upstream_report' HAVING count(end_date) = {count}"
        )
    cluster.airflow.database.execute(_MAKE_DAILY)
