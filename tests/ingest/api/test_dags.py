"""The list of DAGs: whose each is, and which are paused or gone."""

import pytest
from aiohttp import web

from airvane.tools.doctor.dags import dag_findings

PAUSED = "airflow_dag_paused_timestamp_seconds"
RULES = """
dags: [{match: "fin*", team: Finance, impact: high, deadline: 2h}]
notify: [{webhook: {url: "http://localhost:1/"}, only: {team: BI}}]
"""


def profiles(bridge):
    infos = [sample.labels for sample in bridge.scrape().select("airflow_dag_info")]
    return {labels["dag_id"]: (labels.get("team"), labels["impact"]) for labels in infos}


async def test_a_limit_that_cannot_be_applied_is_shown_until_it_is_put_right(connect):
    api, bridge = await connect(more="dags: [{match: reprot, fresh: 1h}, {match: 'r*', task: t, max_duration: 1h}]")
    api.dag("report", tags=["deadline: 07:00", "max_duration: 20m"])
    await bridge.run_for(2)
    bridge.send("dagrun.duration.success,dag_id=refunds:5|ms")

    tag, rule, unlisted = (each.text for each in dag_findings(await bridge.core.diagnosis.report()))
    assert tag.startswith("The DAG report has the tag 'deadline: 07:00', which sets nothing: '07:00' has no time zone")
    assert "fits `match: reprot`" in rule
    assert "It does not list refunds." in unlisted
    assert bridge.scrape().by("airflow_dag_unreadable_tag_info", "tag") == {"deadline: 07:00": 1}
    assert bridge.scrape().by("airflow_dag_slow_from_seconds", "dag_id") == {"report": 1200}

    api.dag("report", tags=["deadline: 07:00 UTC"])
    await bridge.run_for(16)
    assert not bridge.scrape().select("airflow_dag_unreadable_tag_info")


async def test_tags_win_over_the_file_and_the_file_over_the_owner_even_before_the_first_poll(connect, version):
    api, bridge = await connect(version, more=RULES)
    api.dag("fin_tagged", tags=["team: bi", "impact: low", "deadline: 1h"], owners=["ana"])
    api.dag("fin_plain", owners=["ana"])
    api.dag("owned", owners=["zoe", "airflow", "Ana"])
    api.dag("nobodys")
    await bridge.run_for(2)
    await bridge.start_again()
    assert profiles(bridge) == {
        "fin_tagged": ("BI", "low"),
        "fin_plain": ("Finance", "high"),
        "owned": ("ana", "normal"),
        "nobodys": (None, "normal"),
    }
    assert bridge.scrape().by("airflow_dag_deadline_seconds", "dag_id") == {"fin_tagged": 3600, "fin_plain": 7200}


@pytest.mark.parametrize("list_is_read", [True, False])
async def test_a_dag_that_fails_before_it_is_listed_pages_its_team(connect, list_is_read):
    api, bridge = await connect()
    if list_is_read:
        await bridge.run_for(2)
    api.interfere = lambda request: web.Response(status=500) if request.path.endswith("/dags") else None
    api.dag("new", tags=["team:shop"])
    api.fail("new")
    bridge.send("dagrun.duration.failed,dag_id=new:1|ms")
    teams = set()
    for _ in range(8):
        teams |= {labels.get("team") for labels in bridge.failing().values()}
        await bridge.run_for(1)
    assert teams == {"shop"}


async def test_a_changed_tag_waits_until_the_alert_has_ended(connect):
    api, bridge = await connect()
    api.dag("orders", tags=["team:shop"])
    api.fail("orders")
    await bridge.run_for(2)
    assert bridge.failing()["orders"]["team"] == "shop"
    api.dag("orders", tags=["team:other", "impact:critical"])
    for step in range(8):
        await bridge.run_for(20)
        if step == 3:
            await bridge.start_again(down_for=600)
        assert bridge.failing()["orders"]["team"] == "shop"
    api.run("orders", "r2", "success")
    await bridge.run_for(95)
    assert profiles(bridge) == {"orders": ("other", "critical")}


async def test_a_tag_that_changed_while_the_bridge_was_down_waits_too(connect):
    api, bridge = await connect()
    api.dag("late", tags=["team:shop"], schedule="@hourly", due_in=-10)
    await bridge.run_for(100)
    api.dags["late"]["tags"] = [{"name": "team:other"}]
    await bridge.start_again(down_for=60)
    await bridge.run_for(2)
    assert bridge.series("airflow_dag_run_overdue_seconds")[0]["team"] == "shop"


async def test_a_paused_or_removed_dag_loses_its_alert_and_a_removed_one_its_series(connect, version):
    api, bridge = await connect(version)
    for dag_id in ("paused", "removed", "deleted", "removed.not"):
        api.dag(dag_id)
        api.fail(dag_id)
        bridge.send(f"ti.start,dag_id={dag_id},task_id=t:1|c")
    await bridge.run_for(2)
    api.dags["paused"]["is_paused"] = True
    api.remove_dag("removed")
    del api.dags["deleted"]
    for seconds in (16, 200):  # By then their runs have been read for the second time.
        await bridge.run_for(seconds)
        assert set(bridge.failing()) == {"removed.not"}
        # An incident stays until scrapes have shown why it ended.
        samples = [sample for sample in bridge.scrape().samples if "ended" not in sample.labels]
        assert {sample.labels.get("dag_id") for sample in samples} == {None, "paused", "removed.not"}
    assert not bridge.series(PAUSED)


async def test_a_list_that_fails_half_way_or_is_hidden_removes_nothing(connect):
    api, bridge = await connect()
    for number in range(150):
        api.dag(f"d{number}")
    await bridge.run_for(2)
    api.interfere = lambda request: web.Response(status=500) if request.query.get("offset") == "100" else None
    await bridge.run_for(20)
    api.interfere, api.hidden_dags = lambda _request: None, set(api.dags)
    await bridge.run_for(40)
    assert len(profiles(bridge)) == bridge.scrape().value("airflow_dags") == 150
    assert bridge.series("airvane_api_refused_seconds", reason="permission")
    api.hidden_dags = set()
    for dag_id in list(api.dags)[10:]:
        api.remove_dag(dag_id)
    await bridge.run_for(125)
    assert len(profiles(bridge)) == bridge.scrape().value("airflow_dags") == 10


async def test_which_pauses_are_worth_telling(connect, version):
    api, bridge = await connect(version)
    api.dag("long_paused", tags=["impact:critical"], is_paused=True)
    api.dag("critical", tags=["impact:critical"])
    api.dag("itself", max_consecutive_failed_dag_runs=2)
    api.dag("by_hand", max_consecutive_failed_dag_runs=2)
    await bridge.run_for(6)
    api.fail("itself", "r0", ago=2)
    for dag_id in ("critical", "itself", "by_hand"):
        api.fail(dag_id)
        api.dags[dag_id]["is_paused"] = True
    api.note(next(each for each in api.real["audit"] if "patch_dag" in each["event"]) | {"dag_id": "critical"})
    await bridge.run_for(16)
    told = {labels["dag_id"]: (labels["reason"], labels.get("user")) for labels in bridge.series(PAUSED)}
    assert told == {"critical": ("critical", "admin"), "itself": ("auto", None)}
    for dag in api.dags.values():
        dag["is_paused"] = False
    await bridge.run_for(16)
    assert not bridge.series(PAUSED)


async def test_usual_figures_come_from_history(connect, version):
    api, bridge = await connect(version)
    api.dag("orders", schedule="@daily", due_in=3600)
    for day in range(1, 13):
        api.run("orders", f"r{day}", "failed" if day > 10 else "success", ago=day * 86400, took=90 if day <= 5 else 60)
    await bridge.run_for(2)
    scrape = bridge.scrape()
    assert scrape.value("airflow_dag_usual_duration_seconds") == 75
    assert scrape.value("airflow_dag_usual_gap_seconds") == 86400
    assert scrape.value("airflow_dag_slowdown_ratio") == 1.5
    assert scrape.value("airflow_dag_recent_failure_ratio") == pytest.approx(2 / 12)
    assert not scrape.select("airflow_dag_runs_total") + scrape.select("airflow_dag_overrun_ratio")


async def test_runs_that_overtake_each_other_are_all_measured(connect):
    api, bridge = await connect()
    api.dag("orders")
    await bridge.run_for(10)
    for number in range(5):
        api.run("orders", f"r{number}", "success", ago=number, took=10 - number)
    await bridge.run_for(6)
    assert bridge.scrape().value("airflow_dag_usual_duration_seconds") == 8
