"""Runs an installed Grafana on Airvane's files, and apart from the system's own Grafana."""

import os
import shutil
from pathlib import Path

from airvane.base.errors import UserError
from airvane.settings.network import Listen, address_to_reach
from airvane.stack.supervisor import Child


def find_grafana() -> tuple[Path, Path] | None:
    """The program and its home, the folder with its defaults and web pages. None if no Grafana is on PATH."""
    on_path = shutil.which("grafana")
    if not on_path:
        return None
    program = Path(on_path).resolve()
    # An unpacked archive, then a package.
    for home in (program.parents[1], program.parents[1] / "share/grafana"):
        if (home / "conf/defaults.ini").is_file():
            # What the deb and rpm put on PATH is a script that forces the system's settings.
            return (home / "bin/grafana" if (home / "bin/grafana").is_file() else program), home
    raise UserError(
        f"found {program}, but not its conf/defaults.ini. Put the bin folder of Grafana's own home on PATH, "
        "or pass --no-grafana to use the built-in viewer."
    )


def grafana_child(program: Path, home: Path, listen: Listen, files: Path, data: Path) -> Child:
    return Child(
        "grafana",
        [program, "server", f"--homepath={home}", f"--config={files / 'grafana.ini'}"],
        env={
            **os.environ,
            "GF_SERVER_HTTP_ADDR": listen.host,
            "GF_SERVER_HTTP_PORT": str(listen.grafana),
            "GF_PATHS_PROVISIONING": str(files / "provisioning"),
            "GF_PATHS_DATA": str(data),
            "GF_PATHS_LOGS": str(data / "log"),
            "GF_PATHS_PLUGINS": str(data / "plugins"),
        },
        ready_url=f"http://{address_to_reach(listen.host, listen.grafana)}/api/health",
    )
