"""Where Airvane finds its shipped files and keeps its own."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from platformdirs.api import PlatformDirsABC

_PACKAGE = Path(__file__).parents[1]
_IN_WHEEL = _PACKAGE / "shipped"

# Holds alert_rules/, config/, dashboards/json/ and demo/, in a wheel as in a checkout.
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parents[1]


def cache_dir() -> Path:
    """For what can be fetched again: unpacked programs and the demo's Airflow."""
    return _user_dirs().user_cache_path


def default_state_dir() -> Path:
    return _user_dirs().user_state_path


def _user_dirs() -> PlatformDirsABC:
    import platformdirs  # A bridge that is told its folder saves the memory.

    return platformdirs.PlatformDirs("airvane")
