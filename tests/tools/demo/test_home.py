import configparser

import pytest

from airvane.stack.preset import PRESET_FILE
from airvane.tools.demo.home import AirflowHome
from airvane.tools.demo.installation import VERSIONS, DemoAirflow


def configured(folder, version="3.4.1", *overrides):
    home = AirflowHome(DemoAirflow(version, folder / "venv"), folder / "home", 8080)
    home.configure("127.0.0.1", 18125, *overrides)
    return home


def read(path):
    parser = configparser.ConfigParser()
    parser.read(path, encoding="utf-8")
    return parser


@pytest.mark.parametrize("version", VERSIONS)
def test_metrics_are_configured_by_the_preset_with_only_the_address_changed(tmp_path, version):
    written = read(configured(tmp_path, version).folder / "airflow.cfg")["metrics"]

    assert dict(written) == {**read(PRESET_FILE)["metrics"], "statsd_host": "127.0.0.1", "statsd_port": "18125"}


def test_the_users_own_airflow_settings_are_not_inherited(tmp_path, monkeypatch):
    theirs = ("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN", "AIRFLOW_CONFIG", "AIRFLOW_HOME", "PYTHONPATH", "OTEL_CONFIG_FILE")
    for name in theirs:
        monkeypatch.setenv(name, "production")

    home = configured(tmp_path)

    assert "production" not in home.environment.values()
    assert home.environment["AIRFLOW_HOME"] == str(home.folder)


def test_no_two_homes_share_a_secret_and_only_their_owner_can_read_them(tmp_path):
    homes = [configured(tmp_path / name) for name in "ab"]

    secrets = []
    for home in homes:
        written = read(home.folder / "airflow.cfg")
        keys = [written["core"]["fernet_key"], written["api"]["secret_key"], written["api_auth"]["jwt_secret"]]
        secrets += [*keys, *home.passwords.values()]
        assert home.folder.stat().st_mode & 0o077 == 0
    assert len(set(secrets)) == 10


def test_a_percent_sign_in_the_folder_stays_text(tmp_path):
    home = configured(tmp_path / "100% données")

    assert "100% données" in read(home.folder / "airflow.cfg")["database"]["sql_alchemy_conn"]
