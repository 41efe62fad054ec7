"""A real Airflow 3 on PostgreSQL, with Celery on Redis and the plugin."""

import contextlib
import secrets
import shutil
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from drill.programs import serving
from drill.trial import PATIENCE
from tests.support.airflow import running_airflow
from tests.support.ports import free_port
from tests.support.waiting import until

Options = dict[str, dict[str, object]]

DAGS = Path(__file__).parent / "dags"
# Each question starts a psql, and many drills ask at once.
_ASK_EVERY = 2
_PACKAGES = ["apache-airflow-providers-celery", "redis", f"-e {Path(__file__).parents[1] / 'plugin'}"]


class Broker(contextlib.ExitStack):
    """Redis, which keeps nothing on disk. It stops as this closes."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.port = free_port()
        self._folder = folder

    def __enter__(self) -> Self:
        self.start()
        return self

    def start(self) -> None:
        arguments = ("--bind", "127.0.0.1", "--port", str(self.port), "--save", "")
        self.process = self.enter_context(serving("redis-server", self._folder, *arguments))


class DrilledAirflow:
    """Any real Airflow on PostgreSQL."""

    def __init__(self, airflow: Any) -> None:  # noqa: ANN401
        self.airflow = airflow

    @property
    def login(self) -> dict[str, str]:
        return {"url": self.airflow.url, "username": "viewer", "password": self.airflow.passwords["viewer"]}

    def call(self, method: str, path: str, **body: object) -> None:
        self.airflow.api(method, path, json=body).raise_for_status()

    def trigger(self, dag_id: str, *, fault: bool = False) -> str:
        """The drill's tasks misbehave in a run that has `fault` in its conf."""
        run_id = f"drill_{secrets.token_hex(3)}"
        self.call("POST", f"/dags/{dag_id}/dagRuns", dag_run_id=run_id, logical_date=None, conf={"fault": fault})
        return run_id

    def run(self, dag_id: str, *, fault: bool = False) -> float:
        """When it ended, by Airflow's database."""
        return self.end_of(self.trigger(dag_id, fault=fault))

    def end_of(self, run_id: str) -> float:
        return self.moment(f"end_date FROM dag_run WHERE run_id = '{run_id}'")

    def moment(self, selection: str) -> float:
        """Waits for a time in the database."""
        sql = f"SELECT extract(epoch FROM at) AS at FROM (SELECT {selection}) AS found(at) WHERE at IS NOT NULL"  # noqa: S608
        return float(until(lambda: self.airflow.query(sql), selection, PATIENCE, _ASK_EVERY)[0]["at"])

    def task_moment(self, run_id: str, column: str, state: str) -> float:
        return self.moment(f"{column} FROM task_instance WHERE run_id = '{run_id}' AND state = '{state}'")

    def release(self, dag_id: str) -> None:
        """Lets that DAG's waiting task or trigger go on."""
        (self.airflow.home.folder / f"{dag_id}.released").touch()

    def pause(self, dag_id: str, *, paused: bool = True) -> None:
        self.call("PATCH", f"/dags/{dag_id}", is_paused=paused)

    def size_pool(self, pool: str, slots: int) -> None:
        self.call("PATCH", f"/pools/{pool}", pool=pool, slots=slots, include_deferred=False)


class Cluster(DrilledAirflow):
    def __init__(self, airflow: Any, broker: Broker) -> None:  # noqa: ANN401
        super().__init__(airflow)
        self.broker = broker
        self.restarting = threading.Lock()
        """Held through planned restarts, for a drill that needs the API while another plays."""

    def add_worker(self, name: str, queue: str, slots: int) -> None:
        own = (f"--celery-hostname={name}@localhost", f"--pid={self.airflow.home.folder / name}.pid")
        quiet = ("--skip-serve-logs", "--without-mingle", "--without-gossip")
        self.airflow.add_component(
            name, "celery", "worker", f"--queues={queue}", f"--concurrency={slots}", *own, *quiet
        )


@contextlib.contextmanager
def running_cluster(  # noqa: PLR0913
    folder: Path, files: Sequence[str], ports: dict[str, int], options: Options, *, schedulers: int, slots: int
) -> Iterator[Cluster]:
    (folder / "airflow/plugins").mkdir(parents=True)
    shutil.copy(DAGS / "drill_parts.py", folder / "airflow/plugins")
    broker = Broker(folder)
    options = options | {
        "core": {"executor": "CeleryExecutor", "parallelism": slots // schedulers},
        "celery": {"broker_url": f"redis://127.0.0.1:{broker.port}/0", "sync_parallelism": 1, "operation_timeout": 6},
        "airvane": {"url": f"http://127.0.0.1:{ports['bridge']}"},
    }
    with (
        broker,
        running_airflow(
            folder,
            statsd_port=ports["statsd"],
            options=options,
            packages=_PACKAGES,
            also=["triggerer"],
            schedulers=schedulers,
            postgres=True,
        ) as airflow,
    ):
        cluster = Cluster(airflow, broker)
        cluster.add_worker("worker", "default", slots)
        # Only now, since a task that starts before the API server does is lost.
        for name in files:
            airflow.write_dag(name, (DAGS / name).read_text(encoding="utf-8"))
        for name in files:
            cluster.moment(f"last_parsed_time FROM dag WHERE relative_fileloc = '{name}'")
        cluster.call("POST", "/pools", name="warehouse", slots=1, include_deferred=False)
        yield cluster
