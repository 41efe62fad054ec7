"""The parts of an Airflow, by the names of the `component` label."""

SCHEDULER, TRIGGERER, DAG_PROCESSOR = "scheduler", "triggerer", "dag_processor"
API, DATABASE = "api", "metadatabase"
