import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from airvane.base.errors import UserError
from airvane.settings import parse_settings
from airvane.stack.paging.alertmanager import refuse_unsupported_receivers
from airvane.stack.paging.secrets import secret_hider
from tests.stack.paging.servers import dag_failed, running_alertmanager, write_alertmanager_files
from tests.support.newer_programs import RELEASES, program
from tests.support.ports import free_port
from tests.support.receivers import smtp_receiver, webhook_receiver
from tests.support.waiting import until

HOOK = 'webhook: {url: "http://127.0.0.1:1/"}'
SWITCH = 'notify: {watchdog: {url: "http://127.0.0.1:1/"}}'
SETTINGS = f"""
deployments: {{prod: {{}}, test: {{statsd_prefix: test}}}}
notify:
  - {{name: on call, {HOOK}, only: {{severity: critical, deployment: prod}}}}
  - {{name: finance, {HOOK}, only: {{team: [finance, 'R&D (é) "x" \\.']}}}}
  - {{name: loads, {HOOK}, only: {{dag: ["load.*", "t[!0-4]?"], severity: warning}}}}
  - {{name: any dag, {HOOK}, only: {{dag: "*", deployment: test}}}}
  - {{name: ml, {HOOK}, only: {{alert: AirflowTasksStuckQueued, queue: gpu}}}}
  - {{name: dba, {HOOK}, only: {{pool: [db.eu, db.us]}}}}
"""


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("severity=critical deployment=prod", {"on call"}),
        ("severity=critical deployment=prod team=finance", {"on call", "finance"}),
        ("severity=critical deployment=prod team=finance surge=1", {"on call", "finance"}),
        ("severity=critical deployment=dev team=finance", {"finance"}),
        ('severity=critical deployment=dev team="R&D\\x20(é)\\x20\\"x\\"\\x20\\\\."', {"finance"}),
        ("severity=warning deployment=prod dag_id=load.eu", {"loads"}),
        ("severity=warning deployment=prod dag_id=t5x", {"loads"}),
        ("severity=warning deployment=test dag_id=t4x", {"any dag"}),
        ("severity=warning deployment=test dag_id=load_eu", {"any dag"}),
        ("severity=critical", {"on call"}),
        ("severity=critical deployment=dev alertname=AirflowTasksStuckQueued queue=gpu", {"ml"}),
        ("severity=critical deployment=prod alertname=AirflowTasksStuckQueued queue=gpu2", {"on call"}),
        ("severity=warning deployment=prod alertname=AirflowPoolExhausted pool=db.eu queue=gpu", {"dba"}),
        # Those that fit nobody go to the first who takes their severity.
        ("severity=critical deployment=dev team=sales", {"on call"}),
        ("severity=warning deployment=test", {"finance"}),
        ("alertname=OneOfTheUsersOwn", {"finance"}),
    ],
)
def test_an_alert_goes_to_the_page_log_and_to_everyone_whom_it_fits(tmp_path, release, labels, expected):
    assert routed(tmp_path, SETTINGS, labels, release) == {"airvane:log", *expected}


@pytest.mark.parametrize(("name", "expected"), [("prod", "airvane:nobody"), ("demo", "webhook")])
def test_the_demos_alerts_page_only_those_whose_settings_name_the_demo(tmp_path, name, expected):
    settings = f"deployments: {{{name}: {{}}}}\nnotify: {{{HOOK}}}"

    assert routed(tmp_path, settings, "severity=critical deployment=demo") == {"airvane:log", expected}


def test_info_is_sent_nowhere(tmp_path):
    assert routed(tmp_path, SETTINGS, "severity=info team=finance") == {"airvane:nobody"}


@pytest.mark.parametrize("settings", ["", f"notify: {{{HOOK}, only: {{severity: critical}}}}"])
def test_a_ticket_that_nobody_takes_is_in_the_page_log_and_wakes_nobody(tmp_path, settings):
    assert routed(tmp_path, settings, "severity=warning") == {"airvane:log", "airvane:nobody"}


@pytest.mark.parametrize(
    ("settings", "labels", "expected"),
    [
        (SWITCH, "alertname=AirvaneWatchdog severity=none", {"watchdog"}),
        (SWITCH, "alertname=AirflowDagFailed severity=critical", {"airvane:log", "airvane:nobody"}),
        (SETTINGS, "alertname=AirvaneWatchdog severity=none", {"airvane:nobody"}),
    ],
)
def test_the_watchdog_and_the_dead_mans_switch_have_only_each_other(tmp_path, settings, labels, expected):
    assert routed(tmp_path, settings, labels) == expected


def routed(tmp_path, settings, labels, release="installed"):
    config = write_alertmanager_files(tmp_path, settings)
    matchers = [label.replace("\\x20", " ") for label in labels.split()]
    command = [program("amtool", release), "config", "routes", "test", f"--config.file={config}", *matchers]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip().split(","))


@pytest.mark.parametrize("release", RELEASES)
def test_outside_working_hours_a_ticket_waits_and_a_page_does_not(tmp_path, release):
    another_day = f"{datetime.now(UTC) + timedelta(days=3):%a}"
    with webhook_receiver() as away, webhook_receiver() as working:
        settings = f"""
        notify:
          - webhook: {{url: "{away.url}"}}
            working_hours: {{days: {another_day}, time_zone: europe/berlin}}
          - webhook: {{url: "{working.url}"}}
            working_hours: {{days: wed-tue, hours: 0-24, time_zone: UTC}}
        """
        with running_alertmanager(tmp_path, settings, release) as alertmanager:
            alertmanager.send(dag_failed("ticket"))
            working.wait_for("AirflowDagFailed", dag_id="ticket")
            alertmanager.page_log.wait_for("AirflowDagFailed", dag_id="ticket")
            alertmanager.send(dag_failed("page", severity="critical"))
            away.wait_for("AirflowDagFailed", dag_id="page")

    assert len(away.pages) == 1


def test_a_receiver_too_new_for_the_alertmanager_is_refused_by_name(tmp_path):
    old = tmp_path / "alertmanager"
    old.write_text("#!/bin/sh\necho 'alertmanager, version 0.25.0 (branch: debian/sid)'\n")
    old.chmod(0o755)
    settings = parse_settings('notify: {name: ops, teams: {webhook_url: "http://127.0.0.1:1/"}}')

    with pytest.raises(UserError, match=r"'ops' needs Alertmanager 0\.28 or later, and .* is version 0\.25"):
        refuse_unsupported_receivers(settings, old)
    refuse_unsupported_receivers(parse_settings(SETTINGS), program("alertmanager"))


@pytest.mark.parametrize("release", RELEASES)
def test_no_secret_is_left_in_the_log_when_every_receiver_fails(tmp_path, release):
    closed = f"127.0.0.1:{free_port()}"
    with webhook_receiver(status=403) as refusing, smtp_receiver() as without_tls:
        settings = f"""
        notify:
          - slack: {{webhook_url: "http://{closed}/services/hush1"}}
          - webhook: {{url: "http://me:hush2@{closed}/é/hush3?key=hush4"}}
          - webhook: {{url: "{refusing.url}hush5", token: hush6}}
          - pagerduty: {{routing_key: hush7, url: "{refusing.url}"}}
          - email: {{to: a@x, from: a@x, smtp: "{without_tls.address}", username: a, password: hush8, tls: yes}}
          - alertmanager: {{telegram_configs: {{bot_token: hush9, chat_id: 1, api_url: "http://{closed}"}}}}
        """
        with running_alertmanager(tmp_path, settings, release) as alertmanager:
            alertmanager.send(dag_failed())
            names = ("slack", "webhook", "webhook-2", "pagerduty", "email", "telegram")
            until(lambda: all(f"{n}/" in alertmanager.log() or f"={n} " in alertmanager.log() for n in names), "errors")

    hidden = secret_hider(parse_settings(settings))(alertmanager.log())
    assert "hush" not in hidden + repr(parse_settings(settings))
    assert closed in hidden
    assert not without_tls.messages
