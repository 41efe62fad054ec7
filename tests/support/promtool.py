"""Prometheus's own verdict on a scrape."""

import subprocess

from airvane.base.errors import UserError
from airvane.stack.programs import locate
from tests.support.needs import cannot_run


def complaints(text):
    """What `promtool check metrics` says, which is nothing for a clean scrape."""
    try:
        promtool = locate("promtool")
    except UserError as error:
        cannot_run(error.message)
    checked = subprocess.run([promtool, "check", "metrics"], input=text.encode(), capture_output=True, check=False)
    return (checked.stdout + checked.stderr).decode() or ("it failed" if checked.returncode else "")
