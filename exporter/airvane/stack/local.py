"""The whole stack as processes on this machine."""

from collections.abc import Sequence
from pathlib import Path

from airvane.paging.alertmanager import refuse_unsupported_receivers
from airvane.paging.links import public_links
from airvane.settings import Settings
from airvane.settings.loading import DEFAULT_FILE
from airvane.settings.network import host_and_port
from airvane.stack.children import stack_children
from airvane.stack.folders import write_folders
from airvane.stack.grafana import find_grafana, grafana_child
from airvane.stack.preflight import check_ports, refuse_lost_tenant, sole_use_of
from airvane.stack.render import Addresses, render
from airvane.stack.supervisor import Child, say, supervising


def run_stack(
    settings: Settings,
    config_path: Path | None,
    state_dir: Path,
    extra_children: Sequence[Child] = (),
    *,
    use_grafana: bool = True,
) -> None:
    """Runs until a stop signal. The extra children start in turn, each once all before it are ready."""
    state_dir = state_dir.absolute()
    listen, files = settings.listen, state_dir / "config"
    with sole_use_of(state_dir):
        grafana = find_grafana() if use_grafana else None
        check_ports(listen, grafana=bool(grafana))
        children = stack_children(settings, config_path, state_dir, files)
        refuse_unsupported_receivers(settings, Path(children["alertmanager"].argv[0]))
        refuse_lost_tenant(settings.remote_write, Path(children["prometheus"].argv[0]))
        if grafana:
            children["grafana"] = grafana_child(*grafana, listen, files / "grafana", state_dir / "grafana")
        write_folders(files, render(settings, files, Addresses.on_one_machine(listen), grafana=bool(grafana)))

        with supervising(state_dir / "logs") as supervisor:
            prometheus = children.pop("prometheus")
            supervisor.start(*children.values())
            # Last, so that its first scrape does not find the bridge down.
            supervisor.start(prometheus)
            say(_summary(settings, config_path, state_dir, grafana=bool(grafana)))
            for child in extra_children:
                supervisor.start(child)
            supervisor.watch()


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
    return f"Airvane is running.\n\n{table}\n{pages} Ctrl-C stops.\n"
