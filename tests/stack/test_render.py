import configparser
import subprocess

import pytest
import yaml
from click.testing import CliRunner

from airvane.__main__ import main
from airvane.base.locations import SHIPPED
from airvane.stack.folders import Folder, write_folders
from airvane.stack.programs import locate

SLACK = 'notify:\n  - slack: {webhook_url: "https://hooks.example.com/very-secret"}\n'


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def render(tmp_path, settings_yaml="", *flags, folder="out"):
    (tmp_path / "airvane.yml").write_text(settings_yaml)
    return CliRunner().invoke(main, ["render", folder, *flags], catch_exceptions=False)


def contents(folder):
    return {path: path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_the_real_programs_accept_the_files_and_load_every_shipped_rule(tmp_path):
    render(tmp_path, SLACK)

    checked = subprocess.check_output(
        [locate("promtool"), "check", "config", "out/prometheus/prometheus.yml"], text=True
    )
    subprocess.check_call([locate("amtool"), "check-config", "out/alertmanager/alertmanager.yml"])

    assert f"{len(list((SHIPPED / 'alert_rules').glob('*.yml')))} rule files found" in checked


@pytest.mark.parametrize(
    ("listen", "bridge", "alertmanager"),
    [
        ("{}", "127.0.0.1:9102", "127.0.0.1:9093"),
        ("{host: 0.0.0.0, bridge: 7000}", "127.0.0.1:7000", "127.0.0.1:9093"),
        ("{host: '::'}", "[::1]:9102", "[::1]:9093"),
        ("{bridge_host: 192.0.2.7}", "192.0.2.7:9102", "127.0.0.1:9093"),
    ],
)
def test_prometheus_looks_for_the_others_where_they_listen(tmp_path, listen, bridge, alertmanager):
    render(tmp_path, f"listen: {listen}")

    config = yaml.safe_load((tmp_path / "out/prometheus/prometheus.yml").read_text())
    targets = {job["job_name"]: job["static_configs"][0]["targets"] for job in config["scrape_configs"]}
    assert targets["airvane"] == targets["airvane-bulk"] == [bridge]
    assert config["alerting"]["alertmanagers"][0]["static_configs"][0]["targets"] == [alertmanager]


def test_no_other_user_can_read_a_secret(tmp_path):
    render(tmp_path, SLACK)

    password = (tmp_path / "out/grafana/admin-password").read_text()
    secret = [path for path, text in contents(tmp_path / "out").items() if "very-secret" in text or password in text]
    assert {path.parent.name for path in secret} == {"alertmanager", "grafana"}
    assert {path.stat().st_mode & 0o777 for path in secret} == {0o600}


def test_a_copy_of_a_file_with_no_secret_can_be_read_by_the_user_of_your_own_stack(tmp_path):
    render(tmp_path, SLACK + "remote_write: [{url: 'https://example.com/push', token: very-secret}]")

    dropped_in = ("prometheus/scrape.yml", "prometheus/rules/*", "alertmanager/*.tmpl", "grafana/dashboards/*")
    for pattern in dropped_in:
        assert {path.stat().st_mode & 0o777 for path in (tmp_path / "out").glob(pattern)} == {0o644}, pattern
    secret = [path for path, text in contents(tmp_path / "out").items() if "very-secret" in text]
    assert {path.name: path.stat().st_mode & 0o777 for path in secret} == dict.fromkeys(
        ("prometheus.yml", "alertmanager.yml", "routes.yml"), 0o600
    )


def test_each_folder_gets_its_own_grafana_password_and_a_second_render_changes_nothing(tmp_path):
    render(tmp_path, SLACK)
    first = contents(tmp_path / "out")

    render(tmp_path, SLACK)
    render(tmp_path, SLACK, folder="other")

    assert contents(tmp_path / "out") == first
    assert (tmp_path / "other/grafana/admin-password").read_text() not in first.values()


def test_grafana_opens_on_the_overview_with_no_login_and_finds_the_dashboards(tmp_path):
    render(tmp_path, "links: {grafana: 'https://example.com/grafana'}", folder="a #1: b")

    folder = tmp_path / "a #1: b/grafana"
    ini = configparser.ConfigParser(interpolation=None)
    ini.read(folder / "grafana.ini")
    (provider,) = yaml.safe_load((folder / "provisioning/dashboards/airvane.yml").read_text())["providers"]
    assert dict(ini["auth.anonymous"]) == {"enabled": "true", "org_role": "Viewer"}
    assert ini["plugins"]["preinstall_disabled"] == "true"
    assert ini["server"]["root_url"].strip('"') == "https://example.com/grafana/"
    assert ini["dashboards"]["default_home_dashboard_path"].strip('"') == f"{folder}/dashboards/overview.json"
    assert provider["options"]["path"] == f"{folder}/dashboards"
    assert (folder / "dashboards/overview.json").read_text() == (SHIPPED / "dashboards/json/overview.json").read_text()


@pytest.mark.parametrize(
    ("settings_yaml", "domain"),
    [
        ("", "localhost"),
        ("links: {grafana: 'https://example.com:8443/g'}", "example.com"),
        ("listen: {host: '::1'}", "["),
    ],
)
def test_grafana_answers_only_by_the_name_in_its_links_and_checks_every_write(tmp_path, settings_yaml, domain):
    render(tmp_path, settings_yaml)

    ini = configparser.ConfigParser(interpolation=None)
    ini.read(tmp_path / "out/grafana/grafana.ini")
    assert (ini["server"]["domain"].strip('"'), ini["server"]["enforce_domain"]) == (domain, "true")
    assert ini["security"]["csrf_always_check"] == "true"


def test_a_file_of_the_users_is_never_replaced(tmp_path):
    theirs = tmp_path / "out/alertmanager/alertmanager.yml"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("years of routing")

    result = render(tmp_path)

    assert result.exit_code == 1
    assert "out/alertmanager/alertmanager.yml was not written by Airvane" in result.output
    assert contents(tmp_path / "out") == {theirs: "years of routing"}


def test_only_files_of_an_earlier_render_are_removed(tmp_path):
    write_folders(tmp_path, {"a": Folder({"old/secret": "1", "kept": "2"})})
    (tmp_path / "a/mine").write_text("3")

    write_folders(tmp_path, {"a": Folder({"kept": "4"})})

    assert {path.name: text for path, text in contents(tmp_path).items() if path.name[0] != "."} == {
        "kept": "4",
        "mine": "3",
    }


@pytest.mark.parametrize(
    ("listen", "problem"),
    [
        ("{viewer: 9090}", "viewer and prometheus both have port 9090"),
        ("{statsd: []}", "statsd needs at least one port"),
        ("{host: 'localhost:9102'}", "Give no port"),
        ("{host: 'http://example.com'}", "not an address or a host's name"),
        ("{host: 10.0.0}", "not an address or a host's name"),
    ],
)
def test_a_mistake_in_listen_is_named_and_nothing_is_written(tmp_path, listen, problem):
    result = render(tmp_path, f"listen: {listen}")

    assert result.exit_code == 1
    assert problem in result.output
    assert not (tmp_path / "out").exists()
