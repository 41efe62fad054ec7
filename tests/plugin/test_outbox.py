"""Sending, which needs no Airflow. The tests of time ask only that a wait ends; the benchmark measures it."""

import os
import resource
import socket
import ssl
import subprocess
import sys
import textwrap
import threading
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
import trustme

from airvane_airflow import outbox as outbox_module
from airvane_airflow import reporting, settings, spool
from airvane_airflow.destination import BridgeEndpoint
from airvane_airflow.outbox import Outbox
from airvane_airflow.settings import connection_url
from tests.export.events.samples import lines_of, run, settings_text, tasks
from tests.plugin.recorder import HERE, recording
from tests.support.bridge import Bridge, running_bridge
from tests.support.waiting import until


@pytest.fixture
def recorder():
    with recording() as recorder:
        yield recorder


@pytest.fixture
def outbox_to():
    """An outbox whose thread stops trying once the test, and so its server, is gone."""
    outboxes = []

    def make(look_up, **arguments):
        outboxes.append(Outbox(look_up, **arguments))
        return outboxes[-1]

    yield make
    for outbox in outboxes:
        outbox._send = lambda _batch: None  # noqa: SLF001
        outbox.flush()


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(outbox_module, "FLUSH_TIMEOUT", 60)


def check(state, **fields):
    return run(state, kind="data_check", at=datetime.now(UTC).isoformat(), task_id="load", check="rows") | fields


def run_script(script, url, spool=None):
    start = f"""
        import multiprocessing, os, sys
        from pathlib import PosixPath
        sys.path.insert(0, {str(HERE.parents[1] / "plugin" / "src")!r})
        from airvane_airflow import outbox as module
        from airvane_airflow.destination import BridgeEndpoint
        module.FLUSH_TIMEOUT = 60
        outbox = module.Outbox(lambda: BridgeEndpoint({url!r}, spool={spool!r}))
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(start) + textwrap.dedent(script)], check=True, timeout=120)


def test_events_arrive_in_order_with_the_common_fields_and_no_empty_ones(recorder, outbox_to, patient):
    outbox = outbox_to(lambda: BridgeEndpoint(f"{recorder.url}/behind/proxy/", "s3cret", common={"deployment": "prod"}))
    at = datetime(2025, 1, 1, tzinfo=UTC)

    for number in range(450):
        outbox.put({"map_index": number, "at": at, "error": "売上 \udc80", "owner": None, "tags": [], "file": ""})
    outbox.flush()

    assert recorder.events == [
        {"deployment": "prod", "map_index": number, "at": "2025-01-01T00:00:00+00:00", "error": "売上 ?"}
        for number in range(450)
    ]
    assert set(recorder.requests) == {("/behind/proxy/v1/events", "Bearer s3cret")}


@pytest.mark.parametrize(("status", "body"), [(503, ""), (401, ""), (404, ""), (302, ""), (200, "a login page")])
def test_events_are_kept_until_the_bridge_takes_them(recorder, outbox_to, status, body):
    recorder.status, recorder.body = status, body
    outbox_to(lambda: BridgeEndpoint(recorder.url)).put({"run_id": "kept"})
    until(lambda: len(recorder.requests) >= 2, "a second attempt")
    recorder.events.clear()

    recorder.status, recorder.body = 200, {"refused": []}

    assert recorder.wait_for(run_id="kept")


def test_a_full_buffer_drops_the_oldest_and_says_so(recorder, outbox_to, caplog, patient):
    recorder.status = 503
    recorder.answering.clear()
    outbox = outbox_to(lambda: BridgeEndpoint(recorder.url), capacity=10)
    outbox.put({"try_number": 0})
    until(lambda: recorder.requests, "the first attempt")

    for number in range(1, 100):
        outbox.put({"try_number": number})
    recorder.status = 200
    recorder.answering.set()
    outbox.flush()

    assert [event["try_number"] for event in recorder.events] == list(range(90, 100))
    assert sum(record.args[1] for record in caplog.records) == 90


def test_the_real_bridge_takes_good_events_and_its_reason_for_a_bad_one_is_logged(tmp_path, outbox_to, caplog, patient):
    run = {"kind": "run", "at": datetime.now(UTC), "dag_id": "etl", "run_id": "first", "state": "success"}
    with running_bridge(tmp_path) as bridge:
        outbox = outbox_to(lambda: BridgeEndpoint(bridge.url))
        outbox.put(run)
        outbox.flush()
        assert caplog.text == ""

        outbox.put(run | {"kind": "rumour"})
        outbox.flush()

    assert "has not sent 0 events, and has dropped 1" in caplog.text
    assert "rumour" in caplog.text


def test_the_bridges_full_disk_keeps_no_newer_event_from_its_alerts_and_loses_none(tmp_path, outbox_to):
    with running_bridge(tmp_path, settings_text({"json_lines": {"path": "events.jsonl"}})) as bridge:
        outbox = outbox_to(lambda: BridgeEndpoint(bridge.url))
        resource.prlimit(bridge.process.pid, resource.RLIMIT_FSIZE, (20_000, resource.RLIM_INFINITY))
        for event in [*tasks(450), check("failed")]:
            outbox.put(event)
        bridge.scrape_when(lambda scrape: scrape.select("airflow_data_check_passed"), "the last event to be received")
        until(lambda: outbox._waiting == 451, "all to be kept")  # noqa: SLF001

        resource.prlimit(bridge.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        until(lambda: not outbox._waiting, "all to be acknowledged")  # noqa: SLF001
        assert len(lines_of(tmp_path / "events.jsonl", 451)) == 451


def test_checks_outlive_a_process_that_ends_while_the_bridge_is_down(tmp_path, outbox_to):
    bridge, folder = Bridge(tmp_path), tmp_path / "unsent"
    for events in ([run(), check("failed"), check("failed", check="mended")], [check("success", check="mended")]):
        run_script("".join(f"outbox.put({event})\n" for event in events), bridge.url, spool=folder)
    assert len(list(folder.iterdir())) == 2
    (folder / "0-cut-short.json").write_text("[{")

    try:
        bridge.start()
        outbox_to(lambda: BridgeEndpoint(bridge.url, spool=folder)).put(run(run_id="later"))
        until(lambda: not list(folder.iterdir()), "the folder to be emptied")
        scrape = bridge.scrape()
    finally:
        bridge.close()

    assert [scrape.value("airflow_data_check_passed", check=name) for name in ("rows", "mended")] == [0, 1]
    assert scrape.by("airvane_events_total", "kind") == {"data_check": 3, "run": 1}


def test_the_folder_keeps_the_newest_until_the_bridge_takes_them(tmp_path, recorder, monkeypatch):
    monkeypatch.setattr(spool, "MOST_FILES", 3)
    for number in range(5):
        spool.put(tmp_path, str(number), [{"kind": "sla_miss", "try_number": number}, {"kind": "task"}])
    recorder.status = 503
    with pytest.raises(ConnectionError):
        spool.send_some(tmp_path, BridgeEndpoint(recorder.url))

    recorder.status = 200

    assert [spool.send_some(tmp_path, BridgeEndpoint(recorder.url)) for _ in range(2)] == [True, False]
    assert [event["try_number"] for event in recorder.events] == [4, 3, 2]


def test_a_folder_that_cannot_be_written_harms_nothing(tmp_path, recorder, outbox_to, caplog, patient):
    recorder.status = 503
    outbox = outbox_to(lambda: BridgeEndpoint(recorder.url, spool=tmp_path / "no/logs"))
    outbox.put(check("failed"))

    outbox.flush()

    assert "could not report its last events" in caplog.text


def test_a_tasks_forked_child_never_uses_its_channel_to_the_supervisor(monkeypatch):
    asked, lookup = [], type(reporting.lookup)()
    monkeypatch.setattr(settings, "is_supervised", lambda: True)
    monkeypatch.setattr(settings, "look_up_destination", lambda: asked.append(1) or BridgeEndpoint("http://airvane"))
    lookup.prepare()

    with monkeypatch.context() as in_a_child:
        in_a_child.setattr(os, "getpid", lambda: 0)
        lookup.prepare()

    assert (asked, lookup().url) == ([1], "http://airvane")


@pytest.mark.parametrize("what", ["answer", "handshake", "name server", "secrets backend"])
def test_nothing_that_hangs_holds_up_a_hook_or_the_end_of_a_task(recorder, outbox_to, monkeypatch, caplog, what):
    monkeypatch.setattr(outbox_module, "FLUSH_TIMEOUT", 0.05)
    monkeypatch.setattr("airvane_airflow.destination._TIMEOUT", None)
    recorder.answering.clear()
    released = threading.Event()

    def hang(*_arguments, **_options):
        released.wait()
        raise OSError

    if what == "name server":
        monkeypatch.setattr(socket, "getaddrinfo", hang)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"https://127.0.0.1:{mute.getsockname()[1]}" if what == "handshake" else recorder.url
        outbox = outbox_to(hang if what == "secrets backend" else lambda: BridgeEndpoint(url))
        outbox.put({"state": "running"})
        outbox.put({"state": "success"})

        outbox.flush()
        monkeypatch.setattr(outbox_module, "FLUSH_TIMEOUT", None)
        outbox.flush()

    released.set()
    assert caplog.messages == ["Airvane has not sent 2 events, and has dropped 0. The bridge has not answered in time"]


def test_a_refused_connection_ends_the_wait_at_once(outbox_to, monkeypatch, caplog):
    monkeypatch.setattr(outbox_module, "FLUSH_TIMEOUT", None)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        outbox = outbox_to(lambda: BridgeEndpoint(url))
        outbox.put({"state": "success"})

        outbox.flush()

    assert f"The bridge at {url} did not take them" in caplog.text
    assert "refused" in caplog.text


def test_tls_is_verified_against_the_ca_file(tmp_path, outbox_to, caplog, patient):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with recording(tls) as recorder:
        for ca_file in ("", str(tmp_path / "ca.pem")):
            destination = BridgeEndpoint(f"https://127.0.0.1:{recorder.port}", ca_file=ca_file)
            outbox = outbox_to(lambda destination=destination: destination)
            outbox.put({"killed": bool(ca_file)})
            outbox.flush()

    assert recorder.events == [{"killed": True}]
    assert "CERTIFICATE_VERIFY_FAILED" in caplog.text


def test_a_changed_connection_is_followed(recorder, outbox_to, monkeypatch, patient):
    monkeypatch.setattr(outbox_module, "_LOOK_UP_EVERY", 0)
    tokens = iter(["old", "new"])
    outbox = outbox_to(lambda: BridgeEndpoint(recorder.url, next(tokens)))

    for _ in range(2):
        outbox.put({"state": "success"})
        outbox.flush()

    assert [token for _, token in recorder.requests] == ["Bearer old", "Bearer new"]


def test_a_missing_destination_is_named_and_not_looked_up_at_each_attempt(outbox_to, caplog, patient):
    look_ups = []

    def look_up():
        look_ups.append(1)
        raise LookupError("set [airvane] url")

    outbox = outbox_to(look_up)
    outbox.put({"state": "running"})
    until(lambda: outbox._failures >= 2, "a second attempt")  # noqa: SLF001
    outbox.flush()

    assert look_ups == [1]
    assert "It has no destination: set [airvane] url" in caplog.text


def test_forked_children_send_their_own_events_and_never_their_parents(recorder):
    script = """
        def child(number):
            outbox.put({"run_id": f"child {number}"})
        for number in range(20):
            outbox.put({"run_id": f"parent {number}"})
            process = multiprocessing.get_context("fork").Process(target=child, args=(number,))
            process.start()
            process.join()
    """

    run_script(script, recorder.url)

    assert sorted(event["run_id"] for event in recorder.events) == sorted(
        f"{who} {number}" for who in ("parent", "child") for number in range(20)
    )


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ({"host": "airvane"}, "http://airvane:9102"),
        ({"host": " airvane ", "port": 80}, "http://airvane:80"),
        ({"host": "airvane:9000"}, "http://airvane:9000"),
        ({"host": "airvane", "schema": "HTTPS"}, "https://airvane"),
        ({"host": "airvane", "conn_type": "https", "port": 8443}, "https://airvane:8443"),
        ({"host": "https://example.com/airvane"}, "https://example.com/airvane"),
        ({"host": "http://airvane/", "port": 9102}, "http://airvane:9102/"),
        ({"host": "[::1]"}, "http://[::1]:9102"),
    ],
)
def test_a_connection_is_read_however_its_form_was_filled_in(fields, url):
    assert connection_url(SimpleNamespace(**{"port": None, "schema": None, "conn_type": "generic"} | fields)) == url


@pytest.mark.parametrize(
    ("url", "token", "cause"),
    [
        ("airvane:9102", "", "must look like http://airvane:9102, not 'airvane:9102'"),
        ("http://airvane:port", "", "port"),
        ("http://ana:s3cret@airvane", "", "must hold no login"),
        ("http://airvane", "s3cret\nagain", "one line of ASCII"),
    ],
)
def test_a_bad_destination_is_refused_with_the_cause_and_no_secret(url, token, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        BridgeEndpoint(url, token)

    assert "s3cret" not in str(raised.value)
