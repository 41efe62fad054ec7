"""What is marked on every graph."""

from dashboards.kit import facts, style
from dashboards.kit.corrections import DATA_SOURCE, Json
from dashboards.kit.queries import firing, series


def _mark(name: str, color: str, query: str, title: str) -> Json:
    return {
        "name": name,
        "datasource": DATA_SOURCE,
        "enable": True,
        "iconColor": color,
        "expr": query,
        "step": "15s",
        "titleFormat": title,
    }


def _marks(*about: str) -> list[Json]:
    outage = firing('dag_id=""', severity="critical")
    kinds = "count by (alertname)"
    audit = series("audit_event_timestamp_seconds", *about)
    return [
        _mark("Outages", style.BAD, f"{kinds} ({outage})", "{{alertname}}"),
        # Other alerts can last for days, and would tint every graph from end to end.
        _mark(
            "New alerts",
            style.WARNING,
            f"{kinds} ({firing(*about)} unless {outage}) unless {kinds} ({firing(*about, offset='$__interval')})",
            "{{alertname}} began",
        ),
        _mark(
            "Changes",
            style.BUSY,
            f"1000 * max by (action, of, user, entry) ({facts.changes(audit)})",
            "{{user}}: {{action}} {{of}}",
        )
        | {"useValueForTime": True},
    ]


OF_ALL = _marks()
OF_THE_DAG = _marks('deployment="$in"', 'dag_id="$dag"')
