"""One module a subcommand, each with a `command`. They import late, so that `--help` stays quick."""

from pathlib import Path

import click

from airvane.base.locations import default_state_dir


class _ShownLateDefault(click.Option):
    """Its default is worked out only when wanted. Click's help would show that as "(dynamic)"."""

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        return {"default": str(self.get_default(ctx))}


config_option = click.option(
    "--config",
    "config_path",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    envvar="AIRVANE_CONFIG",
    help="The settings file.  [default: airvane.yml, if present]",
)
state_dir_option = click.option(
    "--state-dir",
    type=click.Path(file_okay=False, path_type=Path),
    cls=_ShownLateDefault,
    default=default_state_dir,
    envvar="AIRVANE_STATE_DIR",
    help="Where data is kept.",
)
