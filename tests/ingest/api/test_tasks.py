"""Tasks that wait, and the cases that must stay quiet."""

import pytest

UNSERVED, NOT_QUEUED = "airflow_queue_unserved_seconds", "airflow_tasks_not_queued_seconds"


async def test_tasks_and_their_longest_waits_by_pool_and_queue(connect, version):
    api, bridge = await connect(version)
    api.run("orders", "r", "running")
    for number in range(120):
        api.task("orders", "r", "t", "queued", ago=number, map_index=number, queue="gpu")
    api.task("orders", "r", "a", "deferred")
    api.task("orders", "r", "b", "scheduled", pool="etl")
    await bridge.run_for(16)
    scrape = bridge.scrape(fast=True)
    assert scrape.by("airflow_tasks", "pool", "queue", "state") == {
        ("default_pool", "gpu", "queued"): 120,
        ("default_pool", "default", "deferred"): 1,
        ("etl", "default", "scheduled"): 1,
    }
    assert scrape.by("airflow_task_longest_wait_seconds", "state") == {"queued": 134, "scheduled": 15}


async def test_a_dead_queue_among_live_ones_outlasts_a_requeue_and_a_restart(connect, version):
    api, bridge = await connect(version)
    api.run("orders", "r", "running")
    api.task("orders", "r", "lost", "queued", ago=500, queue="dead")
    api.task("orders", "r", "patient", "queued", ago=500, queue="moving")
    for step in range(6):
        api.task("orders", "r", f"quick{step}", "success", queue="moving")
        if step in {1, 2}:
            api.task("orders", "r", "lost", "scheduled" if step == 1 else "queued", queue="dead")
        if step == 4:
            await bridge.start_again()
        await bridge.run_for(15)
        ages = bridge.scrape().by(UNSERVED, "queue")
        assert ages["dead"] >= 500
        assert ages["moving"] < 30
    api.task("orders", "r", "lost", "running", queue="dead")
    await bridge.run_for(15)
    assert not bridge.series(UNSERVED, queue="dead")


@pytest.mark.parametrize("excuse", [None, "pool", "paused", "dag_limit", "task_limit", "executor"])
async def test_a_task_stays_scheduled_though_nothing_holds_it(connect, excuse):
    api, bridge = await connect()
    api.dag("orders", is_paused=excuse == "paused", max_active_tasks=1 if excuse == "dag_limit" else 16)
    api.pools["default_pool"]["open_slots"] = 1 if excuse == "pool" else 5
    api.run("orders", "r2", "running")
    api.task("orders", "r2", "t", "scheduled", pool_slots=2)
    api.task("orders", "r1", "t" if excuse == "task_limit" else "other", "running")
    for _ in range(62):
        bridge.send(f"executor.open_slots:{0 if excuse == 'executor' else 3}|g")
        await bridge.run_for(1)
    assert bridge.scrape().value(NOT_QUEUED) == (0 if excuse else 60)


async def test_tasks_left_over_from_a_run_that_ended_wait_for_nothing(connect, version):
    api, bridge = await connect(version)
    api.dag("orders")
    api.run("orders", "old", "success", ago=86400)
    for state in ("scheduled", "queued"):
        api.task("orders", "old", state, state, ago=86400)
    for _ in range(3):
        await bridge.run_for(15)
        assert not bridge.series(UNSERVED) + bridge.series("airflow_task_longest_wait_seconds")
        assert bridge.scrape().value(NOT_QUEUED) == 0
