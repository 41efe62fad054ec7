"""Common operators, each failing as it does in practice. They reach only the test's own servers."""

import csv
import io
import json
import os
import subprocess
import sys
import time
from datetime import timedelta

import requests
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator, SQLValueCheckOperator
from airflow.providers.http.operators.http import HttpOperator

try:
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.providers.standard.operators.python import ExternalPythonOperator, PythonOperator
    from airflow.providers.standard.sensors.filesystem import FileSensor
    from airflow.sdk import DAG
except ImportError:
    from airflow import DAG
    from airflow.operators.bash import BashOperator
    from airflow.operators.python import ExternalPythonOperator, PythonOperator
    from airflow.sensors.filesystem import FileSensor

VENDOR = os.environ["VENDOR_URL"]
SCRIPTS = {
    "curl": f"echo 'Fetching rates'; curl --fail -sS --noproxy '*' {VENDOR}/rates.csv -o rates.csv",
    "gzip": "echo 'id,total' > day.csv.gz; echo Unpacking; gzip -d day.csv.gz",
    "git": "git clone /srv/git/models.git && echo Cloned",
    "trap": "set -e; trap 'echo Cleaning up; echo Done' EXIT; echo Copying; cp /srv/inbound/orders.csv .",
    "unset": 'set -u; echo Starting; echo "$TARGET_SCHEMA"',
    "make": r"printf 'all:\n\tmkdir /proc/reports\n' > Makefile; make",
    "logged": f"{sys.executable} -c \"import logging, sys; logging.basicConfig(level='INFO'); "
    "logging.info('Read 0 errors'); logging.critical('Partition 2027-01-08 has no manifest'); "
    "logging.info('Closing'); sys.exit(3)\"",
    "module": f"{sys.executable} -m loader.main --day today",
    "arguments": f"{sys.executable} -m json.tool --indent wide",
}


def parse_answer():
    json.loads("<html>Service unavailable</html>")


def call_vendor():
    requests.get(f"{VENDOR}/orders", timeout=60).raise_for_status()


def wrap():
    try:
        [float(row["total"]) for row in csv.DictReader(io.StringIO("total\n12.5\nn/a\n"))]
    except ValueError as error:
        raise RuntimeError("The load failed") from error


def run_program():
    subprocess.run(["tar", "-xf", "/srv/inbound/drop.tar"], check=True)


def elsewhere():
    return {"eu": 1}["apac"]


with DAG("operators", schedule=None):
    for name, script in SCRIPTS.items():
        BashOperator(task_id=name, bash_command=script)
    for function in (parse_answer, call_vendor, wrap, run_program):
        PythonOperator(task_id=function.__name__, python_callable=function)
    PythonOperator(task_id="timeout", python_callable=lambda: time.sleep(600), execution_timeout=timedelta(seconds=5))
    ExternalPythonOperator(task_id="elsewhere", python=sys.executable, python_callable=elsewhere, expect_airflow=False)
    BashOperator(task_id="template", bash_command="echo {{ params.region }}")
    SQLExecuteQueryOperator(task_id="no_table", conn_id="warehouse", sql="SELECT * FROM staging_orders")
    SQLExecuteQueryOperator(
        task_id="duplicate",
        conn_id="warehouse",
        sql="CREATE TEMPORARY TABLE orders (id int PRIMARY KEY); INSERT INTO orders VALUES (7), (7)",
    )
    SQLExecuteQueryOperator(task_id="wrong_password", conn_id="locked_warehouse", sql="SELECT 1")
    SQLExecuteQueryOperator(task_id="no_connection", conn_id="lakehouse", sql="SELECT 1")
    SQLValueCheckOperator(task_id="value_check", conn_id="warehouse", sql="SELECT 41", pass_value=50)
    HttpOperator(task_id="http", http_conn_id="vendor", endpoint="orders", method="GET")
    FileSensor(task_id="sensor", fs_conn_id="inbound", filepath="/srv/inbound/ready", timeout=1, poke_interval=1)
