import functools
from pathlib import Path

import click

from airvane.commands import config_option


def _url(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    from airvane.settings.values import Url

    try:
        return Url.parse(text) if text else None
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


_url_option = functools.partial(click.option, callback=_url, metavar="URL")


@click.command()
@config_option
@click.option(
    "--airflow-cfg",
    "cfg",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Airflow's file.  [default: where Airflow would look]",
)
@_url_option("--bridge.url", "bridge", envvar="AIRVANE_BRIDGE_URL", help="The running bridge.  [default: by `listen`]")
@_url_option(
    "--prometheus.url",
    "prometheus",
    envvar="AIRVANE_PROMETHEUS_URL",
    help="The running Prometheus.  [default: by `listen`, or `links`]",
)
@_url_option(
    "--alertmanager.url",
    "alertmanager",
    envvar="AIRVANE_ALERTMANAGER_URL",
    help="The running Alertmanager.  [default: by `listen`, or `links`]",
)
@click.option(
    "--wait",
    type=click.FloatRange(0),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for what has only just started.",
)
def command(  # noqa: PLR0913
    *,
    config_path: Path | None,
    cfg: Path | None,
    bridge: str | None,
    prometheus: str | None,
    alertmanager: str | None,
    wait: float,
) -> None:
    """Check each hop from Airflow to the receiver, and say how to mend a broken one.

    It changes nothing, and pages nobody. The exit status is 0 if no hop is broken, and 1 if one is.
    """
    import asyncio
    import os

    from airvane.settings import Settings, SettingsError, load_settings
    from airvane.settings.network import address_to_reach
    from airvane.tools.doctor.examination import ServerUrls, examine
    from airvane.tools.doctor.findings import Hop, broken, is_broken, text_of

    hops = []
    try:
        settings = load_settings(config_path)
    except SettingsError as error:
        settings = Settings()
        fix = "Put that right. Under Compose, export the variables of .env, or see docs/doctor.md."
        hops.append(Hop("Settings", [broken(f"{error.message} What follows assumes the default ports.", fix)]))
    listen, links = settings.listen, settings.links

    def choices(given: str | None, host: str, port: int, link: str | None = None) -> list[str]:
        return [given] if given else list(filter(None, [f"http://{address_to_reach(host, port)}", link]))

    server_urls = ServerUrls(
        choices(bridge, listen.host_of_bridge, listen.bridge),
        choices(prometheus, listen.host, listen.prometheus, links.prometheus),
        choices(alertmanager, listen.host, listen.alertmanager, links.alertmanager),
    )
    result = asyncio.run(examine(settings, server_urls, cfg, os.environ, patience=wait))
    result.hops[:0] = hops
    click.echo(text_of(result.hops, result.cannot_fire))
    raise SystemExit(int(is_broken(result.findings)))
