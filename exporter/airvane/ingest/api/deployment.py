"""What all the polls of one deployment share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from airvane.base.clock import Clock
from airvane.base.drops import Dropped, Drops, Reason
from airvane.base.families import Family
from airvane.base.pacing import Pace
from airvane.ingest.api import families
from airvane.ingest.api.readings import Readings, Sample
from airvane.ingest.api.requests import Api
from airvane.model.dag import Dag
from airvane.model.event import Event
from airvane.model.links import Links
from airvane.settings.deployments import Deployment
from airvane.tracking.components import SCHEDULER
from airvane.tracking.dags import Dags, Doubt


@dataclass
class Site:
    name: str
    settings: Deployment
    api: Api
    clock: Clock
    dags: Dags
    readings: Readings
    publish: Callable[[Event], None]
    reveal: Callable[[dict[str, str]], None]
    """Gives exact ids to the reader of StatsD names."""
    began: float
    """When this deployment was first given a login. What happened before is history."""
    drops: Drops

    def __post_init__(self) -> None:
        self.api.on_skip = self._count_skipped

    @contextmanager
    def one_row(self, resource: str, dag_id: str | None) -> Iterator[None]:
        """A row for which there is no room, or whose values make no sense, is skipped and counted."""
        try:
            yield
        except Dropped as refused:
            self.drops.add(refused.reason, f"the DAG {dag_id}, from the API of {self.name}")
        except (ValueError, TypeError, OverflowError) as error:
            self.api.skip(resource, f"{type(error).__name__}, for the DAG {dag_id}")

    def _count_skipped(self, resource: str, why: str) -> None:
        # Airflow 2.11 and 3.0 cannot give a pool with no limit. It is never full, so no alert is lost with it.
        if (resource, why) != ("pools", "HTTP 500"):
            self.drops.add(Reason.MALFORMED, f"a row of {resource} from the API of {self.name} ({why})")

    @property
    def pace(self) -> Pace:
        return self.readings.pace

    @property
    def version(self) -> str:
        """Empty until the API has said which Airflow it is."""
        return next((info.labels.get("version", "") for info in self.read(families.DEPLOYMENT)), "")

    @property
    def links(self) -> Links | None:
        version = self.version
        return Links(self.settings.link or "", version.startswith("2")) if version else None

    @property
    def their_now(self) -> float:
        return self.clock.wall + self.api.client.ahead

    def ours(self, moment: datetime) -> float:
        """A time of Airflow's, on the bridge's clock."""
        return moment.timestamp() - self.api.client.ahead

    def age(self, moment: datetime | None) -> float:
        return max(0.0, self.clock.wall - self.ours(moment)) if moment else 0.0

    def dag(self, dag_id: str) -> Dag:
        """Raises `Dropped` for a new DAG at the limit of series."""
        return self.dags.get(self.name, dag_id) or self.dags.see(self.name, dag_id, spelt_exactly=True)

    def doubts(self) -> list[Doubt]:
        return [doubt for doubt in self.dags.doubts.values() if doubt.dag.deployment == self.name]

    @property
    def scheduler_is_up(self) -> bool:
        return bool(self.read_by(families.HEALTHY, "component").get(SCHEDULER))

    def read(self, family: Family) -> list[Sample]:
        return self.readings.get(self.name, family)

    def read_by(self, family: Family, label: str) -> dict[str, float]:
        return {sample.labels[label]: sample.value for sample in self.read(family)}

    def write(self, family: Family, samples: Iterable[Sample]) -> None:
        self.readings.set(self.name, family, samples)

    def write_by(self, family: Family, label: str, values: dict[str, float]) -> None:
        self.write(family, (Sample({label: key}, value) for key, value in values.items()))

    async def read_by_dag(self, family: Family) -> dict[str, float]:
        return {sample.labels["dag_id"]: sample.value async for sample in self.pace.each(self.read(family))}

    async def write_many(self, family: Family, samples: Iterable[Sample]) -> None:
        await self.readings.set_many(self.name, family, samples)

    async def write_by_dag(self, family: Family, values: dict[str, float]) -> None:
        await self.write_many(family, (Sample({"dag_id": dag_id}, value) for dag_id, value in values.items()))
