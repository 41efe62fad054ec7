"""Compose's demo profile, in a project that has real settings too."""

import json
import os
import subprocess
from unittest import mock

import pytest
import yaml

from airvane.base.errors import UserError
from airvane.base.locations import SHIPPED
from airvane.settings import load_settings
from airvane.stack import compose, compose_demo
from airvane.stack.demo_login import DEMO_SETTINGS
from tests.support.waiting import until

REAL = [
    "notify: {webhook: {url: 'https://real.example.com/'}}",
    "remote_write: {url: 'https://real.example.com/push'}",
    "events: {destinations: [{json_lines: {path: real.example.com}}]}",
    "deployments: {prod: {url: 'https://real.example.com'}}",
]


@pytest.fixture(autouse=True)
def volume(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(compose, "_OWNERS", {})
    monkeypatch.setattr(compose_demo, "_STOPPING_SECONDS", 0)
    (tmp_path / "volume").mkdir()
    with mock.patch.dict(os.environ):
        yield tmp_path / "volume"


def up(volume, *, demo, config=None):
    if demo:
        (volume / "demo-is-wanted").touch()
    compose.render_for_compose(config, volume)
    return load_settings(volume / "airvane/airvane.yml")


def contents(volume):
    return {path: path.read_text() for path in volume.rglob("*") if path.is_file()}


def test_the_demos_settings_hold_only_for_the_demo_profile(volume):
    first = up(volume, demo=True).deployments["demo"]

    assert first.password.reveal() == json.loads((volume / "demo/passwords.json").read_text())[first.username]
    assert (first.url, first.public_url) == ("http://airflow:8080", "http://localhost:8080")
    assert up(volume, demo=False).deployments == {}
    assert up(volume, demo=True).deployments == {"demo": first}


@pytest.mark.parametrize("is_named", [False, True])
def test_the_demo_reaches_nothing_that_the_users_settings_name(tmp_path, volume, is_named):
    (tmp_path / "airvane.yml").write_text("\n".join(REAL))

    up(volume, demo=True, config=tmp_path / "airvane.yml" if is_named else None)

    assert "real.example.com" not in str(contents(volume))


def test_the_demo_pages_those_whom_its_own_file_names(tmp_path, volume):
    (tmp_path / "mine.yml").write_text(f"{DEMO_SETTINGS.read_text()}{REAL[0]}\nwrite_token: theirs")
    os.environ["AIRVANE_DEMO_CONFIG"] = "mine.yml"

    up(volume, demo=True)
    up(volume, demo=True)

    assert "real.example.com" in (volume / "alertmanager/alertmanager.yml").read_text()
    assert (volume / "demo/token").read_text() == "theirs"


@pytest.mark.parametrize("settings", REAL)
def test_the_demo_never_takes_the_place_of_a_real_stack(tmp_path, volume, settings):
    up(volume, demo=True)
    (tmp_path / "airvane.yml").write_text(settings)
    up(volume, demo=False)
    before = contents(volume)

    with pytest.raises(UserError, match=r"is a real stack(.|\n)*--env-file demo/beside\.env"):
        up(volume, demo=True)

    assert contents(volume) == before


def test_a_mistake_in_the_real_settings_leaves_the_demo_running(tmp_path, volume):
    up(volume, demo=True)
    before = contents(volume)
    (tmp_path / "airvane.yml").write_text("notfy:")

    with pytest.raises(UserError, match="notfy"):
        up(volume, demo=False)

    assert contents(volume) == before


def test_the_demos_airflow_stops_when_its_settings_go_and_starts_when_they_are_back(tmp_path, volume):
    *shell, script = yaml.safe_load((SHIPPED / "docker-compose.yml").read_text())["services"]["airflow"]["command"]
    script = script.replace("$$", "$").replace("/etc/airvane", str(volume)).replace("/opt/airflow", str(tmp_path))
    airflow, started = tmp_path / "airflow", tmp_path / "started"
    airflow.write_text(f'#!/bin/sh\n[ "$1" = standalone ] || exit 0\ntouch {started}\nexec sleep 100\n')
    airflow.chmod(0o755)
    environment = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    up(volume, demo=True)
    up(volume, demo=False)

    with subprocess.Popen([*shell, script], env=environment) as container:
        try:
            with pytest.raises(subprocess.TimeoutExpired):
                container.wait(1)
            assert not started.exists()
            up(volume, demo=True)
            until(started.exists, "Airflow to start")
            up(volume, demo=False)
            container.wait(30)
        finally:
            container.kill()
