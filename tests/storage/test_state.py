"""What is stored comes back, and whatever is found on disk, the bridge starts."""

import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from types import SimpleNamespace

import pytest

from airvane.base.errors import UserError
from tests.support.core import SimulatedBridge
from tests.support.replay import simulate

FAILURE = "dagrun.duration.failed,dag_id=orders:9000|ms"
STARTS = "airflow_task_starts_total"


def lasting(scrape):
    """Every sample of Airflow's that is not a gauge, and each DAG's state."""
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in scrape.families
        for sample in family.samples
        if family.name.startswith(("airflow_dag_last", "airflow_dag_failing", "airflow_dag_info"))
        or (family.name.startswith("airflow_") and family.type != "gauge")
    }


def test_a_restart_changes_no_counter_and_no_dags_state(bridge):
    simulate("3.4.1-preset", bridge)
    before = lasting(bridge.scrape())

    bridge.restart(down_for=3600)

    assert len(before) > 300
    assert lasting(bridge.scrape()) == before
    assert bridge.scrape().select("airvane_state_lost_seconds") == []


@pytest.mark.parametrize("seed", range(10))
def test_any_mix_of_lines_restarts_and_expiry_keeps_each_count_with_its_series(bridge, seed):
    chance, counts, last_day, day = random.Random(seed), Counter(), {}, 0
    for _ in range(12):
        for task in (str(chance.randrange(400)) for _ in range(chance.randrange(200))):
            bridge.send(f"ti.start,dag_id=orders,task_id={task}:1|c")
            counts[task] += 1
            last_day[task] = day
        if chance.random() < 0.5:
            bridge.restart()
        bridge.skip_days(20)
        day += 20
        counts = Counter({task: count for task, count in counts.items() if day - last_day[task] < 35})

        assert bridge.scrape().by(STARTS, "task_id") == counts
        assert bridge.scrape().select("airvane_state_lost_seconds") == []


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    SimulatedBridge(folder=tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "ledger.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")

    with pytest.raises(UserError, match=r"written by a newer Airvane \(state format 99"):
        SimulatedBridge(folder=tmp_path)

    assert not list(tmp_path.glob("damaged-*"))


def test_with_no_folder_to_write_it_runs_and_says_what_a_restart_loses(tmp_path, caplog):
    (tmp_path / "file").touch()

    with closing(SimulatedBridge(folder=tmp_path / "file" / "state")) as bridge:
        bridge.send(FAILURE)
        scrape = bridge.scrape()

    assert scrape.total("airflow_dag_runs_total") == 1
    assert scrape.value("airvane_state_durable") == 0
    assert "a restart will lose the counters" in caplog.text


def test_while_the_disk_is_full_nothing_is_lost_and_saving_resumes(bridge, monkeypatch, caplog):
    bridge.send(FAILURE)
    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0, total=2**30))
        bridge.wait(1)
        bridge.send(FAILURE, *(f"ti.start,dag_id=orders,task_id={number}:1|c" for number in range(20_000)))
        bridge.wait(20)
        assert bridge.scrape(fast=True).value("airvane_state_durable") == 0
    bridge.wait(6)
    assert bridge.scrape(fast=True).value("airvane_state_durable") == 1

    bridge.restart()

    scrape = bridge.scrape()
    assert (scrape.total("airflow_dag_runs_total"), scrape.total(STARTS)) == (2, 20_000)
    assert caplog.text.count("Cannot save the state") == 1
