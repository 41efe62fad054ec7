"""Changes options in the text of an airflow.cfg, and the file on disk, and nothing else about either."""

import difflib
import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from configupdater import ConfigUpdater, Option

from airvane.base.errors import UserError
from airvane.stack.folders import as_bytes
from airvane.tools.enable.options import BYTE_ORDER_MARK, lines_of, parse_cfg

_SECTION = "metrics"
_BY_HAND = "Nothing was changed. Set the same as variables instead: airvane enable --print env"


def with_options(text: str, changes: Mapping[str, str], path: Path) -> str:
    mark = BYTE_ORDER_MARK if text.startswith(BYTE_ORDER_MARK) else ""
    old = lines_of(text.removeprefix(mark))
    # An indented comment would be taken for part of the value above it, and be replaced with it.
    bare = [line.strip() if _is_comment(line) else line.rstrip("\r\n") for line in old]
    new, indent = _updated(bare, changes), _indent(bare)
    # ConfigUpdater knows one kind of line end, so a line that it left alone is taken from the original.
    ending = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    lines: list[str] = []
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, bare, new).get_opcodes():
        lines += (
            old[start:end] if kind == "equal" else [line and indent + line.strip() for line in new[new_start:new_end]]
        )
    ended = [line if line.endswith(("\r", "\n")) else line + ending for line in lines]
    edited = mark + "".join(ended)
    if text and not text.endswith(("\r", "\n")):
        edited = edited.removesuffix(ending)
    _check(text, edited, changes, path)
    return edited


def replace_file(path: Path, text: str) -> None:
    """In one step, so that no Airflow process ever reads half of it."""
    real = path.resolve()
    status = real.stat()
    if not os.access(real, os.W_OK):
        raise UserError(f"cannot write {path}: it is read-only, or another user's. {_BY_HAND}")
    if status.st_nlink > 1:
        raise UserError(f"{path} has another name (a hard link), which would keep the old text. {_BY_HAND}")
    try:
        with tempfile.TemporaryDirectory(dir=real.parent, prefix=".airvane-") as folder:
            draft = Path(folder, real.name)
            with draft.open("wb") as file:
                os.fchown(file.fileno(), status.st_uid, status.st_gid)
                shutil.copystat(real, draft)  # Its mode, ACL and security label.
                file.write(as_bytes(text))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(real)
    except OSError as error:
        raise UserError(
            f"cannot replace {path} with a copy that has the same owner: {error.strerror}. {_BY_HAND}"
        ) from None


def _updated(lines: list[str], changes: Mapping[str, str]) -> list[str]:
    updater = ConfigUpdater()
    updater.read_string("".join(f"{line}\n" for line in lines))
    if not updater.has_section(_SECTION):
        gap = [""] if lines and lines[-1].strip() else []
        return _updated([*lines, *gap, f"[{_SECTION}]"], changes)
    section = updater[_SECTION]
    for key, value in changes.items():
        present = [block for block in section.iter_blocks() if isinstance(block, Option)]
        if key in section:
            section[key].value = value
        elif present:
            present[-1].add_after.option(key, value)
        else:
            section.insert_at(0).option(key, value)
    return str(updater).split("\n")[:-1]


def _check(before: str, after: str, changes: Mapping[str, str], path: Path) -> None:
    """Airflow reads with configparser, so that has the last word on what the new text says."""
    old, new = parse_cfg(before, path), parse_cfg(after, path)
    metrics = new.get(_SECTION, {})
    is_as_meant = {**old.get(_SECTION, metrics), **changes} == metrics
    if not is_as_meant or {**old, _SECTION: metrics} != new or _comments(before) != _comments(after):
        raise UserError(f"{path}: the layout of [metrics] is too unusual to change safely. {_BY_HAND}")


def _comments(text: str) -> list[str]:
    return [line.strip() for line in lines_of(text.removeprefix(BYTE_ORDER_MARK)) if _is_comment(line)]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", ";"))


def _indent(lines: list[str]) -> str:
    """That of the section's options. A line that is indented less than the next would swallow it."""
    said = [line for line in lines if line.strip() and not _is_comment(line)]
    first = next((after for line, after in pairwise(said) if line.lstrip().startswith(f"[{_SECTION}]")), "")
    return first.removesuffix(first.lstrip())
