"""The rules in a real Prometheus, paging through a real Alertmanager.

A page of metrics stands in for the bridge, so that each test sets the series exactly.
"""

import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import requests
import yaml

from airvane.base.labels import label_text
from airvane.settings import Settings
from airvane.stack.paging.links import public_links
from airvane.stack.paging.rules import rule_files
from tests.stack.paging.servers import Server, running_alertmanager
from tests.support.metrics_page import metrics_page
from tests.support.newer_programs import program
from tests.support.receivers import webhook_receiver
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("release", ["installed", "forky"])]

THRESHOLDS = [
    f'airvane_threshold{{threshold="{name}"}} {getattr(Settings().thresholds, name)}'
    for name in Settings().thresholds.__struct_fields__
]
SILENT = 'airflow_component_down_seconds{deployment="prod",component="scheduler"} 99'
EXHAUSTED = 'airflow_pool_exhausted_seconds{deployment="test",pool="etl"} 999'
STALLED = 'airflow_queue_stalled_seconds{deployment="prod"} 999'


def failing(dag_id, severity="warning", **more):
    labels = label_text(alertname="AirflowDagFailed", deployment="prod", dag_id=dag_id, severity=severity, **more)
    return f"airflow_incident{{{labels}}} {time.time()}"


@pytest.fixture
def stack(tmp_path, release):
    with ExitStack() as exits:
        starts = (lambda: metrics_page(THRESHOLDS), *[webhook_receiver] * 3)
        bridge, hook, slack, switch = (exits.enter_context(start()) for start in starts)
        settings = f"""
        notify:
          - watchdog: {{url: "{switch.url}"}}
          - webhook: {{url: "{hook.url}"}}
          - slack: {{webhook_url: "{slack.url}"}}
        """
        alertmanager = exits.enter_context(running_alertmanager(tmp_path, settings, release))
        rules = rule_files(Settings(), public_links(Settings(), grafana=False))
        config = {
            "rule_files": list(rules),
            "alerting": {"alertmanagers": [{"static_configs": [{"targets": [alertmanager.address]}]}]},
            "scrape_configs": [
                {"job_name": "any", "scrape_interval": "5s", "static_configs": [{"targets": [bridge.address]}]}
            ],
        }
        for name, text in (rules | {"prometheus.yaml": yaml.safe_dump(config)}).items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        flags = [f"--config.file={tmp_path}/prometheus.yaml", f"--storage.tsdb.path={tmp_path}/data"]
        prometheus = exits.enter_context(Server(tmp_path, [program("prometheus", release), *flags]))
        yield SimpleNamespace(
            bridge=bridge, hook=hook, slack=slack, switch=switch, alertmanager=alertmanager, prometheus=prometheus
        )


def sent(hook):
    return [(page["commonLabels"]["alertname"], page["status"]) for page in hook.pages]


@pytest.mark.timeout(900)
def test_outages_and_restarts_resolve_nothing_and_repeat_nothing(stack):
    names = ["AirflowDagFailed", "AirflowPoolExhausted", "AirflowSchedulerDown"]
    stack.bridge.lines = [SILENT, EXHAUSTED, failing("orders", error="first"), STALLED]
    until(lambda: len(stack.hook.pages) == 3, "three pages")

    stack.prometheus.stop()
    stack.bridge.lines[2] = failing("orders", error="second")
    stack.prometheus.start()
    stack.alertmanager.stop()
    stack.alertmanager.start()
    time.sleep(20)
    stack.bridge.up = False
    stack.hook.wait_for("AirvaneBridgeDown", timeout=150)
    stack.prometheus.stop()
    stack.prometheus.start()
    # Past the four minutes for which Alertmanager keeps an alert, and Prometheus's five for a series.
    time.sleep(310)
    stack.bridge.up = True
    stack.hook.wait_for("AirvaneBridgeDown", "resolved")
    time.sleep(40)

    assert sorted(sent(stack.hook)[:3]) == [(name, "firing") for name in names]
    assert sent(stack.hook)[3:] == [("AirvaneBridgeDown", "firing"), ("AirvaneBridgeDown", "resolved")]

    stack.bridge.lines = []
    until(lambda: len(stack.hook.pages) == 8, "three resolutions")
    assert sorted(sent(stack.hook)[5:]) == [(name, "resolved") for name in names]


def test_a_surge_is_one_message_for_each_severity_and_the_switch_alone_receives_the_watchdog(stack):
    for number in range(500):
        stack.bridge.lines.append(failing(f"dag_{number:03}", "warning" if number % 10 else "critical", surge="1"))
    until(lambda: len(stack.slack.pages) >= 2, "the surge's messages", 150)
    until(lambda: len(stack.switch.pages) >= 2, "the watchdog's second call", 90)
    del stack.bridge.lines[250:]
    time.sleep(45)

    pages = {page["attachments"][0]["title"]: page["attachments"][0] for page in stack.slack.pages}
    # Those that have ended wait for the surge's update.
    assert len(stack.slack.pages) == 2
    assert all(f"dag_{n:03}" in pages["CRITICAL: DAG failed: 50 in a surge (prod)"]["text"] for n in range(0, 500, 10))
    assert pages["WARNING: DAG failed: 450 in a surge (prod)"]["text"].endswith(" and 430 more.")
    assert "|Silence>" in pages["WARNING: DAG failed: 450 in a surge (prod)"]["fields"][0]["value"]
    assert set(sent(stack.switch)) == {("AirvaneWatchdog", "firing")}
    assert not stack.alertmanager.page_log.alerts("AirvaneWatchdog")


def test_the_last_message_has_the_reason_that_the_bridge_last_gave(stack):
    stack.bridge.lines = [failing("mended"), failing("paused")]
    until(lambda: len(stack.slack.pages) == 2, "two pages")
    stack.bridge.lines = [
        failing("mended", ended="A run has succeeded.", recovered="true"),
        failing("paused", ended="The DAG was paused by <ann>."),
    ]
    ending = {"query": 'airvane:incident{ended!=""}'}
    until(lambda: requests.get(f"{stack.prometheus.url}/api/v1/query", ending).json()["data"]["result"], "the reasons")
    stack.bridge.lines = []
    until(lambda: len(stack.slack.pages) == 4, "two endings")

    assert {
        page["attachments"][0]["title"]: page["attachments"][0]["text"].partition(" It fired")[0]
        for page in stack.slack.pages[2:]
    } == {
        "RESOLVED: DAG failed: mended (prod)": "A run has succeeded.",
        "CLOSED: DAG failed: paused (prod)": "The DAG was paused by &lt;ann&gt;.",
    }
