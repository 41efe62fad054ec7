"""Finds what can be known of an Airflow from where `airvane doctor` runs. Airflow itself is never started."""

import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from airvane.tools.enable.filters import is_of_airflow_2
from airvane.tools.enable.options import Options, parse_cfg, read_cfg

# Without the working folder on its path, where a folder named statsd would pass for the package.
_LOOK = """\
import sys
sys.path[:] = filter(None, sys.path)
import importlib.metadata, importlib.util, json
found = {name: importlib.util.find_spec(name) is not None for name in ("statsd", "datadog", "airvane_airflow")}
print(json.dumps({"python": sys.executable, "version": importlib.metadata.version("apache-airflow"), "has": found}))
"""
_PATIENCE = 30


class Packages(msgspec.Struct):
    python: str
    version: str
    has: dict[str, bool]


@dataclass(frozen=True)
class Installation:
    options: Options
    source: str
    """Where the options were read, for people."""
    file: Path | None = None
    packages: Packages | None = None
    is_here: bool = True
    was_named: bool = False
    """The user gave the file, so it is no leftover of another Airflow."""

    @property
    def is_airflow_2(self) -> bool:
        return self.packages.version.startswith("2.") if self.packages else is_of_airflow_2(self.options)


def local_installation(named: Path | None, environ: Mapping[str, str]) -> Installation | None:
    home = Path(environ.get("AIRFLOW_HOME") or "~/airflow")
    path = named or Path(environ.get("AIRFLOW_CONFIG") or home / "airflow.cfg").expanduser()
    file = path if named or path.is_file() else None
    if not file and not any(name.startswith("AIRFLOW__") for name in environ):
        return None
    options = Options(parse_cfg(read_cfg(file), file) if file else {}, environ)
    source = str(file or "this shell's variables")
    return Installation(options, source, file, _packages(environ), was_named=named is not None)


def _packages(environ: Mapping[str, str]) -> Packages | None:
    """Those beside the `airflow` on PATH."""
    if not (found := shutil.which("airflow", path=environ.get("PATH"))):
        return None
    script = Path(found).resolve()
    try:
        with script.open(encoding="utf-8", errors="replace") as file:
            python = Path(file.readline(4096).removeprefix("#!").strip())
        if not (python.name.startswith("python") and python.is_file()):
            python = script.with_name("python")
        said = subprocess.run([python, "-c", _LOOK], capture_output=True, env=environ, timeout=_PATIENCE, check=True)
        return msgspec.json.decode(said.stdout, type=Packages)
    except OSError, ValueError, subprocess.SubprocessError:
        return None
