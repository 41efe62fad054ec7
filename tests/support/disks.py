"""A small disk that a test can fill."""

import subprocess
from contextlib import contextmanager

from tests.support.needs import cannot_run


@contextmanager
def small_disk(path, size="8m"):
    """Yields a function that mounts it again with other options."""
    path.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", path], check=False).returncode:
        cannot_run("mounting a small disk needs root")
    try:
        yield lambda options: subprocess.run(["mount", "-o", f"remount,{options}", path], check=True)
    finally:
        subprocess.run(["umount", path], check=True)
