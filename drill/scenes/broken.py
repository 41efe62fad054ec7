"""An Airflow that is broken in one way after another, under short thresholds."""

from collections.abc import Collection
from pathlib import Path

from drill.cluster import Options, running_cluster
from drill.scenes import components, dags, incidents, strain
from drill.script import InTurn, Together
from drill.trial import Trial
from drill.watch import AFTERMATH, watching
from tests.support.stack import free_ports

SCRIPT = InTurn(
    Together(dags.SCRIPT, incidents.SCRIPT, components.worker_lost),
    strain.SCRIPT,
    components.SCRIPT,
    incidents.surge_of_runs,
)
THRESHOLDS = {
    "scheduler_silent": "35s",
    "scheduler_lost_for": "30s",
    "slow_loop": "3s",
    "scheduler_slow_for": "15s",
    "executor_full_for": "1m",
    "slow_parse_pass": "24s",
    "processor_silent": "45s",
    "triggerer_silent": "45s",
    "triggerer_overloaded_for": "20s",
    "api_down_for": "30s",
    "database_down_for": "20s",
    "queued_for": "1m",
    "pool_exhausted_for": "30s",
    "import_errors_for": "10s",
    "vanished_for": "20s",
    "task_failed_for": "40s",
    "run_overdue_for": "1m",
    "slow_run_margin": "2m",
    "vanished_share": 0.1,
    "surge_dags": incidents.SURGE_DAGS,
    "retry_share": 0.2,
    "quiet_period": "1m",
    "launches_failing_for": "15s",
    # Several drills raise the same alert.
    "flapping_window": "1s",
}
_OPTIONS: Options = {
    "dag_processor": {"refresh_interval": 10, "min_file_process_interval": 20},
    "scheduler": {"task_instance_heartbeat_timeout": 90},
}


def perform(folder: Path, chosen: Collection[str]) -> list[Trial]:
    ports = free_ports()
    with running_cluster(
        folder, ["faulty.py", "incidents.py", "reports.py"], ports, _OPTIONS, schedulers=2, slots=12
    ) as cluster:
        cluster.task_moment(cluster.trigger("deferred"), "start_date", "deferred")
        if "dag_stale" in chosen:
            cluster.airflow.database.execute(dags.STALE_HISTORY)
        settings = {
            "deployments": {"prod": cluster.login | {"schedulers": 2}},
            "thresholds": THRESHOLDS,
            "dags": incidents.DAG_SETTINGS,
        }
        with watching(folder / "stack", settings, ports) as watch:
            watch.wait_until_all_is_seen()
            watch.perform(SCRIPT, chosen, cluster)
            return watch.judge(after=AFTERMATH)
