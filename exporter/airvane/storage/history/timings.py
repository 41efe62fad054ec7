"""One DAG's latest runs with their tries, from which forecasts are made. Pass it to `History.ask`."""

import sqlite3

from airvane.storage.history.pruning import RUNS_WITH_TRIES
from airvane.storage.history.reading import RunFilter, RunWithTries, find_run, list_runs

# Of a DAG with thousands of mapped tasks, fewer runs are read.
_MOST_TRIES, _FEWEST_RUNS = 20_000, 8


def latest_runs(connection: sqlite3.Connection, deployment: str, dag_id: str) -> list[RunWithTries]:
    """Latest first."""
    found, tries = list[RunWithTries](), 0
    for run in list_runs(connection, RunFilter(deployment, dag_id, limit=RUNS_WITH_TRIES))[0]:
        if run.run_id and (whole := find_run(connection, deployment, dag_id, run.run_id)):
            found.append(whole)
            tries += len(whole.tries)
        if tries > _MOST_TRIES and len(found) >= _FEWEST_RUNS:
            break
    return found
