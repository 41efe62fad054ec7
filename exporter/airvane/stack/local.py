"""The whole stack as processes on this machine."""

import functools
import shlex
from collections.abc import Sequence
from pathlib import Path

from airvane.base.locations import default_state_dir
from airvane.settings import Settings
from airvane.settings.loading import DEFAULT_FILE, read_settings
from airvane.settings.network import host_and_port
from airvane.stack.control_server import ControlServer
from airvane.stack.folders import write_folders
from airvane.stack.grafana import find_grafana
from airvane.stack.paging.links import public_links
from airvane.stack.plan import make_plan
from airvane.stack.preflight import check_ports, sole_use_of
from airvane.stack.reloading import Reloader
from airvane.stack.supervisor import Child, say, supervising


def run_stack(
    config_path: Path | None, state_dir: Path, extra_children: Sequence[Child] = (), *, use_grafana: bool = True
) -> None:
    """Runs until a stop signal. The extra children start in turn, each once all before it are ready."""
    state_dir = state_dir.absolute()
    file, files = read_settings(config_path), state_dir / "config"
    with sole_use_of(state_dir):
        grafana = find_grafana() if use_grafana else None
        check_ports(file.settings.listen, grafana=bool(grafana))
        plan_for = functools.partial(make_plan, state_dir=state_dir, grafana=grafana)
        plan, control = plan_for(file), ControlServer()
        write_folders(files, plan.folders)

        with control.serving(state_dir), supervising(state_dir / "logs") as supervisor:
            control.statsd.hold(file.settings.listen)
            plan.start(supervisor, set(plan.children))
            say(_summary(file.settings, config_path, state_dir, grafana=bool(grafana)))
            for child in extra_children:
                supervisor.start(child)
            reloader = Reloader(file, plan, plan_for, files, supervisor, control)
            supervisor.watch(lambda: control.answer_reloads(reloader.reload))


def _summary(settings: Settings, config_path: Path | None, state_dir: Path, *, grafana: bool) -> str:
    listen, links = settings.listen, public_links(settings, grafana=grafana)
    statsd = " or ".join(host_and_port(listen.host_of_bridge, port) for port in listen.statsd)
    receivers = len(settings.notify)
    rows = {
        "Dashboards": links.dashboards,
        "Grafana login": grafana and f"admin, with the password in {state_dir / 'config/grafana/admin-password'}",
        "Prometheus": links.prometheus,
        "Alertmanager": links.alertmanager,
        "StatsD in": statsd,
        "OTLP in": f"http://{host_and_port(listen.host_of_bridge, listen.bridge)}/v1/metrics",
        "Settings": config_path or (DEFAULT_FILE.exists() and DEFAULT_FILE),
        "Logs": state_dir / "logs",
    }
    table = "".join(f"  {name:<15}{value}\n" for name, value in rows.items() if value)
    where = "those settings" if config_path else DEFAULT_FILE
    pages = (
        f"Pages appear here, and go to {receivers} receiver{'s' * (receivers > 1)}."
        if receivers
        else f"Pages appear here only: to send them on, add `notify` to {where}."
    )
    option = "" if state_dir == default_state_dir() else f" --state-dir {shlex.quote(str(state_dir))}"
    return (
        f"Airvane is running.\n\n{table}\n{pages}\n"
        f"`airvane reload{option}` applies a change to the settings. Ctrl-C stops.\n"
    )
