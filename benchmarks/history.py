"""Makes a full history of runs, for the benchmarks that need one."""

import os
import random
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from airvane.base.clock import Clock
from airvane.model.run import Run, TaskTry
from airvane.storage.history import History
from airvane.storage.history.file import FILE_NAME
from airvane.storage.history.pruning import RUNS_WITH_TRIES
from airvane.storage.history.rows import key
from airvane.storage.history.writing import PAIRED_WITHIN
from airvane.storage.store import Store

_TASKS = 10
HOUR, DAY = 3600, 86400
KEPT = 35 * DAY
_EXPIRED_ROUNDS = 2
_SET_THE_HOUR_ASIDE = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000;
CREATE TEMP TABLE places (place INTEGER PRIMARY KEY, dag INTEGER UNIQUE);
INSERT INTO places (dag) SELECT dag FROM dags;
CREATE TEMP TABLE hour_runs AS SELECT * FROM runs ORDER BY at;
CREATE TEMP TABLE hour_tries AS SELECT * FROM tries;
CREATE TEMP TABLE failed_tries AS SELECT * FROM tries WHERE dag IN (SELECT dag FROM runs WHERE state = 'failed');
CREATE TEMP TABLE hour_ends AS SELECT * FROM ends;
DELETE FROM runs; DELETE FROM tries; DELETE FROM ends;
"""


def dag_id(number: int) -> str:
    return f"warehouse_daily_load_{number:05}"


def _hour_of_runs(dags: int, hour: float, chance: random.Random, failing: float) -> Iterator[Run]:
    date, before = datetime.fromtimestamp(hour, UTC), datetime.fromtimestamp(hour - 3600, UTC)
    for place, number in enumerate(chance.sample(range(dags), dags)):
        started, duration, failed = hour + chance.uniform(1, 9), chance.uniform(60, 3000), place < dags * failing
        yield Run(
            deployment="default" if number else "rare",
            dag_id=dag_id(number),
            run_id=f"scheduled__{date.isoformat()}",
            state="failed" if failed else "success",
            as_of=started + duration + 1,
            run_type="scheduled",
            logical_date=date,
            data_interval_start=before,
            data_interval_end=date,
            due=hour,
            run_after=hour,
            queued=started - 0.5,
            started=started,
            ended=started + duration,
            ended_in_airflow=started + duration,
            duration=duration,
        )


def _tries(run: Run) -> Iterator[TaskTry]:
    each = (run.duration or 0) / _TASKS
    for number in range(_TASKS):
        began, failed = (run.started or 0) + number * each, run.state == "failed" and number == _TASKS - 1
        yield TaskTry(
            deployment=run.deployment,
            dag_id=run.dag_id,
            run_id=run.run_id or "",
            task_id=f"transform_orders_{number}",
            try_number=1,
            state="failed" if failed else "success",
            as_of=began + each,
            scheduled=began,
            queued=began + 0.3,
            started=began + 2.1,
            ended=began + each,
            operator="PythonOperator",
            pool="default_pool",
            queue="default",
            host="airflow-worker-7d9c6b5f4-x2k8p",
            error="ValueError: column order_total is missing from the table of orders" if failed else None,
        )


def fill(folder: Path, dags: int, failing: float, *, every: int = HOUR, seed: int = 1) -> None:
    """The bridge's own code writes one hour. Its rows are then copied to each hour or day, oldest first."""
    clock = Clock()
    hour = clock.wall // 3600 * 3600
    with closing(Store(folder, clock)) as store, closing(History(store)) as history:
        for run in sorted(_hour_of_runs(dags, hour, random.Random(seed), failing), key=lambda run: run.as_of):
            history.add_run(run)
            for task_try in _tries(run):
                history.add_try(task_try)
            if history.is_behind:
                history.flush()
    with closing(sqlite3.connect(folder / FILE_NAME)) as file:
        file.executescript(_SET_THE_HOUR_ASIDE)
        for age in range(KEPT // every + _EXPIRED_ROUNDS, 0, -1):
            run_id = f"scheduled__{datetime.fromtimestamp(hour - age * every, UTC).isoformat()}"
            values = {"age": age, "every": every, "dags": dags, "run": key(run_id)}
            _copy(file, "runs", "hour_runs", values)
            _copy(file, "tries", "hour_tries" if age <= RUNS_WITH_TRIES + 1 else "failed_tries", values)
            if age * every <= PAIRED_WITHIN:
                _copy(file, "ends", "hour_ends", values)
        file.commit()
    # Or the bridge's first checkpoint would wait for the disk to take the whole file.
    with (folder / FILE_NAME).open("rb") as written:
        os.fsync(written)


def _copy(file: sqlite3.Connection, target: str, source: str, values: Mapping[str, object]) -> None:
    """Each hour, every row goes to another DAG, so that the failures are spread over all."""
    changed = {"number": "NULL", "dag": "taker.dag", "run": ":run"}
    columns = [
        f"{name} - :age * :every" if kind == "REAL" and name not in {"duration", "margin"} else changed.get(name, name)
        for name, kind in file.execute("SELECT name, type FROM pragma_table_info(?)", (target,))
    ]
    query = f"""
        INSERT INTO {target} SELECT {", ".join(columns)} FROM {source} CROSS JOIN places AS giver USING (dag)
        CROSS JOIN places AS taker ON taker.place = (giver.place + :age) % :dags + 1
    """  # noqa: S608 - our own names
    file.execute(query, values)
