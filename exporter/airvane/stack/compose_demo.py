"""Keeps Compose's demo profile apart from a real stack, whose containers and volumes it would share."""

import time
from collections.abc import Mapping
from pathlib import Path

import yaml

from airvane.base.errors import UserError
from airvane.settings.deployments import DEMO_DEPLOYMENT
from airvane.settings.loading import DEFAULT_FILE
from airvane.stack.demo_login import DEMO_SETTINGS

# In the volume's `demo` folder while the demo's settings are in force. The demo's Airflow runs only then.
IN_FORCE = "in-force"
# That Airflow looks for the file every second.
_STOPPING_SECONDS = 3

_REFUSAL = """\
this Compose project is a real stack, and the demo would take its place and stop its pages. Nothing was changed.
Run the demo beside it, on other ports:
  docker compose -p airvane-beside --env-file demo/beside.env --profile demo up"""


def demo_settings(root: Path, environ: Mapping[str, str]) -> Path:
    """Never airvane.yml or AIRVANE_CONFIG, which name real receivers, stores and destinations of events."""
    if holds_real_stack(root):
        raise UserError(_REFUSAL)
    return Path(environ.get("AIRVANE_DEMO_CONFIG") or DEMO_SETTINGS)


def stop_demo(root: Path) -> None:
    """Compose leaves a profile's containers running, and the real settings would take that Airflow for the user's."""
    if (mark := root / "demo" / IN_FORCE).exists():
        mark.unlink()
        time.sleep(_STOPPING_SECONDS)


def holds_real_stack(root: Path) -> bool:
    return not (root / "demo" / IN_FORCE).exists() and _is_real(root / "airvane" / DEFAULT_FILE)


def _is_real(last_written: Path) -> bool:
    # Not as `Settings`: an older Airvane may have written it, and it may name files that only the bridge has.
    given = yaml.safe_load(last_written.read_bytes()) if last_written.exists() else {}
    return bool(
        given.get("notify")
        or given.get("remote_write")
        or given.get("events", {}).get("destinations")
        or set(given.get("deployments") or ()) - {DEMO_DEPLOYMENT}
    )
