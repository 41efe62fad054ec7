"""/runs, a run's timeline and the report, from a bridge in this process."""

import asyncio
import html
import json
import re
from contextlib import closing
from types import SimpleNamespace

import pytest
from aiohttp import ClientSession, web
from click.testing import CliRunner

from airvane.__main__ import main
from airvane.clients.bridge import BridgeClient
from airvane.export.api import RunsApi
from airvane.export.summary import SummaryApi
from airvane.viewer.alert_log import AlertLog, LoggedAlert
from airvane.viewer.app import viewer_app
from airvane.viewer.report_page import report_routes
from airvane.viewer.run_pages import run_routes
from tests.support.core import SimulatedBridge
from tests.support.history import DAY, HOUR, NOW, run, task_try
from tests.support.http_server import port_of

# NOW is 08:00 UTC.
SETTINGS = """
deployments: {prod: {}}
dags:
  - {match: etl, team: Finance, deadline: 10m}
  - {match: nightly, team: Finance, deadline: "07:00 UTC"}
"""


@pytest.fixture
async def seen(tmp_path):
    with closing(SimulatedBridge(SETTINGS)) as bridge, closing(AlertLog(tmp_path)) as log:
        core, api = bridge.core, web.Application()
        api.add_routes(RunsApi(core.history, core.clock, core.tracker).routes())
        api.add_routes(SummaryApi(core.history, core.clock, core.tracker, core.detectors.deadlines).routes())
        async with port_of(api) as bridge_port, ClientSession() as session:
            client, app = BridgeClient(session, f"http://127.0.0.1:{bridge_port}"), viewer_app("", tmp_path, tmp_path)
            app.add_routes([*run_routes(client), *report_routes(client, log)])
            async with port_of(app) as port:
                urls = {"bridge": client.url, "viewer": f"http://127.0.0.1:{port}"}

                async def page(path, status=200, **query):
                    async with session.get(urls["viewer"] + path, params=query) as answer:
                        assert answer.status == status, await answer.text()
                        return await answer.text()

                async def command(*flags):
                    flags = [*(f"--{name}.url={url}" for name, url in urls.items()), *flags]
                    return (await asyncio.to_thread(CliRunner().invoke, main, ["report", *flags])).output

                yield SimpleNamespace(bridge=bridge, history=core.history, log=log, page=page, command=command)


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page)).split())


async def test_runs_are_chosen_by_team_state_and_time_and_a_repaired_one_is_not_failed(seen):
    for each in (
        run("broken", NOW - HOUR, "failed"),
        run("mended", NOW - 3 * HOUR, "failed"),
        run("mended", NOW - 2 * HOUR),
        run("theirs", NOW - HOUR, "failed", dag_id="other"),
    ):
        seen.history.add_run(each)
    seen.history.add_try(task_try("broken", NOW - HOUR, "failed", error="<b>Oops</b>"))

    async def listed(**query):
        return sorted(set(re.findall(r"run_id=(\w+)", await seen.page("/runs", **query))))

    assert await listed(team="", state="") == ["broken", "mended", "theirs"]
    assert await listed(team="finance", state="failed") == ["broken"]
    assert await listed(until="2027-01-15T06:30") == ["mended"]
    assert await listed(team="nobody") == []
    assert "&lt;b&gt;Oops" in await seen.page("/runs")
    assert "must be one of queued" in await seen.page("/runs", 400, state="broken")
    assert "has no run" in await seen.page("/run", 400, deployment="prod", dag_id="etl", run_id="x")


async def test_a_timeline_shows_each_phase_the_retry_and_the_critical_path(seen):
    start, run_id = NOW - 100, "manual/a+b c?"

    def tried(task_id, state="success", **offsets):
        times = {name: start + offset for name, offset in offsets.items() if name != "try_number"}
        return task_try(run_id, NOW, state, task_id=task_id, try_number=offsets.get("try_number", 1), **times)

    seen.history.add_run(run(run_id, NOW, duration=100.0))
    for each in (
        tried("wait", queued=0, started=10, deferred=20, resumed=40, ended=50),
        tried("aside", started=0, ended=5),
        tried("load", "retrying", started=50, ended=60),
        tried("load", started=80, ended=100, try_number=2),
    ):
        seen.history.add_try(each)

    page = await seen.page("/run", deployment="prod", dag_id="etl", run_id=run_id)

    assert re.findall(r'class="(\w+)" style="left:(\d+)\.00%;width:(\d+)', page) == [
        ("running", "0", "5"),
        *[("queued", "0", "10"), ("running", "10", "10"), ("deferred", "20", "20"), ("running", "40", "10")],
        *[("retrying", "50", "10"), ("running", "80", "20")],
    ]
    assert "aside 5s ◆ wait 50s ◆ load 50s, 2 tries" in words(page)
    assert "queued for 10s, running for 50s, deferred for 20s." in words(page)


async def test_mapped_tasks_are_folded_but_for_those_that_failed_or_ended_last(seen):
    seen.history.add_run(run("r", NOW, "failed"))
    for index in range(30):
        state = "failed" if index == 7 else "success"
        seen.history.add_try(task_try("r", NOW, state, map_index=index, started=NOW - 60, ended=NOW - 30 + index))
    ids = {"deployment": "prod", "dag_id": "etl", "run_id": "r"}

    folded, whole = [words(await seen.page("/run", **ids, task=task)) for task in ("", "load")]

    assert "30 instances, 1 failed" in folded
    assert [len(set(re.findall(r"load\[\d+\]", each))) for each in (folded, whole)] == [2, 30]


async def test_a_deadline_that_passed_with_no_run_at_all_counts_as_missed(seen):
    seen.bridge.send("ti.start,dag_id=nightly,task_id=load:1|c")
    seen.bridge.wait(2)
    seen.bridge.skip_days(2)

    assert "nightly 0 0 - 0% " in " ".join((await seen.command("--since=7d")).split())
    assert json.loads(await seen.command("--json"))["total"]["figures"]["deadlines"] == 2


async def test_each_day_s_deadline_is_judged_by_the_runs_of_that_day(seen):
    """Day 3 has no run, day 2 a late one, and day 1 one that was started ahead of its logical date."""
    deadline = NOW - HOUR
    for days, due, ended in [(5, -2, -1), (4, -20, -19), (2, -2, 1), (1, 3, -1), (0, -2, -1)]:
        due_at, ended_at = (deadline - days * DAY + hours * HOUR for hours in (due, ended))
        seen.history.add_run(run(str(days), ended_at, dag_id="nightly", due=due_at, run_type="manual"))

    figures = json.loads(await seen.command("--json"))["total"]["figures"]

    assert (figures["deadlines"], figures["on_time_rate"]) == (6, 4 / 6)


async def test_the_report_counts_runs_deadlines_pages_and_recoveries_against_the_period_before(seen):
    def scheduled(dag_id, due, took, state="success"):
        seen.history.add_run(
            run(str(due), due + took, state, dag_id=dag_id, duration=took, due=due, run_type="scheduled")
        )

    for days in (2.1, 2.2, 2.3):
        scheduled("etl", NOW - days * DAY, 60.0)
    for hours, took, state in [(1, 120.0, "success"), (2, 120.0, "success"), (3, 660.0, "success"), (4, 9.0, "failed")]:
        scheduled("etl", NOW - hours * HOUR, took, state)
    scheduled("nightly", NOW - DAY - 3 * HOUR, HOUR)
    scheduled("nightly", NOW - 3 * HOUR, 2.5 * HOUR)
    scheduled("other", NOW - HOUR, 5.0)
    seen.history.add_try(task_try("r", NOW - 9, "retrying", ended=NOW - 9))
    seen.history.add_try(task_try("r", NOW - 5, try_number=2, ended=NOW - 5))
    labels = {"alertname": "AirflowDagFailed", "deployment": "prod", "dag_id": "etl", "severity": "warning"}
    for sent in (labels, {"deployment": "prod"}):
        seen.log.count_page(NOW - HOUR, sent)
    seen.log.save(
        LoggedAlert(number, labels, {"recovered": recovered}, NOW - 2 * HOUR, NOW - 2 * HOUR + seconds)
        for number, (recovered, seconds) in enumerate([("true", 600), ("false", 5)])
    )

    seen.log.began = NOW - 3 * DAY
    assert "(100%) 10m 2 Finance" in words(await seen.page("/report", since="2d"))
    seen.log.began = NOW - 4 * DAY

    text = " ".join((await seen.command("--since=2d")).split())

    assert "Total 7 (3) 1 (0) 85.7% (100%) 50% (100%) 10m 2 (0)" in text
    assert "Finance 6 (3) 1 (0) 83.3% (100%) 50% (100%) 10m 1 (0)" in text
    assert "nightly 2 (0) 0 (0) 100% 50% - 0 (0)" in text
    assert "etl: load 1 1" in text
    assert "runs from before its installation (deployment prod)" in text
    assert "too low" not in await seen.page("/report", since="1d")
    assert "Mean duration etl 5m (1m)" in text
    assert text[text.index("Teams") :] in words(await seen.page("/report", since="2d"))
    alone = await seen.command("--since=2d", "--html")
    assert ("Finance" in alone, re.findall("href=|src=", alone)) == (True, [])
    assert json.loads(await seen.command("--json", "--team=finance"))["total"]["figures"]["succeeded"] == 8
    for since in ("7d", "20d"):
        assert "no runs of the period before" in words(await seen.command(f"--since={since}"))
    assert "holds only 35d" in await seen.command("--since=36d")
    assert "must be a duration" in await seen.command("--since=7")
