"""Tasks that stopped sending heartbeats together, as they do when their worker is lost."""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from airvane.base.clock import Clock
from airvane.detectors.affected import dags_and_teams
from airvane.detectors.conditions import ConditionRegistry, gauge
from airvane.detectors.detector import Detector
from airvane.ingest.samples import SeriesIds
from airvane.model.run import TaskTry
from airvane.tracking.tracker import Tracker

LOST = gauge(
    "airflow_worker_lost_tasks",
    "Tasks of one worker that stopped sending heartbeats together. Shown until none has for `quiet_period`.",
    "host",
    "dags",
)

TOGETHER_WITHIN = 60.0
"""The scheduler looks for such tasks every ten seconds, and the API may show them most of a minute later."""
_NEXT_LOOK_WITHIN = 12.0
_REMEMBERED_FOR, _MOST_REMEMBERED = 900.0, 2000
# A run fails only once its other tasks have ended.
_EXPLAINS_FOR = 600.0


@dataclass(slots=True)
class _LostTry:
    ids: SeriesIds
    at: float
    is_counted: bool = False
    """The metrics have told of it, and they name neither its run nor its host."""
    task: TaskTry | None = None
    together: int = 1
    """With how many it may have been lost, itself included."""
    is_in_alert: bool = False

    @property
    def host(self) -> str:
        return (self.task and self.task.host) or ""


class Workers(Detector):
    def __init__(self, clock: Clock, tracker: Tracker, registry: ConditionRegistry) -> None:
        self._clock = clock
        self._tracker = tracker
        self._lost = registry.add(LOST, until_quiet=True)
        self._tries: deque[_LostTry] = deque(maxlen=_MOST_REMEMBERED)
        self._by_dag: dict[tuple[str, str], list[_LostTry]] = {}

    def counted(self, ids: SeriesIds) -> None:
        lost = next((each for each in self._near(ids, self._clock.wall) if not each.is_counted), None)
        (lost or self._add(ids, self._clock.wall)).is_counted = True

    def failed(self, task: TaskTry, at: float) -> None:
        """For each try that began and failed, since the API has no word on the cause of many at once."""
        ids = task.deployment, task.dag_id, task.task_id
        near = self._near(ids, at)
        attempt = task.task_instance, task.try_number
        if same := [each for each in near if each.task and (each.task.task_instance, each.task.try_number) == attempt]:
            same[0].task = task if task.host else same[0].task
        elif unnamed := [each for each in near if each.task is None]:
            unnamed[0].task = task
        elif lost_its_heartbeat(task) and at > self._clock.wall - _REMEMBERED_FOR:
            self._add(ids, at).task = task

    def has_told_of(self, deployment: str, dag_id: str, at: float) -> bool:
        tries = self._by_dag.get((deployment, dag_id), ())
        return any(each.is_in_alert and abs(each.at - at) <= TOGETHER_WITHIN for each in tries)

    def awaits_others(self, deployment: str, dag_id: str) -> bool:
        """Whether a task of it was just lost alone, and the scheduler's next look may find more."""
        tries = self._by_dag.get((deployment, dag_id), ())
        return any(each.together == 1 and self._clock.wall - each.at < _NEXT_LOOK_WITHIN for each in tries)

    def sentence(self, deployment: str, dag_id: str, details: Mapping[str, str], at: float) -> str:
        """For the page of a failure at that time."""
        for lost in self._by_dag.get((deployment, dag_id), ()):
            task = lost.task
            fits = details.get("task_id") in {None, lost.ids[2]} and -TOGETHER_WITHIN <= at - lost.at <= _EXPLAINS_FOR
            if task and (task.state != "failed" or details.get("run_id") not in {None, task.run_id}):
                continue
            if fits and lost.together > 1:
                worker = f"Its worker {lost.host} was" if lost.host else "Its worker was probably"
                return f"{worker} lost: {lost.together} tasks stopped sending heartbeats together."
        return ""

    def tick(self, seconds: float) -> None:  # noqa: ARG002
        while self._tries and abs(self._clock.wall - self._tries[0].at) > _REMEMBERED_FOR:
            self._tries.popleft()
        self._by_dag = {}
        for lost in self._tries:
            self._by_dag.setdefault(lost.ids[:2], []).append(lost)
        for wave in self._waves():
            self._judge(wave[0].ids[0], wave)

    def _waves(self) -> Iterator[list[_LostTry]]:
        wave: list[_LostTry] = []
        for lost in sorted(self._tries, key=lambda each: (each.ids[0], each.at)):
            if wave and (lost.ids[0] != wave[-1].ids[0] or lost.at - wave[-1].at > TOGETHER_WITHIN):
                yield wave
                wave = []
            wave.append(lost)
        if wave:
            yield wave

    def _judge(self, deployment: str, wave: list[_LostTry]) -> None:
        by_host = defaultdict[str, list[_LostTry]](list)
        for lost in wave:
            by_host[lost.host].append(lost)
        unnamed = by_host.pop("", [])
        for lost in wave:
            lost.together = len(by_host[lost.host]) + len(unnamed) if lost.host else len(wave)
        named = {host: tries for host, tries in by_host.items() if len(tries) > 1}
        for host, tries in named.items():
            self._raise(deployment, host, tries)
        patience = TOGETHER_WITHIN if self._tracker.api(deployment) else _NEXT_LOOK_WITHIN
        if self._clock.wall - wave[0].at >= patience - 1:
            if named:
                for lost in unnamed:
                    lost.is_in_alert = True
            elif len(unnamed) > 1:
                self._raise(deployment, "", unnamed)

    def _raise(self, deployment: str, host: str, tries: list[_LostTry]) -> None:
        if (new := [each for each in tries if not each.is_in_alert]) and (
            episode := self._lost.occurs(deployment, host=host)
        ):
            episode.value += len(new)
            dag_ids = {each.ids[1] for each in tries} - {""}
            episode.details = {"dags": dags_and_teams(self._tracker.dags, deployment, dag_ids)}
        for lost in new:
            lost.is_in_alert = True

    def _near(self, ids: SeriesIds, at: float) -> list[_LostTry]:
        tries = self._by_dag.get(ids[:2], ())
        return [each for each in tries if each.ids == ids and abs(each.at - at) <= TOGETHER_WITHIN]

    def _add(self, ids: SeriesIds, at: float) -> _LostTry:
        self._tries.append(lost := _LostTry(ids, at))
        self._by_dag.setdefault(ids[:2], []).append(lost)
        return lost


def lost_its_heartbeat(task: TaskTry) -> bool:
    """The error of a process that was killed on a live worker names the signal or the executor instead."""
    return task.killed and "heartbeat" in (task.error or "")
