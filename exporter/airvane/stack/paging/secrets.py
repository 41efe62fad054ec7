"""Keeps the receivers' secrets out of Alertmanager's log: 0.25 quotes a webhook's whole address when it fails."""

import re
from collections.abc import Callable, Iterator
from urllib.parse import quote, urlsplit

from airvane.settings import Settings
from airvane.stack.paging.links import public_links
from airvane.stack.paging.receivers import receiver_configs

_SECRET_KEY = re.compile(r"(key|token|secret|password|credentials|url)$")
# Hiding a shorter one would garble the log, and give the secret away by the gaps.
_SHORTEST = 4


def secret_hider(settings: Settings) -> Callable[[str], str]:
    """A function that gives a line of the log back with `<secret>` in place of each."""
    links = public_links(settings, grafana=False)
    found = set(_secrets([receiver_configs(receiver, links) for receiver in settings.notify]))
    longest_first = sorted((secret for secret in found if len(secret) >= _SHORTEST), key=len, reverse=True)

    def hide(line: str) -> str:
        for secret in longest_first:
            line = line.replace(secret, "<secret>")
        return line

    return hide


def _secrets(value: object, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _secrets(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _secrets(inner, key)
    elif isinstance(value, str) and _SECRET_KEY.search(key) and key != "client_url":
        if not key.endswith("url"):
            yield value
            return
        # The host stays, since it is what the reader of an error needs.
        address = urlsplit(value)
        path = address.path.lstrip("/")
        yield from (path, quote(path, safe="/%:@!$&'()*+,;="), address.query, address.password or "")
