"""What should have happened by now, and the cases that must stay quiet."""

from datetime import UTC, datetime

import pytest
from aiohttp import web

from airvane.model.cadence import Cadence, SuccessHours
from tests.support.fake_api_bridge import LOGIN

OVERDUE, STALE = "airflow_dag_run_overdue_seconds", "airflow_dag_stale_seconds"
HOUR, DAY = 3600, 86400


def having(bridge, name):
    return {labels["dag_id"] for labels in bridge.series(name)}


def succeed_every(api, dag_id, gap, *, last, took=60):
    for number in range(25):
        api.run(dag_id, f"past{number}", "success", ago=last + number * gap, took=took)


async def test_only_a_run_that_nothing_excuses_is_overdue(connect, version):
    api, bridge = await connect(version)
    api.dag("missing", schedule="@hourly", due_in=-5)
    api.dag("paused", schedule="@hourly", due_in=-DAY, is_paused=True)
    api.dag("unscheduled")
    api.dag("ended", schedule="@hourly")
    api.dag("gated", schedule="Asset and @hourly", due_in=-DAY)
    api.dag("held", schedule="@hourly", due_in=-DAY, max_active_runs=1)
    api.run("held", "r1", "running", ago=2 * DAY)
    for step in range(6):
        api.dag("catching_up", schedule="@hourly", due_in=-9 * DAY + step * HOUR)
        await bridge.run_for(25)
    assert having(bridge, OVERDUE) == {"missing"}
    assert bridge.scrape().value(OVERDUE) == pytest.approx(135, abs=20)
    api.run("missing", "r1", "queued")
    await bridge.run_for(16)
    assert not having(bridge, OVERDUE)


async def test_runs_stay_overdue_though_each_parse_moves_the_due_time_on(connect):
    api, bridge = await connect()
    for minute in range(4):
        for dag_id in ("passed_over", "a_little_late"):
            api.dag(dag_id, schedule="* * * * *", due_in=-1)
        api.run("a_little_late", f"r{minute}", "success")
        await bridge.run_for(60)
    assert having(bridge, OVERDUE) == {"passed_over"}
    assert bridge.scrape().value(OVERDUE) > 200


async def test_a_run_stays_overdue_through_a_change_of_the_deployments_settings(connect):
    api, bridge = await connect()
    api.dag("orders", schedule="@hourly", due_in=-5)
    await bridge.run_for(120)
    await bridge.hang_up()
    api.interfere = lambda request: web.Response(status=503) if request.path.endswith("/dags") else None

    bridge.reload(f"deployments: {{prod: {{url: '{api.url}', {LOGIN}, public_url: 'https://airflow.example.com'}}}}")
    await bridge.run_for(20)

    assert bridge.scrape().value(OVERDUE) > 100


async def test_nothing_is_overdue_for_the_time_that_the_scheduler_was_down(connect):
    api, bridge = await connect()
    api.dag("orders", schedule="@hourly", due_in=-5)
    api.health["scheduler"] = "unhealthy"
    await bridge.run_for(120)
    api.health["scheduler"] = "healthy"
    await bridge.run_for(30)
    assert not having(bridge, OVERDUE)


async def test_a_slow_run_stays_slow_as_it_ends(connect):
    api, bridge = await connect()
    api.dag("slow", schedule="@daily", due_in=HOUR)
    succeed_every(api, "slow", DAY, last=DAY)
    api.run("slow", "now", "running", ago=1200)
    await bridge.run_for(25)
    api.interfere = lambda request: web.Response(status=500) if "success" in request.query_string else None
    api.run("slow", "now", "success", took=1220)
    for _ in range(14):
        await bridge.run_for(1)
        assert having(bridge, "airflow_dag_overrun_ratio")


async def test_a_run_is_slow_while_it_runs(connect, version):
    api, bridge = await connect(version)
    for dag_id in ("slow", "no_history", "on_time"):
        api.dag(dag_id, schedule="@daily", due_in=HOUR)
        api.run(dag_id, "now", "running", ago=10 if dag_id == "on_time" else 1200)
        if dag_id != "no_history":
            succeed_every(api, dag_id, DAY, last=DAY)
    await bridge.run_for(17)
    [sample] = bridge.scrape().select("airflow_dag_overrun_ratio")
    assert sample.labels.items() >= {"dag_id": "slow", "running": "true", "run_id": "now"}.items()
    assert sample.value == pytest.approx(20, abs=0.5)
    api.run("slow", "now", "success", took=1217)
    for _ in range(20):
        await bridge.run_for(1)
        [labels] = bridge.series("airflow_dag_overrun_ratio")
    assert "running" not in labels


async def test_a_deadline_is_missed_by_an_open_run_or_a_missing_one_but_not_by_old_dates(connect, version):
    api, bridge = await connect(version)
    for dag_id in ("late", "in_time", "backfill", "catch_up", "unpaused"):
        api.dag(dag_id, schedule="@daily", due_in=HOUR, tags=["deadline: 1h"], is_paused=dag_id == "unpaused")
    api.dag("never_made", schedule="@daily", due_in=-2 * HOUR, tags=["deadline: 1h"])
    await bridge.run_for(2)
    api.dags["unpaused"]["is_paused"] = False
    api.run("late", "r", "queued", ago=60, due=HOUR + 60)
    api.run("in_time", "r", "running", ago=HOUR / 2)
    api.run("backfill", "r", "running", due=5 * HOUR, run_type="backfill")
    api.run("catch_up", "r", "running", due=9 * DAY)
    api.run("unpaused", "r", "running", due=5 * HOUR)
    await bridge.run_for(100)
    assert having(bridge, "airflow_dag_deadline_missed_seconds") == {"late", "never_made"}
    assert having(bridge, "airflow_dag_catching_up") == {"backfill", "catch_up", "unpaused"}


async def test_a_run_that_is_cleared_long_after_it_ended_misses_no_deadline(connect, version):
    api, bridge = await connect(version)
    for dag_id in ("itself", "an_older", "after_failing"):
        api.dag(dag_id, schedule="@hourly", due_in=HOUR, tags=["deadline: 1h"])
        api.run(dag_id, "r1", "success", ago=5 * HOUR)
        api.run(dag_id, "r2", "failed" if dag_id == "after_failing" else "success", ago=4 * HOUR)
    await bridge.run_for(2)
    api.run("itself", "r2", "running", due=4 * HOUR + 12)
    api.run("an_older", "r1", "queued", due=5 * HOUR + 12)
    api.run("after_failing", "r2", "running", due=4 * HOUR + 12)
    await bridge.run_for(16)
    assert not having(bridge, "airflow_dag_deadline_missed_seconds")


async def test_which_dags_are_stale(connect, version):
    api, bridge = await connect(version)
    schedules = {"by_assets": "Asset", "fresh": "Asset", "failing": "Asset", "manual": None}
    for dag_id, schedule in (schedules | dict.fromkeys(("hung", "not_due", "just_due"), "0 9-17 * * 1-5")).items():
        api.dag(dag_id, schedule=schedule, due_in=None if dag_id in schedules else HOUR)
        succeed_every(api, dag_id, HOUR, last=1.5 * HOUR if dag_id == "fresh" else 5 * HOUR)
    api.fail("failing")
    api.run("hung", "r", "queued", ago=4 * HOUR)
    api.run("just_due", "r", "running", ago=30)
    await bridge.run_for(17)
    assert bridge.scrape().by(STALE, "dag_id") == pytest.approx({"by_assets": 5 * HOUR, "hung": 5 * HOUR}, abs=20)
    api.run("by_assets", "backfill__1", "success", run_type="backfill")
    await bridge.run_for(16)
    assert having(bridge, STALE) == {"by_assets", "hung"}
    api.run("by_assets", "r", "success")
    await bridge.run_for(20)
    assert having(bridge, STALE) == {"hung"}


MONDAY = datetime(2027, 1, 4, tzinfo=UTC).timestamp()


def first_stale(successes, until):
    """When a DAG with these successes would first be called stale, looking every half hour."""
    past, hours, waiting = [], SuccessHours(), list(successes)
    for now in range(int(successes[0]), int(until), HOUR // 2):
        while waiting and waiting[0] <= now:
            past = [*past[-15:], waiting.pop(0)]
            hours = hours.with_success(past[-1])
        if (usual := Cadence(past, hours).usual_silence(now)) and now - past[-1] > 2 * usual:
            return now
    return None


@pytest.mark.parametrize("zone", [-8, 0, 9])
@pytest.mark.parametrize("hours", [[6], range(9, 18), range(24)])
def test_a_weekday_dag_is_never_stale_on_a_weekend_and_soon_is_in_midweek(hours, zone):
    days = [day for day in range(23) if day % 7 < 5]  # The last is a Tuesday.
    successes = [MONDAY + day * DAY + (hour - zone) * HOUR + 300 + day * 37 % 200 for day in days for hour in hours]
    longest_in_week = (25 - len(hours)) * HOUR
    stale_at = first_stale(successes, successes[-1] + 9 * DAY)
    assert successes[-1] + longest_in_week < stale_at <= successes[-1] + 2 * longest_in_week + 2 * HOUR


@pytest.mark.parametrize("born", [9, 13.2, 16.5, 4 * 24 + 11])
@pytest.mark.parametrize("minutes", [5, 20, 60])
def test_a_new_dag_of_office_hours_is_not_stale_on_its_first_nights(born, minutes):
    ticks = range(int(born * HOUR), 16 * DAY, minutes * 60)
    successes = [MONDAY + at for at in ticks if at // DAY % 7 < 5 and 9 * HOUR <= at % DAY < 17.5 * HOUR]
    assert first_stale(successes, successes[-1]) is None


def test_a_dag_that_has_run_day_and_night_is_soon_stale():
    successes = [MONDAY + number * 1200 for number in range(80)]
    assert first_stale(successes, successes[-1] + DAY) <= successes[-1] + 1.5 * HOUR


async def test_a_scrape_amid_a_poll_shows_each_of_many_late_dags_once_and_so_does_a_restart(connect, monkeypatch):
    api, bridge = await connect()
    for number in range(150):
        api.dag(f"d{number}", schedule="@hourly", due_in=-5)
    await bridge.run_for(100)
    for number in range(0, 150, 3):
        api.run(f"d{number}", "r1", "queued")
    counts, tick = set(), bridge.core.tick
    (overdue,) = (each for each in bridge.core.derived if each.family.name == OVERDUE)

    def tick_amid_scrapes():
        for step in tick():
            shown = [labels for labels, _ in overdue.samples()]
            assert len(shown) == len(set(shown))
            counts.add(len(shown))
            yield step

    monkeypatch.setattr(bridge.core, "tick", tick_amid_scrapes)
    await bridge.run_for(16)
    await bridge.start_again()

    assert counts == {100, 150}
    assert having(bridge, OVERDUE) == {f"d{number}" for number in range(150) if number % 3}


async def test_a_dag_that_waits_for_assets_learns_its_weekends_from_a_long_history(connect):
    api, bridge = await connect()
    for dag_id, pause in (("rests_weekly", 48), ("never_rests", 0)):
        api.dag(dag_id, schedule="Asset")
        for hour in range(5, 400):
            if hour % 168 >= 5 or not pause:
                api.run(dag_id, f"r{hour}", "success", ago=hour * HOUR)
        for hour in range(168 - pause, 168):
            del api.runs[dag_id][f"r{hour}"]
    await bridge.run_for(17)

    assert having(bridge, STALE) == {"never_rests"}
