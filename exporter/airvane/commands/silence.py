from pathlib import Path

import click

from airvane.commands import config_option, own_url, url_option


@click.command()
@config_option
@click.option("--for", "lasts", metavar="DURATION", help="How long it lasts, such as 90m or 2d.")
@click.option("--reason", metavar="TEXT", help="Why, for the next person on call.")
@click.option("--by", metavar="NAME", help="Your name.  [default: your login]")
@click.option("--start", metavar="TIME", help="When it starts, in UTC unless it has an offset.  [default: now]")
@click.option("--all", "everything", is_flag=True, help="Silence every alert, for maintenance.")
@click.option("--list", "listing", is_flag=True, help="List the silences that hold or are planned.")
@click.option("--end", metavar="ID", help="End that silence now.")
@url_option("alertmanager", "The running Alertmanager.")
@click.argument("labels", nargs=-1, metavar="[LABEL=VALUE]...")
def command(  # noqa: PLR0913 - one for each option
    *,
    config_path: Path | None,
    labels: tuple[str, ...],
    lasts: str | None,
    reason: str | None,
    by: str | None,
    start: str | None,
    everything: bool,
    listing: bool,
    end: str | None,
    alertmanager: str | None,
) -> None:
    """Stop the pages of some alerts for a time.

    An alert is silenced if it has all the labels given, such as alert, dag, team and deployment.

    \b
      airvane silence dag=orders --for 2h --reason "The vendor's file is late"
      airvane silence deployment=prod --start 2027-02-06T22:00Z --for 90m --reason "Upgrading Airflow"
      airvane silence --list
    """  # noqa: D301 - click's own mark
    import asyncio

    from airvane.base.printable import printable
    from airvane.settings import load_settings
    from airvane.tools import silence

    makes = bool(labels or everything)
    if makes + listing + (end is not None) != 1:
        raise click.UsageError("Give labels such as dag=orders or --all, or else --list, or else --end.")
    if not makes and (lasts or reason or by or start):
        raise click.UsageError("--for, --reason, --by and --start are only for a new silence.")
    settings = load_settings(config_path)
    base = alertmanager or own_url(settings.listen, "alertmanager")
    if listing:
        work = silence.listing(base)
    elif end is not None:
        work = silence.end(base, end)
    elif lasts and reason:
        details = {"by": by or _login(), "reason": reason, "lasts": lasts, "start": start or ""}
        work = silence.make(base, silence.labels_of(labels, settings.deployments), **details)
    else:
        raise click.UsageError("A silence needs --for and --reason.")
    for line in asyncio.run(work):
        click.echo(printable(line))


def _login() -> str:
    import getpass

    try:
        return getpass.getuser()
    except OSError:
        raise click.UsageError("Give your name with --by, since this user has none.") from None
