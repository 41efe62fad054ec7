"""The real bridge, from a post to a destination."""

import asyncio
import json
import os
import resource
import signal
import socket
import subprocess
import sys
import threading
from contextlib import AsyncExitStack
from datetime import UTC, datetime

import msgspec
import requests
from aiohttp import web

from airvane.base import pacing
from airvane.model.event import Event
from tests.export.events.samples import lines_of, post, run, send, settings_text, task, tasks, wait_until_drained
from tests.support.bridge import Bridge, running_bridge
from tests.support.core import SimulatedBridge
from tests.support.http_server import client_of
from tests.support.promtool import complaints
from tests.support.waiting import until

FILE = {"json_lines": {"path": "events.jsonl"}}


def task_ids(path, count):
    return [document["task_id"] for document in lines_of(path, count)]


def test_with_no_destination_events_reach_the_other_parts_and_nothing_is_queued(tmp_path):
    with running_bridge(tmp_path) as bridge:
        answer = post(
            bridge, [task(at="noon"), task(kind="data_check", check="rows", at=datetime.now(UTC).isoformat())]
        ).json()
        assert (answer["accepted"], [each["index"] for each in answer["refused"]]) == (1, [0])
        assert post(bridge, {}).status_code == 400
        assert post(bridge, [run()], headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 401
        scrape = bridge.scrape()
        assert scrape.by("airvane_events_total", "kind", "source") == {("data_check", "plugin"): 1}
        assert scrape.dropped() == {"malformed": 2, "unauthorized": 1}
        assert scrape.value("airflow_data_check_passed", dag_id="etl") == 0
        assert not (bridge.state_dir / "bridge/events").exists()


def test_a_token_is_asked_of_everyone_and_documents_go_to_standard_output(tmp_path):
    with running_bridge(tmp_path, "write_token: s3cret\n" + settings_text({"json_lines": {}})) as bridge:
        assert post(bridge, [run(run_id="stranger")]).status_code == 401
        headers = {"Authorization": "Bearer s3cret", "X-Forwarded-For": "192.0.2.1"}
        assert post(bridge, [run(None, kind="notice", about="run"), run(error="two\nlines")], headers=headers).ok
        assert complaints(wait_until_drained(bridge).text) == ""
        (line,) = [line for line in bridge.log().splitlines() if line.startswith("{")]
        assert (json.loads(line)["marker"], json.loads(line)["error"]) == ("AIRFLOW_DAG_FAILED", "two\nlines")


def test_what_was_acknowledged_is_written_exactly_once_through_kills_in_full_flow(tmp_path):
    with running_bridge(tmp_path, settings_text(FILE)) as bridge:
        sent = 0
        for delay in (0.15, 0.33, 0.21):
            send(bridge, tasks(50, sent))
            sent += 50
            killer = threading.Timer(delay, bridge.stop, [signal.SIGKILL])
            killer.start()
            try:
                while post(bridge, tasks(50, sent)).ok:
                    sent += 50
            except requests.RequestException:
                killer.join()
            bridge.start()
        send(bridge, tasks(50, sent))
        assert wait_until_drained(bridge).value("airvane_events_delivered_total") == sent + 50
    assert task_ids(tmp_path / "events.jsonl", sent + 50) == [f"t{number}" for number in range(sent + 50)]


def test_a_hanging_destination_holds_up_nothing_and_a_reload_sends_its_events_elsewhere(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hanging = {"name": "second", "otlp": {"url": f"http://127.0.0.1:{silent.getsockname()[1]}", "timeout": "1s"}}
        with running_bridge(tmp_path, settings_text(hanging, FILE)) as bridge:
            send(bridge, tasks(5))
            assert len(lines_of(tmp_path / "events.jsonl", 5)) == 5
            scrape = bridge.scrape_when(lambda each: each.total("airvane_sink_failing_seconds"), "a failing sink")
            assert scrape.by("airvane_sink_queue_events", "sink") == {"second": 5}
            assert [each.labels for each in bridge.scrape("fast").select("airvane_sink_failing_seconds")] == [
                {"sink": "second"}
            ]

            (tmp_path / "events.jsonl").rename(tmp_path / "rotated.jsonl")
            mended = {"name": "second", "json_lines": {"path": "second.jsonl"}}
            bridge.config.write_text(settings_text(mended, FILE, drop=["run_id"]))
            bridge.process.send_signal(signal.SIGHUP)
            until(lambda: "The settings were reloaded" in bridge.log(), "the reload")
            send(bridge, tasks(6))
            assert ["run_id" in each for each in lines_of(tmp_path / "second.jsonl", 6)] == [True] * 5 + [False]
            assert task_ids(tmp_path / "events.jsonl", 1) == ["t5"]
            bridge.scrape_when(lambda each: not each.select("airvane_sink_failing_seconds"), "the recovery")


def test_on_a_full_disk_nothing_is_acknowledged_and_nothing_is_lost(tmp_path):
    with running_bridge(tmp_path, settings_text(FILE)) as bridge:
        send(bridge, tasks(10))
        wait_until_drained(bridge)
        resource.prlimit(bridge.process.pid, resource.RLIMIT_FSIZE, (20_000, resource.RLIM_INFINITY))
        assert post(bridge, tasks(10, 10)).status_code == 503
        scrape = bridge.scrape_when(lambda each: each.select("airvane_sink_failing_seconds"), "a failing sink")
        assert scrape.total("airvane_events_total") == 20
        resource.prlimit(bridge.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert len(lines_of(tmp_path / "events.jsonl", 20)) == 20
        send(bridge, tasks(15, 10))
        assert task_ids(tmp_path / "events.jsonl", 25) == [f"t{number}" for number in range(25)]
        assert bridge.log().count("Cannot queue events") == 1


def test_with_no_state_folder_events_are_delivered_once_and_never_acknowledged(tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/bridge").write_text("not a folder")
    with running_bridge(tmp_path, settings_text(FILE)) as bridge:
        assert [post(bridge, tasks(count)).status_code for count in (2, 3)] == [503, 503]
        assert task_ids(tmp_path / "events.jsonl", 3) == ["t0", "t1", "t2"]


def test_the_pollers_events_are_saved_with_its_own_state_before_the_queue_has_them(tmp_path):
    bridge = Bridge(tmp_path, settings_text(FILE))
    earlier = SimulatedBridge(settings_text(FILE), bridge.state_dir / "bridge")
    for event in tasks(12, source="api", deployment="default"):
        earlier.core.plugin.receive(msgspec.convert(event, Event))
    earlier.close()
    try:
        bridge.start()
        assert task_ids(tmp_path / "events.jsonl", 12) == [f"t{number}" for number in range(12)]
    finally:
        bridge.close()


async def test_a_fault_in_another_part_loses_no_event(tmp_path, monkeypatch):
    bridge = SimulatedBridge(
        settings_text({"json_lines": {"path": str(tmp_path / "events.jsonl")}}), tmp_path / "state"
    )
    bridge.core.tracker.subscribers.append(lambda _observation: 1 / 0)
    monkeypatch.setattr(sys, "setswitchinterval", lambda _seconds: None)
    application = web.Application()
    async with AsyncExitStack() as stack:
        stack.callback(bridge.close)
        application.add_routes(bridge.core.plugin.routes())
        await stack.enter_async_context(bridge.core.events.delivery.running())
        client = await stack.enter_async_context(client_of(application))
        assert (await client.post("/v1/events", json=tasks(2))).ok
        assert task_ids(tmp_path / "events.jsonl", 2) == ["t0", "t1"]


async def test_many_posts_at_once_take_turns_with_other_work(monkeypatch):
    bridge, received, most_in_a_round = SimulatedBridge(), [], 0
    monkeypatch.setattr(pacing, "_TURN_SECONDS", -1)
    bridge.core.tracker.subscribers.append(received.append)
    application = web.Application()
    async with AsyncExitStack() as stack:
        application.add_routes(bridge.core.plugin.routes())
        await stack.enter_async_context(bridge.core.events.delivery.running())
        client = await stack.enter_async_context(client_of(application))
        events = tasks(400)
        posts = asyncio.gather(*(client.post("/v1/events", json=events[first::20]) for first in range(20)))
        while not posts.done():
            before = len(received)
            await asyncio.sleep(0)
            most_in_a_round = max(most_in_a_round, len(received) - before)
    assert (len(received), most_in_a_round) == (400, 1)


def test_a_missing_client_stops_the_start_and_only_if_it_is_configured(tmp_path):
    clients = ["confluent_kafka", "opensearchpy", "elasticsearch", "opentelemetry.sdk"]
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.modules.update(dict.fromkeys({clients}))")
    environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
    with running_bridge(tmp_path, settings_text(FILE), env=environment) as bridge:
        send(bridge, tasks(1))
        assert task_ids(tmp_path / "events.jsonl", 1) == ["t0"]
    bridge.config.write_text(settings_text({"kafka": {"brokers": "127.0.0.1:1"}}))
    done = subprocess.run(bridge.command, env=environment, capture_output=True, text=True, check=False, timeout=60)
    assert done.returncode == 1
    assert done.stderr.endswith("Error: the destination kafka needs its client: pip install 'airvane[kafka]'\n")
