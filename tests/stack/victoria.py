"""Debian's VictoriaMetrics, on a free loopback port."""

import contextlib
import shutil
import subprocess

import requests

from airvane.base.locations import cache_dir
from airvane.stack.apt import private_options
from airvane.tools.demo.building import built_once, run_showing_output
from tests.support.needs import cannot_run
from tests.support.ports import free_port
from tests.support.waiting import until


def _unpack(folder):
    options = private_options(folder / "apt")
    subprocess.run(["apt-get", "-qq", *options, "update"], check=False)
    run_showing_output(["apt-get", "-qq", *options, "download", "victoria-metrics"], folder)
    run_showing_output(["dpkg-deb", "--extract", *folder.glob("*.deb"), "root"], folder)
    shutil.rmtree(folder / "apt")


def victoria_program(name):
    if not shutil.which("apt-get"):
        cannot_run("there is no apt to fetch VictoriaMetrics")
    return built_once(cache_dir() / "victoria-metrics", "fetching VictoriaMetrics", _unpack) / "root/usr/bin" / name


@contextlib.contextmanager
def running_victoria(folder, *more_flags):
    """Yields its address."""
    address = f"127.0.0.1:{free_port()}"
    # By default it answers as of 30 s ago, and from a cache.
    flags = [f"-httpListenAddr={address}", "-search.latencyOffset=1s", "-search.disableCache", "-loggerLevel=WARN"]
    folder.mkdir(parents=True)
    with subprocess.Popen([victoria_program("victoria-metrics"), *flags, *more_flags], cwd=folder) as process:
        try:
            until(lambda: requests.get(f"http://{address}/health", timeout=5).ok, "VictoriaMetrics to start")
            yield f"http://{address}"
        finally:
            process.kill()
