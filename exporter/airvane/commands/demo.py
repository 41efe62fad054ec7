from pathlib import Path

import click

from airvane.commands import state_dir_option


@click.command()
# Not the usual option: a user's own receivers must not be paged just because their airvane.yml is at hand.
@click.option(
    "--config",
    "config_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A settings file, whose receivers WILL be paged.  [default: the demo's own, which pages nobody]",
)
@state_dir_option
def command(config_path: Path | None, state_dir: Path) -> None:
    """Run the stack with a real Airflow whose DAGs misbehave.

    Installs Airflow in an environment of its own, the first time. Each demo starts afresh, apart from the data of
    `airvane up`. Ctrl-C stops everything.
    """
    from airvane.stack.demo_login import DEMO_SETTINGS
    from airvane.tools.demo.tour import run_demo

    run_demo(config_path or DEMO_SETTINGS, state_dir)
