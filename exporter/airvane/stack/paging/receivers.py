"""Each receiver of airvane.yml, as Alertmanager wants it."""

from typing import Any
from urllib.parse import unquote, urlsplit

from airvane.settings.notify import Email, PagerDuty, Receiver, Slack, Webhook
from airvane.stack.paging.links import PublicLinks
from airvane.stack.paging.messages import DETAILS, LINKS, with_annotation, with_link

Config = dict[str, Any]

# From 0.30, Alertmanager sends a PagerDuty detail as whatever it means in YAML: `KeyError: 'sku'` as a mapping, and
# with `.nan` no page at all. No YAML starts with a tab, so one goes before any text that is not a plain word.
_NOT_YAML = "\t"
_MAY_BE_YAML = r"^[^A-Za-z/]|\s|:$|^(?i:y|n|yes|no|on|off|true|false|null)$"
_AS_TEXT = f"{{{{ if match `{_MAY_BE_YAML}` . }}}}{_NOT_YAML}{{{{ end }}}}{{{{ . }}}}"


def receiver_configs(receiver: Receiver, links: PublicLinks) -> dict[str, list[Any]]:
    if receiver.alertmanager:
        return {key: value if isinstance(value, list) else [value] for key, value in receiver.alertmanager.items()}
    config: Config = {}
    if receiver.slack:
        config = _slack(receiver.slack)
    elif receiver.email:
        config = _email(receiver.email)
    elif receiver.pagerduty:
        config = _pagerduty(receiver.pagerduty, links)
    elif webhook := receiver.webhook or receiver.watchdog:
        config = _webhook(webhook)
    elif receiver.teams:
        url = receiver.teams.webhook_url.reveal()
        config = {"webhook_url": url, "title": _template("teams.title"), "text": _template("teams.text")}
    given = {key: value for key, value in config.items() if value is not None}
    # A switch takes any request for a sign of life, a resolution too.
    return {f"{receiver.integrations[0]}_configs": [given | {"send_resolved": not receiver.watchdog}]}


def _template(name: str) -> str:
    return f'{{{{ template "airvane.{name}" . }}}}'


def _slack(slack: Slack) -> Config:
    return {
        "api_url": slack.webhook_url.reveal(),
        "channel": slack.channel,
        "username": "Airvane",
        "color": _template("color"),
        "fallback": _template("slack.title"),
        "title": _template("slack.title"),
        "title_link": "{{ .CommonAnnotations.dashboard_url }}",
        "text": _template("slack.body"),
        # Slack folds a text of over five lines, which would hide links at its end.
        "fields": [{"title": "Links", "value": _template("slack.links")}],
        # Slack has no escape for * _ ~ and `, so formatting is left on only for a field that is empty.
        "mrkdwn_in": ["pretext"],
    }


def _email(email: Email) -> Config:
    local = email.smtp.rpartition(":")[0] in {"localhost", "127.0.0.1", "[::1]"}
    return {
        "to": ", ".join(email.to),
        "from": email.sender,
        "smarthost": email.smtp,
        # Left alone it says `localhost`, which Google's relay and other strict servers refuse.
        "hello": email.hello or _domain(email.sender),
        "auth_username": email.username,
        "auth_password": email.password and email.password.reveal(),
        # Port 465 speaks TLS from the first byte, and then offers no STARTTLS.
        "require_tls": not email.smtp.endswith(":465") and (not local if email.tls is None else email.tls),
        "headers": {"Subject": _template("title")},
        "text": _template("text"),
        "html": _template("html"),
    }


def _domain(mailboxes: str) -> str:
    domain = mailboxes.rpartition("@")[2].removesuffix(">")
    return domain if domain.isascii() else domain.encode("idna", "strict").decode()


def _pagerduty(pagerduty: PagerDuty, links: PublicLinks) -> Config:
    return {
        "routing_key": pagerduty.routing_key.reveal(),
        "url": pagerduty.url,
        "description": _template("title"),
        "severity": '{{ if eq .CommonLabels.severity "critical" }}critical{{ else }}warning{{ end }}',
        "client": "Airvane",
        "client_url": links.dashboards,
        "class": "{{ .CommonLabels.alertname }}",
        "group": "{{ .CommonLabels.deployment }}",
        "component": "{{ .CommonLabels.dag_id }}",
        # `firing` and `resolved` replace Alertmanager's own, which list every label of every alert.
        "details": {"firing": _NOT_YAML + _template("body"), "resolved": ""}
        | {name: with_annotation(name, _AS_TEXT) for name in DETAILS},
        "links": [{"href": with_link(name, "{{ . }}"), "text": text} for name, text in LINKS.items()],
    }


def _webhook(webhook: Webhook) -> Config:
    url = urlsplit(webhook.url.reveal())
    http: Config = {}
    if webhook.token:
        http["authorization"] = {"credentials": webhook.token.reveal()}
    elif url.username:
        http["basic_auth"] = {"username": unquote(url.username), "password": unquote(url.password or "")}
    # Alertmanager 0.25 shows a webhook's address in its log and status page, so a login must not stay in it.
    return {"url": url._replace(netloc=url.netloc.rpartition("@")[2]).geturl(), "http_config": http or None}
