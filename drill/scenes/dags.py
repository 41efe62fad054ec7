"""Faults of one DAG or file each, which cannot disturb each other."""

import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from drill.cluster import DAGS, Cluster
from drill.script import InTurn, Together
from drill.trial import Trial

_ERROR = "KeyError: 'customer_id <!channel>'"
# An asset's updates came hourly for eight days, and stopped six hours ago.
STALE_HISTORY = """
    INSERT INTO dag_run (dag_id, run_id, run_type, state, run_after, start_date, end_date, updated_at, triggered_by)
    SELECT 'dag_stale', 'past_' || age, 'asset_triggered', 'success', at, at, at + interval '5 min', now(), 'ASSET'
    FROM generate_series(6, 198) AS age, LATERAL (SELECT now() - age * interval '1 hour' AS at) AS moment
"""
# The scheduler passes over a DAG with this flag, and the API does not show it.
_STICK_FLAG = """
    CREATE FUNCTION stick() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN NEW.exceeds_max_non_backfill := true; RETURN NEW; END';
    CREATE TRIGGER stick BEFORE UPDATE ON dag FOR EACH ROW WHEN (NEW.dag_id = 'run_missing') EXECUTE FUNCTION stick();
"""
_TAGGED_DAG = """\
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

with DAG({dag_id!r}, tags=[{tag!r}]):
    EmptyOperator(task_id="work")
"""
_SENSOR_DAG = """\
from airflow.sdk import DAG, task
from drill_parts import is_released

@task.sensor(mode="reschedule", poke_interval=20)
def sensor():
    return is_released("first_run_hangs")

with DAG("first_run_hangs", schedule={schedule!r}, max_active_runs=1, tags=["impact: critical"]):
    sensor()
"""
_FREE_FLAG = "DROP FUNCTION stick CASCADE; UPDATE dag SET exceeds_max_non_backfill = false WHERE dag_id = 'run_missing'"


def _bad_run_then_good(trial: Trial, cluster: Cluster, alert: str, says: str, **labels: str) -> None:
    cluster.run(trial.name, fault=True)
    trial.caused(cluster.moment(f"min(end_date) FROM task_instance WHERE dag_id = '{trial.name}'"))
    with trial.repairing(trial.expect(alert, says=says, links="log_url", dag_id=trial.name, **labels)):
        cluster.run(trial.name)


def dag_fails(trial: Trial, cluster: Cluster) -> None:
    """A critical DAG's task raises."""
    _bad_run_then_good(trial, cluster, "AirflowDagFailed", _ERROR, severity="critical", team="finance")


def notifier(trial: Trial, cluster: Cluster) -> None:
    """A DAG with an `AirvaneNotifier` fails."""
    _bad_run_then_good(trial, cluster, "AirflowDagFailed", "No payroll", severity="critical")


def task_fails(trial: Trial, cluster: Cluster) -> None:
    """A task fails, and its run ends green."""
    _bad_run_then_good(trial, cluster, "AirflowTaskFailed", _ERROR, severity="warning")


def task_fails_early(trial: Trial, cluster: Cluster) -> None:
    """A task fails, and its run fails long after. One run is one page."""
    run_id = cluster.trigger(trial.name, fault=True)
    trial.caused(cluster.task_moment(run_id, "end_date", "failed"))
    page = trial.expect("AirflowTaskFailed", says=_ERROR, dag_id=trial.name)
    cluster.release(trial.name)
    cluster.end_of(run_id)
    time.sleep(20)
    with trial.repairing(page, recovered=True):
        cluster.run(trial.name)


def task_killed(trial: Trial, cluster: Cluster) -> None:
    """SIGKILL for a task, whose retry succeeds."""
    _bad_run_then_good(trial, cluster, "AirflowTasksKilled", "run_out_of_memory")


def task_killed_for_good(trial: Trial, cluster: Cluster) -> None:
    """SIGKILL for a task with no retry."""
    _bad_run_then_good(trial, cluster, "AirflowDagFailed", "SIGKILL")


def task_hangs(trial: Trial, cluster: Cluster) -> None:
    """A task hangs, after five quick runs."""
    for _ in range(5):
        cluster.run(trial.name)
    cluster.trigger(trial.name, fault=True)
    trial.caused()
    page = trial.expect("AirflowDagRunSlow", says="The task wait is running", dag_id=trial.name)
    with trial.repairing(page):
        cluster.release(trial.name)


def first_run_hangs(trial: Trial, cluster: Cluster) -> None:
    """A sensor waits for ever in a critical DAG's first run, and holds up the next."""
    cluster.airflow.write_dag(f"{trial.name}.py", _SENSOR_DAG.format(schedule="* * * * *"))
    trial.caused(cluster.moment(f"min(start_date) FROM dag_run WHERE dag_id = '{trial.name}'"))
    says = "holds up the next run. The task sensor is"
    with trial.repairing(trial.expect("AirflowDagRunSlow", says=says, dag_id=trial.name, severity="critical")):
        cluster.release(trial.name)
    # Else it would take slots from the drills that follow.
    cluster.airflow.write_dag(f"{trial.name}.py", _SENSOR_DAG.format(schedule=None))


def no_rows(trial: Trial, cluster: Cluster) -> None:
    """A green task loads no rows."""
    cluster.run(trial.name, fault=True)
    trial.caused(cluster.moment("start_date FROM task_instance WHERE dag_id = 'no_rows'"))
    with trial.repairing(trial.expect("AirflowDataCheckFailed", says="1,200", dag_id=trial.name)):
        cluster.run(trial.name)


def callback_raises(trial: Trial, cluster: Cluster) -> None:
    """A DAG's callback raises once."""
    trial.caused(cluster.run(trial.name))
    trial.passes(trial.expect("AirflowCallbacksFailing", dag_id=trial.name))


def _wait_until_paged(trial: Trial, cluster: Cluster, alert: str, **labels: str) -> None:
    cluster.trigger(trial.name)
    trial.caused()
    with trial.repairing(trial.expect(alert, **labels)):
        cluster.release(trial.name)


def own_deadline(trial: Trial, cluster: Cluster) -> None:
    """A run outlasts its tag `deadline: 20s`."""
    _wait_until_paged(trial, cluster, "AirflowDeadlineMissed", dag_id=trial.name)


def _deploy(cluster: Cluster, dag_id: str, tag: str) -> None:
    cluster.airflow.write_dag(f"{dag_id}.py", _TAGGED_DAG.format(dag_id=dag_id, tag=tag))
    cluster.moment(f"last_parsed_time FROM dag WHERE dag_id = '{dag_id}'")


def clock_deadline(trial: Trial, cluster: Cluster) -> None:
    """A deadline by the clock passes with no run."""
    due = (datetime.now(ZoneInfo("Asia/Kolkata")) + timedelta(minutes=3)).replace(second=0, microsecond=0)
    _deploy(cluster, trial.name, f"deadline: {due:%H:%M} Asia/Kolkata")
    trial.caused(due.timestamp())
    with trial.repairing(trial.expect("AirflowDeadlineMissed", says="It has no run", dag_id=trial.name)):
        cluster.run(trial.name)


def dag_removed(trial: Trial, cluster: Cluster) -> None:
    """A critical DAG's file is deleted."""
    _deploy(cluster, trial.name, "impact: critical")
    cluster.run(trial.name)
    time.sleep(20)
    trial.caused()
    (cluster.airflow.home.dags_folder / f"{trial.name}.py").unlink()
    with trial.repairing(trial.expect("AirflowDagRemoved", dag_id=trial.name, severity="critical")):
        _deploy(cluster, trial.name, "impact: critical")


def airflow_deadline(trial: Trial, cluster: Cluster) -> None:
    """A run outlasts its `DeadlineAlert`."""
    _wait_until_paged(trial, cluster, "AirflowDeadlineMissed", dag_id=trial.name)


def trigger_blocks(trial: Trial, cluster: Cluster) -> None:
    """A trigger keeps blocking the triggerer."""
    _wait_until_paged(trial, cluster, "AirflowTriggererOverloaded")


def run_missing(trial: Trial, cluster: Cluster) -> None:
    """The scheduler passes over a DAG that is due each minute."""
    cluster.airflow.database.execute(_STICK_FLAG)
    with trial.repairing(trial.expect("AirflowDagRunMissing", dag_id=trial.name)):
        cluster.airflow.database.execute(_FREE_FLAG)


def dag_stale(trial: Trial, cluster: Cluster) -> None:
    """An asset's hourly updates have stopped. The past runs are written into the database."""
    trial.caused(cluster.moment("max(updated_at) FROM dag_run WHERE dag_id = 'dag_stale'"))
    with trial.repairing(trial.expect("AirflowDagStale", dag_id=trial.name)):
        cluster.run(trial.name)


def dag_paused(trial: Trial, cluster: Cluster) -> None:
    """A person pauses a critical DAG."""
    # One that is paused when Airvane first looks is no news.
    cluster.run(trial.name)
    time.sleep(20)
    trial.caused()
    cluster.pause(trial.name)
    with trial.repairing(trial.expect("AirflowDagPaused", says="critical impact", dag_id=trial.name)):
        cluster.pause(trial.name, paused=False)


def pool_full(trial: Trial, cluster: Cluster) -> None:
    """A task holds a pool's one slot, and another waits."""
    cluster.task_moment(cluster.trigger(trial.name, fault=True), "start_date", "running")
    cluster.trigger(trial.name)
    trial.caused()
    with trial.repairing(trial.expect("AirflowPoolExhausted", pool="warehouse")):
        cluster.release(trial.name)


def files_broken(trial: Trial, cluster: Cluster) -> None:
    """A new DAG file fails to import, and then another."""
    names, pages = ("invoices", "refunds"), []
    for name in names:
        trial.caused()
        cluster.airflow.write_dag(f"{name}.py", f"from airflow.sdk import DAG\nimport {name}_api\n")
        pages.append(trial.expect("AirflowDagImportErrors", says=f"No module named '{name}_api'"))
    with trial.repairing(*pages):
        for name in names:
            cluster.airflow.write_dag(f"{name}.py", "from airflow.sdk import DAG\n")


def files_deleted(trial: Trial, cluster: Cluster) -> None:
    """The file of a third of the DAGs is deleted."""
    (cluster.airflow.home.dags_folder / "reports.py").unlink()
    with trial.repairing(trial.expect("AirflowDagsVanished", says="10 DAGs")):
        cluster.airflow.write_dag("reports.py", (DAGS / "reports.py").read_text(encoding="utf-8"))


# Short drills go in pairs. All at once would fill the executor, which raises an alert of its own.
SCRIPT = Together(
    InTurn(dag_fails, notifier),
    InTurn(task_fails, no_rows),
    InTurn(callback_raises, task_fails_early),
    InTurn(task_killed, task_killed_for_good),
    task_hangs,
    first_run_hangs,
    InTurn(own_deadline, airflow_deadline),
    clock_deadline,
    run_missing,
    InTurn(dag_stale, pool_full),
    dag_paused,
    trigger_blocks,
    InTurn(dag_removed, files_broken, files_deleted),
)
