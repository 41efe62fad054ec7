"""When a deadline by the clock is due, and which run meets it."""

from datetime import datetime

import pytest

from airvane.model.dag import Dag, Listing
from airvane.model.delivery import Candidate, Delivery, by_clock
from airvane.settings.deadline import Deadline

HOUR = 3600


def utc(text):
    return datetime.fromisoformat(f"{text}Z").timestamp()


@pytest.mark.parametrize(
    ("deadline", "due_times"),
    [
        ("07:00 Europe/Berlin", ["2027-03-27 06:00", "2027-03-28 05:00", "2027-03-29 05:00"]),
        ("07:00 Europe/Berlin", ["2027-10-30 05:00", "2027-10-31 06:00", "2027-11-01 06:00"]),
        # 02:30 does not come in spring, and comes twice in autumn.
        ("02:30 Europe/Berlin", ["2027-03-27 01:30", "2027-03-28 01:30", "2027-03-29 00:30"]),
        ("02:30 Europe/Berlin", ["2027-10-30 00:30", "2027-10-31 01:30", "2027-11-01 01:30"]),
        ("23:30 America/Nuuk", ["2027-03-27 01:30", "2027-03-28 01:30", "2027-03-29 00:30"]),
        ("07:00 Pacific/Auckland mon-fri", ["2027-01-07 18:00", "2027-01-10 18:00", "2027-01-11 18:00"]),
        ("00:00 UTC sun", ["2027-01-03 00:00", "2027-01-10 00:00", "2027-01-17 00:00"]),
    ],
)
def test_it_is_due_once_on_each_of_its_days(deadline, due_times):
    deadline, (first, second, third) = Deadline.parse(deadline), map(utc, due_times)

    for moment in range(int(first), int(third), 900):
        expected = (first, second) if moment < second else (second, third)
        assert (deadline.last_due(moment), deadline.next_due(moment)) == expected


MONDAY = utc("2027-01-11 07:00")


def run(due, succeeded, *, scheduled=True):
    """In hours from Monday's deadline."""
    return Candidate(f"at {due}", MONDAY + due * HOUR, scheduled, succeeded and MONDAY + succeeded * HOUR)


@pytest.mark.parametrize(
    ("runs", "next_due", "met"),
    [
        pytest.param([run(-5, -4)], 19, True, id="today's run"),
        pytest.param([run(-5, 1)], 19, False, id="too late"),
        pytest.param([run(-29, -3), run(-5, None)], 19, False, id="yesterday's run, mended today"),
        pytest.param([run(-29, -28)], -5, False, id="today's run was not created"),
        pytest.param([run(-57, -56)], 15, True, id="Friday night's run of a weekday DAG"),
        pytest.param([run(-5, None), run(-2, -1, scheduled=False)], 19, True, id="mended by a manual run"),
        pytest.param([run(-5, -4), run(-2, None, scheduled=False)], 19, True, id="a manual run fails afterwards"),
        pytest.param([run(-1, -0.5), run(-0.001, None)], 1, True, id="the next run is due at the deadline"),
        pytest.param([], 19, False, id="no run"),
    ],
)
def test_with_a_schedule_it_takes_the_last_run_before_it(runs, next_due, met):
    dag = Dag("prod", "report", listing=Listing("time", MONDAY + next_due * HOUR))

    assert by_clock(Deadline.parse("07:00 UTC mon-fri"), MONDAY, dag, runs, None).met == met


@pytest.mark.parametrize(
    ("began", "last_was_met", "met"),
    [(-5, True, True), (-29, True, False), (-23, True, True), (-23, False, False), (-5, False, True)],
)
def test_with_no_schedule_it_takes_a_run_of_the_last_day_that_did_not_make_up_for_a_miss(began, last_was_met, met):
    dag = Dag("prod", "report", listing=Listing("assets"))
    last = Delivery(MONDAY - 24 * HOUR, 0, "r", MONDAY - (25 if last_was_met else 22) * HOUR)
    runs = [run(began, began + 1, scheduled=False)]

    assert by_clock(Deadline.parse("07:00 UTC"), MONDAY, dag, runs, last).met == met
