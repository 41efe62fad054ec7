import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def test_every_dependency_is_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = [project["project"]["dependencies"], *project["project"]["optional-dependencies"].values()]
    groups += [*project["dependency-groups"].values(), project["build-system"]["requires"]]
    wanted = {re.sub(r"[_.]", "-", re.match(r"[\w.-]+", line)[0].lower()) for group in groups for line in group}

    constraints = (ROOT / "constraints.txt").read_text()

    assert wanted - set(re.findall(r"^([\w-]+)==", constraints, re.MULTILINE)) == set(), "run `make constraints`"
    assert "://" not in constraints


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        ('[ "$1" = -V ] && echo Python 3.9.2', "is Python 3.9.2"),
        ('case "$2" in *ensurepip*) exit 1;; esac', "sudo apt install python3-venv"),
    ],
    ids=["too old", "without venv"],
)
def test_make_says_what_is_wrong_with_an_unfit_python(tmp_path, script, advice):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    python = tmp_path / "python"
    python.write_text(f"#!/bin/sh\n{script}\n")
    python.chmod(0o755)

    made = subprocess.run(
        ["make", "demo", f"PYTHON={python}"], cwd=tmp_path, capture_output=True, text=True, check=False
    )

    assert made.returncode != 0
    assert advice in made.stderr
    assert not (tmp_path / ".venv").exists()
