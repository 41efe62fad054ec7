"""`airvane viewer`."""

from collections.abc import Callable
from pathlib import Path

import click

from airvane.commands import config_option, own_url, state_dir_option


@click.command()
@config_option
@state_dir_option
@click.option(
    "--web.listen-address",
    "listen_address",
    metavar="HOST:PORT",
    help="Where to listen. An empty host means every interface.  [default: from `listen` in the settings]",
)
@click.option(
    "--prometheus.url", "prometheus_url", metavar="URL", help="The Prometheus to read.  [default: the stack's own]"
)
@click.option(
    "--alertmanager.url",
    "alertmanager_url",
    metavar="URL",
    help="The Alertmanager of the incidents and silences. Without one, the viewer has neither.",
)
@click.option("--bridge.url", "bridge_url", metavar="URL", help="The running bridge.  [default: by `listen`]")
@click.option(
    "--web.external-url",
    "external_url",
    metavar="URL",
    help="The URL by which people reach it, if that has a domain name.  [default: `links.viewer` in the settings]",
)
@click.option("--proxies", type=click.Path(path_type=Path), hidden=True)
def command(  # noqa: PLR0913 - one for each option
    *,
    config_path: Path | None,
    state_dir: Path,
    alertmanager_url: str | None,
    bridge_url: str | None,
    listen_address: str | None,
    prometheus_url: str | None,
    external_url: str | None,
    proxies: Path | None,
) -> None:
    """Serve the dashboards, incidents, silences, runs, report and runbooks, and print each page."""
    import asyncio
    import socket

    from airvane.base.logs import start_logging
    from airvane.base.sockets import Address, bind
    from airvane.settings import load_settings
    from airvane.settings.network import host_and_port
    from airvane.settings.values import Url
    from airvane.viewer.service import ViewerUrls, serve_until_stopped

    settings = load_settings(config_path)
    listen = settings.listen
    own_address = host_and_port(listen.host, listen.viewer)
    address = _parsed(Address.parse, listen_address or own_address, "--web.listen-address")
    prometheus = _parsed(Url.parse, prometheus_url or own_url(listen, "prometheus"), "--prometheus.url")
    link = _parsed(Url.parse, external_url, "--web.external-url") if external_url else settings.links.viewer

    bridge = _parsed(Url.parse, bridge_url or own_url(listen, "bridge"), "--bridge.url")
    alertmanager = _parsed(Url.parse, alertmanager_url, "--alertmanager.url") if alertmanager_url else None

    start_logging()
    sockets = bind(address, socket.SOCK_STREAM, "the viewer")
    urls = ViewerUrls(prometheus, bridge, alertmanager, own=[f"//{address}", *filter(None, [link])])
    asyncio.run(serve_until_stopped(settings, urls, sockets, state_dir / "viewer", proxies))


def _parsed[Value](parse: Callable[[str], Value], text: str, option: str) -> Value:
    try:
        return parse(text)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint=option) from None
