"""What the dashboards' headlines read where there is a login: runs as Airflow has them now, and time in a slot."""

import pytest

from tests.support.fake_api import iso

HOUR, DAY = 3600, 86400


async def settled(bridge, seconds=30):
    """Each second waits for the history's thread, so that the result does not depend on its speed."""
    for _ in range(seconds):
        await bridge.run_for(1)
        await bridge.core.history.read(lambda _: None)
    return bridge.scrape()


def runs(scrape, seconds, **labels):
    return scrape.by("airflow_team_runs_in_range", "state", range_seconds=str(seconds), **labels)


async def test_earlier_runs_count_a_rerun_counts_once_and_a_mark_changes_the_count(connect):
    api, bridge = await connect(more="history: 10d")
    api.dag("etl", tags=["team: finance"])
    for number, state in enumerate(["failed", "failed", "failed", "success"]):
        api.run("etl", f"r{number}", state, ago=(1 + 2 * number) * DAY + HOUR)
    assert not bridge.scrape().select("airflow_range_info")

    scrape = await settled(bridge)
    assert runs(scrape, 7 * DAY, team="finance") == {"failed": 3}
    assert scrape.by("airflow_dag_failed_runs_in_range", "range_seconds") == {"172800": 1, "604800": 3}
    assert max(map(int, scrape.by("airflow_range_info", "range_seconds"))) == 7 * DAY

    api.run("etl", "r0", "success")
    api.mark_run("etl", "r1", "success")
    api.dag("new")
    scrape = await settled(bridge)
    assert [runs(scrape, each) for each in (HOUR, 7 * DAY)] == [
        {"success": 1},
        {"failed": 1, "success": 2},
    ]

    await bridge.start_again(down_for=2 * HOUR)
    scrape = await settled(bridge)
    assert [runs(scrape, each) for each in (HOUR, 7 * DAY)] == [{}, {"failed": 1, "success": 2}]


async def test_a_range_is_not_counted_until_its_earlier_runs_have_been_read(connect):
    api, bridge = await connect()
    api.dag("etl")
    for number in range(150):
        api.run("etl", f"r{number}", "success", ago=(number + 0.5) * HOUR)

    scrape = await settled(bridge, 32)

    assert runs(scrape, 2 * DAY) == {"success": 48}
    assert not scrape.select("airflow_range_info", range_seconds=str(7 * DAY))
    assert not runs(scrape, 7 * DAY)


async def test_running_time_leaves_out_a_deferral_and_a_mark_adds_nothing(connect, version):
    api, bridge = await connect(version)
    api.dag("etl")
    await bridge.run_for(12)
    start = api.clock() - 10
    api.task("etl", "r", "seen", "deferred", start_date=iso(start), trigger={"created_date": iso(start + 4)})
    await bridge.run_for(20)
    for state in ("failed", "success"):
        for task_id in ("seen", "unseen"):
            api.task("etl", "r", task_id, state, start_date=iso(start), end_date=iso(start + 30))
            api.tasks["etl", "r", task_id, -1] |= dict.fromkeys(("queued_when", "scheduled_when"), iso(start + 27))
        await bridge.run_for(20)

    assert bridge.scrape().total("airflow_dag_task_running_seconds_total") == pytest.approx(4 + 3 + 3, abs=0.1)
