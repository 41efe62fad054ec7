"""What the alert rules cost a real Prometheus that scrapes a real bridge."""

import math
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import click
import psutil
import requests

from alert_rules.generate.files import FOLDER
from alert_rules.generate.records import STEP
from tests.support.bridge import Bridge, running_bridge
from tests.support.prometheus import Prometheus, running_prometheus
from tests.support.waiting import until

_BUDGET = 0.1
_READINGS = 6
_FIRING = 'ALERTS{alertname="AirflowDagFailed", alertstate="firing"}'


def _end_runs(bridge: Bridge, dags: int, state: str) -> None:
    for number in range(dags):
        bridge.send(f"dagrun.duration.{state},dag_id=dag_{number}:1000|ms")
        if number % 100 == 0:
            bridge.scrape("fast")


def _fail(bridge: Bridge, dags: int) -> None:
    """As the plugin tells it, since every rule carries a failure's error and links along."""
    now = datetime.now(UTC).isoformat()
    for number in range(dags):
        url = f"https://airflow.example.com/dags/dag_{number}/runs/scheduled__{now}"
        run = {"dag_id": f"dag_{number}", "run_id": f"scheduled__{now}", "run_url": url, "state": "failed"}
        run |= dict.fromkeys(("at", "started_at", "ended_at"), now)
        task = {"task_id": "load", "try_number": 2, "log_url": f"{url}/tasks/load", "error": "KeyError: 'vat_rate'"}
        events = [{"kind": "task", **run, **task}, {"kind": "run", **run}]
        requests.post(f"{bridge.url}/v1/events", json=events, timeout=60).raise_for_status()


@dataclass(frozen=True)
class Cost:
    rules: dict[str, float]
    """Each rule's least share of its interval, of several readings, since a busy machine only ever adds to it."""
    cpu_share: float
    """Of one core, for all that Prometheus does."""


def _cost(prometheus_url: str, process: psutil.Process) -> Cost:
    least: dict[str, float] = {}
    process.cpu_percent()
    for _ in range(_READINGS):
        time.sleep(STEP)
        for group in requests.get(f"{prometheus_url}/api/v1/rules", timeout=60).json()["data"]["groups"]:
            for place, rule in enumerate(group["rules"], start=1):
                name = f"{rule['name']}, rule {place} of {group['name']}"
                if rule.get("lastError"):
                    raise click.ClickException(f"{name}: {rule['lastError']}")
                least[name] = min(rule["evaluationTime"] / group["interval"], least.get(name, math.inf))
    return Cost(least, process.cpu_percent() / 100)


@contextmanager
def alerting(dags: int, failing: int, settings: str = "") -> Iterator[tuple[Bridge, Prometheus]]:
    with tempfile.TemporaryDirectory() as folder, running_bridge(Path(folder, "bridge"), settings) as bridge:
        _end_runs(bridge, dags, "success")
        _fail(bridge, failing)
        job = {
            "job_name": "airvane",
            "scrape_interval": f"{STEP}s",
            "params": {"tier": ["fast"]},
            "static_configs": [{"targets": [f"127.0.0.1:{bridge.http_port}"]}],
        }
        config = {"rule_files": [f"{FOLDER}/*.yml"], "scrape_configs": [job]}
        with running_prometheus(Path(folder, "prometheus"), config=config) as prometheus:
            until(lambda: prometheus.query("up == 1") and len(prometheus.query(_FIRING)) == failing, "the alerts")
            yield bridge, prometheus


@click.command(help=__doc__)
@click.option("--dags", default=3000, show_default=True)
def main(dags: int) -> None:
    # DAGs that fail one by one cost most, since Prometheus writes each one's page anew at every evaluation.
    cases = {
        "failing": (0, ""),
        "failing in a surge": (dags // 6, ""),
        "failing one by one": (dags // 10, f"thresholds: {{surge_dags: {dags}}}"),
    }
    shares = []
    for how, (failing, settings) in cases.items():
        with alerting(dags, failing, settings) as (_, prometheus):
            cost = _cost(prometheus.url, psutil.Process(prometheus.process.pid))
        shares.append(sum(cost.rules.values()))
        print(f"{dags} DAGs, {failing} {how}: {shares[-1]:.1%} of their intervals, and {cost.cpu_share:.1%} of a core")
        for name, share in Counter(cost.rules).most_common(3):
            print(f"{share:7.1%}  {name}")
    print(f"Target: under {_BUDGET:.0%}")
    sys.exit(max(shares) >= _BUDGET)


if __name__ == "__main__":
    main()
