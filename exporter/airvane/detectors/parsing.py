"""Detects vanished DAGs and slow parsing, from the metrics of each pass over the DAG files."""

from collections import defaultdict
from dataclasses import dataclass, field

import msgspec

from airvane.base.clock import NEVER
from airvane.base.components import DAG_PROCESSOR
from airvane.base.labels import label_text
from airvane.catalog import family_named
from airvane.catalog.parsing import DAGS, PASS_DURATION, TIMEOUTS
from airvane.detectors.conditions import FLICKER, ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.detectors.trends import Repeats
from airvane.ingest.samples import SampleWriter, SeriesIds
from airvane.model.sender import SILENT_AFTER
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.tracker import Tracker

VANISHED_FOR = gauge(
    "airflow_dags_vanished_seconds", "How long `vanished_share` of the DAGs have been gone.", grace=FLICKER
)
VANISHED = gauge("airflow_dags_vanished", "How many are gone.", grace=FLICKER)
SLOW = gauge(
    "airflow_dag_parsing_slow_seconds",
    "How long passes have been slow, or files have been timing out.",
    "cause",
    grace=FLICKER,
)

_SCANS = family_named("airflow_dag_file_scans_total")
_PARSE_AGES = family_named("airflow_dag_file_parse_age_seconds")
_TRIES = family_named("airflow_operator_tries_total")
_FEWEST_VANISHED = 3
# DAGs may go in steps, as their files are parsed again. After this long, a small loss is the new normal.
_SMALL_LOSS_STANDS_AFTER = 900.0
_LARGE_LOSS_STANDS_AFTER = 86400.0
_MISSED_PASSES = 3
# Twice the time that Airflow leaves a parsed file alone.
_LEAST_PATIENCE = 60.0
_GAP_DECAY = 0.9
_STALLED_AFTER = 30.0


class _Folder(msgspec.Struct):
    usual_dags: float = 0.0
    fewer_since: float | None = None


@dataclass(slots=True)
class _Passes:
    few_dags: Repeats = field(default_factory=Repeats)
    quick: Repeats = field(default_factory=Repeats)
    no_timeouts: Repeats = field(default_factory=Repeats)
    gap: float = 0.0
    """Time since the last pass for which the processor has looked for files to parse."""
    longest_gap: float = 0.0
    idle: float = 0.0
    """The part of `gap` since a task last ran."""
    tries: float = 0.0
    scanned: float | None = None
    timed_out: float | None = None
    stalled: float = NEVER
    """When the processor was last silent for too long."""


class Parsing(Detector):
    def __init__(self, store: Store, writer: SampleWriter, tracker: Tracker, registry: ConditionRegistry) -> None:
        self._tracker = tracker
        self._store = store
        self._clock = store.clock
        self._vanished_for = registry.add(VANISHED_FOR)
        self._vanished = registry.add(VANISHED)
        self._slow = registry.add(SLOW)
        self._folders = Records(store.database, "dag folders", _Folder)
        self._passes: dict[str, _Passes] = defaultdict(_Passes)
        writer.follow(DAGS, self._dags_counted)

    def tick(self, seconds: float) -> None:
        for deployment in self.deployments:
            self._judge_dags(deployment, seconds)
            self._judge_speed(deployment, seconds)

    def _dags_counted(self, ids: SeriesIds, _value: float) -> None:
        passes = self._passes[ids[0]]
        if passes.few_dags.passes:
            passes.longest_gap = max(passes.gap, passes.longest_gap * _GAP_DECAY)
        passes.gap = passes.idle = 0.0
        for repeats in (passes.few_dags, passes.quick, passes.no_timeouts):
            repeats.passes += 1

    def _judge_dags(self, deployment: str, seconds: float) -> None:
        now, passes = self._clock.uptime, self._passes[deployment]
        before = self._folders.by_key.get(deployment, _Folder())
        is_empty = self._is_empty(deployment)
        found = 0.0 if is_empty else max(self._store.values(DAGS, deployment), default=None)
        usual = max(before.usual_dags, found or 0.0)
        gone = usual - (found or 0.0)
        many = found is not None and gone >= max(_FEWEST_VANISHED, usual * self.thresholds.vanished_share)
        if passes.few_dags.confirm(now, holds=many) or (many and is_empty):
            if self._vanished_for.lasts(deployment, seconds) >= _LARGE_LOSS_STANDS_AFTER:
                usual -= gone
            self._vanished.set(deployment, gone)
        elif many or found is None or not passes.few_dags.passes:
            self._vanished_for.stand_still(deployment)
            self._vanished.stand_still(deployment)
        else:
            self._vanished_for.end(deployment)
            self._vanished.end(deployment)
        fewer_since = (before.fewer_since or now) if gone and found is not None and not many else None
        if fewer_since and now - fewer_since >= _SMALL_LOSS_STANDS_AFTER:
            usual, fewer_since = usual - gone, None
        if (folder := _Folder(usual, fewer_since)) != before:
            self._folders.put(deployment, folder)

    def _is_empty(self, deployment: str) -> bool:
        """With no files, Airflow 3 makes no pass, and so never reports the 0."""
        passes = self._passes[deployment]
        scanned = self._store.last_counted(_SCANS, label_text(deployment=deployment))
        tries = sum(self._store.values(_TRIES, deployment))
        patience = max(self.thresholds.vanished_for, _MISSED_PASSES * passes.longest_gap, _LEAST_PATIENCE)
        # Only time between two scans counts, so none does after the processor has died.
        if scanned is not None and passes.scanned is not None:
            looked = min(scanned - passes.scanned, SILENT_AFTER)
            passes.gap += looked
            passes.idle += looked
        passes.scanned = scanned
        if passes.idle < patience and tries != passes.tries:
            passes.idle = 0.0
        passes.tries = tries
        if passes.idle >= patience and self._has_files(deployment):
            passes.idle = 0.0
        return passes.longest_gap > 0 and passes.idle >= patience

    def _has_files(self, deployment: str) -> bool:
        """Nor does it make a pass while every file is within its `min_file_process_interval`."""
        api = self._tracker.api(deployment)
        return bool((api and api.answers and api.dag_count) or self._store.values(_PARSE_AGES, deployment))

    def _judge_speed(self, deployment: str, seconds: float) -> None:
        now, passes = self._clock.uptime, self._passes[deployment]
        took = max(self._store.values(PASS_DURATION, deployment), default=None)
        cause = "pass"
        is_slow = took is not None and took >= self.thresholds.slow_parse_pass
        if is_slow:
            self._slow.lasts(deployment, seconds, cause=cause)
        if passes.quick.confirm(now, holds=took is not None and not is_slow):
            self._slow.end(deployment, cause=cause)

        cause = "timeouts"
        timed_out = self._last_timeout(deployment)
        # A file that times out does so again each time that it is parsed.
        is_recent = timed_out is not None and now - timed_out < self.thresholds.quiet_period
        if is_recent:
            self._slow.lasts(deployment, seconds, cause=cause)
        if passes.no_timeouts.confirm(now, holds=not is_recent):
            self._slow.end(deployment, cause=cause)
        self._slow.stand_still(deployment)

    def _last_timeout(self, deployment: str) -> float | None:
        """A processor that wakes from a freeze times out whatever it was parsing, which is no fault of that file."""
        passes, components = self._passes[deployment], self._tracker.components
        counted = self._store.last_counted(TIMEOUTS, label_text(deployment=deployment))
        if counted is not None and counted - passes.stalled > SILENT_AFTER:
            passes.timed_out = counted
        # Airflow 2's has no heartbeat, and is silent for as long as a file takes.
        limit = _STALLED_AFTER if components.beats(deployment, DAG_PROCESSOR) else self.thresholds.processor_silent
        if (components.silence(deployment, DAG_PROCESSOR) or 0) >= limit:
            passes.stalled = self._clock.uptime
        return passes.timed_out
