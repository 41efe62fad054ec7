"""A new file for the healthy Airflow, with a DAG that has ten days to catch up on."""
# mypy: ignore-errors

from datetime import UTC, datetime, time, timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

START = datetime.combine(datetime.now(UTC), time.min, UTC) - timedelta(days=10)

with DAG("ledger", schedule="@daily", start_date=START, catchup=True, max_active_runs=1):
    EmptyOperator(task_id="close_the_day")
