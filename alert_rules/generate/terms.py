"""What `$name` stands for in a rule's source."""

from airvane.detectors.components import HEALTH_NOTICES_WITHIN
from airvane.settings.thresholds import Thresholds

# Prometheus stores `up` at every scrape, even one that fails. A new Prometheus has stored none yet, and is not failing.
_STORES_NOTHING = '(absent(time() - timestamp(up) < 30) and on () last_over_time(up{job=~".*airvane.*"}[1d]))'

TERMS = {
    **{name: f'scalar(max(airvane_threshold{{threshold="{name}"}}))' for name in Thresholds.__struct_fields__},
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
