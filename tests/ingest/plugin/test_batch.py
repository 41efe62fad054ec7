import json

import pytest

from airvane.ingest.plugin.access import is_trusted
from airvane.ingest.plugin.batch import BadEvent, BatchReader, NotABatch
from airvane.settings import parse_settings
from tests.export.events.samples import run, task

TWO = "deployments: {prod: {statsd_prefix: airflow}, test: {statsd_prefix: staging}}"


def read(events, settings=""):
    body = events if isinstance(events, bytes) else json.dumps(events, indent=1).encode()
    return list(BatchReader(parse_settings(settings).deployments, 250).read(body))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (None, "Expected `object`"),
        (run(kind="dataset"), "$.kind"),
        (run(at="2027-03-01T12:00:00"), "timezone"),
        (run(at="0001-01-01T00:00:00+05:00"), "`at` is not between"),
        (run(data_interval_start="0001-01-01T00:00:00+01:00"), "`data_interval_start` is in the year 1"),
        (task(try_number="one"), "$.try_number"),
        (task(task_id=None), "needs task_id"),
        (run(dag_id="d" * 251), "dag_id is longer"),
        (run(error="e" * 300_000), "at most 262144 characters"),
        (run(deployment="prod"), "no deployment in airvane.yml is called 'prod'"),
        (run(statsd_prefix="other"), "has the statsd_prefix 'other'"),
    ],
)
def test_a_bad_event_is_named_and_loses_no_other(bad, cause):
    first, dropped, last = read([run(run_id="1"), bad, run(run_id="3")])
    assert (first.run_id, last.run_id) == ("1", "3")
    assert cause in dropped.cause


def test_what_python_writes_and_json_forbids_is_taken():
    (event,) = read([run(error="\udcff.csv 🙂", duration=float("nan"), measured={"a": float("inf"), "b": 1}, new=1)])
    assert (event.error, event.duration, event.measured) == ("?.csv 🙂", None, {"b": 1})


def test_a_number_too_large_to_be_stored_and_read_again_is_absent():
    (event,) = read(json.dumps([run(measured={"a": "huge", "b": 0.5})]).replace('"huge"', "1e999").encode())
    assert event.measured == {"b": 0.5}


def test_the_deployment_is_named_or_found_by_prefix_and_never_guessed():
    named, by_prefix, neither = read([run(deployment="prod"), run(statsd_prefix="staging"), run()], TWO)
    assert (named.deployment, by_prefix.deployment, type(neither)) == ("prod", "test", BadEvent)
    assert read([run()], "deployments: {eu: {statsd_prefix: x}}")[0].deployment == "eu"


@pytest.mark.parametrize("body", [b"", b"{}", b"[", b"[1,]", b"[1 2]", b"[1] x", b"[] x", b"[" * 100_000], ids=len)
def test_what_is_no_array_is_refused(body):
    with pytest.raises(NotABatch):
        read(body)


def test_an_empty_batch_is_fine():
    assert read(b" [ ]\n") == []


@pytest.mark.parametrize(
    ("peer", "headers", "trusted"),
    [
        ("127.0.0.1", {}, True),
        ("::1", {}, True),
        ("::ffff:127.0.0.1", {}, True),
        ("10.213.125.1", {}, True),
        ("10.213.126.1", {}, False),
        ("2001:db8::1", {}, False),
        ("127.0.0.1", {"X-Forwarded-For": "192.0.2.1"}, False),
        ("127.0.0.1", {"Origin": "https://example.com"}, False),
    ],
)
def test_who_needs_no_token(peer, headers, trusted):
    assert is_trusted(peer, headers, ["10.213.125.0/24"]) is trusted
