"""The alerts by which Alertmanager learns that Prometheus has stopped judging the rules."""

from airvane.stack.paging.routing import TEST_LABEL

LONGEST_OUTAGE = 3900
"""Seconds for which alerts and rules keep their state while nothing runs: an hour, and time to start again."""
PROMETHEUS_FAILING = "AirvanePrometheusFailing"
# The viewer fires it while it keeps the other alerts alive. It goes to nobody.
HOLDING = "AirvaneHoldingAlerts"
# A Prometheus that stores nothing resolves every alert once its last samples are five minutes old.
INHIBIT_RULE = {
    "source_matchers": [f'alertname="{HOLDING}"'],
    "target_matchers": [f'alertname!="{PROMETHEUS_FAILING}"', f'{TEST_LABEL}=""'],
}
