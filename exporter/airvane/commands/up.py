from pathlib import Path

import click

from airvane.commands import config_option, state_dir_option


@click.command()
@config_option
@state_dir_option
@click.option("--no-grafana", is_flag=True, help="Use the built-in viewer even if Grafana is on PATH.")
def command(*, config_path: Path | None, state_dir: Path, no_grafana: bool) -> None:
    """Run the whole stack in the foreground, without Docker.

    Starts the bridge, Prometheus, Alertmanager and the dashboards, and prints each page. Ctrl-C stops them all.
    """
    from airvane.stack.local import run_stack

    run_stack(config_path, state_dir, use_grafana=not no_grafana)
