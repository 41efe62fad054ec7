"""Alertmanager's files, and whether the installed one can read them."""

import re
import subprocess
from pathlib import Path

import yaml

from airvane.errors import UserError
from airvane.paging.links import PublicLinks
from airvane.paging.messages import templates
from airvane.paging.outage import INHIBIT_RULE
from airvane.paging.receivers import receiver_configs
from airvane.paging.routing import NOBODY, PAGE_LOG, routing_tree, time_intervals
from airvane.settings import Settings
from airvane.settings.notify import INTEGRATIONS, by_name
from airvane.settings.verbatim import Unquoted

_TEMPLATES = "airvane.tmpl"
_NUMBER_OR_TRUTH = re.compile(r"-?\d+(\.\d+)?|true|false|yes|no|on|off", re.IGNORECASE)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:  # noqa: ARG002
        return True

    def represent_text(self, text: str) -> yaml.Node:
        if isinstance(text, Unquoted) and _NUMBER_OR_TRUTH.fullmatch(text):
            tag = self.resolve(yaml.ScalarNode, text, (True, False))
            return self.represent_scalar(tag, str(text))
        return self.represent_str(str(text))


_Dumper.add_multi_representer(str, _Dumper.represent_text)


def alertmanager_files(settings: Settings, links: PublicLinks, *, page_log_url: str) -> dict[str, str]:
    receivers = by_name(settings.notify)
    config = {
        "templates": [_TEMPLATES],
        "route": routing_tree(receivers),
        "inhibit_rules": [INHIBIT_RULE],
        "time_intervals": time_intervals(receivers),
        "receivers": [
            {"name": NOBODY},
            {"name": PAGE_LOG, "webhook_configs": [{"url": page_log_url}]},
            *({"name": name} | receiver_configs(receiver, links) for name, receiver in receivers.items()),
        ],
    }
    text = yaml.dump(config, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
    return {"alertmanager.yml": text, _TEMPLATES: templates()}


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
