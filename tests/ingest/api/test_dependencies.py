"""The edges between DAGs, as they are read from the API."""

import pytest
from aiohttp import web

from airvane.model.dependencies import AssetCondition


def upstream_of(bridge, dag_id):
    edges = bridge.core.tracker.dependencies.graph("prod").upstream(dag_id)
    return {(edge.kind, edge.upstream, edge.upstream_task) for edge in edges}


def downstream_of(bridge, dag_id):
    return {edge.downstream for edge in bridge.core.tracker.dependencies.graph("prod").downstream(dag_id)}


def sensor(api, run_id, upstream, *, ago=0, operator="ExternalTaskSensor", **fields):
    rendered = {"external_dag_id": upstream, "external_task_id": None} | fields
    names = dict.fromkeys(("operator", "operator_name"), operator)
    api.task("waiter", run_id, "wait", "success", ago=ago, changed=0, rendered_fields=rendered, **names)


async def test_each_kind_of_edge_is_learnt_and_outlasts_a_restart(connect, version, tmp_path):
    api, bridge = await connect(version)
    for dag_id in ("ingest", "rates", "exporter", "waiter", "parent"):
        api.dag(dag_id)
    api.dag("report", schedule="Asset", tags=["impact:critical"])
    api.asset("s3://orders", ["ingest.load"], ["report"])
    api.asset("s3://rates", ["rates.load"], ["report"])
    api.asset("s3://daily", ["exporter.export"], alias="exports")
    api.wait_for("report", {"all": ["s3://orders", {"any": ["s3://rates", {"alias": "exports"}]}]})
    api.define("ingest", "extract", "load")
    await bridge.run_for(10)
    sensor(api, "r1", "ingest", external_task_ids=["load"])
    api.task("parent", "r1", "start", "success", rendered_fields={"trigger_dag_id": "missing", "conf": "hunter2"})
    await bridge.run_for(40)
    await bridge.start_again()

    dependencies = bridge.core.tracker.dependencies
    assert {edge[1:] for edge in upstream_of(bridge, "report")} == {
        ("ingest", "load"),
        ("rates", "load"),
        ("exporter", "export"),
    }
    either = AssetCondition(needs_all=False, parts=("s3://rates", "alias exports"))
    assert dependencies.of("prod", "report").awaited == AssetCondition(needs_all=True, parts=("s3://orders", either))
    assert upstream_of(bridge, "waiter") == {("sensor", "ingest", "load")}
    assert upstream_of(bridge, "missing") == {("trigger", "parent", "start")}
    assert downstream_of(bridge, "ingest") == {"report", "waiter"}
    assert dependencies.tasks("prod", "ingest") == {"extract": (), "load": ("extract",)}
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


async def test_an_edge_follows_a_change_of_code_but_not_the_loss_of_its_upstream_dag(connect):
    api, bridge = await connect()
    for dag_id in ("old", "new", "gone", "waiter", "report"):
        api.dag(dag_id)
    api.asset("s3://orders", ["old.load", "gone.load"], ["report"])
    api.define("waiter", "wait", "work")
    await bridge.run_for(20)
    sensor(api, "r2", "new")
    sensor(api, "r1", "old", ago=5)
    api.remove_dag("gone")
    await bridge.run_for(20)
    assert upstream_of(bridge, "waiter") == {("sensor", "new", None)}

    api.asset("s3://orders", ["new.load"], ["report"])
    api.define("waiter", "work")
    await bridge.jump(700)
    await bridge.run_for(20)

    assert upstream_of(bridge, "report") == {("asset", "new", "load"), ("asset", "gone", "load")}
    assert upstream_of(bridge, "waiter") == set()


@pytest.mark.parametrize(
    ("named", "operator"),
    [("other", "ExternalTaskMarker"), ("other", "MwaaDagRunSensor"), ([1], "Own"), ("waiter", "")],
)
async def test_a_task_that_only_looks_like_a_sensor_makes_no_edge(connect, named, operator):
    api, bridge = await connect()
    api.dag("waiter")
    await bridge.run_for(10)
    sensor(api, "r1", named, operator=operator)
    await bridge.run_for(20)

    assert bridge.published("task", "task_id") == [("wait",)]
    assert upstream_of(bridge, "waiter") == set()


async def test_a_login_that_may_not_read_assets_raises_no_alert_and_still_reads_tasks(connect, caplog):
    api, bridge = await connect()
    api.dag("report", tags=["impact:high"])
    api.define("report", "send")
    api.interfere = lambda request: web.Response(status=403) if request.path.endswith("/assets") else None
    await bridge.run_for(70)

    assert bridge.core.tracker.dependencies.tasks("prod", "report") == {"send": ()}
    assert not any(bridge.core.tracker.api("prod").list_errors.values())
    assert caplog.text.count("Cannot read the assets of prod") == 1


async def test_once_read_a_ring_of_dags_takes_under_a_fifth_of_a_request_a_second(connect):
    api, bridge = await connect()
    for number in range(10):
        api.dag(f"d{number}", schedule="Asset", tags=["impact:critical"])
        api.define(f"d{number}", "load")
    for number in range(300):
        api.asset(f"s3://{number}", [f"d{number % 10}.load"], [f"d{(number + 1) % 10}"])
    await bridge.run_for(60)
    await bridge.jump(700)
    requests = bridge.core.pollers.by_deployment["prod"].polled.api.client.requests
    requests.clear()
    await bridge.run_for(120)

    assert 0 < requests["dependencies", "ok"] / 120 < 0.2
    assert len(bridge.core.tracker.dependencies.followed("prod")) == 10
