"""The lasting conditions that alert rules read."""

from typing import TYPE_CHECKING

from airvane.base.families import labels_in
from airvane.bridge.part import Part
from airvane.detectors.data_checks import DataChecks
from airvane.detectors.drops import Losses
from airvane.detectors.error_events import Mishaps
from airvane.detectors.imports import Imports
from airvane.detectors.late_starts import Lateness
from airvane.detectors.parsing import Parsing
from airvane.detectors.retries import Retries
from airvane.detectors.schedulers import Schedulers
from airvane.detectors.task_failures import TaskFailures
from airvane.detectors.triggerers import Triggerers
from airvane.model.event import Event
from airvane.settings import Settings

if TYPE_CHECKING:
    from airvane.bridge.core import Core


class Symptoms(Part):
    def __init__(self, core: Core) -> None:
        self._core = core
        store, writer = core.store, core.writer
        self._symptoms = [
            Schedulers(store, core.components),
            Triggerers(store, core.components),
            Imports(store, writer),
            Parsing(store, writer),
            Lateness(store, writer, core.components, self._catching_up),
            Retries(store),
            Mishaps(store, writer, core.dags),
            TaskFailures(store, writer, core.dags),
            DataChecks(store, core.dags, core.drops),
            Losses(store, core.drops),
        ]
        self.stored = [family for symptom in self._symptoms for family in symptom.stored]
        self.derived = [derived for symptom in self._symptoms for derived in symptom.derived]

    def configure(self, settings: Settings) -> None:
        self._core.capacity.polled = {name for name, deployment in settings.deployments.items() if deployment.url}
        for symptom in self._symptoms:
            symptom.configure(settings)

    def tick(self, seconds: float) -> None:
        for symptom in self._symptoms:
            symptom.tick(seconds)

    def hear(self, event: Event) -> None:
        for symptom in self._symptoms:
            symptom.hear(event)

    def _catching_up(self, deployment: str) -> set[str]:
        shown = (each for each in self._core.polling.derived if each.family.name == "airflow_dag_catching_up")
        dags = (labels_in(labels) for each in shown for labels, _ in each.samples())
        return {dag["dag_id"] for dag in dags if dag["deployment"] == deployment}
