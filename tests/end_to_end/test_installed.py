"""Airvane as a user installs it, away from the checkout."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import requests
import yaml

from airvane.base.locations import SHIPPED, cache_dir
from airvane.stack.demo_login import DEMO_SETTINGS
from tests.support.stack import Stack, free_ports
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

UV = Path(sys.executable).with_name("uv")


def run(*argv, cwd):
    return subprocess.run(argv, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """What a commit of the working tree would hold."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=SHIPPED).split("\0"):
        if (SHIPPED / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SHIPPED / name, folder / name)
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "All", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def built(repository, tmp_path_factory):
    """Each wheel is built from its source distribution, which proves both."""
    folder = tmp_path_factory.mktemp("dist")
    for project in (repository, repository / "plugin"):
        run(UV, "build", "--quiet", "--out-dir", folder, project, cwd=folder)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git"])
def program(request, repository, built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("an environment")
    (wheel,) = built.glob("airvane-*.whl")
    source = wheel if request.param == "wheel" else f"git+{repository.as_uri()}"
    run(sys.executable, "-m", "venv", folder, cwd=folder)
    run(folder / "bin/python", "-m", "pip", "install", "--quiet", source, cwd=folder)
    yield folder / "bin/airvane"
    # The demo's Airflow belongs to this installation, and would stay in the cache for good.
    for requirements in (cache_dir() / "airflow").glob("*/requirements.txt"):
        if folder.as_uri() in requirements.read_text():
            shutil.rmtree(requirements.parent)


@contextlib.contextmanager
def running(program, command, folder, settings_yaml=""):
    ports, terminal = free_ports(), folder / "terminal.txt"
    (folder / "settings.yml").write_text(settings_yaml + yaml.safe_dump({"listen": ports}))
    argv = [program, command, "--config=settings.yml", "--state-dir=state"]
    env = {name: value for name, value in os.environ.items() if name not in {"PYTHONPATH", "VIRTUAL_ENV"}}
    with terminal.open("wb") as output:
        process = subprocess.Popen(argv, cwd=folder, env=env, stdout=output, stderr=subprocess.STDOUT)
    stack = Stack(process, ports, folder / "state", terminal)
    try:
        until(lambda: "is running" in stack.output() or process.poll() is not None, "the start", timeout=600)
        assert process.poll() is None
        yield stack
    finally:
        process.send_signal(signal.SIGINT)
        process.wait()
        print(stack.output())
    assert process.returncode == 0


def test_both_distributions_build_and_the_plugin_brings_nothing_but_itself(built):
    (plugin,) = built.glob("airvane_airflow-*.whl")
    (airvane,) = built.glob("airvane-*.whl")

    assert len(list(built.glob("*.tar.gz"))) == 2
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(plugin).namelist()} == {"airvane_airflow"}
    assert "airvane/shipped/plugin/pyproject.toml" in zipfile.ZipFile(airvane).namelist()


def test_up_pages_and_serves_the_dashboards_and_the_runbooks(program, tmp_path):
    with running(program, "up", tmp_path) as stack:
        stack.send("airflow.dagrun.duration.failed,dag_id=orders,run_type=scheduled:9000|ms")

        until(lambda: "AirflowDagFailed" in stack.output(), "the page", timeout=120)
        for path in ("/api/airvane-overview", "/runbooks/AirflowDagFailed"):
            assert requests.get(stack.url("viewer") + path, timeout=30).ok


@pytest.mark.airflow
def test_the_demo_pages_for_what_only_its_plugin_can_tell(program, tmp_path):
    with running(program, "demo", tmp_path, DEMO_SETTINGS.read_text()) as demo:
        until(lambda: "AirflowDataCheckFailed" in demo.output(), "the page", timeout=400)
