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
    index: IndexName = IndexName("airvane-events-%Y.%m")
    username: Name | None = None
    password: Secret | None = None
    api_key: Secret | None = None
    ca_file: Path | None = None
    template: bool = True
    timeout: Duration = Duration.parse("30s")
    retries: Annotated[int, msgspec.Meta(ge=0)] = 1

    def __post_init__(self) -> None:
        check_login(self.username, self.password, api_key=self.api_key)


class Kafka(Section, frozen=True):
    brokers: tuple[Name, ...]
    topic: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9._-]{1,249}$")] = "airvane-events"
    options: dict[Name, Secret] = {}  # noqa: RUF012 - msgspec copies it
    timeout: Duration = Duration.parse("30s")

    def __post_init__(self) -> None:
        if not self.brokers:
            raise ValueError("brokers needs at least one host:port")


class Otlp(Section, frozen=True):
    url: Url
    headers: dict[Name, Secret] = {}  # noqa: RUF012
    ca_file: Path | None = None
    timeout: Duration = Duration.parse("10s")


class JsonLines(Section, frozen=True):
    path: Path | None = None
    """Left out, standard output."""


class Destination(Section, frozen=True):
    name: Name | None = None
    opensearch: Search | None = None
    elasticsearch: Search | None = None
    kafka: Kafka | None = None
    otlp: Otlp | None = None
    json_lines: JsonLines | None = None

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
    lookup: Path | None = None
    lookup_encoding: Encoding | None = None
    rename: dict[FieldName, NewName] = {}  # noqa: RUF012
    drop: tuple[FieldName, ...] = ()
    required: tuple[FieldName, ...] = ()
    tag_fields: Annotated[int, msgspec.Meta(ge=0)] = 200
    queue_size: Size = Size.parse("1GB")
    trusted_networks: tuple[Network, ...] = ()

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
