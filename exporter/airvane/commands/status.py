from pathlib import Path

import click

from airvane.base.errors import UserError
from airvane.commands import config_option, own_url, url_option


@click.command()
@config_option
@click.option("--json", "as_json", is_flag=True, help="Print it all as JSON.")
@click.option("--all", "everything", is_flag=True, help="Show every DAG in trouble in full.")
@url_option("bridge", "The running bridge.")
@url_option("prometheus", "The running Prometheus.")
@url_option("alertmanager", "The running Alertmanager, for its silences.")
def command(  # noqa: PLR0913 - one for each option
    config_path: Path | None,
    bridge: str | None,
    prometheus: str | None,
    alertmanager: str | None,
    *,
    as_json: bool,
    everything: bool,
) -> None:
    """Show what is wrong now, and where to look.

    The exit status is 0 if all is well, 1 if something is wrong, and 3 if Airvane cannot tell.
    """
    import asyncio
    import time

    import msgspec

    from airvane.settings import load_settings
    from airvane.tools.status.facts import CANNOT_TELL, CannotTell, gather_facts
    from airvane.tools.status.text import text_of
    from airvane.tools.status.triage import report_of

    try:
        listen = load_settings(config_path).listen
    except UserError as error:
        raise CannotTell(str(error)) from None
    bridge = bridge or own_url(listen, "bridge")
    prometheus = prometheus or own_url(listen, "prometheus")
    alertmanager = alertmanager or own_url(listen, "alertmanager")
    facts, now = asyncio.run(gather_facts(bridge, prometheus, alertmanager)), time.time()
    report = report_of(facts, now)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(report)))
    else:
        click.echo(text_of(report, now, everything=everything))
    raise SystemExit({"healthy": 0, "unknown": CANNOT_TELL}.get(report.verdict, 1))
