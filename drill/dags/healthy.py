"""The DAGs of an Airflow that is busy and well."""
# mypy: ignore-errors

from datetime import UTC, datetime, timedelta

from airflow.providers.standard.sensors.time_delta import TimeDeltaSensor
from airflow.sdk import DAG, Asset, get_current_context, task
from drill_parts import DeferUntilReleased, is_faulty

from airvane_airflow import check_data

START = datetime(2025, 1, 1, tzinfo=UTC)
RETRIES = {"retries": 3, "retry_delay": timedelta(seconds=10)}
EACH_MINUTE = {"schedule": "* * * * *", "start_date": START, "default_args": RETRIES}
ORDERS = Asset("orders")


@task
def work():
    if is_faulty():
        raise KeyError("customer_id")


@task(outlets=[ORDERS])
def load():
    check_data("orders", loaded=1200, expected=1200)


@task
def copy_region(region):
    return region


@task
def call_flaky_service():
    if get_current_context()["ti"].try_number == 1:
        raise ConnectionError("reset by peer")


with DAG("orders", tags=["impact: critical"], **EACH_MINUTE):
    work() >> load()

with DAG("report", schedule=ORDERS, default_args=RETRIES):
    work()

with DAG("flaky", **EACH_MINUTE):
    call_flaky_service()

with DAG("sensor", **EACH_MINUTE):
    TimeDeltaSensor(task_id="wait", delta=timedelta(seconds=40), deferrable=True)

with DAG("regions", schedule="*/5 * * * *", start_date=START, default_args=RETRIES):
    copy_region.expand(region=["eu", "us", "apac"])

with DAG("daily", schedule="@daily", start_date=START, default_args=RETRIES):
    work()

with DAG("payroll"):
    work()

# These three are trouble only to a stack with stricter settings.
with DAG("archive"):
    work()

with DAG("export", default_args=RETRIES):
    work.override(pool="warehouse")()

with DAG("approval", default_args=RETRIES):
    DeferUntilReleased(task_id="wait")
