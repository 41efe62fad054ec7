"""What Compose's `settings` service writes for the other containers."""

import pytest

from airvane.base.errors import UserError
from airvane.settings import load_settings, parse_settings
from airvane.stack import compose
from airvane.stack.compose import compose_folders, render_for_compose
from airvane.stack.folders import write_folders


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def as_the_bridge_reads(tmp_path, settings_yaml, **environ):
    (tmp_path / "airvane.yml").write_text(settings_yaml)
    write_folders(tmp_path / "volume", compose_folders(None, tmp_path / "volume", environ))
    return load_settings(tmp_path / "volume/airvane/airvane.yml")


@pytest.mark.parametrize("value", ["plain", "${NOT_AGAIN}", "$${x}", "null", "0123", "a: b #c\n'\"", "données"])
def test_under_compose_the_bridge_gets_the_same_settings_without_the_environment(tmp_path, monkeypatch, value):
    monkeypatch.setenv("VALUE", value)
    (tmp_path / "token").write_text("from a file\n")
    (tmp_path / "airvane.yml").write_text(
        'write_token: ${file:token}\ndags:\n  - &rule {match: "${VALUE}", team: no}\n  - {<<: *rule, team: "$${x}"}\n'
    )

    copy = compose_folders(None, tmp_path, {})["airvane"].files["airvane.yml"]

    (tmp_path / "token").unlink()
    settings = parse_settings(copy, environ={})
    assert [(rule.match, rule.team) for rule in settings.dags] == [(value, "no"), (value, "${x}")]
    assert settings.write_token.reveal() == "from a file"


def test_a_second_render_changes_no_login_and_so_reloads_nothing(tmp_path):
    first = compose_folders(None, tmp_path, {})
    write_folders(tmp_path, first)

    assert compose_folders(None, tmp_path, {}) == first
    assert compose_folders(None, tmp_path / "other", {})["login"] != first["login"]


def test_the_viewer_gets_the_links_and_no_secret_of_the_settings(tmp_path):
    (tmp_path / "airvane.yml").write_text("write_token: very-secret\nlinks: {viewer: 'https://ops.example.com'}")

    files = compose_folders(None, tmp_path, {"AIRVANE_ALERTMANAGER_PORT": "7093"})["viewer"].files

    links = parse_settings(files["airvane.yml"]).links
    assert (links.viewer, links.alertmanager) == ("https://ops.example.com", "http://localhost:7093")
    assert "very-secret" not in "".join(files.values())


def test_an_emptied_file_does_not_end_the_settings_in_force(tmp_path, monkeypatch):
    monkeypatch.setattr(compose, "_OWNERS", {})

    def up(text):
        (tmp_path / "airvane.yml").write_text(text)
        render_for_compose(None, tmp_path / "volume")

    def deployments():
        return list(load_settings(tmp_path / "volume/airvane/airvane.yml").deployments)

    for text in ("", "# nothing yet", "deployments: {prod: {}}"):
        up(text)
    with pytest.raises(UserError, match="holds no settings"):
        up("")
    assert deployments() == ["prod"]
    up("{}")
    assert deployments() == []


def test_under_compose_pages_link_to_the_published_addresses(tmp_path):
    folders = compose_folders(None, tmp_path, {"AIRVANE_HOST": "192.0.2.7", "AIRVANE_GRAFANA_PORT": "3300"})

    assert "http://192.0.2.7:3300/d/" in folders["prometheus"].files["rules/dags.yml"]


def test_under_compose_a_listen_that_would_be_ignored_is_refused_with_the_variables_to_set(tmp_path):
    (tmp_path / "airvane.yml").write_text("listen: {bridge_host: 0.0.0.0, statsd: 7125, viewer: 9103}")

    with pytest.raises(UserError, match=r"\.env:\nAIRVANE_BRIDGE_HOST=0\.0\.0\.0\nAIRVANE_STATSD_PORT=7125$"):
        compose_folders(None, tmp_path, {})
    folders = compose_folders(None, tmp_path, {"AIRVANE_BRIDGE_HOST": "0.0.0.0", "AIRVANE_STATSD_PORT": "7125"})

    assert (
        parse_settings(folders["airvane"].files["airvane.yml"]).listen.statsd[0] == load_settings(None).listen.statsd[0]
    )


def test_files_in_the_clone_are_copied_byte_for_byte_and_an_absolute_path_is_left_to_be_mounted(tmp_path):
    (tmp_path / "ca.pem").write_text("a certificate")
    (tmp_path / "owners.csv").write_bytes("dag_id,équipe\r\n".encode("cp1252"))

    settings = as_the_bridge_reads(
        tmp_path,
        """
        deployments:
          prod: {url: "https://airflow.example.com", ca_file: ca.pem, token_file: /run/secrets/token}
        events:
          lookup: owners.csv
          destinations: [{json_lines: {path: events.jsonl}}]
        """,
    )

    prod, folder = settings.deployments["prod"], tmp_path / "volume/airvane"
    assert (prod.ca_file.parent, prod.ca_file.read_text()) == (folder, "a certificate")
    assert (settings.events.lookup.parent, settings.events.lookup.suffix) == (folder, ".csv")
    assert settings.events.lookup.read_bytes() == (tmp_path / "owners.csv").read_bytes()
    assert str(prod.token_file) == "/run/secrets/token"
    assert str(settings.events.destinations[0].json_lines.path) == "/var/lib/airvane/events.jsonl"


@pytest.mark.parametrize(
    ("settings_yaml", "environ", "trusted"),
    [
        ("", {}, ("10.213.125.0/24",)),
        ("# nothing yet\n---\n", {"AIRVANE_SUBNET": "10.9.8"}, ("10.9.8.0/24",)),
        ("events:", {"AIRVANE_BRIDGE_HOST": "0.0.0.0"}, ("10.213.125.128/25",)),
        ("", {"AIRVANE_HOST": "192.0.2.7"}, ("10.213.125.128/25",)),
        ("events: {trusted_networks: 192.0.2.0/24}", {}, ("192.0.2.0/24", "10.213.125.0/24")),
    ],
)
def test_the_published_port_takes_events_with_no_token_only_while_it_is_on_loopback(
    tmp_path, settings_yaml, environ, trusted
):
    assert as_the_bridge_reads(tmp_path, settings_yaml, **environ).events.trusted_networks == trusted


@pytest.mark.parametrize(
    ("settings_yaml", "key"),
    [
        ("deployments: {prod: {url: 'http://localhost:8080'}}", "deployments.prod.url"),
        ("notify: [{webhook: {url: 'http://me:secret@127.0.0.1/secret'}}]", "notify.webhook.url"),
        ("notify: [{email: {to: a@example.com, from: b@example.com, smtp: 'localhost:25'}}]", "notify.email.smtp"),
        ("remote_write: [{url: 'http://[::1]:8428/api/v1/write'}]", "remote_write.url"),
        ("events: {destinations: [{kafka: {brokers: 'localhost:9092'}}]}", "events.destinations.kafka.brokers"),
    ],
)
def test_an_address_that_would_lead_to_the_container_itself_is_refused(tmp_path, settings_yaml, key):
    with pytest.raises(UserError, match=rf"^{key}: .* host\.docker\.internal") as raised:
        as_the_bridge_reads(tmp_path, settings_yaml)

    assert "secret" not in raised.value.message


def test_an_address_that_people_open_may_be_localhost(tmp_path):
    settings = as_the_bridge_reads(
        tmp_path,
        """
        deployments: {localhost: {url: "http://localhost.example.com", public_url: "http://localhost:8080"}}
        links: {grafana: "http://localhost:3001"}
        dags: [{match: localhost, team: localhost}]
        """,
    )

    assert settings.deployments["localhost"].public_url == "http://localhost:8080"


def test_a_token_file_is_never_copied_since_the_copy_would_expire(tmp_path):
    (tmp_path / "token").write_text("fresh for an hour")

    with pytest.raises(UserError, match=r"^deployments\.prod\.token_file: .* Mount its folder"):
        as_the_bridge_reads(tmp_path, "deployments: {prod: {url: 'https://airflow.example.com', token_file: token}}")
