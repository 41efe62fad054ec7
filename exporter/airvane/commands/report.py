from pathlib import Path

import click

from airvane.commands import config_option


@click.command()
@config_option
@click.option("--since", metavar="DURATION", help="How far back it goes.  [default: 7d]")
@click.option("--team", metavar="NAME", help="Only that team's DAGs.")
@click.option("--deployment", metavar="NAME", help="Only that deployment's DAGs.")
@click.option("--all", "everything", is_flag=True, help="List every DAG, and not only those that failed most.")
@click.option("--json", "as_json", is_flag=True, help="Print it all as JSON.")
@click.option("--html", "as_html", is_flag=True, help="Print it as one HTML page, which needs no other file.")
@click.option(
    "--bridge.url",
    "bridge",
    metavar="URL",
    envvar="AIRVANE_BRIDGE_URL",
    help="The running bridge.  [default: by `listen`]",
)
@click.option(
    "--viewer.url",
    "viewer",
    metavar="URL",
    envvar="AIRVANE_VIEWER_URL",
    help="The running viewer, which knows the pages.  [default: by `listen`]",
)
def command(  # noqa: PLR0913 - one for each option
    *,
    config_path: Path | None,
    since: str | None,
    team: str | None,
    deployment: str | None,
    everything: bool,
    as_json: bool,
    as_html: bool,
    bridge: str | None,
    viewer: str | None,
) -> None:
    """Show how reliable each team's DAGs were, against the period before."""
    import asyncio

    import msgspec

    from airvane.settings import load_settings
    from airvane.settings.network import address_to_reach
    from airvane.settings.values import Url
    from airvane.tools.report import gather_report, text_of_report

    if as_json and as_html:
        raise click.UsageError("Give --json or --html, and not both.")
    listen = load_settings(config_path).listen
    try:
        bridge = Url.parse(bridge or f"http://{address_to_reach(listen.host_of_bridge, listen.bridge)}")
        viewer = Url.parse(viewer or f"http://{address_to_reach(listen.host, listen.viewer)}")
    except ValueError as error:
        raise click.UsageError(str(error)) from None
    choice = {name: value for name, value in {"team": team, "deployment": deployment}.items() if value}
    report = asyncio.run(gather_report(bridge, viewer, since, choice))
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(report)))
    elif as_html:
        from airvane.viewer.report_page import standalone_page

        click.echo(standalone_page(report, choice, everything=everything))
    else:
        click.echo(text_of_report(report, everything=everything))
