"""Which of the DAGs in trouble the platform's own trouble reaches. The others are in trouble by themselves."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from airvane.base.components import API, DATABASE, SCHEDULER
from airvane.model.api import WaitingDag
from airvane.model.triage import FAILS_TASKS
from airvane.tools.status.model import Trouble, Wait

_DELAY_EVERY_DAG = {
    "AirflowSchedulerSlow",
    "AirflowSchedulerRestarting",
    "AirflowRunsStartLate",
    "AirflowExecutorFailing",
}


@dataclass
class PlatformTrouble:
    down_since: Mapping[str, float]
    """By component."""
    alerts: Collection[str]
    waits: Iterable[Wait]
    waiting: Iterable[WaitingDag]
    killed: Collection[str | None]
    """The DAGs that had a task killed."""

    def has_failed(self, trouble: Trouble) -> bool:
        """A task that raised an error of its own would have done so on any platform."""
        was_killed = trouble.dag_id in self.killed
        if "AirflowFailureSurge" in self.alerts or (was_killed and any(each in self.alerts for each in FAILS_TASKS)):
            return True
        began = [since for component, since in self.down_since.items() if component in {API, DATABASE}]
        return (was_killed or not trouble.error) and any(since <= trouble.since for since in began)

    def has_delayed(self, trouble: Trouble) -> bool:
        if self.down_since.keys() & {API, DATABASE, SCHEDULER} or not _DELAY_EVERY_DAG.isdisjoint(self.alerts):
            return True
        own = [each for each in self.waiting if each.dag_id == trouble.dag_id]
        return any(
            wait.state == each.state and wait.pool in {None, each.pool} and wait.queue in {None, each.queue}
            for each in own
            for wait in self.waits
        )
