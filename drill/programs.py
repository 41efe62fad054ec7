"""Mailpit and Redis, from PATH or else from conda-forge."""

import contextlib
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import psutil

from airvane.base.errors import UserError
from airvane.base.locations import cache_dir
from airvane.tools.demo.building import built_once, run_showing_output

_VERSIONS = {"mailpit": "1.30.1", "redis-server": "8.8.0"}


@contextlib.contextmanager
def serving(name: str, folder: Path, *arguments: str) -> Iterator[psutil.Process]:
    with (folder / f"{name}.log").open("wb") as log:
        process = subprocess.Popen([_locate(name), *arguments], cwd=folder, stdout=log, stderr=log)
    try:
        yield psutil.Process(process.pid)
    finally:
        process.terminate()
        process.wait()


def _locate(name: str) -> Path:
    def install(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise UserError(f"The drill needs {name} on PATH, or micromamba to fetch it from conda-forge.")
        package = f"{name}={_VERSIONS[name]}"
        run_showing_output(["micromamba", "create", "-qy", "-p", folder / "env", "-c", "conda-forge", package], folder)

    if on_path := shutil.which(name):
        return Path(on_path)
    return built_once(cache_dir() / f"{name}-{_VERSIONS[name]}", f"fetching {name}", install) / "env/bin" / name
