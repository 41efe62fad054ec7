import json
import sqlite3

import pytest

from airvane.export.events import rejects
from airvane.export.events.documents import Document
from airvane.export.events.sinks.json_lines import FileSink
from tests.export.events.samples import LOG_AND_INDEX, EventPipeline, tasks


def task_ids(documents):
    return [document["task_id"] for document in documents]


def test_a_dead_destination_sheds_its_oldest_and_a_live_one_loses_nothing(caplog):
    pipeline, live = EventPipeline(queue_size="50kB"), []
    for start in range(0, 1000, 20):
        live += pipeline.receive(*tasks(20, start)).take("log")
        assert sum(tally.size for tally in pipeline.queue.tallies.values()) <= 50_000
    kept = pipeline.take("index")
    assert task_ids(live) == [f"t{number}" for number in range(1000)]
    assert kept == live[-len(kept) :]
    assert len(kept) > 100
    assert {sink: tally.shed for sink, tally in pipeline.queue.tallies.items()} == {"log": 0, "index": 1000 - len(kept)}
    assert caplog.text.count("documents for index are being shed") == 1


def test_a_batch_that_is_shed_on_its_way_is_counted_once():
    pipeline = EventPipeline(destinations=LOG_AND_INDEX[:1], queue_size="10kB").receive(*tasks(20))
    on_its_way = pipeline.queue.peek("log", 500)
    pipeline.receive(*tasks(15, 20)).queue.settle("log", on_its_way, {})
    pipeline.take()
    tally = pipeline.queue.tallies["log"]
    assert tally.shed
    assert (tally.events, tally.size, tally.delivered + tally.shed) == (0, 0, 35)


def test_a_removed_destinations_documents_wait_for_it_and_are_the_first_to_go():
    pipeline = EventPipeline().receive(*tasks(10))
    pipeline.configure(LOG_AND_INDEX[:1], queue_size="20kB")
    assert pipeline.receive(*tasks(10, 10)).queue.tallies["index"].events == 10
    assert pipeline.receive(*tasks(100, 20)).queue.tallies["index"].events == 0


def test_the_room_that_an_outage_took_is_given_back(tmp_path):
    pipeline = EventPipeline(tmp_path).receive(*tasks(100, kind="data_check", check="rows", file="x" * 50_000))
    pipeline.restart()
    assert (tmp_path / "queue.sqlite").stat().st_size > 10_000_000
    pipeline.take("log"), pipeline.take("index")
    for _ in range(10):
        pipeline.wait(1)
    pipeline.restart()
    assert (tmp_path / "queue.sqlite").stat().st_size < 500_000


def test_a_damaged_file_is_set_aside_and_events_go_on(tmp_path, caplog):
    (tmp_path / "queue.sqlite").write_bytes(b"not a database" * 1000)
    pipeline = EventPipeline(tmp_path)
    with pytest.raises(sqlite3.DatabaseError):
        pipeline.receive(*tasks(2))
    assert task_ids(pipeline.receive(*tasks(2)).take()) == ["t0", "t1"]
    assert list(tmp_path.glob("damaged-*-queue.sqlite"))
    assert "The queue of events is damaged" in caplog.text


def documents(count):
    return [Document(str(n), "etl", 0, is_revision=False, body=b'{"id":"%d"}' % n) for n in range(count)]


def test_a_file_cut_off_at_any_byte_of_a_batch_is_completed_with_no_repeat(tmp_path):
    path, batch = tmp_path / "events.jsonl", documents(3)
    earlier, whole = b'{"id":"earlier"}\n', b"".join(document.body + b"\n" for document in batch)
    for written in range(len(whole) + 1):
        path.write_bytes(earlier + whole[:written])
        FileSink(path).send(batch)
        assert path.read_bytes() == earlier + whole


def test_the_file_of_rejects_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(rejects, "_LARGEST_FILE", 1000)
    aside = rejects.Rejects(tmp_path)
    for document in documents(100):
        aside.add("index", [(document, "too long")])
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 2400
    last = json.loads((tmp_path / "rejected.jsonl").read_text().splitlines()[-1])
    assert (last["sink"], last["reason"], last["document"]) == ("index", "too long", {"id": "99"})
