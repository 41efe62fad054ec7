"""Heartbeats and gauges of processes that speak only once an interval."""

import pytest

from tests.ingest.otlp.exports import OLDER_SCOPE, counter, export, gauge

SILENCE = "airflow_component_silence_seconds"


def scheduler(beats, born=0, running=3):
    return (
        counter("scheduler_heartbeat", beats, born),
        gauge("executor.running_tasks", running, executor_class_name="LocalExecutor"),
        gauge("executor.running_tasks.localexecutor", running),
        gauge("pool.open_slots", 7, pool_name="db"),
    )


def readings(bridge):
    scrape = bridge.scrape(fast=True)
    names = (SILENCE, "airflow_schedulers", "airflow_executor_tasks", "airflow_pool_slots")
    return tuple(scrape.value(name) for name in names)


@pytest.mark.parametrize("interval", [10, 60])
def test_nothing_flaps_between_exports_and_a_death_is_noticed_after_one_interval(bridge, interval):
    for beats in range(1, 13):
        export(bridge, *scheduler(beats))
        for _ in range(2):
            bridge.wait(interval / 2)
            assert readings(bridge) == (0, 1, 3, 7)
    bridge.wait(35)
    assert readings(bridge) == (35, 0, None, None)


def test_a_lost_export_does_not_make_the_bridge_slower_to_notice(bridge):
    for beats, gap in enumerate([60, 10, 10, 10, 200], 1):
        export(bridge, *scheduler(beats))
        bridge.wait(gap)
    export(bridge, *scheduler(99))
    bridge.wait(40)
    assert readings(bridge)[0] == 30


def test_the_interval_is_remembered_across_a_restart(bridge):
    for beats in range(1, 9):
        export(bridge, *scheduler(beats))
        bridge.wait(10)
    bridge.restart(down_for=500)
    export(bridge, *scheduler(99))
    bridge.wait(40)
    assert readings(bridge)[0] == 30


def test_a_hung_scheduler_whose_exporter_goes_on_is_silent(bridge):
    for _ in range(4):
        export(bridge, *scheduler(5), gauge("scheduler.scheduler_loop_duration", 20.5), scope=OLDER_SCOPE)
        bridge.wait(60)
    assert readings(bridge) == (180, 0, None, None)


@pytest.mark.parametrize("instances", ["ab", ("", "")])
def test_two_schedulers_add_their_executors_and_not_their_pools(bridge, instances):
    for beats in range(1, 5):
        for born, instance in enumerate(instances):
            export(bridge, *scheduler(beats, born, running=born + 1), instance=instance)
            bridge.wait(30)
    assert readings(bridge) == (0, 2, 3, 7)


@pytest.mark.parametrize("own_id", [True, False])
def test_forks_that_repeat_a_schedulers_old_readings_are_ignored(bridge, own_id):
    for beats in range(10, 16):
        export(bridge, *scheduler(beats), instance="parent" * own_id)
        for fork in range(5):
            bridge.wait(10)
            export(bridge, *scheduler(fork + 1, running=40), instance=str(fork) * own_id)
        bridge.wait(10)
        assert readings(bridge) == (0, 1, 3, 7)
