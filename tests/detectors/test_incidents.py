"""The life of an incident, from the metrics and the plugin."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.detectors.airflow import BEAT, event, finish, run_end, tell

FAILS, SUCCEEDS = run_end("failed"), run_end("success")
PAGED, RESOLVED = "WARNING DagFailed orders", "RESOLVED DagFailed orders"


def play(pager, *steps):
    """A number is a wait."""
    for step in steps:
        pager.bridge.send(step) if isinstance(step, str) else pager.wait(step)


def run(pager, state, day, run_type="scheduled", **fields):
    date = datetime(2026, 12, 1, tzinfo=UTC) + timedelta(days=day)
    ids = {"run_id": f"{run_type}__{date:%m-%d}", "run_type": run_type, "logical_date": date}
    pager.bridge.send(run_end(state))
    tell(pager.bridge, event(pager.bridge, "run", state=state, **ids | fields))


def task(pager, state, run_id="scheduled__12-01", **fields):
    pager.bridge.send(finish(state))
    tell(pager.bridge, event(pager.bridge, "task", state=state, task_id="load", run_id=run_id, **fields))


def test_a_failure_pages_within_a_second_and_the_next_success_resolves_it(pager):
    play(pager, FAILS, 1)
    assert pager.sent == [PAGED]
    assert pager.last["description"] == "The last run of orders failed. It has been failing since 2027-01-15 08:00 UTC."

    play(pager, 30, FAILS, 30, SUCCEEDS, 10)
    assert pager.sent == [PAGED, RESOLVED]
    assert pager.last["ended"] == "A run has succeeded. 2 failed runs may still need a rerun."


def test_a_failure_that_a_success_follows_at_once_is_still_sent(pager):
    play(pager, FAILS, SUCCEEDS, 30)

    assert pager.sent == [PAGED, RESOLVED]
    assert pager.messages[0].labels["description"].endswith("Another has succeeded since.")


def test_it_waits_for_prometheus_however_long_that_is_away_and_through_a_restart(pager):
    pager.bridge.send(FAILS, SUCCEEDS)
    pager.bridge.wait(600)
    pager.bridge.restart()
    pager.wait(10)

    assert pager.sent == [PAGED, RESOLVED]


def test_two_sources_that_report_one_mended_failure_far_apart_page_once(pager):
    play(pager, FAILS, 1, SUCCEEDS, 60)
    tell(pager.bridge, event(pager.bridge, "run", state="failed", run_id="r1", ago=61))
    pager.wait(30)

    assert pager.sent == [PAGED, RESOLVED]


def test_a_restart_repeats_nothing_and_time_alone_ends_no_failure(pager):
    play(pager, FAILS, 5)
    pager.bridge.restart(down_for=600)
    pager.skip(40 * 86400)
    pager.wait(20)

    assert pager.sent == [PAGED]


def test_the_resolution_counts_only_the_runs_that_were_not_run_again(pager):
    for state, day in [("failed", 0), ("failed", 1), ("failed", 2), ("success", 0), ("success", 3)]:
        run(pager, state, day)
        pager.wait(20)

    assert pager.sent == [PAGED, RESOLVED]
    assert pager.last["ended"] == "A run has succeeded. 2 failed runs have not been repaired."


def test_a_flapping_dag_stays_open_until_it_has_gone_an_hour_without_failing(pager):
    for _ in range(5):
        play(pager, FAILS, 30, SUCCEEDS, 30)
    pager.bridge.restart()
    pager.skip(3400)
    pager.wait(20)
    assert pager.sent == [PAGED, RESOLVED, PAGED]
    assert "It is flapping" in pager.last["description"]

    pager.skip(200)
    pager.wait(10)
    assert pager.sent == [PAGED, RESOLVED, PAGED, RESOLVED]


def test_a_failure_over_an_hour_after_the_recovery_is_not_flapping(pager):
    play(pager, FAILS, 30, SUCCEEDS, 30)
    pager.skip(3600)
    play(pager, FAILS, 30, SUCCEEDS, 30)

    assert pager.sent == [PAGED, RESOLVED] * 2


def test_trouble_that_goes_before_it_is_sent_does_not_hide_flapping(pager):
    for day, lasts in enumerate([120, 2, 120]):
        run(pager, "failed", day, "backfill")
        pager.wait(lasts)
        run(pager, "success", day, "backfill")
        pager.wait(20)

    assert pager.sent == [f"{title} BackfillFailed orders" for title in ("WARNING", "RESOLVED", "WARNING")]
    assert "It is flapping" in pager.last["description"]


def test_a_backfill_is_one_ticket_that_neither_opens_nor_hides_nor_ends_the_alert_for_current_runs(pager):
    pager.bridge.reload("dags: [{match: orders, impact: critical}]")
    for day, state in enumerate(["success", "failed", "success", "failed", "success", "success"]):
        task(pager, state, f"backfill__12-0{day + 1}")
        run(pager, state, day, "backfill")
        pager.wait(5)
    pager.wait(90)
    assert pager.sent == ["WARNING BackfillFailed orders"]
    assert pager.last["description"] == "2 runs of a backfill of orders failed: backfill__12-02, backfill__12-04."

    run(pager, "failed", 30)
    for day in (1, 3, 31):
        pager.wait(20)
        run(pager, "success", day, "backfill")
    pager.wait(60)
    assert pager.sent[1:] == ["CRITICAL DagFailed orders", "RESOLVED BackfillFailed orders"]


def test_a_backfill_s_success_does_not_mend_a_task_of_a_current_run(pager):
    task(pager, "failed")
    run(pager, "success", 0)
    pager.wait(70)
    for state in ("running", "success"):
        task(pager, state, "backfill__11-01")
        pager.wait(5)
    pager.wait(90)

    assert pager.sent == ["WARNING TaskFailed orders"]


def test_a_run_that_fails_long_after_its_task_is_one_page_until_the_run_succeeds(pager):
    task(pager, "failed", try_number=1)
    pager.wait(90)
    run(pager, "failed", 0)
    pager.wait(30)
    task(pager, "success", try_number=2)
    pager.wait(60)
    assert pager.sent == ["WARNING TaskFailed orders"]

    run(pager, "success", 0)
    pager.wait(20)
    assert pager.sent[1:] == ["RESOLVED TaskFailed orders"]


def test_a_task_that_failed_in_a_green_run_hides_no_later_failure_of_a_run(pager):
    play(pager, finish("failed"), 5, SUCCEEDS, 90, finish("failed"), 1, FAILS, 5)

    assert pager.sent == ["WARNING TaskFailed orders", PAGED]


def test_a_missed_deadline_of_a_run_whose_failure_has_paged_is_never_sent(pager):
    run(pager, "failed", 0)
    pager.wait(20)
    tell(pager.bridge, event(pager.bridge, "deadline_miss", run_id="scheduled__12-01"))
    pager.wait(20)
    run(pager, "success", 0)
    pager.wait(200)

    assert pager.sent == [PAGED, RESOLVED]


def test_a_slow_run_that_a_failure_follows_is_closed_and_not_resolved(pager):
    play(pager, *[SUCCEEDS, 1] * 6, "dagrun.duration.success,dag_id=orders:900000|ms", 20, FAILS, 20)

    assert pager.sent == ["WARNING DagRunSlow orders", PAGED, "CLOSED DagRunSlow orders"]
    assert pager.last["ended"] == "The run has failed."


def test_an_alert_on_bare_events_is_closed_and_not_resolved(pager):
    play(pager, "dag.callback_exceptions,dag_id=orders:1|c", 5)
    pager.skip(900)
    pager.wait(10)

    assert pager.sent == ["WARNING CallbacksFailing orders", "CLOSED CallbacksFailing orders"]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ("alerts: {AirflowDagFailed: off}", "The alert was switched off."),
        ("deployments: {prod: {}}", "Its deployment is no longer in airvane.yml."),
    ],
)
def test_an_ending_by_the_settings_says_so(pager, settings, reason):
    play(pager, FAILS, 5)
    pager.bridge.reload(settings)
    pager.wait(10)

    assert (pager.sent, pager.last["ended"]) == ([PAGED, "CLOSED DagFailed orders"], reason)


def test_a_notifier_can_raise_a_ticket_which_is_then_closed_but_cannot_lower_a_page(pager):
    run(pager, "failed", 0)
    for severity in ("critical", "warning"):
        pager.wait(20)
        notice = event(
            pager.bridge, "notice", about="run", run_id="scheduled__12-01", severity=severity, summary="Late"
        )
        tell(pager.bridge, notice)
    pager.wait(20)

    assert pager.sent == [PAGED, "CRITICAL DagFailed orders", "CLOSED DagFailed orders"]
    assert pager.messages[1].labels["summary"] == "Late"


def test_one_that_a_person_closed_opens_again_only_at_the_next_failure(pager):
    play(pager, FAILS, 20)
    assert pager.bridge.core.detectors.incidents.close("AirflowDagFailed", "default", "orders", reason="Closed by ann.")
    pager.wait(20)
    pager.bridge.restart()
    pager.skip(3 * 86400)
    assert (pager.sent, pager.last["ended"]) == ([PAGED, "CLOSED DagFailed orders"], "Closed by ann.")

    play(pager, FAILS, 5)
    assert pager.sent[2:] == [PAGED]


def test_a_dag_s_own_alert_after_and_runbook_apply(pager):
    pager.bridge.reload("dags: [{match: orders, alert_after: 3, runbook: 'https://wiki.example.com/orders'}]")
    play(pager, FAILS, 20, FAILS, 20, SUCCEEDS, 20, FAILS, 20, FAILS, 20)
    assert not pager.sent

    play(pager, FAILS, SUCCEEDS, 1)
    assert (pager.sent, pager.last["runbook"]) == ([PAGED], "https://wiki.example.com/orders")


@pytest.mark.parametrize(("settings", "is_sent"), [("", False), ("alerts: {AirflowSchedulerDown: info}", True)])
def test_an_event_during_an_outage_is_not_sent_afterwards_unless_the_outage_pages_nobody(pager, settings, is_sent):
    pager.bridge.reload(settings)
    play(pager, BEAT, 70, "sla_missed,dag_id=orders,task_id=load:1|c", 10, *[BEAT, 10] * 14)
    assert bool(pager.sent) == is_sent

    play(pager, "sla_missed,dag_id=orders,task_id=load:1|c", 5)
    assert pager.sent == ["WARNING DeadlineMissed orders"]


def close(pager, alert, dag_id="orders"):
    assert pager.bridge.core.detectors.incidents.close(f"Airflow{alert}", "default", dag_id, reason="Closed.")
    pager.wait(20)


def test_what_a_person_reads_does_not_count_as_sent(pager):
    play(pager, 1, FAILS, SUCCEEDS)
    for _ in range(5):
        pager.bridge.wait(10)
        pager.bridge.scrape()
    pager.wait(10)

    assert pager.sent == [PAGED, RESOLVED]


@pytest.mark.parametrize(
    "settings",
    [
        "alerts: {AirflowDagFailed: critical}",
        "notify: [{webhook: {url: 'http://localhost'}, only: {alert: AirflowDagFailed}}]",
    ],
)
def test_a_task_s_page_stands_for_its_run_only_if_it_reaches_the_same_people(pager, settings):
    pager.bridge.reload(settings)
    play(pager, finish("failed"), 90, FAILS, 5)

    assert [each.alert for each in pager.messages] == ["AirflowTaskFailed", "AirflowDagFailed"]


def test_closing_a_task_s_page_closes_it_for_its_run_but_not_for_the_next_task(pager):
    play(pager, finish("failed"), 90, FAILS, 20)
    close(pager, "TaskFailed")
    play(pager, 20, SUCCEEDS, 20)
    assert pager.sent == ["WARNING TaskFailed orders", "CLOSED TaskFailed orders"]

    play(pager, finish("failed", "other"), 70)
    assert pager.sent[2:] == ["WARNING TaskFailed orders"]


def test_the_runs_of_a_closed_backfill_are_not_in_the_next_ticket(pager):
    run(pager, "failed", 0, "backfill")
    pager.wait(40)
    close(pager, "BackfillFailed")
    run(pager, "failed", 1, "backfill")
    pager.wait(40)

    assert pager.last["description"] == "One run of a backfill of orders failed: backfill__12-02."


def test_a_check_in_a_backfill_is_part_of_its_ticket_and_leaves_today_s_check_alone(pager):
    for state, run_id in [("failed", "today"), ("success", "backfill__12-01"), ("failed", "backfill__12-02")]:
        tell(pager.bridge, event(pager.bridge, "data_check", state=state, check="rows", task_id="load", run_id=run_id))
        pager.wait(40)

    assert pager.sent == ["WARNING DataCheckFailed orders", "WARNING BackfillFailed orders"]
    assert pager.last["description"].endswith('the check "rows" in backfill__12-02.')


def test_a_slow_run_is_closed_and_not_resolved_when_its_limit_is_raised(pager):
    play(pager, *[SUCCEEDS, 1] * 6, "dagrun.duration.success,dag_id=orders:900000|ms", 20)
    pager.bridge.reload("thresholds: {slow_run_margin: 1h}")
    pager.wait(10)

    assert pager.sent == ["WARNING DagRunSlow orders", "CLOSED DagRunSlow orders"]


def test_a_success_after_the_clock_was_set_back_is_a_recovery(pager):
    pager.bridge.clock_error = 7200
    play(pager, 1, FAILS, 20)
    pager.bridge.clock_error = 0
    play(pager, 20, SUCCEEDS, 20)

    assert pager.sent == [PAGED, RESOLVED]
