"""The failed runs of a backfill, which make one ticket for each DAG."""

from collections.abc import Iterator, Sequence

import msgspec

from airvane.detectors.alerts import BACKFILL_FAILED
from airvane.detectors.detector import Detector
from airvane.model.dag import Dag
from airvane.model.incident import Finding
from airvane.model.recent_runs import RunEnd
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.tracker import Tracker

# The ticket waits for the backfill to end, so as to list all its failures, but not for hours.
_OVER_AFTER = 30.0
_LONGEST_WAIT = 900.0
_MOST_NAMED = 20


class _Backfill(msgspec.Struct, gc=False):
    failed: dict[str, RunEnd]
    """By the run's id."""
    first_failure: float
    last_run: float
    """Both in uptime."""


class Backfills(Detector):
    def __init__(self, store: Store, tracker: Tracker) -> None:
        self._clock = store.clock
        self._tracker = tracker
        self._records = Records(store.database, "backfills", _Backfill)
        tracker.dags.on_change.append(self._follow)

    def findings(self) -> Iterator[Finding]:
        for key, backfill in list(self._records.by_key.items()):
            if (dag := self._tracker.dags.with_key(key)) is None:
                self._records.delete(key)
                continue
            names, ends = sorted(backfill.failed), [end.ended for end in backfill.failed.values()]
            listed = ", ".join(names[:_MOST_NAMED]) + (
                f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
            )
            count = "One run" if len(names) == 1 else f"{len(names)} runs"
            description = f"{count} of a backfill of {dag.dag_id} failed: {listed}."
            ready = self._is_over(dag, backfill) or self._clock.uptime - backfill.first_failure >= _LONGEST_WAIT
            yield Finding(
                BACKFILL_FAILED, dag.deployment, dag.dag_id, description, since=min(ends), at=max(ends), ready=ready
            )

    def _is_over(self, dag: Dag, backfill: _Backfill) -> bool:
        api = self._tracker.api(dag.deployment)
        runs = api.open_runs.by_dag.get(dag.dag_id, ()) if api and api.open_runs else ()
        return self._clock.uptime - backfill.last_run >= _OVER_AFTER and all(run.run_type != "backfill" for run in runs)

    def _follow(self, dag: Dag, runs: Sequence[RunEnd]) -> None:
        if not (ends := [end for end in runs if end.backfill]):
            return
        now = self._clock.uptime
        backfill = self._records.by_key.get(dag.key) or _Backfill({}, now, now)
        for end in ends:
            if not end.failed:
                # A later backfill of the same day may have another id.
                backfill.failed = {name: each for name, each in backfill.failed.items() if not _repairs(end, each)}
            elif end.run_id and dag.watched_from is not None and end.ended >= dag.watched_from:
                backfill.failed[end.run_id] = end
        if runs[-1].backfill:
            backfill.last_run = now
        if backfill.failed:
            self._records.put(dag.key, backfill)
        elif dag.key in self._records.by_key:
            self._records.delete(dag.key)


def _repairs(success: RunEnd, failure: RunEnd) -> bool:
    same_day = success.due is not None and success.due == failure.due
    return success.ended >= failure.ended and (success.run_id == failure.run_id or same_day)
