from pathlib import Path

import click

from airvane.commands import config_option, own_url, url_option


@click.command()
@config_option
@click.option("--since", metavar="DURATION", help="How far back it goes.  [default: 7d]")
@click.option("--team", metavar="NAME", help="Only that team's DAGs.")
@click.option("--deployment", metavar="NAME", help="Only that deployment's DAGs.")
@click.option("--all", "everything", is_flag=True, help="List every DAG, and not only those that failed most.")
@click.option("--json", "as_json", is_flag=True, help="Print it all as JSON.")
@click.option("--html", "as_html", is_flag=True, help="Print it as one HTML page, which needs no other file.")
@url_option("bridge", "The running bridge.")
@url_option("viewer", "The running viewer, which knows the pages.")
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
    from airvane.tools.report import gather_report, text_of_report

    if as_json and as_html:
        raise click.UsageError("Give --json or --html, and not both.")
    listen = load_settings(config_path).listen
    bridge, viewer = bridge or own_url(listen, "bridge"), viewer or own_url(listen, "viewer")
    choice = {name: value for name, value in {"team": team, "deployment": deployment}.items() if value}
    report = asyncio.run(gather_report(bridge, viewer, since, choice))
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(report)))
    elif as_html:
        from airvane.viewer.report_page import standalone_page

        click.echo(standalone_page(report, choice, everything=everything))
    else:
        click.echo(text_of_report(report, everything=everything))
