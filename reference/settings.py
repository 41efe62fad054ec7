"""docs/settings.md, from the text under each field of the settings."""

from collections.abc import Iterator
from typing import get_args

import msgspec

from airvane.settings import Settings
from airvane.settings.deployments import DagThresholds
from airvane.settings.events import Size
from airvane.settings.thresholds import Thresholds
from airvane.settings.values import Duration, Section
from reference.writing import field_notes, table

_INTRODUCTION = """\
# Settings

<!-- Made by `python -m reference`. -->

Every command reads `airvane.yml` in the current folder, or the file that `--config` or `AIRVANE_CONFIG` names. No
setting is required. [The guide](guide.md) has examples, and [config/airvane.yml](../config/airvane.yml) is a commented
file to start from. A mistake is reported with its line and the nearest valid name.

| You type | It means |
| --- | --- |
| `90s`, `1h30m`, `2 days` | A duration. A bare number is refused, since its unit would be a guess. |
| `"${NAME}"` | That environment variable, which must be set. `$${` is a plain `${`. |
| `"${file:secret.txt}"` | That file's text, without the white space around it. |
| `certs/ca.pem` | A path from the folder of `airvane.yml`. |
| `team: no`, `password: 0123` | That text. Nothing becomes a boolean or a number by its looks. |
| One item in place of a list | A list of one. |

For completion in an editor, copy [the schema](../config/airvane.schema.json) beside the file, and start the file with
`# yaml-language-server: $schema=airvane.schema.json`.

"""
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def settings_page() -> str:
    sections = [
        f"\n{'###' if '.' in paths[0] else '##'} {', '.join(f'`{path}`' for path in paths)}\n\n{_keys(section)}"
        for section, paths in sections_of_settings().items()
    ]
    return _INTRODUCTION + _keys(Settings) + "".join(sections)


def sections_of_settings() -> dict[type[Section], list[str]]:
    """Each section, with the keys that lead to it. The thresholds are in docs/alerts.md."""
    found: dict[type[Section], list[str]] = {}

    def visit(section: type[Section], prefix: str) -> None:
        for field in msgspec.structs.fields(section):
            for inner in set(_sections_in(field.type)) - {Thresholds, DagThresholds}:
                found.setdefault(inner, []).append(prefix + field.encode_name)
                visit(inner, f"{prefix}{field.encode_name}.")

    visit(Settings, "")
    return found


def _sections_in(kind: object) -> Iterator[type[Section]]:
    if isinstance(kind, type) and issubclass(kind, Section):
        yield kind
    for argument in get_args(kind):
        yield from _sections_in(argument)


def _keys(section: type[Section]) -> str:
    notes, rows = field_notes(section), []
    for field in msgspec.structs.fields(section):
        meaning = notes.get(field.name, "")
        if field.type is DagThresholds:
            meaning += f" They are {', '.join(f'`{name}`' for name in DagThresholds.__struct_fields__)}."
        default = "required" if field.required else (text := _as_typed(field.default)) and f"`{text}`"
        rows.append((f"`{field.encode_name}`", default, meaning))
    return table(("Key", "Default", "Meaning"), rows)


def _as_typed(default: object) -> str:
    match default:
        case Duration():
            return next(f"{default / size:g}{unit}" for unit, size in _UNITS.items() if not default % size)
        case Size():
            return f"{default / 10**9:g}GB"
        case bool():
            return str(default).lower()
        case int() | str():
            return str(default)
        case tuple() if default:
            return f"[{', '.join(map(_as_typed, default))}]"
    return ""
