"""The drill must be able to fail."""

import time

import msgspec
import pytest
from click.testing import CliRunner

from drill.__main__ import DRILLS, PAGE, main
from drill.payloads import pagerduty_title, slack_title, teams_title
from drill.results import record
from drill.trial import Pager, Trial, blame
from tests.support.receivers import Webhook

ALERT = "AirflowDagFailed"


@pytest.fixture
def hook():
    return Webhook("")


@pytest.fixture
def trial(hook):
    return Trial("dag_fails", Pager(hook), patience=0)


def send(hook, status="firing", *, after=0, alertname=ALERT, dag_id="dag_fails"):
    hook.times.append(time.time() + after)
    labels = {"alertname": alertname, "dag_id": dag_id}
    hook.pages.append(
        {"status": status, "commonLabels": labels, "commonAnnotations": {"error": "KeyError"}, "alerts": []}
    )


def test_a_page_and_its_resolution_pass_and_are_timed(hook, trial):
    send(hook, after=12)
    with trial.repairing(page := trial.expect(ALERT, says="KeyError", dag_id="dag_fails")):
        send(hook, "resolved", after=20)
    trial.check_came_within(30)

    assert (trial.faults, trial.pager.left_over()) == ([], [])
    assert (page.after, page.resolved_after) == pytest.approx((12, 20), abs=5)


@pytest.mark.parametrize("page", [{"alertname": "AirflowTaskFailed"}, {"dag_id": "other"}, {"after": -60}])
def test_another_page_or_one_from_before_the_cause_is_a_miss_and_is_left_over(hook, trial, page):
    send(hook, **page)

    assert trial.expect(ALERT, dag_id="dag_fails") is None
    assert trial.faults == [f"no {ALERT}"]
    assert len(trial.pager.left_over()) == 1


def test_a_page_that_is_late_says_too_little_and_resolves_before_the_repair_has_each_fault(hook, trial):
    send(hook, after=31)
    send(hook, "resolved", after=-1)
    trial.passes(trial.expect(ALERT, says="SIGKILL", links="log_url"))
    trial.check_came_within(30)

    assert trial.faults == [
        f"{ALERT} does not say 'SIGKILL'",
        f"{ALERT} has no log_url",
        f"{ALERT} did not resolve after the repair",
        "the page took over 30 s",
    ]


@pytest.mark.parametrize(("dag_id", "blamed"), [("dag_fails", "dag_fails"), ("steady", "playing")])
def test_a_second_page_fails_the_drill_that_it_names_or_else_the_one_playing(hook, trial, dag_id, blamed):
    trial.ended, trials = trial.began, [trial, Trial("playing", trial.pager)]
    send(hook)
    send(hook, after=1, dag_id=dag_id)
    trial.expect(ALERT)
    (second,) = trial.pager.left_over()
    blame(second, trials)

    assert {each.name: each.faults for each in trials if each.faults} == {
        blamed: [f"unexpected: {ALERT} {dag_id} firing"]
    }


EVENT = {
    "routing_key": "0" * 32,
    "event_action": "trigger",
    "dedup_key": "a",
    "payload": {"summary": "CRITICAL: DAG failed", "source": "Airvane", "severity": "critical"},
}


@pytest.mark.parametrize(
    ("title_of", "body"),
    [
        (pagerduty_title, EVENT | {"links": [{"href": ""}]}),
        (pagerduty_title, EVENT | {"event_action": "resolve"}),
        (slack_title, {"attachments": []}),
        (teams_title, {"@type": "MessageCard", "text": "DAG failed"}),
    ],
)
def test_a_payload_that_the_service_would_refuse_is_refused(title_of, body):
    assert pagerduty_title(EVENT) == "CRITICAL: DAG failed"
    with pytest.raises(msgspec.ValidationError):
        title_of(body)


def test_playing_one_drill_changes_only_its_row(tmp_path, trial):
    page = tmp_path / "drill.md"
    page.write_text(before := PAGE.read_text(encoding="utf-8"), encoding="utf-8")
    trial.faults.append("no | page")
    record(page, DRILLS, [trial])

    lines = zip(before.splitlines(), page.read_text(encoding="utf-8").splitlines(), strict=True)
    assert [new for old, new in lines if old != new] == [
        "| `dag_fails` | A critical DAG's task raises |  |  | **Failed**: no / page |"
    ]


def test_an_unknown_drill_is_refused_with_the_choices():
    result = CliRunner().invoke(main, ["dag_fail"])

    assert result.exit_code == 2
    assert "dag_fails" in result.output
