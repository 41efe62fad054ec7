"""The programs that `airvane up` runs."""

import os
import sys
from pathlib import Path

from airvane.settings import Settings
from airvane.settings.network import host_and_port
from airvane.stack.paging.secrets import secret_hider
from airvane.stack.preflight import recent_enough
from airvane.stack.render import ProgramAddresses
from airvane.stack.supervisor import Child

# -P, or a folder named airvane in the working directory would be run instead.
_AIRVANE = (sys.executable, "-P", "-u", "-m", "airvane")
# Garbage may add this percentage to the heap. Prometheus's own 75 or 100 takes more memory, and less slows its queries.
# It is not `runtime` in prometheus.yml, which the oldest Prometheus that is supported would refuse.
PROMETHEUS_ENV = {"GOGC": "50"}


def stack_children(settings: Settings, config_path: Path | None, state_dir: Path, files: Path) -> dict[str, Child]:
    listen = settings.listen
    addresses = ProgramAddresses.on_one_machine(listen)
    config = [f"--config={config_path}"] if config_path else []
    # As flags, so that a child which restarts after airvane.yml was edited is still where Prometheus looks for it.
    bridge_ports = [
        f"--web.listen-address={host_and_port(listen.host_of_bridge, listen.bridge)}",
        *(
            f"--statsd.listen-{protocol}={host_and_port(listen.host_of_bridge, port)}"
            for port in listen.statsd
            for protocol in ("udp", "tcp")
        ),
    ]

    def server(name: str, storage_flag: str, env: dict[str, str] | None = None) -> Child:
        return Child(
            name,
            [
                recent_enough(name),
                f"@{files / name / 'flags'}",
                f"--config.file={files / name / name}.yml",
                f"{storage_flag}={state_dir / name}",
                f"--web.listen-address={addresses.direct(name)}",
            ],
            env=env,
            ready_url=f"http://{addresses.direct(name)}/-/ready",
            ready_headers={"Authorization": addresses.proxied.authorization} if addresses.proxied else {},
            hide_secrets=secret_hider(settings),
        )

    children = (
        Child(
            "bridge",
            [*_AIRVANE, "bridge", *config, f"--state-dir={state_dir}", *bridge_ports],
            ready_url=f"http://{addresses.bridge}/-/ready",
        ),
        Child(
            "viewer",
            [
                *_AIRVANE,
                "viewer",
                *config,
                f"--web.listen-address={host_and_port(listen.host, listen.viewer)}",
                f"--prometheus.url=http://{addresses.prometheus}",
                f"--bridge.url=http://{addresses.bridge}",
                f"--state-dir={state_dir}",
                f"--proxies={files / 'viewer/proxies.json'}",
            ],
            ready_url=f"http://{addresses.viewer}/-/healthy",
            shows_output=True,
        ),
        server("prometheus", "--storage.tsdb.path", {**PROMETHEUS_ENV, **os.environ}),
        server("alertmanager", "--storage.path"),
    )
    return {child.name: child for child in children}
