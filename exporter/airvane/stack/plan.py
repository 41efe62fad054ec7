"""All that `airvane up` runs and writes for one reading of airvane.yml."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from airvane.settings import Settings
from airvane.settings.loading import DEFAULT_FILE, SettingsFile
from airvane.stack.children import stack_children
from airvane.stack.folders import Folder
from airvane.stack.grafana import grafana_child
from airvane.stack.paging.alertmanager import refuse_unsupported_receivers
from airvane.stack.preflight import refuse_lost_tenant
from airvane.stack.render import ProgramAddresses, render
from airvane.stack.settings_copy import copy_for_this_machine
from airvane.stack.supervisor import Child, Supervisor

# Airvane's own programs read this folder's copy of the settings, which no edit of airvane.yml touches.
_IN_FORCE = "airvane"
# Alertmanager is first, since it is the likeliest to refuse: some receivers' options reach it unchecked.
TAKE_SIGHUP = ("alertmanager", "prometheus")


@dataclass(frozen=True)
class Plan:
    settings: Settings
    children: Mapping[str, Child]
    folders: Mapping[str, Folder]

    @property
    def settings_text(self) -> str:
        return self.folders[_IN_FORCE].files[DEFAULT_FILE.name]

    def read_only_at_start(self, name: str) -> object:
        """If this differs between two plans, that program needs a restart."""
        if name not in self.children:
            return None
        listen, command = self.settings.listen, (self.children[name].argv, self.children[name].env)
        if name == "bridge":
            return command, listen.otlp_grpc, listen.otlp_grpc and self.settings.limits.body_bytes
        files = self.folders[name].files if name in self.folders else {}
        if name in TAKE_SIGHUP:
            return command, files["flags"]
        return command, files, name == "viewer" and (listen, self.settings.links, self.settings.alerts)

    def start(self, supervisor: Supervisor, names: set[str]) -> None:
        # Prometheus is last, so that its first scrape does not find the bridge down.
        for group in (names - {"prometheus"}, names & {"prometheus"}):
            supervisor.start(*(child for name, child in self.children.items() if name in group))


def make_plan(file: SettingsFile, state_dir: Path, grafana: tuple[Path, Path] | None) -> Plan:
    settings, files = file.settings, state_dir / "config"
    children = stack_children(settings, files / _IN_FORCE / DEFAULT_FILE, state_dir, files)
    children["bridge"] = dataclasses.replace(children["bridge"], argv=[*children["bridge"].argv, "--in-stack"])
    refuse_unsupported_receivers(settings, Path(children["alertmanager"].argv[0]))
    refuse_lost_tenant(settings.remote_write, Path(children["prometheus"].argv[0]))
    if grafana:
        children["grafana"] = grafana_child(*grafana, settings.listen, files / "grafana", state_dir / "grafana")
    addresses = ProgramAddresses.on_one_machine(settings.listen)
    folders = render(settings, files, addresses, grafana=bool(grafana), prometheus_data=state_dir / "prometheus")
    folders[_IN_FORCE] = Folder({DEFAULT_FILE.name: copy_for_this_machine(file)}, has_secrets=True)
    return Plan(settings, children, folders)
