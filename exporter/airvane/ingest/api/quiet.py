"""Decides which lists may be polled less often, since the metrics or the plugin tell when there is news in them.

Neither is taken on trust. Each end that the API lists is looked for among their reports, and after one that they have
not reported, the usual pace holds until they have reported many in a row again.
"""

import math
from collections import Counter

from airvane.base.components import SCHEDULER
from airvane.base.families import Family
from airvane.base.labels import label_text
from airvane.catalog.parsing import IMPORT_ERRORS
from airvane.catalog.releases import NO_EARLIER_TRIES
from airvane.catalog.runs import RUN_DURATION
from airvane.catalog.tasks import OUTCOMES
from airvane.ingest.api.requests import PAGE
from airvane.ingest.samples import Watcher
from airvane.model.account import Account
from airvane.model.api import ApiState
from airvane.model.event import Event
from airvane.model.recent_runs import METRICS_MARGIN
from airvane.model.sender import SILENT_AFTER
from airvane.storage.store import Store

OF_TRIES = ("tasks", "open_tasks")

# A smaller fleet is cheap to poll.
_LARGE_FROM = 501
_IN_A_ROW = 50
_REPORTED_WITHIN = 2.0
# The metrics tell of a change before Airflow commits it, and of a kill most of a minute before the API shows it.
_LISTED_WITHIN, _KILL_LISTED_WITHIN = 10.0, 60.0
# The plugin has no heartbeat, so it counts as alive for this long after an event.
_PLUGIN_REMEMBERED_FOR = 120.0
# With the runs that are read again, so many fill a page. A failure must not have to wait behind several.
_MOST_UNREAD_RUNS = PAGE // 2


class Quiet:
    def __init__(self, state: ApiState, store: Store, account: Account) -> None:
        self._state = state
        self._store = store
        self._clock = store.clock
        self._account = account
        self._in_a_row: Counter[str] = Counter()
        """By kind of event, the latest ends that had been reported."""
        self._hurried_until: dict[str, float] = {}
        self._unread_runs: Counter[str] = Counter()
        """By source."""
        self._import_errors = 0.0
        self._plugin_at = -math.inf
        self._plugin_ends, self._earlier_plugin_ends, self._forget_at = set[int](), set[int](), 0.0
        # Made once, since every series keeps its watcher.
        self._on_run_end: Watcher = lambda _seconds, count: self._run_ended("metrics", int(count))
        self._on_kill: Watcher = lambda *_: self.hurry("tasks", "audit_log", seconds=_KILL_LISTED_WITHIN)
        self._on_outcome: dict[str, Watcher] = {
            "failed": lambda *_: self.hurry("tasks"),
            "up_for_retry": lambda *_: self.hurry("tasks"),
            "deferred": lambda *_: self.hurry("open_tasks"),  # Airflow forgets a deferral once it is over.
        }

    def since(self, resource: str) -> float:
        """In uptime: from when a poll of that list has left nothing to hurry for. Infinite if nothing would tell."""
        state, has_metrics = self._state, self._has_metrics
        is_alive = has_metrics or self._clock.uptime - self._plugin_at < _PLUGIN_REMEMBERED_FOR
        is_told = self._in_a_row["run"] >= _IN_A_ROW
        if resource in OF_TRIES:
            # Where Airflow keeps no earlier tries, one that no poll has seen is lost.
            is_told = self._in_a_row["task"] >= _IN_A_ROW and not NO_EARLIER_TRIES.is_in(state.record.version)
        if resource == "open_tasks":
            is_alive = has_metrics and not state.gives_counts  # The plugin does not tell of a deferral.
        is_large = (state.dag_count or 0) >= _LARGE_FROM
        return self._hurried_until.get(resource, -math.inf) if is_large and is_alive and is_told else math.inf

    def holds_for(self, resource: str) -> bool:
        return self.since(resource) <= self._clock.uptime

    def hurry(self, *resources: str, seconds: float = _LISTED_WITHIN) -> None:
        """They keep their usual pace, until a poll has begun after that time."""
        for resource in resources:
            self._hurried_until[resource] = max(self._hurried_until.get(resource, 0.0), self._clock.uptime + seconds)

    def hurry_if_followed(self, dag_id: str) -> None:
        """A forecast would take the age of the lists for a delay in that DAG's run."""
        if dag_id in self._account.dependencies.followed(self._state.deployment):
            self.hurry(*OF_TRIES)

    def runs_are_read(self) -> None:
        self._unread_runs.clear()

    def check(self, event: Event, ended: float) -> None:
        """For the end of a run or a try that the API has listed for the first time."""
        age = self._clock.wall - ended
        if self._was_reported(event, self._clock.uptime - age):
            self._in_a_row[event.kind] += 1
        elif age >= _REPORTED_WITHIN:
            self._in_a_row[event.kind] = 0

    def watcher_for(self, family: Family, labels: dict[str, str]) -> Watcher | None:
        if family is OUTCOMES:
            return self._on_outcome.get(labels.get("state", ""))
        if family is IMPORT_ERRORS:
            return self._import_errors_counted
        return self._on_run_end if family is RUN_DURATION else self._on_kill

    def receive(self, event: Event) -> None:
        """From the plugin."""
        self._plugin_at = now = self._clock.uptime
        if now >= self._forget_at:
            self._plugin_ends, self._earlier_plugin_ends = set(), self._plugin_ends
            self._forget_at = now + _PLUGIN_REMEMBERED_FOR
        if event.kind == "import_error":
            self.hurry("import_errors")
        elif event.kind in {"run", "task"} and event.state in {"success", "failed"}:
            self._plugin_ends.add(_identity(event))
            if event.kind == "run":
                self._run_ended("plugin", 1)

    @property
    def _has_metrics(self) -> bool:
        silence = self._account.components.silence(self._state.deployment, SCHEDULER)
        return silence is not None and silence < SILENT_AFTER

    def _was_reported(self, event: Event, ended: float) -> bool:
        if (identity := _identity(event)) in self._plugin_ends or identity in self._earlier_plugin_ends:
            return True
        is_a_try = event.kind == "task"
        if not self._has_metrics or (is_a_try and self._state.gives_counts):  # Then the counts are the API's own.
            return False
        ids = {"dag_id": event.dag_id or ""} | ({"task_id": event.task_id or ""} if is_a_try else {})
        labels = label_text(deployment=event.deployment, **ids, state=event.state or "")
        counted = self._store.last_counted(OUTCOMES if is_a_try else RUN_DURATION, labels)
        return counted is not None and counted >= ended - METRICS_MARGIN

    def _run_ended(self, source: str, count: int) -> None:
        self._unread_runs[source] += count
        if self._unread_runs[source] >= _MOST_UNREAD_RUNS:
            self.hurry("runs", seconds=0)

    def _import_errors_counted(self, count: float, _how: float) -> None:
        if count != self._import_errors:
            self._import_errors = count
            self.hurry("import_errors")


def _identity(event: Event) -> int:
    return hash((event.dag_id, event.run_id, event.task_id, event.map_index, event.state))
