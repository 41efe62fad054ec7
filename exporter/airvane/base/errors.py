"""The one kind of error that is shown to a user as a message, with no traceback."""

import click


class UserError(click.ClickException):
    """Something that the user can put right. The message names the cause and the fix."""
