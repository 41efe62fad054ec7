import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from airvane.base.errors import UserError
from airvane.stack.programs import locate
from tests.support.needs import cannot_run

NOBODY = 65534
# Root is given up after the imports, since others may be unable to read this Python.
# Python may lie where only root can read it, so what is imported late is imported first.
LOCATE_WITHOUT_ROOT = f"""
import glob, os, sys
from airvane.stack.programs import cache_dir, locate
cache_dir()
if os.geteuid() == 0:
    os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY})
print(locate(sys.argv[1]))
"""


def put_program(folder, name, script=""):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return folder / name


@pytest.fixture
def bare_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("AIRVANE_RELEASES_URL", (tmp_path / "no-releases").as_uri())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path


@pytest.mark.parametrize("installed_as", ["alertmanager", "prometheus-alertmanager"])
def test_alertmanager_is_found_on_path_under_either_name(bare_path, installed_as):
    program = put_program(bare_path, installed_as)

    assert locate("alertmanager") == program


@pytest.mark.parametrize(("platform", "advice"), [("linux", "pacman -S prometheus"), ("darwin", "darwin-arm64")])
def test_with_neither_apt_nor_a_download_the_error_says_what_to_install(bare_path, monkeypatch, platform, advice):
    monkeypatch.setattr(sys, "platform", platform)

    with pytest.raises(UserError, match=f"(?s)prometheus is not on PATH.*{advice}"):
        locate("prometheus")


@pytest.mark.skipif(sys.platform != "linux", reason="apt is used on Linux only")
def test_a_failed_fetch_shows_what_apt_said_and_is_tried_again(bare_path):
    put_program(bare_path, "apt-cache", "echo 'E: No packages found' >&2; exit 100")

    for complaint in ("no network", "still no network"):
        put_program(bare_path, "apt-get", f"echo 'W: {complaint}' >&2")
        with pytest.raises(UserError, match=f"W: {complaint}\nE: No packages found\nInstall Prometheus"):
            locate("prometheus")


@pytest.mark.slow
def test_several_users_of_an_empty_cache_get_working_programs_with_no_root():
    if not shutil.which("apt-get"):
        cannot_run("apt is not installed")
    with tempfile.TemporaryDirectory(prefix="airvane it's ") as name:
        home = Path(name)
        home.chmod(0o777)
        (home / "path").mkdir()
        for tool in Path("/usr/bin").iterdir():
            if not tool.name.startswith(("prom", "amtool", "alertmanager")):
                (home / "path" / tool.name).symlink_to(tool)
        env = os.environ | {"HOME": name, "XDG_CACHE_HOME": name, "PATH": str(home / "path")}
        askers = [
            subprocess.Popen(
                [sys.executable, "-c", LOCATE_WITHOUT_ROOT, program],
                env=env,
                cwd=home,
                text=True,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
            for program in ("promtool", "amtool")
        ]
        (promtool, first_errors), (amtool, second_errors) = (asker.communicate() for asker in askers)

        assert (first_errors + second_errors).count("Fetching") == 1
        assert Path(amtool.strip()).stat().st_uid != 0, first_errors + second_errors
        assert subprocess.run([promtool.strip(), "--version"], capture_output=True, check=False).returncode == 0
        # Loading a template of one's own makes it read the built-in ones too.
        (home / "own.tmpl").write_text('{{ define "own" }}{{ end }}')
        (home / "am.yml").write_text("{templates: [own.tmpl], route: {receiver: a}, receivers: [{name: a}]}")
        checked = subprocess.run([amtool.strip(), "check-config", home / "am.yml"], capture_output=True, check=False)
        assert checked.returncode == 0, checked
