"""A DAG for each drill, named after it. Most misbehave only in a run that has `fault` in its conf."""
# mypy: ignore-errors

import os
import signal
from datetime import UTC, datetime, timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, AsyncCallback, DeadlineAlert, DeadlineReference, get_current_context, task
from drill_parts import DeferUntilReleased, is_faulty, wait_for_release

from airvane_airflow import AirvaneNotifier, check_data

START = datetime(2025, 1, 1, tzinfo=UTC)
RETRIES = 3
SOON = timedelta(seconds=5)


@task
def work():
    pass


@task
def load():
    if is_faulty():
        raise KeyError("customer_id <!channel>")


@task
def wait():
    if is_faulty():
        wait_for_release(get_current_context()["dag"].dag_id)


@task
def run_out_of_memory():
    if is_faulty() and get_current_context()["ti"].try_number == 1:
        os.kill(os.getpid(), signal.SIGKILL)


@task
def copy_orders():
    check_data("orders", loaded=0 if is_faulty() else 1200, expected=1200)


@task(retries=RETRIES, retry_delay=timedelta(seconds=1))
def call_flaky_service(region):
    if get_current_context()["ti"].try_number <= RETRIES:
        raise ConnectionError(region)


@task
def hold_slot(part):  # noqa: ARG001
    wait_for_release("executor_full")


def tell_the_team(_context):
    raise ConnectionError("the chat service is away")


with DAG("dag_fails", tags=["team: finance", "impact: critical"]):
    load()

with DAG("notifier", on_failure_callback=AirvaneNotifier(severity="critical", summary="No payroll")):
    load()

with DAG("task_fails"):
    load() >> EmptyOperator(task_id="tidy_up", trigger_rule="all_done")

with DAG("task_fails_early"):
    load()
    wait()

with DAG("task_killed"):
    run_out_of_memory.override(retries=1, retry_delay=SOON)()

with DAG("task_killed_for_good"):
    run_out_of_memory()

with DAG("task_hangs"):
    wait()

with DAG("no_rows"):
    copy_orders()

with DAG("callback_raises", on_success_callback=tell_the_team):
    EmptyOperator(task_id="work")

with DAG("own_deadline", tags=["deadline: 20s"]):
    DeferUntilReleased(task_id="wait")

with DAG(
    "airflow_deadline",
    deadline=DeadlineAlert(DeadlineReference.DAGRUN_QUEUED_AT, SOON, AsyncCallback(AirvaneNotifier, {})),
):
    DeferUntilReleased(task_id="wait")

with DAG("run_missing", schedule="* * * * *", start_date=START):
    EmptyOperator(task_id="work")

with DAG("dag_stale", schedule=Asset("orders")):
    EmptyOperator(task_id="work")

with DAG("dag_paused", tags=["impact: critical"]):
    EmptyOperator(task_id="work")

with DAG("pool_full"):
    wait.override(pool="warehouse")()

with DAG("retry_storm"):
    call_flaky_service.expand(region=list(range(10)))

with DAG("executor_full"):
    hold_slot.expand(part=list(range(15)))

for name, retries in (("a", 0), ("b", 0), ("retried", 1)):
    with DAG(f"worker_lost_{name}"):
        wait.override(queue="spot", retries=retries, retry_delay=SOON)()

with DAG("needs_broker"):
    work.override(retries=100, retry_delay=timedelta(seconds=1))()

with DAG("dead_queue", tags=["team: ml"]):
    work.override(queue="gpu")()

with DAG("trigger_blocks"):
    DeferUntilReleased(task_id="wait", blocks=1)

with DAG("deferred"):
    DeferUntilReleased(task_id="wait")

with DAG("steady", schedule="* * * * *", start_date=START, max_active_runs=1):
    work.override(retries=100, retry_delay=SOON)()
