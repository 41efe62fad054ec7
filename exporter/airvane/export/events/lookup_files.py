"""Reads a lookup file, as a spreadsheet saves it or as a person types it."""

import csv
import io
import json
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import yaml

from airvane.settings.fields import BUILT_IN, field_name

_LARGEST = 16 * 1024 * 1024
_PATTERN_NAMES = {"match", "dag_id", "dag", "dag_name", "pattern", "dag_pattern", "dag_id_pattern"}
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_THE_HEADER = 50
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Cells = list[tuple[str, str]]


class BadLookup(Exception):
    pass


class Row(msgspec.Struct):
    match: str
    deployment: str
    fields: dict[str, str]


def read_rows(path: Path, encoding: str | None) -> list[Row]:
    with path.open("rb") as file:
        data = file.read(_LARGEST + 1)
    if len(data) > _LARGEST:
        raise BadLookup("it is larger than 16 MiB")
    if data.startswith(_WORKBOOKS):
        raise BadLookup("it is a workbook. Save it as CSV UTF-8")
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadLookup(
            f"line {line} is not {error.encoding} text. Save it as CSV UTF-8, "
            "or set events.lookup_encoding (windows-1252 for a western Excel)"
        ) from None
    if not text.strip():  # As it is for a moment while it is being saved.
        raise BadLookup("it is empty")
    entries = _yaml_entries(text) if path.suffix.lower() in {".yml", ".yaml"} else _csv_entries(text)
    return [row for line, cells in entries if (row := _row(line, cells))]


def _row(line: int, cells: Cells) -> Row | None:
    fields: dict[str, str] = {}
    for heading, typed in cells:
        name, value = _name(heading), unicodedata.normalize("NFC", typed).strip()
        if not value:
            continue
        if not name:
            raise BadLookup(f"line {line}: {value!r} is in a column with no name. Is a quote missing?")
        if name in fields:
            raise BadLookup(f"line {line}: {heading!r} is given twice, and one would be lost")
        fields[name] = value
    if not fields:
        return None
    if "match" not in fields:
        raise BadLookup(f"line {line} has no DAG pattern. Give `*` for every DAG")
    return Row(fields.pop("match"), fields.pop("deployment", ""), fields)


def _name(heading: str) -> str:
    name = field_name(heading)
    if name in _PATTERN_NAMES:
        return "match"
    return f"lookup_{name}" if name in BUILT_IN and name != "deployment" else name


def _csv_entries(text: str) -> Iterator[tuple[int, Cells]]:
    separator, header, header_line = _header(text)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in rows:
            is_note = bool(cells) and cells[0].startswith("#")
            if rows.line_num > header_line and cells != header and not is_note:
                yield rows.line_num, list(zip(header + [""] * len(cells), cells, strict=False))
    except csv.Error as error:
        raise BadLookup(f"line {rows.line_num}: {error}. Is a quote missing?") from None


def _header(text: str) -> tuple[str, list[str], int]:
    """The first row that names the column of patterns and another. A title or a `sep=;` may stand above it."""
    found = []
    for separator in _SEPARATORS:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            for _, cells in zip(range(_ROWS_ABOVE_THE_HEADER), rows, strict=False):
                headings = [_name(cell) for cell in cells if cell.strip()]
                if "match" in headings and len(headings) > 1:
                    found.append((separator, cells, rows.line_num))
                    break
        except csv.Error:
            continue
    if not found:
        raise BadLookup("no row names the columns. One must be `dag_id`, and each other one is a field")
    return min(found, key=lambda header: (header[2], -len(header[1])))


def _yaml_entries(text: str) -> Iterator[tuple[int, Cells]]:
    """Reads nodes, so that `no` and `0123` stay as they were typed."""
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        if isinstance(root, yaml.MappingNode):
            for pattern, node in root.value:
                yield pattern.start_mark.line + 1, [("match", _text(pattern)), *_pairs(node)]
        elif isinstance(root, yaml.SequenceNode):
            for node in root.value:
                yield node.start_mark.line + 1, list(_pairs(node))
        else:
            raise BadLookup("expected DAG patterns, each with its `field: value` pairs")
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = " Put a pattern that starts with `*` in quotes." if "alias" in f"{error.context}{error.problem}" else ""
        raise BadLookup(f"line {line} is not valid YAML: {error.problem}.{hint}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise BadLookup(f"it is not valid YAML: {error}") from None


def _pairs(node: yaml.Node) -> Iterable[tuple[str, str]]:
    if not isinstance(node, yaml.MappingNode):
        if isinstance(node, yaml.ScalarNode) and not _text(node):
            return []
        raise BadLookup(
            f"line {node.start_mark.line + 1}: expected `field: value` pairs, with a space after each colon"
        )
    own = [(_text(name), _text(value)) for name, value in node.value if not name.tag.endswith(":merge")]
    merged = yaml.MappingNode(node.tag, list(node.value))
    yaml.constructor.SafeConstructor().flatten_mapping(merged)
    inherited = {_text(name): _text(value) for name, value in merged.value if _text(name) not in dict(own)}
    return [*own, *inherited.items()]


def _text(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise BadLookup(f"line {node.start_mark.line + 1}: expected one value, not a list or `key: value` pairs")
    return "" if node.tag.endswith(":null") else str(node.value)
