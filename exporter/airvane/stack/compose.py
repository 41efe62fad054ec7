"""What the `settings` service of docker-compose.yml writes, as root, into the volume that the other services read."""

import dataclasses
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from airvane.base.errors import UserError
from airvane.base.locations import SHIPPED
from airvane.settings import Settings, load_settings
from airvane.settings.access import Access, Peer
from airvane.settings.loading import read_settings
from airvane.settings.network import Host, Listen, address_to_reach, is_loopback
from airvane.stack.compose_demo import IN_FORCE, demo_settings, holds_real_stack, stop_demo
from airvane.stack.demo_login import READER, demo_variables
from airvane.stack.folders import Folder, lasting_secret, write_folders
from airvane.stack.proxied import Proxied, ProxiedServer
from airvane.stack.render import ProgramAddresses, render
from airvane.stack.settings_copy import settings_copy
from airvane.stack.supervisor import say

# On Linux a browser reaches every container by its address, so these two need a login though they are not published.
_PROXIED = {
    name: ProxiedServer("", port, inner=f"{name}:{port}", instance=f"{name}:{port}")
    for name, port in (("prometheus", 9090), ("alertmanager", 9093))
}
# The user of the image that reads each folder.
_OWNERS = {"airvane": 10001, "viewer": 10002, "prometheus": 65534, "alertmanager": 65534, "grafana": 472, "demo": 50000}
# The variable that stands for each key of `listen`, since Compose publishes ports before airvane.yml is read.
_VARIABLES = {
    "host": "AIRVANE_HOST",
    "bridge_host": "AIRVANE_BRIDGE_HOST",
    **{key: f"AIRVANE_{key.upper()}_PORT" for key in ("bridge", "viewer", "prometheus", "alertmanager", "grafana")},
}
_STATSD_VARIABLES = ("AIRVANE_STATSD_PORT", "AIRVANE_SECOND_STATSD_PORT")
# Where docker-compose.yml mounts Prometheus's volume.
_PROMETHEUS_DATA = Path("/prometheus")
_SUBNET = "10.213.125"
# Left by a service of the demo profile, since Compose does not tell a container which profiles are on.
_DEMO_MARK = "demo-is-wanted"
_OWN_CONTAINER = re.compile(r"(\w+://([^/@]*@)?|(?=\S+:\d+$))(localhost|127\.0\.0\.1|\[::1\])(:\d+)?([/?]|$)")
_OPENED_BY_PEOPLE = re.compile(r"links\.|.*(public_url|client_url|link|href)$")


def render_for_compose(config_path: Path | None, root: Path) -> None:
    is_demo = (root / _DEMO_MARK).exists()
    (root / _DEMO_MARK).unlink(missing_ok=True)
    if not is_demo:
        _refuse_emptied_file(config_path, root)
    folders = _demo_folders(root) if is_demo else compose_folders(config_path, root, os.environ)
    if not is_demo:
        stop_demo(root)
    write_folders(root, {name: dataclasses.replace(folders[name], owner=_OWNERS.get(name)) for name in folders})
    say("The settings are valid.")


def _refuse_emptied_file(config_path: Path | None, root: Path) -> None:
    """A file that is half saved would end the alerts of every named deployment, and all paging."""
    file = read_settings(config_path)
    if file.exists and holds_real_stack(root):
        file.refuse_if_empty()


def compose_folders(config_path: Path | None, root: Path, environ: Mapping[str, str]) -> dict[str, Folder]:
    settings = load_settings(config_path)
    published = _published(settings, environ)
    # Flags give the bridge its other ports. In its container it must listen on every interface.
    inside = msgspec.structs.replace(published, bridge_host=Host("0.0.0.0"))  # noqa: S104
    replaced = {
        "listen": msgspec.to_builtins(inside, enc_hook=str),
        "events.trusted_networks": [*map(str, settings.events.trusted_networks), _this_machine(published, environ)],
        # It passes on the closing of an incident.
        "access.trusted": ["viewer"],
    }
    copy = settings_copy(config_path, replaced, check=_refuse_localhost)
    password = lasting_secret(root / "login/password")
    addresses = ProgramAddresses(
        "bridge:9102", "viewer:9103", "viewer:9090", "viewer:9093", Proxied(_PROXIED, password)
    )
    data = _PROMETHEUS_DATA if _PROMETHEUS_DATA.is_dir() else None
    return {
        "login": Folder({"password": password}, has_secrets=True),
        **render(
            msgspec.structs.replace(settings, listen=published, access=_access(settings, published)),
            root,
            addresses,
            grafana=True,
            prometheus_data=data,
        ),
        "airvane": Folder(copy, has_secrets=True),
        "compose": Folder({"follow.sh": (SHIPPED / "config/compose/follow.sh").read_text(encoding="utf-8")}),
    }


def _demo_folders(root: Path) -> dict[str, Folder]:
    config_path = demo_settings(root, os.environ)
    passwords = {user: lasting_secret(root / "demo" / f"{user}-password") for user in ("admin", READER)}
    host, port = os.environ.get("AIRVANE_HOST") or "localhost", os.environ.get("AIRVANE_AIRFLOW_PORT") or "8080"
    public_url = f"http://{address_to_reach(host.strip('[]'), int(port))}"
    os.environ.update(demo_variables("http://airflow:8080", public_url, passwords[READER]))
    token = load_settings(config_path).write_token
    files = {
        **{f"{user}-password": password for user, password in passwords.items()},
        "passwords.json": json.dumps(passwords),
        "public-url": public_url,
        "token": token.reveal() if token else "",
        IN_FORCE: "",
    }
    return {**compose_folders(config_path, root, os.environ), "demo": Folder(files, has_secrets=True)}


def _access(settings: Settings, published: Listen) -> Access:
    """In a container, this machine's browser seems to be elsewhere. A port on loopback can have no other caller."""
    local = (
        ("0.0.0.0/0", "::/0") if is_loopback(published.host) else ("bridge", "prometheus", "alertmanager", "grafana")
    )
    return msgspec.structs.replace(settings.access, trusted=(*settings.access.trusted, *map(Peer, local)))


def _this_machine(published: Listen, environ: Mapping[str, str]) -> str:
    """Who may send events with no token. Callers of a published port come from the gateway, in the lower half."""
    subnet = environ.get("AIRVANE_SUBNET") or _SUBNET
    return f"{subnet}.0/24" if is_loopback(published.host_of_bridge) else f"{subnet}.128/25"


def _refuse_localhost(key: str, value: str) -> None:
    if _OWN_CONTAINER.match(value) and not _OPENED_BY_PEOPLE.match(key):
        raise UserError(
            f"{key}: under Compose, localhost is the container itself, so nothing would answer. "
            "This machine is host.docker.internal."
        )


def _published(settings: Settings, environ: Mapping[str, str]) -> Listen:
    """Where Compose publishes the stack, which is where pages must link to."""
    default, asked = Listen(), settings.listen
    given = {key: environ[name] for key, name in _VARIABLES.items() if environ.get(name)}
    statsd = [environ.get(name) or port for name, port in zip(_STATSD_VARIABLES, default.statsd, strict=True)]
    try:
        published = msgspec.convert(
            {**given, "statsd": statsd, "otlp_grpc": asked.otlp_grpc},
            Listen,
            strict=False,
            dec_hook=lambda kind, text: kind.parse(text),
        )
    except msgspec.ValidationError as error:
        raise UserError(f"an AIRVANE_ address or port in .env is not valid: {error}") from None
    ignored = [
        f"{name}={getattr(asked, key)}"
        for key, name in _VARIABLES.items()
        if getattr(asked, key) not in {getattr(default, key), getattr(published, key)}
    ]
    if asked.statsd != default.statsd and not set(asked.statsd) <= set(published.statsd):
        ignored += [f"{name}={port}" for name, port in zip(_STATSD_VARIABLES, asked.statsd, strict=False)]
    if ignored:
        raise UserError("Compose cannot read `listen` in airvane.yml. Put this in .env:\n" + "\n".join(ignored))
    return published
