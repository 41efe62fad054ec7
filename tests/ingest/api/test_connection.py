"""Logins, TLS, health, and how the poller behaves when the API does not."""

import ssl
import subprocess
import sys
from pathlib import Path

import pytest
import trustme
from aiohttp import web

from airvane.ingest.api.client import Client, TimedOut
from airvane.settings import SettingsError, parse_settings
from tests.support.fake_api import FakeApi
from tests.support.fake_api_bridge import LOGIN
from tests.support.promtool import complaints

REFUSED = "airvane_api_refused_seconds"
FAILING = "airvane_api_failing_seconds"


def health(bridge):
    return {
        each.labels["component"]: each.value for each in bridge.scrape(fast=True).select("airflow_component_healthy")
    }


def api_errors(bridge):
    return [(labels["reason"], labels["detail"]) for labels in bridge.series(REFUSED)]


def failing(bridge):
    return [(labels["reason"], labels["detail"].split(" Meanwhile")[0]) for labels in bridge.series(FAILING)]


async def test_version_is_found_behind_a_path_prefix_and_links_use_the_public_address(connect, version):
    api, bridge = await connect(version, prefix="/team/airflow", login=f"{LOGIN}, public_url: 'https://air.example/x/'")
    api.dag("orders")
    api.fail("orders", "manual__2027-01-01T00:00:00+00:00")
    await bridge.run_for(2)
    info = {"deployment": "prod", "url": "https://air.example/x", "version": version}
    assert bridge.series("airflow_deployment_info") == [info]
    assert bridge.failing()["orders"]["log_url"].startswith("https://air.example/x/dags/orders/")
    assert "manual__2027-01-01T00%3A00%3A00%2B00%3A00" in bridge.failing()["orders"]["run_url"]
    assert complaints(bridge.scrape().text) == ""


async def test_with_no_login_there_is_health_and_nothing_else_is_asked(connect, version):
    api, bridge = await connect(version, login="")
    await bridge.run_for(20)
    assert health(bridge) == {"api": 1, "metadatabase": 1, "scheduler": 1}
    assert all(path.endswith(("/health", "/version")) for path in api.requests)
    assert not api_errors(bridge)


async def test_a_triggerer_is_unhealthy_only_once_it_has_been_healthy(connect):
    api, bridge = await connect()
    for status, shown in [("unhealthy", None), ("healthy", 1), ("unhealthy", 0)]:
        api.health["triggerer"] = status
        await bridge.run_for(6)
        assert health(bridge).get("triggerer") == shown


async def test_a_heartbeat_that_stands_still_is_a_dead_scheduler_whatever_the_status(connect):
    api, bridge = await connect(login="")
    api.heartbeat_stopped_at = api.clock()
    await bridge.run_for(25)
    assert health(bridge)["scheduler"] == 1
    await bridge.run_for(15)
    assert health(bridge)["scheduler"] == 0
    await bridge.start_again()
    await bridge.run_for(6)
    assert health(bridge)["scheduler"] == 0


async def test_a_dead_database_says_nothing_of_the_scheduler_and_stops_other_polls(connect):
    api, bridge = await connect()
    await bridge.run_for(2)
    api.health |= {"metadatabase": "unhealthy", "scheduler": "unhealthy"}
    await bridge.run_for(6)
    api.requests.clear()
    await bridge.run_for(30)
    assert health(bridge) == {"api": 1, "metadatabase": 0, "scheduler": 1}
    assert bridge.scrape().value("airflow_component_unhealthy_seconds") == pytest.approx(30, abs=5)
    assert set(api.requests) == {"/api/v2/monitor/health"}


@pytest.mark.parametrize(("hangs", "down"), [("/health", "metadatabase"), ("", "api")])
async def test_health_that_hangs_alone_is_a_database_that_hangs(connect, monkeypatch, hangs, down):
    _, bridge = await connect()
    await bridge.run_for(2)
    send = Client._send  # noqa: SLF001

    def send_or_hang(client, resource, method, path, *arguments, **options):
        if path.endswith(hangs):
            raise TimedOut
        return send(client, resource, method, path, *arguments, **options)

    monkeypatch.setattr(Client, "_send", send_or_hang)
    await bridge.run_for(6)
    assert [name for name, healthy in health(bridge).items() if not healthy] == [down]


async def test_an_outage_and_a_restart_resolve_nothing(connect, version):
    api, bridge = await connect(version)
    api.dag("orders", tags=["team:shop"])
    api.dag("late", schedule="@hourly", due_in=-10)
    api.fail("orders")
    api.import_errors.append(api.real["import_error"])
    await bridge.run_for(100)
    names = ["airflow_dag_run_overdue_seconds", "airflow_dag_import_error_info", "airflow_dags"]
    before = [bridge.failing(), *map(bridge.series, names)]
    assert all(before)
    api.interfere = lambda _request: web.Response(status=502)
    await bridge.run_for(70)
    await bridge.start_again(down_for=60)
    for _ in range(2):
        assert [bridge.failing(), *map(bridge.series, names)] == before
        assert health(bridge)["api"] == 0
        assert not api_errors(bridge)
        await bridge.run_for(10)
    api.interfere = lambda _request: None
    for _ in range(40):
        await bridge.run_for(1)
        assert [bridge.failing(), *map(bridge.series, names)] == before
    assert not bridge.series("airflow_component_unhealthy_seconds")


async def test_an_address_that_never_answered_is_a_mistake_and_no_outage(connect):
    api, bridge = await connect()
    await api.stop()
    await bridge.run_for(2)
    assert health(bridge) == {}
    assert api_errors(bridge)[0][0] == "unreachable"


async def test_a_wrong_password_is_named_is_no_outage_and_is_seldom_tried(connect, version, caplog):
    api, bridge = await connect(version, login="username: viewer, password: hunter2")
    await bridge.run_for(240)
    [(reason, detail)] = api_errors(bridge)
    assert reason == "login"
    assert detail.startswith("The password of viewer is wrong")
    assert health(bridge)["api"] == 1
    assert sum(count for path, count in api.requests.items() if not path.endswith(("health", "version"))) <= 10
    assert bridge.scrape().by("airvane_api_last_success_timestamp_seconds", "resource").keys() == {"health"}
    assert "hunter2" not in bridge.scrape().text + caplog.text
    assert caplog.text.count("Cannot read the API") == 1
    await bridge.start_again()
    bridge.wait(2)
    assert api_errors(bridge) == [(reason, detail)]


@pytest.mark.parametrize(("path", "refused"), [("/pools", True), ("/eventLogs", False)])
async def test_a_missing_permission_is_named_unless_it_is_optional(connect, version, path, refused):
    api, bridge = await connect(version)
    api.interfere = lambda request: web.json_response({}, status=403) if request.path.endswith(path) else None
    await bridge.run_for(70)
    expected = ("permission", "The login may not read pools. It needs a Viewer's permissions.")
    assert failing(bridge) == [expected] * refused
    assert not api_errors(bridge)


async def test_an_expired_token_renews_itself(connect):
    api, bridge = await connect()
    await bridge.run_for(2)
    api.tokens.clear()
    api.dag("orders")
    api.fail("orders")
    await bridge.run_for(7)
    assert "orders" in bridge.failing()
    assert api.requests["/auth/token"] == 2
    assert not api_errors(bridge)


async def test_a_token_that_is_refused_at_once_is_no_wrong_password(connect):
    api, bridge = await connect()
    api.interfere = lambda _request: api.tokens.clear()
    await bridge.run_for(2)
    [(reason, detail)] = api_errors(bridge)
    assert reason == "login"
    assert "jwt_secret" in detail


async def test_the_version_is_kept_while_it_is_not_given(connect, version):
    api, bridge = await connect(version, login="")
    await bridge.run_for(2)
    api.interfere = lambda request: web.Response(status=502) if request.path.endswith("version") else None
    await bridge.jump(600)
    assert bridge.series("airflow_deployment_info", version=version)


def test_a_bridge_with_no_url_loads_no_poller():
    program = (
        "import sys, tests.support.core as c; c.SimulatedBridge(); print('airvane.ingest.api.client' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=Path(__file__).parents[3]).strip() == b"False"


async def test_a_token_file_is_read_anew_and_sent_to_health_too(connect, version, tmp_path):
    file = tmp_path / "token"
    api, bridge = await connect(version, login=f"token_file: '{file}'")
    api.interfere = lambda request: (
        None if request.headers.get("Authorization", "")[7:] in api.tokens else web.Response(status=401)
    )
    for text, valid, reasons in [
        (None, "a", ["token_file"]),
        ("\ufeffa\r\n", "a", []),
        ("a", "b", ["login"]),
        ("Bearer b\n", "b", []),
        ("b\nc", "b", ["token_file"]),
    ]:
        api.tokens = {valid}
        if text:
            file.write_text(text, encoding="utf-8")
        await bridge.run_for(22)
        assert [reason for reason, _ in api_errors(bridge)] == reasons


@pytest.mark.parametrize("trusted", [True, False])
async def test_tls_is_verified_and_a_private_authority_can_be_named(connect, tmp_path, trusted):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    api, bridge = await connect(tls=tls, login=LOGIN + f", ca_file: '{tmp_path}/ca.pem'" * trusted)
    await bridge.run_for(2)
    assert [reason for reason, _ in api_errors(bridge)] == ([] if trusted else ["tls"])
    assert bool(api.requests) == trusted


@pytest.mark.parametrize("only_after_health", [True, False])
async def test_a_redirect_is_not_followed(connect, version, only_after_health):
    api, bridge = await connect(version)
    other = FakeApi(version, api.clock)
    await other.start()
    api.interfere = lambda request: (
        None
        if only_after_health and request.path.endswith("health")
        else web.Response(status=307, headers={"Location": f"{other.url}/login?secret=1"})
    )
    await bridge.run_for(2)
    await other.stop()
    [(reason, detail)] = api_errors(bridge)
    assert (reason, other.requests) == ("redirect", {})
    assert f"{other.url}/login," in detail


@pytest.mark.parametrize(
    "answer", [{"text": "<html>Sign in</html>"}, {"text": '{"ok": 1}'}, {"body": b'{"\xff'}, {"status": 404}]
)
async def test_another_server_is_not_taken_for_airflow(connect, answer):
    api, bridge = await connect()
    api.interfere = lambda _request: web.Response(**answer)
    await bridge.run_for(2)
    assert api_errors(bridge)[0][0] == "not_airflow"


async def test_retry_after_is_honoured_by_every_poll(connect):
    api, bridge = await connect()
    await bridge.run_for(2)
    api.interfere = lambda _request: web.Response(status=429, headers={"Retry-After": "90"})
    api.requests.clear()
    await bridge.run_for(85)
    assert api.requests.total() == 1
    assert health(bridge)["api"] == 1
    api.interfere = lambda _request: None
    await bridge.run_for(25)
    assert api.requests["/api/v2/dags"]


async def test_no_retry_after_hides_an_outage_or_lasting_blindness(connect):
    api, bridge = await connect()
    await bridge.run_for(2)
    maintenance = {"status": 503, "headers": {"Retry-After": "3600"}}
    api.interfere = lambda request: None if request.path.endswith("health") else web.Response(**maintenance)
    await bridge.run_for(320)
    assert api_errors(bridge) == [("response", "Reading runs keeps failing: Airflow asks for a pause.")]
    api.interfere = lambda _request: web.Response(**maintenance)
    await bridge.run_for(6)
    assert health(bridge)["api"] == 0


async def test_a_poll_that_keeps_failing_backs_off_and_is_reported(connect):
    api, bridge = await connect()
    api.interfere = lambda request: web.Response(status=500) if request.path.endswith("/pools") else None
    await bridge.run_for(200)
    assert api.requests["/api/v2/pools"] == 6  # Each of three polls also asks for a page with no rows.
    assert failing(bridge) == [("response", "Reading pools keeps failing: HTTP 500.")]


async def test_a_page_too_large_is_read_in_smaller_ones(connect):
    api, bridge = await connect(more="limits: {body_bytes: 40000}")
    for number in range(110):
        api.dag(f"d{number}")
    await bridge.run_for(2)
    assert bridge.scrape().total("airflow_dag_info") == 110


async def test_taking_the_url_away_leaves_each_dag_to_the_metrics(connect):
    api, bridge = await connect()
    api.dag("orders", is_paused=True)
    await bridge.run_for(2)
    await bridge.hang_up()
    bridge.reload("deployments: {prod: {}}")
    bridge.send("dagrun.duration.failed,dag_id=orders:1000|ms")
    assert "orders" in bridge.failing()
    assert health(bridge) == {}


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("url: 'http://a', username: u", "both `username` and `password`"),
        ("url: 'http://a', username: u, password: p, token_file: t", "not both"),
        ("username: u, password: p", "`url` is missing"),
        ("url: 'http://u:p@a'", "cannot hold a login"),
    ],
)
def test_half_a_login_is_refused(keys, problem):
    with pytest.raises(SettingsError, match=problem):
        parse_settings(f"deployments: {{prod: {{{keys}}}}}")


async def test_the_systems_authorities_are_trusted(connect, tmp_path, monkeypatch):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "system.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "system.pem"))
    api, bridge = await connect(tls=tls)
    await bridge.run_for(2)
    assert not api_errors(bridge)
    assert api.requests["/api/v2/dags"]
