"""Each known DAG, and how the stream, the API and the plugin come to one account of its runs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from airvane.base.families import label_text
from airvane.export.dag_metrics import DagSeries
from airvane.model import dag_families as families
from airvane.model.dag import Claims, Dag, Run
from airvane.model.profile import Profile, profile_of
from airvane.settings import Settings
from airvane.settings.deployments import deployment_names
from airvane.storage.database import Records
from airvane.storage.store import Store

__all__ = ["HOLD", "Dag", "Dags", "Doubt"]

HOLD = 6.0
"""The longest that a new failure is kept from scrapes while its cause is fetched."""
DOUBT_FOR = 30.0
"""After this long with no word from the API or the plugin, the stream is believed."""
# Longer than a scrape's interval and a rule's wait, so that an alert has ended before its labels change.
_PINNED_FOR = 90.0


class Doubt(NamedTuple):
    """The stream said that a run ended, and not which."""

    dag: Dag
    state: str
    run: Run
    heard: float


class Dags:
    def __init__(self, store: Store) -> None:
        self.settings = Settings()
        self.on_new: list[Callable[[Dag], None]] = []
        self.needed_by: list[Callable[[], Iterable[tuple[str, str]]]] = []
        """Each gives the deployment and id of DAGs that must not be evicted."""
        self.ask_api: Callable[[Dag], bool] = lambda _dag: False
        """Asks for a prompt poll about that DAG, and says whether an answer can be expected."""
        self.doubts: dict[str, Doubt] = {}
        self._store = store
        self._clock = store.clock
        self._records = Records(store.database, "dags", Dag)
        self._profiles: dict[str, Profile] = {}
        self._team_spellings: dict[str, str] = {}
        self._held_until: dict[str, float] = {}
        self._deaf = False
        self._troubled = {key for key, dag in self._records.by_key.items() if _is_troubled(dag)}
        self._waiting = {key for key, dag in self._records.by_key.items() if dag.next_claims}
        self._started = self._clock.uptime
        self._alerted_at: dict[str, float] = dict.fromkeys(self._waiting | self._troubled, self._started)
        self.families = families.STORED
        self._series = DagSeries(self, store.clock)
        self.derived = self._series.derived
        # After damage, a record may have come back without its series.
        for key in self._records.by_key.keys() - store.table(families.SEEN).slots.keys():
            store.set(families.SEEN, key, 1, past_limit=True)
        store.on_forget.append(lambda _slots: self._drop_forgotten())

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self._profiles = {}
        routed = [team for receiver in settings.notify for team in receiver.only.team]
        teams = [*routed, *(rule.team for rule in settings.dags if rule.team)]
        self._team_spellings = {team.lower(): team for team in reversed(teams)}
        for key, dag in self._records.by_key.items():
            self._show(key, dag)

    def __iter__(self) -> Iterator[Dag]:
        return iter(self._records.by_key.values())

    def get(self, deployment: str, dag_id: str) -> Dag | None:
        return self._records.by_key.get(label_text(deployment=deployment, dag_id=dag_id))

    def knows(self, deployment: str, dag_id: str) -> bool:
        return self.get(deployment, dag_id) is not None

    def is_active(self, deployment: str, dag_id: str) -> bool:
        """False once the API has shown the DAG paused or removed."""
        dag = self.get(deployment, dag_id)
        return dag is None or dag.active

    def troubled(self) -> Iterator[tuple[str, Dag]]:
        for key in list(self._troubled):
            if (dag := self._records.by_key.get(key)) and self._is_shown(dag):
                yield key, dag

    def is_held(self, key: str) -> bool:
        return self._clock.uptime < self._held_until.get(key, 0)

    def profile(self, deployment: str, dag_id: str) -> str:
        """The labels deployment, dag_id, team and impact."""
        dag = self.get(deployment, dag_id)
        return (self.profile_of(dag) if dag else self._work_out(Dag(deployment, dag_id))).labels

    def alert_profile(self, deployment: str, dag_id: str) -> str:
        """The same, for a series that raises an alert. While scrapes ask for it, a changed tag does not change it."""
        self._alerted_at[label_text(deployment=deployment, dag_id=dag_id)] = self._clock.uptime
        return self.profile(deployment, dag_id)

    def profile_of(self, dag: Dag) -> Profile:
        key = _key(dag)
        if key not in self._profiles:
            self._profiles[key] = self._work_out(dag)
        return self._profiles[key]

    def see(self, deployment: str, dag_id: str, *, spelt_exactly: bool = False) -> Dag:
        key = label_text(deployment=deployment, dag_id=dag_id)
        self._store.set(families.SEEN, key, 1)
        dag = self._records.by_key.get(key)
        if dag is None or spelt_exactly > dag.spelt_exactly:
            dag = dag or Dag(deployment, dag_id)
            dag.spelt_exactly = spelt_exactly
            self.save(dag)
            for tell in self.on_new:
                tell(dag)
        return dag

    def save(self, dag: Dag) -> None:
        """Call it after changing a DAG in place."""
        key = _key(dag)
        self._records.put(key, dag)
        self._show(key, dag)
        (self._troubled.add if _is_troubled(dag) else self._troubled.discard)(key)
        if dag.failure is None or dag.failure.explained:
            self._held_until.pop(key, None)

    def unlist(self, dag: Dag) -> None:
        """Leaves the DAG to the stream."""
        dag.listing = dag.open_overrun = dag.paused_at = None
        dag.paused = dag.removed = dag.history_read = False
        self.save(dag)

    def claim(self, dag: Dag, claims: Claims, *, is_a_change: bool = False) -> None:
        key = _key(dag)
        self._profiles.pop(key, None)
        if claims == dag.claims and key not in self._waiting:
            return
        # Just after a start, any DAG that was known before may have an alert that no scrape has asked for yet.
        alerted_at = self._alerted_at.setdefault(key, self._started) if is_a_change else self._alerted_at.get(key)
        if claims != dag.claims and alerted_at is not None and self._clock.uptime - alerted_at < _PINNED_FOR:
            dag.next_claims = claims
            self._waiting.add(key)
        else:
            dag.claims, dag.next_claims = claims, None
            self._waiting.discard(key)
        self.save(dag)

    @contextmanager
    def deaf_to_the_stream(self) -> Iterator[None]:
        """For counting a run, as the stream would, whose end has been reported already."""
        self._deaf = True
        try:
            yield
        finally:
            self._deaf = False

    def run_ended(self, deployment: str, dag_id: str, state: str, *, ended: float | None, duration: float) -> None:
        """The stream's word. `ended` is None for just now. A run that ended before the latest known changes nothing."""
        if self._deaf:
            return
        dag = self.see(deployment, dag_id)
        if ended is None:
            ended = max(self._clock.wall, dag.last_ended)  # The clock may have been set back.
        if ended < dag.last_ended:
            return
        dag.streamed = True
        was_failing, named = dag.failing_since is not None, bool(dag.failure and dag.failure.run.run_id)
        asked = (state == "failed" or dag.failure is not None) and self.ask_api(dag)
        # A success may be an older run's, and a failure may be the very one that is known by name.
        if asked or named:
            self.doubts[_key(dag)] = Doubt(dag, state, Run(ended), self._clock.uptime)
        if not (was_failing and (asked or named)):
            self._end(dag, state, Run(ended), current=False)
        if asked and not was_failing:
            self.hold(dag)
        self._note(dag, state, ended, duration, measured=dag.listing is None)

    def run_reported(  # noqa: PLR0913
        self, dag: Dag, state: str, run: Run, duration: float, *, by: Literal["api", "plugin"], earlier: bool = False
    ) -> None:
        """The end of a run that is known by name. Saying it again changes nothing."""
        was_failing = dag.failing_since is not None
        self._end(dag, state, run, current=by == "api", earlier=earlier)
        doubt = self.doubts.get(_key(dag))
        if doubt and doubt.state == state and run.ended > doubt.run.ended - HOLD:
            del self.doubts[_key(dag)]
        if not was_failing and dag.failing_since is not None and self.ask_api(dag):
            self.hold(dag)
        # Durations come from one source, so that no run is measured twice.
        source = "api" if dag.listing else "stream" if dag.streamed else "plugin"
        self._note(dag, state, run.ended, duration, measured=by == source and run.ended > dag.measured_until)
        if earlier and dag.measured_until == run.ended:
            dag.overrun = None

    def settle(self, doubt: Doubt, *, believed: bool) -> None:
        """It is not believed when the API's list of that DAG's latest runs has just been reported."""
        dag, failure = doubt.dag, doubt.dag.failure
        if self.doubts.get(_key(dag)) is not doubt:
            return
        del self.doubts[_key(dag)]
        if not believed:
            dag.failure = failure if failure and failure.run.run_id else None
        elif doubt.state != "failed" or (failure and doubt.run.ended > failure.run.ended + DOUBT_FOR):
            self._end(dag, doubt.state, doubt.run, current=False)
        self.save(dag)

    def tick(self) -> None:
        now = self._clock.uptime
        for doubt in [doubt for doubt in self.doubts.values() if now - doubt.heard > DOUBT_FOR]:
            self.settle(doubt, believed=True)
        for key in [key for key in self._waiting if now - self._alerted_at.get(key, 0) >= _PINNED_FOR]:
            dag = self._records.by_key[key]
            self.claim(dag, dag.next_claims or dag.claims)

    def hold(self, dag: Dag) -> None:
        self._held_until[_key(dag)] = self._clock.uptime + HOLD

    def _end(self, dag: Dag, state: str, run: Run, *, current: bool, earlier: bool = False) -> None:
        dag.last_ended = max(dag.last_ended, run.ended)
        if state == "failed":
            dag.fail(run, current=current, earlier=earlier)
        else:
            dag.succeed(run, current=current)

    def _note(self, dag: Dag, state: str, ended: float, duration: float, *, measured: bool) -> None:
        if dag.removed:  # A run that is reported again must not bring its series back.
            self.save(dag)
            return
        key, store = _key(dag), self._store
        # The DAG has its place, and these few series come with it.
        with_state = label_text(deployment=dag.deployment, dag_id=dag.dag_id, state=state)
        slot = store.slot(families.LAST_RUN, with_state, past_limit=True)
        if ended >= store.cells.view[slot + 1]:
            store.set(families.LAST_RUN, with_state, ended)
            store.set(families.LAST_DURATION, with_state, duration, past_limit=True)
        if measured:
            dag.measure(state, ended, duration)
            if (usual := dag.usual_duration) is not None:
                store.set(families.USUAL_DURATION, key, usual, past_limit=True)
            if dag.rhythm and (gap := dag.rhythm.median_gap) is not None:
                store.set(families.USUAL_GAP, key, gap, past_limit=True)
        self.save(dag)

    def _work_out(self, dag: Dag) -> Profile:
        return profile_of(dag, self.settings.dags, self._team_spellings)

    def _is_shown(self, dag: Dag) -> bool:
        return not dag.removed and dag.deployment in deployment_names(self.settings.deployments)

    def _show(self, key: str, dag: Dag) -> None:
        if self._is_shown(dag):
            self._series.follow(key, dag, self._profiles.get(key) or self.profile_of(dag))
        else:
            self._series.drop(key)

    def _drop_forgotten(self) -> None:
        seen = self._store.table(families.SEEN).slots
        if len(seen) == len(self._records.by_key):  # Each DAG has one of each, so none was forgotten.
            return
        for key in self._records.by_key.keys() - seen.keys():
            self._records.delete(key)
            self._series.drop(key)
            for by_key in (self._profiles, self._held_until, self._alerted_at, self.doubts):
                by_key.pop(key, None)
            self._troubled.discard(key)
            self._waiting.discard(key)


def _key(dag: Dag) -> str:
    return label_text(deployment=dag.deployment, dag_id=dag.dag_id)


def _is_troubled(dag: Dag) -> bool:
    return bool(dag.failure or dag.overrun or dag.open_overrun or dag.paused_at)
