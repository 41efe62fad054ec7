"""Each run and each try comes out once, and with no metrics is counted once."""

import math
import random
from collections import Counter

import pytest
from aiohttp import web

TRY = ("task_id", "try_number", "state")


def ended(bridge):
    return Counter(each for each in bridge.published("task", *TRY) if each[-1] != "running")


async def test_every_try_comes_once_those_that_no_hook_tells_of_included(connect, version):
    api, bridge = await connect(version)
    api.dag("orders", tags=["domain:x"])
    await bridge.run_for(16)
    for number, state in [(1, "up_for_retry"), (2, "up_for_retry"), (3, "success")]:
        api.task("orders", "r", "quick", state, try_number=number, max_tries=2)
    api.task("orders", "r", "long", "up_for_retry", max_tries=1)
    api.task("orders", "r", "long", "running", try_number=2, max_tries=1)
    api.task("orders", "r", "patient", "up_for_retry", max_tries=1, log="ledger")
    api.task("orders", "r", "oom", "failed", log="killed")
    api.task("orders", "r", "after", "upstream_failed", try_number=0, hostname="")
    await bridge.run_for(16)
    await bridge.start_again()
    await bridge.run_for(30)
    await bridge.jump(3600)
    for task_id in ("long", "patient"):
        api.task("orders", "r", task_id, "success", try_number=2, max_tries=1)
    await bridge.run_for(200)
    retried = [(task_id, 1, "retrying") for task_id in ("quick", "long", "patient")]
    rest = [("quick", 2, "retrying"), ("quick", 3, "success"), ("long", 2, "success"), ("patient", 2, "success")]
    assert ended(bridge) == Counter([*retried, *rest, ("oom", 1, "failed"), ("after", 0, "upstream_failed")])
    assert [event.task_id for event in bridge.events if event.killed] == ["oom"]
    assert {event.tags for event in bridge.events} == {("domain:x",)}
    outcomes = bridge.scrape().by("airflow_task_outcomes_total", "state")
    assert outcomes == {"up_for_retry": 4, "success": 3, "failed": 1}


async def test_each_iteration_of_a_loop_is_a_try_of_its_own(connect):
    api, bridge = await connect()
    await bridge.run_for(2)
    for number in (1, 2):
        loop = {"loop_iteration": {"loop_id": "l", "iteration": number}, "region_id": "a1", "region_index": number - 1}
        api.task("orders", "r", "step", "success", **loop)
        await bridge.run_for(15)
    assert bridge.published("task", "iteration") == [(1,), (2,)]
    assert bridge.events[-1].log_url.endswith("/tasks/step?region_id=a1&region_index=1&try_number=1")


async def test_nothing_is_lost_or_repeated_through_late_commits_shifting_pages_and_outages(connect):
    api, bridge = await connect("2.11.2")
    api.dag("orders")
    await bridge.run_for(100)
    chance, made = random.Random(4), 0

    def shuffle(_request):
        # Airflow 2 lists task instances in no order.
        api.tasks = dict(chance.sample(list(api.tasks.items()), len(api.tasks)))

    api.interfere = shuffle
    for step in range(8):
        if step in {2, 5}:
            await bridge.start_again(down_for=4000 * (step == 5))
        for _ in range(chance.choice([3, 160])):
            ago = chance.uniform(0, 3900 if step == 5 else 90)
            api.task("orders", "r", f"t{made}", "success", ago=ago)
            api.run("orders", f"r{made}", "success", ago=ago)
            made += 1
        await bridge.run_for(20)
    await bridge.run_for(240)
    assert ended(bridge) == Counter((f"t{number}", 1, "success") for number in range(made))
    assert Counter(bridge.published("run", "run_id")) == Counter((f"r{number}",) for number in range(made))
    scrape = bridge.scrape()
    assert scrape.total("airflow_dag_runs_total") == scrape.total("airflow_task_outcomes_total") == made


@pytest.mark.parametrize("stream_comes", [True, False])
async def test_the_api_counts_only_where_no_stream_turns_up(connect, stream_comes):
    api, bridge = await connect()
    api.dag("orders")
    api.pools["endless"] = api.real["pool"] | {"name": "endless", "slots": -1, "open_slots": None}
    await bridge.run_for(2)
    api.fail("orders")
    await bridge.run_for(58)
    assert bridge.scrape().value("airflow_pool_slots", pool="endless", state="open") == math.inf
    bridge.streaming = stream_comes
    await bridge.run_for(40)
    scrape = bridge.scrape()
    assert scrape.total("airflow_dag_runs_total") == scrape.total("airflow_task_outcomes_total") == (not stream_comes)
    assert bool(scrape.select("airflow_pool_slots")) == (not stream_comes)


async def test_an_import_error_is_published_when_it_is_new_or_changed(connect, version):
    api, bridge = await connect(version)
    api.import_errors = [api.real["import_error"]]
    await bridge.run_for(32)
    await bridge.start_again()
    await bridge.run_for(2)
    api.import_errors = [api.real["import_error"] | {"stack_trace": "SyntaxError: oh"}]
    await bridge.run_for(32)
    errors = [("ModuleNotFoundError: No module named 'no_such_module'",), ("SyntaxError: oh",)]
    assert bridge.published("import_error", "error") == errors
    assert bridge.scrape().value("airflow_dag_import_errors") == 1
    api.import_errors = []
    await bridge.run_for(35)
    assert bridge.scrape().value("airflow_dag_import_errors") == 0
    assert not bridge.series("airflow_dag_import_error_info")


@pytest.mark.parametrize(("hidden", "count"), [(0, 0), (2, 2), (None, 0)])
async def test_bundles_count_the_import_errors_that_are_not_listed(connect, hidden, count):
    api, bridge = await connect()
    api.bundles = hidden
    await bridge.run_for(5)
    assert bridge.scrape().value("airflow_dag_import_errors") == count


async def test_a_zero_that_cannot_be_known_is_shown_only_to_end_an_alert(connect):
    api, bridge = await connect()
    api.interfere = lambda request: web.json_response({}, status=403) if "Bundles" in request.path else None
    await bridge.run_for(5)
    assert not bridge.series("airflow_dag_import_errors")
    api.import_errors = [api.real["import_error"]]
    await bridge.run_for(35)
    assert bridge.scrape().value("airflow_dag_files_broken") == 1
    api.import_errors = []
    await bridge.run_for(35)
    await bridge.start_again(down_for=600)
    await bridge.run_for(240)
    assert not bridge.series("airflow_dag_files_broken") + bridge.series("airflow_dag_import_errors")
    assert not bridge.series("airvane_api_refused_seconds")
    assert api.requests["/api/v2/dagBundles"] == 2


@pytest.mark.parametrize("ends_by", ["the API", "the metrics"])
async def test_a_listed_import_error_counts_though_the_metrics_have_not_told_of_it(connect, ends_by):
    api, bridge = await connect()
    bridge.streaming = True
    api.import_errors = [api.real["import_error"]]
    bridge.send("dag_processing.import_errors:0|g")
    await bridge.run_for(10)
    assert bridge.scrape().value("airflow_dag_files_broken") == 1
    api.import_errors = []
    if ends_by == "the metrics":
        api.interfere = lambda _request: web.Response(status=502)
    for _ in range(5):
        bridge.send("dag_processing.import_errors:0|g")
        await bridge.run_for(30)
    assert not bridge.series("airflow_dag_files_broken")


async def test_a_deleted_pool_loses_its_series(connect):
    api, bridge = await connect()
    api.pools["etl"] = api.real["pool"] | {"name": "etl", "open_slots": 0, "scheduled_slots": 1}
    await bridge.run_for(20)
    assert bridge.series("airflow_pool_exhausted_seconds")
    del api.pools["etl"]
    await bridge.run_for(200)
    assert not bridge.series("airflow_pool_exhausted_seconds") + bridge.scrape().select(
        "airflow_pool_slots", pool="etl"
    )


async def test_an_import_error_that_is_counted_once_for_each_of_its_dags(connect):
    api, bridge = await connect()
    page = {"import_errors": [api.real["import_error"]], "total_entries": 110}
    api.interfere = lambda request: web.json_response(page) if request.path.endswith("/importErrors") else None
    await bridge.run_for(2)
    assert len(bridge.series("airflow_dag_import_error_info")) == 1
    assert api.requests["/api/v2/importErrors"] == 2


async def test_the_audit_log_gives_names_and_never_values(connect, version):
    api, bridge = await connect(version)
    await bridge.run_for(2)
    for entry in api.real["audit"]:
        api.note(entry)
    await bridge.run_for(200)
    changes = Counter(bridge.published("audit", "action", "user", "target", "dag_id"))
    assert set(changes.values()) == {1}
    assert {change for change in changes if change[0] != "trigger"} == {
        ("create_variable", "admin", "db_host", None),
        ("edit_variable", "admin", "db_host", None),
        ("create_connection", "admin", "wh", None),
        ("create_pool", "admin", "tiny", None),
        ("pause", "admin", None, "filler_001"),
        ("pause", "scheduler", None, "pauses_itself"),
    }
    assert len(bridge.scrape().select("airflow_audit_event_timestamp_seconds")) == len(changes)
    assert "s3cr3t" not in bridge.scrape().text + repr(bridge.events)


def changes_of(bridge, *labels):
    shown = bridge.scrape().select("airflow_audit_event_timestamp_seconds")
    return [tuple(map(each.labels.get, labels)) for each in sorted(shown, key=lambda each: each.value)]


async def test_each_change_is_kept_and_says_what_it_was(connect):
    api, bridge = await connect()
    await bridge.run_for(2)
    pause = next(each for each in api.real["audit"] if each["event"] == "patch_dag")
    of_a_run = pause | {"event": "patch_dag_run", "run_id": "r1"}
    for entry in (
        pause,
        pause,
        of_a_run | {"extra": '{"note": "s3cr3t", "state": null}'},
        of_a_run | {"extra": '{"note": "s3cr3t", "state": "failed"}'},
        pause | {"event": "patch_task_instance", "extra": '{"new_state": "success"}'},
    ):
        api.note(entry)
        await bridge.run_for(16)

    assert changes_of(bridge, "action", "summary") == [
        ("pause", None),
        ("pause", None),
        ("note_run", None),
        ("mark_run", "as failed"),
        ("mark_task", "as success"),
    ]
    assert "s3cr3t" not in bridge.scrape().text + repr(bridge.events)


async def test_a_change_of_code_is_among_the_changes(connect):
    api, bridge = await connect()
    api.dag("orders")
    await bridge.run_for(20)
    causes, dag = bridge.core.tracker.causes, bridge.core.tracker.dags.get("prod", "orders")
    for code_hash in ("old", "old", "new", "new"):
        causes.see_code(dag, code_hash)
        await bridge.run_for(2)

    assert changes_of(bridge, "action", "dag_id") == [("change_code", "orders")]


async def test_what_the_audit_log_hides_from_the_login_is_said(connect):
    def hidden():
        return [each.labels["hidden"] for each in bridge.scrape().select("airvane_api_hidden_changes_info")]

    api, bridge = await connect()
    await bridge.run_for(20)
    assert hidden() == ["changes to variables, connections and pools"]
    api.interfere = lambda request: web.json_response({}, status=403) if "eventLogs" in request.path else None
    await bridge.run_for(20)
    assert hidden() == ["the audit log"]
    api.note(next(each for each in api.real["audit"] if each["event"] == "cli_scheduler"))
    api.interfere = lambda _: None
    await bridge.jump(600)
    await bridge.run_for(20)
    assert hidden() == []


async def test_more_tries_than_one_record_holds_are_each_published_once_across_a_restart(connect):
    api, bridge = await connect()
    api.dag("wide")
    await bridge.run_for(10)
    for number in range(1100):
        api.task("wide", "r1", f"t{number}", "success")
    await bridge.run_for(20)
    await bridge.start_again(down_for=200)
    await bridge.run_for(2)
    assert sorted(bridge.published("task", "task_id")) == sorted((f"t{number}",) for number in range(1100))
