"""The tracker's interface to the sources, which report what they find and read what is worth polling for."""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from typing import Any, Protocol

from airvane.model.api import ApiState
from airvane.model.dag import Dag, Listing
from airvane.model.dependencies import DagDependencies, DagGraph, Reference
from airvane.model.observation import Observation
from airvane.model.profile import Profile
from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run, TaskTry
from airvane.model.sender import Sender


class DagAccount(Protocol):
    on_new: list[Callable[[Dag], None]]
    """Told of each DAG that becomes known, or whose exact spelling does."""

    def __iter__(self) -> Iterator[Dag]: ...

    def get(self, deployment: str, dag_id: str) -> Dag | None: ...

    def see(self, deployment: str, dag_id: str, *, spelt_exactly: bool = False) -> Dag:
        """Raises `Dropped` for a new DAG at the limit of series."""

    def profile(self, deployment: str, dag_id: str) -> Profile: ...

    def failing(self, deployment: str) -> Iterator[Dag]: ...

    def mark_listed(self, dag: Dag, listing: Listing, *, paused: bool, is_new: bool) -> None:
        """`is_new` says that an earlier list lacked it, if it has never been listed."""

    def mark_hidden(self, dag: Dag) -> None:
        """The login no longer sees it, which leaves it to the other sources."""

    def mark_removed(self, dag: Dag) -> None: ...

    def mark_history_read(self, dag: Dag) -> None: ...


class RunAccount(Protocol):
    def unconfirmed(self, deployment: str) -> list[Dag]:
        """The DAGs with a run whose id would change what is said of them."""

    def failures_begun(self, deployment: str) -> int:
        """It grows whenever a DAG begins to fail."""

    def confirm(self, dag: Dag, since: float, until: float) -> None:
        """Each of its runs that had ended by `until` has been observed with its id, as each has from `since` on."""

    def confirm_all(self, deployment: str, since: float, until: float) -> Generator[None]: ...

    def believe(self, dag: Dag) -> None:
        """No id will come, so the metrics decide."""


class CauseAccount(Protocol):
    def is_explained(self, dag: Dag) -> bool:
        """The API has been asked which task failed first in the DAG's failed run."""

    def has_cause(self, task_try: TaskTry) -> bool: ...

    def explain(self, dag: Dag, end: RunEnd, failed: Sequence[Observation] | None) -> None:
        """The run's failed tasks, earliest first, or None if they cannot be read."""

    def awaits_a_try(self, deployment: str) -> bool:
        """The metrics have just reported a task's failure, which no other source has yet."""

    def is_measured(self, task_try: TaskTry) -> bool: ...

    def measure(self, task_try: TaskTry, length: int) -> None:
        """Says how many indexes its mapped task has."""

    def code_seen(self, dag: Dag) -> tuple[float, bool] | None:
        """When the DAG's file was last seen, and whether by the plugin."""

    def see_code(self, dag: Dag, code_hash: str) -> None: ...


class DependencyAccount(Protocol):
    def graph(self, deployment: str) -> DagGraph: ...

    def of(self, deployment: str, dag_id: str) -> DagDependencies: ...

    def followed(self, deployment: str) -> Collection[str]:
        """The DAGs whose tasks are worth reading."""

    def change(self, deployment: str, dag_id: str, **fields: Any) -> None: ...  # noqa: ANN401

    def observe_reference(self, deployment: str, dag_id: str, task_id: str, new: Reference) -> None: ...


class ComponentAccount(Protocol):
    def on_sign_of_life(self, deployment: str, component: str, *, beat: bool) -> Callable[[Sender], None]: ...

    def silence(self, deployment: str, component: str) -> float | None: ...

    def beats(self, deployment: str, component: str) -> bool: ...


class Account(Protocol):
    @property
    def dags(self) -> DagAccount: ...

    @property
    def runs(self) -> RunAccount: ...

    @property
    def causes(self) -> CauseAccount: ...

    @property
    def dependencies(self) -> DependencyAccount: ...

    @property
    def components(self) -> ComponentAccount: ...

    def api(self, deployment: str) -> ApiState | None:
        """For a deployment with a URL: where its poller leaves what it last read."""

    def save_api(self, api: ApiState) -> None:
        """Call it after changing its record."""

    def has_place_for(self, dag: Dag) -> bool:
        """For a new DAG of Airflow's list. Near the limit of series, only one that matters has."""

    def observe(self, observation: Observation) -> None: ...

    def observe_runs(self, runs: Sequence[Run], *, watched_from: float) -> None:
        """Runs of one DAG, with their ids. Those that ended before `watched_from` page nobody."""

    def observe_tries(self, tries: Iterable[TaskTry]) -> None:
        """Those that come with no event, such as one that is queued."""

    def observe_run_end(self, deployment: str, dag_id: str, end: RunEnd) -> None:
        """From the metrics, which do not name the run."""

    def observe_task_failure(self, deployment: str, dag_id: str, task_id: str, at: float) -> None:
        """From the metrics, which name neither the run nor the index."""
