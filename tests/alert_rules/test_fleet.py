"""One Prometheus, or vmalert, over several bridges. Each target has a `bridge` label."""

import pytest
import yaml

from tests.alert_rules.evaluation import promtool, write_rules
from tests.support.newer_programs import RELEASES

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
