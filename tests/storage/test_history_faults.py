"""The history through crashes, damage, a full disk and a backup."""

import random
import re
import shutil
import threading

import pytest

from airvane.model.recent_runs import RunEnd
from airvane.storage.history import queue
from airvane.storage.history.file import FILE_NAME, identity
from airvane.storage.losses import Lost
from tests.support.history import DAY, NOW, OpenHistory, run, task_try

PAGE = 4096


def losses(kept):
    return [part for part, _ in kept.store.losses.ages()]


def fill(kept, numbers):
    kept.add(*(run(f"run{number}", NOW - number * 60, dag_id=f"dag{number % 20}") for number in numbers))
    kept.history.flush()


def test_an_idle_history_starts_no_thread_and_makes_no_file(tmp_path):
    threads = set(threading.enumerate())
    kept = OpenHistory(tmp_path)
    kept.wait(DAY)

    assert set(threading.enumerate()) <= threads
    kept.close()
    assert not (tmp_path / FILE_NAME).exists()


def test_a_crash_loses_nothing_that_the_store_had_saved(tmp_path):
    kept = OpenHistory(tmp_path)
    for number in range(40):
        kept.add(run(f"{number}", NOW - number * 60))
        kept.store.save()
    kept.crash()
    assert not (tmp_path / FILE_NAME).exists()
    kept.add(RunEnd(NOW + 60, True))

    assert len(kept.runs()) == 41
    kept.restart()
    assert not list(kept.store.database.records("unwritten history"))
    kept.close()


def test_a_report_that_makes_no_sense_does_not_stop_the_others():
    kept = OpenHistory()
    kept.add(run("a", NOW), task_try("a", NOW, map_index=2**63), task_try("a", NOW))
    kept.history.flush()

    assert (len(kept.tries("a")), kept.history.lost, losses(kept)) == (1, 1, [Lost.HISTORY])
    kept.close()


def test_with_no_room_runs_wait_up_to_a_limit_and_the_rest_are_counted(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(queue, "MOST_WAITING", 2000)
    kept = OpenHistory(tmp_path)
    fill(kept, range(10))
    before = kept.ask(identity)
    kept.ask(lambda connection: connection.execute("PRAGMA max_page_count = 1").fetchall())
    fill(kept, range(10, 2050))
    kept.wait(60)

    assert (len(kept.runs()), kept.history.lost, losses(kept)) == (10, 40, [Lost.HISTORY])
    assert kept.history.is_behind
    assert caplog.text.count("Cannot write the history: database or disk is full") == 1

    kept.ask(lambda connection: connection.execute("PRAGMA max_page_count = 1000000").fetchall())
    kept.wait(60)
    assert (len(kept.runs()), kept.history.is_behind) == (2010, False)
    assert kept.ask(identity) != before
    kept.close()


def pages_with(text):
    return lambda _kept, path: {found.start() // PAGE for found in re.finditer(text, path.read_bytes())}


def root_of_the_lists_index(kept, _path):
    query = "SELECT rootpage - 1 FROM sqlite_schema WHERE name = 'runs_by_time'"
    return kept.ask(lambda connection: connection.execute(query).fetchone())


# Pages are chosen by what they hold: where they lie depends on SQLite, and damage is found only when it is read.
@pytest.mark.parametrize(
    ("find_pages", "least"),
    [
        pytest.param(pages_with(b"run1510success"), 2900, id="some runs"),
        pytest.param(root_of_the_lists_index, 3000, id="an index"),
        pytest.param(pages_with(b"SQLite format 3"), 0, id="the header"),
    ],
)
def test_what_can_be_read_of_a_damaged_file_is_kept(tmp_path, find_pages, least):
    kept = OpenHistory(tmp_path)
    fill(kept, range(3000))
    kept.restart()
    path = tmp_path / FILE_NAME
    before, pages = kept.ask(identity), find_pages(kept, path)
    kept.close()
    with path.open("r+b") as file:
        for page in pages:
            file.seek(page * PAGE)
            file.write(random.Random(1).randbytes(PAGE))
    kept = OpenHistory(tmp_path)
    kept.add(run("new", NOW + 60))

    runs = kept.runs()
    kept.history.flush()
    assert runs[0].run_id == "new"
    assert len(runs) > least
    assert losses(kept) == [Lost.HISTORY]
    assert kept.ask(identity) != before
    assert kept.ask(lambda connection: connection.execute("PRAGMA integrity_check").fetchall()) == [("ok",)]
    kept.close()


def test_a_copy_of_a_running_bridge_has_the_runs_that_were_written_and_those_that_waited(tmp_path):
    (tmp_path / "live").mkdir()
    kept = OpenHistory(tmp_path / "live")
    fill(kept, range(100))
    kept.add(run("waiting", NOW + 60))
    kept.store.save()
    restored = OpenHistory(shutil.copytree(tmp_path / "live", tmp_path / "copy"))

    assert (len(restored.runs()), losses(restored)) == (101, [])
    kept.close()
    restored.close()


def test_a_copy_that_was_torn_by_a_write_is_mended(tmp_path):
    (tmp_path / "live").mkdir()
    kept = OpenHistory(tmp_path / "live")
    fill(kept, range(3000))
    kept.restart()
    before = (tmp_path / "live" / FILE_NAME).read_bytes()
    fill(kept, range(3000, 3040))
    kept.close()
    copy = shutil.copytree(tmp_path / "live", tmp_path / "copy")
    with (copy / FILE_NAME).open("r+b") as file:
        file.write(before[: len(before) // 8192 * 4096])
    restored = OpenHistory(copy)

    listed = len(restored.runs())
    assert listed > 2900
    assert sum(len(restored.runs(dag_id=f"dag{number}")) for number in range(20)) == listed
    restored.close()
