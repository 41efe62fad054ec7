"""What `$name` stands for in a rule's source."""

from airvane.settings.thresholds import Thresholds

_BY = "(deployment, component)"
# Health is read without a login. While it cannot be read, the bridge shows what it last said.
_BLIND = (
    'airflow_component_unhealthy_seconds{component=~"api|metadatabase"} >= 30'
    ' or airvane_api_refused_seconds{reason!~"login|permission|token_file"} >= 30'
)
# Health calls a component dead at most this long after its last heartbeat.
_HEALTH_LAG = 90
# Prometheus stores `up` at every scrape, even one that fails. A new Prometheus has stored none yet, and is not failing.
_STORES_NOTHING = '(absent(time() - timestamp(up) < 30) and on () last_over_time(up{job=~".*airvane.*"}[1d]))'


def _down_for(component: str) -> str:
    """How long it has been down: by its silence, unless health says otherwise or the silence is far older."""
    own = f'{{component="{component}"}}'
    silence = f"max by {_BY} (airflow_component_silence_seconds{own})"
    unhealthy = f"max by {_BY} (airflow_component_unhealthy_seconds{own})"
    # Written out, not recorded: a scrape that lands between two rules would resolve the alert for a moment.
    return (
        f"(\n  ({silence} unless on {_BY} (airflow_component_healthy{own} unless on (deployment) ({_BLIND})))\n"
        f"  or ({silence} < {unhealthy} + {_HEALTH_LAG})\n"
        f"  or {unhealthy}\n)"
    )


TERMS = {
    **{name: f'scalar(max(airvane_threshold{{threshold="{name}"}}))' for name in Thresholds.__struct_fields__},
    **{f"{component}_down": _down_for(component) for component in ("scheduler", "triggerer", "dag_processor")},
    "prometheus_stores_nothing": _STORES_NOTHING,
    # Once the alert fires, it takes half as much room again to end it.
    "disk_margin": '(1 + scalar(count(ALERTS{alertname="AirvaneDiskFilling", alertstate="firing"}) or vector(0)) / 2)',
}
# What `$name` stands for in a description.
PHRASES = {
    "age": '{{ $value | humanizeDuration | reReplaceAll "[.][0-9]+" "" }}',
    "moment": '{{ $value | humanizeTimestamp | reReplaceAll ":[0-9.]+ [+]0000" "" }}',
    "count": '{{ $value | printf "%.0f" }}',
}
