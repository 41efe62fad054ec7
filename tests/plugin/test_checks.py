from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from airvane_airflow import DataCheckFailed, check_data, current, events

NOW = datetime(2025, 3, 10, 12, tzinfo=UTC)
DAY = timedelta(days=1)


@pytest.fixture(autouse=True)
def in_a_task(reported, task_instance, monkeypatch):
    current.task_instance = task_instance
    monkeypatch.setattr(events, "now", lambda: NOW)


@pytest.mark.parametrize(
    ("arguments", "passes", "summary"),
    [
        ({"loaded": 0, "expected": 0}, True, "Loaded 0 of 0 rows"),
        ({"loaded": 0, "expected": 1200}, False, "Loaded 0 of 1,200 rows"),
        ({"loaded": 5, "expected": 0}, False, "Loaded 5 of 0 rows"),
        ({"loaded": 2400, "expected": 1200}, False, "Loaded 2,400 of 1,200 rows"),
        ({"loaded": Decimal(12345678), "expected": "12345678"}, True, "Loaded 12,345,678 of 12,345,678 rows"),
        ({"loaded": 71, "expected": 100, "tolerance": 0.29}, True, "Loaded 71 of 100 rows"),
        ({"loaded": 70, "expected": 100, "tolerance": 0.29}, False, "Loaded 70 of 100 rows"),
        ({"loaded": 0}, False, "Loaded 0 rows"),
        ({"loaded": 7}, True, "Loaded 7 rows"),
        ({"newest": NOW - DAY, "max_age": DAY}, True, "The newest record is 24 h old, and may be 24 h"),
        ({"newest": date(2025, 3, 7), "max_age": DAY}, False, "The newest record is 3.5 d old, and may be 24 h"),
        ({"newest": "2025-03-10 11:30:00", "max_age": DAY}, True, "The newest record is 30 min old, and may be 24 h"),
        (
            {"newest": "2025-03-10T12:00+01:00", "max_age": DAY},
            True,
            "The newest record is 60 min old, and may be 24 h",
        ),
        ({"newest": NOW + DAY, "max_age": DAY}, True, "The newest record is 0 s old, and may be 24 h"),
        ({"newest": None, "max_age": DAY}, False, "There is no record at all"),
        ({"passed": True}, True, "Passed"),
        ({"passed": None}, False, "Failed"),
        ({"passed": False, "summary": "hunter2 was refused."}, False, "*** was refused"),
        ({"loaded": 3, "passed": False, "summary": "Ids repeat"}, False, "Ids repeat. Loaded 3 rows"),
    ],
)
def test_a_check_says_what_it_found(reported, arguments, passes, summary):
    assert check_data("orders", **arguments) is passes

    [event] = reported
    assert (event["state"], event["summary"]) == ("success" if passes else "failed", summary)
    assert (event["check"], event["dag_id"], event["task_id"]) == ("orders", "etl", "load")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "give loaded, newest or passed"),
        ({"loaded": None, "expected": 3}, "loaded must be a number, zero or more, not None"),
        ({"loaded": 3, "expected": None}, "expected must be a number, zero or more, not None"),
        ({"loaded": -1}, "not -1"),
        ({"loaded": (3,)}, "not (3,)"),
        ({"loaded": float("nan")}, "not nan"),
        ({"expected": 3}, "loaded is not given"),
        ({"loaded": 0, "expected": 100, "tolerance": 5}, "tolerance is a share below 1"),
        ({"newest": NOW}, "give both newest and max_age"),
        ({"newest": 1741600000, "max_age": DAY}, "newest must be a datetime"),
        ({"newest": "yesterday", "max_age": DAY}, "yesterday"),
    ],
)
def test_a_value_that_cannot_be_used_fails_the_check_and_not_the_task(reported, arguments, cause):
    assert check_data("orders", **arguments) is False
    assert cause in reported[0]["summary"]


def test_all_that_was_measured_is_sent(reported):
    check_data("orders", loaded=1, expected=2, newest=NOW - DAY, max_age=2 * DAY)

    assert reported[0]["measured"] == {"loaded": 1, "expected": 2, "age_seconds": 86400, "max_age_seconds": 172800}


def test_a_check_that_fails_its_task_is_reported_first(reported):
    check_data("orders", loaded=1, fail_task=True)
    with pytest.raises(DataCheckFailed, match="orders: Loaded 0 rows"):
        check_data("orders", loaded=0, fail_task=True)

    assert [event["state"] for event in reported] == ["success", "failed"]


def test_outside_a_task_it_gives_its_result_and_says_that_it_reports_nothing(reported, caplog):
    current.task_instance = None

    assert check_data("orders", loaded=1)
    assert reported == []
    assert "outside a task" in caplog.text
