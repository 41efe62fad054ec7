"""A DAG file for any version, with each way in which one DAG can wait for another."""

CHAINS = """
import datetime

try:
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
    from airflow.providers.standard.sensors.external_task import ExternalTaskSensor
    from airflow.sdk import DAG, Asset, AssetAlias, task
except ImportError:
    from airflow import DAG
    from airflow.datasets import Dataset as Asset, DatasetAlias as AssetAlias
    from airflow.decorators import task
    from airflow.operators.bash import BashOperator
    from airflow.operators.trigger_dagrun import TriggerDagRunOperator
    from airflow.sensors.external_task import ExternalTaskSensor

orders, rates, spare, daily = (Asset(f"s3://lake/{name}") for name in ("orders", "rates", "spare", "daily"))


def dag(dag_id, schedule=None):
    return DAG(dag_id, schedule=schedule, start_date=datetime.datetime(2025, 1, 1), catchup=False)


def step(task_id, *outlets):
    return BashOperator(task_id=task_id, bash_command="true", outlets=list(outlets))


with dag("ingest"):
    step("extract") >> step("load", orders)
with dag("rates"):
    step("load", rates)
with dag("spare"):
    step("load", spare)
with dag("transform", [orders]):
    step("build")
with dag("report", orders & (rates | spare)):
    step("send")

with dag("exporter"):

    @task(outlets=[AssetAlias("exports")])
    def export(*, outlet_events):
        outlet_events[AssetAlias("exports")].add(daily)

    export()
with dag("importer", [AssetAlias("exports")]):
    step("read")

with dag("parent"):
    TriggerDagRunOperator(task_id="start", trigger_dag_id="child", conf={"password": "hunter2"})
with dag("child"):
    step("work")
with dag("waiter"):
    ExternalTaskSensor(
        task_id="wait", external_dag_id="ingest", external_task_id="load", timeout=1, poke_interval=1
    ) >> step("work")
with dag("templated"):
    TriggerDagRunOperator(task_id="start", trigger_dag_id="{{ 'chi' ~ 'ld' }}")
"""
