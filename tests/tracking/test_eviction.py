"""Near the limit of series, DAGs that no longer run give way to live ones."""

import pytest

from tests.support.fake_api_bridge import polled_bridge

HOUR, DAY = 3600, 86400


def run(dag_id, state="success", task_state=None):
    task = f"dag_id={dag_id},task_id=load"
    return (
        f"ti.start,{task}:1|c",
        f"ti.finish,{task},state={task_state or state}:1|c",
        f"task.duration,{task}:500|ms",
        f"dagrun.duration.{state},dag_id={dag_id}:1000|ms",
    )


def known(bridge):
    return {dag.dag_id for dag in bridge.core.tracker.dags}


def pass_time(bridge, seconds):
    """The last two minutes go by second by second, which is enough for a round of eviction."""
    bridge.skip_days((seconds - 120) / DAY)
    bridge.wait(118)


def one_off_days(bridge, folder, days, a_day, batches):
    """Yields what the bridge holds at the end of each day. One DAG in 50 fails, and is never run again."""
    for day in range(days):
        for batch in range(batches):
            bridge.send(*run("regular"))
            for number in range(a_day // batches):
                bridge.send(*run(f"once_{day}_{batch}_{number}", "success" if number % 50 else "failed"))
            names = bridge.core.statsd.cached_names
            pass_time(bridge, DAY / batches)
        stored = sum(path.stat().st_size for path in (folder / "ledger.sqlite", folder / "cells"))
        yield {"series": bridge.core.store.size, "dags": len(known(bridge)), "names": names, "bytes": stored}


@pytest.mark.slow
@pytest.mark.timeout(1800)
@pytest.mark.parametrize(("a_day", "limit"), [(100, 8_000), (2000, 160_000)])
def test_one_off_dags_level_off_and_nothing_is_refused(bridge_with, tmp_path, a_day, limit):
    bridge = bridge_with(f"limits: {{series: {limit}}}")
    days = list(one_off_days(bridge, tmp_path / "state", 48, a_day, batches=2))

    for name in ("series", "dags", "names", "bytes"):
        assert max(day[name] for day in days[32:]) <= max(day[name] for day in days[:32]) * 1.05, name
    scrape = bridge.scrape()
    assert scrape.dropped() == {}
    assert scrape.value("airflow_dag_runs_total", dag_id="regular", state="success") == 96
    assert "once_0_0_1" not in scrape.text
    assert scrape.value("airflow_dag_runs_total", dag_id="once_47_1_1", state="success") == 1


def test_with_the_stream_alone_a_failing_critical_or_recurring_dag_stays(bridge_with):
    bridge = bridge_with("limits: {series: 300}\ndags: [{match: vital, impact: critical}]")
    bridge.send(*run("monthly"))
    pass_time(bridge, 30 * DAY)
    bridge.send(*run("monthly"))
    pass_time(bridge, 20 * DAY)
    bridge.send(*run("vital"), *run("failing", "failed"), *run("task_failing", task_state="failed"))
    pass_time(bridge, HOUR)
    for number in range(60):
        bridge.send(*run(f"once_{number}"))
        pass_time(bridge, 2 * HOUR)

    assert known(bridge) >= {"monthly", "vital", "failing", "task_failing", "once_59"}
    assert "once_0" not in known(bridge)
    assert bridge.scrape().dropped() == {}


@pytest.mark.parametrize("state", ["failed", "success"])
def test_a_one_off_dag_whose_task_failed_gives_way_after_eight_days(bridge_with, state):
    bridge = bridge_with("limits: {series: 100}")
    bridge.send(*run("failed_once", state, task_state="failed"))
    pass_time(bridge, 9 * DAY)
    bridge.send(*(line for number in range(12) for line in run(f"once_{number}")))
    pass_time(bridge, 2 * HOUR)

    assert "failed_once" not in known(bridge)
    assert not bridge.core.tracker.tasks.failing


@pytest.mark.parametrize("delay", range(8))
def test_a_line_that_comes_during_an_eviction_is_never_lost(bridge_with, delay):
    bridge = bridge_with("limits: {series: 200}")
    for number in range(20):
        bridge.send(*run(f"d{number}"))
        bridge.wait(1)
    bridge.skip_days(1)
    bridge.wait(delay)
    bridge.send("ti.start,dag_id=d0,task_id=load:1|c")
    starts = bridge.scrape().value("airflow_task_starts_total", dag_id="d0")
    bridge.wait(20)
    bridge.restart()

    assert bridge.scrape().value("airflow_task_starts_total", dag_id="d0") == starts
    assert known(bridge) & {"d0", "d1"} == {"d0"}


@pytest.mark.slow
async def test_with_the_api_what_airflow_schedules_or_runs_stays_and_what_was_evicted_stays_out(tmp_path):
    async with polled_bridge(tmp_path, more="limits: {series: 600}") as (api, bridge):
        kept = {"yearly", "on_assets", "vital", "failing", "running"}
        api.dag("yearly", schedule="@yearly", due_in=300 * DAY)
        api.dag("on_assets", schedule="Asset")
        api.dag("vital", tags=["impact:critical"])
        api.dag("failing")
        api.fail("failing")
        api.dag("running")
        api.run("running", "r1", "running")
        await bridge.run_for(100)
        for day in range(15):
            for number in range(5):
                api.dag(f"once_{day}_{number}", schedule="@once")
                api.task(f"once_{day}_{number}", "r1", "load", "success")
                api.run(f"once_{day}_{number}", "r1", "success")
            await bridge.run_for(20)
            await bridge.jump(DAY)
            await bridge.run_for(70)

        assert known(bridge) >= kept | {"once_14_4"}
        assert "once_0_0" in api.dags.keys() - known(bridge)
        assert list(bridge.failing()) == ["failing"]
        assert bridge.scrape().dropped() == {}
        assert bridge.scrape().value("airflow_dags") == 80

        api.dag("once_0_0", tags=["team:shop"])
        api.fail("once_0_0", "r2")
        await bridge.run_for(10)
        assert bridge.failing()["once_0_0"]["team"] == "shop"


async def test_a_removed_dag_is_forgotten_far_from_the_limit_too_and_raises_nothing(tmp_path):
    async with polled_bridge(tmp_path) as (api, bridge):
        for dag_id in ("gone", "manual"):
            api.dag(dag_id)
        await bridge.run_for(5)
        api.task("gone", "r1", "load", "failed")
        await bridge.run_for(20)
        api.remove_dag("gone")
        await bridge.run_for(20)
        await bridge.jump(34 * DAY)
        assert known(bridge) == {"gone", "manual"}

        await bridge.jump(2 * DAY)
        assert known(bridge) == {"manual"}
        assert "gone" not in bridge.scrape().text
