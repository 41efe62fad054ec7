"""The series in which the rules of an alert about the platform keep their state."""

import re
from typing import Any

from airvane.stack.paging.outage import LONGEST_OUTAGE
from alert_rules.generate.source import AlertSource

Rule = dict[str, Any]

STEP = 5
"""Seconds between evaluations."""
RECENTLY = f"[{LONGEST_OUTAGE // 60}m]"
"""A range that reaches back past an outage. Without one, a rule sees only five minutes."""


def record_of(alert: AlertSource, stage: str) -> str:
    return f"airvane:{re.sub('(?<=.)(?=[A-Z])', '_', alert.alert).lower()}:{stage}"


def firing(alert: AlertSource) -> str:
    return f'ALERTS{{alertname="{alert.alert}", alertstate="firing"}}'
