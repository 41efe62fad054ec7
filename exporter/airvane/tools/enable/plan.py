"""Which options must change for an Airflow to reach the bridge, and what of the user's own that would end."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from airvane.base.errors import UserError
from airvane.settings import Settings
from airvane.settings.deployments import deployment_names, statsd_prefixes
from airvane.settings.suggestions import suggestion
from airvane.stack.preset import preset_options
from airvane.tools.enable.filters import (
    DISABLED_TAGS,
    held_back,
    is_of_airflow_2,
    open_value,
    safe_disabled_tags,
    some,
)
from airvane.tools.enable.options import Options, truth

THIS_MACHINE = frozenset({"localhost", "127.0.0.1", "0.0.0.0", "::"})  # noqa: S104

_OTHER_BACKENDS = {
    "statsd_datadog_enabled": "metrics go to Datadog, which wins over StatsD. Datadog would get no more of them",
    "otel_on": "metrics go out by OpenTelemetry, over which StatsD wins. Your collector would get no more of them. "
    "To keep both, let it forward to the bridge instead (docs/otlp.md)",
}


@dataclass(frozen=True)
class EnableArguments:
    """What the user said on the command line."""

    host: str | None = None
    port: int | None = None
    prefix: str | None = None
    deployment: str | None = None
    keeps_legacy_names: bool = False


class OptionChanges(NamedTuple):
    changes: dict[str, str]
    losses: list[str]
    """What works today and would stop. Only `--take-over` accepts these."""


def wanted_options(settings: Settings, arguments: EnableArguments, present: Options) -> dict[str, str]:
    """The preset for these settings. An address that already leads to the bridge is kept."""
    host, port = str(settings.listen.host_of_bridge), settings.listen.statsd[0]
    present_host, present_port = present.get("statsd_host"), present.get("statsd_port")
    if host in THIS_MACHINE:
        host = present_host if present_host in THIS_MACHINE else "localhost"
    port = next(
        (each for each in settings.listen.statsd if present.is_on("statsd_on") and str(each) == present_port), port
    )
    wanted = preset_options(arguments.host or host, arguments.port or port)
    wanted["statsd_prefix"] = _prefix(settings, arguments, present.get("statsd_prefix"))
    wanted[DISABLED_TAGS] = safe_disabled_tags(present)
    if arguments.keeps_legacy_names:
        wanted["legacy_names_on"] = "True"
    if ":" in wanted["statsd_host"]:
        wanted["statsd_ipv6"] = "True"
    return wanted


def plan(present: Options, wanted: Mapping[str, str]) -> OptionChanges:
    wanted, losses = dict(wanted), list(_losses(present, wanted))
    if present.is_on("statsd_on") and _destination(present) == _destination(Options({"metrics": wanted})):
        # What listens there already may have a mapping file, and the bridge reads either kind of name.
        wanted = {key: value for key, value in wanted.items() if (key, value) != ("legacy_names_on", "False")}
    for key in filter(present.is_on, _OTHER_BACKENDS):
        wanted[key] = "False"
    if present.get("statsd_socket_path"):
        wanted["statsd_socket_path"] = ""
    if present.is_on("statsd_ipv6") and wanted["statsd_host"] in THIS_MACHINE:
        wanted.setdefault("statsd_ipv6", "False")
    for key, names in held_back(present, is_airflow_2=is_of_airflow_2(present)).items():
        wanted[key] = open_value(key)
        losses.append(f"{key} holds back {some(names)}, which alerts need. It would go back to Airflow's default")
    written = present.sections.get("metrics", {})
    changes = {key: value for key, value in wanted.items() if key not in written or not same(present.get(key), value)}
    return OptionChanges(changes, losses)


def same(present: str, wanted: str) -> bool:
    return truth(present) is truth(wanted) if wanted in {"True", "False"} else present == wanted


def _losses(present: Options, wanted: Mapping[str, str]) -> Iterator[str]:
    uses_datadog = present.is_on("statsd_datadog_enabled")
    uses_statsd = present.is_on("statsd_on") and not uses_datadog
    if uses_datadog:
        yield f"statsd_datadog_enabled is on: {_OTHER_BACKENDS['statsd_datadog_enabled']}"
    elif not uses_statsd and present.is_on("otel_on"):
        yield f"otel_on is on: {_OTHER_BACKENDS['otel_on']}"
    if uses_statsd:
        old, new = _destination(present), _destination(Options({"metrics": wanted}))
        prefix = present.get("statsd_prefix")
        if old != new:
            yield (
                f"metrics go to the StatsD server at {old}, which would get no more of them. "
                "If that is the bridge, give --host and --port"
            )
        elif prefix != wanted["statsd_prefix"]:
            yield (
                f"metrics have the prefix {prefix!r}, and would get {wanted['statsd_prefix']!r}. "
                "To keep yours, make it a deployment's statsd_prefix in airvane.yml"
            )
    handler = present.get("stat_name_handler")
    if handler and handler != wanted["stat_name_handler"]:
        yield (
            f"stat_name_handler is your own, {handler}. It would be replaced: one that renames a metric hides it from "
            "Airvane, and one that refuses a tag can crash the scheduler"
        )


def _destination(options: Options) -> str:
    host = options.get("statsd_host").lower()
    address = f"{'localhost' if host in THIS_MACHINE else host}:{options.get('statsd_port')}"
    return options.get("statsd_socket_path") or address


def _prefix(settings: Settings, arguments: EnableArguments, present: str) -> str:
    if arguments.prefix is not None:
        return arguments.prefix
    prefixes = {deployment: prefix for prefix, deployment in statsd_prefixes(settings.deployments).items()}
    names = list(deployment_names(settings.deployments))
    if arguments.deployment and arguments.deployment not in names:
        raise UserError(f"no deployment is called {arguments.deployment!r}. {suggestion(arguments.deployment, names)}")
    # Airflow's default says nothing of which deployment this is.
    by_prefix = [name for name in prefixes if prefixes[name] == present != "airflow"]
    candidates = [arguments.deployment] if arguments.deployment else by_prefix or names
    if len(candidates) > 1:
        raise UserError(f"airvane.yml has several deployments. Say which this is: --deployment {' or '.join(names)}")
    if candidates[0] not in prefixes:
        raise UserError(f"give the deployment {candidates[0]!r} a statsd_prefix of its own in airvane.yml")
    return prefixes[candidates[0]]
