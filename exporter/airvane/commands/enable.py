import re
from pathlib import Path

import click

from airvane.commands import config_option


def _host(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    from airvane.settings.network import Host

    try:
        return None if text is None else str(Host.parse(text))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not an address or a host's name. A port goes in --port") from None


def _prefix(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text and not re.fullmatch(r"[\w./-]*[\w/-]", text, re.ASCII):
        raise click.BadParameter(f"{text!r} is not a prefix: use letters, digits and _ . / -, with no dot at the end")
    return text


@click.command()
@click.argument("path", metavar="[FILE]", required=False, type=click.Path(path_type=Path, readable=False))
@config_option
@click.option(
    "--print", "form", type=click.Choice(["env", "helm", "compose"]), help="Print the preset in this form instead."
)
@click.option("--host", callback=_host, help="Where Airflow finds the bridge.  [default: by `listen`]")
@click.option("--port", type=click.IntRange(1, 65535), help="The bridge's StatsD port.  [default: by `listen`]")
@click.option("--deployment", metavar="NAME", help="Which of those in the settings this Airflow is.")
@click.option("--prefix", callback=_prefix, help="The StatsD prefix.  [default: the deployment's]")
@click.option(
    "--statsd.mapping-config",
    "mapping",
    metavar="FILE",
    help="The bridge runs with this mapping file, so legacy names stay on.",
)
@click.option("--take-over", is_flag=True, help="Go ahead even if metrics now go somewhere else.")
@click.option("--dry-run", is_flag=True, help="Show the change, and do not make it.")
def command(  # noqa: PLR0913
    *,
    path: Path | None,
    config_path: Path | None,
    form: str | None,
    host: str | None,
    port: int | None,
    deployment: str | None,
    prefix: str | None,
    mapping: str | None,
    take_over: bool,
    dry_run: bool,
) -> None:
    """Turn Airflow's metrics on, and point them at the bridge.

    Shows the change to [metrics] and makes it. The rest of the file stays as it is, and a second run changes nothing.
    With `--print compose`, FILE is the Compose file of Airflow's project, by default the one in this folder.

    \b
      airvane enable ~/airflow/airflow.cfg
      airvane enable --print env --host 10.0.0.7
      airvane enable --print compose ~/airflow/docker-compose.yaml
    """  # noqa: D301 - click's own mark
    from airvane.settings import load_settings
    from airvane.tools.enable.enable import enable, printed, printed_override
    from airvane.tools.enable.plan import EnableArguments

    if form != "compose" and (path is None) == (form is None):
        raise click.UsageError("Give either Airflow's file, such as ~/airflow/airflow.cfg, or --print and a form.")
    if deployment and prefix is not None:
        raise click.UsageError("Give --deployment or --prefix, and not both.")
    settings = load_settings(config_path)
    arguments = EnableArguments(host, port, prefix, deployment, keeps_legacy_names=bool(mapping))
    if form == "compose":
        click.echo(printed_override(path or Path(), settings, arguments, take_over=take_over), nl=False)
    elif path:
        enable(path, settings, arguments, take_over=take_over, dry_run=dry_run)
    elif form:
        click.echo(printed(form, settings, arguments), nl=False)
