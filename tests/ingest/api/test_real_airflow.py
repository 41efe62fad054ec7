"""The poller beside a real Airflow with more DAGs than fit a page, under `airvane up`.

Two deployments watch the one Airflow: `prod` sends metrics and has a viewer's login, and `hosted` sends none and has an
admin's login.
"""

import asyncio
import json
import shlex
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests

from tests.ingest.api.real_dags import DAGS, FILLERS, make_late
from tests.ingest.api.tls_front import tls_front
from tests.support.airflow import Airflow, running_airflow
from tests.support.bridge import running_bridge
from tests.support.browser import running_browser
from tests.support.receivers import Webhook, webhook_receiver
from tests.support.scrapes import Scrape
from tests.support.stack import Stack, free_ports, running_stack
from tests.support.waiting import until

pytestmark = [pytest.mark.airflow, pytest.mark.slow, pytest.mark.timeout(900)]

ALL_DAGS = FILLERS + 11
FAILING = "airflow_dag_failing_since_timestamp_seconds"
ERROR = "ConnectionError: no route to postgres://***@warehouse/ledger"
# Parsing so many DAGs again and again would only slow the test.
SELDOM = {section: {"min_file_process_interval": 900} for section in ("scheduler", "dag_processor")}


@dataclass
class Watched:
    airflow: Airflow
    stack: Stack
    webhook: Webhook
    folder: Path
    is_airflow_2: bool

    def when(self, condition, what):
        def scrape():
            found = Scrape(requests.get(f"{self.stack.url('bridge')}/metrics", timeout=30).content.decode())
            return condition(found) and found

        return until(scrape, what, 150, interval=1)

    def events(self, kind):
        documents = map(json.loads, (self.folder / "events.jsonl").read_text(encoding="utf-8").splitlines())
        return [each for each in documents if (each["deployment"], each["kind"]) == ("hosted", kind)]

    def status(self, *flags):
        command = [sys.executable, "-m", "airvane", "status", "--config", self.folder / "airvane.yml", *flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module", params=["2.11.2", "3.4.1", "3.1.8-fab"])
def watched(request, tmp_path_factory):
    folder, ports = tmp_path_factory.mktemp("polled"), free_ports()
    version, _, fab = request.param.partition("-")
    with (
        webhook_receiver() as webhook,
        running_airflow(
            folder, version, statsd_port=ports["statsd"], dags=DAGS, also=["api"], options=SELDOM, fab=bool(fab)
        ) as airflow,
    ):
        airflow.until(lambda: len(airflow.query("SELECT 1 FROM dag")) == ALL_DAGS, "every DAG")
        assert airflow.api("PATCH", "/dags/fine", json={"is_paused": False}).ok
        airflow.until(lambda: airflow.query("SELECT 1 FROM dag_run WHERE state = 'success'"), "the scheduled run")
        make_late(airflow, is_airflow_2=version.startswith("2."))
        logins = {
            user: f"url: '{airflow.url}', username: {user}, password: '{word}'"
            for user, word in airflow.passwords.items()
        }
        if not version.startswith("2."):
            (folder / "token").write_text(airflow.token("admin"))
            logins["admin"] = f"url: '{airflow.url}', token_file: token"
        settings = f"""
deployments:
  prod: {{statsd_prefix: airflow, {logins["viewer"]}}}
  hosted: {{statsd_prefix: none, {logins["admin"]}}}
notify: [{{webhook: {{url: '{webhook.url}'}}}}]
events: {{destinations: [{{json_lines: {{path: '{folder}/events.jsonl'}}}}]}}
"""
        with running_stack(folder, settings, ports=ports) as stack:
            yield Watched(airflow, stack, webhook, folder, version.startswith("2."))


def test_health_every_dag_and_its_import_error(watched):
    scrape = watched.when(
        lambda found: (
            found.total("airflow_dag_info") == 2 * ALL_DAGS
            and found.total("airflow_dag_import_errors", deployment="hosted") == 1
            and found.select("airflow_dag_import_error_info", deployment="hosted")
        ),
        "every DAG",
    )
    healthy = scrape.by("airflow_component_healthy", "component", deployment="prod")
    assert healthy.keys() == {"api", "metadatabase", "scheduler"} | (
        set() if watched.is_airflow_2 else {"dag_processor"}
    )
    assert scrape.value("airflow_dag_info", deployment="prod", dag_id="ledger", team="finance", impact="critical")
    assert scrape.total("airflow_dag_info", deployment="prod", team="ana") == FILLERS
    due = scrape.value("airflow_dag_next_run_timestamp_seconds", deployment="prod", dag_id="fine")
    assert due % 86400 == pytest.approx(3 * 3600, abs=30)  # A busy server's first answer reads as a slow clock.
    [broken] = scrape.select("airflow_dag_import_error_info", deployment="hosted")
    assert broken.labels["error"] == "ModuleNotFoundError: No module named 'no_such_module'"
    assert not scrape.select("airvane_api_refused_seconds")


def test_the_page_names_the_task_the_error_and_a_log_link_that_opens(watched):
    airflow = watched.airflow
    run_id = airflow.trigger("ledger")
    assert airflow.wait_for_run(run_id) == "failed"
    ended = time.monotonic()
    for deployment in ("prod", "hosted"):
        page = watched.webhook.wait_for("AirflowDagFailed", deployment=deployment, dag_id="ledger", timeout=150)
        print(f"{deployment} was paged {time.monotonic() - ended:.0f} s after the failure")
        assert page["labels"].items() >= {"team": "finance", "severity": "critical"}.items()
        said = {"task_id": "extract", "try_number": "1", "error": ERROR, "run_id": run_id}
        assert page["annotations"].items() >= said.items()
    assert "hunter2" not in json.dumps(watched.webhook.pages)
    with running_browser() as browser:
        tab = browser.new_page()
        tab.set_default_timeout(120_000)
        tab.goto(page["annotations"]["log_url"])
        tab.fill("input[name=username]", "viewer")
        tab.fill("input[name=password]", airflow.passwords["viewer"])
        tab.press("input[name=password]", "Enter")
        tab.wait_for_url(lambda url: "login" not in url)
        tab.goto(page["annotations"]["log_url"])
        tab.get_by_text("no route to postgres").first.wait_for(state="attached")


def test_status_names_the_failure_and_its_commands_work(watched):
    done = watched.status()
    print(done.stdout)
    assert done.returncode == 1
    assert f"task  extract, try 1\n      error {ERROR}" in done.stdout
    troubles = json.loads(watched.status("--json").stdout)["deployments"][0]["dags"]
    [trouble] = [each for each in troubles if each["problem"] == "failed"]
    if "clear" in trouble["commands"]:  # 3.1 has none for a run with no logical date.
        watched.airflow.cli(*shlex.split(trouble["commands"]["clear"])[1:], "--yes")
        watched.when(lambda found: found.select(FAILING, deployment="prod", try_number="2"), "the run to fail again")
    watched.airflow.cli("dags", "pause", trouble["dag_id"])
    watched.when(
        lambda found: (
            len(found.select("airflow_dag_paused_timestamp_seconds", reason="critical")) == 2
            and not found.select(FAILING)
        ),
        "the pause to end the failure",
    )


def test_a_sigkill_a_mapped_task_a_self_pause_and_a_mark_by_hand(watched):
    airflow = watched.airflow
    runs = {dag_id: airflow.trigger(dag_id) for dag_id in ("killed", "mapped", "pauses_itself", "retried", "patient")}
    for run_id in runs.values():
        airflow.wait_for_run(run_id)
    scrape = watched.when(
        lambda found: (
            {"killed", "mapped"}
            <= {each.labels["dag_id"] for each in found.select(FAILING, deployment="prod") if "error" in each.labels}
            and found.select("airflow_dag_paused_timestamp_seconds", deployment="prod", reason="auto")
        ),
        "the failures to be explained",
    )
    errors = {each.labels["dag_id"]: each.labels["error"] for each in scrape.select(FAILING, deployment="prod")}
    assert "SIGKILL" in errors["killed"]
    assert errors["mapped"] == "ZeroDivisionError: division by zero"
    assert airflow.api("PATCH", f"/dags/killed/dagRuns/{runs['killed']}", json={"state": "success"}).ok
    scrape = watched.when(lambda found: not found.select(FAILING, dag_id="killed"), "the mark to end the failure")
    assert scrape.by("airflow_dag_runs_total", "state", deployment="prod", dag_id="killed") == {"failed": 1}


def test_every_try_in_the_database_comes_out_once(watched):
    tries = [("retried", "work", 1, "retrying"), ("retried", "work", 2, "retrying"), ("retried", "work", 3, "success")]
    others = [("mapped", "divide", 1, "failed"), ("mapped", "divide", 1, "success"), ("killed", "work", 1, "failed")]

    def ended():
        found = [each for each in watched.events("task") if each["state"] != "running"]
        return Counter((each["dag_id"], each["task_id"], each["try_number"], each["state"]) for each in found)

    wanted = {*tries, *others, ("ledger", "load", 0, "upstream_failed"), ("ledger", "extract", 1, "failed")}
    wanted |= {("patient", *each[1:]) for each in tries}
    until(lambda: ended().keys() >= wanted, "every try", 150)
    assert set(ended().values()) == {1}
    assert {each for each in ended() if each[0] in {"patient", "retried"}} <= wanted
    assert [each["dag_id"] for each in watched.events("task") if each.get("killed")] == ["killed"]
    counted = {"up_for_retry": 2, "success": 1}
    watched.when(
        lambda found: (
            found.by("airflow_task_outcomes_total", "state", deployment="hosted", dag_id="retried") == counted
        ),
        "the tries to be counted with no metrics",
    )


def test_waits_deadlines_history_and_changes(watched):
    airflow = watched.airflow
    assert airflow.api("POST", "/pools", json={"name": "tiny", "slots": 0, "include_deferred": False}).ok
    assert airflow.api("POST", "/variables", json={"key": "db_host", "value": "s3cr3t"}).ok
    for dag_id in ("starved", "hanging", *["fine"] * 4):
        airflow.trigger(dag_id)
    wanted = [
        ("airflow_task_longest_wait_seconds", {"deployment": "prod", "pool": "tiny", "state": "scheduled"}),
        ("airflow_pool_exhausted_seconds", {"deployment": "hosted", "pool": "tiny"}),
        ("airflow_dag_deadline_missed_seconds", {"deployment": "prod", "dag_id": "hanging"}),
        ("airflow_dag_open_run_seconds", {"deployment": "prod", "dag_id": "hanging", "state": "running"}),
        ("airflow_dag_usual_duration_seconds", {"deployment": "prod", "dag_id": "fine"}),
        ("airflow_audit_event_timestamp_seconds", {"deployment": "hosted", "target": "db_host", "user": "admin"}),
    ]
    for name, labels in wanted:
        scrape = watched.when(lambda found, name=name, labels=labels: found.select(name, **labels), name)
    assert scrape.total("airflow_tasks_not_queued_seconds") == 0
    assert "s3cr3t" not in scrape.text + (watched.folder / "events.jsonl").read_text(encoding="utf-8")
    assert not scrape.select("airvane_api_refused_seconds")


def test_a_missing_run_a_stale_dag_and_a_dead_queue(watched):
    def dags_of(scrape, name):
        return scrape.by(name, "dag_id", deployment="prod")

    watched.airflow.database.execute(
        "UPDATE task_instance SET state = 'queued', queue = 'gpu', queued_dttm = datetime('now') || '.000000' "
        "WHERE dag_id = 'starved'"
    )
    watched.when(lambda found: found.total("airflow_queue_unserved_seconds", queue="gpu"), "a dead queue")
    overdue, stale = "airflow_dag_run_overdue_seconds", "airflow_dag_stale_seconds"
    scrape = watched.when(lambda found: dags_of(found, overdue) and dags_of(found, stale), "late DAGs")
    assert dags_of(scrape, overdue).keys() == {"passed_over"}
    assert dags_of(scrape, stale) == {"by_asset": pytest.approx(6.25 * 3600, abs=900)}


async def test_a_new_bridge_learns_history_over_tls_and_names_each_api_error(watched, tmp_path):
    airflow = watched.airflow
    logins = {
        "right": f"username: viewer, password: '{airflow.passwords['viewer']}'",
        "wrong": "username: viewer, password: x",
    }
    if not watched.is_airflow_2:
        (tmp_path / "token").write_text(airflow.token("viewer"))
        logins["right"] = "token_file: token"
    keys = {name: f"ca_file: ca.pem, {login}" for name, login in logins.items()} | {"untrusting": ""}

    def learnt(url):
        deployments = "".join(f"\n  {name}: {{url: '{url}', {rest}}}" for name, rest in keys.items())
        with running_bridge(tmp_path, f"deployments:{deployments}") as bridge:
            return bridge.scrape_when(
                lambda found: (
                    found.total("airflow_dag_usual_gap_seconds", dag_id="by_asset") == 3600
                    and found.select("airvane_api_last_success_timestamp_seconds", resource="import_errors")
                    and found.select("airflow_dags")
                    and len(found.select("airvane_api_refused_seconds")) >= 2
                ),
                "history and the API errors",
                150,
            )

    async with tls_front(urlsplit(airflow.url).port, tmp_path / "ca.pem") as url:
        scrape = await asyncio.to_thread(learnt, url)
    api_errors = scrape.by("airvane_api_refused_seconds", "deployment", "reason")
    assert api_errors.keys() == {("wrong", "login"), ("untrusting", "tls")}
    # 3.4 hides the broken file from a viewer.
    is_hidden = bool(scrape.select("airflow_deployment_info", version="3.4.1"))
    assert scrape.by("airflow_dag_import_errors", "deployment") == ({} if is_hidden else {"right": 1})


def test_a_deleted_dag_and_a_dead_scheduler_database_and_api(watched):
    airflow = watched.airflow
    assert airflow.api("DELETE", "/dags/mapped").ok
    watched.when(
        lambda found: all("audit" in each.name for each in found.samples if each.labels.get("dag_id") == "mapped"),
        "no series",
    )
    faults = {
        "scheduler": airflow["scheduler"].kill,
        "metadatabase": lambda: airflow.database.execute("ALTER TABLE job RENAME TO lost"),
        "api": airflow["api"].kill,
    }
    for name, cause in faults.items():
        cause()
        scrape = watched.when(
            lambda found, name=name: len(found.select("airflow_component_unhealthy_seconds", component=name)) == 2, name
        )
    assert scrape.total("airflow_dag_info") == 2 * (ALL_DAGS - 1)
    assert "Traceback" not in watched.stack.log("bridge")
