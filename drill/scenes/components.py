"""Airflow's own components die and hang."""

import threading
import time

import psutil

from drill.cluster import Cluster
from drill.script import Drill, InTurn, Together
from drill.trial import Trial
from drill.watch import frozen

_SCHEDULERS = ("scheduler", "scheduler_2")
_JOBS = (*_SCHEDULERS, "dag_processor", "triggerer")


def _killed_then_frozen(name: str, what: str, alert: str, *components: str) -> InTurn:
    def kill(trial: Trial, cluster: Cluster) -> None:
        for component in components:
            cluster.airflow[component].kill()
        with trial.repairing(trial.expect(alert, severity="critical")):
            cluster.airflow.start(*components)

    def freeze(trial: Trial, cluster: Cluster) -> None:
        for component in components:
            cluster.airflow[component].freeze()
        with trial.repairing(trial.expect(alert, severity="critical")):
            for component in components:
                cluster.airflow[component].thaw()

    return InTurn(
        Drill(f"{name}_killed", f"SIGKILL for {what}", kill), Drill(f"{name}_frozen", f"SIGSTOP for {what}", freeze)
    )


def slow_loop(trial: Trial, cluster: Cluster) -> None:
    """A table that each of the scheduler's loops reads is locked for 8 s at a time."""

    def keep_locking() -> None:
        while not repaired.is_set():
            cluster.airflow.database.execute("BEGIN; LOCK TABLE deadline; SELECT pg_sleep(8); COMMIT")

    repaired = threading.Event()
    threading.Thread(target=keep_locking, daemon=True).start()
    with trial.repairing(trial.expect("AirflowSchedulerSlow")):
        repaired.set()


def dead_queue(trial: Trial, cluster: Cluster) -> None:
    """A task goes to a Celery queue that no worker reads."""
    trial.caused(cluster.task_moment(cluster.trigger(trial.name), "queued_dttm", "queued"))
    with trial.repairing(trial.expect("AirflowTasksStuckQueued", says="dead_queue (team ml)", queue="gpu")):
        cluster.add_worker("gpu_worker", "gpu", 1)


def worker_lost(trial: Trial, cluster: Cluster) -> None:
    """SIGKILL for a Celery worker with tasks of three DAGs, one of which has a retry."""
    fatal = ("worker_lost_a", "worker_lost_b")
    cluster.add_worker("spot_worker", "spot", 3)
    for run_id in [cluster.trigger(dag_id, fault=True) for dag_id in (*fatal, "worker_lost_retried")]:
        cluster.task_moment(run_id, "start_date", "running")
    time.sleep(20)
    (task,) = cluster.airflow.query("SELECT hostname FROM task_instance WHERE dag_id = 'worker_lost_a'")
    cluster.airflow["spot_worker"].kill()
    trial.caused()
    cluster.release("worker_lost_retried")
    # Under another name, since the file with its process id is left behind.
    cluster.add_worker("next_spot_worker", "spot", 1)
    lost = trial.expect("AirflowWorkerLost", says="worker_lost_", host=task["hostname"])
    failures = [trial.expect("AirflowDagFailed", says="heartbeats together", dag_id=dag_id) for dag_id in fatal]
    with trial.repairing(lost, *failures):
        for dag_id in fatal:
            cluster.run(dag_id)
    cluster.airflow["next_spot_worker"].stop()


def scheduler_lost(trial: Trial, cluster: Cluster) -> None:
    """SIGKILL for one of two schedulers."""
    cluster.airflow["scheduler_2"].kill()
    with trial.repairing(trial.expect("AirflowSchedulerLost")):
        cluster.airflow.start("scheduler_2")


def database_stopped(trial: Trial, cluster: Cluster) -> None:
    """PostgreSQL stops."""
    cluster.airflow.database.stop()
    with trial.repairing(trial.expect("AirflowDatabaseDown")):
        cluster.airflow.database.start()
        # Some components exit without their database, a few of them only a while after it is back.
        for name in _JOBS:
            cluster.airflow[name].kill()
        cluster.airflow.start(*_JOBS)


def database_frozen(trial: Trial, cluster: Cluster) -> None:
    """SIGSTOP for PostgreSQL."""
    (found,) = cluster.airflow.query("SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'")
    server = psutil.Process(psutil.Process(found["pid"]).ppid())
    with frozen(server), frozen(*server.children()):
        page = trial.expect("AirflowDatabaseDown")
    trial.passes(page)


# A cause holds back its followers for a while, so it comes after them.
SCRIPT = InTurn(
    Together(
        slow_loop,
        dead_queue,
        scheduler_lost,
        _killed_then_frozen("processor", "the DAG processor", "AirflowDagProcessorDown", "dag_processor"),
        _killed_then_frozen("triggerer", "the triggerer", "AirflowTriggererDown", "triggerer"),
    ),
    _killed_then_frozen("api", "the API server", "AirflowApiDown", "api"),
    _killed_then_frozen("schedulers", "both schedulers", "AirflowSchedulerDown", *_SCHEDULERS),
    database_frozen,
    database_stopped,
)
