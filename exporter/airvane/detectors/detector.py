"""The base class of the detectors."""

from collections.abc import Collection, Iterator, Sequence

from airvane.base.families import Derived, Family
from airvane.model.incident import Ending, Finding, Incident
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

    def findings(self) -> Iterator[Finding]:
        """Each second: what is wrong with each DAG now."""
        return iter(())

    def ending(self, incident: Incident) -> Ending | None:  # noqa: ARG002
        """Why it no longer finds that incident, if it is its own and there is more to say than its alert's `ending`."""
        return None

    def receive(self, observation: Observation) -> None:
        """An event, once from each source that reports it."""
