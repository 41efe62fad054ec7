"""What every detector has."""

from collections.abc import Collection, Iterator, Sequence

from airvane.base.families import Derived, Family
from airvane.model.observation import Observation
from airvane.settings import Settings
from airvane.settings.deployments import deployment_names


class Detector:
    stored: Sequence[Family] = ()
    derived: Sequence[Derived] = ()
    """Its series, besides those of its conditions."""

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self.thresholds = settings.thresholds
        self.deployments: Collection[str] = deployment_names(settings.deployments)

    def tick(self, seconds: float) -> None:
        """Each second, with the uptime since the last."""

    def steps(self) -> Iterator[None]:
        """Each second too, for work that grows with the number of DAGs. It yields between short steps."""
        return iter(())

    def receive(self, observation: Observation) -> None:
        """An event, once from each source that reports it."""
