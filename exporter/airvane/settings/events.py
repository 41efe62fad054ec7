"""The `events` section: what is added to each document, and where documents go."""

import codecs
import ipaddress
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Self

import msgspec

from airvane.settings.fields import BUILT_IN, FIXED, field_name
from airvane.settings.values import Duration, Name, Secret, Section, Url, check_login

_BYTES = {"kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}
_KINDS = ("opensearch", "elasticsearch", "kafka", "otlp", "json_lines")


class Size(int):
    """Bytes, typed as `500MB` or `2 GiB`."""

    @classmethod
    def parse(cls, text: str) -> Self:
        typed = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]+)", text.strip().lower())
        if not typed or typed[2] not in _BYTES or not float(typed[1]):
            raise ValueError(f"{text!r} is not a size: give a number above zero and a unit, such as 500MB or 2GB")
        return cls(float(typed[1]) * _BYTES[typed[2]])


class Network(str):
    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(ipaddress.ip_network(text.strip(), strict=False))


class Encoding(str):
    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls(codecs.lookup(text).name)
        except LookupError:
            raise ValueError(f"{text!r} is not an encoding, such as windows-1252") from None


class FieldName(str):
    """Spelt as in a document, however it was typed: `Cost Centre` is `cost_centre`."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (name := text if text in BUILT_IN else field_name(text)):
            raise ValueError(f"{text!r} is not a field's name")
        return cls(name)


class NewName(str):
    """Kept as typed, to fit a schema that the user already has."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        if not re.fullmatch(r"(?!_)[\w@][\w-]*", text):
            raise ValueError(f"{text!r} is not a field's name: use letters, digits, `-` and `_`, with no `_` first")
        return cls(text)


class IndexName(str):
    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        example = datetime.now(UTC).strftime(text)
        if text.startswith("%") or not re.fullmatch(r"[a-z0-9][a-z0-9._+-]{0,254}", example):
            raise ValueError(f"{text!r} is not an index's name: use lower case, as in airvane-events-%Y.%m")
        return cls(text)


class Search(Section, frozen=True):
    url: Url
    """The cluster's address."""
    index: IndexName = IndexName("airvane-events-%Y.%m")
    """An index, not a data stream. `%Y`, `%m` and `%d` are the event's date in UTC. Airvane deletes no index."""
    username: Name | None = None
    """The name to log in with."""
    password: Secret | None = None
    """The password of `username`."""
    api_key: Secret | None = None
    """An API key, in place of a password."""
    ca_file: Path | None = None
    """The certificates of a private authority, which are trusted in place of the system's."""
    template: bool = True
    """Whether the bridge installs an index template that makes ids and tags keywords. If the login may not, the bridge
    warns and writes anyway."""
    timeout: Duration = Duration.parse("30s")
    """How long one request may take."""
    retries: Annotated[int, msgspec.Meta(ge=0)] = 1
    """How often a request is repeated at once. After that, its events stay queued."""

    def __post_init__(self) -> None:
        check_login(self.username, self.password, api_key=self.api_key)


class Kafka(Section, frozen=True):
    brokers: tuple[Name, ...]
    """The brokers, each as host:port."""
    topic: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9._-]{1,249}$")] = "airvane-events"
    """The topic. A message's key is the DAG's id, or else the deployment, and its header `id` holds the event's id."""
    options: dict[Name, Secret] = {}  # noqa: RUF012 - msgspec copies it
    """Any options of librdkafka, such as `security.protocol`."""
    timeout: Duration = Duration.parse("30s")
    """How long the delivery of a batch may take."""

    def __post_init__(self) -> None:
        if not self.brokers:
            raise ValueError("brokers needs at least one host:port")


class Otlp(Section, frozen=True):
    url: Url
    """The receiver's address, to which `/v1/logs` is added. A record's body is `message`, the other fields are
    attributes, and `service.name` is `airvane`."""
    headers: dict[Name, Secret] = {}  # noqa: RUF012
    """Headers for each request, such as `Authorization`."""
    ca_file: Path | None = None
    """The certificates of a private authority, which are trusted in place of the system's."""
    timeout: Duration = Duration.parse("10s")
    """How long one request may take."""


class JsonLines(Section, frozen=True):
    path: Path | None = None
    """The file, or by default standard output. You can rotate the file at any time, and Airvane never does."""


class Destination(Section, frozen=True):
    name: Name | None = None
    """A name for its queue and series. Two destinations of one kind each need one."""
    opensearch: Search | None = None
    """An OpenSearch cluster. It needs the extra `airvane[opensearch]`."""
    elasticsearch: Search | None = None
    """An Elasticsearch cluster, of version 8 or 9. It needs `airvane[elasticsearch]`."""
    kafka: Kafka | None = None
    """A Kafka topic. It needs `airvane[kafka]`."""
    otlp: Otlp | None = None
    """A receiver of OTLP logs. It needs `airvane[otlp]`."""
    json_lines: JsonLines | None = None
    """A log with one JSON document on each line."""

    def __post_init__(self) -> None:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise ValueError(
                f"give one of {', '.join(_KINDS)}, each after its own `-`. Standard output is `json_lines: {{}}`"
            )

    @property
    def kind(self) -> str:
        return next(kind for kind in _KINDS if getattr(self, kind) is not None)

    @property
    def label(self) -> str:
        """Names its queue and its series."""
        return self.name or self.kind


class Events(Section, frozen=True):
    destinations: tuple[Destination, ...] = ()
    """Where documents go. Each item gives one kind of destination."""
    lookup: Path | None = None
    """A CSV or YAML file that [adds fields](events.md#adding-your-own-fields) by DAG id."""
    lookup_encoding: Encoding | None = None
    """The code page of a lookup file that is not UTF-8 or UTF-16, such as `windows-1252` for Excel's plain CSV."""
    rename: dict[FieldName, NewName] = {}  # noqa: RUF012
    """New names for fields. `drop` and `required` use the old names."""
    drop: tuple[FieldName, ...] = ()
    """Fields to leave out. `id`, `severity`, `marker` and `message` cannot be dropped or renamed."""
    required: tuple[FieldName, ...] = ()
    """Fields that a DAG's documents should have. A document that lacks one is still delivered, and names it in
    `missing_fields`."""
    tag_fields: Annotated[int, msgspec.Meta(ge=0)] = 200
    """How many different names in tags become fields, so that tags cannot fill an index's mapping. Names in `required`,
    `rename` or the lookup file always do."""
    queue_size: Size = Size.parse("1GB")
    """The disk space for documents that wait. Beyond it, the oldest documents of the longest queue are lost."""
    trusted_networks: tuple[Network, ...] = ()
    """Networks such as `10.8.0.0/24` that may post events while there is no `write_token`."""

    def __post_init__(self) -> None:
        labels = [destination.label for destination in self.destinations]
        if twice := next((label for label in labels if labels.count(label) > 1), None):
            raise ValueError(f"two destinations are called {twice!r}: give each a `name`")
        if fixed := FIXED & {*self.rename, *self.drop}:
            raise ValueError(f"{min(fixed)!r} cannot be renamed or dropped, since destinations and filters rely on it")
        taken = set(BUILT_IN) - {*self.rename, *self.drop}
        for old, new in self.rename.items():
            if new in taken:
                raise ValueError(f"{old!r} cannot be renamed to {new!r}, which is another field's name")
            taken.add(new)

    def name_of(self, field: str) -> str:
        return str(self.rename.get(FieldName(field), field))
