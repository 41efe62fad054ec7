"""DAG files that fail to import. Each rise in their number has its own series, so an old fault hides no new one."""

from collections import defaultdict
from collections.abc import Iterator

from airvane.base.clock import NEVER
from airvane.base.labels import label_text
from airvane.catalog.parsing import DAGS, IMPORT_ERRORS
from airvane.detectors.conditions import Condition, ConditionRegistry, Found, gauge
from airvane.detectors.detector import Detector
from airvane.detectors.trends import Repeats
from airvane.ingest.samples import SampleWriter, SeriesIds
from airvane.model.error_text import error_line
from airvane.model.observation import Observation
from airvane.storage.store import Store
from airvane.tracking.tracker import Tracker

FILES_BROKEN = gauge("airflow_dag_files_broken", "Files that fail to import, without the false 0 at a start.")
FAILING = gauge(
    "airflow_dag_import_failing_seconds",
    "How long DAG files have failed to import. Those that broke later have `beyond`: how many were broken before.",
    "beyond",
    "file",
    "error",
)
LISTED = gauge("airflow_dag_import_error_info", "1 for each file that fails to import.", "file", "error")

# Longer than Airflow gives one file.
_SLOWEST_FILE = 60.0
# A file's own report comes as it is parsed, and the count only at the end of the pass.
_COUNTED_WITHIN = 900.0


class Imports(Detector):
    def __init__(self, store: Store, writer: SampleWriter, tracker: Tracker, registry: ConditionRegistry) -> None:
        self._store = store
        self._clock = store.clock
        self._tracker = tracker
        self._broken = registry.add(FILES_BROKEN)
        self._rises = registry.add(FAILING)
        self._listed = registry.add(LISTED, needs="login")
        self._fewer: dict[str, Repeats] = defaultdict(Repeats)
        self._reported: dict[str, tuple[float, dict[str, str]]] = {}
        self._plugin_reported_at: dict[str, float] = {}
        writer.follow(IMPORT_ERRORS, self._counted)

    def receive(self, observation: Observation) -> None:
        event = observation.event
        if event.kind == "import_error" and event.file:
            details = {"file": event.file, "error": error_line(event.error or "")}
            self._reported[event.deployment] = self._clock.uptime, details
            if event.source == "plugin":
                self._plugin_reported_at[event.deployment] = self._clock.uptime

    def tick(self, seconds: float) -> None:
        for deployment in self.deployments:
            counted, broken = self._count(deployment), self._broken.value(deployment)
            is_fewer = counted is not None and counted < broken
            has_fallen = self._fewer[deployment].confirm(self._clock.uptime, holds=is_fewer, after=_SLOWEST_FILE)
            if counted is not None and (counted or broken):
                if has_fallen:
                    self._fall_to(deployment, int(counted))
                self._follow(deployment, int(counted), seconds)

    def steps(self) -> Iterator[None]:
        for deployment, api in list(self._tracker.apis.items()):
            if api.import_errors is not None:
                errors, api.import_errors = api.import_errors, None
                found = (Found({"file": file, "error": error}, 1) for file, error in errors)
                yield from self._listed.replace(deployment, found)

    def _count(self, deployment: str) -> float | None:
        """Airflow's gauge can go on counting a file that is gone, so an API that sees every DAG outranks it."""
        own, api = label_text(deployment=deployment), self._tracker.api(deployment)
        counted = self._store.value(IMPORT_ERRORS, own)
        if not (counted and api and api.answers) or api.broken_files is None or api.dag_count is None:
            return counted
        if self._clock.uptime - self._plugin_reported_at.get(deployment, NEVER) < _COUNTED_WITHIN:
            return counted
        return min(counted, api.broken_files) if api.dag_count >= (self._store.value(DAGS, own) or 0) else counted

    def _fall_to(self, deployment: str, counted: int) -> None:
        self._broken.end(deployment)
        if counted:
            self._broken.set(deployment, counted)
        for rise in self._rises.of(deployment):
            self._rises.end(deployment, **rise.labels)
            if _beyond(rise) < counted:  # The count does not say which file was mended, so none is named.
                self._rises.set(deployment, rise.value, **rise.labels)

    def _follow(self, deployment: str, counted: int, seconds: float) -> None:
        broken, waits = int(self._broken.value(deployment)), self.thresholds.import_errors_for
        if counted > broken:
            if all(rise.value >= waits for rise in self._in_order(deployment)[-1:]):
                self._rises.set(deployment, 0.0, beyond=str(broken or ""))
            self._broken.set(deployment, counted)
        rises = self._in_order(deployment)
        for rise in rises:
            age, details = rise.value + seconds * (_beyond(rise) < counted), rise.details
            if rise is rises[-1] and not details and age < waits + _SLOWEST_FILE:
                details = self._take_report(deployment, {each.details.get("file") for each in rises})
            self._rises.set(deployment, age, details, **rise.labels)

    def _take_report(self, deployment: str, named_files: set[str | None]) -> dict[str, str]:
        received, details = self._reported.get(deployment, (0.0, {}))
        is_fresh = details and details["file"] not in named_files and self._clock.uptime - received < _COUNTED_WITHIN
        return self._reported.pop(deployment)[1] if is_fresh else {}

    def _in_order(self, deployment: str) -> list[Condition]:
        return sorted(self._rises.of(deployment), key=_beyond)

    def _counted(self, ids: SeriesIds, _value: float) -> None:
        self._fewer[ids[0]].passes += 1


def _beyond(rise: Condition) -> int:
    return int(rise.labels["beyond"] or 0)
