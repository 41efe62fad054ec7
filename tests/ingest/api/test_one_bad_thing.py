"""A bad row, a failing list or a DAG with no room stops nothing else."""

import pytest
from aiohttp import web

from tests.support.airflow import running_airflow
from tests.support.bridge import running_bridge

REFUSED = "airvane_api_refused_seconds"
FAILING = "airvane_api_failing_seconds"
SKIPPED = "airvane_api_skipped_rows_total"


def break_list(api, ending, status):
    api.interfere = lambda request: web.Response(status=status) if request.path.endswith(ending) else None


async def test_a_null_is_read_as_a_field_left_out(connect, version):
    api, bridge = await connect(version)
    api.dag("orders", tags=["team:shop"], owners=None)
    api.fail("orders")
    await bridge.run_for(8)

    assert bridge.failing()["orders"]["team"] == "shop"
    assert not bridge.series(SKIPPED)


@pytest.mark.parametrize("flaw", [{"dag_id": 7}, {"dag_id": None}, {"_unwritable": True}])
async def test_a_bad_row_of_any_list_is_skipped_and_counted(connect, version, flaw, caplog):
    api, bridge = await connect(version)
    for dag_id in ("bad", "orders"):
        api.dag(dag_id)
        api.fail(dag_id)
        api.run(dag_id, "open", "running")
        api.task(dag_id, "open", "load", "queued")
    for row in (api.dags["bad"], *api.runs["bad"].values(), *(row for key, row in api.tasks.items() if "bad" in key)):
        row.update(flaw)
    await bridge.run_for(200)

    scrape = bridge.scrape()
    assert list(bridge.failing()) == ["orders"]
    assert scrape.total("airflow_tasks") == 1
    assert scrape.value("airflow_dags") == 2
    assert scrape.by(SKIPPED, "resource").keys() == {"dags", "runs", "open_runs", "tasks", "open_tasks"}
    assert scrape.dropped() == {"malformed": scrape.total(SKIPPED)}
    assert "a row of dags from the API of prod" in caplog.text
    assert not bridge.series(REFUSED) + bridge.series(FAILING)


@pytest.mark.parametrize("flaw", [{"owners": 7}, {"_unwritable": True}])
async def test_a_dag_whose_row_goes_bad_is_not_removed_and_a_removed_one_still_is(connect, flaw):
    api, bridge = await connect()
    bad = [f"bad{number}" for number in range(6)]
    for dag_id in (*bad, "gone"):
        api.dag(dag_id)
        api.fail(dag_id)
    await bridge.run_for(20)
    for dag_id in bad:
        api.dags[dag_id] |= flaw
    api.remove_dag("gone")
    await bridge.run_for(200)

    assert sorted(bridge.failing()) == bad


async def test_the_metrics_are_trusted_about_a_run_whose_row_is_bad(connect):
    api, bridge = await connect()
    api.dag("orders")
    await bridge.run_for(5)
    api.fail("orders")
    api.runs["orders"]["r1"]["start_date"] = "yesterday"
    bridge.send("dagrun.duration.failed,dag_id=orders:1000|ms")
    await bridge.run_for(40)

    assert "orders" in bridge.failing()


async def test_a_pool_with_no_limit_hides_no_other_and_raises_nothing(connect):
    api, bridge = await connect("2.11.2")
    for number in range(40):
        api.pools[number] = api.real["pool"] | {"name": f"p{number}", "_unwritable": number in {7, 8, 39}}
    await bridge.run_for(100)

    for _ in range(10):
        await bridge.run_for(20)
        assert len(bridge.series("airflow_pool_slots", state="open")) == 38
    assert not bridge.series(REFUSED) + bridge.series(FAILING)
    assert bridge.scrape().dropped() == {}


@pytest.mark.parametrize(
    ("ending", "status", "resources"),
    [
        ("/eventLogs", 400, {"audit_log"}),
        ("/pools", 500, {"pools"}),
        ("/importErrors", 404, {"import_errors"}),
        ("/~/taskInstances", 502, {"tasks", "open_tasks"}),
        ("/dags", 500, {"dags"}),
    ],
)
async def test_a_failing_list_is_named_until_it_is_read_and_runs_are_still_read(connect, ending, status, resources):
    api, bridge = await connect()
    break_list(api, ending, status)
    api.dag("orders", tags=["team:shop"])
    api.fail("orders")
    await bridge.run_for(200)
    assert bridge.failing()["orders"]["team"] == "shop"

    await bridge.start_again()
    for _ in range(10):
        assert {labels["resource"] for labels in bridge.series(FAILING)} == resources
        assert not bridge.series(REFUSED)
        await bridge.run_for(10)

    api.interfere = lambda _request: None
    await bridge.run_for(125)
    assert not bridge.series(FAILING)


async def test_pools_that_cannot_be_read_make_no_waiting_task_look_stuck(connect):
    api, bridge = await connect()
    api.dag("orders")
    await bridge.run_for(5)
    break_list(api, "/pools", 500)
    api.run("orders", "r1", "running")
    api.task("orders", "r1", "load", "scheduled")
    await bridge.run_for(100)

    assert bridge.scrape().value("airflow_tasks_not_queued_seconds") == 0


async def test_at_the_limit_of_series_a_new_dag_stops_no_other(connect, version):
    api, bridge = await connect(version)
    api.dag("orders", schedule="@hourly", due_in=900)
    await bridge.run_for(5)
    bridge.core.store.limit = bridge.core.store.size
    for dag_id in ("a_new_one", "orders"):
        api.dag(dag_id, schedule="@hourly", due_in=900)
        api.fail(dag_id)
        api.run(dag_id, "open", "running")
        api.task(dag_id, "open", "load", "running")
        api.task(dag_id, "open", "check", "scheduled")
    await bridge.run_for(150)

    scrape = bridge.scrape()
    assert list(bridge.failing()) == ["orders"]
    assert scrape.value("airflow_dag_open_run_seconds", dag_id="orders") > 100
    assert scrape.total("airflow_tasks") == 4
    assert scrape.dropped().keys() == {"series_limit"}
    assert not bridge.series(REFUSED) + bridge.series(FAILING)


@pytest.mark.airflow
@pytest.mark.slow
@pytest.mark.timeout(600)
def test_a_real_pool_with_no_limit(tmp_path):
    with running_airflow(tmp_path, "2.11.2", components=["api"]) as airflow:
        for name, slots in (("before", 3), ("endless", -1), ("after", 5)):
            airflow.api("POST", "/pools", json={"name": name, "slots": slots})
        assert airflow.api("GET", "/pools").status_code == 500
        login = f"url: '{airflow.url}', username: viewer, password: '{airflow.passwords['viewer']}'"
        with running_bridge(tmp_path / "bridge", f"deployments: {{prod: {{{login}}}}}") as bridge:
            scrape = airflow.until(lambda: (found := bridge.scrape()).select("airflow_pool_slots") and found, "pools")

    assert scrape.by("airflow_pool_slots", "pool", state="open") == {"default_pool": 128, "before": 3, "after": 5}
    assert scrape.by(SKIPPED, "resource").keys() == {"pools"}
    assert not scrape.select(REFUSED) + scrape.select(FAILING)
