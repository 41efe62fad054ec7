"""Writes generated files, keeping secrets from other users, and never replacing a file that is someone else's."""

import hashlib
import os
import secrets
import tempfile
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from airvane.base.errors import UserError

# A line for each file, with its digest, so the record changes whenever one does. It is written last.
RECORD = ".written-by-airvane"


@dataclass(frozen=True)
class Folder:
    files: Mapping[str, str]
    has_secrets: bool = False
    # Its files that hold none. A copy keeps their mode, and another user's program must be able to read it.
    plain: Collection[str] = ()
    # A user id to give it all to, which takes root.
    owner: int | None = None


def write_folders(root: Path, folders: Mapping[str, Folder]) -> None:
    """Brings each folder under `root` up to date, which includes removing what only an earlier call wrote."""
    try:
        for name, folder in folders.items():
            _refuse_foreign_files(root / name, folder)
        for name, folder in folders.items():
            _write_folder(root / name, folder)
    except OSError as error:
        raise UserError(f"cannot write {error.filename or root}: {error.strerror}") from None


def read_as_it_is(path: Path) -> str:
    """Text that `as_bytes` turns back into the same bytes, whatever their encoding."""
    try:
        return path.read_bytes().decode(errors="surrogateescape")
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def lasting_secret(path: Path) -> str:
    """A random secret, or the one that an earlier render left at `path`, since others have been told it."""
    return read_as_it_is(path) if os.path.lexists(path) else secrets.token_urlsafe(24)


def _refuse_foreign_files(path: Path, folder: Folder) -> None:
    for name in sorted(folder.files.keys() - _recorded(path)):
        if os.path.lexists(path / name):
            raise UserError(f"{path / name} was not written by Airvane, and would be lost. Choose another folder.")


def _write_folder(path: Path, folder: Folder) -> None:
    path.mkdir(mode=0o700 if folder.has_secrets else 0o755, parents=True, exist_ok=True)
    if folder.owner:
        os.chown(path, folder.owner, -1)
    earlier = _recorded(path)
    if new := folder.files.keys() - earlier:
        # Listed before they are written, or an interrupted run would leave files that the next takes for foreign.
        _replace(path, RECORD, _record((name, "") for name in earlier | new), folder)
    for name, text in folder.files.items():
        _replace(path, name, text, folder)
    for name in earlier - folder.files.keys():
        (path / name).unlink(missing_ok=True)
    _replace(path, RECORD, _record(folder.files.items()), folder)


def _record(files: Iterable[tuple[str, str]]) -> str:
    return "".join(f"{hashlib.sha256(as_bytes(text)).hexdigest()}  {name}\n" for name, text in sorted(files))


def _recorded(path: Path) -> set[str]:
    if not (path / RECORD).exists():
        return set()
    return {line.partition("  ")[2] for line in (path / RECORD).read_text(encoding="utf-8").splitlines()}


def _replace(root: Path, name: str, text: str, folder: Folder) -> None:
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(as_bytes(text))
            os.fchmod(descriptor, 0o600 if folder.has_secrets and name not in folder.plain else 0o644)
            if folder.owner:
                os.fchown(descriptor, folder.owner, -1)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
