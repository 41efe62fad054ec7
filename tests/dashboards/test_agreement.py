"""Rules, dashboards and `status` say the same of each situation.

Each situation is played into a bridge on a simulated clock, and becomes one deployment of a real Prometheus.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import click
import msgspec
import pytest
import requests
from aiohttp import web

from airvane.base.locations import SHIPPED
from airvane.clients.prometheus import RuleAlert
from airvane.tools.status.facts import Facts
from airvane.tools.status.text import text_of
from airvane.tools.status.triage import report_of
from tests.detectors.airflow import BEAT, run_end, slots
from tests.support.core import START
from tests.support.fake_api_bridge import polled_bridge
from tests.support.metrics_page import metrics_page
from tests.support.prometheus import running_prometheus
from tests.support.waiting import until
from tests.tools.status.test_status import facts_of
from tests.viewer.serving import running_viewer

TRIGGERER, PROCESSOR = "triggerer_heartbeat:1|c", "dag_processor_heartbeat:1|c"
ALL = (BEAT, TRIGGERER, PROCESSOR)
TILES = ("Scheduler", "DAG processor", "Triggerer", "API server", "Database")


def outage(seconds, lines=ALL, *unhealthy, api_down=False):
    async def play(api, bridge):
        api.health |= dict.fromkeys(unhealthy, "unhealthy")
        if api_down:
            api.interfere = lambda _: web.Response(status=503)
        for _ in range(seconds // 5):
            bridge.send(*lines)
            await bridge.run_for(5)

    return play


def running_for(seconds, *, usual):
    async def play(api, bridge):
        bridge.send(*[f"dagrun.duration.success,dag_id=orders:{usual * 1000}|ms"] * 5)
        api.run("orders", "now", "running", ago=seconds - 20)
        await outage(20)(api, bridge)

    return play


def took(seconds, *, usual):
    async def play(_, bridge):
        for duration in [usual] * 5 + [seconds]:
            bridge.send(f"dagrun.duration.success,dag_id=orders:{duration * 1000}|ms")
            bridge.wait(1)

    return play


def ended(*states, apart):
    async def play(_, bridge):
        bridge.reload("deployments: {prod: {}}")
        for state in states:
            bridge.send(run_end(state))
            bridge.wait(apart)
        bridge.wait(2)

    return play


async def marked_successful(api, bridge):
    api.fail("orders", ago=1)
    bridge.send(run_end("failed"))
    await outage(20)(api, bridge)
    assert "orders" in bridge.failing()
    api.mark_run("orders", "r1", "success")
    for _ in range(3):
        await outage(35)(api, bridge)
        bridge.scrape(fast=True)  # An incident stays until scrapes have shown its end.
    await outage(5)(api, bridge)


def failures(*, apart):
    async def play(api, bridge):
        for number in range(10):
            api.dag(f"d{number}")
            api.fail(f"d{number}", ago=number * apart, changed=0)
        await outage(10)(api, bridge)

    return play


def overdue(seconds):
    async def play(api, bridge):
        api.dag("orders", schedule="@daily", due_in=0)
        await outage(70)(api, bridge)  # The age counts from when the bridge first reads the list of DAGs.
        await bridge.jump(seconds - 100)
        await outage(10)(api, bridge)

    return play


class Situation(NamedTuple):
    play: Callable
    alerts: set
    overview: str
    status: str
    tiles: dict = {}  # noqa: RUF012 - it is never changed
    """Those that do not say "Up"."""
    late: str | None = None
    last_run: str | None = None


WELL = set(), "Yes", "all is well"
WARNED = "Running, but"
NOT_READ = "API cannot be read"
SITUATIONS = {
    "well": Situation(outage(10), *WELL),
    "scheduler-restarting": Situation(
        outage(45, ALL[1:], "scheduler"),
        set(),
        "Perhaps not",
        "The scheduler has not responded",
        {"Scheduler": "Not responding"},
    ),
    "scheduler-down": Situation(
        outage(65, ALL[1:], "scheduler"),
        {"AirflowSchedulerDown"},
        "No: the scheduler is down",
        "The scheduler has been down",
        {"Scheduler": "Down"},
    ),
    "heartbeats-despite-health": Situation(outage(70, ALL, "scheduler"), *WELL),
    "metrics-lost": Situation(outage(190, ()), {"AirvaneNoTelemetry"}, "No: a critical", "No metrics have come"),
    "database-down": Situation(
        outage(70, ALL, "metadatabase"),
        {"AirflowDatabaseDown"},
        "No: the database is down",
        "The database has been down",
        {"Database": "Down"},
    ),
    "api-restarting": Situation(
        outage(60, api_down=True),
        set(),
        "Perhaps not",
        "The API server has not responded",
        {"API server": "Not responding", "Database": NOT_READ},
    ),
    "all-dead": Situation(
        outage(140, (), api_down=True),
        {"AirflowSchedulerDown", "AirflowApiDown"},
        "No: the API server is down",
        "The scheduler has been down",
        dict(zip(TILES, ("Down", None, None, "Down", NOT_READ), strict=True)),
    ),
    "processor-down": Situation(
        outage(185, ALL[:2], "dag_processor"),
        {"AirflowDagProcessorDown"},
        "No: the DAG processor is down",
        "The DAG processor has been down",
        {"DAG processor": "Down"},
    ),
    "triggerer-not-needed": Situation(outage(125, (BEAT, PROCESSOR), "triggerer"), *WELL, {"Triggerer": "Down"}),
    "triggerer-down": Situation(
        outage(125, (BEAT, PROCESSOR, *slots(deferred=1)), "triggerer"),
        {"AirflowTriggererDown"},
        "No: the triggerer is down",
        "The triggerer has been down",
        {"Triggerer": "Down"},
    ),
    "slow-now": Situation(
        running_for(1500, usual=600), {"AirflowDagRunSlow"}, WARNED, "a run has taken", late="still running"
    ),
    "was-slow": Situation(
        took(1500, usual=600), {"AirflowDagRunSlow"}, WARNED, "took 15m longer", late="last run was slow"
    ),
    "four-times-a-second": Situation(took(4, usual=1), *WELL),
    "96-minutes-for-60": Situation(running_for(5760, usual=3600), *WELL),
    "run-missing": Situation(overdue(400), {"AirflowDagRunMissing"}, WARNED, "run is missing", late="run not created"),
    "run-a-little-late": Situation(overdue(200), *WELL),
    **{
        # Datagrams that are a few milliseconds apart may be read together, and get one time.
        f"failed-{apart}-after-success": Situation(
            ended("success", "failed", apart=apart),
            {"AirflowDagFailed"},
            WARNED,
            "orders: failed",
            dict.fromkeys(TILES[3:], "Needs Airflow's URL"),
            last_run="failed",
        )
        for apart in (0, 0.005)
    },
    "marked-successful": Situation(marked_successful, *WELL, last_run="success"),
    "failures-apart": Situation(failures(apart=60), {"AirflowDagFailed"}, WARNED, "10 DAGs are in trouble, not the"),
    # It is last, since its rule looks at the time of day.
    "surge": Situation(
        failures(apart=0), {"AirflowDagFailed", "AirflowFailureSurge"}, "No: many DAGs", "AirflowFailureSurge"
    ),
}


class Played(NamedTuple):
    scrape: str
    facts: Facts
    now: float
    verdicts: list
    """Before a restart of the bridge, and in each of the first seconds after it."""


def verdicts_of(bridge):
    scrape = bridge.scrape()
    dags = [set(scrape.by(f"airflow_dag_{each}", "dag_id")) for each in ("run_slow_seconds", "last_run_failed")]
    return scrape.by("airflow_component_up", "component"), *dags


async def played_out(situation, folder):
    async with polled_bridge(folder, now=round(time.time() - START) - 15) as (api, bridge):
        api.health = dict.fromkeys(api.health, "healthy")
        api.dag("orders")
        await outage(5)(api, bridge)
        await situation.play(api, bridge)
        played = Played(bridge.scrape().text, facts_of(bridge), bridge.core.clock.wall, [verdicts_of(bridge)])
        await bridge.start_again(down_for=20)
        for _ in range(4):
            played.verdicts.append(verdicts_of(bridge))
            await bridge.run_for(1)
        return played


def wait_for_every_group(prometheus):
    def evaluations():
        groups = requests.get(f"{prometheus.url}/api/v1/rules", timeout=30).json()["data"]["groups"]
        return {(group["name"], group["lastEvaluation"]) for group in groups}

    before = evaluations()
    until(lambda: before.isdisjoint(evaluations()), "every group of rules to be evaluated")


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agreement")
    with ThreadPoolExecutor(1) as thread:  # It leaves this thread's event loop alone.
        bridges = {
            name: thread.submit(asyncio.run, played_out(each, folder / name)).result()
            for name, each in SITUATIONS.items()
        }
    lines = {
        line.rpartition(" ")[0].replace('deployment="prod"', f'deployment="{name}"'): line.rpartition(" ")[2]
        for name, played in bridges.items()
        for line in played.scrape.splitlines()
        if not line.startswith("#")
    }
    with metrics_page() as page:
        page.lines = [" ".join(each) for each in lines.items()]
        config = {
            "global": {"scrape_interval": "1s"},
            "rule_files": [str(SHIPPED / "alert_rules/*.yml")],
            "scrape_configs": [{"job_name": "airvane", "static_configs": [{"targets": [page.address]}]}],
        }
        with (
            running_prometheus(folder / "prometheus", config=config) as prometheus,
            running_viewer(prometheus.url, folder) as viewer,
        ):
            until(lambda: prometheus.query("up == 1"), "a scrape")
            # A DAG's alert is pending at first.
            for _ in range(2):
                wait_for_every_group(prometheus)
            answer = requests.get(f"{prometheus.url}/api/v1/alerts", timeout=30).json()
            yield bridges, msgspec.convert(answer["data"]["alerts"], list[RuleAlert]), viewer


@pytest.mark.parametrize("name", SITUATIONS)
def test_rules_dashboards_and_status_agree(seen, name):
    (bridges, alerts, viewer), expected = seen, SITUATIONS[name]
    _, facts, now, _ = bridges[name]
    own = [each for each in alerts if each.labels.get("deployment") == name]
    facts.alerts = [RuleAlert(each.state, each.labels | {"deployment": "prod"}, each.annotations) for each in own]
    report = report_of(facts, now)

    assert {each.labels["alertname"] for each in own} == expected.alerts
    assert viewer.stat("Is Airflow all right?", deployment=name).startswith(expected.overview)
    assert {title: viewer.stat(title, deployment=name) for title in TILES} == dict.fromkeys(
        TILES, "Up"
    ) | expected.tiles
    late = [row["Why"] for row in viewer.rows("DAGs that are late", deployment=name) if "Why" in row]
    assert late == ([expected.late] if expected.late else [])
    assert expected.status in click.unstyle(text_of(report, now))
    assert (report.verdict == "healthy") == (expected.overview == "Yes")
    triage = viewer.stat("triage: One DAG or the platform?", deployment=name)
    assert (report.verdict == "platform") == triage.startswith(("The platform", "Many DAGs"))


@pytest.mark.parametrize("name", [name for name, each in SITUATIONS.items() if each.last_run])
def test_a_dag_is_shown_as_failed_exactly_while_it_pages(seen, name):
    _, _, viewer = seen

    assert viewer.stat("dag: Last run", deployment=name, dag="orders") == SITUATIONS[name].last_run
    assert [row["State"] for row in viewer.rows("dags: Every DAG", deployment=name)] == [SITUATIONS[name].last_run]


@pytest.mark.parametrize("name", SITUATIONS)
def test_no_verdict_changes_in_the_first_seconds_after_a_start_of_the_bridge(seen, name):
    before, *after = seen[0][name].verdicts

    assert after == [before] * 4
