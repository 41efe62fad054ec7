import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airvane.export.events import once
from tests.export.events.samples import EventPipeline, at, run, task, tasks

IMPORT_ERROR = {"kind": "import_error", "at": at(0), "file": "etl.py", "error": "NameError: x"}
AUDIT = {"kind": "audit", "at": at(0), "audit_id": 7, "action": "pause", "source": "api"}
SLA_MISS = {"kind": "sla_miss", "at": at(0), "dag_id": "etl", "task_id": "load", "logical_date": at(-60)}
CHECK = task(kind="data_check", check="orders")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param(run(), run(source="api", at=at(75), ended_at=at(60)), id="a run from both sources"),
        pytest.param(run(), run(started_at="2027-03-01T13:00:00+01:00"), id="another zone"),
        pytest.param(task(), task(source="api", started_at=at(0.2), ended_at=at(59.7), map_index=-1), id="a try"),
        pytest.param(task("running"), task("running", started_at=at(9000), at=at(9000)), id="after a deferral"),
        pytest.param(task("failed"), task("retrying", source="api"), id="a failed try that was then cleared"),
        pytest.param(IMPORT_ERROR, IMPORT_ERROR | {"source": "api", "at": at(30)}, id="an import error"),
        pytest.param(SLA_MISS, SLA_MISS | {"at": at(30)}, id="an SLA miss noticed twice"),
        pytest.param(AUDIT, AUDIT, id="an audit entry"),
        pytest.param(CHECK, CHECK, id="a check sent twice"),
    ],
)
def test_two_reports_of_one_event_make_one_document_across_a_restart(tmp_path, first, second):
    pipeline = EventPipeline(tmp_path).receive(first)
    pipeline.restart()
    assert len(pipeline.receive(second).wait(60).take()) == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        pytest.param(run(), run(started_at=at(600), at=at(660)), id="a cleared run fails again"),
        pytest.param(run("running"), run("running", started_at=at(600)), id="a cleared run starts again"),
        pytest.param(run(), run("success"), id="a run marked by hand"),
        pytest.param(run(), run(deployment="test"), id="another deployment"),
        pytest.param(task(), task(try_number=2), id="a cleared task fails again"),
        pytest.param(task(map_index=0), task(map_index=1), id="mapped tasks"),
        pytest.param(task(iteration=1), task(iteration=2), id="a loop"),
        pytest.param(task("retrying"), task("failed"), id="marked failed while waiting to retry"),
        pytest.param(task(), task(started_at=at(600), ended_at=at(660)), id="a deleted run is made again"),
        pytest.param(
            task("skipped", try_number=0, ended_at=at(0)),
            task("skipped", try_number=0, started_at=at(5), ended_at=at(5)),
            id="skipped again after a clear",
        ),
        pytest.param(task(dag_id="a.b", task_id="c"), task(dag_id="a", task_id="b.c"), id="ids that join alike"),
        pytest.param(IMPORT_ERROR, IMPORT_ERROR | {"error": "NameError: y"}, id="another import error"),
        pytest.param(IMPORT_ERROR, IMPORT_ERROR | {"at": at(86400)}, id="broken again the next day"),
        pytest.param(SLA_MISS, SLA_MISS | {"logical_date": at(0)}, id="the next SLA miss"),
        pytest.param(AUDIT, AUDIT | {"audit_id": 8}, id="the next audit entry"),
        pytest.param(CHECK, CHECK | {"check": "refunds"}, id="another check"),
    ],
)
def test_two_events_make_two_documents_however_often_they_come(first, second):
    documents = EventPipeline().receive(first, second, first, second).wait(60).take()
    assert len(documents) == len({document["id"] for document in documents}) == 2


def test_an_id_never_changes():
    assert [document["id"] for document in EventPipeline().receive(run(), task()).take()] == [
        "ba90d06527155ce3af569cd4ab7e3a19",
        "4ab81ddbc70609ad939347e51d98f3a9",
    ]


HISTORY = [
    run("running"),
    task("running"),
    task("retrying"),
    task("running", try_number=2, started_at=at(90)),
    task("failed", try_number=2, started_at=at(90), ended_at=at(120)),
    run("failed"),
    run("running", started_at=at(600)),
    task("success", try_number=3, started_at=at(601), ended_at=at(602)),
    run("success", started_at=at(600)),
]
REPORTS = [event | extra for event in HISTORY for extra in ({"error": "boom"}, {"source": "api", "pool": "gpu"})]


@settings(max_examples=30)
@given(st.permutations(REPORTS), st.lists(st.sampled_from([0, 1, 20]), min_size=18, max_size=18))
def test_any_order_gives_the_same_ids_and_the_index_ends_with_all_that_either_source_knew(reports, gaps):
    pipeline = EventPipeline()
    for report, gap in zip(reports, gaps, strict=True):
        pipeline.receive(report).wait(gap)
    expected = sorted(document["id"] for document in EventPipeline().receive(*HISTORY).take())
    assert len(expected) == len(HISTORY)
    assert sorted(document["id"] for document in pipeline.wait(60).take()) == expected
    indexed = {document["id"]: document for document in pipeline.take("index")}
    assert {(each["error"], each["pool"], each["source"]) for each in indexed.values()} == {("boom", "gpu", "plugin")}
    assert pipeline.queue.tallies["index"].delivered == len(HISTORY)


def test_the_apis_report_waits_for_the_plugins_even_over_a_restart(tmp_path):
    pipeline = EventPipeline(tmp_path).receive(run("running"))
    pipeline.take()
    pipeline.receive(task(source="api", error="from the log", queued_at=at(-5), killed=True))
    pipeline.restart()
    assert pipeline.wait(14).take() == []
    (document,) = pipeline.receive(task(error="ValueError: no rows")).take()
    assert (document["error"], document["killed"]) == ("ValueError: no rows", True)
    assert document["queued_at"] == "2027-03-01T11:59:55Z"
    assert pipeline.wait(60).take() == []


@pytest.mark.parametrize("seconds", [15, -3600])
def test_it_waits_no_longer_than_that_whatever_the_clock_does(seconds):
    pipeline = EventPipeline().receive(run("running"), task(source="api"))
    assert [document["kind"] for document in pipeline.take()] == ["run"]
    assert [document["kind"] for document in pipeline.wait(seconds).take()] == ["task"]


def test_nothing_waits_where_there_is_no_plugin_or_no_hook():
    pipeline = EventPipeline().receive(
        run(deployment="other"), task(source="api"), run(), task("upstream_failed", source="api")
    )
    assert len(pipeline.take()) == 4


def test_a_revision_keeps_its_time_and_so_its_index():
    pipeline = (
        EventPipeline()
        .receive(task(source="api", at="2027-02-28T23:59:59Z"))
        .receive(task(at="2027-03-01T00:00:01Z", error="x"))
    )
    assert [each["@timestamp"] for each in pipeline.take("index")] == ["2027-02-28T23:59:59Z"] * 2


def test_what_is_remembered_is_bounded_by_count_and_by_age(monkeypatch):
    monkeypatch.setattr(once, "_MOST_REMEMBERED", 100)
    monkeypatch.setattr(once, "_MOST_MERGEABLE", 10)
    pipeline = EventPipeline().receive(*tasks(1000))

    def rows():
        with pipeline.queue.transaction() as connection:
            return connection.execute("SELECT (SELECT count(*) FROM seen), (SELECT count(*) FROM reports)").fetchone()

    assert rows() == (100, 10)
    pipeline.wait(34 * 86400)
    assert rows() == (100, 10)
    pipeline.wait(2 * 86400)
    assert rows()[0] == 1
