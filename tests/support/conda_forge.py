"""Programs from conda-forge, kept in the cache."""

import shutil

from airvane.base.locations import cache_dir
from airvane.tools.demo.building import built_once, run_showing_output
from tests.support.needs import cannot_run


def from_conda_forge(name, version):
    """The folder that holds the package's bin and lib."""

    def install(folder):
        if not shutil.which("micromamba"):
            cannot_run(f"{name} {version} comes from conda-forge, and micromamba is not installed")
        run_showing_output(
            ["micromamba", "create", "-qy", "-p", folder / "env", "-c", "conda-forge", f"{name}={version}"], folder
        )

    return built_once(cache_dir() / f"{name}-{version}", f"fetching {name} {version}", install) / "env"
