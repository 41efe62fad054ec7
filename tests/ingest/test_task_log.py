"""The cause in a program's output."""

import json
from pathlib import Path

import pytest
import yaml

from airvane.ingest.task_log import cause_in_log
from airvane.model.error_text import LONGEST_LINE
from tests.support.fake_api import recorded

WRITTEN = Path(__file__).parent / "written_logs"


def bash_log(*output):
    start = "[2027-01-09T03:00:00.000+0000] {subprocess.py:106} "
    lines = "".join(f"{start}INFO - {line}\n" for line in ("Output:", *output, "Command exited with return code 1"))
    return (
        f"{lines}{start}ERROR - Task failed with exception\nTraceback (most recent call last):\n"
        "airflow.exceptions.AirflowException: Bash command failed. The command returned a non-zero exit code 1.\n"
    )


@pytest.mark.parametrize(("name", "pieces"), yaml.safe_load((WRITTEN / "expected.yml").read_text()).items())
def test_the_cause_in_a_common_operators_log(name, pieces):
    error = cause_in_log((WRITTEN / f"{name}.log").read_text()).error
    assert any(piece in error for piece in pieces), error


@pytest.mark.parametrize("version", ["2.11.2", "3.4.1"])
def test_the_excerpt_shows_the_line_of_code_or_the_output(version):
    place, code, _ = cause_in_log(recorded(version)["logs"]["ledger"]).excerpt.splitlines()
    assert place == "/opt/airflow/dags/several.py, line 19, in extract"
    assert code == '  raise ConnectionError("no route to postgres://***@warehouse/ledger")'
    printed = cause_in_log((WRITTEN / f"bash_plain.{version[0]}.log").read_text())
    assert printed.excerpt == "Checking the feed\nOnly 3 of 12 files have arrived"


@pytest.mark.parametrize(
    ("output", "error"),
    [
        (["Traceback (most recent call last):", 'File "a.py", line 1', "main()", "a.b.Bad: no"], "Bad: no"),
        (["Caused by: java.io.IOException: full", *["at a.B.c(B.java:1)"] * 300], "IOException: full"),
        (["curl: (22) 403", "ERROR: no download", "Done"], "curl: (22) 403 ERROR: no download"),
        (["tar: a: Cannot open", "make: *** [all] Error 2", "ERROR: the job failed"], "tar: a: Cannot open"),
    ],
)
def test_the_line_of_a_programs_output(output, error):
    assert cause_in_log(bash_log(*output)).error == error


@pytest.mark.parametrize(
    "output",
    [
        ["export PGPASSWORD=SeCrEt1", "ERROR: no route to pg://etl:SeCrEt1@db"],
        ["+ mysql -u etl -pSeCrEt1", "ERROR 1045: denied"],
        ["-----BEGIN PRIVATE KEY-----", "SeCrEt1", "-----END PRIVATE KEY-----", "error: bad key"],
        ["ERROR: bad value of password:", "SeCrEt1"],
        ["x" * 110 + " pg://etl:SeCrEt1SeCrEt1@db", "error: " + "y " * 300 + "pg://etl:SeCrEt1@db"],
    ],
)
def test_secrets_in_the_output_are_hidden(output):
    cause = cause_in_log(bash_log(*output))
    assert cause.excerpt
    assert "SeCrEt" not in repr(cause)


@pytest.mark.parametrize("piece", ["x", "error: ", "\x00\x1b", "Traceback (most recent call last):\n", "a\n"])
def test_any_output_is_bounded(piece):
    cause = cause_in_log(bash_log(*[piece * 2000] * 3))
    assert 0 < len(cause.error) <= LONGEST_LINE
    assert len(cause.excerpt) < 500
    assert (cause.error + cause.excerpt).replace("\n", "").isprintable()


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_childs_error_is_the_cause_wherever_airflow_3_puts_it_around_the_failure(place):
    raised = {"exc_type": "CalledProcessError", "exc_value": "Command '['tar']' returned non-zero exit status 2."}
    entries = [
        {"level": "error", "event": "Task failed with exception", "logger": "task", "error_detail": [raised]},
        {"level": "info", "event": "::group::Post Execute", "logger": "task"},
        {"level": "info", "event": "Cleaning up", "logger": "task"},
        {"level": "error", "event": "rm: cannot remove 'work': No such file or directory", "logger": "task.stderr"},
    ]
    said = "tar: drop.tar: Cannot open: No such file or directory"
    entries.insert(place, {"level": "error", "event": said, "logger": "task.stderr"})

    assert said in cause_in_log("\n".join(map(json.dumps, entries))).error
