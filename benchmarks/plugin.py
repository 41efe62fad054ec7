"""What the plugin's hooks cost inside a real Airflow, with the bridge up, down and hanging."""

import collections
import json
import socket
import statistics
import tempfile
from pathlib import Path

import click

from airvane.tools.demo.installation import NEWEST, VERSIONS
from tests.plugin.recorder import PACKAGES
from tests.support.airflow import dag_file, running_airflow
from tests.support.bridge import running_bridge

HOOK_LIMIT, TASK_LIMIT = 0.001, 1.0

# Airvane's hooks are timed where they stand, in Airflow's own processes.
STOPWATCH = """
import json, os, time
from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin

def timed(name):
    @hookimpl(hookwrapper=True)
    def hook():
        start = time.perf_counter()
        yield
        line = json.dumps([name, os.getpid(), time.perf_counter() - start])
        with open(os.path.join(os.environ["AIRFLOW_HOME"], "hooks.jsonl"), "a") as file:
            print(line, file=file)
    return staticmethod(hook)

NAMES = "on_dag_run_running on_dag_run_success on_task_instance_running on_task_instance_success before_stopping"

class Stopwatch(AirflowPlugin):
    name = "stopwatch"
    listeners = [type("Hooks", (), {name: timed(name) for name in NAMES.split()})()]
"""
EMPTY_TASKS = """
import datetime as dt
from airflow import DAG
try:
    from airflow.providers.standard.operators.empty import EmptyOperator
except ImportError:
    from airflow.operators.empty import EmptyOperator

START = dt.datetime(2025, 1, 1)
with DAG("wide", schedule="@daily", catchup=True, start_date=START, end_date=START + dt.timedelta(days={runs} - 1)):
    for number in range({tasks}):
        EmptyOperator(task_id=f"task_{{number}}")
"""


def measure(folder: Path, version: str, url: str, runs: int, tasks: int) -> tuple[list[float], list[float]]:
    """The time of each of the scheduler's hooks, and of all the hooks of each task's process."""
    dags = {"wide.py": EMPTY_TASKS.format(runs=runs, tasks=tasks), "one.py": dag_file("one")}
    options = {"airvane": {"url": url}, "scheduler": {"scheduler_idle_sleep_time": 0.1}}
    with running_airflow(folder, version, dags=dags, options=options, packages=PACKAGES, components=[]) as airflow:
        (airflow.home.folder / "plugins").mkdir(exist_ok=True)
        (airflow.home.folder / "plugins" / "stopwatch.py").write_text(STOPWATCH, encoding="utf-8")
        airflow.start(*airflow.home.needed_components)
        ended = "SELECT id FROM dag_run WHERE state = 'success'"
        airflow.until(lambda: len(airflow.query(ended)) >= runs, "the runs to end")
        airflow.run_dag("one")
        hooks = airflow.home.folder / "hooks.jsonl"
        airflow.until(lambda: "before_stopping" in hooks.read_text(), "the task's process to end")
        lines = [json.loads(line) for line in hooks.read_text().splitlines()]
    of_process: dict[int, float] = collections.defaultdict(float)
    for name, pid, seconds in lines:
        if "dag_run" not in name:
            of_process[pid] += seconds
    return [seconds for name, _, seconds in lines if "dag_run" in name], list(of_process.values())


@click.command(help=__doc__)
@click.option("--airflow", "version", type=click.Choice(VERSIONS), default=NEWEST, show_default=True)
@click.option("--runs", default=50, show_default=True, help="Runs that the scheduler starts and ends.")
@click.option("--tasks", default=100, show_default=True, help="Tasks in their DAG.")
def main(version: str, runs: int, tasks: int) -> None:
    is_within_limits = True
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_bridge(Path(scratch) / "bridge") as bridge,
        socket.socket() as refusing,
        socket.create_server(("127.0.0.1", 0)) as mute,
    ):
        refusing.bind(("127.0.0.1", 0))
        urls = {
            "up": bridge.url,
            "down": f"http://127.0.0.1:{refusing.getsockname()[1]}",
            "hanging": f"https://127.0.0.1:{mute.getsockname()[1]}",
        }
        print(f"Airflow {version}\nbridge   scheduler's hook: median, 95th percentile, longest   a task's hooks in all")
        for state, url in urls.items():
            hooks, of_tasks = measure(Path(scratch) / state, version, url, runs, tasks)
            median, high = statistics.median(hooks), statistics.quantiles(hooks, n=20)[-1]
            times = ", ".join(f"{seconds * 1000:.2f} ms" for seconds in (median, high, max(hooks)))
            print(f"{state:8} {times:53} {max(of_tasks):.3f} s")
            is_within_limits &= high < HOOK_LIMIT and max(of_tasks) < TASK_LIMIT
    if not is_within_limits:
        raise click.ClickException("a hook may take 1 ms in the scheduler, and a task's hooks 1 s in all")


if __name__ == "__main__":
    main()
