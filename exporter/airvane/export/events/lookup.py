"""The user's table of fields by DAG pattern, as it stood when it could last be read."""

import fnmatch
import logging
import re
from contextlib import suppress
from pathlib import Path

import msgspec

from airvane.base.errors import UserError
from airvane.export.events.lookup_files import BadLookup, Row, read_rows

_WILDCARD = re.compile(r"[*?\[]")

_log = logging.getLogger(__name__)


class Lookup:
    def __init__(self, rows: list[Row]) -> None:
        self.columns = {name for row in rows for name in row.fields}
        self._rows = rows
        # By the text before the first wildcard, so that a DAG is tried against few patterns of a long table.
        self._by_start: dict[str, list[int]] = {}
        for place, row in enumerate(rows):
            self._by_start.setdefault(_WILDCARD.split(row.match, maxsplit=1)[0], []).append(place)

    def fields(self, deployment: str, dag_id: str) -> dict[str, str]:
        """Each field comes from the first row that matches and gives it."""
        places = [place for end in range(len(dag_id) + 1) for place in self._by_start.get(dag_id[:end], ())]
        found: dict[str, str] = {}
        for row in (self._rows[place] for place in sorted(places)):
            if row.deployment in {"", deployment} and (row.match == dag_id or fnmatch.fnmatchcase(dag_id, row.match)):
                found |= {name: value for name, value in row.fields.items() if name not in found}
        return found


class LookupFile:
    def __init__(self, path: Path | None, encoding: str | None, folder: Path | None) -> None:
        self.origin = (path, encoding)
        self.lookup = Lookup([])
        self.problem: str | None = None
        # A copy, so that a bad edit cannot keep the bridge from starting again, and so from paging.
        self._copy = folder / "lookup.json" if folder else None
        self._version: object = None

    def open(self) -> None:
        """Raises if the file cannot be read now, and never could."""
        self.refresh()
        if self.problem:
            with suppress(OSError, msgspec.DecodeError):
                path, rows = msgspec.json.decode(
                    self._copy.read_bytes() if self._copy else b"", type=tuple[str, list[Row]]
                )
                if path == str(self.origin[0]):
                    self.lookup = Lookup(rows)
                    return
            raise UserError(self.problem)

    def refresh(self) -> None:
        path, encoding = self.origin
        if path is None:
            return
        try:
            status = path.stat()
            version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if version == self._version:
                return
            self._version = version
            rows = read_rows(path, encoding)
        except OSError as error:
            self._version = None
            self._complain(f"cannot read the lookup file {path}: {error.strerror}")
        except BadLookup as error:
            self._complain(f"the lookup file {path}: {error}")
        else:
            self.lookup, self.problem = Lookup(rows), None
            _log.info("Read %d rows from the lookup file %s.", len(rows), path)
            self._keep_copy(msgspec.json.encode((str(path), rows)))

    def _complain(self, problem: str) -> None:
        if problem != self.problem:
            _log.error("Documents keep the fields that they had: %s", problem)
        self.problem = problem

    def _keep_copy(self, json: bytes) -> None:
        if self._copy:
            with suppress(OSError):  # The queue reports a full disk.
                self._copy.parent.mkdir(mode=0o700, exist_ok=True)
                draft = self._copy.with_suffix(".new")
                draft.write_bytes(json)
                draft.replace(self._copy)
