"""A JSON Schema of airvane.yml, for editors. It is for completion, so it accepts all that the loader does."""

import json
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from airvane.settings import Settings
from airvane.settings.alerts import AlertName
from airvane.settings.deadline import Deadline
from airvane.settings.values import Duration, Section
from airvane.settings.verbatim import Verbatim
from airvane.stack.paging.coverage import coverage
from reference.writing import field_notes

Schema = dict[str, Any]

# The loader reads every value as text, and `${NAME}` can stand for any.
_VALUE = {"type": ["string", "number", "boolean", "null"]}


def settings_schema() -> str:
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "airvane.yml"}
    return json.dumps(heading | _schema(Settings), indent=1, ensure_ascii=False) + "\n"


def _schema(kind: Any) -> Schema:  # noqa: ANN401
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in {Union, UnionType, Annotated}:
        return _schema(next(choice for choice in arguments if choice is not NoneType))
    if origin is tuple:
        item = _schema(arguments[0])
        # One item may stand for a list. Only a plain value is offered that way, which keeps the file small.
        alone = ["object", "null"] if "properties" in item else _VALUE["type"]
        return {"type": ["array", *alone], "items": item}
    if origin is dict:
        return _mapping(*arguments)
    if isinstance(kind, type) and issubclass(kind, Section):
        return _section(kind)
    return _value(kind)


def _mapping(key: object, value: object) -> Schema:
    names = {"propertyNames": {"enum": sorted(coverage())}} if key is AlertName else {}
    return {"type": ["object", "null"], "additionalProperties": _schema(value)} | names


def _section(kind: type[Section]) -> Schema:
    fields, notes = msgspec.structs.fields(kind), field_notes(kind)
    properties = {
        field.encode_name: _schema(field.type) | ({"description": notes[field.name]} if field.name in notes else {})
        for field in fields
    }
    required = [field.encode_name for field in fields if field.required]
    schema = {"type": ["object", "null"], "properties": properties, "additionalProperties": False}
    return schema | ({"required": required} if required else {})


def _value(kind: object) -> Schema:
    if kind is Verbatim:
        return {"type": "object"}
    if kind is Duration:
        return {"type": ["string", "null"], "examples": ["90s", "10m", "1h30m"]}
    if kind is Deadline:
        return {"type": ["string", "null"], "examples": ["2h", "07:00 Europe/Berlin", "07:00 UTC mon-fri"]}
    if kind is bool or get_origin(kind) is Literal:
        return _VALUE | {"examples": list(get_args(kind)) or [True, False]}
    return _VALUE
