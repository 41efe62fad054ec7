"""What each kind of receiver gets from the real Alertmanager."""

import base64
import html
import re
from contextlib import ExitStack
from types import SimpleNamespace
from unittest import mock

import pytest
from aiosmtpd.smtp import AuthResult
from markdown_it import MarkdownIt

from drill.payloads import pagerduty_title, slack_title, teams_title
from tests.stack.paging.servers import dag_failed, running_alertmanager
from tests.support.newer_programs import RELEASES
from tests.support.receivers import smtp_receiver, webhook_receiver
from tests.support.waiting import until

ERROR = "KeyError: <!channel> <b>x</b> & *y* __init__ [z](https://example.com) {{ .Status }} 'é'"
LOG = "https://airflow.example.com/dags/orders/runs/r/tasks/load?try_number=2&a=(b)"
DETAILS = {
    "task_id": "load_eu",
    "try_number": "2",
    "error": ERROR,
    "run_id": "",
    "data_interval": "2027-01-14 to 2027-01-15",
    "log_url": LOG,
}
KEY = "0123456789abcdef" * 2
PLAIN_LOGIN = {"auth_require_tls": False, "auth_exclude_mechanism": ["LOGIN"]}
TITLE = "CRITICAL: DAG failed: orders (prod)"
BODY = f"The last run of orders failed.\nTask: load_eu\nTry: 2\nError: {ERROR}\nData interval: 2027-01-14 to 2027-01-15"


@pytest.fixture(scope="module", params=RELEASES)
def received(request, tmp_path_factory):
    """Each receiver's messages about one failure, its resolution, and a DAG with a strange id."""

    def check_login(_server, _session, _envelope, _mechanism, login):
        return AuthResult(success=(login.login, login.password) == (b"airvane", b"0123"))

    with ExitStack() as stack:
        stack.enter_context(mock.patch("airvane.stack.paging.routing._GROUP_INTERVAL", "1s"))
        slack, pagerduty, webhook, login, telegram = (stack.enter_context(webhook_receiver()) for _ in range(5))
        mail = stack.enter_context(smtp_receiver(authenticator=check_login, **PLAIN_LOGIN))
        settings = f"""
        notify:
          - slack: {{webhook_url: "{slack.url}"}}
          - pagerduty: {{routing_key: {KEY}, url: "{pagerduty.url}"}}
          - webhook: {{url: "{webhook.url}", token: t0ken}}
          - webhook: {{url: "{login.url.replace("//", "//me:p%40ss@")}"}}
          - email:
              to: [a@example.com, "Data team <b@example.com>"]
              from: airvane@example.com
              smtp: "{mail.address}"
              username: airvane
              password: 0123
          - alertmanager:
              telegram_configs:
                - {{bot_token: "1:a", chat_id: -100, api_url: "{telegram.url.rstrip("/")}", send_resolved: yes}}
        """
        alertmanager = stack.enter_context(running_alertmanager(tmp_path_factory.mktemp("am"), settings, request.param))
        inboxes = [slack.pages, pagerduty.pages, webhook.pages, login.pages, mail.messages]

        def send(*alerts, **options):
            before = len(slack.pages)
            alertmanager.send(*alerts, **options)
            until(lambda: all(len(inbox) > before for inbox in inboxes), "a message in every inbox")

        failure = dag_failed("orders", DETAILS, severity="critical")
        send(failure)
        send(failure, resolved=True)
        send(dag_failed("<!here>\r\nBcc: c@example.com é", {"log_url": "!channel"}, deployment="default"))
        yield SimpleNamespace(
            slack=slack, pagerduty=pagerduty, webhook=webhook, login=login, mail=mail, telegram=telegram
        )


def test_slack_gets_the_facts_as_plain_text_and_the_links_as_links(received):
    (attachment,) = received.slack.pages[0]["attachments"]
    text, links = attachment["text"], attachment["fields"][0]["value"]

    assert attachment["title"] == attachment["fallback"] == TITLE
    assert text == html.escape(BODY, quote=False)
    assert attachment["mrkdwn_in"] == ["pretext"]
    assert links.startswith(f"<{html.escape(LOG)}|Log>  ·  <https://grafana.example.com/d/airvane-overview?")
    assert re.findall(r"\|(\w+)>", links) == ["Log", "Dashboard", "Runbook", "Silence"]


def test_an_id_pings_nobody_in_slack(received):
    assert "&lt;!here&gt;" in received.slack.pages[2]["attachments"][0]["title"]
    assert "<!" not in str(received.slack.pages)
    assert not received.slack.pages[2].get("link_names")  # With it, a bare @here would.


def test_each_payload_is_one_that_its_service_takes(received):
    for title_of, service in ((slack_title, received.slack), (pagerduty_title, received.pagerduty)):
        assert [title_of(page).partition(":")[0] for page in service.pages] == ["CRITICAL", "RESOLVED", "WARNING"]


def test_a_resolution_says_so_and_drops_the_error(received):
    (attachment,) = received.slack.pages[1]["attachments"]

    assert attachment["title"] == received.mail.messages[1]["Subject"] == "RESOLVED: DAG failed: orders (prod)"
    assert re.fullmatch(r"It fired at [\d-]+ \d\d:\d\d, and ended at [\d-]+ \d\d:\d\d UTC\.", attachment["text"])
    assert attachment["color"] != received.slack.pages[0]["attachments"][0]["color"]


def test_pagerduty_gets_an_event_that_its_resolution_closes(received):
    trigger, resolve, ticket = received.pagerduty.pages

    assert (trigger["routing_key"], trigger["event_action"], resolve["event_action"]) == (KEY, "trigger", "resolve")
    assert trigger["dedup_key"] == resolve["dedup_key"] != ticket["dedup_key"]
    assert {"summary": TITLE, "severity": "critical", "source": "Airvane"}.items() <= trigger["payload"].items()
    assert ticket["payload"]["severity"] == "warning"
    assert trigger["payload"]["custom_details"]["firing"].lstrip() == BODY
    assert [link["text"] for link in trigger["links"]] == ["Log", "Dashboard", "Runbook", "Silence"]
    assert trigger["links"][0]["href"] == LOG


@pytest.mark.parametrize("release", RELEASES)
def test_pagerduty_gets_details_as_typed_though_they_look_like_yaml(tmp_path, release):
    texts = ["KeyError: 'sku'", "ValueError: .nan", ".inf", "007", "1e3", "2027-01-15", "No", "[a]", "#1", "a:", "~"]
    with (
        webhook_receiver(status=202) as pagerduty,
        running_alertmanager(
            tmp_path, f'notify: {{pagerduty: {{routing_key: {KEY}, url: "{pagerduty.url}"}}}}', release
        ) as alertmanager,
    ):
        alertmanager.send(
            *(dag_failed(text, {"error": text, "description": text, "task_id": "load"}) for text in texts)
        )
        until(lambda: len(pagerduty.pages) == len(texts), "an event for each", 30)

    details = {page["payload"]["component"]: page["payload"]["custom_details"] for page in pagerduty.pages}
    assert {text: (each["error"], each["firing"], each["task_id"]) for text, each in details.items()} == {
        text: (f"\t{text}", f"\t{text}\nTask: load\nError: {text}", "load") for text in texts
    }


@pytest.mark.parametrize(
    ("kind", "release", "title_of"),
    [("slack", "installed", slack_title), pytest.param("teams", "forky", teams_title, marks=pytest.mark.slow)],
)
def test_a_surge_of_long_ids_fits_the_service_and_counts_those_left_out(tmp_path, monkeypatch, kind, release, title_of):
    monkeypatch.setattr("airvane.stack.paging.routing._SURGE_WAITS", {"critical": "1s", "warning": "1s"})
    monkeypatch.setattr("airvane.stack.paging.routing._SURGE_INTERVALS", {"critical": "1s", "warning": "1s"})
    surge = [dag_failed(f"dag{number:03}".ljust(250, "x"), severity="critical", surge="1") for number in range(300)]

    def counts(page):
        lists = re.findall(r"(?:UTC|Resolved): ((?:dag\d+x{244},? )+)and (\d+) more\.", str(page))
        return [names.count("dag") + int(more) for names, more in lists]

    with (
        webhook_receiver() as service,
        running_alertmanager(
            tmp_path, f'notify: {{{kind}: {{webhook_url: "{service.url}"}}}}', release
        ) as alertmanager,
    ):
        alertmanager.send(*surge)
        until(lambda: [300] in map(counts, service.pages), "a message about them all")
        alertmanager.send(*surge[:100], resolved=True)
        until(lambda: counts(service.pages[-1])[0] == 200, "a message about those that still fire")

    assert any(len(counts(page)) == 2 for page in service.pages)
    assert [title_of(page) for page in service.pages][-1] == "CRITICAL: DAG failed: 200 in a surge (prod)"


def test_a_webhook_gets_the_alert_untouched_with_its_token_or_login(received):
    assert [page["status"] for page in received.webhook.pages] == ["firing", "resolved", "firing"]
    assert received.webhook.pages[0]["alerts"][0]["annotations"]["error"] == ERROR
    assert received.webhook.headers[0]["Authorization"] == "Bearer t0ken"
    assert received.login.headers[0]["Authorization"] == f"Basic {base64.b64encode(b'me:p@ss').decode()}"


def test_mail_has_a_text_part_and_an_escaped_html_part(received):
    message = received.mail.messages[0]
    text, page = (message.get_body(kind).get_content().replace("\r\n", "\n") for kind in ("plain", "html"))

    assert (message["Subject"], received.mail.recipients[0]) == (TITLE, ["a@example.com", "b@example.com"])
    assert text.startswith(f"{BODY}\nLog: {LOG}\nDashboard: https://")
    assert ERROR in html.unescape(page)
    assert "<b>" not in page
    assert "ZgotmplZ" not in page
    assert re.findall(r">(\w+)</a>", page) == ["Log", "Dashboard", "Runbook", "Silence"]


def test_mail_greets_with_the_senders_domain(received):
    assert set(received.mail.greetings) == {"example.com"}


def test_an_id_adds_no_mail_header(received):
    message = received.mail.messages[2]

    assert "Bcc" not in message
    assert message["Subject"].endswith("Bcc: c@example.com é")


def test_a_receiver_that_is_passed_through_is_sent_to(received):
    assert str(received.telegram.pages[0]["chat_id"]) == "-100"


@pytest.mark.slow
def test_teams_gets_an_adaptive_card_whose_markdown_shows_the_text_as_typed(tmp_path):
    with (
        webhook_receiver(status=202) as teams,
        running_alertmanager(tmp_path, f'notify: {{teams: {{webhook_url: "{teams.url}"}}}}', "forky") as alertmanager,
    ):
        alertmanager.send(dag_failed("orders", DETAILS, severity="critical"))
        (card,) = until(lambda: teams.pages, "a card")[0]["attachments"]

    title, text = (block["text"] for block in card["content"]["body"])
    shown = MarkdownIt().render(text)
    assert card["contentType"] == "application/vnd.microsoft.card.adaptive"
    assert title == teams_title(teams.pages[0]) == TITLE
    assert "{{" not in text
    assert "Task: load_eu" in text
    assert f"<p>Error: {html.escape(ERROR, quote=False)}</p>" in shown
    assert re.findall(r">(\w+)</a>", shown) == ["Log", "Dashboard", "Runbook", "Silence"]
