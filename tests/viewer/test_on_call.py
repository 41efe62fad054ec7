"""Incidents, silences and what follows them, against a real Alertmanager."""

import asyncio
import contextlib
import dataclasses
import html
import re
import socket
import time
from datetime import UTC, datetime, timedelta
from unittest import mock

import aiohttp
import bcrypt
import pytest
from aiohttp import web
from click.testing import CliRunner

from airvane.__main__ import main
from airvane.base.http_server import serving
from airvane.clients.alertmanager import Alertmanager, Silence, SilenceMatcher
from airvane.clients.bridge import BridgeClient
from airvane.clients.prometheus import Prometheus
from airvane.export.gate import Gate
from airvane.settings import parse_settings
from airvane.stack.paging import routing
from airvane.stack.paging.user_rules import USER_LABEL
from airvane.viewer import page_log
from airvane.viewer.alert_log import FILE_NAME, AlertLog
from airvane.viewer.app import viewer_app
from airvane.viewer.follow_up import follow_up
from airvane.viewer.on_call import on_call_routes
from airvane.viewer.watch import AlertWatch
from tests.stack.paging import servers
from tests.stack.paging.servers import dag_failed
from tests.support.newer_programs import RELEASES, program
from tests.support.ports import free_port
from tests.support.receivers import webhook_receiver

pytestmark = pytest.mark.slow

HASH = bcrypt.hashpw("pässword".encode(), bcrypt.gensalt(4)).decode()
FROM_ELSEWHERE = {"X-Forwarded-For": "192.0.2.9"}
# Past the time that Alertmanager needs to be refilled, and to drop a resolution.
LATER = 200


@dataclasses.dataclass
class Desk:
    alertmanager: servers.Alertmanager
    pagerduty: object
    client: aiohttp.ClientSession
    watch: AlertWatch

    async def text(self, path, **options):
        answer = await self.client.get(path, **options)
        return " ".join(html.unescape(re.sub("<[^>]+>", " ", await answer.text())).split())

    async def post(self, path, headers=None, **form):
        form = {"by": "alice", "reason": "The vendor is late", "for": "2h"} | form
        return await self.client.post(path, data=form, headers=headers, allow_redirects=False)

    async def step(self, later=LATER):
        await self.watch.refresh(time.time() + later)
        await follow_up(self.watch, time.time() + later)

    async def page(self, *alerts):
        expected = len(self.events()) + len(alerts)
        self.alertmanager.send(*alerts)
        await self.until(lambda: len(self.events()) == expected and all(a.pages for a in self.watch.open.values()))
        await self.until(lambda: all(self.watch.matching(alert["labels"]) for alert in alerts))

    async def recover(self, alert):
        self.alertmanager.send(alert, resolved=True)
        await asyncio.sleep(2.5)  # Alertmanager's flush
        await self.step()

    def events(self):
        return [(each["event_action"], each["payload"].get("component")) for each in self.pagerduty.pages]

    def open_in_pagerduty(self):
        latest = {each["dedup_key"]: each for each in self.pagerduty.pages}
        return sorted(each["payload"]["component"] for each in latest.values() if each["event_action"] == "trigger")

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(0.05)

    async def silences(self):
        return await (await self.watch.silencer()).silences()

    def command(self, *arguments):
        return CliRunner().invoke(main, ["silence", f"--alertmanager.url={self.alertmanager.url}", *arguments])


@contextlib.asynccontextmanager
async def on_call(folder, release="installed", access="{}", *, shared=False):
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setblocking(False)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with webhook_receiver() as pagerduty:
        settings = f"access: {access}\nnotify: [{{pagerduty: {{routing_key: k, url: '{pagerduty.url}'}}}}]"
        quick = dict.fromkeys(("critical", "warning"), "1s")
        with mock.patch.multiple(
            routing, _GROUP_INTERVAL="1s", _PAGE_LOG_INTERVAL="1s", _SURGE_WAITS=quick, _SURGE_INTERVALS=quick
        ):
            config = servers.write_alertmanager_files(folder, settings, f"{url}/pages")
        if shared:
            text = config.read_text().replace(routing.PAGE_LOG, "theirs")
            config.write_text(text.replace(f"{url}/pages", f"{url}/elsewhere"))
        flags = [f"--config.file={config}", f"--storage.path={folder}", "--cluster.listen-address="]
        with servers.Alertmanager(folder, [program("alertmanager", release), *flags]) as alertmanager:
            async with aiohttp.ClientSession() as session, aiohttp.ClientSession(url) as client:
                watch = AlertWatch(Alertmanager(session, alertmanager.url), AlertLog(folder))
                gate, nowhere = Gate(parse_settings(settings)), f"http://127.0.0.1:{free_port()}"
                app: web.Application = viewer_app(nowhere, folder, folder)
                app.add_routes(
                    on_call_routes(watch, gate, BridgeClient(session, nowhere), Prometheus(session, nowhere))
                )
                app.add_routes(page_log.routes(gate, watch.note_page))
                async with serving(app, [listener]):
                    yield Desk(alertmanager, pagerduty, client, watch)
                watch.log.close()


@pytest.fixture(params=RELEASES)
async def desk(request, tmp_path):
    async with on_call(tmp_path, request.param) as desk:
        yield desk


async def test_the_dashboards_get_a_series_for_each_instance_of_a_users_own_alert(desk):
    own = {"alertname": "DiskFull", "severity": "warning", USER_LABEL: "true"}
    desk.alertmanager.send(dag_failed(team="sales"), *({"labels": own | {"disk": disk}} for disk in "ab"))
    await desk.until(lambda: len(desk.watch.open) == 3)

    assert sorted(re.findall(r'other_labels="(.*?)"', await desk.text("/metrics"))) == ["", "disk=a", "disk=b"]


async def test_incidents_are_listed_by_severity_and_outlive_their_end_and_a_restart(desk, tmp_path):
    markup = dag_failed("<b>x</b>", {"error": "<script>1</script>", "log_url": "javascript:alert(1)"}, minutes_ago=9)
    own = {"labels": {"alertname": "DiskFull", "severity": "critical", "dag": "a b"}, "annotations": {}}
    desk.alertmanager.send({"labels": {"alertname": "AirvaneWatchdog", "severity": "none"}})
    await desk.page(markup, own)

    page = await (await desk.client.get("/incidents")).text()
    assert page.index("DiskFull") < page.index("&lt;script&gt;1")
    assert "DiskFull · dag a b" in page
    assert "I am on it" in await desk.text("/incidents/latest", params=own["labels"])
    assert not re.search("<b>x|<script>1|javascript:|Watchdog", page)

    await desk.recover(markup | {"annotations": markup["annotations"] | {"ended": "A run succeeded."}})
    text = await desk.text("/incidents/latest", params={"dag_id": "<b>x</b>"})
    assert "A page was routed to pagerduty." in text
    assert "It ended. A run succeeded." in text
    with contextlib.closing(AlertLog(tmp_path)) as log:
        assert [alert.labels["alertname"] for alert in AlertWatch(None, log).open.values()] == ["DiskFull"]
        assert [alert.why_ended for alert in log.ended({"dag_id": "<b>x</b>"}, 9)] == ["A run succeeded."]


async def test_a_restart_of_alertmanager_ends_nothing(desk):
    await desk.page(dag_failed())
    desk.alertmanager.stop()
    assert re.search("Alertmanager cannot be read.*DAG failed: orders", await desk.text("/incidents"))
    desk.alertmanager.start()

    await desk.step(later=0)

    assert len(desk.watch.open) == 1


async def test_an_acknowledgement_ends_with_its_alert_and_the_next_failure_pages(desk):
    await desk.page(alert := dag_failed())
    await desk.post("/acknowledge", labels="alertname=AirflowDagFailed&dag_id=orders")
    assert "Acknowledged by alice, until it ends: The vendor is late" in await desk.text("/incidents")

    await desk.recover(alert)
    await desk.until(lambda: not desk.open_in_pagerduty())
    assert await desk.silences() == []
    await desk.page(dag_failed())

    assert [action for action, _ in desk.events()] == ["trigger", "resolve", "trigger"]


async def test_an_acknowledgement_does_not_cover_a_failure_that_came_back_while_the_viewer_was_down(desk):
    await desk.page(alert := dag_failed() | {"startsAt": datetime.now(UTC).isoformat()})
    await desk.post("/acknowledge", labels="dag_id=orders")
    await desk.step()
    await asyncio.sleep(1.5)
    desk.alertmanager.send(alert, resolved=True)
    await asyncio.sleep(0.1)
    desk.alertmanager.send(alert | {"startsAt": datetime.now(UTC).isoformat()})

    for _ in range(2):
        await desk.step()

    assert await desk.silences() == []
    assert "came back" in await desk.text("/incidents")
    await desk.until(lambda: len(desk.events()) > 1)
    assert desk.events()[-1] == ("trigger", "orders")


async def test_a_team_is_silenced_in_any_case_and_a_pattern_is_refused(desk):
    await desk.page(alert := dag_failed(team="r&d (é.u.)"))
    assert "that very text" in await (await desk.post("/silences", dag="ord*")).text()

    await desk.post("/silences", team="R&D (É.U.)")

    assert "team='R&D (É.U.)'" in await desk.text("/silences")
    assert desk.watch.firing[frozenset(alert["labels"].items())].status.silenced_by
    assert "Open 1" in await desk.text("/incidents", params={"team": "R&D (É.U.)"})


async def test_an_acknowledgement_is_extended_under_the_same_id(desk):
    await desk.page(dag_failed())
    with mock.patch("airvane.stack.paging.silences.ACKNOWLEDGED_FOR", timedelta(minutes=5)):
        await desk.post("/acknowledge", labels="dag_id=orders")
    (before,) = await desk.silences()

    await desk.step()

    (after,) = await desk.silences()
    assert (after.id, after.ends_at - before.ends_at > timedelta(minutes=50)) == (before.id, True)


async def test_what_recovers_under_a_silence_is_resolved_and_the_rest_stays_silenced(desk):
    await desk.page(orders := dag_failed(team="shop"))
    await desk.post("/silences", team="shop")
    (made,) = await desk.silences()
    desk.alertmanager.send(dag_failed("stock", team="shop"))

    await desk.recover(orders)
    await desk.step(2 * LATER)
    await desk.until(lambda: not desk.open_in_pagerduty())
    await asyncio.sleep(14)
    await desk.step()

    assert desk.events() == [("trigger", "orders"), ("resolve", "orders")]
    assert [each.ends_at for each in await desk.silences()] == [made.ends_at]
    await desk.post("/end-silence", id=made.id)
    await desk.until(lambda: desk.open_in_pagerduty() == ["stock"])


async def test_the_silence_of_another_program_keeps_its_id_and_the_resolution_follows_its_end(desk):
    await desk.page(alert := dag_failed())
    now = datetime.now(UTC)
    theirs = Silence([SilenceMatcher("dag_id", "ord.*", is_regex=True)], "ci", "deploy", now, now + timedelta(hours=1))
    number = await desk.watch.alertmanager.put_silence(theirs)

    await desk.recover(alert)
    await desk.step(2 * LATER)
    assert ([each.id for each in await desk.silences()], desk.open_in_pagerduty()) == ([number], ["orders"])
    await desk.post("/end-silence", id=number)
    await desk.step()

    await desk.until(lambda: not desk.open_in_pagerduty())


async def test_what_still_fires_pages_once_when_its_silence_ends_and_every_page_is_resolved(desk):
    await desk.page(orders := dag_failed())
    await desk.post("/silences", deployment="prod")
    desk.alertmanager.send(stock := dag_failed("stock"))
    await desk.step()

    await desk.post("/end-silence", id=(await desk.silences())[0].id)
    for _ in range(3):
        await desk.step()
        await asyncio.sleep(1.5)

    assert desk.open_in_pagerduty() == ["orders", "orders", "stock"]
    assert "Its silence has ended, and it still fires." in str(desk.pagerduty.pages)
    assert "Open 2" in await desk.text("/incidents")
    for alert in (orders, stock):
        await desk.recover(alert)
    await desk.until(lambda: not desk.open_in_pagerduty())


async def test_a_failure_that_ends_and_returns_under_a_silence_pages_at_its_end(desk):
    await desk.page(alert := dag_failed())
    await desk.post("/silences", dag="orders")
    await desk.recover(alert)
    desk.alertmanager.send(dag_failed())
    await desk.step()

    await desk.post("/end-silence", id=(await desk.silences())[0].id)
    await desk.step()

    await desk.until(lambda: len(desk.events()) == 2)
    assert desk.events() == [("trigger", "orders")] * 2


async def test_an_acknowledged_surge_is_resolved_once_when_its_last_dag_recovers(desk):
    surge = [dag_failed(f"dag_{number}", surge="7") for number in range(300)]
    desk.alertmanager.send(*surge)
    await desk.until(lambda: len(desk.watch.open) == len(surge))
    assert "Acknowledge all 300" in await desk.text("/incidents/latest?alertname=AirflowDagFailed&surge=7")
    await desk.post("/acknowledge", labels="alertname=AirflowDagFailed&surge=7")
    await asyncio.sleep(1.5)
    paged = desk.events()

    desk.alertmanager.send(*surge[1:], resolved=True)
    await desk.recover(surge[1])
    await asyncio.sleep(1.5)
    assert desk.events() == paged
    await desk.recover(surge[0])

    await desk.until(lambda: desk.events() != paged)
    assert {action for action, _ in desk.events()[len(paged) :]} == {"resolve"}
    assert await desk.silences() == []


async def test_in_the_users_own_alertmanager_only_airvanes_alerts_are_shown_and_silenced(tmp_path):
    async with on_call(tmp_path, shared=True) as desk:
        desk.alertmanager.send(alert := dag_failed(), theirs := {"labels": {"alertname": "DiskFull"}})
        await desk.until(lambda: len(desk.events()) == 2)
        await desk.step()
        await desk.post("/silences", everything="on")

        assert "DiskFull" not in await desk.text("/incidents")
        assert [(await desk.silences())[0].covers(each["labels"]) for each in (alert, theirs)] == [True, False]
        await desk.recover(alert)
        await desk.step(2 * LATER)
        await desk.until(lambda: ("resolve", "orders") in desk.events())


async def test_the_command_makes_lists_and_ends_the_same_silences(desk):
    await desk.page(dag_failed())

    def run(line):
        return asyncio.to_thread(desk.command, *line.split())

    made = await run("dag=orders --for 2h --reason late --by bob")
    assert re.match(r"\w{8}  dag=orders: silenced by bob until .* UTC\n +late\n +It fits 1 alert now", made.output)
    assert "Silenced by bob until" in await desk.text("/incidents")
    assert 'covers="dag=orders",deployment="",reason="late",who="bob"' in await desk.text("/metrics")
    assert (
        "every alert: silenced by bob from 2999-01-01 21:00 UTC until 2999-01-01 22:30 UTC"
        in (await run("--all --start 2999-01-01T22:00+01:00 --for 90m --reason upgrade --by bob")).output
    )
    assert not (await desk.silences())[1].covers({"alertname": "AirvaneWatchdog"})
    assert (await run(f"--end {made.output[:8]}")).exit_code == 0
    assert "dag=orders" not in (await run("--list")).output
    for line, cause in {
        "tem=shop --for 2h --reason x": "team",
        "dag=a dag=b --for 2h --reason x": "two values",
        "dag=a* --for 2h --reason x": "that very text",
        "dag=a --for soon --reason x": "not a duration",
        "dag=a --for 9999d --reason x": "at most",
        "dag=a --for 1h --reason x --start 2001-01-01": "past",
        "dag=a --for 1h": "--reason",
        "--for 1h --reason x": "--all",
        f"--end {made.output[:8]}": "already ended",
    }.items():
        done = await run(line)
        assert (done.exit_code > 0, cause in done.output) == (True, True), done.output


async def test_who_may_act(tmp_path):
    access = f"{{users: {{carol: '{HASH}'}}, proxy: {{header: X-User, from: 127.0.0.1}}}}"
    async with on_call(tmp_path, access=access) as desk:
        wrong, right = (aiohttp.encode_basic_auth("carol", word, "utf-8") for word in ("password", "pässword"))
        refused = [
            FROM_ELSEWHERE,
            FROM_ELSEWHERE | {"Authorization": wrong},
            FROM_ELSEWHERE | {"Authorization": "Basic !"},
            {"Host": "airvane.example.com"},
            {"Origin": "http://example.com"},
            {"Sec-Fetch-Site": "cross-site"},
        ]
        assert [(await desk.post("/silences", each, dag="a")).status for each in refused] == [*[401] * 4, 403, 403]
        assert (await desk.client.post("/pages", headers=FROM_ELSEWHERE)).status == 401
        assert "Log in to silence" in await desk.text("/silences?dag=a&for=2h&by=x&reason=y", headers=FROM_ELSEWHERE)
        assert (await desk.client.get("/acknowledge")).status == 405
        assert (await desk.post("/silences")).status == 400
        assert await desk.silences() == []

        for headers in ({}, FROM_ELSEWHERE | {"Authorization": right}, FROM_ELSEWHERE | {"X-User": "dave"}):
            assert (await desk.post("/silences", headers, dag="a")).status == 303
        assert {each.created_by.split()[0] for each in await desk.silences()} == {"alice", "carol", "dave"}


def test_a_damaged_log_is_set_aside(tmp_path):
    (tmp_path / FILE_NAME).write_bytes(b"not a database" * 500)

    with contextlib.closing(AlertLog(tmp_path)) as log:
        assert log.ended({}, 1) == []
    assert (tmp_path / "incidents.damaged").exists()
