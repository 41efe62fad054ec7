"""Alertmanager's files, and whether the installed one can read them."""

import re
import subprocess
from pathlib import Path

from airvane.base.errors import UserError
from airvane.base.yaml_text import dumped
from airvane.settings import Settings
from airvane.settings.deployments import deployment_names
from airvane.settings.notify import INTEGRATIONS, by_name
from airvane.stack.paging.links import PublicLinks
from airvane.stack.paging.messages import templates
from airvane.stack.paging.outage import INHIBIT_RULE
from airvane.stack.paging.receivers import receiver_configs
from airvane.stack.paging.routing import NOBODY, PAGE_LOG, routing_tree, time_intervals

_TEMPLATES = "airvane.tmpl"


def alertmanager_files(settings: Settings, links: PublicLinks, *, page_log_url: str) -> dict[str, str]:
    receivers = by_name(settings.notify)
    config = {
        "templates": [_TEMPLATES],
        "route": routing_tree(receivers, deployment_names(settings.deployments)),
        "inhibit_rules": [INHIBIT_RULE],
        "time_intervals": time_intervals(receivers),
        "receivers": [
            {"name": NOBODY},
            {"name": PAGE_LOG, "webhook_configs": [{"url": page_log_url}]},
            *({"name": name} | receiver_configs(receiver, links) for name, receiver in receivers.items()),
        ],
    }
    return {"alertmanager.yml": dumped(config), _TEMPLATES: templates()}


def refuse_unsupported_receivers(settings: Settings, alertmanager: Path) -> None:
    """Raises a `UserError` that names the first receiver for which this program is too old."""
    if not settings.notify:
        return
    said = subprocess.run([alertmanager, "--version"], capture_output=True, text=True, check=False)
    version = re.search(r"version (\d+)\.(\d+)", said.stdout + said.stderr)
    if not version:
        raise UserError(f"`{alertmanager} --version` gave no version: is it Alertmanager?")
    for name, receiver in by_name(settings.notify).items():
        needed = max(INTEGRATIONS[integration] for integration in receiver.integrations)
        if (int(version[1]), int(version[2])) < needed:
            raise UserError(
                f"notify: the receiver {name!r} needs Alertmanager {needed[0]}.{needed[1]} or later, and "
                f"{alertmanager} is {version[0]}. Put a newer one on PATH, or use `docker compose up`."
            )
