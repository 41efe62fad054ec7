"""What every symptom has."""

from collections.abc import Collection, Sequence

from airvane.base.families import Derived, Family
from airvane.model.event import Event
from airvane.settings import Settings
from airvane.settings.deployments import deployment_names


class Detector:
    stored: Sequence[Family] = ()
    derived: Sequence[Derived] = ()

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self.thresholds = settings.thresholds
        self.deployments: Collection[str] = deployment_names(settings.deployments)

    def tick(self, seconds: float) -> None:
        """Each second, with the time listened since the last."""

    def hear(self, event: Event) -> None:
        """The same event may come again, from either source and in any order."""

    def has_api(self, deployment: str) -> bool:
        return deployment in self.settings.deployments and self.settings.deployments[deployment].url is not None
