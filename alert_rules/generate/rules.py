"""The Prometheus rules of one alert."""

import re
from string import Template
from typing import Any

from airvane.stack.paging.messages import DETAILS, LINKS
from airvane.stack.paging.rules import DEFAULT_LINKS
from alert_rules.generate.source import AlertSource
from alert_rules.generate.terms import PHRASES, TERMS

Rule = dict[str, Any]

# The labels that a link carries, with the dashboard variable of each.
VARIABLES = {"deployment": "deployment", "dag_id": "dag", "pool": "pool"}

_BY_IMPACT = '{{ if eq $labels.impact "critical" }}critical{{ else }}warning{{ end }}'
_BY_OVERRIDE = "{{ with or $labels.severity $labels.notice_severity }}{{ . }}{{ else }}ELSE{{ end }}"
_SURGE_WINDOW = "2m"
# What follows from a cause needs a while to clear after the cause has.
_AFTERMATH = "2m"
# Seconds in which a condition whose age was lost passes its threshold again.
RELEARNING = 1800


def rules_of(alert: AlertSource, alerts: dict[str, AlertSource]) -> list[Rule]:
    """In the order in which they must be evaluated."""
    when = _filled(alert.when)
    if not alert.held:
        return [_alerting(alert, when)]
    rules = [*({"record": record_of(alert, name), "expr": _filled(text)} for name, text in alert.records.items())]
    rules.append(_held(alert, when))
    if alert.caused_by:
        rules += _unexplained(alert, rules[-1]["record"], [alerts[name] for name in alert.caused_by])
    condition = rules[-1]["record"]
    if not alert.per_dag:
        return [*rules, _alerting(alert, condition)]
    rules += _surge(alert, condition)
    if alert.takes_overrides:
        rules.append(_graded(alert, condition))
        condition = rules[-1]["record"]
    return [*rules, *_alone_and_in_a_surge(alert, condition)]


def _alone_and_in_a_surge(alert: AlertSource, condition: str) -> list[Rule]:
    """Prometheus parses each label and annotation anew for each alert, so the tickets of a surge have few of them."""
    each, member = ", ".join(alert.each), record_of(alert, "surge_member")
    tickets = f'{condition}{{impact!="critical", severity=~"|warning", notice_severity=~"|warning"}}'
    # count_values turns the surge's start into a label, by which Alertmanager groups.
    numbered = f'count_values by ({each}) ("surge", {member})'
    others = f"({condition} unless on ({each}) ({tickets} and on ({each}) {member}))"
    full = _alerting(alert, f"{others} * on ({each}) group_left (surge) {numbered}\nor on ({each}) {others}")
    brief = {
        "alert": alert.alert,
        "expr": f'label_replace({numbered} and on ({each}) {tickets}, "severity", "warning", "", "")',
        "for": full["for"],
        "annotations": {"summary": alert.summary, **_links(alert, in_surge=True)},
    }
    return [full, brief]


def _filled(promql: str) -> str:
    return Template(promql.strip()).substitute(TERMS)


def record_of(alert: AlertSource, stage: str) -> str:
    return f"airvane:{re.sub('(?<=.)(?=[A-Z])', '_', alert.alert).lower()}:{stage}"


def _firing(alert: AlertSource, more: str = "") -> str:
    return f'ALERTS{{alertname="{alert.alert}", alertstate="firing"{more}}}'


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
        same = "deployment, dag_id" if alert.per_dag else "deployment"
        news = f'time() - {alert.ended_by} < scalar(min(airvane_state_lost_seconds{{part=~"values|records"}}))'
        held = f'{record} and on () ({lost} or airvane_state_lost_seconds{{part="records"}}) unless on ({same}) {news}'
    return f"\n  or on ({', '.join(alert.each)}) ({held})"


def _unexplained(alert: AlertSource, condition: str, causes: list[AlertSource]) -> list[Rule]:
    """Unlike Alertmanager's inhibition, this never swallows the resolution of a page that has already gone out."""
    starting = condition
    for per_dag, same in ((False, "deployment"), (True, "deployment, dag_id")):
        if names := "|".join(cause.alert for cause in causes if cause.per_dag == per_dag):
            firing = f'ALERTS{{alertname=~"{names}", alertstate="firing", severity!="info"}}'
            starting += f" unless on ({same}) max_over_time({firing}[{_AFTERMATH}])"
    if alert.excused_by:
        starting += f" unless on (deployment) max_over_time({alert.excused_by}[{_AFTERMATH}])"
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


def _graded(alert: AlertSource, condition: str) -> Rule:
    """A new severity is a new alert, and pages again. So it stays once sent, unless it must now wake someone."""
    each = ", ".join(alert.each)
    # Just after a restart of Prometheus an alert can show under two severities.
    sent = f" or on ({each}) ".join(_firing(alert, f', severity="{name}"') for name in ("critical", "warning"))
    expression = (
        f'{condition}{{notice_severity!="critical"}} * on ({each}) group_left (severity)'
        f" max by ({each}, severity) ({sent})\n"
        f"or on ({each}) {condition}"
    )
    return {"record": record_of(alert, "graded"), "expr": expression}


def _surge(alert: AlertSource, condition: str) -> list[Rule]:
    """A DAG that joins a surge stays in it until it recovers, so the surge's end sets off no pages."""
    each = ", ".join(alert.each)
    start, member = record_of(alert, "surge_start"), record_of(alert, "surge_member")
    arrivals = f"count by (deployment) ({condition} unless on ({each}) {condition} offset {_SURGE_WINDOW})"
    crowded = f"({arrivals} >= {TERMS['surge_dags']})"
    paged_alone = _firing(alert, ', surge=""')
    return [
        {"record": start, "expr": f"({start} and on (deployment) {crowded})\nor floor({crowded} * 0 + time())"},
        {
            "record": member,
            "expr": f"({member} and on ({each}) {condition})\n"
            f"or (max by ({each}) ({condition} unless on ({each}) {paged_alone}) * 0"
            f" + on (deployment) group_left () {start})",
        },
    ]


def _alerting(alert: AlertSource, expression: str) -> Rule:
    if alert.held and alert.details:
        # A restart of Prometheus leaves records with old details too. Two for one alert would fail the whole rule.
        expression = f"topk by ({', '.join(alert.each)}) (1, {expression})"
    rule: Rule = {"alert": alert.alert, "expr": expression}
    # One more scrape shows whether a DAG is the first of a surge.
    if lasting := alert.lasting or (alert.per_dag and "5s"):
        rule["for"] = lasting
    severity = _BY_IMPACT if alert.severity == "by impact" else alert.severity
    summary = alert.summary
    if alert.takes_overrides:
        severity = _BY_OVERRIDE.replace("ELSE", severity)
        summary = _unless_surge(f'{{{{ or $labels.notice_summary "{summary}" }}}}', summary)
    # An empty label is dropped from the alert, but the annotations can still read the series's own.
    rule["labels"] = {"severity": severity} | dict.fromkeys(alert.details, "")
    rule["annotations"] = {
        "summary": summary,
        "description": Template(alert.description.strip()).safe_substitute(PHRASES),
        **{detail: f"{{{{ $labels.{detail} }}}}" for detail in shown_details(alert)},
        **_links(alert, in_surge=False),
    }
    return rule


def _links(alert: AlertSource, *, in_surge: bool) -> dict[str, str]:
    return {
        "dashboard_url": _dashboard_url(alert, in_surge=in_surge),
        "runbook_url": f"{DEFAULT_LINKS.viewer}/runbooks/{alert.alert}",
        "silence_url": _silence_url(alert, in_surge=in_surge),
    }


def shown_details(alert: AlertSource) -> list[str]:
    return [detail for detail in alert.details if detail in DETAILS | LINKS]


def _dashboard_url(alert: AlertSource, *, in_surge: bool) -> str:
    def page(dashboard: str, labels: list[str]) -> str:
        choices = "&".join(f"var-{VARIABLES[label]}={_in_url(f'$labels.{label}')}" for label in labels)
        return f"{dashboard}?{choices}".removesuffix("?")

    own = page(alert.dashboard, [label for label in VARIABLES if label in alert.each])
    if alert.per_dag:
        many = page("triage", ["deployment"])
        either = f"{{{{ if and $labels.dag_id (not $labels.surge) }}}}{own}{{{{ else }}}}{many}{{{{ end }}}}"
        own = many if in_surge else either
    return f"{DEFAULT_LINKS.dashboards}/d/airvane-{own}"


def _silence_url(alert: AlertSource, *, in_surge: bool) -> str:
    def matcher(label: str) -> str:
        return f"%2C{label}%3D" + _in_url(f'printf "%q" $labels.{label}')

    url = f"{DEFAULT_LINKS.alertmanager}/#/silences/new?filter=%7Balertname%3D%22{alert.alert}%22"
    for place, label in enumerate(silenced_by(alert)):
        if label == "dag_id":
            own = "".join(map(matcher, silenced_by(alert)[place:]))
            surge = "%2Csurge%3D%22{{ $labels.surge }}%22"
            return f"{url}{surge if in_surge else _unless_surge(own, surge)}%7D"
        url += matcher(label)
    return f"{url}%7D"


def silenced_by(alert: AlertSource) -> list[str]:
    return [label for label in alert.each if label not in {"team", "impact"}]


def _unless_surge(alone: str, in_surge: str) -> str:
    """The alerts of a surge have the same links, so that their one message can show them."""
    return f"{{{{ if $labels.surge }}}}{in_surge}{{{{ else }}}}{alone}{{{{ end }}}}"


def _in_url(value: str) -> str:
    return f'{{{{ {value} | urlquery | reReplaceAll "[+]" "%20" }}}}'
