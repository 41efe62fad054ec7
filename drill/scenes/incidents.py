"""The life of an incident: no failure is missed or doubled, and each ending says why."""

import time

from drill.cluster import Cluster
from drill.script import InTurn, Together
from drill.trial import ReceivedPage, Trial

# More than the other drills fail at once.
SURGE_DAGS = 13
_FLAPPING_WINDOW = 150
DAG_SETTINGS = [{"match": "flapping", "thresholds": {"flapping_window": f"{_FLAPPING_WINDOW}s"}}]
_FAILED = "AirflowDagFailed"
_NAMED_WITHIN = 60


def _fail(trial: Trial, cluster: Cluster, says: str = "warehouse:5432") -> tuple[str, ReceivedPage | None]:
    run_id = cluster.trigger(trial.name, fault=True)
    trial.caused(cluster.end_of(run_id))
    return run_id, trial.expect(_FAILED, says=says, dag_id=trial.name)


def brief_failure(trial: Trial, cluster: Cluster) -> None:
    """A run fails, and another that began with it succeeds."""
    failing = cluster.trigger(trial.name, fault=True)
    cluster.trigger(trial.name)
    trial.caused(cluster.end_of(failing))
    with trial.repairing(trial.expect(_FAILED, dag_id=trial.name), says="1 failed run has not", recovered=True):
        cluster.run(trial.name)


def backfill(trial: Trial, cluster: Cluster) -> None:
    """Two of a critical DAG's five backfilled days fail, and then today's run does."""
    days = {"dag_id": trial.name, "from_date": "2025-02-01T00:00Z", "to_date": "2025-02-05T00:00Z"}
    cluster.call("POST", "/backfills", **days)
    trial.caused(cluster.moment("completed_at FROM backfill WHERE dag_id = 'backfill'") - 60)
    ticket = trial.expect("AirflowBackfillFailed", says="2 runs of a backfill", severity="warning")
    _, page = _fail(trial, cluster, "export is gone")
    with trial.repairing(ticket, recovered=True):
        cluster.release(trial.name)
        cluster.call("POST", "/backfills", **days, reprocess_behavior="failed")
    with trial.repairing(page, recovered=True):
        cluster.run(trial.name)


def flapping(trial: Trial, cluster: Cluster) -> None:
    """A DAG fails and recovers three times. The third time sends nothing."""
    with trial.repairing(_fail(trial, cluster)[1]):
        cluster.run(trial.name)
    _, page = _fail(trial, cluster, "It is flapping")
    cluster.run(trial.name)
    time.sleep(15)
    last = cluster.run(trial.name, fault=True)
    with trial.repairing(page, recovered=True):
        cluster.run(trial.name)
    trial.check(time.time() - last >= _FLAPPING_WINDOW, "it resolved before it had been quiet for long enough")


def mapped(trial: Trial, cluster: Cluster) -> None:
    """Three of six mapped tasks fail."""
    run_id = cluster.trigger(trial.name, fault=True)
    trial.caused(cluster.task_moment(run_id, "min(end_date)", "failed"))
    # On a busy machine, the last index can end so late that the first is paged as a task.
    with trial.repairing(trial.expect("", says=" of 6", dag_id=trial.name), recovered=True):
        cluster.end_of(run_id)
        cluster.run(trial.name)


def paused_while_failing(trial: Trial, cluster: Cluster) -> None:
    """A person pauses a failing DAG, which closes its page."""
    with trial.repairing(_fail(trial, cluster)[1], says="was paused by admin", recovered=False):
        cluster.pause(trial.name)


def marked(trial: Trial, cluster: Cluster) -> None:
    """A person marks a failed run as successful, which closes its page."""
    run_id, page = _fail(trial, cluster)
    with trial.repairing(page, says="marked as successful by admin", recovered=False):
        cluster.call("PATCH", f"/dags/{trial.name}/dagRuns/{run_id}", state="success")


def surge_of_runs(trial: Trial, cluster: Cluster) -> None:
    """Thirteen DAGs fail together, and then a critical one. The limit for that is 60 s."""
    dags = [f"surge_{number}" for number in range(SURGE_DAGS)]
    for dag_id in dags:
        cluster.trigger(dag_id, fault=True)
    trial.caused(cluster.moment("min(end_date) FROM dag_run WHERE dag_id LIKE 'surge%'"))
    surge = trial.expect("AirflowFailureSurge", says="warehouse:5432")
    # Those that fail before the surge is plain page alone, and a small Airflow fails them one by one.
    alone = trial.expect_surge(dags, most=SURGE_DAGS)
    trial.caused(cluster.run("surge_payroll", fault=True))
    if page := trial.expect(_FAILED, severity="critical", dag_id="surge_payroll"):
        trial.check(page.after <= _NAMED_WITHIN, f"the critical DAG was named after over {_NAMED_WITHIN} s")
        alone += [page] * ("surge" not in page.notification.labels)
    with trial.repairing(surge, *alone, recovered=True):
        for dag_id in (*dags, "surge_payroll"):
            cluster.trigger(dag_id)


# One goes first, so that the rest do not start in the same moment as the other drills of single DAGs.
SCRIPT = InTurn(brief_failure, Together(backfill, flapping, mapped, paused_while_failing, marked))
