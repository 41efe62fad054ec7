"""The Prometheus rules of one alert about the platform."""

from collections.abc import Iterator
from string import Template

from airvane.detectors.alerts import ALERTS as INCIDENT_ALERTS
from airvane.detectors.outages import AFTERMATH
from airvane.stack.paging.messages import DETAILS, LINKS
from airvane.stack.paging.rules import CAUSE_RECORD, INCIDENT_RECORD
from alert_rules.generate import flapping
from alert_rules.generate.links import links
from alert_rules.generate.records import RECENTLY, STEP, Rule, firing, record_of
from alert_rules.generate.source import AlertSource
from alert_rules.generate.terms import PHRASES, TERMS, while_unreached

# Seconds in which a condition whose age was lost passes its threshold again.
RELEARNING = 1800


def rules_of(alert: AlertSource, *, is_a_cause: bool, waits: bool) -> list[Rule]:
    """In the order in which they must be evaluated. One that `waits` has a cause that is judged in another group."""
    when = _filled(alert.when)
    if not (alert.held or alert.may_flap):
        return [_alerting(alert, when, waits=waits)]
    rules = [_held(alert, when) if alert.held else {"record": record_of(alert, "condition"), "expr": when}]
    if alert.caused_by:
        rules += _unexplained(alert, rules[-1]["record"])
    holds = rules[-1]["record"]
    if is_a_cause:
        labels = {"alertname": alert.alert}
        rules.append({"record": CAUSE_RECORD, "expr": f"group by (deployment) ({holds})", "labels": labels})
    return [*rules, *(flapping.records(alert, holds) if alert.may_flap else []), _alerting(alert, holds, waits=waits)]


def _filled(promql: str) -> str:
    return Template(promql.strip()).substitute(TERMS)


def _held(alert: AlertSource, when: str) -> Rule:
    """The thresholds come in the same scrape as the facts. While they are missing, the rule repeats its last result."""
    record = record_of(alert, "condition")
    kept = ", ".join(alert.identity + alert.details)
    # After a restart, Prometheus shows old details beside the new for five minutes. topk keeps one.
    expression = (
        f"topk by ({', '.join(alert.identity)}) (1,\n"
        f"  max by ({kept}) (\n    {when.replace(chr(10), chr(10) + '    ')}\n  )\n"
        f"  or {while_unreached(record)}{_after_a_loss(alert, record)}\n)"
    )
    return {"record": record, "expr": expression}


def _after_a_loss(alert: AlertSource, record: str) -> str:
    """A bridge that has forgotten an incident does not know that it is over."""
    if "deployment" not in alert.each:
        return ""
    lost = f'airvane_state_lost_seconds{{part=~"values|records"}} < {RELEARNING}'
    held = f"{record} and on (bridge) {lost}"
    if alert.ended_by:
        news = f'time() - {alert.ended_by} < scalar(min(airvane_state_lost_seconds{{part=~"values|records"}}))'
        forgotten = f'({lost} or airvane_state_lost_seconds{{part="records"}})'
        held = f"{record} and on (bridge) {forgotten} unless on (deployment) {news}"
    return f"\n  or on ({', '.join(alert.identity)}) ({held})"


def _unexplained(alert: AlertSource, condition: str) -> list[Rule]:
    """Unlike Alertmanager's inhibition, this never swallows the resolution of a page that has already gone out."""
    starting = condition + "".join(
        f"\nunless on (deployment) present_over_time({cause}[{AFTERMATH:g}s])" for cause in _causes(alert)
    )
    each, rules = ", ".join(alert.identity), []
    if alert.on_events:
        explained = record_of(alert, "explained")
        during = f"max by ({each}) ({condition} unless ({starting}))"
        rules.append(
            {"record": explained, "expr": f"{during}\nor ({explained} == on ({each}) max by ({each}) ({condition}))"}
        )
        starting = f"{condition} unless on ({each}) {explained}"
    # The second part holds for one that was firing when Prometheus stopped.
    sent = (
        f"{firing(alert)}\n  or present_over_time({firing(alert)}{RECENTLY})"
        f" unless on ({each}) present_over_time({record_of(alert, 'ended')}{RECENTLY})"
    )
    expression = f"{starting}\nor {condition} and on ({each}) (\n  {sent}\n)"
    return [*rules, {"record": record_of(alert, "unexplained"), "expr": expression}]


def _causes(alert: AlertSource) -> Iterator[str]:
    """Not ALERTS, which a Prometheus that has just started does not write, and which holds what is only flapping."""
    for record, more in ((CAUSE_RECORD, ""), (INCIDENT_RECORD, ', severity!="info"')):
        if names := "|".join(name for name in alert.caused_by if cause_record(name) == record):
            yield f'{record}{{alertname=~"{names}"{more}}}'
    if alert.excused_by:
        yield alert.excused_by


def cause_record(alert: str) -> str:
    return INCIDENT_RECORD if alert in INCIDENT_ALERTS else CAUSE_RECORD


def _alerting(alert: AlertSource, expression: str, *, waits: bool) -> Rule:
    description = Template(alert.description.strip()).safe_substitute(PHRASES)
    if alert.held and alert.details:
        # A restart of Prometheus leaves records with old details too. Two for one alert would fail the whole rule.
        expression = f"topk by ({', '.join(alert.identity)}) (1, {expression})"
    if alert.may_flap:
        expression, description = flapping.expression(alert, expression), flapping.description(alert, description)
    rule: Rule = {"alert": alert.alert, "expr": expression}
    if lasting := alert.lasting or (waits and f"{STEP}s"):
        rule["for"] = lasting
    # An empty label is dropped from the alert, but the annotations can still read the series's own.
    rule["labels"] = {"severity": alert.severity} | dict.fromkeys([*alert.details, *["flapping"] * alert.may_flap], "")
    rule["annotations"] = {
        "summary": alert.summary,
        "description": description,
        **{detail: f"{{{{ $labels.{detail} }}}}" for detail in shown_details(alert)},
        **ending(alert),
        **links(alert),
    }
    return rule


def ending(alert: AlertSource) -> dict[str, str]:
    return ({"ended": alert.ended} if alert.ended else {}) | ({} if alert.recovers else {"recovered": "false"})


def shown_details(alert: AlertSource) -> list[str]:
    return [detail for detail in alert.details if detail in DETAILS | LINKS]
