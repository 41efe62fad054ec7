"""Compares a failure with the DAG's earlier runs: whether its error is new, and whether its code has changed."""

from collections.abc import Callable

import msgspec

from airvane.model.dag import Dag
from airvane.model.fingerprint import fingerprint
from airvane.model.incident import moment_text
from airvane.storage.database import Database, Records
from airvane.tracking.dags import Dags

_MOST_ERRORS = 20
_CHECKED_A_TICK = 20


class _Error(msgspec.Struct, array_like=True, frozen=True, gc=False):
    at: float
    fingerprint: str
    run_id: str


class _Code(msgspec.Struct, array_like=True, gc=False):
    """The DAG's file, as it was each time that a source looked."""

    hash: str
    from_plugin: bool
    first_seen: float
    last_seen: float
    other_last_seen: float | None = None


class _Past(msgspec.Struct, array_like=True, gc=False):
    deployment: str
    dag_id: str
    errors: tuple[_Error, ...] = ()
    code: _Code | None = None


class DagPast:
    def __init__(self, database: Database, dags: Dags) -> None:
        self.on_new_code: list[Callable[[Dag, float], None]] = []
        self._dags = dags
        self._records = Records(database, "dag past", _Past)
        self._lap: list[str] = []

    def add_error(self, dag: Dag, run_id: str, error: str, at: float) -> None:
        past, new = self._change(dag), _Error(at, fingerprint(error), run_id)
        same = [each for each in past.errors if each.fingerprint == new.fingerprint]
        if all(each.run_id != run_id for each in same):
            # Two runs for each error: the one that is failing, and the one before it.
            kept = [each for each in past.errors if each not in same] + sorted([*same, new], key=_when)[-2:]
            past.errors = tuple(sorted(kept, key=_when)[-_MOST_ERRORS:])

    def see_code(self, dag: Dag, code_hash: str, at: float, *, from_plugin: bool) -> None:
        past = self._change(dag)
        code = past.code
        # The API's copy lags behind the workers' files, so the two are never compared.
        if code is None or code.from_plugin != from_plugin:
            past.code = _Code(code_hash, from_plugin, at, at)
        elif code.hash == code_hash:
            code.last_seen = max(code.last_seen, at)
        elif at > code.last_seen:
            past.code = _Code(code_hash, from_plugin, at, at, code.last_seen)
            for tell in self.on_new_code:
                tell(dag, at)

    def code_seen(self, dag: Dag) -> tuple[float, bool] | None:
        """When last, and whether by the plugin."""
        code = self._of(dag).code
        return (code.last_seen, code.from_plugin) if code else None

    def of_error(self, dag: Dag, run_id: str, error: str) -> str | None:
        same = [each for each in self._of(dag).errors if each.fingerprint == fingerprint(error)]
        if not same:  # It is the run's own, and no task's.
            return None
        if others := [each for each in same if each.run_id != run_id]:
            return f"Another run of the DAG had this error at {moment_text(others[-1].at)}."
        return "This error is new for the DAG, as far as Airvane has seen."

    def of_code(self, dag: Dag, failed_at: float) -> str | None:
        code, success = self._of(dag).code, dag.summary.newest_success
        if not (code and success) or not success.ended < min(failed_at, code.last_seen):
            return None
        if code.other_last_seen and code.other_last_seen >= success.ended - (success.duration or 0):
            return "The DAG's file has changed since its last success."
        if code.first_seen <= success.ended:
            return "The DAG's file has not changed since its last success."
        # No source looked during that success.
        if code.other_last_seen:
            between = " and ".join(map(moment_text, (code.other_last_seen, code.first_seen)))
            return f"The DAG's file changed between {between}."
        return (
            f"The DAG's file has not changed since {moment_text(code.first_seen)}."
            if code.first_seen < failed_at
            else None
        )

    def tick(self) -> None:
        self._lap = self._lap or list(self._records.by_key)
        for _ in range(min(len(self._lap), _CHECKED_A_TICK)):
            past = self._records.by_key[key := self._lap.pop()]
            if not self._dags.get(past.deployment, past.dag_id):
                self._records.delete(key)

    def _of(self, dag: Dag) -> _Past:
        return self._records.by_key.get(dag.key) or _Past(dag.deployment, dag.dag_id)

    def _change(self, dag: Dag) -> _Past:
        self._records.put(dag.key, past := self._of(dag))
        return past


def _when(error: _Error) -> float:
    return error.at
