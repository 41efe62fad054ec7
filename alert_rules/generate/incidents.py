"""The rules of the alerts about DAGs, and their promtool tests. Each relays what the bridge decided."""

from typing import Any

from airvane.detectors.alerts import ALERTS
from airvane.detectors.incidents import IDENTITY, INCIDENT
from airvane.model.incident import Alert
from airvane.stack.paging.rules import INCIDENT_RECORD as RECORD
from alert_rules.generate.cases import LONG_OUTAGE, selector
from alert_rules.generate.links import links
from alert_rules.generate.records import STEP, Rule
from alert_rules.generate.rules import RELEARNING
from alert_rules.generate.source import AlertSource
from alert_rules.generate.terms import while_unreached

_ALERTMANAGER = 'up{job="alertmanager"}'
_RECOVERED = '{{ or $labels.recovered "false" }}'
# Prometheus sends an alert again only each minute. One that has been down for an hour may be someone else's.
_ALERTMANAGER_WAS_AWAY = (
    f"(max(min_over_time({_ALERTMANAGER}[90s])) == 0 and max(max_over_time({_ALERTMANAGER}[1h] offset 90s)) == 1)"
)
_QUICK_SCRAPE = 'up{job="airvane-incidents"}'
# Until the next scrape of the fast tier, a new incident is in this job alone.
_QUICK_SCRAPE_JUST_FAILED = f"({_QUICK_SCRAPE} == 0 and max_over_time({_QUICK_SCRAPE}[15s]) == 1)"
# Prometheus parses each label and annotation anew for each alert, so the many of a surge are evaluated less often.
_INTERVALS = {"airvane-dags": "2s", "airvane-surges": "10s"}


def source_of(alert: Alert) -> AlertSource:
    """For the links and the docs."""
    needs = (
        {name: list(steps) for name, steps in alert.needs.items()} if isinstance(alert.needs, dict) else [*alert.needs]
    )
    return AlertSource(
        **{name: getattr(alert, name) for name in ("severity", "summary", "means", "ends", "note")},
        alert=alert.name,
        each=["deployment", *["dag_id"] * alert.per_dag, *["check"] * alert.per_check],
        when=RECORD,
        description="",
        dashboard="dag" if alert.per_dag else "triage",
        needs=needs,
        tests=[],
        caused_by=list(alert.caused_by),
    )


def groups() -> list[dict[str, Any]]:
    alone = [_rule(alert, 'surge=""') for alert in ALERTS.values()]
    in_a_surge = [
        rule
        for alert in ALERTS.values()
        if alert.per_dag
        for rule in (_rule(alert, 'surge!="", severity="critical"'), _ticket_in_a_surge(alert))
    ]
    return [
        {"name": name, "interval": interval, "rules": rules}
        for (name, interval), rules in zip(_INTERVALS.items(), ([_record(), *alone], in_a_surge), strict=True)
    ]


def _record() -> Rule:
    """The bridge's incidents, or the last that were seen while it or Alertmanager is down, or some may be forgotten."""
    lost = 'airvane_state_lost_seconds{part=~"values|records"}'
    failures = "|".join(alert.name for alert in ALERTS.values() if alert.awaits_success)
    success = 'airflow_dag_last_run_timestamp_seconds{state="success"}'
    expression = f"""\
max by (bridge, deployment, {", ".join(INCIDENT.labels)}) ({INCIDENT.name})
or {while_unreached(RECORD)}
or ({RECORD} and on (bridge) {_QUICK_SCRAPE_JUST_FAILED})
or ({RECORD} and on () {_ALERTMANAGER_WAS_AWAY})
or on (alertname, deployment, dag_id) ({RECORD}{{alertname!~"{failures}"}} and on (bridge) {lost} < {RELEARNING})
or on (alertname, deployment, dag_id) (
  {RECORD}{{alertname=~"{failures}"}}
  and on (bridge) ({lost} < {RELEARNING} or airvane_state_lost_seconds{{part="records"}})
  unless on (deployment, dag_id) time() - {success} < scalar(min({lost}))
)"""
    return {"record": RECORD, "expr": expression}


def _latest(alert: Alert, matchers: str) -> str:
    """Two scrapes, or a restart, can show two wordings of one incident. The later has the greater value."""
    return f'topk by ({", ".join(IDENTITY[1:])}) (1, {RECORD}{{alertname="{alert.name}", {matchers}}})'


def _rule(alert: Alert, matchers: str) -> Rule:
    is_alone = matchers == 'surge=""'
    shown = ["description", *alert.details, "ended"]
    own_links = links(source_of(alert), in_surge=not is_alone)
    own_links["runbook_url"] = (
        f"{{{{ with $labels.runbook }}}}{{{{ . }}}}{{{{ else }}}}{own_links['runbook_url']}{{{{ end }}}}"
    )
    return {
        "alert": alert.name,
        "expr": _latest(alert, matchers),
        # An empty label is dropped from the alert, but the annotations can still read the series's own.
        "labels": dict.fromkeys(["summary", *shown, "recovered", "runbook"], "")
        | ({} if is_alone else {"severity": "critical"}),
        "annotations": {
            "summary": f'{{{{ or $labels.summary "{alert.summary}" }}}}' if is_alone else alert.summary,
            **{name: f"{{{{ $labels.{name} }}}}" for name in shown},
            "recovered": _RECOVERED,
            **own_links,
        },
    }


def _ticket_in_a_surge(alert: Alert) -> Rule:
    """Without the details, which their message does not show."""
    latest = _latest(alert, 'surge!="", severity!="critical"')
    return {
        "alert": alert.name,
        "expr": f"max by ({', '.join(IDENTITY[1:])}, bridge, ended, recovered) ({latest})",
        "labels": {"ended": "", "recovered": ""},
        "annotations": {
            "summary": alert.summary,
            "ended": "{{ $labels.ended }}",
            "recovered": _RECOVERED,
            **links(source_of(alert), in_surge=True),
        },
    }


def tests() -> list[dict[str, Any]]:
    """Each alert fires and ends with its series. What they all share is shown for the first."""
    first = next(iter(ALERTS.values()))
    lost = 'airvane_state_lost_seconds{part="%s"}'
    success = 'airflow_dag_last_run_timestamp_seconds{deployment="prod",dag_id="orders",state="success"}'
    return [
        *(
            _test(alert, f"fires and ends{where}", {"": "_ 1x1 stale"}, [5, 10], [0, 15], more=labels)
            for alert in ALERTS.values()
            for where, labels in {
                "": {},
                " in a surge": {"surge": "7"},
                " as a ticket in a surge": {"surge": "7", "severity": "warning"},
            }.items()
            if alert.per_dag or not labels
        ),
        _test(first, "is one alert while two wordings show", {"old": "1x3", "new": "_ 2x2"}, [0, 5, 15], []),
        _of_two_deployments(first),
        _test(
            first,
            "outlasts an outage of Alertmanager",
            {"": "_x25 1 stale"},
            [130, 200],
            [240],
            {_ALERTMANAGER: "1x24 0x3 1x20"},
            "1x48",
        ),
        _test(first, "holds while the bridge is down", {"": "1 stale"}, [5, LONG_OUTAGE], [], bridge="1 stale"),
        _test(
            first,
            "holds for a moment when only the quick scrape fails",
            {"": "1 stale"},
            [5, 10],
            [20],
            {_QUICK_SCRAPE: "1 0x3"},
            "1x4",
        ),
        _test(first, "ends if it is over when the bridge is back", {"": "1 stale"}, [10], [15], bridge="1 stale _ 1"),
        *(
            _test(
                alert,
                "holds for half an hour after a loss",
                {"": "1 stale"},
                [5],
                [10],
                {lost % "values": f"_ 1 {RELEARNING}"},
            )
            for alert in ALERTS.values()
        ),
        _test(
            first,
            "holds after a loss of records until a run succeeds",
            {"": "1 stale"},
            [5, 10],
            [15],
            {lost % "records": f"_ 1 {RELEARNING}x1", success: "_x3 15"},
        ),
    ]


def _of_two_deployments(alert: Alert) -> dict[str, Any]:
    one, other = (
        _test(alert, "fires in each deployment", {"": "1"}, [0], [], more={"deployment": name}) for name in "ab"
    )
    one["input_series"].append(other["input_series"][0])
    one["promql_expr_test"][0]["exp_samples"] += other["promql_expr_test"][0]["exp_samples"]
    return one


def _test(  # noqa: PLR0913, PLR0917
    alert: Alert,
    name: str,
    wordings: dict[str, str],
    firing_at: list[int],
    quiet_at: list[int],
    others: dict[str, str] | None = None,
    bridge: str = "1x3",
    more: dict[str, str] | None = None,
) -> dict[str, Any]:
    labels = {"alertname": alert.name, "deployment": "prod", "dag_id": "orders", "severity": "critical"} | (more or {})
    # With every label that the bridge may give, none of which may reach the alert.
    wording = dict.fromkeys(["summary", "ended", "recovered", "runbook", "job", *alert.details], "any")
    series = {
        INCIDENT.name + selector(labels | wording | {"description": text or "any"}): values
        for text, values in wordings.items()
    }
    series |= {'airvane_threshold{threshold="surge_dags"}': bridge} | (others or {})
    firing = [{"labels": "ALERTS" + selector(labels | {"alertstate": "firing"}), "value": 1}]
    return {
        "name": f"{alert.name} {name}",
        "interval": f"{STEP}s",
        "input_series": [{"series": text, "values": values} for text, values in series.items()],
        "promql_expr_test": [
            {"expr": "ALERTS", "eval_time": f"{second}s", "exp_samples": firing * (second in firing_at)}
            for second in sorted(firing_at + quiet_at)
        ],
    }
