import itertools

import pytest

from tests.detectors.airflow import event, fact, finish, labels_of, run_end, start, tell
from tests.support.core import START

TASK, CHECK = "airflow_task_failing_since_timestamp_seconds", "airflow_data_check_failing_since_timestamp_seconds"


def play(bridge, *steps):
    """A number is a wait."""
    for step in steps:
        bridge.send(step) if isinstance(step, str) else bridge.wait(step)


FAILS = (start(), 5, finish("failed"))
SUCCEEDS = (start(), 5, finish("success"), 2)


@pytest.mark.parametrize(
    ("steps", "is_failing"),
    [
        pytest.param([*FAILS, 55], False, id="its run may still fail"),
        pytest.param([*FAILS, 62], True, id="its run goes on"),
        pytest.param([*FAILS, 5, run_end("success"), 57], True, id="its run ends green"),
        pytest.param([*FAILS, 50, run_end("failed"), 99], False, id="its run fails within a minute"),
        pytest.param([run_end("failed"), 1, finish("failed"), 99], False, id="its run's end overtakes it"),
        pytest.param([*FAILS, 1, run_end("failed"), 99, run_end("success"), 99], False, id="skipped in the next run"),
        pytest.param([*FAILS, 99, run_end("failed"), 99], True, id="its run fails after it was shown"),
        pytest.param([run_end("failed"), 99, *FAILS, 99], False, id="its DAG is failing already"),
        pytest.param([run_end("failed"), 99, *FAILS, 99, run_end("success"), 2], True, id="and then ends green"),
        pytest.param([start(), finish("up_for_retry"), 99], False, id="a retry"),
        pytest.param([*FAILS, 99, *SUCCEEDS], False, id="a person runs it again"),
        pytest.param([finish("failed"), 99, finish("success"), 2], False, id="a success, with no starts sent"),
        pytest.param([*FAILS, 1, run_end("success"), 3, *SUCCEEDS, 99], False, id="the next run, at once"),
        pytest.param([start(), *FAILS, 99, finish("success"), 2], True, id="another index was running"),
        pytest.param([*FAILS, 1, *SUCCEEDS, 99, *SUCCEEDS], True, id="other indexes follow"),
        pytest.param([*FAILS, 1, *SUCCEEDS, run_end("success"), 99], True, id="and the run ends green"),
        pytest.param([*FAILS, 1, *SUCCEEDS, run_end("success"), 99, *SUCCEEDS], False, id="and the next is whole"),
    ],
)
def test_from_the_stream_alone(bridge, steps, is_failing):
    play(bridge, *steps)

    assert bool(fact(bridge, TASK)) == is_failing


def test_a_dag_has_one_series_that_outlasts_a_restart_and_ends_with_its_last_task(bridge):
    play(bridge, finish("failed", "a"), 10, finish("failed", "b"), 70)
    bridge.restart(down_for=600)
    assert (labels_of(bridge, TASK)["task_id"], fact(bridge, TASK)) == ("a", START)

    play(bridge, 1, finish("success", "a"), 2)
    assert labels_of(bridge, TASK)["task_id"] == "b"

    play(bridge, finish("success", "b"), 2)
    assert fact(bridge, TASK) is None


def test_a_failure_ends_when_the_dag_has_run_on_for_eight_days_without_the_task_and_not_by_time_alone(bridge):
    play(bridge, finish("failed"), 70)
    bridge.skip_days(9)
    assert fact(bridge, TASK)

    play(bridge, run_end("success"), 2)
    assert fact(bridge, TASK) is None


def test_a_paused_dag_has_no_failing_task(bridge):
    play(bridge, finish("failed"), 70)
    bridge.core.tracker.dags.get("default", "orders").paused = True

    assert fact(bridge, TASK) is None


def task(bridge, state, kind="task", **fields):
    return event(bridge, kind, state=state, **{"task_id": "load", "run_id": "r1"} | fields)


def test_an_event_adds_the_error_to_what_the_stream_told(bridge):
    play(bridge, finish("failed"), 20)
    tell(bridge, task(bridge, "failed", ago=21, try_number=3, error="KeyError: 'é'\nmore", log_url="http://a/log"))
    bridge.wait(42)

    assert labels_of(bridge, TASK).items() >= {"try_number": "3", "error": "KeyError: 'é' more", "run_id": "r1"}.items()


@pytest.mark.parametrize(("kind", "name"), [("task", TASK), ("data_check", CHECK)])
@pytest.mark.parametrize(
    ("history", "is_failing"),
    [
        ([("failed", "r1", None), ("success", "r2", None)], False),
        ([("success", "r1", None), ("failed", "r2", None)], True),
        ([("failed", "r1", 0), ("success", "r1", 1)], True),
        ([("failed", "r1", 0), ("success", "r1", 0)], False),
        ([("failed", "r1", 0), ("success", "r2", 1)], False),
    ],
)
def test_events_mean_the_same_in_any_order_and_when_repeated(bridge, kind, name, history, is_failing):
    for number, order in enumerate(itertools.product((0, 1), repeat=2)):
        events = [
            task(
                bridge, state, kind, ago=200 - 100 * place, dag_id=f"d{number}", run_id=run, map_index=index, check="c"
            )
            for place, (state, run, index) in enumerate(history)
        ]
        tell(bridge, *(events[place] for place in (order[0], 1 - order[0], order[1])))
    bridge.wait(65)

    assert len(bridge.scrape().select(name)) == (4 if is_failing else 0)


def test_a_notifier_override_sent_as_the_task_starts_raises_nothing_and_words_a_later_failure(bridge):
    tell(bridge, task(bridge, None, "notice", about="task", severity="critical", summary="No orders"))
    bridge.wait(70)
    bridge.restart()
    assert fact(bridge, TASK) is None

    play(bridge, finish("failed", "other"), 1, finish("failed"), 70)
    assert labels_of(bridge, TASK).items() >= {"notice_severity": "critical", "notice_summary": "No orders"}.items()


def test_a_notifier_that_was_removed_words_nothing(bridge):
    tell(bridge, task(bridge, None, "notice", ago=900, about="task", severity="info"))
    tell(bridge, task(bridge, "running", run_id="r2"), task(bridge, "failed", run_id="r2"))
    bridge.wait(70)

    assert "notice_severity" not in labels_of(bridge, TASK)


def test_a_check_fails_at_once_with_its_figures_until_it_passes(bridge):
    tell(bridge, task(bridge, "failed", "data_check", check="rows", summary="0 of 9", measured={"loaded": 0}))
    bridge.restart(down_for=60)
    assert labels_of(bridge, CHECK).items() >= {"check": "rows", "error": "0 of 9"}.items()
    assert bridge.scrape().value("airflow_data_check_passed") == 0

    tell(bridge, task(bridge, "success", "data_check", check="rows", run_id="r2", measured={"loaded": 9}))
    assert fact(bridge, CHECK) is None
    assert bridge.scrape().value("airflow_data_check_passed") == 1
    assert bridge.scrape().value("airflow_data_check_value", measure="loaded") == 9
