"""The whole of airvane.yml."""

from pathlib import Path

from airvane.settings.access import Access
from airvane.settings.alerts import AlertName, Override
from airvane.settings.deployments import DagRule, Deployment, deployment_names, otlp_services, statsd_prefixes
from airvane.settings.events import Events
from airvane.settings.network import Links, Listen
from airvane.settings.notify import Receiver
from airvane.settings.remote_write import RemoteWrite
from airvane.settings.suggestions import suggestion
from airvane.settings.thresholds import Thresholds
from airvane.settings.values import Duration, Name, Positive, Secret, Section


class Limits(Section, frozen=True):
    line_bytes: Positive = 8 * 1024
    """The length of a StatsD line."""
    id_characters: Positive = 250
    """The length of an id after decoding, as in Airflow."""
    body_bytes: Positive = 16 * 1024 * 1024
    """The size of an HTTP or gRPC body after decompression. A higher limit for gRPC needs a restart."""
    series: Positive = 2_500_000
    """The number of series. The default has room for 30,000 DAGs of ten tasks, and OTLP streams have as much room
    again. Near the limit, [idle DAGs are forgotten](running.md#dags-that-no-longer-run)."""
    custom_series: Positive = 10_000
    """The number of series from names outside the catalog."""
    dag_idle: Duration = Duration.parse("400d")
    """The bridge forgets a DAG's counters after this much uptime with no metric from it."""
    task_idle: Duration = Duration.parse("35d")
    """The same time for all other series, and for a DAG that Airflow has removed."""
    prometheus_gigabytes: Positive | None = None
    """The most that Prometheus stores. By default it is [a share of the free disk](running.md#the-disk)."""


class Settings(Section, frozen=True):
    deployments: dict[Name, Deployment] = {}  # noqa: RUF012 - msgspec copies it
    """Each Airflow, by a name that becomes the `deployment` label. With none listed there is one, `default`."""
    notify: tuple[Receiver, ...] = ()
    """The receivers of [pages](paging.md#routing)."""
    alerts: dict[AlertName, Override] = {}  # noqa: RUF012
    """For an [alert's](alerts.md) name: `off`, `info`, `warning` or `critical`. An alert that is `off` or `info` holds
    no other back."""
    rules: tuple[Path, ...] = ()
    """Your own Prometheus rule files, such as `rules/*.yml`. Their alerts are routed and silenced like Airvane's."""
    thresholds: Thresholds = Thresholds()
    """The [thresholds](alerts.md#thresholds) at which alerts fire."""
    dags: tuple[DagRule, ...] = ()
    """Teams, impacts and time limits of DAGs. For each key, the first item that matches and gives it holds."""
    history: Duration = Duration.parse("35d")
    """How long runs and past incidents are kept."""
    events: Events = Events()
    """Where the [documents](events.md) about runs and tasks go, and which fields they have."""
    remote_write: tuple[RemoteWrite, ...] = ()
    """[Other stores](own-stack.md#a-shared-store) to which Prometheus writes its samples."""
    listen: Listen = Listen()
    """The addresses and ports on which the stack listens."""
    links: Links = Links()
    """The addresses at which people open each program. Links in pages use them, and otherwise lead to localhost."""
    access: Access = Access()
    """[Who may act](security.md#who-may-act), or read, from another machine."""
    limits: Limits = Limits()
    """How much the bridge accepts. Input past a limit is refused, and counted in `airvane_dropped_total`."""
    write_token: Secret | None = None
    """The bearer token that OTLP requests and the plugin's events must carry."""

    def __post_init__(self) -> None:
        # Each refuses deployments that would mix.
        statsd_prefixes(self.deployments)
        otlp_services(self.deployments)
        known = deployment_names(self.deployments)
        named = [("dags", rule.deployment) for rule in self.dags if rule.deployment]
        named += [("notify", name) for receiver in self.notify for name in receiver.only.deployment]
        for key, name in named:
            if name not in known:
                raise ValueError(f"`{key}` names an unknown deployment {name!r}. {suggestion(name, known)}")
        # With `rules`, the names are checked where those files are read: the bridge may have no copy of them.
        for name in (name for receiver in self.notify for name in receiver.only.alert if not self.rules):
            AlertName.parse(name)
