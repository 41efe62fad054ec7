"""The `airvane` command. Each module of `airvane.commands` is the subcommand of that name."""

import importlib
import pkgutil

import click

from airvane import commands


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:  # noqa: ARG002
        return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="airvane")
def main() -> None:
    """Dashboards, alerts and pages for Apache Airflow."""


if __name__ == "__main__":
    main(prog_name="airvane")
