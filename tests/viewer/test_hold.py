"""What a real Alertmanager holds while a real Prometheus is away."""

import asyncio
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

import aiohttp
import pytest
import requests

from airvane.clients.alertmanager import Alertmanager
from airvane.clients.prometheus import Prometheus
from airvane.settings import parse_settings
from airvane.viewer.hold import Hold
from tests.stack.paging.servers import dag_failed, running_alertmanager
from tests.support.metrics_page import metrics_page
from tests.support.newer_programs import RELEASES
from tests.support.ports import free_port
from tests.support.prometheus import running_prometheus
from tests.support.waiting import until

WATCHDOG = {"labels": {"alertname": "AirvaneWatchdog", "severity": "none"}}
HOLDING = {
    "AirflowDagFailed": "suppressed",
    "AirvaneHoldingAlerts": "active",
    "AirvanePrometheusFailing": "active",
    "AirvaneWatchdog": "suppressed",
}


@pytest.fixture
def release():
    return "installed"


@pytest.fixture
def alertmanager(tmp_path, release):
    with running_alertmanager(tmp_path, "", release) as alertmanager:
        ending = {"endsAt": (datetime.now(UTC) + timedelta(seconds=110)).isoformat()}
        post(alertmanager, dag_failed() | ending, WATCHDOG | ending)
        yield alertmanager


@pytest.fixture
def port():
    """Prometheus's. Nothing listens there until a test starts one."""
    return free_port()


@pytest.fixture
async def new_hold(alertmanager, port):
    async with aiohttp.ClientSession() as session:
        settings = parse_settings("links: {viewer: 'https://airvane.example.com'}")
        prometheus = Prometheus(session, f"http://127.0.0.1:{port}")
        yield lambda: Hold(prometheus, Alertmanager(session, alertmanager.url), settings)


@pytest.fixture
def hold(new_hold):
    return new_hold()


@contextmanager
def storing_prometheus(tmp_path, port):
    job = {"job_name": "own", "scrape_interval": "1s", "static_configs": [{"targets": [f"127.0.0.1:{port}"]}]}
    with running_prometheus(tmp_path / "prometheus", config={"scrape_configs": [job]}, port=port) as prometheus:
        until(lambda: prometheus.query("up"), "a sample")
        yield


def post(alertmanager, *body):
    requests.post(f"{alertmanager.url}/api/v2/alerts", json=body, timeout=30).raise_for_status()


def alerts(alertmanager):
    listed = requests.get(f"{alertmanager.url}/api/v2/alerts", timeout=30).json()
    return {alert["labels"]["alertname"]: alert for alert in listed}


def states(alertmanager):
    return {name: alert["status"]["state"] for name, alert in alerts(alertmanager).items()}


async def check_at(hold, *moments):
    for moment in moments:
        await hold.check(moment)


async def test_a_restart_of_prometheus_pages_nobody(hold, alertmanager):
    await check_at(hold, 0, 80)

    assert states(alertmanager) == {"AirflowDagFailed": "active", "AirvaneWatchdog": "active"}


async def test_a_dead_prometheus_pages_and_what_it_resolves_comes_back(hold, alertmanager):
    await check_at(hold, 0, 90)
    (page,) = until(lambda: alertmanager.page_log.alerts("AirvanePrometheusFailing"), "the page")
    assert page["labels"]["severity"] == "critical"
    assert page["annotations"]["runbook_url"] == "https://airvane.example.com/runbooks/AirvanePrometheusFailing"
    assert "{{" not in "".join(page["annotations"].values())

    alertmanager.send(dag_failed(), resolved=True)
    await check_at(hold, 100)

    until(lambda: states(alertmanager) == HOLDING, "the alerts to be held")
    assert alerts(alertmanager)["AirflowDagFailed"]["annotations"] == dag_failed()["annotations"]


async def test_once_prometheus_is_back_its_page_ends_and_then_the_rest_are_let_go(hold, alertmanager, port, tmp_path):
    await check_at(hold, 0, 90)
    with storing_prometheus(tmp_path, port):
        await check_at(hold, 100, 120)
        assert states(alertmanager).items() == HOLDING.items() - {("AirvanePrometheusFailing", "active")}

        await check_at(hold, 130)
        released = {"AirflowDagFailed": "active", "AirvaneWatchdog": "active"}
        until(lambda: states(alertmanager) == released, "the alerts to be let go")
        ends_at = alerts(alertmanager)["AirflowDagFailed"]["endsAt"]
        unheld = datetime.fromisoformat(alerts(alertmanager)["AirvaneWatchdog"]["endsAt"])
        assert unheld < datetime.fromisoformat(ends_at) < datetime.now(UTC) + timedelta(minutes=2)

        await check_at(hold, 140)
        assert alerts(alertmanager)["AirflowDagFailed"]["endsAt"] == ends_at


@pytest.mark.parametrize("is_back", [False, True])
async def test_a_new_viewer_goes_on_holding_at_once(new_hold, alertmanager, port, tmp_path, is_back):
    await check_at(new_hold(), 0, 90)
    before = alerts(alertmanager)
    with ExitStack() as stack:
        if is_back:
            stack.enter_context(storing_prometheus(tmp_path, port))

        await check_at(hold := new_hold(), 1000)

        after = alerts(alertmanager)
        for name in {"AirflowDagFailed", "AirvaneHoldingAlerts"} if is_back else HOLDING.keys() - {"AirvaneWatchdog"}:
            assert after[name]["endsAt"] > before[name]["endsAt"]
            assert after[name]["startsAt"] == before[name]["startsAt"]
        await check_at(hold, 1030)
        assert ("AirvaneHoldingAlerts" in alerts(alertmanager)) != is_back


async def test_a_new_viewer_does_not_wait_while_an_alert_runs_out(hold, alertmanager):
    ends_at = datetime.now(UTC) + timedelta(seconds=50)
    post(alertmanager, {"labels": {"alertname": "AirflowSchedulerDown"}, "endsAt": ends_at.isoformat()})

    await check_at(hold, 0)

    assert datetime.fromisoformat(alerts(alertmanager)["AirflowSchedulerDown"]["endsAt"]) > ends_at


def from_prometheus(name, minutes=4):
    ends_at = datetime.now(UTC) + timedelta(minutes=minutes)
    times = {"startsAt": "2020-01-01T00:00:00Z", "endsAt": ends_at.isoformat()}
    return {"labels": {"alertname": name}, "generatorURL": "http://prometheus/graph?g0.expr=up"} | times


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
async def test_an_alert_outlasts_an_hour_until_prometheus_resolves_or_forgets_it(hold, alertmanager, port, tmp_path):
    def extended():
        later = datetime.now(UTC) + timedelta(hours=1)
        return {name for name, each in alerts(alertmanager).items() if datetime.fromisoformat(each["endsAt"]) > later}

    names = ("Resolved", "Forgotten", "AirvaneWatchdog")
    raised = [f'ALERTS{{alertname="{name}",alertstate="firing"}} 1' for name in names]
    with metrics_page([]) as page:
        page.lines = raised
        job = {"job_name": "own", "scrape_interval": "1s", "static_configs": [{"targets": [page.address]}]}
        job["metric_relabel_configs"] = [{"action": "labeldrop", "regex": "job|instance"}]
        with running_prometheus(tmp_path / "prometheus", config={"scrape_configs": [job]}, port=port) as prometheus:
            until(lambda: prometheus.query("ALERTS"), "a sample")
            post(alertmanager, *map(from_prometheus, (*names, "AnotherPrometheus")))
            await check_at(hold, 0)
            post(alertmanager, from_prometheus("Forgotten"), from_prometheus("Resolved", minutes=0))
            assert extended() == {"Forgotten"}
            assert "Resolved" not in alerts(alertmanager)

            page.lines = []
            until(lambda: not prometheus.query("ALERTS"), "Prometheus to forget")
            await check_at(hold, 10, 100)
            assert extended() == {"Forgotten"}, "while the bridge is down"

            page.lines = ["airvane_threshold 1"]
            until(lambda: prometheus.query("airvane_threshold"), "the bridge")
            await check_at(hold, 110, 160)
            assert extended() == {"Forgotten"}
            await check_at(hold, 170)
            assert alerts(alertmanager).keys() == {"AirflowDagFailed", "AirvaneWatchdog", "AnotherPrometheus"}


async def test_a_machine_that_wakes_holds_its_alerts_and_pages_only_if_prometheus_stays_away(hold, alertmanager):
    await hold.wake(0)
    await check_at(hold, 1, 80)
    until(lambda: states(alertmanager).items() == HOLDING.items() - {("AirvanePrometheusFailing", "active")}, "a hold")

    await check_at(hold, 91)
    assert states(alertmanager) == HOLDING


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
async def test_what_prometheus_resolves_as_the_machine_wakes_and_then_raises_again_sends_nothing(
    hold, alertmanager, port, tmp_path
):
    def sent():
        return [page["status"] for page in alertmanager.page_log.pages if page["commonLabels"].get("dag_id") == "late"]

    alertmanager.send(dag_failed("late"))
    until(sent, "the page")
    with storing_prometheus(tmp_path, port):
        await hold.wake(0)
        alertmanager.send(dag_failed("late"), resolved=True)
        await asyncio.sleep(12)  # Past the page log's interval.
        alertmanager.send(dag_failed("late"))
        await check_at(hold, 20, 50)
    await asyncio.sleep(15)
    assert sent() == ["firing"]

    alertmanager.send(dag_failed("late"), resolved=True)
    until(lambda: sent() == ["firing", "resolved"], "the real end")
