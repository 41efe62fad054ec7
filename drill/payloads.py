"""What Slack, PagerDuty and Teams document of their requests. Each function refuses any other, and gives the title."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

_Text = Annotated[str, Meta(min_length=1)]
_Link = Annotated[str, Meta(pattern=r"^https?://\S+$")]
# Slack reads these three as mark-up even where formatting is off. Only a link may hold them unescaped.
_SlackText = Annotated[str, Meta(pattern=r"^(?:[^<>&]|&(?:amp|lt|gt);|<https?://[^<>|\s]+\|[^<>]+>)+$")]
_SLACK_TEXT_BYTES = 8000
_PAGERDUTY_BYTES = 512_000
_TEAMS_BYTES = 28_000


class _SlackField(msgspec.Struct):
    title: _SlackText
    value: _SlackText


class _SlackAttachment(msgspec.Struct):
    title: _SlackText
    title_link: _Link
    fallback: _SlackText
    text: _SlackText
    fields: list[_SlackField]
    mrkdwn_in: list[Literal["pretext", "text", "fields"]]
    color: Annotated[str, Meta(pattern=r"^(good|warning|danger|#[0-9a-fA-F]{6})$")]


class _SlackMessage(msgspec.Struct):
    attachments: tuple[_SlackAttachment]


class _PagerDutyPayload(msgspec.Struct):
    summary: Annotated[str, Meta(min_length=1, max_length=1024)]
    source: _Text
    severity: Literal["critical", "error", "warning", "info"]


class _PagerDutyLink(msgspec.Struct):
    href: _Link


class _PagerDutyEvent(msgspec.Struct):
    routing_key: Annotated[str, Meta(min_length=32, max_length=32)]
    event_action: Literal["trigger", "resolve"]
    dedup_key: Annotated[str, Meta(min_length=1, max_length=255)]
    payload: _PagerDutyPayload
    links: list[_PagerDutyLink] = []


class _TextBlock(msgspec.Struct):
    type: Literal["TextBlock"]
    text: _Text
    wrap: bool = False

    def __post_init__(self) -> None:
        if not self.wrap:
            raise ValueError("without `wrap`, Teams cuts each line at the card's edge")


class _AdaptiveCard(msgspec.Struct):
    type: Literal["AdaptiveCard"]
    version: Annotated[str, Meta(pattern=r"^1\.[0-5]$")]
    body: Annotated[list[_TextBlock], Meta(min_length=1)]


class _TeamsAttachment(msgspec.Struct, rename="camel"):
    content_type: Literal["application/vnd.microsoft.card.adaptive"]
    content: _AdaptiveCard


class _TeamsMessage(msgspec.Struct):
    type: Literal["message"]
    attachments: tuple[_TeamsAttachment]


def slack_title(body: dict[str, Any]) -> str:
    (attachment,) = msgspec.convert(body, _SlackMessage).attachments
    _at_most(_SLACK_TEXT_BYTES, attachment.text.encode())
    return attachment.title


def pagerduty_title(body: dict[str, Any]) -> str:
    _at_most(_PAGERDUTY_BYTES, msgspec.json.encode(body))
    event = msgspec.convert(body, _PagerDutyEvent)
    if (event.event_action == "resolve") != event.payload.summary.startswith(("RESOLVED", "CLOSED")):
        raise msgspec.ValidationError(f"`{event.event_action}` is the wrong action for {event.payload.summary!r}")
    return event.payload.summary


def teams_title(body: dict[str, Any]) -> str:
    _at_most(_TEAMS_BYTES, msgspec.json.encode(body).decode().encode("utf-16"))
    return msgspec.convert(body, _TeamsMessage).attachments[0].content.body[0].text


def _at_most(most: int, encoded: bytes) -> None:
    if len(encoded) > most:
        raise msgspec.ValidationError(f"{len(encoded)} bytes are over the limit of {most}")
