"""Events to post, and the way from reports to documents with no thread and no clock."""

import json
from datetime import UTC, datetime, timedelta

import msgspec
import requests
import yaml

from airvane.export.events.database import QueueDatabase
from airvane.export.events.lookup import LookupFile
from airvane.export.events.once import EventReport
from airvane.export.events.queue import Queue
from airvane.export.events.queue_writer import QueueWriter
from airvane.model.event import Event
from airvane.settings import parse_settings
from tests.support.waiting import until

NOON = datetime(2027, 3, 1, 12, tzinfo=UTC)
LOG_AND_INDEX = [{"name": "log", "json_lines": {}}, {"name": "index", "opensearch": {"url": "http://127.0.0.1:1"}}]


def at(seconds):
    return (NOON + timedelta(seconds=seconds)).isoformat()


def run(state="failed", **fields):
    return {"kind": "run", "at": at(60), "dag_id": "etl", "run_id": "r1", "state": state, "started_at": at(0), **fields}


def task(state="failed", **fields):
    ending = {} if state == "running" else {"ended_at": at(60)}
    return run(state, kind="task", task_id="load", try_number=1, **ending) | fields


def tasks(count, start=0, **fields):
    return [task(**{"task_id": f"t{number}", **fields}) for number in range(start, start + count)]


def settings_text(*destinations, **options):
    return yaml.safe_dump({"events": {"destinations": list(destinations), **options}})


def post(bridge, events, **options):
    return requests.post(f"{bridge.url}/v1/events", json=events, timeout=60, **options)


def send(bridge, events):
    response = post(bridge, events)
    assert (response.status_code, response.json()) == (200, {"accepted": len(events), "refused": []})


def lines_of(path, count):
    """The file's documents, once it has that many."""
    until(lambda: path.read_bytes().count(b"\n") >= count, f"{count} documents")
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def wait_until_drained(bridge, timeout=60):
    return bridge.scrape_when(lambda scrape: not scrape.total("airvane_sink_queue_events"), "an empty queue", timeout)


class EventPipeline:
    def __init__(self, folder=None, destinations=LOG_AND_INDEX, **options):
        self.now = NOON.timestamp()
        self.folder = folder
        self.queue = Queue(QueueDatabase(folder))
        self._queue_writer = QueueWriter(self.queue)
        self.configure(destinations, **options)

    def configure(self, destinations=LOG_AND_INDEX, **options):
        self.settings = parse_settings(settings_text(*destinations, **options)).events
        self.lookup = LookupFile(self.settings.lookup, self.settings.lookup_encoding, self.folder)
        self.lookup.open()

    def receive(self, *events, **profile):
        reports = [EventReport(msgspec.convert({"deployment": "prod", **event}, Event), **profile) for event in events]
        self._queue_writer.add(reports, 0, self.settings, self.lookup, self.now)
        return self

    def wait(self, seconds):
        self.now += seconds
        return self.receive()

    def restart(self):
        self.queue.database.close()
        self.queue = Queue(QueueDatabase(self.folder))
        self._queue_writer = QueueWriter(self.queue)

    def take(self, sink="log"):
        documents = []
        while batch := self.queue.peek(sink, 500):
            self.queue.settle(sink, batch, {})
            documents += [json.loads(document.body) for document in batch.values()]
        return documents
