"""A real Chromium, driven by Playwright: the one on PATH, or else Debian's."""

import contextlib
import fcntl
import os
import shutil
import subprocess

from playwright.sync_api import sync_playwright

from airvane.base.locations import cache_dir
from tests.support.needs import cannot_run


def _on_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def chromium_path():
    if not _on_path() and os.geteuid() == 0 and shutil.which("apt-get"):
        cache_dir().mkdir(parents=True, exist_ok=True)
        with (cache_dir() / "chromium.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # test workers ask at once
            if not _on_path():
                apt = ["apt-get", "-qq", "-oDPkg::Lock::Timeout=300"]
                subprocess.run([*apt, "update"], check=False)
                install = [*apt, "install", "--no-install-recommends", "chromium", "fonts-liberation"]
                subprocess.run(install, check=False, env={**os.environ, "DEBIAN_FRONTEND": "noninteractive"})
    return _on_path() or cannot_run("Chromium is not on PATH, and could not be installed as root with apt")


@contextlib.contextmanager
def running_browser(*arguments):
    """Playwright holds this thread's event loop meanwhile, so keep it to a module's tests, none of them async."""
    path = chromium_path()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=arguments)
        try:
            yield browser
        finally:
            browser.close()
