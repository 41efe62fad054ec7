"""Writes a state folder of today's format: `python -m tests.storage.stored_state`. Never replace a released one."""

import asyncio
import re
import tarfile
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from airvane.catalog import METRICS
from airvane.catalog.metric import Type
from airvane.export.events.rejects import Rejects
from airvane.model.event import Event
from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run, TaskTry
from airvane.storage.database import FORMAT_VERSION, Records
from tests.export.events.samples import EventPipeline, run, task
from tests.ingest.otlp.exports import counter, export, timer
from tests.support.core import START
from tests.support.fake_api_bridge import LOGIN, polled_bridge

FOLDER = Path(__file__).parent / "stored"
SCRAPE = "scrape.txt"
# Stands for the lookup file's path in the bridge's copy of it.
LOOKUP = "LOOKUP_FILE"
# Seconds from the start: the API is polled first, and then the metrics of another deployment come.
POLLED_AT, FAILED_AT, LAST_HEARTBEAT = 60, 700, 895
_TYPES = {Type.COUNTER: "c", Type.GAUGE: "g", Type.TIMER: "ms"}
_LATE_DELIVERY = {
    "alert": "AirflowDagBlocked",
    "deployment": "prod",
    "dag_id": "hung",
    "since": START + POLLED_AT,
    "description": "It waits for ledger.",
    "root": "ledger",
    "task_id": "load",
    "due": START,
}
_HEARTBEATS = ("scheduler_heartbeat:1|c", "dag_processor_heartbeat:1|c")


def two_deployments(folder, now=0.0):
    """`prod` has the stand-in API and no metrics, and `default` the other way round."""
    more = f"""\
  default: {{statsd_prefix: airflow}}
events: {{destinations: [{{name: log, json_lines: {{path: "{folder}.jsonl"}}}}]}}
thresholds: {{quiet_period: 1h}}
"""
    return polled_bridge(folder, login=f"{LOGIN}, public_url: 'https://airflow.example.com'", more=more, now=now)


def send_every_metric(bridge):
    for metric in METRICS:
        labels = [*(metric.family.labels if metric.family else ()), *re.findall(r"\{(\w+)\}", metric.legacy)]
        tags = "".join(f",{label}=x" for label in labels)
        bridge.send(f"{metric.name}{tags}:1|{_TYPES[metric.type]}")


def export_totals(bridge, tries):
    ids = {"dag_id": "over_otlp", "task_id": "load"}
    export(bridge, counter("ti.start", tries, **ids), timer("task.queued_duration", tries, tries * 2000, **ids))


def publish(bridge, kind, dag_id, **fields):
    fields = {"deployment": "default", "run_id": "first", "task_id": "count"} | fields
    bridge.core.plugin.receive(
        Event(kind=kind, at=datetime.fromtimestamp(START + bridge.now, UTC), dag_id=dag_id, **fields)
    )


def fill_api(api):
    """With what had happened by `POLLED_AT`."""
    clock, api.clock = api.clock, lambda: START + POLLED_AT
    api.dag("ledger", tags=["team:finance", "fresh:1d"], schedule="@hourly", due_in=3600)
    api.fail("ledger")
    api.dag("hung", tags=["deadline:1h"], schedule="@daily", due_in=3600)
    api.run("hung", "r1", "running", ago=7200, run_type="manual")
    api.asset("s3://ledger", ["ledger.extract"], ["hung"])
    api.note({"event": "trigger_dag_run", "owner": "kim", "dag_id": "ledger", "task_id": None})
    api.clock = clock


def whole_run(dag_id):
    """A run and its try with every field that the history stores, each with a value of its own."""
    ids = {"deployment": "default", "dag_id": dag_id, "run_id": "données"}
    dates = ("logical_date", "data_interval_start", "data_interval_end")
    steps = ("due", "run_after", "queued", "started", "ended_in_airflow", "ended", "as_of")
    phases = ("scheduled", "queued", "started", "deferred", "resumed", "requeued", "ended", "as_of")
    whole = Run(
        **ids,
        **{name: datetime(2026, 1, day, tzinfo=UTC) for day, name in enumerate(dates, 1)},
        **{name: START + 100.5 * step for step, name in enumerate(steps)},
        state="failed",
        run_type="manual",
        margin=0.5,
        duration=201.0,
        error="task_failure",
    )
    task_try = TaskTry(
        **ids,
        **{name: START + 310.25 + step for step, name in enumerate(phases)},
        **{name: f"its {name}" for name in ("task_id", "operator", "pool", "queue", "host", "error")},
        state="failed",
        map_index=4,
        iteration=3,
        try_number=2,
        pool_slots=5,
        error_from_plugin=True,
        killed=True,
    )
    return whole, task_try


def _store_runs(bridge):
    """The same changes twice: once in the history's file, and once still waiting for it."""
    history = bridge.core.history
    for dag_id in ("written", "unwritten"):
        whole, task_try = whole_run(dag_id)
        history.add_run(whole)
        history.add_try(task_try)
        history.add_unnamed("default", dag_id, RunEnd(START + 800, failed=False, duration=7.0))
        history.add_unnamed("default", dag_id, RunEnd(START + 10, failed=False))
        history.confirm("default", dag_id, START, START + 20)
        history.set_back(START + bridge.now + 1, 60)
        history.close()


async def _poll(api, bridge):
    api.health["scheduler"] = "unhealthy"  # So it stays open whether metrics will count what ends.
    api.bundles = None
    await bridge.run_for(POLLED_AT)
    fill_api(api)
    api.import_errors = [api.real["import_error"]]
    await bridge.run_for(40)


def _send_metrics(bridge):
    send_every_metric(bridge)
    bridge.send("rows.loaded,table=donn%C3%A9es:5|c", "dag_processing.import_errors:2|g", "dagbag_size:40|g")
    for _ in range(10):
        bridge.send("dagrun.duration.success,dag_id=orders:60000|ms")
        for _ in range(12):
            bridge.send(_HEARTBEATS[0], sender=2)
            bridge.keep_sending(*_HEARTBEATS, seconds=5)
    bridge.send("dagrun.duration.failed,dag_id=orders:250000|ms", "zombies_killed,dag_id=stock,task_id=count:1|c")
    bridge.send("ti.finish,dag_id=flaky,task_id=t,state=up_for_retry:50|c", "nonsense")
    publish(bridge, "task", "stock", state="failed", error="KeyError: 'sku'")
    publish(bridge, "data_check", "stock", state="failed", check="rows", measured={"rows": 3})
    publish(bridge, "task", "greedy", state="failed", killed=True, started_at=datetime.fromtimestamp(START, UTC))
    publish(bridge, "notice", "noticed", about="run", severity="critical", summary="Call finance")
    publish(bridge, "notice", "noticed", about="task", severity="critical", summary="Count by hand")
    publish(bridge, "run", "archive", state="failed", run_type="backfill", task_id=None)
    bridge.send(*(f"dagrun.duration.failed,dag_id=surge_{number}:1000|ms" for number in range(10)))
    bridge.keep_sending(*_HEARTBEATS, seconds=200)
    export_totals(bridge, 3)
    bridge.wait(1)


def _queue_events(folder, lookup):
    lookup.write_text("dag_id,cost_centre\netl,42\n", encoding="utf-8")
    pipeline = EventPipeline(folder, lookup=str(lookup))
    pipeline.receive(task(deployment="default", task_id="delivered", tags=["source_db:crm"])).take()
    pipeline.receive(task(deployment="default", task_id="queued"), run(deployment="default", source="api"))
    refused = pipeline.queue.peek("index", 1)
    Rejects(folder).add("index", [(document, "It is too long.") for document in refused.values()])
    pipeline.queue.settle("index", {}, refused)
    pipeline.queue.database.close()
    copy = folder / "lookup.json"
    copy.write_bytes(copy.read_bytes().replace(bytes(lookup), LOOKUP.encode()))


async def write_state(folder):
    async with two_deployments(folder) as (api, bridge):
        await _poll(api, bridge)
        _send_metrics(bridge)
        (folder / SCRAPE).write_text(bridge.scrape().text, encoding="utf-8")
        _store_runs(bridge)
        Records(bridge.core.store.database, "late deliveries", dict).put("hung", _LATE_DELIVERY)
    _queue_events(folder / "events", folder.with_suffix(".csv"))


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "state")
        asyncio.run(write_state(folder))
        with tarfile.open(FOLDER / f"format-{FORMAT_VERSION}.tar.xz", "w:xz") as archive:
            for file in files_in(folder):
                archive.add(folder / file, file, filter=_anonymous)


if __name__ == "__main__":
    main()
