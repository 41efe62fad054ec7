"""The shipped rule files, with the user's `alerts` and `links` applied."""

from typing import Any
from urllib.parse import quote

import yaml

from airvane.base.locations import SHIPPED
from airvane.base.yaml_text import dumped
from airvane.settings import Settings
from airvane.stack.paging.links import PublicLinks, public_links
from airvane.stack.paging.routing import WATCHDOG

# What the shipped files link to, so that they work as they are.
DEFAULT_LINKS = public_links(Settings(), grafana=False)
_LINK_BASES = {"runbook_url": "viewer", "dashboard_url": "dashboards", "silence_url": "alertmanager"}


def rule_files(settings: Settings, links: PublicLinks) -> dict[str, str]:
    files = {}
    for path in sorted((SHIPPED / "alert_rules").glob("*.yml")):
        content = yaml.safe_load(path.read_bytes())
        for group in content["groups"]:
            group["rules"] = [rule for rule in group["rules"] if settings.alerts.get(rule.get("alert")) != "off"]
            for rule in group["rules"]:
                if "alert" in rule:
                    _adapt(rule, settings, links)
        files[path.name] = dumped(content)
    return files


def _adapt(rule: dict[str, Any], settings: Settings, links: PublicLinks) -> None:
    # The watchdog has no severity, and with one it would page people for ever.
    if (severity := settings.alerts.get(rule["alert"])) and rule["alert"] != WATCHDOG:
        rule.setdefault("labels", {})["severity"] = severity
    for annotation, base in _LINK_BASES.items():
        path = rule["annotations"][annotation].removeprefix(getattr(DEFAULT_LINKS, base))
        # Quoting keeps a brace in the address from being read as a template.
        rule["annotations"][annotation] = quote(getattr(links, base), safe=":/%[]") + path
