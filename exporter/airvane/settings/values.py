"""The kinds of value that a setting can take. Each is made from the text that the user typed."""

import re
from typing import Annotated, Self
from urllib.parse import quote, urlsplit

import msgspec

Port = Annotated[int, msgspec.Meta(ge=1, le=65535)]
Positive = Annotated[int, msgspec.Meta(ge=1)]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=250)]

_UNIT_NAMES = {
    0.001: "ms",
    1: "s sec secs second seconds",
    60: "m min mins minute minutes",
    3600: "h hr hrs hour hours",
    86400: "d day days",
    604800: "w week weeks",
}
_UNIT_SECONDS = {name: seconds for seconds, names in _UNIT_NAMES.items() for name in names.split()}
_DURATION_PART = re.compile(r"(\d+(?:\.\d+)?) *([a-z]+) *")


class Section(msgspec.Struct, frozen=True):
    """A mapping in the file. A `ValueError` from `__post_init__` is shown with the section's line and key."""


class Duration(float):
    """Seconds, typed as `90s`, `10m` or `1h30m`."""

    @classmethod
    def parse(cls, text: str) -> Self:
        typed = text.strip().lower()
        parts = _DURATION_PART.findall(typed)
        if not parts or _DURATION_PART.sub("", typed) or any(unit not in _UNIT_SECONDS for _, unit in parts):
            raise ValueError(f"{text!r} is not a duration: give a number and a unit, such as 90s, 10m, 1h30m or 2d")
        seconds = sum(float(number) * _UNIT_SECONDS[unit] for number, unit in parts)
        if not seconds:
            raise ValueError(f"{text!r} is no time at all: give a duration above zero")
        return cls(seconds)


class Url(str):
    """An http or https address to which paths are added, so it has no closing slash."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = urlsplit(text.strip())
        if "@" in text:
            raise ValueError("this address is shown in pages and logs, so it cannot hold a login")
        if parts.scheme not in {"http", "https"} or not parts.hostname or parts.port == 0:
            raise ValueError(f"{text!r} is not an address that starts with http:// or https://")
        if parts.query or parts.fragment or re.search(r"\s", parts.geturl()):
            raise ValueError(f"{text!r} is a base address, so it cannot hold a space, a `?` or a `#`")
        return cls(parts.geturl().rstrip("/"))


class PageUrl(str):
    """The address of a page for people to open."""

    __slots__ = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = urlsplit(text.strip())
        if "@" in parts.netloc:
            raise ValueError("this address is shown in pages and logs, so it cannot hold a login")
        if parts.scheme not in {"http", "https"} or not parts.hostname:
            raise ValueError(f"{text!r} is not an address that starts with http:// or https://")
        # A space, a bracket or a bar would end the link in a message.
        return cls(quote(parts.geturl(), safe="%/:?#@!$&*+,;="))


class Secret:
    """Text that no log or message may show."""

    def __init__(self, text: str) -> None:
        self._text = text

    @classmethod
    def parse(cls, text: str) -> Self:
        if not text:
            raise ValueError("is empty")
        return cls(text)

    def reveal(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return "<secret>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)


def check_login(username: str | None, password: Secret | None, **alternatives: object) -> None:
    """`alternatives` are the section's other ways to log in, by their keys."""
    if (username is None) != (password is None):
        raise ValueError("give both `username` and `password`, or neither")
    for key, given in alternatives.items():
        if username and given:
            raise ValueError(f"give `username` and `password`, or `{key}`, and not both")
