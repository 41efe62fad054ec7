from pathlib import Path

import click

from airvane.commands import config_option, own_url, url_option


@click.command()
@config_option
@click.option(
    "--airflow-cfg",
    "cfg",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Airflow's file.  [default: where Airflow would look]",
)
@url_option("bridge", "The running bridge.")
@url_option("prometheus", "The running Prometheus.", "by `listen`, or `links`")
@url_option("alertmanager", "The running Alertmanager.", "by `listen`, or `links`")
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

    def choices(given: str | None, server: str, link: str | None = None) -> list[str]:
        return [given] if given else list(filter(None, [own_url(listen, server), link]))

    server_urls = ServerUrls(
        choices(bridge, "bridge"),
        choices(prometheus, "prometheus", links.prometheus),
        choices(alertmanager, "alertmanager", links.alertmanager),
    )
    result = asyncio.run(examine(settings, server_urls, cfg, os.environ, patience=wait))
    result.hops[:0] = hops
    click.echo(text_of(result.hops, result.cannot_fire))
    raise SystemExit(int(is_broken(result.findings)))
