"""State that any release stored opens in every later one. If this fails, change the code and not the archive."""

import asyncio
import json
import sqlite3
import tarfile
from contextlib import AsyncExitStack, closing

import msgspec
import pytest
from aiohttp import web

from airvane.export.events.queue import Tally
from airvane.export.events.rejects import Rejects
from airvane.model.recent_runs import RunEnd
from airvane.storage.database import FORMAT_VERSION, Records
from airvane.storage.history.reading import find_run
from tests.export.events.samples import EventPipeline, lines_of, task
from tests.storage.stored_state import (
    FAILED_AT,
    FOLDER,
    LAST_HEARTBEAT,
    LOOKUP,
    POLLED_AT,
    SCRAPE,
    export_totals,
    files_in,
    fill_api,
    publish,
    two_deployments,
    whole_run,
    write_state,
)
from tests.support.core import START
from tests.support.history import OpenHistory
from tests.support.scrapes import Scrape
from tests.support.waiting import until

REOPENED_AT = 1000
NEWER_THAN_FORMAT_1 = {
    "airflow_component_down_seconds",
    "airflow_component_up",
    "airflow_dag_last_run_failed",
    "airflow_dag_run_slow_seconds",
    "airflow_incident",
}
failing = "airflow_{}_failing_since_timestamp_seconds".format


def unpack(version, folder):
    with tarfile.open(FOLDER / f"format-{version}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def rows(path, query):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(query).fetchall()


@pytest.fixture(params=range(1, FORMAT_VERSION + 1), ids="format {}".format)
def folder(request, tmp_path):
    return unpack(request.param, tmp_path / "state")


@pytest.fixture
async def upgraded(folder):
    async with two_deployments(folder, REOPENED_AT) as (api, bridge):
        fill_api(api)
        api.bundles = None
        bridge.api = api
        yield bridge
        assert bridge.scrape().select("airvane_state_lost_seconds") == []
    assert not list(folder.rglob("damaged-*"))


@pytest.fixture
def opened(monkeypatch):
    """Each `Records` that is opened: its topic, and what it read."""
    found, original = [], Records.__init__

    def noting(records, database, topic, kind):
        original(records, database, topic, kind)
        read = json.loads(msgspec.json.encode(records.by_key))
        found.append((topic, read))

    monkeypatch.setattr(Records, "__init__", noting)
    return found


def kind_of(topic):
    return "conditions" if topic.startswith("conditions ") else topic


async def test_the_newest_archive_has_every_topic_table_and_file(tmp_path, opened):
    archive, today = unpack(FORMAT_VERSION, tmp_path / "archive"), tmp_path / "today"
    await write_state(today)

    topics = rows(archive / "ledger.sqlite", "SELECT topic FROM records")
    # Conditions have one form, whatever their family.
    assert {kind_of(topic) for topic, _ in opened} == {kind_of(topic) for (topic,) in topics}
    assert files_in(today) == files_in(archive)
    for file in (name for name in files_in(today) if name.endswith(".sqlite")):
        assert rows(today / file, "SELECT sql FROM sqlite_schema") == rows(
            archive / file, "SELECT sql FROM sqlite_schema"
        )
        for (table,) in rows(today / file, "SELECT name FROM sqlite_schema WHERE type = 'table'"):
            assert rows(archive / file, f"SELECT 1 FROM {table}"), table


def as_far_as(stored, read):
    """What was read, without the fields that are newer than what was stored."""
    if isinstance(stored, dict) and isinstance(read, dict):
        return {name: as_far_as(stored[name], value) for name, value in read.items() if name in stored}
    if isinstance(stored, list) and isinstance(read, list):
        return list(map(as_far_as, stored, read, strict=False))
    return read


async def test_every_field_of_every_record_is_read(tmp_path, opened):
    folder, stored = unpack(FORMAT_VERSION, tmp_path / "state"), {}
    for topic, key, text in rows(folder / "ledger.sqlite", "SELECT topic, key, json FROM records"):
        stored.setdefault(topic, {})[key] = json.loads(text)

    async with two_deployments(folder, REOPENED_AT):
        assert as_far_as(stored, dict(opened)) == stored


@pytest.mark.parametrize("version", range(2, FORMAT_VERSION + 1))
def test_the_history_has_its_runs_and_tries_and_those_that_waited_for_it(tmp_path, version):
    with closing(OpenHistory(unpack(version, tmp_path / "state"))) as kept:
        for dag_id in ("written", "unwritten"):
            whole, task_try = whole_run(dag_id)
            unnamed, named = kept.runs(dag_id=dag_id)
            assert (unnamed.run_id, unnamed.state, unnamed.ended, unnamed.duration) == (None, "success", START + 800, 7)
            assert (named, kept.ask(find_run, "default", dag_id, whole.run_id).tries) == (whole, [task_try])
        assert [each.state for each in kept.runs(dag_id="orders")] == ["failed", *["success"] * 10]
        assert [(each.task_id, each.state) for each in kept.tries("r1", "ledger")] == [("extract", "failed")]

        # Neither a run that was paired nor a span that the API confirmed is forgotten.
        for ended in (whole.ended, START + 11):
            kept.history.add_unnamed("default", "written", RunEnd(ended, failed=True))
        assert len(kept.runs(dag_id="written")) == 2
        assert not list(kept.store.losses.ages())


def totals(scrape):
    return {
        (sample.name, *sorted(sample.labels.items())): sample.value
        for family in scrape.families
        for sample in family.samples
        if family.name.startswith("airflow_") and family.type != "gauge"
    }


async def test_every_counter_sum_and_bucket_is_as_it_was(upgraded, folder):
    before = totals(Scrape((folder / SCRAPE).read_text(encoding="utf-8")))

    assert len(before) > 200
    assert before.items() - totals(upgraded.scrape()).items() == set()
    assert upgraded.scrape().value("airflow_custom_rows_loaded_total", table="données") == 5


def gauges(scrape):
    return {
        (sample.name, *sorted(sample.labels.items())): sample.value
        for family in scrape.families
        for sample in family.samples
        if family.type == "gauge"
        and family.name.startswith(("airflow_", "airvane_api_polled", "airvane_dropped"))
        # The first ticks work these out, and they raise no alert.
        and not family.name.startswith("airflow_delivery_")
        and not family.name.endswith(("_in_range", "_range_info"))
    }


@pytest.mark.parametrize("restarts", [0, 1])
async def test_every_gauge_is_as_it_was_so_no_page_is_repeated_or_resolved(upgraded, folder, restarts):
    before = gauges(Scrape((folder / SCRAPE).read_text(encoding="utf-8")))
    for _ in range(restarts):
        await upgraded.start_again()

    after = gauges(upgraded.scrape())

    # Schedulers are counted by their sockets, which must be seen again.
    assert {name for name, *_ in before.keys() - after.keys()} == {"airflow_schedulers"}
    assert {name for name, *_ in after.keys() - before.keys()} <= NEWER_THAN_FORMAT_1
    for key in before.keys() & after.keys():
        # Format 1 saved a polled age only every 10 s.
        assert after[key] == pytest.approx(before[key], rel=0, abs=10 if "unhealthy" in key[0] else 1e-3), key
    assert not upgraded.scrape().select("airvane_state_lost_seconds")


async def test_each_failure_goes_on_under_the_labels_of_its_page(upgraded, folder):
    before = Scrape((folder / SCRAPE).read_text(encoding="utf-8"))
    upgraded.wait(1)
    after, same = upgraded.scrape(), ("deployment", "dag_id", "team", "impact")
    paged = before.by("airflow_dag_failing_since_timestamp_seconds", *same).keys()

    assert paged
    assert after.by("airflow_incident", *same, alertname="AirflowDagFailed").keys() == paged
    assert after.by("airflow_incident", "surge").keys() <= {None, *before.by("airflow_incident", "surge")}


async def test_a_dag_is_still_failing_until_its_next_success(upgraded):
    scrape = upgraded.scrape()
    assert scrape.value(failing("dag"), dag_id="orders") == START + FAILED_AT
    assert scrape.value("airflow_dag_last_run_duration_seconds", dag_id="orders", state="failed") == 250

    upgraded.send("dagrun.duration.success,dag_id=orders:1000|ms")

    scrape = upgraded.scrape()
    assert scrape.select(failing("dag"), dag_id="orders") == []
    assert scrape.value("airflow_dag_usual_duration_seconds", dag_id="orders") == 60


async def test_conditions_and_signs_of_life_go_on(upgraded):
    upgraded.wait(1)

    scrape, own = upgraded.scrape(), {"deployment": "default"}
    assert scrape.value(failing("task"), dag_id="stock", error="KeyError: 'sku'") == START + FAILED_AT
    assert scrape.value(failing("data_check"), dag_id="stock", check="rows") == START + FAILED_AT
    assert scrape.value("airflow_data_check_value", measure="rows") == 3
    assert scrape.value("airflow_dag_import_errors", **own) == 2
    assert scrape.value("airflow_dag_import_failing_seconds", **own) > FAILED_AT
    assert scrape.value("airflow_heartbeat_timestamp_seconds", component="scheduler") == START + LAST_HEARTBEAT
    assert scrape.value("airflow_component_silence_seconds", component="scheduler", **own) == 7
    assert scrape.value("airflow_schedulers_expected") == 2
    assert scrape.value("airflow_task_killed_timestamp_seconds", dag_id="stock") == START + FAILED_AT
    assert scrape.value("airflow_task_killed_timestamp_seconds", dag_id="greedy", final="true") == START + FAILED_AT
    assert scrape.value("airflow_launch_failures_recent", cause="broker") == 1
    assert scrape.value("airflow_retry_storm_ratio") > 0.9
    assert scrape.value("airvane_dropped_recent", reason="malformed") == 1
    assert scrape.select("airflow_callback_failed_timestamp_seconds", dag_id="x")
    assert scrape.select("airflow_deadline_missed_timestamp_seconds")
    assert (await upgraded.core.diagnosis.report()).inputs["default"].has_plugin


async def test_dags_that_were_there_are_missed(upgraded):
    upgraded.keep_sending("dagbag_size:4|g", seconds=120)

    assert upgraded.scrape().value("airflow_dags_vanished", deployment="default") == 36


async def test_notifier_overrides_word_the_failures_that_come_after_them(upgraded):
    upgraded.send("ti.finish,dag_id=noticed,task_id=count,state=failed:1|c")
    upgraded.wait(200)
    assert upgraded.series(failing("task"), dag_id="noticed")[0]["notice_summary"] == "Count by hand"

    publish(upgraded, "run", "noticed", state="failed", task_id=None)
    assert upgraded.failing()["noticed"]["notice_summary"] == "Call finance"


async def test_of_an_otlp_total_only_what_is_new_counts(upgraded):
    waits = upgraded.scrape().total("airflow_task_queue_wait_seconds_count")

    export_totals(upgraded, 4)

    assert upgraded.scrape().value("airflow_task_starts_total", dag_id="over_otlp") == 4
    assert upgraded.scrape().total("airflow_task_queue_wait_seconds_count") == waits + 1


async def test_what_the_api_said_is_shown_before_it_is_asked_again(upgraded):
    assert upgraded.failing()["ledger"].items() >= {"team": "finance", "task_id": "extract"}.items()
    assert upgraded.series("airflow_dag_deadline_missed_seconds", dag_id="hung")[0]["run_id"] == "r1"
    assert upgraded.scrape().value("airflow_component_healthy", component="scheduler") == 0
    assert upgraded.scrape().value("airflow_audit_event_timestamp_seconds", user="kim") == START + POLLED_AT


async def test_polling_goes_on_where_it_stopped_and_counts_what_was_waiting(upgraded):
    api = upgraded.api
    api.fail("ledger", "unseen", ago=500)
    api.note({"event": "clear_dag_run", "owner": "lee", "dag_id": "ledger", "task_id": None})

    await upgraded.run_for(80)

    assert upgraded.published("run", "run_id") == upgraded.published("task", "run_id") == [("unseen",)]
    assert upgraded.published("audit", "user") == [("lee",)]
    assert upgraded.scrape().value("airflow_dag_runs_total", dag_id="ledger", state="failed") == 2


async def test_the_mending_of_a_broken_file_is_shown_though_the_login_cannot_see_every_file(upgraded):
    upgraded.api.interfere = lambda request: web.Response(status=403) if "Bundles" in request.path else None
    upgraded.api.import_errors = []

    await upgraded.run_for(10)

    assert upgraded.scrape().value("airflow_dag_import_errors", deployment="prod") == 0


async def test_documents_that_waited_in_the_queue_or_for_it_are_delivered(upgraded, folder):
    log = folder.with_suffix(".jsonl")
    async with AsyncExitStack() as running:
        await running.enter_async_context(upgraded.core.events.delivery.running())
        await asyncio.to_thread(until, lambda: b"DAG ledger: run r1 failed" in log.read_bytes(), "the poller's event")

    assert lines_of(log, 1)[0].items() >= {"task_id": "queued", "cost_centre": "42"}.items()


def test_the_queue_remembers_what_it_saw_held_counted_and_looked_up(folder):
    events, gone = folder / "events", folder.with_suffix(".csv")
    (events / "lookup.json").write_bytes((events / "lookup.json").read_bytes().replace(LOOKUP.encode(), bytes(gone)))
    pipeline = EventPipeline(events, lookup=str(gone), tag_fields=1)

    pipeline.receive(task(deployment="default", task_id="delivered"))
    pipeline.receive(task(task_id="new", tags=["owner_group:a", "source_db:crm"])).wait(20)

    queued, new, held = pipeline.take()
    assert (queued["task_id"], new["task_id"], held["kind"]) == ("queued", "new", "run")
    assert (new["cost_centre"], new["source_db"], new.get("owner_group")) == ("42", "crm", None)
    assert pipeline.queue.tallies["log"] == Tally(delivered=4)
    assert pipeline.queue.tallies["index"].rejected == 1

    Rejects(events).add("index", [(document, "Again.") for document in pipeline.queue.peek("index", 1).values()])
    assert [line["reason"] for line in lines_of(events / "rejected.jsonl", 2)] == ["It is too long.", "Again."]
    pipeline.queue.database.close()
