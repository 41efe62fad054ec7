"""DAGs that wait for each other, for Airflow 2 and 3. Those of each drill begin with its name."""
# mypy: ignore-errors

import os
import time
from datetime import UTC, datetime
from pathlib import Path

try:
    from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
    from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
    from airflow.sdk import DAG, Asset, task
except ImportError:
    from airflow import DAG
    from airflow.datasets import Dataset as Asset
    from airflow.decorators import task
    from airflow.operators.trigger_dagrun import TriggerDagRunOperator
    from airflow.sensors.external_task import ExternalTaskSensor

FINANCE = ("team: finance", "impact: critical")


def dag(dag_id, *assets, tags=("team: data",)):
    schedule = [Asset(f"drill://{name}") for name in assets] or None
    return DAG(dag_id, schedule=schedule, start_date=datetime(2025, 1, 1, tzinfo=UTC), catchup=False, tags=list(tags))


def load(*assets):
    @task(task_id="load", outlets=[Asset(f"drill://{name}") for name in assets])
    def run(dag_run=None):
        if dag_run.conf.get("fault") and dag_run.dag_id == "slow_upstream":
            while not Path(os.environ["AIRFLOW_HOME"], "slow_upstream.released").exists():
                time.sleep(1)
        elif dag_run.conf.get("fault"):
            raise KeyError("customer_id")

    return run()


for name in ("asset_chain", "dataset_chain", "paused_upstream"):
    with dag(name):
        load(f"{name}/orders")
    with dag(f"{name}_transform", f"{name}/orders"):
        load(f"{name}/facts")
    with dag(f"{name}_report", f"{name}/facts", tags=FINANCE):
        load()

for name in ("slow_upstream", "mends_in_time"):
    with dag(name):
        load(f"{name}/orders")
    with dag(f"{name}_report", f"{name}/orders", tags=FINANCE):
        load()

with dag("trigger_chain"):
    load() >> TriggerDagRunOperator(task_id="start_report", trigger_dag_id="trigger_chain_report")
with dag("trigger_chain_report", tags=FINANCE):
    load()

with dag("sensor_chain"):
    load()
for name, tags in {"report": FINANCE, "own": ("team: data",)}.items():
    with dag(f"sensor_chain_{name}", tags=tags):
        ExternalTaskSensor(task_id="wait", external_dag_id="sensor_chain", poke_interval=2, timeout=10) >> load()
