"""DAG files that fail to import. Each rise in their number is a wave, so that a file long broken hides no other."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec

from airvane.base.families import Derived, Family, Kind, label_text
from airvane.catalog.parsing import IMPORT_ERRORS
from airvane.detectors.detector import Detector
from airvane.detectors.readings import Ids, Repeats, follow, values
from airvane.export.events.errors import error_line
from airvane.ingest.samples import SampleWriter
from airvane.model.event import Event
from airvane.storage.database import Records
from airvane.storage.store import Store

FILES_BROKEN = Family(
    "airflow_dag_files_broken", Kind.GAUGE, "Files that fail to import, without the false 0 at a start.", fast=True
)
FAILING = Family(
    "airflow_dag_import_failing_seconds",
    Kind.GAUGE,
    "How long DAG files have failed to import. Those that broke later have `beyond`: how many were broken before.",
    ("beyond", "file", "error"),
    fast=True,
)

# Longer than Airflow gives one file.
_SLOWEST_FILE = 60.0
# A file's own report comes as it is parsed, and the count only at the end of the pass.
_COUNTED_WITHIN = 900.0


class _Wave(msgspec.Struct):
    beyond: int
    age: float = 0.0
    details: dict[str, str] = {}


class _Broken(msgspec.Struct):
    count: int = 0
    waves: list[_Wave] = []


class Imports(Detector):
    def __init__(self, store: Store, writer: SampleWriter) -> None:
        self._store = store
        self._clock = store.clock
        self._records = Records(store.database, "broken files", _Broken)
        self._fewer: dict[str, Repeats] = defaultdict(Repeats)
        self._reported: dict[str, tuple[float, dict[str, str]]] = {}
        self.derived = [Derived(FILES_BROKEN, self._counts), Derived(FAILING, self._ages)]
        follow(writer, IMPORT_ERRORS, self._counted)

    def hear(self, event: Event) -> None:
        if event.kind == "import_error" and event.file:
            details = {"file": event.file, "error": error_line(event.error or "")}
            self._reported[event.deployment] = self._clock.uptime, details

    def tick(self, seconds: float) -> None:
        for deployment in self.deployments:
            counted = max(values(self._store, IMPORT_ERRORS, deployment), default=None)
            broken = self._records.by_key.get(deployment) or _Broken()
            is_fewer = counted is not None and counted < broken.count
            has_fallen = self._fewer[deployment].confirm(self._clock.uptime, holds=is_fewer, after=_SLOWEST_FILE)
            if counted is None or not (counted or broken.count):
                continue
            if has_fallen:
                # The count does not say which file was mended.
                broken = _Broken(
                    int(counted), [_Wave(each.beyond, each.age) for each in broken.waves if each.beyond < counted]
                )
            self._follow(deployment, broken, int(counted), seconds)
            self._records.put(deployment, broken)

    def _follow(self, deployment: str, broken: _Broken, counted: int, seconds: float) -> None:
        if counted > broken.count:
            if not broken.waves or broken.waves[-1].age >= self.thresholds.import_errors_for:
                broken.waves.append(_Wave(broken.count))
            broken.count = counted
        for wave in broken.waves:
            if wave.beyond < counted:
                wave.age += seconds
        if broken.waves and broken.waves[-1].age < self.thresholds.import_errors_for + _SLOWEST_FILE:
            newest = broken.waves[-1]
            heard, details = self._reported.get(deployment, (0.0, {}))
            is_new = details.get("file") not in {wave.details.get("file") for wave in broken.waves[:-1]}
            if details and is_new and not newest.details and self._clock.uptime - heard < _COUNTED_WITHIN:
                newest.details = self._reported.pop(deployment)[1]

    def _counted(self, ids: Ids, _value: float) -> None:
        self._fewer[ids[0]].passes += 1

    def _watched(self) -> list[tuple[str, _Broken]]:
        return [(name, each) for name, each in self._records.by_key.items() if each.count and name in self.deployments]

    def _counts(self) -> Iterator[tuple[str, float]]:
        for deployment, broken in self._watched():
            yield label_text(deployment=deployment), broken.count

    def _ages(self) -> Iterator[tuple[str, float]]:
        for deployment, broken in self._watched():
            for wave in broken.waves:
                yield label_text(deployment=deployment, beyond=str(wave.beyond or ""), **wave.details), wave.age
