"""The whole of airvane.yml."""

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
    id_characters: Positive = 250
    body_bytes: Positive = 16 * 1024 * 1024
    series: Positive = 2_500_000
    custom_series: Positive = 10_000
    dag_idle: Duration = Duration.parse("400d")
    task_idle: Duration = Duration.parse("35d")
    prometheus_gigabytes: Positive | None = None


class Settings(Section, frozen=True):
    deployments: dict[Name, Deployment] = {}  # noqa: RUF012 - msgspec copies it
    notify: tuple[Receiver, ...] = ()
    alerts: dict[AlertName, Override] = {}  # noqa: RUF012
    thresholds: Thresholds = Thresholds()
    dags: tuple[DagRule, ...] = ()
    history: Duration = Duration.parse("35d")
    events: Events = Events()
    remote_write: tuple[RemoteWrite, ...] = ()
    listen: Listen = Listen()
    links: Links = Links()
    access: Access = Access()
    limits: Limits = Limits()
    write_token: Secret | None = None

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
