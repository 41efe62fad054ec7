"""What is missing from Airflow's metrics: recordings and made-up faults, on a simulated clock."""

from datetime import UTC, datetime

import pytest

from airvane.base.families import Tier
from airvane.clients.server import series_in
from airvane.model.event import Event
from airvane.tools.doctor.api import Polled
from airvane.tools.doctor.blind_spots import blind_spots
from airvane.tools.doctor.findings import Hop, Level, broken, text_of
from airvane.tools.doctor.metrics import AirflowFacts, metrics_findings
from tests.support.core import START, SimulatedBridge
from tests.support.replay import simulate
from tests.tools.doctor.visits import HEALTHY_LINES

WITH_LOGIN = 'airvane_api_polled{deployment="default",login="true"} 1\n'


def health(**components):
    def line(name, component, value):
        return f'airflow_component_{name}{{deployment="default",component="{component}"}} {value}\n'

    lines = [line(name, *each) for name in ("healthy", "up") for each in components.items()]
    lines += [line("down_seconds", component, 95) for component, is_up in components.items() if not is_up]
    return WITH_LOGIN + "".join(lines)


async def faults(bridge, api=""):
    report = await bridge.core.diagnosis.report()
    found = metrics_findings(report, report.inputs["default"], Polled("default", series_in(api)), AirflowFacts())
    return [f"{each.level.name} {each.text}" for each in found if each.level in {Level.WARNING, Level.BROKEN}]


async def blind(bridge, api="", version=""):
    report = await bridge.core.diagnosis.report()
    spots = blind_spots(report, report.inputs["default"], Polled("default", series_in(api)), version)
    return {alert: why for why, alerts in spots.items() for alert in alerts}


@pytest.mark.parametrize(
    "name", ["2.11.2-preset", "3.1.8-preset", "3.4.1-preset", "3.4.1-datadog", "2.11.2-plain", "3.4.1-plain"]
)
async def test_real_traffic_shows_only_its_real_faults(name):
    bridge = SimulatedBridge()
    simulate(name, bridge, until=80)
    found = await faults(bridge)
    # In each recording one task is killed, and so never says that it ended.
    others = [each for each in found if "no task reported its end" not in each]

    assert others == (
        ["WARNING Airflow sends no tags, so an id with a dot in it has to be guessed."] * ("plain" in name)
    )
    assert all("kill" in each and "," not in each.partition(" failed")[0] for each in found if each not in others)
    assert (await bridge.core.diagnosis.report()).refused_prefixes == []


@pytest.mark.parametrize("prefix", ["acme.", "", "airflow.eu.", "a.b.c."])
@pytest.mark.parametrize("line", ["scheduler_heartbeat:1|c", "ti.start,dag_id=a.b:1|c"])
async def test_a_foreign_prefix_is_named_until_it_stops(prefix, line):
    bridge = SimulatedBridge()
    bridge.send(line, prefix=prefix)
    bridge.send("ours.dag.orders.load.duration:1|ms", sender=2)

    assert (await bridge.core.diagnosis.report()).refused_prefixes == [prefix.removesuffix(".")]
    bridge.wait(20)
    assert (await bridge.core.diagnosis.report()).refused_prefixes == []


async def test_a_component_that_runs_and_sends_nothing_is_broken():
    bridge = SimulatedBridge()
    bridge.keep_sending("scheduler_heartbeat:1|c", "dag_processor_heartbeat:1|c", seconds=20)

    assert await faults(bridge) == []
    assert await faults(bridge, health(api=1, triggerer=1)) == [
        "BROKEN The triggerer sends nothing, though Airflow's API says that it runs."
    ]


async def test_a_component_that_stops_is_named_and_then_all_metrics():
    bridge = SimulatedBridge()
    bridge.send(*HEALTHY_LINES)
    bridge.keep_sending(*HEALTHY_LINES[1:], seconds=40)
    assert await faults(bridge) == ["BROKEN The scheduler has sent nothing for 40s."]

    bridge.wait(55)
    assert await faults(bridge) == ["BROKEN Nothing has arrived for 1m."]
    assert "The scheduler has been down for 1m35s" in (await faults(bridge, health(api=1, scheduler=0)))[0]


async def test_the_api_alone_is_a_set_up_and_no_fault():
    (found,) = await faults(SimulatedBridge(), health(api=1, scheduler=1))

    assert found.startswith("WARNING Nothing arrives")


async def test_tasks_that_stop_reporting_after_an_upgrade_are_named():
    bridge = SimulatedBridge()
    for dag in "abc":
        bridge.send(f"ti.finish,dag_id={dag},task_id=t,state=failed:1|c", f"dagrun.duration.failed,dag_id={dag}:9|ms")
    bridge.keep_sending(*HEALTHY_LINES, seconds=200)
    assert await faults(bridge) == []

    bridge.send("dagrun.duration.failed,dag_id=a:9000|ms")
    (found,) = await faults(bridge)
    assert found.startswith("WARNING The last run of a failed, and no task reported its end. A failed run still pages")
    assert "airflow_dag_failing_since_timestamp_seconds{" in b"".join(bridge.core.scrape(Tier.FAST)).decode()

    bridge.send("dagrun.duration.success,dag_id=b:9|ms", "dagrun.duration.success,dag_id=c:9|ms")
    (found,) = await faults(bridge)
    assert found.startswith("BROKEN Runs end (a, b, c), but no task reports")


async def test_a_deadline_by_the_clock_needs_only_the_metrics_on_every_release():
    bridge = SimulatedBridge("dags: [{match: report, deadline: '07:00 UTC'}]")
    bridge.send(*HEALTHY_LINES[:2], "dagrun.duration.success,dag_id=report:9|ms")

    assert "AirflowDeadlineMissed" not in await blind(bridge, version="3.1.8")


async def test_each_step_of_set_up_shortens_the_list_of_alerts_that_cannot_fire(tmp_path):
    bridge = SimulatedBridge("alerts: {AirflowRetryStorm: 'off'}", tmp_path)
    assert list((await blind(bridge)).values()) == ["Until Airflow's metrics arrive"]

    bridge.send(*HEALTHY_LINES[:2])
    spots = await blind(bridge)
    assert "AirflowDagFailed" not in spots
    assert "URL" in spots["AirflowDagRunMissing"]
    assert spots["AirflowTriggererDown"] == "No triggerer was ever seen"
    assert spots["AirflowRetryStorm"] == "Switched off in airvane.yml"
    assert "AirflowDeadlineMissed" in await blind(bridge, version="3.1.8")
    assert "AirflowDeadlineMissed" not in spots

    bridge.send(*HEALTHY_LINES)
    assert (await blind(bridge, WITH_LOGIN)).keys() == {"AirflowDataCheckFailed", "AirflowRetryStorm"}

    bridge.core.plugin.receive(
        Event(
            kind="run",
            at=datetime.fromtimestamp(START, UTC),
            deployment="default",
            source="plugin",
            dag_id="orders",
            state="success",
        )
    )
    bridge.wait(1)
    bridge.restart()
    assert (await blind(bridge, WITH_LOGIN)).keys() == {"AirflowRetryStorm"}
    bridge.close()


def test_text_from_elsewhere_cannot_steer_the_terminal():
    shown = text_of([Hop("Bridge", [broken("a\x1b[2Jb\nHealthy.", "c\x07")])], {})

    assert "a [2Jb Healthy." in shown
    assert "\x07" not in shown


async def advice(bridge, udp=(("127.0.0.1", 8125),)):
    bridge.core.diagnosis.udp = udp
    report = await bridge.core.diagnosis.report()
    return list(metrics_findings(report, report.inputs["default"], Polled("default", {}), AirflowFacts()))


async def test_components_that_were_never_seen_are_each_as_grave_as_their_absence():
    bridge = SimulatedBridge()
    bridge.keep_sending(HEALTHY_LINES[3], seconds=20)

    assert [(each.level, each.text) for each in await advice(bridge)] == [
        (Level.BROKEN, "The scheduler sends nothing."),
        (Level.WARNING, "The DAG processor sends nothing, so import errors and slow parsing go unseen."),
        (Level.NOTE, "No triggerer was seen. That is fine if you run none."),
    ]


async def test_one_component_with_its_tags_off_is_named():
    bridge = SimulatedBridge()
    for _ in range(6):
        bridge.send(*["pool.open_slots.default_pool:128|g", "pool.queued_slots.default_pool:0|g"] * 9, sender=2)
        bridge.keep_sending(*HEALTHY_LINES, seconds=5)

    assert await faults(bridge) == [
        "WARNING Some of Airflow sends no tags, so an id with a dot in it has to be guessed."
    ]


async def test_the_advice_on_silence_depends_on_where_the_bridge_listens_and_on_what_it_once_received():
    bridge = SimulatedBridge()
    assert "localhost is that container" in (await advice(bridge, [("", 8125)]))[0].fix
    assert "listens on no UDP port" in (await advice(bridge, []))[0].text

    bridge.send(*HEALTHY_LINES)
    bridge.wait(600)
    assert "it looks up statsd_host only once" in (await advice(bridge))[0].fix
