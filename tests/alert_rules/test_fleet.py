"""One Prometheus, or vmalert, over several bridges. Each target has a `bridge` label."""

import contextlib
import signal
import subprocess
from datetime import UTC, datetime

import pytest
import requests
import yaml

from tests.alert_rules.evaluation import promtool, write_rules
from tests.stack.test_own_stack import rendered
from tests.stack.victoria import running_victoria, victoria_program
from tests.support.bridge import running_bridge
from tests.support.newer_programs import RELEASES
from tests.support.ports import free_port
from tests.support.prometheus import running_prometheus
from tests.support.receivers import webhook_receiver
from tests.support.waiting import until

SCHEDULER = 'airflow_component_down_seconds{{bridge="{0}", deployment="{0}-prod", component="scheduler"}}'
THRESHOLD = 'airvane_threshold{{bridge="{}", threshold="scheduler_silent"}}'
UP = 'up{{job="airvane", bridge="{}"}}'
DROPPED = 'airvane_dropped_recent{{bridge="{}", reason="kernel"}}'


def assert_firing(folder, release, series, expected, interval="5s"):
    """`expected` has, for each time, every alert that fires, as its name and its bridge."""
    write_rules(folder, "")
    query = 'group by (alertname, bridge) (ALERTS{alertstate="firing", severity!="none"})'
    checks = [
        {
            "eval_time": time,
            "expr": query,
            "exp_samples": [{"labels": f'{{alertname="{name}", bridge="{of}"}}', "value": 1} for name, of in alerts],
        }
        for time, alerts in expected.items()
    ]
    inputs = [{"series": name, "values": values} for name, values in series.items()]
    case = {"interval": interval, "input_series": inputs, "promql_expr_test": checks}
    test = {"rule_files": ["heartbeats.yml", "monitoring.yml"], "evaluation_interval": interval, "tests": [case]}
    (folder / "case.yaml").write_text(yaml.safe_dump(test))
    promtool("test", "rules", folder / "case.yaml", release=release)


@pytest.mark.parametrize("release", RELEASES)
def test_a_dead_bridge_holds_and_blames_only_its_own(tmp_path, release):
    series = {
        **{name.format("eu"): "99 stale _x14" for name in (SCHEDULER, DROPPED)},
        THRESHOLD.format("eu"): "60 stale _x14 60",
        UP.format("eu"): "1 0+0x14 1",
        **{name.format("us"): "99x3 stale" for name in (SCHEDULER, DROPPED)},
        THRESHOLD.format("us"): "60x16",
        UP.format("us"): "1x16",
    }
    eu, us = ([("AirflowSchedulerDown", name), ("AirvaneDroppingData", name)] for name in ("eu", "us"))

    assert_firing(
        tmp_path, release, series, {"15s": eu + us, "20s": eu, "75s": [*eu, ("AirvaneBridgeDown", "eu")], "80s": []}
    )


@pytest.mark.parametrize("release", RELEASES)
def test_each_bridge_has_its_own_thresholds(tmp_path, release):
    series = {SCHEDULER.format("eu"): "99", SCHEDULER.format("us"): "99"}
    series |= {THRESHOLD.format("eu"): "60", THRESHOLD.format("us"): "600"}

    assert_firing(tmp_path, release, series, {"0s": [("AirflowSchedulerDown", "eu")]})


@pytest.mark.parametrize("release", RELEASES)
def test_a_bridge_whose_target_is_removed_is_missed_for_an_hour(tmp_path, release):
    series = {name.format("eu"): "99 stale" for name in (SCHEDULER, THRESHOLD, UP)}
    series |= {name.format("us"): "1x17" for name in (THRESHOLD, UP)}
    missed = [("AirflowSchedulerDown", "eu"), ("AirvaneBridgeDown", "eu")]

    assert_firing(tmp_path, release, series, {"60m": missed, "68m": []}, interval="4m")


@contextlib.contextmanager
def in_prometheus(folder, jobs, rules, alertmanager):
    target = {"static_configs": [{"targets": [alertmanager.removeprefix("http://")]}]}
    config = {"scrape_configs": jobs, "rule_files": [rules], "alerting": {"alertmanagers": [target]}}
    with running_prometheus(folder, config=config, flags=["--rules.alert.resend-delay=5s"]) as prometheus:
        yield prometheus.url


@contextlib.contextmanager
def in_vmalert(folder, jobs, rules, alertmanager):
    (scrapes := folder.with_suffix(".yml")).write_text(yaml.safe_dump({"scrape_configs": jobs}))
    with running_victoria(folder, f"-promscrape.config={scrapes}", "-search.latencyOffset=10s") as url:
        flags = [f"-{use}.url={url}" for use in ("datasource", "remoteWrite", "remoteRead")]
        flags += ["-datasource.queryStep=5m", f"-notifier.url={alertmanager}", f"-rule={rules}", "-loggerLevel=WARN"]
        with subprocess.Popen(
            [victoria_program("vmalert"), *flags, f"-httpListenAddr=127.0.0.1:{free_port()}"]
        ) as vmalert:
            try:
                yield url
            finally:
                vmalert.kill()


@pytest.mark.slow
@pytest.mark.parametrize("running_rules", [in_prometheus, in_vmalert])
def test_two_real_bridges(tmp_path, running_rules):
    files = rendered(tmp_path, "") / "prometheus"
    with (
        running_bridge(tmp_path / "eu", "deployments: {paris: {}}") as eu,
        running_bridge(tmp_path / "us", "deployments: {ohio: {}}") as us,
        webhook_receiver() as alertmanager,
    ):
        targets = [
            {"targets": [f"127.0.0.1:{bridge.http_port}"], "labels": {"bridge": name, "instance": name}}
            for name, bridge in {"eu": eu, "us": us}.items()
        ]
        jobs = [
            job | {"static_configs": targets}
            for job in yaml.safe_load((files / "scrape.yml").read_text())["scrape_configs"]
        ]

        def sent(name, *, resolved=False):
            return {
                alert["labels"].get("bridge"): alert
                for page, at in zip(list(alertmanager.pages), alertmanager.times, strict=False)
                for alert in page
                if alert["labels"]["alertname"] == name
                and (datetime.fromisoformat(alert["endsAt"]) <= datetime.fromtimestamp(at, UTC)) == resolved
            }

        with running_rules(tmp_path / "store", jobs, str(files / "rules/*.yml"), alertmanager.url.rstrip("/")) as url:
            for bridge in (eu, us):
                bridge.send("dagrun.duration.failed,dag_id=orders:1000|ms")
            until(lambda: len(sent("AirflowDagFailed")) == 2, "a failure from each bridge", 180)
            in_fast_scrape = {"query": 'airflow_incident{job="airvane", bridge="eu"}'}
            until(lambda: requests.get(f"{url}/api/v1/query", in_fast_scrape).json()["data"]["result"], "its scrape")
            eu.stop(signal.SIGKILL)
            us.send("dagrun.duration.success,dag_id=orders:1000|ms")
            until(lambda: sent("AirvaneBridgeDown"), "the dead bridge's alert", 240)
            until(lambda: sent("AirflowDagFailed", resolved=True), "the recovery on the other bridge", 180)

            assert list(sent("AirflowDagFailed", resolved=True)) == ["us"]
            assert list(sent("AirvaneBridgeDown")) == ["eu"]
            said = sent("AirvaneBridgeDown")["eu"]["annotations"]
            assert said["description"].startswith("Prometheus has not reached the bridge eu for a minute or more.")
            assert said["silence_url"].endswith("?alertname=AirvaneBridgeDown&bridge=eu")
            labels = {name for name, text in sent("AirflowDagFailed")["eu"]["labels"].items() if text}
            assert labels - {"alertgroup"} == {"alertname", "bridge", "deployment", "dag_id", "impact", "severity"}

            eu.start()
            until(lambda: sent("AirvaneBridgeDown", resolved=True), "the bridge's return", 180)
            assert list(sent("AirflowDagFailed", resolved=True)) == ["us"]
