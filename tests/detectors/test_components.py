import pytest

from tests.detectors.airflow import BEAT, fact

MISSING, EXPECTED = "airflow_schedulers_missing_seconds", "airflow_schedulers_expected"
SLOW, OVERLOADED = "airflow_scheduler_slow_seconds", "airflow_triggerer_overloaded_seconds"
TRIGGERER_BEAT = "triggerer_heartbeat:1|c"


def schedule(bridge, *schedulers, seconds):
    for _ in range(seconds // 5):
        for scheduler in schedulers:
            bridge.send(BEAT, sender=scheduler)
        bridge.wait(5)


def test_one_of_two_schedulers_is_missed_across_a_restart_until_it_is_back(bridge):
    schedule(bridge, 1, 2, seconds=320)
    schedule(bridge, 1, seconds=120)
    bridge.restart(down_for=600)
    schedule(bridge, 1, seconds=200)
    assert fact(bridge, MISSING) >= 300
    assert fact(bridge, EXPECTED) == 2

    schedule(bridge, 1, 3, seconds=5)
    assert fact(bridge, MISSING) is None


def test_the_overlap_of_a_rolling_restart_is_not_expected_afterwards(bridge):
    schedule(bridge, 1, seconds=60)
    schedule(bridge, 1, 2, seconds=120)
    schedule(bridge, 2, seconds=60)

    assert (fact(bridge, MISSING), fact(bridge, EXPECTED)) == (None, 1)


def test_a_scale_down_is_accepted_after_an_hour_unless_the_settings_give_the_number(bridge):
    schedule(bridge, 1, 2, seconds=320)
    schedule(bridge, 1, seconds=3630)
    assert fact(bridge, MISSING) is None

    bridge.reload("deployments: {default: {schedulers: 2}}")
    schedule(bridge, 1, seconds=3700)
    assert fact(bridge, MISSING) == 3700

    bridge.reload("deployments: {default: {schedulers: 1}}")
    schedule(bridge, 1, seconds=5)
    assert fact(bridge, MISSING) is None


def loop(milliseconds):
    return f"scheduler.scheduler_loop_duration:{milliseconds}|ms"


def test_one_slow_loop_is_not_a_slow_scheduler(bridge):
    bridge.keep_sending(loop(20), seconds=60)
    bridge.wait(400)
    bridge.send(loop(400_000))
    bridge.keep_sending(loop(20), seconds=100)
    assert fact(bridge, SLOW) <= 61

    bridge.keep_sending(loop(20), seconds=30)
    assert fact(bridge, SLOW) is None


def test_slow_loops_stay_slow_across_a_restart(bridge):
    bridge.keep_sending(loop(5000), seconds=310)
    bridge.restart()
    bridge.keep_sending(loop(5000), seconds=10)

    assert fact(bridge, SLOW) >= 300


def test_a_blocked_triggerer_stays_blocked_across_a_restart_until_the_blocks_stop(bridge):
    for _ in range(24):
        bridge.send("triggers.blocked_main_thread:1|c")
        bridge.keep_sending(TRIGGERER_BEAT, seconds=20)
    bridge.restart()
    bridge.keep_sending(TRIGGERER_BEAT, seconds=80)
    assert fact(bridge, OVERLOADED, cause="blocked") >= 300

    bridge.keep_sending(TRIGGERER_BEAT, seconds=120)
    assert fact(bridge, OVERLOADED) is None


def test_a_block_now_and_then_and_one_full_triggerer_of_two_are_no_overload(bridge):
    full, roomy = (f"triggerer.capacity_left,hostname={host}|g" for host in ("a:0", "b:10"))
    for _ in range(5):
        bridge.send("triggers.blocked_main_thread:1|c")
        bridge.keep_sending(TRIGGERER_BEAT, full, roomy, seconds=60)
    assert fact(bridge, OVERLOADED) is None

    bridge.keep_sending(TRIGGERER_BEAT, full, seconds=100)
    assert fact(bridge, OVERLOADED, cause="full") >= 60


RESTARTS, BLOCKS = "airflow_scheduler_restarts_recent", "airflow_executor_blocks_scheduler"


@pytest.mark.parametrize(("gap", "senders"), [(35, (1, 2, 3, 4)), (35, (1, 1, 1, 1)), (5, (1, 2, 3, 4))])
@pytest.mark.parametrize("steady", [(), (9,)])
def test_restarts_every_five_minutes_add_up_and_end_after_the_quiet_period(bridge, gap, senders, steady):
    for sender in senders:
        schedule(bridge, *steady, seconds=gap)
        schedule(bridge, sender, *steady, seconds=265)
    assert fact(bridge, RESTARTS) == 3

    bridge.restart()
    schedule(bridge, senders[-1], *steady, seconds=30)
    assert fact(bridge, RESTARTS) == 3
    schedule(bridge, senders[-1], *steady, seconds=640)
    assert fact(bridge, RESTARTS) is None


def test_more_schedulers_and_slow_loops_are_no_restarts(bridge):
    schedule(bridge, 1, seconds=60)
    for _ in range(3):
        bridge.wait(35)
        bridge.send(BEAT, loop(40_000))
        schedule(bridge, 1, seconds=60)
    schedule(bridge, 1, 2, 3, 4, seconds=60)

    assert fact(bridge, RESTARTS) is None


def test_an_executor_that_blocks_the_scheduler_is_remembered_until_another_takes_its_place(bridge):
    sequential, local = (f"executor.open_slots,status=open,name={name}Executor:1|g" for name in ("Sequential", "Local"))
    bridge.keep_sending(BEAT, sequential, seconds=10)
    bridge.restart()
    bridge.wait(120)
    assert fact(bridge, BLOCKS, executor="SequentialExecutor") == 1

    bridge.keep_sending(BEAT, local, seconds=5)
    assert fact(bridge, BLOCKS) is None
