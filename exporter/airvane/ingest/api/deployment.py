"""What all the polls of one deployment share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from airvane.base.clock import Clock
from airvane.base.drops import Dropped, Drops, Reason
from airvane.base.pacing import Pace
from airvane.ingest.api.quiet import Quiet
from airvane.ingest.api.requests import Api
from airvane.ingest.publisher import Publisher
from airvane.model.account import Account
from airvane.model.api import ApiState
from airvane.model.dag import Dag


@dataclass
class PolledDeployment:
    state: ApiState
    api: Api
    clock: Clock
    pace: Pace
    account: Account
    publisher: Publisher
    reveal: Callable[[dict[str, str]], None]
    """Gives exact ids to the reader of StatsD names."""
    drops: Drops
    quiet: Quiet

    def __post_init__(self) -> None:
        self.name = self.state.deployment
        self.api.on_skip = self._count_skipped

    @contextmanager
    def one_row(self, resource: str, dag_id: str | None) -> Iterator[None]:
        """A row for which there is no room, or whose values make no sense, is skipped and counted."""
        try:
            yield
        except Dropped as dropped:
            self.drops.add(dropped.reason, f"the DAG {dag_id}, from the API of {self.name}")
        except (ValueError, TypeError, OverflowError) as error:
            self.api.skip(resource, f"{type(error).__name__}, for the DAG {dag_id}")

    @property
    def began(self) -> float:
        """When it was first given a login. What happened before is history."""
        return self.state.record.began or 0.0

    @property
    def their_now(self) -> float:
        return self.clock.wall + self.api.client.ahead

    def ours(self, moment: datetime) -> float:
        """A time of Airflow's, on the bridge's clock."""
        return moment.timestamp() - self.api.client.ahead

    def past(self, moment: datetime | None) -> float | None:
        """The same for what has happened, which a host with a fast clock may put in the future."""
        return min(self.ours(moment), self.clock.wall) if moment else None

    def dag(self, dag_id: str) -> Dag:
        """Raises `Dropped` for a new DAG at the limit of series."""
        dags = self.account.dags
        return dags.get(self.name, dag_id) or dags.see(self.name, dag_id, spelt_exactly=True)

    def _count_skipped(self, resource: str, why: str) -> None:
        # Airflow 2.11 and 3.0 cannot give a pool with no limit. It is never full, so no alert is lost with it.
        if (resource, why) != ("pools", "HTTP 500"):
            self.drops.add(Reason.MALFORMED, f"a row of {resource} from the API of {self.name} ({why})")
