"""The Prometheus rules of one alert about the platform."""

import re
from string import Template
from typing import Any

from airvane.detectors.outages import AFTERMATH
from airvane.stack.paging.messages import DETAILS, LINKS
from alert_rules.generate.links import links
from alert_rules.generate.source import AlertSource
from alert_rules.generate.terms import PHRASES, TERMS

Rule = dict[str, Any]

# Seconds in which a condition whose age was lost passes its threshold again.
RELEARNING = 1800


def rules_of(alert: AlertSource) -> list[Rule]:
    """In the order in which they must be evaluated."""
    when = _filled(alert.when)
    if not alert.held:
        return [_alerting(alert, when)]
    rules = [*({"record": record_of(alert, name), "expr": _filled(text)} for name, text in alert.records.items())]
    rules.append(_held(alert, when))
    if alert.caused_by:
        rules += _unexplained(alert, rules[-1]["record"])
    return [*rules, _alerting(alert, rules[-1]["record"])]


def _filled(promql: str) -> str:
    return Template(promql.strip()).substitute(TERMS)


def record_of(alert: AlertSource, stage: str) -> str:
    return f"airvane:{re.sub('(?<=.)(?=[A-Z])', '_', alert.alert).lower()}:{stage}"


def _firing(alert: AlertSource) -> str:
    return f'ALERTS{{alertname="{alert.alert}", alertstate="firing"}}'


def _held(alert: AlertSource, when: str) -> Rule:
    """The thresholds come in the same scrape as the facts. While they are missing, the rule repeats its last result."""
    record = record_of(alert, "condition")
    kept = ", ".join(alert.each + alert.details)
    # After a restart, Prometheus shows old details beside the new for five minutes. topk keeps one.
    expression = (
        f"topk by ({', '.join(alert.each)}) (1,\n"
        f"  max by ({kept}) (\n    {when.replace(chr(10), chr(10) + '    ')}\n  )\n"
        f"  or ({record} unless on () airvane_threshold){_after_a_loss(alert, record)}\n)"
    )
    return {"record": record, "expr": expression}


def _after_a_loss(alert: AlertSource, record: str) -> str:
    """A bridge that has forgotten an incident does not know that it is over."""
    if "deployment" not in alert.each:
        return ""
    lost = f'airvane_state_lost_seconds{{part=~"values|records"}} < {RELEARNING}'
    held = f"{record} and on () {lost}"
    if alert.ended_by:
        news = f'time() - {alert.ended_by} < scalar(min(airvane_state_lost_seconds{{part=~"values|records"}}))'
        held = (
            f'{record} and on () ({lost} or airvane_state_lost_seconds{{part="records"}}) unless on (deployment) {news}'
        )
    return f"\n  or on ({', '.join(alert.each)}) ({held})"


def _unexplained(alert: AlertSource, condition: str) -> list[Rule]:
    """Unlike Alertmanager's inhibition, this never swallows the resolution of a page that has already gone out."""
    firing = f'ALERTS{{alertname=~"{"|".join(alert.caused_by)}", alertstate="firing", severity!="info"}}'
    starting = f"{condition} unless on (deployment) max_over_time({firing}[{AFTERMATH:g}s])"
    if alert.excused_by:
        starting += f" unless on (deployment) max_over_time({alert.excused_by}[{AFTERMATH:g}s])"
    each, rules = ", ".join(alert.each), []
    if alert.on_events:
        explained = record_of(alert, "explained")
        during = f"max by ({each}) ({condition} unless ({starting}))"
        rules.append(
            {"record": explained, "expr": f"{during}\nor ({explained} == on ({each}) max by ({each}) ({condition}))"}
        )
        starting = f"{condition} unless on ({each}) {explained}"
    expression = f"({starting})\nor ({condition} and on ({each}) {_firing(alert)})"
    return [*rules, {"record": record_of(alert, "unexplained"), "expr": expression}]


def _alerting(alert: AlertSource, expression: str) -> Rule:
    if alert.held and alert.details:
        # A restart of Prometheus leaves records with old details too. Two for one alert would fail the whole rule.
        expression = f"topk by ({', '.join(alert.each)}) (1, {expression})"
    rule: Rule = {"alert": alert.alert, "expr": expression}
    if alert.lasting:
        rule["for"] = alert.lasting
    # An empty label is dropped from the alert, but the annotations can still read the series's own.
    rule["labels"] = {"severity": alert.severity} | dict.fromkeys(alert.details, "")
    rule["annotations"] = {
        "summary": alert.summary,
        "description": Template(alert.description.strip()).safe_substitute(PHRASES),
        **{detail: f"{{{{ $labels.{detail} }}}}" for detail in shown_details(alert)},
        **links(alert),
    }
    return rule


def shown_details(alert: AlertSource) -> list[str]:
    return [detail for detail in alert.details if detail in DETAILS | LINKS]
