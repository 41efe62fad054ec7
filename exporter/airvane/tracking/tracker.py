"""The one place where observations are merged. Any order or repetition of them gives the same account."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from airvane.model.api import ApiRecord, ApiState
from airvane.model.dag import LAST_RUN_MATTERS_FOR, Dag
from airvane.model.observation import Observation
from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run, TaskTry
from airvane.settings import Settings
from airvane.settings.deployments import deployment_names
from airvane.storage.database import Records
from airvane.storage.history import History
from airvane.storage.store import Store
from airvane.tracking.causes import Causes
from airvane.tracking.components import Components
from airvane.tracking.dags import Dags
from airvane.tracking.dependencies import Dependencies
from airvane.tracking.eviction import Eviction
from airvane.tracking.overrides import NotifierOverrides
from airvane.tracking.runs import Runs
from airvane.tracking.tasks import FailingTask, Tasks
from airvane.tracking.timings import Timings

# A smaller step back is only the clock being tuned.
_SET_BACK_FROM = 2.0


class Tracker:
    def __init__(self, store: Store, history: History) -> None:
        self.dags = Dags(store)
        self.runs = Runs(store.clock, self.dags, history, self.api)
        self.causes = Causes(store.database, store.clock, self.dags)
        self.dependencies = Dependencies(store.database, store.clock, self.dags)
        self.timings = Timings(store.clock, history, self.dags, self.dependencies, self.api)
        self.tasks = Tasks(store, self.dags, self.api)
        self.overrides = NotifierOverrides(store.database, store.clock, self._is_failing)
        self.components = Components(store)
        self.apis: dict[str, ApiState] = {}
        self.subscribers: list[Callable[[Observation], None]] = []
        """Told of each observation once it is in the account."""
        self._clock = store.clock
        self._history = history
        self._api_records = Records(store.database, "apis", ApiRecord)
        self._api_settings: dict[str, object] = {}
        self._eviction = Eviction(store, self.dags, self._dags_in_use)
        self._wall_before = max(
            self.tasks.last_result(), *(max(dag.summary.last_ended, dag.confirmed_until) for dag in self.dags), 0.0
        )

    def configure(self, settings: Settings) -> None:
        self.components.deployments = deployment_names(settings.deployments)
        self.dags.configure(settings)
        polled = {name: each for name, each in settings.deployments.items() if each.is_polled}
        kept = {name: api for name, api in self.apis.items() if self._api_settings[name] == polled.get(name)}
        self.apis, self._api_settings = {}, dict(polled)
        for name, each in polled.items():
            record = self._api_records.by_key.get(name) or ApiRecord()
            if each.has_login and record.began is None:
                record.began = self._clock.wall
            self.apis[name] = kept.get(name) or ApiState(name, each.link or "", each.has_login, record)
            self.save_api(self.apis[name])
        for name, record in list(self._api_records.by_key.items()):
            if name not in polled and record.has_answered:
                self._api_records.put(name, ApiRecord(record.began))
        for dag in [dag for dag in self.dags if dag.listing or dag.removed]:
            if not (dag.deployment in polled and polled[dag.deployment].has_login):
                self.dags.mark_hidden(dag)

    def api(self, deployment: str) -> ApiState | None:
        return self.apis.get(deployment)

    def save_api(self, api: ApiState) -> None:
        self._api_records.put(api.deployment, api.record)

    def has_place_for(self, dag: Dag) -> bool:
        return self._eviction.has_place_for(dag)

    def observe(self, observation: Observation) -> None:
        self._follow_clock()
        event = observation.event
        if event.dag_id and event.kind in {"run", "task", "notice", "data_check"}:
            dag = self.dags.see(event.deployment, event.dag_id, spelt_exactly=True)
            if event.source == "plugin" and event.kind in {"run", "task"} and (event.tags or event.owner):
                # A task's owner need not be the DAG's.
                owners = (event.owner or "").split(",") if event.kind == "run" else [dag.ownership.owner or ""]
                self.dags.take_tags(dag, event.tags, owners)
            if observation.run:
                self.observe_runs([observation.run], watched_from=observation.at)
            if observation.task_try:
                self.observe_tries([observation.task_try])
            self.causes.observe(observation)
            self.overrides.observe(observation)
            self.tasks.observe(observation)
        elif event.action == "pause" and (paused := self.dags.get(event.deployment, event.dag_id or "")):
            self.dags.mark_paused_by(paused, event.user)
        for tell in self.subscribers:
            tell(observation)

    def observe_runs(self, runs: Sequence[Run], *, watched_from: float) -> None:
        self._follow_clock()
        self.causes.observe_runs(runs)
        self.runs.observe(runs, watched_from=watched_from)

    def observe_tries(self, tries: Iterable[TaskTry]) -> None:
        for task_try in tries:
            self._history.add_try(task_try)
            self.causes.observe_try(task_try)
            self.dependencies.observe_try(task_try)
            self.timings.observe_try(task_try)

    def observe_run_end(self, deployment: str, dag_id: str, end: RunEnd) -> None:
        self._follow_clock()
        self.runs.observe_unnamed(deployment, dag_id, end)

    def observe_task_failure(self, deployment: str, dag_id: str, task_id: str, at: float) -> None:
        self._follow_clock()
        self.causes.await_try(deployment, dag_id, task_id)
        self.tasks.observe_unnamed_failure(deployment, dag_id, task_id, at)

    def tick(self) -> Iterator[None]:
        """Call it each second. It yields between short steps."""
        self._follow_clock()
        for part in (self.components, self.dags, self.runs, self.causes, self.overrides):
            part.tick()
            yield
        yield from self.tasks.tick()
        yield from self.dependencies.tick()
        yield from self.timings.tick(list(self.apis))
        yield from self._eviction.tick()

    def _follow_clock(self) -> None:
        """After the clock is corrected, nothing may stay in the future, where it would outrank all that follows."""
        now = self._clock.wall
        seconds, self._wall_before = self._wall_before - now, now
        if seconds < _SET_BACK_FROM:
            return
        self._history.set_back(now, seconds)
        self.tasks.set_back(seconds)
        for dag in list(self.dags):
            if max(dag.summary.last_ended, dag.confirmed_until, dag.resumed_at) > now or dag.unconfirmed:
                dag.resumed_at = min(dag.resumed_at, now)
                self.runs.set_back(dag, seconds)
        for api in self.apis.values():
            if api.record.began and api.record.began > now:
                api.record.began -= seconds
                self.save_api(api)

    def _is_failing(self, deployment: str, dag_id: str) -> bool:
        dag = self.dags.get(deployment, dag_id)
        return dag is not None and dag.failure is not None

    def _dags_in_use(self) -> set[tuple[str, str]]:
        """Those with an open run, or with a task or a check that is failing."""
        tasks = filter(self._still_matters, (*self.tasks.failing.values(), *self.tasks.failing_checks.values()))
        with_runs = (
            (name, dag_id) for name, api in self.apis.items() if api.open_runs for dag_id in api.open_runs.by_dag
        )
        return {*with_runs, *((task.results.deployment, task.results.dag_id) for task in tasks)}

    def _still_matters(self, task: FailingTask) -> bool:
        """A DAG that Airflow does not list may have been a one-off, whose task will never run again."""
        dag = self.dags.get(task.results.deployment, task.results.dag_id)
        return bool(dag and dag.listing) or self._clock.wall - task.failures[-1].at < LAST_RUN_MATTERS_FOR
