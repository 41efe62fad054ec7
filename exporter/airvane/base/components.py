"""The parts of an Airflow, by the names of the `component` label."""

SCHEDULER, TRIGGERER, DAG_PROCESSOR = "scheduler", "triggerer", "dag_processor"
API, DATABASE = "api", "metadatabase"

BLOCKING_EXECUTORS = frozenset({"SequentialExecutor", "DebugExecutor"})
"""They run each task inside the scheduler's loop, which sends no heartbeat meanwhile."""
