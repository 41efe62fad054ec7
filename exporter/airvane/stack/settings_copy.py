"""airvane.yml with its references filled in, for a program that must not depend on what they stand for."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import yaml

from airvane.base.errors import UserError
from airvane.settings.loading import DEFAULT_FILE, SettingsFile, _Reader, read_settings
from airvane.stack.folders import read_as_it_is

_READ_BY_THE_BRIDGE = re.compile(r"(deployments|events)\..*_file|events\.lookup")
_WRITTEN_BY_THE_BRIDGE = "events.destinations.json_lines.path"
_MAPPING = "tag:yaml.org,2002:map"
_STATE_FOLDER = Path("/var/lib/airvane")


def settings_copy(
    path: Path | None,
    replaced: Mapping[str, object],
    *,
    left_out: Collection[str] = (),
    check: Callable[[str, str], None] = lambda _key, _value: None,
) -> dict[str, str]:
    """For a container, the files of one flat folder: the settings, and each file that they name.

    A file with an absolute path is not copied: it is the user's to mount.
    Keys are dotted, in `replaced` and for `check`, which is given each value.
    """
    file = read_settings(path)
    files: dict[str, str] = {}

    def value(_node: yaml.Node, key: str, text: str) -> str:
        check(key, text)
        if key == _WRITTEN_BY_THE_BRIDGE:
            text = str(_STATE_FOLDER / text)
        elif _READ_BY_THE_BRIDGE.fullmatch(key) and not Path(text).is_absolute():
            if key.endswith(".token_file"):
                raise UserError(
                    f"{key}: a copy of this file would expire. Mount its folder into the bridge's container, "
                    "and give its absolute path there."
                )
            source = file.path.parent / Path(text).expanduser()
            text = f"file-{len(files) + 1}{source.suffix if source.suffix.isascii() else ''}"
            files[text] = read_as_it_is(source)
        return text

    copy = _filled(file, value, left_out)
    for key, given in replaced.items():
        copy = _with(copy, key.split("."), yaml.representer.SafeRepresenter().represent_data(given))
    return {DEFAULT_FILE.name: yaml.serialize(copy, allow_unicode=True), **files}


def copy_for_this_machine(file: SettingsFile) -> str:
    """The same settings, from whichever folder they are read."""
    text: str = yaml.serialize(_filled(file, lambda node, _key, text: str(file.paths.get(node, text))))
    return text


def _filled(
    file: SettingsFile, value: Callable[[yaml.Node, str, str], str], left_out: Collection[str] = ()
) -> yaml.Node:
    """`value` is given each value's node, key and text, and says what to write."""
    reader = _Reader(file.path, file.variables)

    def filled(node: yaml.Node, key: str) -> yaml.Node:
        if isinstance(node, yaml.SequenceNode):
            return yaml.SequenceNode(node.tag, [filled(item, key) for item in node.value])
        if isinstance(node, yaml.MappingNode):
            pairs = reader._pairs(node, key)  # noqa: SLF001 - it resolves `<<` as the settings do
            inner = [(name, item, f"{key}.{name.value}".removeprefix(".")) for name, item in pairs]
            kept = [(filled(name, ""), filled(item, at)) for name, item, at in inner if at not in left_out]
            return yaml.MappingNode(node.tag, kept)
        if node.tag.endswith(":null"):
            return node
        text = value(node, key, reader.read(node, str, key))
        # In quotes, or one that starts with a typographic quote would be refused.
        style = '"' if not text.isascii() else None
        return yaml.ScalarNode(node.tag, text.replace("${", "$${"), style=style)

    return filled(file.root or yaml.MappingNode(_MAPPING, []), "")


def _with(node: yaml.Node | None, keys: list[str], value: yaml.Node) -> yaml.Node:
    if not keys:
        return value
    first, *rest = keys
    pairs = {name.value: (name, inner) for name, inner in node.value} if isinstance(node, yaml.MappingNode) else {}
    _, old = pairs.get(first, (None, None))
    pairs[first] = (yaml.ScalarNode("tag:yaml.org,2002:str", first), _with(old, rest, value))
    return yaml.MappingNode(_MAPPING, list(pairs.values()))
