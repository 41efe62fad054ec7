"""One run, reported by several sources, or by only some of them."""

import pytest

from tests.detectors.airflow import event, fact, finish, labels_of, run_end, tell
from tests.support.fake_api_bridge import polled_bridge

DAG, TASK = (f"airflow_{kind}_failing_since_timestamp_seconds" for kind in ("dag", "task"))
LAST_RUN, LAST_RUN_FAILED = "airflow_dag_last_run_timestamp_seconds", "airflow_dag_last_run_failed"


def test_successes_that_only_the_metrics_report_mend_a_failure_however_close_they_come(bridge):
    tell(bridge, event(bridge, "run", state="failed", run_id="r1"))
    for _ in range(4):
        assert fact(bridge, DAG)
        bridge.wait(10)
        bridge.send(run_end("success"))
    bridge.wait(2)

    assert fact(bridge, DAG) is None


def test_a_success_that_waits_for_its_id_outlasts_a_restart(bridge):
    tell(bridge, event(bridge, "run", state="failed", run_id="r1"))
    bridge.wait(10)
    bridge.send(run_end("success"))
    bridge.wait(5)
    bridge.restart(down_for=600)
    assert fact(bridge, DAG)

    bridge.wait(30)

    assert fact(bridge, DAG) is None


def test_a_failure_that_only_the_metrics_report_is_not_taken_for_an_earlier_one(bridge):
    tell(bridge, event(bridge, "run", state="failed", run_id="r1"))
    bridge.send(run_end("failed"))
    bridge.wait(2)
    tell(bridge, event(bridge, "run", state="success", run_id="r2"))
    bridge.wait(2)

    bridge.send(run_end("failed"))

    assert fact(bridge, DAG)


@pytest.mark.parametrize(("first", "last"), [("success", "failed"), ("failed", "success")])
def test_runs_that_end_in_one_batch_of_lines_keep_their_order(bridge, first, last):
    bridge.send(run_end(first), run_end(last))

    scrape = bridge.scrape()
    assert scrape.value(LAST_RUN, state=last) > scrape.value(LAST_RUN, state=first)
    assert bool(scrape.value(LAST_RUN_FAILED)) == bool(scrape.value(DAG)) == (last == "failed")


async def test_a_run_that_is_marked_successful_is_no_longer_a_failed_run(tmp_path):
    async with polled_bridge(tmp_path) as (api, bridge):
        api.dag("orders")
        api.run("orders", "r0", "success", ago=600)
        await bridge.run_for(6)
        api.fail("orders")
        bridge.send("dagrun.duration.failed,dag_id=orders:10000|ms")
        await bridge.run_for(6)
        assert bridge.scrape().value(LAST_RUN_FAILED) == 1

        api.mark_run("orders", "r1", "success")
        await bridge.run_for(6)

        scrape = bridge.scrape()
        assert scrape.by(LAST_RUN, "state").keys() == {"success"}
        assert scrape.value(LAST_RUN_FAILED) is scrape.value("airflow_dag_recent_failure_ratio") is None


async def test_with_the_api_alone_an_early_failure_is_counted_late_and_is_no_new_failure(tmp_path):
    async with polled_bridge(tmp_path) as (api, bridge):
        api.dag("orders")
        await bridge.run_for(5)
        api.fail("orders")
        await bridge.run_for(20)
        api.run("orders", "r2", "success")
        for _ in range(30):
            await bridge.run_for(10)
            assert not bridge.series(TASK)

        assert bridge.scrape().by("airflow_task_outcomes_total", "state") == {"failed": 1}


def test_an_event_that_is_sent_again_reaches_the_tracker_once_with_no_sink_and_across_a_restart(bridge):
    killed, received = event(bridge, "task", state="failed", task_id="load", run_id="r1"), []
    for _ in range(2):
        bridge.core.tracker.subscribers.append(received.append)
        tell(bridge, killed, killed)
        bridge.restart()

    assert [each.event for each in received] == [killed]


def test_a_task_failure_that_only_the_metrics_report_is_not_taken_for_one_that_was_mended(bridge):
    tell(bridge, event(bridge, "task", state="failed", task_id="load", run_id="r1"))
    bridge.wait(10)
    tell(bridge, event(bridge, "task", state="success", task_id="load", run_id="r2"))
    bridge.wait(10)

    bridge.send(finish("failed"))
    bridge.wait(70)

    assert fact(bridge, TASK)


def test_mapped_indexes_that_are_cleared_and_succeed_end_their_failure(bridge):
    for state, try_number in (("failed", 1), ("success", 2)):
        assert bool(fact(bridge, TASK)) == (state == "success")
        for index in range(5):
            ids = {"task_id": "load", "run_id": "r1", "map_index": index, "try_number": try_number}
            tell(bridge, event(bridge, "task", state=state, **ids))
        bridge.send(*[finish(state)] * 5)
        bridge.wait(70)

    assert fact(bridge, TASK) is None


def test_a_page_never_has_the_error_of_an_earlier_run_whose_own_page_told_of_it(bridge):
    tell(bridge, event(bridge, "task", state="failed", task_id="load", run_id="r1", error="KeyError"))
    bridge.send(run_end("failed"))
    bridge.wait(100)

    bridge.send(finish("failed"), run_end("success"))
    bridge.wait(70)

    assert labels_of(bridge, TASK).keys() == {"deployment", "dag_id", "impact", "task_id"}


def test_the_time_until_a_person_marks_a_run_is_no_part_of_its_duration(bridge):
    for number in range(5):
        tell(bridge, event(bridge, "run", state="success", run_id=f"r{number}", duration=10))
        bridge.wait(10)
    tell(bridge, event(bridge, "run", state="failed", run_id="marked", duration=10))
    bridge.wait(400)

    tell(bridge, event(bridge, "run", state="success", run_id="marked", duration=410))

    assert fact(bridge, DAG) is fact(bridge, "airflow_dag_run_slow_seconds") is None
    assert bridge.scrape().value("airflow_dag_last_run_duration_seconds", state="success") == 10


async def test_runs_from_before_those_that_the_api_lists_still_give_the_usual_duration(tmp_path):
    async with polled_bridge(tmp_path) as (api, bridge):
        for _ in range(5):
            bridge.send("dagrun.duration.success,dag_id=orders:10000|ms")
            bridge.wait(10)
        bridge.wait(100)
        api.dag("orders")
        for number in range(27):
            api.run("orders", f"r{number}", "failed", ago=number * 2)

        await bridge.run_for(20)

        assert bridge.core.tracker.dags.get("prod", "orders").confirmed_until
        assert bridge.scrape().value("airflow_dag_usual_duration_seconds") == 10


def test_a_mapped_task_is_failing_until_the_last_of_many_indexes_has_succeeded(bridge):
    def report(state, index):
        tell(bridge, event(bridge, "task", state=state, task_id="load", run_id="r1", map_index=index))
        bridge.send(finish(state))

    for index in range(150):
        report("failed", index)
    bridge.wait(70)
    for index in (*range(10), *range(11, 150)):
        report("success", index)
    bridge.wait(5)
    assert fact(bridge, TASK)

    report("success", 10)

    assert fact(bridge, TASK) is None
