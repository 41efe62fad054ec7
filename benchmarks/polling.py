"""What polling costs a real API server and its PostgreSQL: `python -m benchmarks.polling --help`.

One real run is copied into a large history, and more copies end as the benchmark goes on. No scheduler runs meanwhile,
so all that the API server does is for the poller.
"""

import contextlib
import functools
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import click
import psutil

from airvane.base.clock import Clock
from airvane.storage.folder import opened_state
from airvane.tools.demo.installation import NEWEST, VERSIONS
from airvane.tracking.dags import Dags
from tests.support.airflow import Airflow, dag_file, running_airflow
from tests.support.bridge import Bridge, running_bridge
from tests.support.scrapes import Scrape

_TASKS_A_RUN = 10
_WRITE_EVERY = 5
_OPEN_SHARE = 100
_WARM_UP = 10
# Airflow's own strength. Airflow 2 works it out again for every request.
_REAL_HASH = "import sys, werkzeug.security as s; print(s.generate_password_hash(sys.argv[1]))"


class _Copier:
    def __init__(self, airflow: Airflow, dags: int) -> None:
        self._airflow = airflow
        self._dags = dags
        self._next_run = 0
        self._copy("dag", f"generate_series(0, {dags - 1}) n", {"dag_id": "'dag_' || n"})

    def runs(self, count: int, state: str, *, over: int) -> None:
        """So many runs, each of the next DAG, which ended in the last `over` seconds."""
        first, self._next_run = self._next_run, self._next_run + count
        numbers = f"generate_series({first}, {self._next_run - 1}) n"
        moment = f"now() - ({self._next_run} - n) * interval '{over / count} s'"
        shared = {"dag_id": f"'dag_' || n % {self._dags}", "run_id": "'run_' || n", "state": f"'{state}'"}
        shared |= {"updated_at": moment, "end_date": moment if state == "success" else "NULL"}
        dates = dict.fromkeys(
            ("execution_date", "logical_date", "run_after", "start_date"), f"{moment} - interval '1 m'"
        )
        self._copy("dag_run", numbers, shared | dates | {"id": "1000 + n"})
        task = {"id": "gen_random_uuid()", "task_id": "'task_' || t", "start_date": dates["start_date"]}
        self._copy("task_instance", f"{numbers}, generate_series(1, {_TASKS_A_RUN}) t", shared | task)

    def _copy(self, table: str, numbers: str, changed: dict[str, str]) -> None:
        names = self._columns(table)
        values = ", ".join(changed.get(name, f'seed."{name}"') for name in names)
        columns = ", ".join(f'"{name}"' for name in names)
        self._airflow.database.execute(
            f"INSERT INTO {table} ({columns}) SELECT {values} "  # noqa: S608 - all its parts are made here
            f"FROM (SELECT * FROM {table} WHERE dag_id = 'seed') seed, {numbers}"
        )

    @functools.cache  # noqa: B019 - there is one, for the life of the process
    def _columns(self, table: str) -> list[str]:
        plain = "SELECT column_name FROM information_schema.columns WHERE is_generated = 'NEVER'"
        sql = f"{plain} AND table_name = '{table}'"
        return [row["column_name"] for row in self._airflow.query(sql)]


def _cpu(processes: Iterable[psutil.Process]) -> float:
    total = 0.0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def _skip_history(bridge: Bridge, dags: int) -> None:
    """Reading it takes a request for each DAG, once, and is no part of the steady cost."""
    bridge.scrape_when(lambda scrape: scrape.total("airflow_dag_info") > dags, "the list of DAGs", 600)
    bridge.stop()
    with opened_state(bridge.state_dir / "bridge", Clock(), Dags) as known:
        for dag in list(known):
            known.mark_history_read(dag)
    bridge.start()


def _keep_ending_runs(copier: _Copier, dags: int, stop: threading.Event) -> None:
    while not stop.wait(_WRITE_EVERY):
        copier.runs(max(1, round(dags * _WRITE_EVERY / 3600)), "success", over=1)


def _requests(scrape: Scrape) -> dict[str, float]:
    counts: dict[str, float] = scrape.by("airvane_api_requests_total", "resource")
    return counts


def _measure(airflow: Airflow, bridge: Bridge, seconds: int) -> None:
    own = psutil.Process(bridge.process.pid)
    database = _server(airflow)
    groups: dict[str, Callable[[], Iterable[psutil.Process]]] = {
        "API server": airflow["api"].processes,
        "PostgreSQL": lambda: [database, *database.children()],
        "bridge": lambda: [own],
    }
    asked, used = _requests(bridge.scrape()), {name: _cpu(group()) for name, group in groups.items()}
    time.sleep(seconds)
    used = {name: _cpu(group()) - used[name] for name, group in groups.items()}
    memory, scrape = own.memory_info().rss, bridge.scrape()
    rates = {name: (count - asked.get(name, 0)) / seconds for name, count in _requests(scrape).items()}
    print(
        f"{sum(rates.values()):.2f} requests a second:",
        ", ".join(f"{name} {rate:.2f}" for name, rate in rates.items() if rate),
    )
    print("Share of a core:", ", ".join(f"{name} {cpu / seconds:.1%}" for name, cpu in used.items()))
    print(f"The bridge holds {memory / 1e6:.0f} MB. Events: {scrape.by('airvane_events_total', 'kind')}")
    print("Requests by outcome:", scrape.by("airvane_api_requests_total", "outcome"))


def _server(airflow: Airflow) -> psutil.Process:
    folder = airflow.query("SELECT current_setting('data_directory') AS path")[0]["path"]
    return psutil.Process(int(Path(folder, "postmaster.pid").read_text().split()[0]))


@click.command()
@click.option("--version", type=click.Choice(VERSIONS), default=NEWEST, show_default=True)
@click.option("--dags", default=3000, show_default=True, help="Each runs hourly, with ten tasks.")
@click.option("--task-rows", default=500_000, show_default=True, help="Task instances in the database.")
@click.option("--seconds", default=240, show_default=True)
def main(version: str, dags: int, task_rows: int, seconds: int) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        running_airflow(
            Path(folder), version, dags={"seed.py": dag_file("seed")}, also=["api"], postgres=True
        ) as airflow,
    ):
        airflow.run_dag("seed")
        for name in {"scheduler", "dag_processor"} & set(airflow.home.needed_components):
            airflow[name].kill()
        password = airflow.passwords["admin"]
        if version.startswith("2."):
            python = airflow.home.installation.programs / "python"
            hashed = subprocess.check_output([python, "-c", _REAL_HASH, password], text=True).strip()
            airflow.database.execute(f"UPDATE ab_user SET password = '{hashed}' WHERE username = 'admin'")  # noqa: S608
        copier, runs = _Copier(airflow, dags), task_rows // _TASKS_A_RUN
        copier.runs(runs, "success", over=runs * 3600 // dags)
        copier.runs(dags // _OPEN_SHARE, "running", over=60)
        airflow.database.execute("ANALYZE")
        settings = f"deployments: {{prod: {{url: '{airflow.url}', username: admin, password: '{password}'}}}}"
        with running_bridge(Path(folder, "bridge"), settings) as bridge:
            _skip_history(bridge, dags)
            stop = threading.Event()
            writer = threading.Thread(target=_keep_ending_runs, args=(copier, dags, stop))
            writer.start()
            try:
                last_read = "airvane_api_last_success_timestamp_seconds"
                bridge.scrape_when(lambda scrape: scrape.select(last_read, resource="dags"), "a whole round", 600)
                time.sleep(_WARM_UP)
                _measure(airflow, bridge, seconds)
            finally:
                stop.set()
                writer.join()


if __name__ == "__main__":
    main()
