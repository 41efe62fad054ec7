"""Whatever has happened to the state folder, the bridge keeps what it can read, and says what it has lost."""

import asyncio
import random
import shutil
import sqlite3
from contextlib import AsyncExitStack, closing

import pytest

from tests.support.core import SimulatedBridge
from tests.support.disks import small_disk
from tests.support.waiting import until

STARTS = "airflow_task_starts_total"
FAILING = "airflow_dag_failing_since_timestamp_seconds"
DAGS = 400


def start(bridge, *tasks, times=1):
    bridge.send(*(f"ti.start,dag_id=orders,task_id={task}:{times}|c" for task in tasks))


def fill(bridge):
    """Many DAGs have failed, each task has started as often as its id says, and the scheduler is long dead."""
    bridge.keep_sending("scheduler_heartbeat:1|c", seconds=20)
    bridge.send(*(f"dagrun.duration.failed,dag_id=dag{number}:9000|ms" for number in range(DAGS)))
    for task in range(1, 300):
        start(bridge, task, times=task)
    bridge.wait(100)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled") / "state"
    with closing(SimulatedBridge(folder=folder)) as bridge:
        fill(bridge)
    return folder


@pytest.fixture
def folder(filled, tmp_path):
    return shutil.copytree(filled, tmp_path / "state")


def reopened(folder):
    return closing(SimulatedBridge(folder=folder, now=500))


def lost(bridge):
    return {sample.labels["part"] for sample in bridge.scrape().select("airvane_state_lost_seconds")}


def silence(bridge):
    return bridge.scrape().by("airflow_component_silence_seconds", "component").get("scheduler")


def failing(bridge):
    return len(bridge.scrape().select(FAILING))


def right_counts(bridge):
    """How many tasks have a count. None may have a wrong one."""
    counts = bridge.scrape().by(STARTS, "task_id")
    assert counts == {task: int(task) for task in counts}
    return len(counts)


def overwrite(path, start, data):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share) + 1])


def execute(folder, sql):
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as database:
        database.executescript(sql)


def test_values_older_than_the_database_lose_only_what_they_lack(bridge):
    fill(bridge)
    cells = bridge.core.store.folder / "cells"
    older = cells.read_bytes()
    start(bridge, *(f"new{number}" for number in range(20_000)))
    bridge.wait(3)
    bridge.close()
    cells.write_bytes(older)

    bridge.restart()

    assert (lost(bridge), silence(bridge), failing(bridge), right_counts(bridge)) == ({"values"}, 108, DAGS, 299)


def test_older_values_never_give_a_new_series_the_count_of_a_forgotten_one(bridge):
    start(bridge, "old", times=7)
    bridge.wait(1)
    cells = bridge.core.store.folder / "cells"
    older = cells.read_bytes()
    bridge.skip_days(40)
    start(bridge, "new")
    bridge.close()
    cells.write_bytes(older)

    bridge.restart()

    assert (bridge.scrape().by(STARTS, "task_id"), lost(bridge)) == ({}, {"values"})


def test_a_database_older_than_the_values_is_a_loss_too(folder):
    older = (folder / "ledger.sqlite").read_bytes()
    with reopened(folder) as bridge:
        bridge.wait(30)
    (folder / "ledger.sqlite").write_bytes(older)

    with reopened(folder) as bridge:
        assert (lost(bridge), silence(bridge), failing(bridge), right_counts(bridge)) == ({"records"}, 135, DAGS, 299)


# With how many tasks keep their count.
DAMAGE_TO_SERIES = {
    "values missing": (lambda folder: (folder / "cells").unlink(), 0),
    "values cut short": (lambda folder: cut(folder / "cells", 0.01), 0),
    "values zeroed": (lambda folder: overwrite(folder / "cells", 0, bytes(262144)), 0),
    "only the header zeroed": (lambda folder: overwrite(folder / "cells", 0, bytes(16)), 299),
    "some values zeroed": (lambda folder: overwrite(folder / "cells", 4096, bytes(4096)), 299),
    "some values scrambled": (lambda folder: overwrite(folder / "cells", 2048, b"\xff" * 8192), 299),
    "a family unknown": (lambda folder: execute(folder, f"DELETE FROM families WHERE name = '{STARTS}'"), 0),
    "families of no kind": (lambda folder: execute(folder, "UPDATE families SET kind = 'x', stride = 0"), 0),
    "families in another shape": (lambda folder: execute(folder, "UPDATE families SET stride = 4"), 0),
    "labels garbled": (
        lambda folder: execute(folder, "UPDATE series SET labels = 'dag_id=\"or' WHERE labels LIKE '%\"77\"%'"),
        298,
    ),
    "labels not text": (
        lambda folder: execute(folder, "UPDATE series SET labels = CAST(x'ff' AS TEXT) WHERE labels LIKE '%\"77\"%'"),
        298,
    ),
}


@pytest.mark.parametrize("damage", DAMAGE_TO_SERIES)
def test_damage_to_series_ends_no_incident(folder, damage):
    spoil, counts = DAMAGE_TO_SERIES[damage]
    spoil(folder)

    with reopened(folder) as bridge:
        assert (lost(bridge), silence(bridge), right_counts(bridge)) == ({"values"}, 105, counts)

        start(bridge, 1000, times=1000)
        bridge.send("pool.open_slots,pool_name=p:1|g")
        bridge.skip_days(1)  # The gauge is forgotten, and with it any DAG that has no series.
        bridge.restart()
        assert (lost(bridge), failing(bridge), right_counts(bridge)) == (set(), DAGS, counts + 1)


def test_a_garbled_record_is_the_only_one_lost_and_the_loss_is_remembered(folder, caplog):
    execute(folder, "UPDATE records SET json = '{' WHERE key LIKE '%\"dag7\"'")

    with reopened(folder) as bridge:
        bridge.wait(60)
        bridge.restart()

        assert (silence(bridge), failing(bridge), right_counts(bridge)) == (165, DAGS - 1, 299)
        assert bridge.scrape().by("airvane_state_lost_seconds", "part") == {"records": 60}
    assert caplog.text.count("1 of the records of dags could not be read") == 1


def spoil_a_page_of_dags(folder):
    path = folder / "ledger.sqlite"
    data, leaf = path.read_bytes(), 0x0D  # With an inner page, all the leaves under it would go too.
    pages = [at for at in range(0, len(data), 4096) if data[at] == leaf and b'"dag_id":"dag2' in data[at : at + 4096]]
    overwrite(path, pages[0], b"\x07" * 4096)


def spoil_an_entry_of_the_index(folder):
    """Each page keeps its shape, and the record is whole."""
    path = folder / "ledger.sqlite"
    data, leaf, entry = path.read_bytes(), 0x0A, b'dagsdeployment="default",dag_id="dag7"'
    page = next(at for at in range(0, len(data), 4096) if data[at] == leaf and entry in data[at : at + 4096])
    overwrite(path, data.index(entry, page), b"dagt")


# With the fewest DAGs that must still be failing.
DAMAGE_TO_THE_DATABASE = {
    "a page scrambled": (spoil_a_page_of_dags, DAGS - 40),
    "the index garbled": (spoil_an_entry_of_the_index, DAGS),
    "cut short": (lambda folder: cut(folder / "ledger.sqlite", 0.9), DAGS // 2),
    "a table gone": (lambda folder: execute(folder, "DROP TABLE families"), DAGS),
    "not a database": (lambda folder: (folder / "ledger.sqlite").write_bytes(b"nonsense" * 1000), 0),
}


@pytest.mark.parametrize("damage", DAMAGE_TO_THE_DATABASE)
def test_a_damaged_database_is_rebuilt_from_what_can_be_read(folder, caplog, damage):
    spoil, fewest = DAMAGE_TO_THE_DATABASE[damage]
    spoil(folder)

    with reopened(folder) as bridge:
        start(bridge, 1000, times=1000)
        bridge.restart()

        assert "records" in lost(bridge)
        assert failing(bridge) >= fewest
        assert right_counts(bridge) >= 1
        assert bridge.scrape().value("airvane_state_durable") == 1
    (aside,) = folder.glob("damaged-*")
    assert (aside / "ledger.sqlite").exists()
    assert f"It was moved to {aside}" in caplog.text


def test_a_missing_database_is_a_loss(folder):
    (folder / "ledger.sqlite").unlink()

    with reopened(folder) as bridge:
        assert lost(bridge) == {"records"}


@pytest.mark.parametrize("seed", range(12))
def test_whichever_page_is_bad_the_bridge_starts_with_no_wrong_count_and_no_silent_loss(folder, seed):
    chance = random.Random(seed)
    path = folder / chance.choice(["cells", "ledger.sqlite", "ledger.sqlite"])
    page = chance.randrange(min(path.stat().st_size // 4096, 16 if path.name == "cells" else 999))
    overwrite(path, page * 4096, chance.choice([bytes(4096), b"\xff" * 4096]))

    with reopened(folder) as bridge:
        assert (right_counts(bridge), failing(bridge), silence(bridge)) == (299, DAGS, 105) or lost(bridge)


@pytest.mark.parametrize("trouble", ["read-only", "full"])
@pytest.mark.parametrize("stopped", ["cleanly", "by a crash"])
def test_a_folder_that_cannot_be_written_is_read_whole_and_saved_once_it_can_be(bridge, tmp_path, trouble, stopped):
    fill(bridge)
    if stopped == "cleanly":
        bridge.close()
    disk = tmp_path.with_name(f"{tmp_path.name}-disk")
    with small_disk(disk) as remount:
        shutil.copytree(bridge.core.store.folder, disk / "state")
        remount("ro" if trouble == "read-only" else f"size={shutil.disk_usage(disk).used}")

        with reopened(disk / "state") as copy:
            start(copy, 1000, times=1000)
            copy.wait(10)
            assert (lost(copy), silence(copy), failing(copy), right_counts(copy)) == (set(), 115, DAGS, 300)
            assert copy.scrape().value("airvane_state_durable") == 0

            remount("rw,size=8m")
            copy.wait(10)
            assert copy.scrape().value("airvane_state_durable") == 1
            copy.restart()
            assert (lost(copy), silence(copy), failing(copy), right_counts(copy)) == (set(), 125, DAGS, 300)
        assert not list(disk.rglob("damaged-*"))


def test_a_damaged_queue_of_events_is_a_loss(tmp_path):
    (tmp_path / "events").mkdir()
    (tmp_path / "events/queue.sqlite").write_bytes(b"nonsense" * 1000)
    settings = f"events: {{destinations: [{{json_lines: {{path: {tmp_path / 'events.jsonl'}}}}}]}}"

    async def run(bridge):
        async with AsyncExitStack() as running:
            await running.enter_async_context(bridge.core.events.delivery.running())
            await asyncio.to_thread(until, lambda: list(tmp_path.glob("events/damaged-*")), "the queue to be opened")

    with closing(SimulatedBridge(settings, folder=tmp_path)) as bridge:
        asyncio.run(run(bridge))
        bridge.wait(1)
        assert lost(bridge) == {"events"}
