"""The `notify` list: who is paged, and for what."""

import re
from typing import Literal, Self
from urllib.parse import urlsplit

import msgspec

from airvane.settings.network import Host
from airvane.settings.suggestions import suggestion
from airvane.settings.values import Name, Secret, Section, Url, check_login
from airvane.settings.verbatim import Verbatim
from airvane.settings.working_hours import WorkingHours

Severity = Literal["critical", "warning"]

# Each kind of receiver that Alertmanager has, and its first release with it.
INTEGRATIONS = {
    **dict.fromkeys(("email", "opsgenie", "pagerduty", "pushover", "slack", "victorops", "webhook", "wechat"), (0, 16)),
    "sns": (0, 23),
    "telegram": (0, 24),
    "discord": (0, 25),
    "webex": (0, 25),
    "msteams": (0, 26),
    "jira": (0, 28),
    "msteamsv2": (0, 28),
    "rocketchat": (0, 28),
    "incidentio": (0, 29),
    "mattermost": (0, 30),
}
_KINDS = ("slack", "email", "pagerduty", "teams", "webhook", "alertmanager", "watchdog")
_INTEGRATION_OF = {"teams": "msteamsv2", "watchdog": "webhook"}


class SecretUrl(Secret):
    """An address that is itself the key to a service, so no error quotes it."""

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            parts = urlsplit(text.strip())
            valid = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or re.search(r"\s|%(?![0-9A-Fa-f]{2})", text.strip()):
            raise ValueError("is not an address that starts with http:// or https:// and has no space or stray `%`")
        return cls(text.strip())


class Mailboxes(str):
    """`a@example.com` or `Data team <a@example.com>`, or several with commas between."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        address = r"[^\s@<>,;]+@[^\s@<>,;]+"
        mailbox = rf'(?:{address}|(?:"[^"\r\n]*" *|[^"@<>,;\r\n]*)<{address}>)'
        if not re.fullmatch(rf"{mailbox}(?: *, *{mailbox})*", text.strip()):
            raise ValueError(f"{text!r} is not an e-mail address, or several with commas between")
        return cls(text.strip())


class MailServer(str):
    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        if not re.fullmatch(r"([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}", text.strip()):
            raise ValueError("give the server as host:port, such as mail.example.com:587")
        return cls(text.strip())


class Slack(Section, frozen=True):
    webhook_url: SecretUrl
    """The address of an incoming webhook."""
    channel: Name | None = None
    """The channel, if the webhook allows a choice."""


class Email(Section, frozen=True):
    to: tuple[Mailboxes, ...]
    """One address or a list."""
    sender: Mailboxes = msgspec.field(name="from")
    """The sender's address."""
    smtp: MailServer
    """The mail server, as host:port."""
    username: Name | None = None
    """The name to log in with."""
    password: Secret | None = None
    """The password of `username`."""
    tls: bool | None = None
    """Whether TLS is required. By default it is, except on localhost."""
    hello: Host | None = None
    """The name with which to greet the server. By default it is the domain of `from`."""

    def __post_init__(self) -> None:
        if not self.to:
            raise ValueError("'to' is empty")
        check_login(self.username, self.password)


class PagerDuty(Section, frozen=True):
    routing_key: Secret
    """The key of an Events API v2 integration."""
    url: Url | None = None
    """Another address for that API, as in the EU region."""


class Teams(Section, frozen=True):
    webhook_url: SecretUrl
    """The address of a Workflow's webhook."""


class Webhook(Section, frozen=True):
    url: SecretUrl
    """The address to post to. It may hold a login, but Alertmanager 0.25 shows it on its status page, so prefer
    `token`."""
    token: Secret | None = None
    """A bearer token for each request."""


class Only(Section, frozen=True):
    """An alert must fit every key that is given, and any one of that key's values."""

    severity: tuple[Severity, ...] = ()
    """`critical` or `warning`."""
    team: tuple[Name, ...] = ()
    """Teams. Only an alert about a DAG has one."""
    dag: tuple[Name, ...] = ()
    """DAG ids. `*`, `?` and `[a-z]` work as in file names."""
    deployment: tuple[Name, ...] = ()
    """Deployments. An alert about Airvane itself fits every one."""
    alert: tuple[Name, ...] = ()
    """Names of [alerts](alerts.md), Airvane's or those of your `rules`."""
    queue: tuple[Name, ...] = ()
    """Queues. Only `AirflowTasksStuckQueued` has one."""
    pool: tuple[Name, ...] = ()
    """Pools. Only `AirflowPoolExhausted` has one."""


class Receiver(Section, frozen=True):
    slack: Slack | None = None
    """A Slack channel."""
    email: Email | None = None
    """Mail."""
    pagerduty: PagerDuty | None = None
    """A PagerDuty service."""
    teams: Teams | None = None
    """A Microsoft Teams channel. It needs Alertmanager 0.28.1, since 0.28.0 cuts long lines."""
    webhook: Webhook | None = None
    """An address that gets Alertmanager's JSON."""
    alertmanager: Verbatim | None = None
    """[Any other receiver](paging.md#other-receivers) of Alertmanager's, as you would write it there."""
    watchdog: Webhook | None = None
    """A [dead man's switch](paging.md#a-dead-mans-switch). It gets `AirvaneWatchdog`, and nothing else."""
    name: Name | None = None
    """The receiver's name. By default it is named after its kind: `slack`, `slack-2`."""
    only: Only = Only()
    """The alerts that it takes. An alert must fit every key, and any one value of a list."""
    working_hours: WorkingHours | None = None
    """The hours in which it takes warnings. Critical pages never wait."""

    def __post_init__(self) -> None:
        kinds = [kind for kind in _KINDS if getattr(self, kind)]
        if not kinds:
            raise ValueError(f"give one of {', '.join(_KINDS)}, with its settings. `only` goes in the same `-` item")
        if len(kinds) > 1:
            raise ValueError(f"{' and '.join(kinds)} are in one item: start each receiver with its own `-`")
        if self.watchdog and (self.only != Only() or self.working_hours):
            raise ValueError("a watchdog gets one alert at all hours, so it takes no `only` or `working_hours`")
        if self.name and (":" in self.name or not self.name.isprintable()):
            raise ValueError(f"the name {self.name!r} cannot hold a colon or an invisible character")
        valid = [f"{integration}_configs" for integration in INTEGRATIONS]
        for key, configs in (self.alertmanager or {}).items():
            if key not in valid:
                raise ValueError(f"unknown key {key!r} in 'alertmanager'. {suggestion(key, valid)}")
            if not configs or not isinstance(configs, list | dict):
                raise ValueError(f"{key} needs that receiver's settings, as in alertmanager.yml")

    @property
    def integrations(self) -> list[str]:
        """Alertmanager's names for what this receiver sends through."""
        if self.alertmanager:
            return [key.removesuffix("_configs") for key in self.alertmanager]
        return [_INTEGRATION_OF.get(self.kind, self.kind)]

    @property
    def kind(self) -> str:
        kind = next(kind for kind in _KINDS if getattr(self, kind))
        return self.integrations[0] if kind == "alertmanager" else kind


def by_name(receivers: tuple[Receiver, ...]) -> dict[str, Receiver]:
    """One with no `name` is called after its kind: slack, slack-2."""
    named: dict[str, Receiver] = {}
    for receiver in receivers:
        name = stem = receiver.name or receiver.kind
        count = 1
        while name in named:
            count += 1
            name = f"{stem}-{count}"
        named[name] = receiver
    return named
