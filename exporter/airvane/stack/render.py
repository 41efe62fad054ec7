"""Turns the settings into the files of Prometheus, Alertmanager and Grafana: a folder for each."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from string import Template
from typing import Self
from urllib.parse import urlsplit

import msgspec

from airvane.base.locations import SHIPPED
from airvane.settings import Settings
from airvane.settings.alerts import shipped_alerts
from airvane.settings.network import Listen, address_to_reach
from airvane.stack import own_stack, remote_write
from airvane.stack.disk import size_flags
from airvane.stack.folders import Folder, lasting_secret
from airvane.stack.paging.alertmanager import alertmanager_files
from airvane.stack.paging.links import PublicLinks, public_links
from airvane.stack.paging.rules import DEFAULT_LINKS, rule_files
from airvane.stack.paging.user_rules import user_rules
from airvane.stack.proxied import Proxied, ProxiedServer, inner_address, password_of_this_process

_RETENTION = "35d"
# A reload or a stop waits twice this long for a store that is down. The default is a minute.
_FLUSH = "--storage.remote.flush-deadline=5s"


@dataclass(frozen=True)
class ProgramAddresses:
    """The `host:port` at which each program finds the others."""

    bridge: str
    viewer: str
    prometheus: str
    alertmanager: str
    # None where the user starts the programs, and so the last two addresses are the servers' own.
    proxied: Proxied | None = None

    @classmethod
    def on_one_machine(cls, listen: Listen, *, proxied: bool = True) -> Self:
        ports = {"prometheus": listen.prometheus, "alertmanager": listen.alertmanager}
        public = {name: address_to_reach(listen.host, port) for name, port in ports.items()}
        addresses = cls(
            bridge=address_to_reach(listen.host_of_bridge, listen.bridge),
            viewer=address_to_reach(listen.host, listen.viewer),
            prometheus=public["prometheus"],
            alertmanager=public["alertmanager"],
        )
        if not proxied:
            return addresses
        servers = {name: ProxiedServer(listen.host, ports[name], inner_address(name), public[name]) for name in ports}
        return replace(addresses, proxied=Proxied(servers, password_of_this_process()))

    def direct(self, name: str) -> str:
        """Of Prometheus or Alertmanager, with no proxy between."""
        return self.proxied.servers[name].inner if self.proxied else getattr(self, name)

    def instance(self, name: str) -> str:
        return self.proxied.servers[name].instance if self.proxied else getattr(self, name)


def render(
    settings: Settings, root: Path, addresses: ProgramAddresses, *, grafana: bool, prometheus_data: Path | None = None
) -> dict[str, Folder]:
    """What belongs under `root`. Without Grafana, pages link to the viewer's dashboards."""
    links = public_links(settings, grafana=grafana)
    own = user_rules(settings, links)
    rules = {f"rules/{name}": text for name, text in (rule_files(settings, links) | own.files).items()}
    folders = {
        "prometheus": _prometheus(settings, rules, links.prometheus, addresses, root=root, data=prometheus_data),
        "alertmanager": _alertmanager(settings, links, addresses, [*shipped_alerts(), *own.alerts]),
    }
    if addresses.proxied:
        folders["viewer"] = _viewer(settings, links, addresses, addresses.proxied)
        for name in addresses.proxied.servers:
            folders[name] = _with_login(folders[name], addresses.proxied, root.absolute() / name)
    if grafana:
        folders["grafana"] = _grafana(links, addresses, root.absolute() / "grafana")
    return folders


def _prometheus(  # noqa: PLR0913
    settings: Settings, rules: dict[str, str], url: str, addresses: ProgramAddresses, *, root: Path, data: Path | None
) -> Folder:
    stores, for_stores = remote_write.remote_write_configs(settings, root / "prometheus")
    config = filled_yaml(
        "prometheus.yml",
        remote_write=stores,
        rule_files=sorted(rules),
        bridge=addresses.bridge,
        viewer=addresses.viewer,
        prometheus=addresses.direct("prometheus"),
        alertmanager=addresses.direct("alertmanager"),
        prometheus_instance=addresses.instance("prometheus"),
        alertmanager_instance=addresses.instance("alertmanager"),
        login=addresses.proxied and addresses.proxied.basic_auth,
    )
    cap = size_flags(settings, root / "prometheus/flags", data)
    # The resend delay stays at a minute: Alertmanager holds an alert for four of them, which must outlast a restart.
    flags = _flags(url, [f"--storage.tsdb.retention.time={_RETENTION}", *cap, _FLUSH])
    others = {"scrape.yml": own_stack.scrape_file(config), "flags": flags, **rules, **for_stores}
    return Folder({"prometheus.yml": config, **others}, has_secrets=remote_write.has_secrets(settings), plain=others)


def _alertmanager(settings: Settings, links: PublicLinks, addresses: ProgramAddresses, alerts: list[str]) -> Folder:
    files = alertmanager_files(settings, links, page_log_url=f"http://{addresses.viewer}/pages")
    files["routes.yml"] = own_stack.routes_file(files["alertmanager.yml"], alerts)
    flags = [
        # Left alone, it gossips on port 9094 of every interface.
        "--cluster.listen-address=",
        # How often it saves its silences and what it has sent. A crash repeats the pages since then.
        "--data.maintenance-interval=5s",
    ]
    templates = [name for name in files if name.endswith(".tmpl")]
    return Folder({**files, "flags": _flags(links.alertmanager, flags)}, has_secrets=True, plain=templates)


def _with_login(folder: Folder, proxied: Proxied, path: Path) -> Folder:
    files = {
        "flags": f"{folder.files['flags']}--web.config.file={path / 'web.yml'}\n",
        "web.yml": proxied.web_config(),
        # For the health checks of Compose.
        "authorization": proxied.authorization,
    }
    return replace(folder, files={**folder.files, **files}, has_secrets=True)


def _viewer(settings: Settings, links: PublicLinks, addresses: ProgramAddresses, proxied: Proxied) -> Folder:
    # Grafana passes on a browser's headers, to the address that it was given.
    urls = {name: [getattr(links, name), f"http://{getattr(addresses, name)}"] for name in proxied.servers}
    files = {"proxies.json": proxied.proxies_file(urls), "airvane.yml": viewer_settings(settings, links)}
    return Folder(files, has_secrets=True)


def viewer_settings(settings: Settings, links: PublicLinks) -> str:
    """All the settings that the viewer needs, for where it must not see the rest."""
    people = {"viewer": links.viewer, "prometheus": links.prometheus, "alertmanager": links.alertmanager}
    own = {
        "links": {**people, "grafana": links.dashboards},
        "alerts": settings.alerts,
        "access": msgspec.to_builtins(settings.access, enc_hook=str),
        "history": f"{settings.history:f}s",
    }
    return json.dumps(own).replace("${", "$${")


def _flags(public_url: str, others: Iterable[str]) -> str:
    """A file that both programs read when given `@FILE` as an argument."""
    # A path in the public address would otherwise move the API too, from under the programs that call it.
    return "".join(f"{flag}\n" for flag in (f"--web.external-url={public_url}", "--web.route-prefix=/", *others))


def dashboard_files(links: PublicLinks) -> dict[str, str]:
    """The shipped dashboards, with their links to runbooks leading to the viewer's real address."""
    shipped, real = (json.dumps(each.viewer) for each in (DEFAULT_LINKS, links))
    paths = sorted((SHIPPED / "dashboards/json").glob("*.json"))
    return {path.name: path.read_text(encoding="utf-8").replace(shipped, real) for path in paths}


def _grafana(links: PublicLinks, addresses: ProgramAddresses, folder: Path) -> Folder:
    dashboards = {f"dashboards/{name}": text for name, text in dashboard_files(links).items()}
    # Grafana cuts a request's host at the first colon before it compares, even in an IPv6 address.
    domain = urlsplit(links.dashboards).netloc.rpartition("@")[2].partition(":")[0]
    files = {
        "grafana.ini": _filled("grafana/grafana.ini", root_url=links.dashboards, domain=domain, folder=str(folder)),
        "provisioning/datasources/airvane.yml": filled_yaml(
            "grafana/datasources.yml",
            prometheus_url=f"http://{addresses.prometheus}",
            alertmanager_url=f"http://{addresses.alertmanager}",
        ),
        "provisioning/dashboards/airvane.yml": filled_yaml(
            "grafana/dashboards.yml", dashboards=str(folder / "dashboards").replace("$", "$$")
        ),
        **{name: lasting_secret(folder / name) for name in ("admin-password", "secret-key")},
        **dashboards,
    }
    return Folder(files, has_secrets=True, plain=dashboards)


def filled_yaml(name: str, /, **values: object) -> str:
    return _filled(name, **{key: json.dumps(value, ensure_ascii=False) for key, value in values.items()})


def _filled(name: str, /, **values: str) -> str:
    return Template((SHIPPED / "config" / name).read_text(encoding="utf-8")).substitute(values)
