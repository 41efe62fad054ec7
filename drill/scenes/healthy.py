"""A busy Airflow under the default thresholds."""

import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from drill.cluster import DAGS, Cluster, Options, running_cluster
from drill.scenes import blind
from drill.script import InTurn
from drill.tee import teeing
from drill.trial import Trial
from drill.watch import AFTERMATH, watching
from tests.support.stack import free_ports

_TWENTY_MINUTES = 1200
_BETWEEN_RESTARTS = 75
_OPTIONS: Options = {"dag_processor": {"refresh_interval": 10, "min_file_process_interval": 900}}
_NOTE = "Nothing, in {runs} runs ({backfilled} backfilled, {caught_up} caught up), {mapped} mapped, {retried} retried"
_COUNTS = """
    SELECT count(*) AS runs, count(*) FILTER (WHERE run_type = 'backfill') AS backfilled,
        (SELECT count(*) FROM task_instance WHERE state = 'success' AND try_number > 1) AS retried,
        (SELECT count(*) FROM task_instance WHERE state = 'success' AND dag_id = 'regions') AS mapped,
        count(*) FILTER (WHERE dag_id = 'ledger') AS caught_up
    FROM dag_run WHERE state = 'success'
"""


def all_is_well(trial: Trial, cluster: Cluster) -> None:
    """Twenty healthy minutes: retries, mapped tasks, backfill, catch-up, a parse interval of 900 s, and restarts."""
    airflow = cluster.airflow
    cluster.call("POST", "/backfills", dag_id="daily", from_date="2025-02-01T00:00Z", to_date="2025-02-10T00:00Z")
    airflow.write_dag("ledger.py", (DAGS / "ledger.py").read_text(encoding="utf-8"))
    with cluster.restarting:
        time.sleep(_BETWEEN_RESTARTS)
        for name in ("scheduler", "dag_processor", "triggerer", "worker", "api"):
            time.sleep(_BETWEEN_RESTARTS)
            began = time.time()
            airflow[name].stop()
            airflow.start(name)
            trial.say(f"restarted {name} in {time.time() - began:.0f} s")
    time.sleep(max(0, trial.began + _TWENTY_MINUTES - time.time()))
    (counts,) = airflow.query(_COUNTS)
    trial.check(all(counts.values()), f"Airflow was not busy: {counts}")
    trial.note = _NOTE.format(**counts)


def dag_fails_by_default(trial: Trial, cluster: Cluster) -> None:
    """A DAG fails. The limit is 30 s."""
    trial.caused(cluster.run("payroll", fault=True))
    with trial.repairing(trial.expect("AirflowDagFailed", says="KeyError", links="log_url")):
        cluster.run("payroll")
    trial.check_came_within(30)


def scheduler_dies_by_default(trial: Trial, cluster: Cluster) -> None:
    """SIGKILL for the only scheduler. The limit is 90 s."""
    cluster.airflow["scheduler"].kill()
    with trial.repairing(trial.expect("AirflowSchedulerDown")):
        cluster.airflow.start("scheduler")
    trial.check_came_within(90)


_QUIET, _TIMED = InTurn(all_is_well), InTurn(dag_fails_by_default, scheduler_dies_by_default)
SCRIPT = InTurn(_QUIET, _TIMED, blind.SCRIPT)


def perform(folder: Path, chosen: Collection[str]) -> list[Trial]:
    ports = free_ports()
    with (
        teeing() as tee,
        running_cluster(
            folder, ["healthy.py"], ports | {"statsd": tee.port}, _OPTIONS, schedulers=1, slots=4
        ) as cluster,
        watching(folder / "stack", {"deployments": {"prod": cluster.login}}, ports) as watch,
        ThreadPoolExecutor() as pool,
    ):
        tee.targets.add(ports["statsd"])
        watch.wait_until_all_is_seen()
        quiet = pool.submit(watch.perform, _QUIET, chosen, cluster)
        trials = blind.perform(folder / "blind", chosen, cluster, tee) if blind.SCRIPT.includes(chosen) else []
        quiet.result()
        watch.perform(_TIMED, chosen, cluster)
        return trials + (watch.judge(after=AFTERMATH) if watch.trials else [])
