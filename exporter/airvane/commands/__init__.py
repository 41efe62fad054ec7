"""One module a subcommand, each with a `command`. They import late, so that `--help` stays quick."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from airvane.base.locations import default_state_dir

if TYPE_CHECKING:
    from airvane.settings.network import Listen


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


def url_option[Command: Callable[..., None]](
    server: str, help_text: str, default: str = "by `listen`"
) -> Callable[[Command], Command]:
    """`--SERVER.url`, as the parameter of the server's name. Left out, it is None: see `own_url`."""
    return click.option(
        f"--{server}.url",
        server,
        metavar="URL",
        envvar=f"AIRVANE_{server.upper()}_URL",
        callback=_checked_url,
        help=f"{help_text}  [default: {default}]",
    )


def own_url(listen: Listen, server: str) -> str:
    """Where this machine finds that server of its stack."""
    from airvane.settings.network import address_to_reach

    host = listen.host_of_bridge if server == "bridge" else listen.host
    return f"http://{address_to_reach(host, getattr(listen, server))}"


def _checked_url(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    from airvane.settings.values import Url

    try:
        return Url.parse(text) if text else None
    except ValueError as error:
        raise click.BadParameter(str(error)) from None
