"""airvane.yml means the same however it is typed or saved, or the error names the cause."""

import re

import pytest

from airvane.settings import Settings, SettingsError, load_settings, parse_settings

TYPICAL = """\
deployments:
  prod: {url: "https://airflow.example.com/", username: airvane, password: hush}
thresholds:
  queued_for: 90s  # a comment
dags:
  - match: "données_*"
    team: finance
"""


@pytest.mark.parametrize(
    "saved",
    [
        TYPICAL.replace("\n", "\r\n").encode(),
        TYPICAL.encode("utf-8-sig"),
        TYPICAL.encode("utf-16"),
        f"---\n{TYPICAL}...\n".encode(),
        TYPICAL.rstrip().encode(),
        TYPICAL.replace("\n", "  \n\n").encode(),
        TYPICAL.replace("  - match", "    match").encode(),
        TYPICAL.replace("90s", "'1m 30s'").encode(),
        f"{TYPICAL}notify:\nlinks:\n".encode(),
    ],
)
def test_the_same_file_saved_another_way(saved):
    assert parse_settings(saved) == parse_settings(TYPICAL) != Settings()


@pytest.mark.parametrize("text", ["", "\n", "# nothing yet\n", "---\n"])
def test_an_empty_file_is_the_defaults(text):
    assert parse_settings(text) == Settings()


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        ("10m", 600),
        ("90s", 90),
        ("1h30m", 5400),
        ("1.5h", 5400),
        ("2 days", 172800),
        ("1 H 5 Min", 3900),
        ("1w", 604800),
    ],
)
def test_durations(typed, seconds):
    assert parse_settings(f"thresholds: {{queued_for: {typed}}}").thresholds.queued_for == seconds


@pytest.mark.parametrize("text", ["no", "0123", "1e3", "12:30", "2027-01-02", "1.10"])
def test_text_is_never_taken_for_what_it_looks_like(text):
    assert parse_settings(f"dags:\n  - match: x\n    team: {text}").dags[0].team == text


def test_references_and_paths_start_at_the_files_folder(tmp_path):
    (tmp_path / "token").write_bytes("hush\r\n".encode("utf-8-sig"))
    text = """
        write_token: ${file:token}
        deployments: {a: {url: "http://${HOST}:8080", ca_file: certs/ca.pem}}
        dags: {match: "$${HOST}"}
    """

    settings = parse_settings(text, tmp_path / "airvane.yml", {"HOST": "airflow"})

    assert settings.write_token.reveal() == "hush"
    assert settings.deployments["a"].url == "http://airflow:8080"
    assert settings.deployments["a"].ca_file == tmp_path / "certs/ca.pem"
    assert settings.dags[0].match == "${HOST}"
    assert "hush" not in repr(settings)


def test_anchors_and_merges():
    settings = parse_settings("dags:\n- &first {match: a, team: t, impact: high}\n- {<<: *first, match: b}")

    assert [(rule.match, rule.team) for rule in settings.dags] == [("a", "t"), ("b", "t")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ntresholds: {}", "line 2: unknown key 'tresholds'. Did you mean 'thresholds'?"),
        ("thresholds: {queued-for: 1m}", "thresholds: unknown key 'queued-for'. Did you mean 'queued_for'?"),
        ("thresholds: {queued_for: 300}", "thresholds.queued_for: '300' is not a duration"),
        ("thresholds: {queued_for: 0s}", "no time at all"),
        ("thresholds: {queued_for: -5m}", "is not a duration"),
        ("thresholds: {queued_for: '1,5h'}", "is not a duration"),
        ("thresholds: {slow_run_factor: nan}", "thresholds.slow_run_factor: 'nan' is not valid"),
        ("thresholds:\n  queued_for:5m", "with a space after each colon"),
        ("thresholds:\n\tqueued_for: 5m", "line 2: not valid YAML"),
        ("dags: [{match: a, impact: urgent}]", "dags[0].impact: unknown value 'urgent'"),
        ("dags: [{team: a}]", "dags[0]: 'match' is missing"),
        ("dags: [{match: [a, b]}]", "expected one value"),
        ("dags: [{match: a}]\ndags: [{match: b}]", "line 2: 'dags' is given twice"),
        ("dags:\n- match: *_daily", "put it in quotes"),
        ("dags:\n- match: “finance_*”", "typographic quotes"),
        ("dags:\n- match: a\n  team: “finance”", "typographic quotes"),
        ("deployments: {prod: {}}\ndags: {match: a, deployment: prd}", "deployment 'prd'. Did you mean 'prod'?"),
        ("notify: {webhook: {url: 'http://a'}, only: {deployment: prod}}", "`notify` names an unknown deployment"),
        ("limits: {series: 2.5M}", "limits.series: '2.5M' is not valid: expected a whole number"),
        ("write_token: ${UNSET}", "the environment variable UNSET is not set"),
        ("write_token: ${file:missing}", "cannot read missing: No such file"),
        ("deployments: {a: {password: ${X}}}", 'put "${NAME}" in quotes'),
        ("dags: &self [*self]", "expected `key: value` pairs"),
        ("limits: {}\n---\nlimits: {}", "expected a single document"),
        ("dags: {match: é}".encode("latin-1"), "save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        parse_settings(text, environ={})


@pytest.mark.parametrize(
    "text",
    [
        "write_token: 'hush",
        "write_token: hush: more",
        "write_token: *hush",
        "deployments: {a: {url: 'https://me:hush@airflow'}}",
        "deployments: {a: {password:hush}}",
    ],
)
def test_an_error_never_shows_a_secret(text):
    with pytest.raises(SettingsError) as raised:
        parse_settings(text)

    assert "hush" not in raised.value.message


def test_the_file_is_optional_unless_it_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_settings(None) == Settings()

    with pytest.raises(SettingsError, match=r"cannot read .*other\.yml: No such file"):
        load_settings(tmp_path / "other.yml")

    (tmp_path / "airvane.yaml").write_text("limits: {series: 7}")
    with pytest.raises(SettingsError, match=r"rename airvane\.yaml to airvane\.yml"):
        load_settings(None)

    (tmp_path / "airvane.yaml").rename("airvane.yml")
    assert load_settings(None).limits.series == 7


@pytest.mark.parametrize(
    ("section", "alternative"),
    [
        ("deployments: {prod: {url: 'http://h', LOGIN}}", "token_file"),
        ("events: {destinations: [opensearch: {url: 'http://h', LOGIN}]}", "api_key"),
        ("notify: [email: {to: a@h, from: b@h, smtp: 'h:25', LOGIN}]", None),
        ("remote_write: [{url: 'http://h/push', LOGIN}]", "token"),
    ],
)
def test_every_section_takes_one_whole_login(section, alternative):
    parse_settings(section.replace("LOGIN", "username: me, password: hush"))
    for half in ("username: me", "password: hush"):
        with pytest.raises(SettingsError, match="give both `username` and `password`, or neither"):
            parse_settings(section.replace("LOGIN", half))
    if alternative:
        with pytest.raises(SettingsError, match=f"or `{alternative}`, and not both"):
            parse_settings(section.replace("LOGIN", f"username: me, password: hush, {alternative}: x"))
