"""Reads the query of a request to the JSON API, and says what is wrong with one."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

import msgspec
from aiohttp import web

type Parameter = tuple[Callable[[str], object], str]
"""What parses it, and what it must be."""

_LONGEST_PAGE = 1000


def parameters_of(request: web.Request, known: Mapping[str, Parameter]) -> dict[str, Any]:
    values: dict[str, object] = {}
    for name, text in request.query.items():
        if name not in known:
            raise json_error(web.HTTPBadRequest, f"{name!r} is not a parameter. They are {', '.join(known)}.")
        if name in values:
            raise json_error(web.HTTPBadRequest, f"{name} is given twice.")
        parse, expected = known[name]
        try:
            values[name] = parse(text)
        except ValueError, OverflowError:
            raise json_error(web.HTTPBadRequest, f"{name} must be {expected}, and not {text!r}.") from None
    return values


def valid[Value](value: Value, is_valid: object) -> Value:
    if not is_valid:
        raise ValueError
    return value


def one_of(*choices: str) -> Parameter:
    return lambda text: valid(text, text in choices), f"one of {', '.join(choices)}"


def some_text(what: str) -> Parameter:
    return lambda text: valid(text, text.encode()), what


def json_error(kind: type[web.HTTPError], message: str) -> web.HTTPError:
    return kind(text=msgspec.json.encode({"error": message}).decode(), content_type="application/json")


def date_of(moment: float | None) -> datetime | None:
    return None if moment is None else datetime.fromtimestamp(moment, UTC)


OF_EVERY_LIST: dict[str, Parameter] = {
    "deployment": some_text("a deployment's name"),
    "dag_id": some_text("a DAG's id"),
    "limit": (lambda text: valid(int(text), 1 <= int(text) <= _LONGEST_PAGE), f"from 1 to {_LONGEST_PAGE}"),
}
