"""`airvane status`, on what a bridge really exports."""

import json
import re
import shlex
from contextlib import closing
from datetime import UTC, datetime

import click
import msgspec
import pytest
from click.testing import CliRunner

from airvane.__main__ import main
from airvane.base.words import span
from airvane.catalog import METRICS
from airvane.clients.alertmanager import RoutedAlert, Silence, SilenceMatcher
from airvane.clients.prometheus import RuleAlert
from airvane.clients.server import series_in
from airvane.export.triage import backgrounds
from airvane.model.event import Event
from airvane.tools.status.commands import clear_command
from airvane.tools.status.facts import Facts
from airvane.tools.status.text import text_of
from airvane.tools.status.triage import report_of
from tests.support.bridge import running_bridge
from tests.support.core import SimulatedBridge
from tests.support.fake_api_bridge import polled_bridge
from tests.support.ports import free_port

QUICK = "thresholds: {pool_exhausted_for: 20s, scheduler_silent: 20s}"


@pytest.fixture
async def watched(tmp_path):
    async with polled_bridge(tmp_path, more=QUICK) as (api, bridge):
        api.dag("orders", tags=["team: shop", "impact: critical"])
        await bridge.run_for(2)
        yield api, bridge


def facts_of(bridge, firing=()):
    series = series_in(bridge.scrape(fast=True).text)
    return Facts(series, backgrounds(bridge.core.tracker, bridge.core.detectors), list(firing))


def status(bridge, *alerts):
    firing = [RuleAlert("firing", labels, {"description": "Told."}) for labels in alerts]
    report = report_of(facts_of(bridge, firing), bridge.core.clock.wall)
    return report.verdict, click.unstyle(text_of(report, bridge.core.clock.wall))


async def test_all_is_well_despite_the_watchdog_and_strangers_alerts(watched):
    api, bridge = watched
    said = f"prod: all is well.\n  Airflow 3.4.1 at {api.url}"
    assert status(bridge, {"alertname": "AirvaneWatchdog"}, {"alertname": "DiskFull"}) == ("healthy", said)


async def test_what_is_silenced_is_marked_with_who_did_it_and_until_when(watched):
    api, bridge = watched
    api.fail("orders")
    await bridge.run_for(30)
    facts, start, end = facts_of(bridge), datetime(2020, 1, 1, tzinfo=UTC), datetime(2999, 1, 1, tzinfo=UTC)
    facts.silences = [Silence([SilenceMatcher("team", "shop")], "alice (Airvane)", "Moving house", start, end, "7")]
    alert = {"labels": {"deployment": "prod", "dag_id": "orders"}, "status": {"silencedBy": ["7"]}}
    rest = {"annotations": {}, "receivers": [], "startsAt": start, "endsAt": end}
    facts.silenced = [msgspec.convert(alert | rest, RoutedAlert)]

    text = click.unstyle(text_of(report_of(facts, bridge.core.clock.wall), bridge.core.clock.wall))

    assert "ago [silenced by alice until 2999-01-01 00:00 UTC]" in text
    assert text.endswith("Silences\n  team=shop (1 alert): silenced by alice until 2999-01-01 00:00 UTC. Moving house")


async def test_one_failed_dag_with_its_log_what_changed_and_what_to_type(watched):
    api, bridge = watched
    api.note(next(each for each in api.real["audit"] if each["event"] == "patch_variable"))
    await bridge.run_for(60)
    api.fail("orders")
    await bridge.run_for(30)
    said = f"""\
prod: one DAG is in trouble, not the platform.
  Airflow 3.4.1 at {api.url}

DAGs, the most severe first
  orders (critical, team shop): failed 30s ago
      task  extract, try 1
      error ConnectionError: no route to postgres://***@warehouse/ledger
      log   {api.url}/dags/orders/runs/r1/tasks/extract?try_number=1

Changed just before
    1m30s ago  edit variable db_host, by admin

Commands
  airflow dags clear --only-failed --run-id=r1 orders"""
    assert status(bridge) == ("dags", said)


async def test_scheduled_points_to_a_pool_and_queued_to_workers(watched):
    api, bridge = watched
    api.pools["etl"] = api.real["pool"] | {"name": "etl", "open_slots": 0, "scheduled_slots": 1}
    api.run("orders", "r", "running")
    api.task("orders", "r", "a", "scheduled", pool="etl")
    api.task("orders", "r", "b", "queued", ago=400, queue="gpu")
    await bridge.run_for(50)
    verdict, text = status(bridge)
    assert verdict == "platform"
    assert "1 task queued on queue gpu for 7m" in text
    assert "Look at the workers.\n  1 task scheduled in pool etl for " in text


async def test_a_full_pool_is_blamed_only_for_the_dag_that_waits_for_it(watched):
    api, bridge = watched
    api.pools["etl"] = api.real["pool"] | {"name": "etl", "open_slots": 0, "scheduled_slots": 1}
    for dag_id in ("a", "b"):
        api.dag(dag_id)
        api.fail(dag_id)
    api.run("orders", "r", "running")
    api.task("orders", "r", "load", "scheduled", pool="etl")
    await bridge.run_for(50)
    assert status(bridge)[1].startswith("prod: the platform is in trouble. Apart from that, 2 DAGs are in trouble.\n")

    facts = facts_of(bridge)
    facts.series |= series_in(
        "".join(f'airflow_dag_stale_seconds{{deployment="prod",dag_id="{each}"}} 9000\n' for each in ("orders", "c"))
    )
    (triage,) = report_of(facts, bridge.core.clock.wall).deployments

    assert {each.dag_id for each in triage.dags if each.by_platform} == {"orders"}


async def test_the_most_severe_come_first_and_the_users_own_alerts_are_told(watched):
    api, bridge = watched
    for dag_id, ago in {"early": 20, "raised": 10, "orders": 1}.items():
        api.dags.get(dag_id) or api.dag(dag_id)
        api.fail(dag_id, ago=ago, changed=0)
    await bridge.run_for(30)
    raised = {"alertname": "AirflowDagFailed", "dag_id": "raised", "severity": "critical"}
    own = [{"alertname": name, "severity": name, "airvane_rule": "true"} for name in ("warning", "critical")]

    _, text = status(bridge, *({"deployment": "prod", **each} for each in (raised, *own)))

    assert re.findall(r"(?m)^  (\w+).*: (?:failed|Told)", text) == ["critical", "warning", "raised", "orders", "early"]


async def test_silence_is_the_schedulers_fault_only_if_health_agrees(watched):
    api, bridge = watched
    bridge.send("scheduler_heartbeat:1|c")
    await bridge.run_for(70)
    verdict, text = status(bridge)
    assert verdict == "unknown"
    assert "No metrics have come for 1m10s, though the scheduler is up" in text
    api.health["scheduler"] = "unhealthy"
    await bridge.run_for(10)
    verdict, text = status(bridge)
    assert verdict == "platform"
    assert "The scheduler has been down for 1m20s." in text


async def test_a_surge_is_the_platform_and_stays_short_with_the_first_and_the_critical_in_full(watched):
    api, bridge = watched
    for number in range(40):
        api.dag(f"d{number}")
        api.fail(f"d{number}", ago=2 if number == 17 else 1)
    api.fail("orders")
    await bridge.run_for(10)
    verdict, text = status(bridge, {"alertname": "AirflowFailureSurge", "deployment": "prod"})
    assert verdict == "platform"
    assert "Platform\n  AirflowFailureSurge: Told." in text
    assert text.startswith("prod: the platform is in trouble, and 41 DAGs with it.\n")
    assert "first\n  orders (critical, team shop): failed" in text
    assert "--run-id=r1 d17" in text
    assert "pause" not in text
    assert "... and 28 more" in text
    assert len(text.splitlines()) < 45


async def test_failures_spread_over_an_hour_are_no_surge(watched):
    api, bridge = watched
    for number in range(12):
        api.dag(f"d{number}")
        api.fail(f"d{number}", ago=number * 240, changed=0)
    await bridge.run_for(10)
    assert status(bridge)[1].startswith("prod: 12 DAGs are in trouble, not the platform.")


async def test_the_plugin_names_a_broken_file_that_the_api_hides(watched):
    _, bridge = watched
    bridge.streaming = True
    bridge.core.plugin.receive(
        Event(
            kind="import_error",
            at=datetime.now(UTC),
            source="plugin",
            deployment="prod",
            file="new.py",
            error="SyntaxError",
        )
    )
    bridge.send("dag_processing.import_errors:1|g")
    await bridge.run_for(2)
    assert status(bridge)[1].endswith("DAG files\n  new.py fails to import: SyntaxError")


async def test_untagged_metrics_are_each_shown_once_with_no_command(watched):
    api, bridge = watched
    api.fail("orders")
    await bridge.run_for(30)
    bridge.send("callback_failed:1|c", "zombies_killed:1|c", "sla_missed:1|c")
    await bridge.run_for(70)
    names = ("AirflowCallbacksFailing", "AirflowTasksKilled", "AirflowDeadlineMissed")

    verdict, text = status(bridge, *({"alertname": name, "deployment": "prod"} for name in names))

    assert verdict == "dags"
    assert text.startswith("prod: at least one DAG is in trouble")
    for problem in ("a callback raised", "a task was killed", "missed a deadline"):
        assert text.count(f"A DAG that the metric does not name: {problem}") == 1
    assert all(command.endswith(" orders") for command in text.partition("Commands\n")[2].splitlines())


@pytest.mark.parametrize("value", [0, 1])
def test_every_metric_of_airflow_may_come_without_its_tags(value):
    kinds = {"COUNTER": "1|c", "GAUGE": f"{value}|g", "TIMER": "1|ms"}
    with closing(SimulatedBridge()) as bridge:
        bridge.keep_sending(*(f"{metric.name}:{kinds[metric.type.name]}" for metric in METRICS), seconds=700)
        assert "A DAG that the metric does not name" in status(bridge)[1]


async def test_any_label_of_airflows_may_be_missing(watched):
    api, bridge = watched
    api.pools["etl"] = api.real["pool"] | {"name": "etl", "open_slots": 0, "scheduled_slots": 1}
    api.fail("orders")
    bridge.send("dag.auto_paused,dag_id=other:1|c")
    await bridge.run_for(50)
    series = series_in(bridge.scrape(fast=True).text)
    labels = {label for name in series if name.startswith("airflow_") for each in series[name] for label in each.labels}
    assert {"dag_id", "impact", "pool", "component"} <= labels

    for label in labels - {"deployment"}:
        series = series_in(bridge.scrape(fast=True).text)
        for samples in series.values():
            for sample in samples:
                sample.labels.pop(label, None)
        now = bridge.core.clock.wall
        text = text_of(report_of(Facts(series, backgrounds(bridge.core.tracker, bridge.core.detectors), []), now), now)
        assert ": failed " in text, label
        assert "None" not in text, label


async def test_an_alert_that_is_not_told_elsewhere_is_never_called_healthy(watched):
    _, bridge = watched
    verdict, text = status(bridge, {"alertname": "AirflowSchedulerSlow", "deployment": "prod"})
    assert verdict == "platform"
    assert "AirflowSchedulerSlow: Told." in text
    assert status(bridge, {"alertname": "AirvaneNotificationsFailing"})[0] == "unknown"


@pytest.mark.parametrize(
    ("version", "date", "words"),
    [
        ("3.10.0", None, ["dags", "clear", "--only-failed", "--run-id=it's $(x)", "--", "-a"]),
        ("2.11.2", "D", ["tasks", "clear", "--only-failed", "-s", "D", "-e", "D", "--", "-a"]),
        ("3.1.8", None, None),
    ],
)
def test_a_clear_keeps_to_one_run_and_ids_stay_text(version, date, words):
    command = clear_command("-a", "it's $(x)", date, version)
    assert (command and shlex.split(command)[1:]) == words


def test_spans():
    assert [span(each) for each in (-1, 59, 60, 3605, 3660, 90000)] == ["0s", "59s", "1m", "1h", "1h1m", "1d1h"]


def test_the_exit_status_and_json(tmp_path):
    def run(url, *flags):
        others = [f"--prometheus.url={nowhere}", f"--alertmanager.url={nowhere}"]
        return CliRunner().invoke(main, ["status", f"--bridge.url={url}", *others, *flags])

    nowhere = f"http://127.0.0.1:{free_port()}"
    done = run(nowhere)
    assert done.exit_code == 3
    assert "no bridge answers" in done.output
    with running_bridge(tmp_path) as bridge:
        done = run(bridge.url)
        assert done.exit_code == 3
        assert "Nothing has been received from Airflow yet" in done.output
        bridge.send("scheduler_heartbeat:1|c")
        assert run(bridge.url).exit_code == 0
        bridge.send("dagrun.duration.failed,dag_id=orders:1|ms")
        done = run(bridge.url, "--json")
    report = json.loads(done.output)
    assert (done.exit_code, report["verdict"], report["prometheus_answered"]) == (1, "dags", False)
    assert report["deployments"][0]["dags"][0]["problem"] == "failed"
