"""`airvane enable`: shows the change, makes it, and says what is left to do."""

import dataclasses
import os
import shlex
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path

import click

from airvane.base.errors import UserError
from airvane.base.yaml_text import dumped
from airvane.settings import Settings
from airvane.settings.deployments import statsd_prefixes
from airvane.stack.folders import as_bytes
from airvane.stack.preset import helm_values
from airvane.tools.enable.editing import replace_file, with_options
from airvane.tools.enable.filters import is_of_airflow_2
from airvane.tools.enable.options import (
    BYTE_ORDER_MARK,
    OTHER_EXECUTOR,
    Options,
    blocking_executor,
    parse_cfg,
    read_cfg,
    variable,
)
from airvane.tools.enable.override import override_file
from airvane.tools.enable.plan import EnableArguments, plan, same, wanted_options

# Where `airvane render --kubernetes` puts the bridge by default.
_IN_CLUSTER = "airvane.monitoring.svc", 8125
_WIDTH = 100


def enable(path: Path, settings: Settings, arguments: EnableArguments, *, take_over: bool, dry_run: bool) -> None:
    text = read_cfg(path)
    present = Options(parse_cfg(text, path))
    wanted = wanted_options(settings, arguments, present)
    changes, losses = plan(present, wanted)
    edited = with_options(text, changes, path) if changes else text
    _show(present.sections.get("metrics", {}), changes)
    if losses and not take_over:
        raise _refusal(f"{path} was not changed", losses)
    if not changes:
        click.echo(f"{path} already has the preset.")
    elif dry_run:
        click.echo(f"{path} was not changed: this was a dry run.")
    else:
        replace_file(path, edited)
        click.echo(f"Changed {path}. Next:")
        click.echo("  1. Wherever Airflow runs: pip install statsd")
        click.echo("  2. Restart all of Airflow, with its workers.")
        click.echo("  3. Start Airvane with `airvane up`, and check it with `airvane doctor`.")
    if notes := [*_obstacles(text, present, wanted | changes), *_unknown_prefix(settings, wanted)]:
        click.echo("\n".join(["", "Still in the way:", *map(_item, notes)]), err=True)


def printed(form: str, settings: Settings, arguments: EnableArguments) -> str:
    if form == "helm":
        arguments = dataclasses.replace(
            arguments, host=arguments.host or _IN_CLUSTER[0], port=arguments.port or _IN_CLUSTER[1]
        )
    wanted = wanted_options(settings, arguments, Options({}))
    for note in _unknown_prefix(settings, wanted):
        click.echo(note, err=True)
    if form == "env":
        # Unquoted where that is safe, so that it suits a shell, an env file and Docker alike.
        return "".join(f"{variable(key)}={shlex.quote(value) if value else ''}\n" for key, value in wanted.items())
    values = helm_values(wanted["statsd_host"], int(wanted["statsd_port"]), wanted["statsd_prefix"])
    values["config"]["metrics"] |= wanted
    return dumped(values)


def printed_override(path: Path, settings: Settings, arguments: EnableArguments, *, take_over: bool) -> str:
    text, losses = override_file(path, settings, arguments)
    if losses and not take_over:
        raise _refusal("nothing was printed", losses)
    for note in _unknown_prefix(settings, {"statsd_prefix": arguments.prefix}) if arguments.prefix else ():
        click.echo(note, err=True)
    return text


def _refusal(outcome: str, losses: list[str]) -> UserError:
    reasons = "".join(f"\n{_item(loss + '.')}" for loss in losses)
    return UserError(f"{outcome}, because{reasons}\nTo go ahead, add --take-over.")


def _show(written: Mapping[str, str], changes: Mapping[str, str]) -> None:
    """With no lines around them, since those may hold passwords."""
    if not changes:
        return
    click.echo("  [metrics]")
    for key, value in changes.items():
        if key in written:
            old = " ".join(as_bytes(written[key]).decode(errors="replace").split())
            click.secho(f"- {key} = {old}".rstrip(), fg="red")
        click.secho(f"+ {key} = {value}".rstrip(), fg="green")
    click.echo()


def _obstacles(text: str, present: Options, wanted: Mapping[str, str]) -> Iterator[str]:
    if text.startswith(BYTE_ORDER_MARK):
        yield "The file starts with a byte-order mark, which Airflow cannot read. Save it as plain UTF-8."
    with_variables = Options(present.sections, os.environ)
    if blocks := blocking_executor(with_variables, is_airflow_2=is_of_airflow_2(present)):
        yield f"{blocks} {OTHER_EXECUTOR}"
    wanted = {"statsd_datadog_enabled": "False", **wanted}
    for key, value in wanted.items():
        if (name := with_variables.variable_of(key)) and not same(with_variables.get(key), value):
            yield f"{name} is set in this shell, and wins over the file. Unset it wherever Airflow runs."


def _unknown_prefix(settings: Settings, wanted: Mapping[str, str]) -> Iterator[str]:
    if (prefix := wanted["statsd_prefix"]) not in statsd_prefixes(settings.deployments):
        yield f'The bridge refuses this prefix until a deployment in airvane.yml has statsd_prefix: "{prefix}".'


def _item(text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False)
