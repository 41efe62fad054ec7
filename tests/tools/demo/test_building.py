import subprocess
import sys

import pytest

from airvane.base.errors import UserError
from airvane.tools.demo.building import built_once, run_quietly
from tests.support.waiting import until

BUILDER = """
import sys
from pathlib import Path
from airvane.tools.demo.building import built_once

def build(folder):
    (folder / sys.argv[2]).touch()
    sys.stdin.read()

built_once(Path(sys.argv[1]), "making a thing", build)
"""


def start_builder(folder, name):
    """Its build lasts until its input is closed."""
    argv = [sys.executable, "-c", BUILDER, folder, name]
    return subprocess.Popen(argv, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def made(folder):
    return [path.name for path in folder.glob("[!.]*")]


def test_of_two_processes_one_builds_and_the_other_says_that_it_waits(tmp_path):
    folder = tmp_path / "thing"
    with start_builder(folder, "first") as first:
        until(lambda: made(folder), "the build to begin")
        with start_builder(folder, "second") as second:
            said = second.stderr.readline()
            first.communicate()

    assert "Waiting for another process, which is making a thing" in said
    assert (first.returncode, second.returncode) == (0, 0)
    assert made(folder) == ["first"]


def test_a_build_that_was_killed_starts_afresh(tmp_path):
    folder = tmp_path / "thing"
    with start_builder(folder, "half") as killed:
        until(lambda: made(folder), "the build to begin")
        killed.kill()

    built_once(folder, "making a thing", lambda folder: (folder / "whole").touch())

    assert made(folder) == ["whole"]


def test_a_program_that_fails_is_quoted(tmp_path):
    with pytest.raises(UserError, match="ended with status 1:\ndisk is full"):
        run_quietly([sys.executable, "-c", "raise SystemExit('disk is' + ' full')"], tmp_path, {})
