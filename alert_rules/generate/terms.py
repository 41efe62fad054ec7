"""What `$name` stands for in a rule's source."""

from airvane.detectors.components import HEALTH_NOTICES_WITHIN
from airvane.settings.thresholds import Thresholds
from alert_rules.generate.records import RECENTLY

# Prometheus stores `up` at every scrape, even one that fails. A new Prometheus has stored none yet, and is not failing.
_STORES_NOTHING = '(absent(time() - timestamp(up) < 30) and on () last_over_time(up{job=~".*airvane.*"}[1d]))'

# Where one Prometheus scrapes several bridges, each target has a `bridge` label. A single bridge has none.
# One whose target is gone counts a while longer, since Kubernetes removes that of a pod which is down.
_BRIDGES = f'(up{{job="airvane"}} or last_over_time(up{{job="airvane", bridge!=""}}{RECENTLY}))'
# A threshold is that of the series's own bridge, so it must follow an operator.
_THRESHOLD = 'on (bridge) group_left () max by (bridge) (airvane_threshold{{threshold="{}"}})'

TERMS = {
    **{name: _THRESHOLD.format(name) for name in Thresholds.__struct_fields__},
    "bridges": _BRIDGES,
    "health_notices_within": str(HEALTH_NOTICES_WITHIN),
    "prometheus_stores_nothing": _STORES_NOTHING,
    # Once the alert fires, it takes half as much room again to end it.
    "disk_margin": '(1 + scalar(count(ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}) or vector(0)) / 2)',
}
# What `$name` stands for in a description.
PHRASES = {
    "age": '{{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}',
    "moment": '{{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}',
    "why_launches_fail": (
        '{{ if eq $labels.cause "broker" }}Celery\'s broker does not take them in time'
        '{{ else if eq $labels.cause "worker" }}Their command fails on a Celery worker'
        '{{ else if eq $labels.cause "kubernetes" }}Kubernetes refuses their pods'
        "{{ else }}The executor gives their tasks up before they begin: look at its broker and workers{{ end }}."
    ),
    "count": '{{ $value | printf "%.0f" }}',
}


def while_unreached(record: str) -> str:
    """The record's last result, for as long as its bridge does not answer. A job of any name will do for just one."""
    return (
        f"({record} unless on () airvane_threshold\n"
        f"    or {record} unless on (bridge) airvane_threshold and on (bridge) {_BRIDGES})"
    )
