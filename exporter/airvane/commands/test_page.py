import re
from pathlib import Path

import click

from airvane.base.errors import UserError
from airvane.commands import config_option, own_url, url_option


@click.command()
@config_option
@url_option("alertmanager", "The running Alertmanager.")
@click.argument("labels", nargs=-1, metavar="[LABEL=VALUE]...")
def command(config_path: Path | None, alertmanager: str | None, labels: tuple[str, ...]) -> None:
    """Send a test page, and report who got it.

    The running Alertmanager routes it as it would a real alert with these labels. It is resolved within 30 seconds.
    Left out, severity is critical and deployment is the first one.

    \b
      airvane test-page
      airvane test-page severity=warning team=finance dag=orders
    """  # noqa: D301 - click's own mark
    import asyncio

    from airvane.settings import load_settings
    from airvane.tools.test_page import send_test_page

    settings = load_settings(config_path)
    base = alertmanager or own_url(settings.listen, "alertmanager")
    given = {"severity": "critical", "deployment": next(iter(settings.deployments), "default")}
    given |= map(_label, labels)
    if not asyncio.run(send_test_page(settings, base, given)):
        raise SystemExit(1)


def _label(typed: str) -> tuple[str, str]:
    from airvane.settings.suggestions import suggestion

    if not (pair := re.fullmatch(r"(\w+)=(.+)", typed)):
        raise UserError(f"{typed!r} is not a label: give it as team=finance")
    name, value = pair.groups()
    routed_by = ("severity", "team", "dag", "dag_id", "deployment", "alert", "queue", "pool")
    severities = ("critical", "warning")
    if name not in routed_by:
        raise UserError(f"no route reads the label {name!r}. {suggestion(name, routed_by)}")
    if name == "severity" and value not in severities:
        raise UserError(f"no page has the severity {value!r}. {suggestion(value, severities)}")
    return {"dag": "dag_id", "alert": "alertname"}.get(name, name), value
