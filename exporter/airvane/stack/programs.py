"""Finds Prometheus, Alertmanager and their tools: on PATH, or else from apt or from their makers."""

import shutil
import sys
from pathlib import Path

from airvane.base.errors import UserError
from airvane.base.locations import cache_dir
from airvane.stack import apt, archives

_DEBIAN_NAMES = {
    "prometheus": "prometheus",
    "promtool": "promtool",
    "alertmanager": "prometheus-alertmanager",
    "amtool": "amtool",
}
DOWNLOAD_ADVICE = "unpack the archives from https://prometheus.io/download/ into a folder on PATH"
_ON_MACOS = (
    f"Homebrew has Prometheus (`brew install prometheus`) but not Alertmanager. To get both, {DOWNLOAD_ADVICE}: "
    "darwin-arm64 for Apple silicon, darwin-amd64 for Intel."
)
_ON_LINUX = f"""Install Prometheus and Alertmanager:
  Debian, Ubuntu   sudo apt install prometheus prometheus-alertmanager
  Arch             sudo pacman -S prometheus alertmanager
  Alpine           sudo apk add prometheus alertmanager
  Any other        {DOWNLOAD_ADVICE}"""


def locate(name: str) -> Path:
    """What to run for "prometheus", "promtool", "alertmanager" or "amtool"."""
    debian_name = _DEBIAN_NAMES[name]
    if on_path := shutil.which(name) or shutil.which(debian_name):
        return Path(on_path).absolute()
    if sys.platform != "linux" or not shutil.which("apt-get"):
        try:
            return archives.unpacked(cache_dir() / "releases", name)
        except (archives.ArchiveError, OSError) as error:
            problem = f"{name} is not on PATH, and its release could not be fetched:\n{error}"
            raise UserError(f"{problem}\n{how_to_install()}") from None
    try:
        return apt.unpacked(cache_dir() / "programs") / debian_name
    except (apt.AptError, OSError) as error:
        raise UserError(f"{name} is not on PATH, and apt could not fetch it:\n{error}\n{how_to_install()}") from None


def how_to_install() -> str:
    return f"{_ON_MACOS if sys.platform == 'darwin' else _ON_LINUX}\nOr run the stack with `docker compose up`."
