"""Lines and events as Airflow sends them."""

from datetime import UTC, datetime

from airvane.model.event import Event
from tests.support.core import START

BEAT = "scheduler_heartbeat:1|c"
WITH_URL = 'deployments: {default: {url: "http://127.0.0.1:1"}}'


def slots(pool="etl", **counts):
    counts = {"open": 5, "running": 0, "queued": 0, "scheduled": 0, "deferred": 0} | counts
    return [f"pool.{state}_slots,pool_name={pool}:{count}|g" for state, count in counts.items()]


def start(task="load", dag="orders"):
    return f"ti.start,dag_id={dag},task_id={task}:1|c"


def finish(state, task="load", dag="orders", count=1):
    return f"ti.finish,dag_id={dag},task_id={task},state={state}:{count}|c"


def run_end(state, dag="orders"):
    return f"dagrun.duration.{state},dag_id={dag}:1000|ms"


def event(bridge, kind, *, ago=0, **fields):
    at = datetime.fromtimestamp(START + bridge.now - ago, UTC)
    return Event(kind=kind, at=at, **{"deployment": "default", "dag_id": "orders"} | fields)


def tell(bridge, *events):
    bridge.core.clock.read()
    for each in events:
        bridge.core.plugin.receive(each)


def fact(bridge, name, **labels):
    return bridge.scrape(fast=True).value(name, **labels)


def labels_of(bridge, name):
    (sample,) = bridge.scrape(fast=True).select(name)
    return sample.labels
