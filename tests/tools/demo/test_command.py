import socket

import yaml
from click.testing import CliRunner

from airvane.__main__ import main
from airvane.settings import load_settings
from airvane.stack.demo_login import demo_variables
from airvane.tools.demo import tour
from tests.support.stack import free_ports


def test_the_users_own_receivers_are_not_picked_up(tmp_path, monkeypatch):
    theirs = tmp_path / "airvane.yml"
    theirs.write_text("notify: [{webhook: {url: 'http://127.0.0.1:1/'}}]")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AIRVANE_CONFIG", str(theirs))
    for name, value in demo_variables("http://127.0.0.1:1", "http://127.0.0.1:1", "secret").items():
        monkeypatch.setenv(name, value)
    used = []
    monkeypatch.setattr(tour, "run_demo", lambda config_path, _: used.append(load_settings(config_path)))

    CliRunner().invoke(main, ["demo"], catch_exceptions=False)

    assert [settings.notify for settings in used] == [()]


def test_no_airflow_starts_while_another_stack_holds_the_statsd_port(tmp_path):
    ports, config = free_ports(), tmp_path / "demo.yml"
    config.write_text(yaml.safe_dump({"listen": ports}))
    with socket.socket(type=socket.SOCK_DGRAM) as other_stack:
        other_stack.bind(("127.0.0.1", ports["statsd"]))

        result = CliRunner().invoke(main, ["demo", "--config", str(config), "--state-dir", str(tmp_path)])

    assert result.exit_code == 1
    assert f"port {ports['statsd']} is in use" in result.output
    assert f"The demo reads {config}" in result.output
    assert not list(tmp_path.rglob("airflow.cfg"))
