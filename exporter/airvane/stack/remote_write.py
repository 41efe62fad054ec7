"""Prometheus's side of `remote_write`."""

import secrets
from collections.abc import Collection
from pathlib import Path
from typing import Any

from airvane.settings import Settings
from airvane.settings.deployments import DEFAULT_DEPLOYMENT, DEMO_DEPLOYMENT, deployment_names
from airvane.settings.remote_write import RemoteWrite
from airvane.stack.folders import read_as_it_is

# Mimir's and Cortex's, then Thanos's. Each store ignores the other's.
_TENANT_HEADERS = ("X-Scope-OrgID", "THANOS-TENANT")
# Beside prometheus.yml. It holds the name that the deployment `default` has in a store.
_NAME_FILE = "name-in-stores"


def remote_write_configs(settings: Settings, folder: Path) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """The entries of prometheus.yml, and the files that belong beside it in `folder`."""
    deployments = deployment_names(settings.deployments)
    configs, files = [], {}
    # Kept even while there is no store, so that one which comes back goes on with the same series.
    name = _name_of_default(folder / _NAME_FILE)
    if (folder / _NAME_FILE).exists() or (settings.remote_write and DEFAULT_DEPLOYMENT in deployments):
        files[_NAME_FILE] = f"{name}\n"
    for number, store in enumerate(settings.remote_write, 1):
        config = {
            "name": f"store-{number}",
            "url": str(store.url),
            "write_relabel_configs": _relabelling(deployments, store.default_name or name),
            **_login(store),
        }
        if store.ca_file:
            files[f"store-{number}.pem"] = read_as_it_is(store.ca_file)
            config["tls_config"] = {"ca_file": f"store-{number}.pem"}
        configs.append(config)
    return configs, files


def _name_of_default(path: Path) -> str:
    """Random, since a host's name changes with each container, and two stacks may share a host."""
    return (path.exists() and read_as_it_is(path).strip()) or f"{DEFAULT_DEPLOYMENT}-{secrets.token_hex(4)}"


def _relabelling(deployments: Collection[str], name_of_default: str) -> list[dict[str, Any]]:
    """Keeps stacks apart in the store alone. An external label would be on alerts too, and so repeat every page."""
    names = [name_of_default if name == DEFAULT_DEPLOYMENT else name for name in deployments]
    # Every stack calls its bridge "bridge", and queries join on `instance`.
    steps = [_setting("instance", ",".join(sorted(names)))]
    if DEFAULT_DEPLOYMENT in deployments:
        # Another `instance` is not enough: dashboards would take the two Airflows for one.
        steps.append(_of_deployment(DEFAULT_DEPLOYMENT) | _setting("deployment", name_of_default))
    if DEMO_DEPLOYMENT not in deployments:
        # Under Compose, real settings can follow the demo's while the bridge still has its series.
        steps.append(_of_deployment(DEMO_DEPLOYMENT) | {"action": "drop"})
    return steps


def _of_deployment(name: str) -> dict[str, Any]:
    return {"source_labels": ["deployment"], "regex": name}


def _setting(label: str, value: str) -> dict[str, Any]:
    return {"target_label": label, "replacement": value.replace("$", "$$")}


def has_secrets(settings: Settings) -> bool:
    return any(store.password or store.token for store in settings.remote_write)


def _login(store: RemoteWrite) -> dict[str, Any]:
    """Prometheus hides these two secrets on its status page. It would show one that was given as a header."""
    login: dict[str, Any] = {}
    if store.password:
        login["basic_auth"] = {"username": store.username, "password": store.password.reveal()}
    if store.token:
        login["authorization"] = {"credentials": store.token.reveal()}
    if store.tenant:
        login["headers"] = dict.fromkeys(_TENANT_HEADERS, store.tenant)
    return login
