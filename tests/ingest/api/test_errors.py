"""The one line of an error, from a text or from a task's log."""

import json

import pytest

from airvane.base.redaction import redact
from airvane.ingest.task_log import cause_in_log
from airvane.model.error_text import LONGEST_LINE, error_line
from tests.support.fake_api import recorded

TRACEBACK = 'Traceback (most recent call last):\n  File "x.py", line 1\n    f()\n'


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("", ""),
        ("\n ValueError:\tno\x00 \x1b[31mrows\x1b[0m\r\nmore", "ValueError: no rows"),
        (f"{TRACEBACK}KeyError: 1\n\nDuring handling:\n\n{TRACEBACK}DbError: gone\n[SQL: select]", "DbError: gone"),
        ("ValidationError:\n\n  rows < 1", "ValidationError: rows < 1"),
        ("Fehler: Zähler 日本", "Fehler: Zähler 日本"),
        ("KeyError: 'id' at https://host:8080/a@b", "KeyError: 'id' at https://host:8080/a@b"),
        ('password authentication failed for user "etl"', 'password authentication failed for user "etl"'),
        ("Basic authentication failed", "Basic authentication failed"),
        ("no route to postgres://etl:p@ss/w0rd@db/x now", "no route to postgres://***@db/x now"),
    ],
)
def test_the_line(text, line):
    assert error_line(text) == line


@pytest.mark.parametrize(
    "text",
    [
        "redis://:SeCrEt1@cache",
        "https://SeCrEt1@example.com/x",
        "403 for url: https://a/b?x=1&X-Amz-Signature=SeCrEt1&y=2",
        "GET /v1?key=SeCrEt1",
        "host=db password=SeCrEt1 user=x",
        "Server=a;PWD=SeCrEt1;",
        "{'password': 'two SeCrEt1', 'user': 'a'}",
        '{\\"client_secret\\": \\"SeCrEt1\\"}',
        "AWS_SECRET_ACCESS_KEY=SeCrEt1",
        "Authorization: Bearer SeCrEt1",
        "header 'Bearer SeCrEt1xx'",
        "dial etl:SeCrEt1@tcp(db:3306)/x",
        "jdbc:oracle:thin:etl/SeCrEt1@db:1521",
        "{password => 'SeCrEt1'}",
        "X-Api-Key: SeCrEt1",
        "mysql --password SeCrEt1",
        "Command '['load', '--password', 'SeCrEt1']' returned 1",
        "curl -u me:SeCrEt1 x",
        "CREATE USER a PASSWORD 'SeCrEt1'",
        "https://hooks.slack.com/services/T/B/SeCrEt1",
        "token eyJhbGciOiJIUzI1.SeCrEt1.x expired",
        "-----BEGIN RSA PRIVATE KEY----- SeCrEt1",
        "x" * (LONGEST_LINE - 20) + " pg://etl:SeCrEt1SeCrEt1SeCrEt1@db",
        "token=" + "x" * 1970 + " pg://etl:SeCrEt1SeCrEt1SeCrEt1@db",
    ],
)
def test_secrets_are_hidden(text):
    assert "SeCrEt" not in error_line(text)


def test_a_private_key_is_hidden_through_its_lines():
    key = "-----BEGIN PRIVATE KEY-----\nSeCrEt1\nSeCrEt2\n-----END PRIVATE KEY-----"
    assert redact(f"bad {key}\nagain {key[:-30]}") == "bad ***\nagain ***"


@pytest.mark.parametrize("piece", ["x", "a b", "://a:", "password", "\n"])
def test_any_text_is_bounded(piece):
    assert len(error_line(piece * 100_000)) <= LONGEST_LINE


def test_a_callbacks_error_does_not_hide_the_tasks_own(version):
    log, entry = recorded(version)["logs"]["ledger"], "[2027-01-03T01:42:35.000+0000] {x.py:1} ERROR - "
    if version == "2.11.2":
        cause = cause_in_log(f"{log}{entry}Error in callback\n{TRACEBACK}SlackError: down\n")
    else:
        raised = {
            "level": "error",
            "event": "Failed to run task callback",
            "error_detail": [{"exc_type": "SlackError"}],
        }
        cause = cause_in_log(f'cut off "error"}}\n{log}{json.dumps(raised)}\n')
    assert cause.error == "ConnectionError: no route to postgres://***@warehouse/ledger"


def test_a_task_that_a_person_stopped_was_not_killed(version):
    log = recorded(version)["logs"]["killed"]
    asked = {
        "2.11.2": "State of this instance has been externally set to restarting.\n",
        "3.4.1": '{"event":"Server indicated the task shouldn\'t be running anymore"}\n',
    }[version]
    assert cause_in_log(log).killed
    assert not cause_in_log(asked + log).killed
