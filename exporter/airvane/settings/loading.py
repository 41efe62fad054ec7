"""Reads airvane.yml into `Settings`, or says which line is wrong and what was probably meant."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import msgspec
import yaml

from airvane.base.errors import UserError
from airvane.base.yaml_text import Unquoted
from airvane.settings.model import Settings
from airvane.settings.suggestions import suggestion
from airvane.settings.values import Section
from airvane.settings.verbatim import Verbatim

DEFAULT_FILE = Path("airvane.yml")

_REFERENCE = re.compile(r"\$\$(?=\{)|\$\{(file:)?([^}]*)\}")
_NULL = "tag:yaml.org,2002:null"
_MERGE = "tag:yaml.org,2002:merge"
_TYPOGRAPHIC_QUOTES = tuple("\u201c\u201e\u2018\u00ab")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class SettingsError(UserError):
    pass


class SettingsFile(msgspec.Struct, frozen=True):
    """One reading of the file."""

    path: Path
    exists: bool
    settings: Settings
    # None if it holds nothing but comments.
    root: yaml.Node | None
    # The environment variables that it refers to.
    variables: Mapping[str, str]
    # The values that are paths, made absolute.
    paths: Mapping[yaml.Node, Path]

    def refuse_if_empty(self) -> None:
        if self.root is None:
            raise SettingsError(
                f"{self.path} {'holds no settings' if self.exists else 'is missing'}, which would end all that are "
                "in force. To go back to the defaults, write {} in it."
            )


def load_settings(path: Path | None) -> Settings:
    """The settings in `path`. With no path: those in airvane.yml if it is there, else the defaults."""
    return read_settings(path).settings


def read_settings(
    path: Path | None, environ: Mapping[str, str] = os.environ, *, in_force: Settings | None = None
) -> SettingsFile:
    """At a reload, give the settings `in_force`: a file that is half saved must not end them."""
    exists = bool(path) or DEFAULT_FILE.exists()
    # Else its receivers would silently get nothing.
    if not exists and (near_miss := DEFAULT_FILE.with_suffix(".yaml")).exists():
        raise SettingsError(f"rename {near_miss} to {DEFAULT_FILE}, or name it with --config")
    path = path or DEFAULT_FILE
    try:
        file = _parse(path.read_bytes() if exists else b"", path, environ)
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    file = msgspec.structs.replace(file, exists=exists)
    if in_force not in (None, Settings()):
        file.refuse_if_empty()
    return file


def parse_settings(text: str | bytes, path: Path = DEFAULT_FILE, environ: Mapping[str, str] = os.environ) -> Settings:
    return _parse(text, path, environ).settings


def _parse(text: str | bytes, path: Path, environ: Mapping[str, str]) -> SettingsFile:
    reader = _Reader(path, environ)
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        root = root if root and root.tag != _NULL else None
        settings: Settings = reader.read(root, Settings, "") if root else Settings()
    except yaml.MarkedYAMLError as error:
        # PyYAML's own message quotes the line, which may hold a secret.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = ", ".join(filter(None, (error.context, error.problem)))
        hint = ' Inside { } or [ ], put "${NAME}" in quotes.' if "got '{'" in cause else ""
        if "alias" in cause:
            cause, hint = "an unknown alias", " If a value starts with *, put it in quotes."
        raise SettingsError(f"{path}, line {line}: not valid YAML: {cause}.{hint}") from None
    except yaml.reader.ReaderError as error:
        raise SettingsError(f"{path}: save it as UTF-8 text: {error.reason} at byte {error.position}") from None
    except RecursionError:
        raise SettingsError(f"{path}: an alias refers to itself, or the nesting is too deep") from None
    return SettingsFile(path, exists=True, settings=settings, root=root, variables=reader.variables, paths=reader.paths)


class _Reader:
    """Walks YAML nodes beside the types of the model, so that `team: no` and `password: 0123` stay text."""

    def __init__(self, path: Path, environ: Mapping[str, str]) -> None:
        self._path = path
        self._environ = environ
        self.variables: dict[str, str] = {}
        self.paths: dict[yaml.Node, Path] = {}

    def read(self, node: yaml.Node, kind: Any, key: str) -> Any:  # noqa: ANN401
        origin, arguments = get_origin(kind), get_args(kind)
        if origin in {Union, UnionType}:
            return self.read(node, next(choice for choice in arguments if choice is not NoneType), key)
        if origin is tuple:
            items = node.value if isinstance(node, yaml.SequenceNode) else [node]
            return tuple(self.read(item, arguments[0], f"{key}[{place}]") for place, item in enumerate(items))
        if origin is dict:
            return {
                self.read(name, arguments[0], key): self.read(value, arguments[1], _join(key, name.value))
                for name, value in self._pairs(node, key)
            }
        if isinstance(kind, type) and issubclass(kind, Section):
            return self._section(node, kind, key)
        if kind is Verbatim:
            return Verbatim(self._verbatim_pairs(node, key))
        try:
            return self._scalar(node, kind)
        except (ValueError, msgspec.ValidationError) as error:
            raise self._error(node, key, str(error)) from None

    def _section(self, node: yaml.Node, kind: type[Section], key: str) -> Section:
        fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
        values = {}
        for name, value in self._pairs(node, key):
            if name.value not in fields:
                if ":" in name.value:  # What follows the colon may be a secret.
                    raise self._error(name, key, f"put a space after `{name.value.partition(':')[0]}:`")
                raise self._error(name, key, f"unknown key {name.value!r}. {suggestion(name.value, fields)}")
            field = fields[name.value]
            if value.tag != _NULL:
                values[field.name] = self.read(value, field.type, _join(key, name.value))
        for typed_name, field in fields.items():
            if field.required and field.name not in values:
                raise self._error(node, key, f"{typed_name!r} is missing")
        try:
            return kind(**values)
        except ValueError as error:
            raise self._error(node, key, str(error)) from None

    def _verbatim(self, node: yaml.Node, key: str) -> object:
        if isinstance(node, yaml.SequenceNode):
            return [self._verbatim(item, f"{key}[{place}]") for place, item in enumerate(node.value)]
        if not isinstance(node, yaml.ScalarNode):
            return self._verbatim_pairs(node, key)
        text: str = self.read(node, str, key)
        # A reference is often quoted only because YAML demands it, and may stand for a number.
        return text if node.style and text == node.value else Unquoted(text)

    def _verbatim_pairs(self, node: yaml.Node, key: str) -> dict[str, object]:
        pairs = [(name.value, value) for name, value in self._pairs(node, key) if value.tag != _NULL]
        return {name: self._verbatim(value, _join(key, name)) for name, value in pairs}

    def _pairs(self, node: yaml.Node, key: str) -> list[tuple[yaml.Node, yaml.Node]]:
        if node.tag == _NULL:
            return []
        if not isinstance(node, yaml.MappingNode):
            raise self._error(node, key, "expected `key: value` pairs, with a space after each colon")
        seen = set()
        for name, _ in node.value:
            if not isinstance(name, yaml.ScalarNode):
                raise self._error(name, key, "a key must be plain text")
            if name.value in seen and name.tag != _MERGE:
                raise self._error(name, key, f"{name.value!r} is given twice, and one would be lost")
            seen.add(name.value)
        merged = yaml.MappingNode(node.tag, list(node.value))
        yaml.constructor.SafeConstructor().flatten_mapping(merged)
        return list({name.value: (name, value) for name, value in merged.value}.values())

    def _scalar(self, node: yaml.Node, kind: Any) -> Any:  # noqa: ANN401
        if not isinstance(node, yaml.ScalarNode):
            raise ValueError("expected one value, not a list or `key: value` pairs")  # noqa: TRY004
        if not node.style and node.value.startswith(_TYPOGRAPHIC_QUOTES):
            raise ValueError('typographic quotes would be part of the value: use plain ones (")')
        text = _REFERENCE.sub(self._expand, node.value)
        if kind is Path:
            if not text.strip():
                raise ValueError("is empty")
            self.paths[node] = (self._path.parent / os.path.expanduser(text.strip())).absolute()  # noqa: PTH111 - Path's raises for an unknown user
            return self.paths[node]
        return parse_value(text, kind)

    def _expand(self, reference: re.Match[str]) -> str:
        from_file, name = reference.groups()
        if name is None:
            return "$"
        if from_file:
            try:
                return (self._path.parent / name).read_text(encoding="utf-8-sig").strip()
            except OSError as error:
                raise ValueError(f"cannot read {name}: {error.strerror}") from None
        if not self._environ.get(name):
            raise ValueError(f"the environment variable {name} is not set")
        self.variables[name] = self._environ[name]
        return self._environ[name]

    def _error(self, node: yaml.Node, key: str, problem: str) -> SettingsError:
        return SettingsError(f"{self._path}, line {node.start_mark.line + 1}: {key + ': ' if key else ''}{problem}")


def parse_value(text: str, kind: Any) -> Any:  # noqa: ANN401
    """One setting, as it is typed in the file or in a DAG's tag. Raises `ValueError`."""
    if get_origin(kind) in {Union, UnionType}:
        return parse_value(text, get_args(kind)[0])
    if hasattr(kind, "parse"):
        return kind.parse(text)
    if kind is bool or get_origin(kind) is Literal:
        choices = _TRUTHS if kind is bool else {choice: choice for choice in get_args(kind)}
        if text.strip().lower() not in choices:
            raise ValueError(f"unknown value {text!r}. {suggestion(text, choices)}")
        return choices[text.strip().lower()]
    try:
        return msgspec.convert(text, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(f"{text!r} is not valid: {_plain_words(str(error))}") from None


def _join(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name


def _plain_words(message: str) -> str:
    message = message.removesuffix(", got `str`").replace("Expected", "expected")
    return message.replace("`int`", "a whole number").replace("`float`", "a number").replace("`str`", "text")
