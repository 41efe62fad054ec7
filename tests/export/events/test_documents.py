import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airvane.export.events.documents import MARKERS
from airvane.settings import SettingsError, parse_settings
from airvane.settings.fields import BUILT_IN
from tests.export.events.samples import EventPipeline, at, run, task

DOCS = (Path(__file__).parents[3] / "docs/events.md").read_text(encoding="utf-8")


def document(event, **options):
    (only,) = EventPipeline(**options).receive(event).take()
    return only


def added(fields):
    return {name: value for name, value in fields.items() if name not in BUILT_IN}


@pytest.mark.parametrize(
    ("event", "severity", "marker", "message"),
    [
        (run(), "ERROR", "AIRFLOW_DAG_FAILED", "DAG etl: run r1 failed"),
        (run("success", dag_id="{state}"), "INFO", None, "DAG {state}: run r1 succeeded"),
        (task(), "ERROR", "AIRFLOW_TASK_FAILED", "DAG etl: task load failed in run r1"),
        (task("retrying"), "WARNING", None, "DAG etl: task load failed and will retry in run r1"),
        (task("upstream_failed"), "WARNING", None, "DAG etl: task load was stopped by a failure upstream in run r1"),
        (task(None, kind="sla_miss"), "ERROR", "AIRFLOW_SLA_MISSED", "DAG etl: task load missed its SLA"),
        (run(None, kind="deadline_miss"), "ERROR", "AIRFLOW_SLA_MISSED", "DAG etl: run r1 missed its deadline"),
        (task(kind="data_check", check="rows"), "ERROR", "AIRFLOW_DATA_CHECK_FAILED", "DAG etl: check rows failed"),
    ],
)
def test_severity_marker_and_message(event, severity, marker, message):
    made = document(event)
    assert (made["severity"], made.get("marker"), made["message"]) == (severity, marker, message)


@pytest.mark.parametrize("field", ["error", "summary"])
@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("OSError: no route\n  to postgres://ana:hunter2@db/x", "OSError: no route\n  to postgres://***@db/x"),
        ("word " * 796 + "postgres://ana:hunter2@db", "word " * 796 + "postgres://***@db"),
        ("word " * 797 + "postgres://ana:hunter2@db", "word " * 797 + "postgres://***…"),
        ("rows," * 2000, "rows," * 799 + "rows…"),
    ],
    ids=["second line", "fits once hidden", "at the cut", "no space"],
)
def test_a_secret_that_airflow_never_knew_stays_out_of_a_document(field, text, kept):
    assert document(task(**{field: text}))[field] == kept


@pytest.mark.parametrize(
    ("tags", "fields"),
    [
        (["team: finance", "tier:1", "daily"], {"team": "finance", "tier": "1"}),
        (["Cost Centre : 0042", "a.b:c", "_index:x"], {"cost_centre": "0042", "a_b": "c", "index": "x"}),
        (["reads:s3", "reads:db", "Reads: db"], {"reads": ["db", "s3"]}),
        (["starts: 09:30", "wiki: https://wiki/x"], {"starts": "09:30", "wiki": "https://wiki/x"}),
        (["https://wiki/x", "empty:", ": nothing", "k" * 65 + ":v"], {}),
        (["équipe: données", "部门:财务"], {"équipe": "données", "部门": "财务"}),
    ],
)
def test_tags_become_fields(tags, fields):
    made = document(run(tags=tags))
    assert (added(made), made["tags"]) == (fields, tags)


@given(st.lists(st.tuples(st.sampled_from([*sorted(BUILT_IN), "DAG-ID", "pipeline"]), st.text(min_size=1)), max_size=6))
def test_no_tag_sets_a_built_in_field_even_an_absent_or_renamed_one(pairs):
    tags = [f"{name}:{value}" for name, value in pairs if name != "@timestamp"]
    made, plain = (document(run(tags=each), rename={"dag_id": "pipeline"}) for each in (tags, []))
    assert made | {"tags": []} == plain | {"tags": []}


def test_a_tag_wins_over_the_lookup_which_wins_over_the_settings(tmp_path):
    (tmp_path / "dags.csv").write_text("dag_id,team,impact\n*,lookup,low\n")
    pipeline = EventPipeline(lookup=str(tmp_path / "dags.csv"))
    (made,) = pipeline.receive(run(tags=["impact:high"]), team="settings", impact="normal").take()
    assert added(made) == {"team": "lookup", "impact": "high"}
    assert added(EventPipeline().receive(run(), team="settings").take()[0]) == {"team": "settings"}


def test_rename_drop_and_required():
    made = document(
        task(error="a secret", tags=["team:finance", "App:ledger"]),
        rename={"dag_id": "dagName", "app": "application", "@timestamp": "time"},
        drop=["error", "tags"],
        required=["Team", "app", "Cost centre", "owner"],
    )
    assert (made["dagName"], made["application"], made["time"]) == ("etl", "ledger", "2027-03-01T12:01:00Z")
    assert made["missing_fields"] == ["cost_centre", "owner"]
    assert not {"dag_id", "app", "error", "tags", "@timestamp"} & set(made)
    assert "a secret" not in str(made)


def test_an_event_of_no_dag_lacks_nothing():
    assert "missing_fields" not in document({"kind": "audit", "at": at(0), "action": "login"}, required=["team"])


def test_names_from_many_dags_are_limited_over_restarts_and_asked_for_ones_always_pass(tmp_path, caplog):
    pipeline = EventPipeline(tmp_path, tag_fields=5, required=["app"])
    for start in (0, 100):
        pipeline.receive(*(run(dag_id=f"d{n}", tags=[f"k{n}:v", "k0:v"]) for n in range(start, start + 100)))
        pipeline.restart()
    pipeline.receive(run(tags=["team:a", "app:b"]), task(kind="data_check", check="c", measured={"new": 1}))
    documents = pipeline.take()
    assert {name for each in documents for name in added(each)} == {"k0", "k1", "k2", "k3", "k4", "team", "app"}
    assert (documents[199]["tags"], documents[-1]["measured"]) == (["k199:v", "k0:v"], {})
    assert "events.tag_fields is reached" in caplog.text


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ("{rename: {dag_id: state}}", "'dag_id' cannot be renamed to 'state', which is another field's name"),
        ("{rename: {a: c, b: c}}", "'b' cannot be renamed to 'c'"),
        ("{rename: {dag_id: a.b}}", "'a.b' is not a field's name"),
        ("{drop: marker}", "'marker' cannot be renamed or dropped"),
        ("{queue_size: 500}", "give a number above zero and a unit"),
        ("{trusted_networks: 10.0.0/8}", "does not appear to be an IPv4 or IPv6 network"),
        ("{destinations: [{json_lines: }]}", "Standard output is `json_lines: {}`"),
        ("{destinations: [{json_lines: {}}, {json_lines: {path: a}}]}", "give each a `name`"),
        ("{destinations: {opensearch: {url: 'http://h', index: Events}}}", "use lower case"),
        ("{destinations: {elasticsearch: {url: 'http://me:hunter2@h'}}}", "cannot hold a login"),
    ],
)
def test_wrong_settings_are_named(events, message):
    with pytest.raises(SettingsError, match=re.escape(message)) as caught:
        parse_settings(f"events: {events}")
    assert "hunter2" not in caught.value.message


def test_the_docs_name_every_field_and_marker_and_their_settings_load():
    assert [name for name in (*BUILT_IN, *MARKERS.values()) if f"`{name}`" not in DOCS] == []
    examples = [text for text in re.findall(r"```yaml\n(.*?)```", DOCS, re.DOTALL) if text.startswith("events:")]
    assert examples
    for text in examples:
        assert parse_settings(text, environ=dict.fromkeys(re.findall(r"\$\{(\w+)", text), "x")).events
