import json
import os
import re
import shlex
import subprocess

import pytest

from airvane.tools.demo.installation import install_airflow
from alert_rules.generate.files import FOLDER
from tests.alert_rules.shipped import ALERTS

RUNBOOKS = {path.stem: path.read_text(encoding="utf-8") for path in (FOLDER / "runbooks").glob("*.md")}

# Run by Airflow's own Python. It parses the commands, and carries none out.
PARSE = """
import json, sys
from airflow.cli.cli_parser import get_parser
from airflow.configuration import conf
for command in json.load(sys.stdin):
    typed = get_parser().parse_args(command)
    if command[:2] == ["config", "get-value"]:
        assert typed.option in conf.configuration_description[typed.section]["options"], command
"""


def commands(runbook, version):
    """A block of commands follows a line that ends with the releases that it is for."""
    blocks = re.findall(r"Airflow (2|3|2 and 3|3\.4):\n\n```sh\n(.*?)```", runbook, re.DOTALL)
    fitting = [block for releases, block in blocks if version.startswith(tuple(releases.split(" and ")))]
    lines = [line for block in fitting for line in block.splitlines()]
    return [line for line in lines if line.startswith("airflow ")]


def test_the_runbooks_are_those_of_the_alerts():
    assert set(RUNBOOKS) == set(ALERTS)


@pytest.mark.parametrize("name", ALERTS)
def test_a_runbook_has_its_four_parts_and_commands_for_both_releases(name):
    runbook = RUNBOOKS[name]

    assert re.findall(r"^#+ (.*)", runbook, re.MULTILINE) == [name, "Meaning", "Impact", "Diagnosis", "Mitigation"]
    assert commands(runbook, "2")
    assert commands(runbook, "3")
    assert {*commands(runbook, "2"), *commands(runbook, "3.4")} == set(
        re.findall(r"^airflow .*", runbook, re.MULTILINE)
    )


def test_every_clear_keeps_to_one_run():
    clears = [line for runbook in RUNBOOKS.values() for line in re.findall(r"(?m)^airflow \w+ clear .*", runbook)]

    assert clears
    assert [line for line in clears if not re.search(r"--run-id RUN_ID$|-s (\S+T\S+) -e \1$", line)] == []


@pytest.mark.slow
@pytest.mark.parametrize("version", ["2.11.2", "3.1.8", "3.4.1"])
def test_airflow_accepts_every_command(tmp_path, version):
    lines = [line.partition(" | ")[0] for runbook in RUNBOOKS.values() for line in commands(runbook, version)]
    result = subprocess.run(
        [install_airflow(version).programs / "python", "-c", PARSE],
        input=json.dumps([shlex.split(line)[1:] for line in lines]),
        env=os.environ | {"AIRFLOW_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )

    assert result.returncode == 0, result.stderr
