import pytest

from tests.detectors.airflow import BEAT, fact, finish
from tests.support.fake_api_bridge import polled_bridge

LATE, STORM = "airflow_runs_late_seconds", "airflow_retry_storm_ratio"


def start_runs(bridge, delay, dags=range(5), *, then=60):
    bridge.send(*(f"dagrun.schedule_delay,dag_id=d{dag}:{delay * 1000}|ms" for dag in dags))
    bridge.keep_sending(BEAT, seconds=then)


def test_runs_are_late_across_a_restart_until_they_start_on_time(bridge):
    start_runs(bridge, 600, then=320)
    bridge.restart()
    bridge.keep_sending(BEAT, seconds=60)
    start_runs(bridge, 600, [0])
    assert fact(bridge, LATE) >= 300

    start_runs(bridge, 1)
    assert fact(bridge, LATE) is None


@pytest.mark.parametrize(
    "starts",
    [
        pytest.param([(600, [0, 1])], id="two DAGs"),
        pytest.param([(1, range(10, 30)), (600, range(5))], id="a few among many"),
        pytest.param([(86400 * 30, range(5)), (3600, range(5))], id="a catch-up, to its end"),
        pytest.param([(3600, range(5)), (3000, range(5)), (2990, range(5))], id="a backfill of the last hour"),
    ],
)
def test_these_are_not_late_runs(bridge, starts):
    for delay, dags in starts:
        start_runs(bridge, delay, dags)

    assert fact(bridge, LATE) is None


@pytest.mark.parametrize(("run_type", "is_late"), [("backfill", False), (None, True)])
async def test_the_api_tells_a_backfill_from_late_runs(tmp_path, run_type, is_late):
    async with polled_bridge(tmp_path) as (api, bridge):
        for dag in range(5):
            api.dag(f"d{dag}", schedule="@hourly", due_in=600)
            if run_type:
                api.run(f"d{dag}", "r", "running", due=3600, run_type=run_type)
        await bridge.run_for(40)
        start_runs(bridge, 3600, then=10)

        assert bool(fact(bridge, LATE)) == is_late


def test_runs_that_fell_due_while_the_scheduler_was_down_are_not_late(bridge):
    bridge.send(BEAT)
    bridge.wait(900)
    start_runs(bridge, 600)

    assert fact(bridge, LATE) is None


@pytest.mark.parametrize(("retries", "successes", "share"), [(19, 0, None), (25, 100, None), (30, 30, 0.5), (20, 0, 1)])
def test_a_storm_is_many_retries_and_a_large_share(bridge, retries, successes, share):
    bridge.send(
        finish("success", count=successes), finish("up_for_retry", count=retries), finish("deferred", count=900)
    )
    bridge.wait(2)

    assert fact(bridge, STORM) == share


def test_a_storm_outlasts_a_restart_which_counts_nothing_again_and_ends_after_the_quiet_period(bridge):
    bridge.send(finish("up_for_retry", count=50))
    bridge.wait(500)
    bridge.restart(down_for=3000)
    bridge.wait(390)
    assert fact(bridge, STORM) == 1

    bridge.wait(15)
    assert fact(bridge, STORM) is None


def test_a_storm_that_has_ended_is_not_counted_again(bridge):
    bridge.reload("thresholds: {quiet_period: 1m}")
    for retries, is_storm in ((50, True), (1, False), (50, True)):
        bridge.send(finish("up_for_retry", count=retries))
        bridge.wait(5)
        assert bool(fact(bridge, STORM)) == is_storm
        bridge.wait(70)


def test_the_share_is_of_all_tasks_however_many(bridge):
    bridge.send(*(finish("success", f"t{task}") for task in range(6000)), finish("up_for_retry", count=100))
    bridge.wait(5)
    assert fact(bridge, STORM) is None

    bridge.send(finish("up_for_retry", count=5900))
    bridge.wait(5)
    assert fact(bridge, STORM) == 0.5
