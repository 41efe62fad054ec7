import os
from pathlib import Path

import click

from airvane.commands import state_dir_option


@click.command()
@click.option(
    "--config",
    "config_path",
    type=click.Path(path_type=Path),
    envvar="AIRVANE_CONFIG",
    help="Refuse unless the stack reads this file.  [default: whichever it was started with]",
)
@state_dir_option
def command(config_path: Path | None, state_dir: Path) -> None:
    """Apply airvane.yml to a running `airvane up`.

    Returns when every program runs on the new settings. If the file is refused, the old ones hold, and the exit
    status is 1.
    """
    from airvane.base.control import Reload, ask_for_reload

    request = Reload(bytes(config_path.resolve()) if config_path else None, dict(os.environb))
    click.echo(ask_for_reload(state_dir, request))
