"""The viewer's record of each alert that Alertmanager has had, which forgets one as soon as it ends."""

import logging
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from airvane.base.throttle import LogThrottle
from airvane.detectors.alerts import ALERTS
from airvane.model.report import PagingRow
from airvane.stack.paging.user_rules import USER_LABEL
from airvane.storage.rescue import is_damage

FILE_NAME = "incidents.sqlite"
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS alerts (
    id INTEGER PRIMARY KEY, started REAL, ended REAL, is_settled INTEGER,
    alertname TEXT, deployment TEXT, dag_id TEXT, team TEXT, severity TEXT, surge TEXT, json TEXT);
CREATE INDEX IF NOT EXISTS alerts_by_end ON alerts (ended);
CREATE INDEX IF NOT EXISTS alerts_by_dag ON alerts (dag_id, ended);
CREATE INDEX IF NOT EXISTS unsettled ON alerts (id) WHERE NOT is_settled;
CREATE TABLE IF NOT EXISTS pages (at REAL, deployment TEXT, team TEXT, dag_id TEXT, severity TEXT);
CREATE INDEX IF NOT EXISTS pages_by_time ON pages (at);
CREATE TABLE IF NOT EXISTS began AS SELECT unixepoch() AS at;
"""
_COLUMNS = ("alertname", "deployment", "dag_id", "team", "severity", "surge")
_IN_A_HEADING = {*_COLUMNS, "impact", "pool", "queue", "sink", USER_LABEL}

_log = logging.getLogger(__name__)


class LoggedAlert(msgspec.Struct, omit_defaults=True):
    id: int
    labels: dict[str, str]
    annotations: dict[str, str]
    started: float
    ended: float | None = None
    why_ended: str = ""
    receivers: list[str] = []
    pages: list[float] = []
    """When it was sent."""
    notes: list[tuple[float, str]] = []
    """What people did about it, and when."""
    is_closed: bool = False
    """Someone has closed it, though it may not have ended yet."""

    notified_at: float | None = None
    """When receivers last heard that these labels fire, unless they have since heard of the end."""
    is_silenced: bool = False
    repeats: list[str] = []
    """The `after_silence` label of each copy that was sent."""
    is_settled: bool = False
    """Whether it has ended, and nothing more is to be sent."""

    @property
    def is_about_dags(self) -> bool:
        """Whether it is one of the bridge's incidents, and not a comparison in a rule."""
        return self.labels.get("alertname") in ALERTS

    @property
    def other_labels(self) -> dict[str, str]:
        """Those that a heading does not show, such as the `instance` that tells two of the user's own alerts apart."""
        return {name: value for name, value in sorted(self.labels.items()) if name not in _IN_A_HEADING}


class AlertLog:
    """A disk that fails loses the record, and holds up nothing else."""

    def __init__(self, folder: Path) -> None:
        self._throttle = LogThrottle()
        path = folder / FILE_NAME
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                self._open(path)
            except sqlite3.Error as error:
                if not is_damage(error):
                    raise
                _log.error("%s is damaged, so the record of incidents begins anew: %s", path, error)
                self.close()
                path.replace(path.with_suffix(".damaged"))
                self._open(path)
        except (OSError, sqlite3.Error) as error:
            _log.error("Cannot keep incidents in %s, so a restart will lose them: %s", path, error)
            self._open(":memory:")
        self._unwritten: dict[int, LoggedAlert] = {}

    def close(self) -> None:
        with suppress(sqlite3.Error):
            self._connection.close()

    def save(self, alerts: Iterable[LoggedAlert]) -> None:
        self._unwritten |= {alert.id: alert for alert in alerts}
        rows = [
            (each.id, each.started, each.ended, each.is_settled, *map(each.labels.get, _COLUMNS), _text(each))
            for each in self._unwritten.values()
        ]
        if rows and self._write("REPLACE INTO alerts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows):
            self._unwritten.clear()

    def count_page(self, at: float, labels: Mapping[str, str]) -> None:
        row = at, *map(labels.get, ("deployment", "team", "dag_id", "severity"))
        self._write("INSERT INTO pages VALUES (?, ?, ?, ?, ?)", [row])

    def prune(self, before: float) -> None:
        self._write("DELETE FROM alerts WHERE ended < ? AND is_settled", [(before,)])
        self._write("DELETE FROM pages WHERE at < ?", [(before,)])

    def get(self, number: int) -> LoggedAlert | None:
        return next(iter(self._alerts("id = ?", number)), None)

    def ended(self, labels: Mapping[str, str], limit: int, after: LoggedAlert | None = None) -> list[LoggedAlert]:
        """Those that have these labels, the last to end first."""
        conditions, values = ["ended IS NOT NULL"], list[object]()
        for name, value in labels.items():
            conditions.append(
                f"{name} = ?{' COLLATE NOCASE' * (name == 'team')}" if name in _COLUMNS else "json_extract(json, ?) = ?"
            )
            values += [value] if name in _COLUMNS else [f'$.labels."{name}"', value]
        if after:
            conditions.append("(ended, id) < (?, ?)")
            values += [after.ended, after.id]
        return self._alerts(f"{' AND '.join(conditions)} ORDER BY ended DESC, id DESC LIMIT ?", *values, limit)

    def paging(self, since: float, until: float, deployment: str | None, team: str | None) -> list[PagingRow]:
        """The pages that were sent in that time, and the alerts about DAGs that recovered in it."""
        chosen = "(?3 IS NULL OR deployment = ?3) AND (?4 IS NULL OR lower(team) = lower(?4))"
        sent = f"""
            SELECT deployment, team, dag_id, count(*) FROM pages
            WHERE at >= ?1 AND at < ?2 AND {chosen} GROUP BY 1, 2, 3
        """  # noqa: S608 - our own text
        recovered = f"""
            SELECT deployment, team, dag_id, json_group_array(ended - started) FROM alerts
            WHERE ended >= ?1 AND ended < ?2 AND {chosen} AND dag_id IS NOT NULL AND severity != 'info'
            AND json_extract(json, '$.annotations.recovered') = 'true' GROUP BY 1, 2, 3
        """  # noqa: S608 - our own text
        values = since, until, deployment, team
        return [PagingRow(*row) for row in self._connection.execute(sent, values)] + [
            PagingRow(row[0], row[1], row[2], recovery_seconds=msgspec.json.decode(row[3]))
            for row in self._connection.execute(recovered, values)
        ]

    def _alerts(self, where: str, *values: object) -> list[LoggedAlert]:
        found = self._connection.execute(f"SELECT json FROM alerts WHERE {where}", values)  # noqa: S608 - our own text
        return [msgspec.json.decode(json, type=LoggedAlert) for (json,) in found]

    def _open(self, path: Path | str) -> None:
        self._connection = sqlite3.connect(path)
        self._connection.executescript(_SCHEMA)
        self.began: float = self._connection.execute("SELECT min(at) FROM began").fetchone()[0] or 0.0
        self.unsettled_at_start = self._alerts("NOT is_settled")

    def _write(self, statement: str, rows: Iterable[tuple[Any, ...]]) -> bool:
        try:
            with self._connection:
                self._connection.executemany(statement, rows)
        except sqlite3.Error as error:
            if self._throttle.allows():
                _log.error("Cannot write the record of incidents: %s. Paging goes on.", error)
            return False
        return True


def _text(alert: LoggedAlert) -> str:
    return msgspec.json.encode(alert).decode()
