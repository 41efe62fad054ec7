"""`airvane viewer`."""

from collections.abc import Callable
from pathlib import Path

import click

from airvane.commands import config_option


@click.command()
@config_option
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
    "--web.external-url",
    "external_url",
    metavar="URL",
    help="The URL by which people reach it, if that has a domain name.  [default: `links.viewer` in the settings]",
)
@click.option("--proxies", type=click.Path(path_type=Path), hidden=True)
def command(
    config_path: Path | None,
    listen_address: str | None,
    prometheus_url: str | None,
    external_url: str | None,
    proxies: Path | None,
) -> None:
    """Serve the dashboards and the runbooks, with no Grafana, and print each page."""
    import asyncio
    import contextlib
    import socket

    from airvane.base.locations import SHIPPED
    from airvane.base.logs import start_logging
    from airvane.base.sockets import Address, bind
    from airvane.settings import load_settings
    from airvane.settings.network import address_to_reach, host_and_port
    from airvane.settings.values import Url
    from airvane.viewer import page_log
    from airvane.viewer.app import serve_until_stopped, viewer_app
    from airvane.viewer.proxy import looking_after_servers

    settings = load_settings(config_path)
    listen = settings.listen
    own_prometheus = f"http://{address_to_reach(listen.host, listen.prometheus)}"
    own_address = host_and_port(listen.host, listen.viewer)
    address = _parsed(Address.parse, listen_address or own_address, "--web.listen-address")
    prometheus = _parsed(Url.parse, prometheus_url or own_prometheus, "--prometheus.url")
    link = _parsed(Url.parse, external_url, "--web.external-url") if external_url else settings.links.viewer

    start_logging()
    app = viewer_app(prometheus, SHIPPED / "dashboards/json", SHIPPED / "alert_rules/runbooks")
    app.add_routes(page_log.routes())
    sockets = bind(address, socket.SOCK_STREAM, "the viewer")
    alongside = looking_after_servers(proxies, settings) if proxies else contextlib.nullcontext()
    asyncio.run(serve_until_stopped(app, sockets, [f"//{address}", *filter(None, [link])], alongside))


def _parsed[Value](parse: Callable[[str], Value], text: str, option: str) -> Value:
    try:
        return parse(text)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint=option) from None
