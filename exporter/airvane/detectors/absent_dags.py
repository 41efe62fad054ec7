"""DAGs that will not run: one that matters and has left Airflow, and one that the metrics say has paused itself."""

from collections.abc import Iterator, Sequence

from airvane.base.clock import Clock
from airvane.base.families import Family, Kind
from airvane.catalog import family_named
from airvane.detectors.alerts import DAG_PAUSED, DAG_REMOVED
from airvane.detectors.conditions import ConditionRegistry
from airvane.detectors.detector import Detector
from airvane.detectors.imports import LISTED
from airvane.detectors.parsing import VANISHED_FOR
from airvane.ingest.samples import SampleWriter, SeriesIds
from airvane.model.dag import Dag
from airvane.model.incident import Finding, moment_text
from airvane.model.profile import Profile
from airvane.model.recent_runs import RunEnd
from airvane.settings.alerts import AlertName
from airvane.tracking.tracker import Tracker

_PAUSED_ITSELF = Family("airflow_dag_paused_itself", Kind.GAUGE, "", exported=False)

# A removal that nobody has undone by then was meant.
_REMOVAL_STANDS_AFTER = 86400.0
# The run whose failure paused the DAG may be reported after the pause.
_LAST_RUN_WITHIN = 10.0


class RemovedDags(Detector):
    def __init__(self, clock: Clock, tracker: Tracker, registry: ConditionRegistry) -> None:
        self._clock = clock
        self._dags = tracker.dags
        self._import_errors = registry.named(LISTED.name)
        self._vanished = registry.named(VANISHED_FOR.name)
        self._removed: dict[str, Dag] = {}
        self._covered_at: dict[str, float] = {}
        self._dags.on_change.append(self._follow)

    def findings(self) -> Iterator[Finding]:
        for key, dag in list(self._removed.items()):
            profile, gone_for = self._dags.profile(dag.deployment, dag.dag_id), self._clock.wall - dag.removed_at
            if gone_for >= _REMOVAL_STANDS_AFTER:
                self._forget(key)
                continue
            error = self._import_error(dag)
            why = f"Its file fails to import: {error}" if error else "Airflow lists no import error for its file."
            covered = self._has_vanished(dag) or (error is not None and self._import_page_is_enough(profile))
            if covered:
                self._covered_at[key] = self._clock.wall
            # A deploy takes DAGs away for a moment, and the list may show a mended DAG after its cause has gone.
            unexplained_for = self._clock.wall - self._covered_at.get(key, dag.removed_at)
            yield Finding(
                DAG_REMOVED,
                dag.deployment,
                dag.dag_id,
                f"{dag.dag_id} left Airflow at {moment_text(dag.removed_at)}, and will not run. {why}",
                ready=unexplained_for >= self.thresholds.vanished_for,
                covered=covered,
            )

    def _follow(self, dag: Dag, _runs: Sequence[RunEnd]) -> None:
        # To pause a DAG first is the way to retire it.
        if dag.removed and dag.listing and not dag.paused and self._dags.profile(dag.deployment, dag.dag_id).is_awaited:
            self._removed[dag.key] = dag
        elif self._removed:
            self._forget(dag.key)

    def _forget(self, key: str) -> None:
        self._removed.pop(key, None)
        self._covered_at.pop(key, None)

    def _import_error(self, dag: Dag) -> str | None:
        """Airflow 3 names the file from its bundle's folder."""
        path, errors = f"/{dag.listing and dag.listing.file}", self._import_errors.of(dag.deployment)
        return next((each.labels["error"] for each in errors if path.endswith(f"/{each.labels['file']}")), None)

    def _has_vanished(self, dag: Dag) -> bool:
        return bool(self._vanished.of(dag.deployment)) and self._severity("AirflowDagsVanished") in {None, "critical"}

    def _import_page_is_enough(self, profile: Profile) -> bool:
        """It is a ticket, and has no team by which to reach the DAG's own people."""
        is_routed = any(profile.team in receiver.only.team for receiver in self.settings.notify)
        severity = self._severity("AirflowDagImportErrors") or "warning"
        return not is_routed and (severity == "critical" or (severity == "warning" and not profile.critical))

    def _severity(self, alert: str) -> str | None:
        return self.settings.alerts.get(AlertName(alert))


class AutoPauses(Detector):
    """For a DAG that the API does not list. Only its next run then shows that it was unpaused."""

    def __init__(self, clock: Clock, writer: SampleWriter, tracker: Tracker, registry: ConditionRegistry) -> None:
        self._clock = clock
        self._dags = tracker.dags
        self._paused = registry.add(_PAUSED_ITSELF)
        writer.follow(family_named("airflow_dag_auto_pauses_total"), self._paused_itself)

    def findings(self) -> Iterator[Finding]:
        for pause in self._paused:
            dag, at = self._dags.get(pause.deployment, pause.labels["dag_id"]), pause.value
            if dag is None or dag.listing or dag.summary.last_ended > at + _LAST_RUN_WITHIN:
                self._paused.end(pause.deployment, **pause.labels)
            else:
                description = f"{dag.dag_id} failed too many times in a row, and paused itself at {moment_text(at)}."
                yield Finding(DAG_PAUSED, dag.deployment, dag.dag_id, description)

    def _paused_itself(self, ids: SeriesIds, count: float) -> None:
        if count and ids[1]:
            self._paused.set(ids[0], self._clock.wall, dag_id=ids[1])
