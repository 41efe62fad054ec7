"""What the viewer gives Prometheus, for the dashboards: what is silenced, and when each alert began."""

import math
from collections.abc import Mapping

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from airvane.base.families import Family, Kind
from airvane.stack.paging import silences
from airvane.stack.paging.user_rules import USER_LABEL
from airvane.viewer.watch import AlertWatch

ABOUT = ("dag_id", "check", "pool", "queue", "sink", "integration", "reason")
IDENTITY = ("alertname", "severity", "deployment", *ABOUT)
"""The labels by which the dashboards tell Airvane's alerts apart."""
OTHERS = "other_labels"
"""The rest, of an alert from the user's rules, which may have any."""

SILENCE_END = Family(
    "airvane_silence_end_timestamp_seconds",
    Kind.GAUGE,
    "From the viewer: when each silence that holds is to end. NaN for an acknowledgement.",
    ("deployment", "covers", "who", "reason"),
)
ALERT_START = Family(
    "airvane_alert_start_timestamp_seconds",
    Kind.GAUGE,
    "From the viewer: when each open alert began, even before a restart. `silenced` says by whom and until when.",
    (*IDENTITY, OTHERS, "silenced"),
)
FAMILIES = SILENCE_END, ALERT_START


def exposition(watch: AlertWatch) -> bytes:
    registry = CollectorRegistry()
    ends, starts = (Gauge(each.name, each.help, each.labels, registry=registry) for each in FAMILIES)
    holding = [each for each in silences.worth_listing(watch.silences) if silences.holds(each) and not watch.trouble]
    for each in holding:
        named = {matcher.name: matcher.value for matcher in each.matchers if matcher.operator == "="}
        end = math.nan if silences.is_acknowledgement(each) else each.ends_at.timestamp()
        ends.labels(named.get("deployment", ""), silences.subject(each), silences.author(each), each.comment).set(end)
    longest_first = sorted(holding, key=lambda each: each.ends_at, reverse=True)
    for alert in watch.open.values():
        silenced = next((silences.who_and_when(each) for each in longest_first if each.covers(alert.labels)), "")
        identity = (alert.labels.get(name, "") for name in IDENTITY)
        starts.labels(*identity, _others(alert.labels), silenced).set(alert.started)
    return generate_latest(registry)


def _others(labels: Mapping[str, str]) -> str:
    names = labels.keys() - {*IDENTITY, USER_LABEL} if USER_LABEL in labels else ()
    return " ".join(f"{name}={labels[name]}" for name in sorted(names))
