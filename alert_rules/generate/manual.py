"""The tables of docs/alerts.md. Each stands between a comment that names it and `<!-- end -->`."""

import re
from collections.abc import Iterator

from airvane.settings.thresholds import Thresholds
from airvane.settings.values import Duration
from airvane.stack.paging.coverage import RELEASES, STEP_NAMES
from alert_rules.generate.source import AlertSource
from reference.writing import field_notes, table


def with_tables(manual: str, alerts: list[AlertSource]) -> str:
    tables = {
        "alerts": table(("Alert", "Fires when", "Ends", "Severity"), map(_alert_row, alerts)),
        "coverage": table(("Alert", *RELEASES, "Note"), map(_coverage_row, alerts)),
        "causes": table(("Cause", "Holds back"), _cause_rows(alerts)),
        "thresholds": table(("Threshold", "Default", "Meaning"), _threshold_rows()),
    }
    place = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return place.sub(lambda found: f"{found[1]}{tables[found[2]]}{found[3]}", manual)


def _alert_row(alert: AlertSource) -> tuple[str, ...]:
    link = f"[`{alert.alert}`](../alert_rules/runbooks/{alert.alert}.md)"
    return link, alert.means, alert.ends[0].upper() + alert.ends[1:], alert.severity


def _coverage_row(alert: AlertSource) -> tuple[str, ...]:
    needs = (" or ".join(STEP_NAMES[step] for step in steps) or "never" for steps in alert.coverage.needs.values())
    return f"`{alert.alert}`", *needs, alert.note


def _cause_rows(alerts: list[AlertSource]) -> Iterator[tuple[str, str]]:
    for cause in alerts:
        if held := [f"`{alert.alert}`" for alert in alerts if cause.alert in alert.caused_by]:
            yield f"`{cause.alert}`", ", ".join(held)


def _threshold_rows() -> Iterator[tuple[str, str, str]]:
    for name, description in field_notes(Thresholds).items():
        default = getattr(Thresholds(), name)
        if isinstance(default, Duration):
            yield f"`{name}`", f"{default:g}s" if default % 60 else f"{default / 60:g}m", description
        else:
            yield f"`{name}`", f"{default:g}", description
