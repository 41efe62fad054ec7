"""The bridge's address, and one request to it."""

# The first connection would import this, and a child forked during that import could never finish it.
import encodings.idna  # noqa: F401
import http.client
import json
import ssl
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import formatdate
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

Event = dict[str, object]

DEFAULT_PORT = 9102
BATCH = 200
_PATH = "/v1/events"
_RECEIVED_HEADER = "Airvane-Heard"
_TIMEOUT = 10
_LONGEST_ANSWER = 1 << 20
# Sending the same events again would get the same answer.
_FINAL = {http.HTTPStatus.BAD_REQUEST, http.HTTPStatus.REQUEST_ENTITY_TOO_LARGE, http.HTTPStatus.UNPROCESSABLE_ENTITY}


class Rejected(Exception):
    """The bridge will never take these events."""

    def __init__(self, reason: str, count: int) -> None:
        super().__init__(reason)
        self.count = count


class NotStored(ConnectionError):
    """The bridge alerts on these events, but cannot put them on its disk yet."""


@dataclass(frozen=True)
class BridgeEndpoint:
    url: str
    token: str = field(default="", repr=False)
    ca_file: str = ""
    common: Mapping[str, object] = field(default_factory=dict)
    """Fields that every event gets."""
    spool: Path | None = None
    """The folder for what a process could not send before it ended."""

    def __post_init__(self) -> None:
        parts = urlsplit(self.url)
        if "@" in parts.netloc:
            raise ValueError("the bridge's address must hold no login; give its write_token as the token")
        if parts.scheme not in {"http", "https"} or not parts.hostname or parts.port == 0:
            raise ValueError(f"the bridge's address must look like http://airvane:{DEFAULT_PORT}, not {self.url!r}")
        if not (self.token.isascii() and self.token.isprintable()):
            raise ValueError("the token must be one line of ASCII")

    def post(self, events: Sequence[Event]) -> None:
        """Uses no proxy and follows no redirect, so the token goes only where it was meant to."""
        parts = urlsplit(self.url)
        # By the date, the bridge corrects the times of a machine whose clock is off.
        headers = {"Content-Type": "application/json", "User-Agent": "airvane-airflow", "Date": formatdate(usegmt=True)}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        body = encode([{**self.common, **event} for event in events])
        if parts.scheme == "https":
            connection: http.client.HTTPConnection = http.client.HTTPSConnection(
                parts.netloc, timeout=_TIMEOUT, context=self._tls
            )
        else:
            connection = http.client.HTTPConnection(parts.netloc, timeout=_TIMEOUT)
        try:
            connection.request("POST", parts.path.rstrip("/").removesuffix(_PATH) + _PATH, body, headers)
            response = connection.getresponse()
            answer = response.read(_LONGEST_ANSWER).decode(errors="replace")
        finally:
            connection.close()
        if response.status != http.HTTPStatus.OK:
            reason = f"it answered {response.status} {' '.join(answer.split()):.200}"
            if response.status in _FINAL:
                raise Rejected(reason, len(events))
            raise (NotStored if response.getheader(_RECEIVED_HEADER) else ConnectionError)(reason)
        try:
            refused = json.loads(answer)["refused"]
        except (ValueError, LookupError, TypeError):
            raise ConnectionError("its answer is not that of Airvane's bridge") from None
        if refused:
            raise Rejected(refused[0]["reason"], len(refused))

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context(cafile=self.ca_file or None)


def encode(events: Sequence[Event]) -> bytes:
    documents = [{name: value for name, value in event.items() if value not in (None, "", [], {})} for event in events]
    # A file name that is not UTF-8 leaves lone surrogates in an error's text.
    return json.dumps(documents, ensure_ascii=False, default=_plain).encode(errors="replace")


def _plain(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)
