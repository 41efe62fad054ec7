"""What a failed task and a failed check on data share: each lasts until the same thing next succeeds."""

from collections import deque

import msgspec

from airvane.detectors.detector import Detector
from airvane.model.event import Event
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.dags import Dags

# With nothing but the stream, a paused or removed DAG looks like one that has not run yet. A weekly one has by then.
_MATTERS_FOR = 8 * 86400.0
# Events come in any order, so the latest successes and ended failures are kept, to judge what comes after them.
_MOST_REMEMBERED = 5000
_MOST_INDEXES = 100
_VISITS_A_TICK = 150
# The stream, the plugin and the database each time one failure a little differently.
_SOURCES_DIFFER_BY = 30.0


class Failure(msgspec.Struct, omit_defaults=True, gc=False):
    deployment: str
    dag_id: str
    task_id: str
    check: str = ""
    since: float = 0.0
    latest: float = 0.0
    """When it first and last failed, by the wall clock."""
    ended: float | None = None
    """It is kept after its end, so that the same event cannot start it again."""
    run_id: str | None = None
    indexes: list[int] = []
    """Those of a mapped task that have failed in that run."""
    details: dict[str, str] = {}

    # Only for a task. Times are on the listening clock.
    heard: float = 0.0
    shown_from: float = 0.0
    shown: bool = False
    mapped: bool = False
    run_over: float | None = None


class Failures(Detector):
    def __init__(self, store: Store, dags: Dags, topic: str) -> None:
        self._store = store
        self._clock = store.clock
        self._dags = dags
        self._records = Records(store.database, topic, Failure)
        self._successes: dict[str, tuple[float, str | None, int | None]] = {}
        self._open = {key: failure for key, failure in self._records.by_key.items() if failure.ended is None}
        self._ended = deque(key for key in self._records.by_key if key not in self._open)
        self._lap: list[str] = []
        dags.needed_by.append(lambda: ((each.deployment, each.dag_id) for each in self._open.values()))

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        self._lap = self._lap or list(self._open)
        for key in self._lap[-_VISITS_A_TICK:]:
            if failure := self._open.get(key):
                if self._has_lapsed(failure):
                    self._end(key, failure, failure.latest)
                else:
                    self._visit(key, failure)
        del self._lap[-_VISITS_A_TICK:]
        for _ in range(min(_VISITS_A_TICK, len(self._ended) - _MOST_REMEMBERED)):
            if (key := self._ended.popleft()) in self._records.by_key and key not in self._open:
                self._records.delete(key)

    def _visit(self, key: str, failure: Failure) -> None:
        """Called for each open failure in turn, every few seconds."""

    def _has_lapsed(self, failure: Failure) -> bool:
        dag = self._dags.get(failure.deployment, failure.dag_id)
        if self.has_api(failure.deployment) and dag and not dag.removed:
            # The DAG goes on running without this task or check.
            return dag.last_ended - failure.latest > _MATTERS_FOR
        return self._clock.wall - failure.latest > _MATTERS_FOR

    def _is_watched(self, failure: Failure) -> bool:
        return failure.deployment in self.deployments and self._dags.is_active(failure.deployment, failure.dag_id)

    def _fail(self, new: Failure, at: float) -> Failure:
        """The open failure that this one is part of."""
        key = key_of(new)
        failure = self._open.setdefault(key, msgspec.structs.replace(new, since=at))
        failure.since, failure.latest = min(failure.since, at), max(failure.latest, at)
        self._records.put(key, failure)
        return failure

    def _hear_failure(self, new: Failure, event: Event, details: dict[str, str]) -> Failure | None:
        at = event.at.timestamp()
        passed_at, run_id, index = self._successes.get(key_of(new), (0.0, None, None))
        if passed_at > at and (run_id != event.run_id or index == event.map_index):
            return None
        known = self._records.by_key.get(key_of(new))
        if known and known.ended is not None and at <= known.ended:
            return None
        failure = self._fail(new, at)
        if failure.run_id not in {None, event.run_id}:
            if at < failure.latest - _SOURCES_DIFFER_BY:
                return None
            failure.indexes, failure.details = [], {}
        failure.run_id = event.run_id
        failure.details |= details
        if event.map_index is not None and event.map_index not in failure.indexes:
            failure.indexes = [*failure.indexes, event.map_index][:_MOST_INDEXES]
        return failure

    def _hear_success(self, key: str, event: Event) -> None:
        at = event.at.timestamp()
        self._successes[key] = max(
            self._successes.pop(key, (0.0, None, None)), (at, event.run_id, event.map_index), key=lambda each: each[0]
        )
        if len(self._successes) > _MOST_REMEMBERED:
            self._successes = dict(list(self._successes.items())[_MOST_REMEMBERED // 2 :])
        failure = self._open.get(key)
        if failure is None or at <= failure.latest:
            return
        # In one run, a mapped task's success ends only that index's failure.
        if event.map_index is not None and failure.run_id in {None, event.run_id}:
            if event.map_index not in failure.indexes:
                return
            failure.indexes.remove(event.map_index)
            self._records.put(key, failure)
            if failure.indexes:
                return
        self._end(key, failure, at)

    def _end(self, key: str, failure: Failure, at: float) -> None:
        failure.ended, failure.details, failure.indexes = at, {}, []
        del self._open[key]
        self._ended.append(key)
        self._records.put(key, failure)


def key_of(failure: Failure) -> str:
    return repr((failure.deployment, failure.dag_id, failure.task_id, failure.check))
