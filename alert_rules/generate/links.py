"""The links in an alert's annotations."""

from airvane.stack.paging.rules import DEFAULT_LINKS
from alert_rules.generate.source import AlertSource

# The labels that a link carries, with the dashboard variable of each.
VARIABLES = {"deployment": "deployment", "dag_id": "dag", "pool": "pool"}


def links(alert: AlertSource, *, in_surge: bool = False) -> dict[str, str]:
    """The alerts of a surge have the same links, so that their one message can show them."""
    bridge = "" if "deployment" in alert.each else "{{ with $labels.bridge }}&bridge={{ urlquery . }}{{ end }}"
    return {
        "dashboard_url": _dashboard_url(alert, in_surge=in_surge),
        "runbook_url": f"{DEFAULT_LINKS.viewer}/runbooks/{alert.alert}",
        "silence_url": _silence_url(alert, ["deployment", "surge"] if in_surge else alert.each) + bridge,
    }


def _dashboard_url(alert: AlertSource, *, in_surge: bool) -> str:
    def page(dashboard: str, labels: list[str]) -> str:
        choices = "&".join(f"var-{VARIABLES[label]}={_in_url(f'$labels.{label}')}" for label in labels)
        return f"{dashboard}?{choices}".removesuffix("?")

    own = page(alert.dashboard, [label for label in VARIABLES if label in alert.each])
    if "dag_id" in alert.each:
        many = page("triage", ["deployment"])
        own = many if in_surge else f"{{{{ if $labels.dag_id }}}}{own}{{{{ else }}}}{many}{{{{ end }}}}"
    return f"{DEFAULT_LINKS.dashboards}/d/airvane-{own}"


def _silence_url(alert: AlertSource, labels: list[str]) -> str:
    """The incident's page. It is also where one silences, since each annotation costs Prometheus time."""
    choices = "".join(f"&{label}={{{{ urlquery $labels.{label} }}}}" for label in labels)
    return f"{DEFAULT_LINKS.viewer}/incidents/latest?alertname={alert.alert}{choices}"


def _in_url(value: str) -> str:
    return f'{{{{ {value} | urlquery | reReplaceAll "[+]" "%20" }}}}'
