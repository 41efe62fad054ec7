import click

from airvane.base.errors import UserError


@click.command()
def command() -> None:
    """Hash a password, for `access.users` in the settings."""
    import bcrypt

    from airvane.export.gate import MOST_PASSWORD_BYTES

    password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True).encode()
    if len(password) > MOST_PASSWORD_BYTES:
        raise UserError(f"a password may have {MOST_PASSWORD_BYTES} bytes at most.")
    click.echo(bcrypt.hashpw(password, bcrypt.gensalt()))
