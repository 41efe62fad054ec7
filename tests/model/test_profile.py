"""A DAG's limits, from its tags and from airvane.yml."""

import pytest

from airvane.model.dag import Dag, Listing
from airvane.model.profile import TaskLimits, profile_of
from airvane.model.tags import ownership_of, read_tags
from airvane.settings import parse_settings
from airvane.settings.deadline import AfterDue, Deadline
from airvane.settings.loading import SettingsError

RULES = """
thresholds: {stale_factor: 4}
dags:
  - {match: vendor_a, task: load, max_duration: 20m}
  - {match: vendor_a, alert_after: 2, thresholds: {slow_run_margin: 1m}}
  - {match: "vendor_*", alert_after: 3, runbook: "https://wiki.example.com/v?p=1#a", thresholds: {slow_run_factor: 3}}
  - {match: "*", task: load, deadline: "05:00 UTC", max_duration: 1h}
"""


def profile(dag_id, *tags):
    return profile_of(Dag("default", dag_id, listing=Listing(tags=tags)), parse_settings(RULES), {})


def test_each_limit_comes_from_the_first_rule_that_gives_it():
    found = profile("vendor_a")

    assert (found.alert_after, found.runbook) == (2, "https://wiki.example.com/v?p=1#a")
    assert (found.deadline, found.max_duration) == (None, None)
    assert found.tasks == (TaskLimits("load", Deadline.parse("05:00 UTC"), 1200),)
    thresholds = found.thresholds
    assert (thresholds.slow_run_factor, thresholds.slow_run_margin, thresholds.stale_factor) == (3, 60, 4)
    assert (profile("other").alert_after, profile("other").thresholds.slow_run_factor) == (1, 2)


def test_tags_win_over_the_file():
    found = profile("vendor_a", "Alert-After: 5", "slow_run_factor:10", "fresh: 2 hours", "max duration: 1H 30M")

    assert (found.alert_after, found.thresholds.slow_run_factor, found.fresh, found.max_duration) == (5, 10, 7200, 5400)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (["team:a", "impact:low", "deadline:90m"], ("a", "low", AfterDue(5400))),
        (["  TEAM  :  Data Eng ", "Impact\u00a0: CRITICAL", "Deadline : 1H"], ("data eng", "critical", AfterDue(3600))),
        (["team:b", "team:a", "steam:c", "team:", "team", "team=c"], ("a", None, None)),
        (["deadline: 7:00 europe/berlin Mon - Fri"], (None, None, Deadline.parse("07:00 Europe/Berlin mon-fri"))),
    ],
)
def test_tags_are_read_however_they_are_typed(tags, expected):
    ownership, read = ownership_of(tags, []), read_tags(tags)

    assert (ownership.team, ownership.impact, read.values.get("deadline")) == expected
    assert not read.unreadable


def test_a_runbooks_address_keeps_its_case_and_cannot_break_out_of_a_link():
    assert profile("a", "runbook: https://w.example/A b|<!here>").runbook == "https://w.example/A%20b%7C%3C!here%3E"


@pytest.mark.parametrize(
    ("tag", "problem"),
    [
        ("impact: huge", "Valid here: critical, high"),
        ("deadline: 06:00", "has no time zone"),
        ("deadline=2h", "write a colon"),
        ("fresh: 3h", "another tag sets `fresh` too"),
        ("alert_after: 0", "a whole number >= 1"),
        ("runbook: javascript:alert(1)", "starts with http"),
    ],
)
def test_a_tag_that_cannot_be_read_says_why_and_stops_no_other(tag, problem):
    read = read_tags([tag, "fresh: 2h"])

    assert problem in read.unreadable[tag]
    assert read.values == {"fresh": 7200}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("deadline: 07:00", "'07:00' has no time zone"),
        ("deadline: 07:00 mon-fri", "unknown time zone 'mon-fri'"),
        ("deadline: 7:00 pm UTC", "on the 24-hour clock"),
        ("deadline: 25:00 UTC", "is not a deadline"),
        ("deadline: 07:00 UTC mon-fry", "Did you mean 'friday'?"),
        ("task: load", "needs a `deadline` or a `max_duration`"),
        ("task: 'load*', max_duration: 1h", "is a pattern"),
        ("task: load, max_duration: 1h, impact: critical", "`impact` is for a whole DAG"),
        ("thresholds: {queued_for: 1m}", "unknown key 'queued_for'"),
        ("runbook: 'https://me:hush@wiki/'", "cannot hold a login"),
    ],
)
def test_a_mistake_in_the_file_is_refused(keys, message):
    with pytest.raises(SettingsError) as raised:
        parse_settings(f"dags: [{{match: a, {keys}}}]")

    assert message in str(raised.value)
