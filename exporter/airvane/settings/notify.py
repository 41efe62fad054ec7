"""The `notify` list: who is paged, and for what."""

import re
from typing import Literal, Self
from urllib.parse import urlsplit

import msgspec

from airvane.settings.alerts import AlertName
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
    channel: Name | None = None


class Email(Section, frozen=True):
    to: tuple[Mailboxes, ...]
    sender: Mailboxes = msgspec.field(name="from")
    smtp: MailServer
    username: Name | None = None
    password: Secret | None = None
    # Left out, it is required of every server but one on this machine.
    tls: bool | None = None

    def __post_init__(self) -> None:
        if not self.to:
            raise ValueError("'to' is empty")
        check_login(self.username, self.password)


class PagerDuty(Section, frozen=True):
    routing_key: Secret
    url: Url | None = None


class Teams(Section, frozen=True):
    webhook_url: SecretUrl


class Webhook(Section, frozen=True):
    url: SecretUrl
    token: Secret | None = None


class Only(Section, frozen=True):
    """An alert must fit every key that is given, and any one of that key's values."""

    severity: tuple[Severity, ...] = ()
    team: tuple[Name, ...] = ()
    dag: tuple[Name, ...] = ()
    deployment: tuple[Name, ...] = ()
    alert: tuple[AlertName, ...] = ()
    queue: tuple[Name, ...] = ()
    pool: tuple[Name, ...] = ()


class Receiver(Section, frozen=True):
    slack: Slack | None = None
    email: Email | None = None
    pagerduty: PagerDuty | None = None
    teams: Teams | None = None
    webhook: Webhook | None = None
    alertmanager: Verbatim | None = None
    watchdog: Webhook | None = None
    """A dead man's switch. It gets AirvaneWatchdog, and nothing else."""
    name: Name | None = None
    only: Only = Only()
    working_hours: WorkingHours | None = None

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
