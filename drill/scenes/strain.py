"""Airflow is alive, and cannot keep up."""

from drill.cluster import Cluster
from drill.script import InTurn, Together
from drill.trial import ReceivedPage, Trial
from drill.watch import frozen


def slow_parsing(trial: Trial, cluster: Cluster) -> None:
    """A DAG file takes 25 s to import."""
    cluster.airflow.write_dag("slow.py", "import time\nfrom airflow.sdk import DAG\ntime.sleep(25)\n")
    with trial.repairing(trial.expect("AirflowDagParsingSlow")):
        cluster.airflow.write_dag("slow.py", "from airflow.sdk import DAG\n")


def retry_storm(trial: Trial, cluster: Cluster) -> None:
    """Ten tasks each succeed at their fourth try."""
    run_id = cluster.trigger(trial.name)
    with trial.repairing(trial.expect("AirflowRetryStorm")):
        cluster.end_of(run_id)


def executor_full(trial: Trial, cluster: Cluster) -> None:
    """More long tasks come than the executors have slots."""
    cluster.trigger(trial.name)
    with trial.repairing(trial.expect("AirflowExecutorFull")):
        cluster.release(trial.name)


def _need_the_broker(trial: Trial, cluster: Cluster) -> ReceivedPage | None:
    cluster.trigger("needs_broker")
    return trial.expect("AirflowExecutorFailing", severity="critical")


def broker_frozen(trial: Trial, cluster: Cluster) -> None:
    """SIGSTOP for Redis, while a task is due."""
    with frozen(cluster.broker.process):
        page = _need_the_broker(trial, cluster)
    trial.passes(page)


def broker_stopped(trial: Trial, cluster: Cluster) -> None:
    """Redis stops, while a task is due."""
    cluster.broker.close()
    with trial.repairing(_need_the_broker(trial, cluster), says="starting again", recovered=True):
        cluster.broker.start()


SCRIPT = InTurn(Together(slow_parsing, InTurn(retry_storm, executor_full)), broker_frozen, broker_stopped)
