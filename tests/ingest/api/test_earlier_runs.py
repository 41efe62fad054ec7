"""Runs and tries from before the bridge, read into the history."""

from functools import partial

import msgspec
from aiohttp import web

from airvane.settings.values import Duration
from airvane.storage.history.file import FILE_NAME
from airvane.storage.history.reading import RunFilter, find_run, list_runs

HOUR, DAY = 3600, 86400


def past(api, dag_id, count, *, every=HOUR, failed=(), **dag):
    """The newest run ended two hours ago, and is numbered 0."""
    api.dag(dag_id, **dag)
    for number in range(count):
        state, ago = "failed" if number in failed else "success", 2 * HOUR + number * every
        api.run(dag_id, f"r{number}", state, ago=ago)
        api.task(dag_id, f"r{number}", "load", state, ago=ago + 1)


async def stored(bridge, dag_id="etl"):
    """The tries of each run, newest run first."""
    history = bridge.core.history
    runs, _ = await history.read(partial(list_runs, selection=RunFilter(dag_id=dag_id, limit=1000)))
    find = partial(find_run, deployment="prod", dag_id=dag_id)
    return {run.run_id: run.run_id and (await history.read(partial(find, run_id=run.run_id))).tries for run in runs}


def asked(bridge):
    requests = bridge.core.pollers.by_deployment["prod"].polled.api.client.requests
    return sum(count for (resource, _), count in requests.items() if resource == "earlier_runs")


async def test_the_whole_span_is_read_once_with_the_tries_that_are_kept_and_nobody_is_told(connect, version):
    api, bridge = await connect(version, more="history: 10d")
    past(api, "etl", 300, failed={0, 150, 299})
    await bridge.run_for(70)

    runs = await stored(bridge)
    assert list(runs) == [f"r{number}" for number in range(238)]
    assert [run_id for run_id, tries in runs.items() if tries] == [f"r{number}" for number in (*range(30), 150)]
    assert (bridge.failing(), bridge.events, bridge.scrape().total("airflow_dag_runs_total")) == ({}, [], 0)
    assert asked(bridge) == 3 + 31
    await bridge.start_again()
    await bridge.run_for(70)
    assert asked(bridge) == 0


async def test_it_asks_once_a_second_for_critical_dags_first_and_then_goes_back_in_time_with_all(connect):
    api, bridge = await connect()
    for dag_id in ("a", "b"):
        past(api, dag_id, 30)
    past(api, "z", 30, tags=["impact:critical"])
    await bridge.run_for(55)

    read = {dag_id: [bool(tries) for tries in (await stored(bridge, dag_id)).values()] for dag_id in "abz"}
    assert asked(bridge) <= 55
    assert sum(read["z"]) == 30
    assert 0 < sum(read["b"]) <= sum(read["a"]) <= sum(read["b"]) + 1 < 30
    assert read["a"] == sorted(read["a"], reverse=True)


async def test_a_restart_goes_on_where_it_was_and_a_longer_history_reads_further(connect):
    api, bridge = await connect(more="history: 1d")
    past(api, "etl", 28)
    await bridge.run_for(15)
    before = asked(bridge)
    await bridge.start_again()
    await bridge.run_for(30)
    assert (0 < before < 22, before + asked(bridge)) == (True, 1 + 22)

    bridge.core.configure(msgspec.structs.replace(bridge.settings, history=Duration.parse("2d")))
    await bridge.run_for(80)
    assert [len(tries) for tries in (await stored(bridge)).values()] == [1] * 28


async def test_a_history_that_was_lost_is_read_again(connect):
    api, bridge = await connect()
    past(api, "etl", 3)
    await bridge.run_for(20)
    bridge.core.history.close()
    (bridge.core.store.folder / FILE_NAME).unlink()
    await bridge.start_again()
    await bridge.run_for(20)

    assert [len(tries) for tries in (await stored(bridge)).values()] == [1, 1, 1]


async def test_more_than_a_page_of_runs_that_were_marked_at_one_moment(connect):
    api, bridge = await connect()
    past(api, "etl", 230, every=0)
    api.run("etl", "older", "success", ago=DAY)
    await bridge.run_for(60)

    assert len(await stored(bridge)) == 231


async def test_a_try_that_waits_does_not_take_the_start_of_the_try_before(connect, version):
    api, bridge = await connect(version)
    api.run("etl", "r0", "running", ago=60)
    left_behind = {"start_date": api.ago(50), "end_date": api.ago(40)}
    api.task("etl", "r0", "load", "queued", try_number=2, max_tries=1, **left_behind)
    await bridge.run_for(16)
    api.task("etl", "r0", "load", "success", try_number=2, max_tries=1)
    await bridge.run_for(16)

    second = (await stored(bridge))["r0"][-1]
    assert (second.try_number, second.ended - second.started) == (2, 5)


async def test_earlier_tries_and_a_run_of_many_tasks_keep_to_the_same_pace(connect, version):
    api, bridge = await connect(version)
    past(api, "etl", 1)
    for index in range(150):
        api.task("etl", "r0", "each", "failed", ago=3 * HOUR, map_index=index, max_tries=1)
        if index < 40:
            api.task("etl", "r0", "each", "success", ago=2 * HOUR, map_index=index, max_tries=1, try_number=2)
    await bridge.run_for(25)
    assert 10 < asked(bridge) <= 25
    await bridge.run_for(35)

    tries = (await stored(bridge))["r0"]
    assert len(tries) == 1 + 150 + 40
    assert [(each.map_index, each.try_number, each.state) for each in tries[:2]] == [
        (0, 1, "retrying"),
        (0, 2, "success"),
    ]


async def test_a_run_that_cannot_be_read_holds_up_no_other_dag_and_its_own_only_until_it_fails_again(connect):
    api, bridge = await connect()
    past(api, "etl", 3)
    past(api, "other", 3)
    api.interfere = lambda request: web.Response(status=500) if "/etl/dagRuns/r1/" in request.path else None
    await bridge.run_for(30)
    assert [len(tries) for tries in (await stored(bridge, "other")).values()] == [1, 1, 1]

    await bridge.jump(600)
    assert [len(tries) for tries in (await stored(bridge)).values()] == [1, 0, 1]
    assert not bridge.series("airvane_api_failing")


async def test_a_run_that_ends_before_its_turn_still_gets_its_earlier_tries(connect):
    api, bridge = await connect()
    past(api, "etl", 25)
    api.run("etl", "long", "running", ago=20 * HOUR)
    api.task("etl", "long", "first", "success", ago=19 * HOUR)
    api.interfere = lambda request: web.Response(status=503) if "/long/" in request.path else None
    await bridge.run_for(60)
    api.interfere = lambda _request: None
    api.run("etl", "long", "success", took=20 * HOUR)
    await bridge.jump(600)
    await bridge.run_for(30)

    runs = await stored(bridge)
    assert ([each.task_id for each in runs["long"]], all(runs.values())) == (["first"], True)
