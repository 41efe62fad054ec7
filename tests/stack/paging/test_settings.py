import pytest
import yaml

from airvane.settings import SettingsError, parse_settings
from airvane.stack.paging.alertmanager import alertmanager_files
from airvane.stack.paging.links import PublicLinks, public_links

HOOK = "webhook: {url: 'http://localhost:1/'}"
MAIL = "to: a@example.com, from: b@example.com"


@pytest.mark.parametrize(
    ("given", "greeting"),
    [
        ("""from: '"a@b" <pages@example.com>'""", "example.com"),
        ("from: pages@bücher.example", "xn--bcher-kva.example"),
        ("from: pages@example.com, hello: ops.example.net", "ops.example.net"),
    ],
)
def test_the_greeting_to_a_mail_server(given, greeting):
    settings = parse_settings(f"notify: {{email: {{to: a@example.com, smtp: 'mail:25', {given}}}}}")

    files = alertmanager_files(settings, public_links(settings, grafana=False), page_log_url="http://localhost:1")

    assert yaml.safe_load(files["alertmanager.yml"])["receivers"][-1]["email_configs"][0]["hello"] == greeting


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alerts: {AirflowDagRunSlo: off}", "unknown alert 'AirflowDagRunSlo'. Did you mean 'AirflowDagRunSlow'?"),
        ("alerts: {airflowdagfailed: off}", "Did you mean 'AirflowDagFailed'?"),
        ("alerts: {AirflowDagFailed: warn}", "Did you mean 'warning'?"),
        (f"notify: {{{HOOK}, name: 'airvane:log'}}", "cannot hold a colon"),
        ("notify: [{slak: {}}]", "Did you mean 'slack'?"),
        (f"notify: [{{{HOOK}}}, {{only: {{team: a}}}}]", "`only` goes in the same `-` item"),
        (f"notify: {{{HOOK}, pagerduty: {{routing_key: hush}}}}", "pagerduty and webhook are in one item"),
        ("notify: {slack: {webhook_url: hooks.example.com/hush}}", "is not an address that starts with http"),
        ("notify: {slack: {webhook_url: 'http://me:hush/'}}", "is not an address that starts with http"),
        (f"notify: {{email: {{{MAIL}, smtp: mail}}}}", "give the server as host:port"),
        (f"notify: {{email: {{{MAIL}, smtp: 'mail:25', password: hush}}}}", "both `username` and `password`"),
        ("notify: {email: {to: 'a@b.c; d@e.f', from: a@b.c, smtp: 'm:25'}}", "several with commas between"),
        ("notify: {alertmanager: {telegram: {bot_token: hush}}}", "Did you mean 'telegram_configs'?"),
        ("notify: {alertmanager: {telegram_configs: hush}}", "needs that receiver's settings"),
        ("notify: {alertmanager: {telegram_configs: [{bot_token: '${UNSET}'}]}}", "UNSET is not set"),
        (f"notify: {{{HOOK}, only: {{severity: page}}}}", "Valid here: critical, warning"),
        (f"notify: {{{HOOK}, working_hours: {{days: mon-fri}}}}", "'time_zone' is missing"),
        (f"notify: {{{HOOK}, working_hours: {{time_zone: Berlin}}}}", "unknown time zone 'Berlin'"),
        (f"notify: {{{HOOK}, working_hours: {{time_zone: UTC, hours: 9-5}}}}", "on the 24-hour clock"),
        (f"notify: {{{HOOK}, working_hours: {{time_zone: UTC, days: mon-fry}}}}", "Did you mean 'friday'?"),
    ],
)
def test_a_mistake_is_refused_with_its_cause_and_no_secret(text, message):
    with pytest.raises(SettingsError) as raised:
        parse_settings(text, environ={})

    assert message in raised.value.message
    assert "hush" not in raised.value.message


def rendered(text, **environ):
    settings = parse_settings(text, environ=environ)
    files = alertmanager_files(settings, public_links(settings, grafana=False), page_log_url="http://localhost:1/")
    return files["alertmanager.yml"]


def test_values_are_passed_through_as_they_were_written():
    text = rendered(
        "notify: {alertmanager: {jira_configs: {a: 0123, b: '7', c: '${ID}', d: no, e: 'x: ${ID}', f: [12:30]}}}",
        ID="-5",
    )

    assert "  - a: 0123\n    b: '7'\n    c: -5\n    d: no\n    e: 'x: -5'\n    f:\n    - '12:30'\n" in text


def test_working_hours_may_span_the_weekend():
    text = rendered(f"notify: {{{HOOK}, working_hours: {{time_zone: asia/dubai, days: Sat to Mon, hours: 8-16:30}}}}")

    assert yaml.safe_load(text)["time_intervals"][0]["time_intervals"] == [
        {
            "location": "Asia/Dubai",
            "weekdays": ["saturday", "sunday", "monday"],
            "times": [{"start_time": "08:00", "end_time": "16:30"}],
        }
    ]


@pytest.mark.parametrize(
    ("text", "grafana", "viewer", "dashboards"),
    [
        ("", False, "http://localhost:9103", "http://localhost:9103"),
        ("listen: {host: 0.0.0.0, grafana: 80}", True, "http://localhost:9103", "http://localhost:80"),
        ("links: {viewer: 'https://v.example/'}", False, "https://v.example", "https://v.example"),
        ("links: {grafana: 'https://g.example/x'}", False, "http://localhost:9103", "https://g.example/x"),
    ],
)
def test_links_use_the_addresses_that_people_reach(text, grafana, viewer, dashboards):
    links = public_links(parse_settings(text), grafana=grafana)

    assert links == PublicLinks(viewer, "http://localhost:9090", "http://localhost:9093", dashboards)
