"""Chains of daily DAGs, and how each of their days goes: heavy tails, weekly patterns, retries and queueing."""

# ruff: noqa: PLR2004 - the chances are the model, and read best in their places

import math
import random
from dataclasses import dataclass, field
from functools import cached_property

from airvane.model.dag import Listing
from airvane.model.dependencies import AssetCondition, DagDependencies, DagGraph, NamedDag, Reference, Task
from airvane.model.run import Run, TaskTry

DAY = 86400
FIRST_DAY = 20_000
SENSOR = "wait"
_RETRY_DELAY = 300.0
_POOLS = 5
_RUN_WAIT, _TASK_WAIT = 3.0, 10.0


@dataclass
class Pipeline:
    """A DAG. One with no upstream, or with a sensor, has a schedule."""

    dag_id: str
    kind: str
    upstream: list[Pipeline]
    at: float
    pool: int
    weekdays: list[float]
    tasks: dict[str, Task] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    deadline: float | None = None

    @property
    def last_task(self) -> str:
        return next(reversed(self.tasks))


@dataclass
class PlayedRun:
    due: float
    started: float
    ended: float = 0.0
    tries: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    """By task, the start and the end of each."""

    @cached_property
    def changes(self) -> list[float]:
        """In order, each moment at which the API would show something new."""
        moments = (moment for tries in self.tries.values() for each in tries for moment in each)
        return sorted([self.due, self.started, self.ended, *moments])


def pipelines(seed: int, count: int) -> list[Pipeline]:
    """Chains of two to four. The last of each has a deadline, with a third to twice its usual length to spare."""
    draw, found, heads = random.Random(seed), list[Pipeline](), list[Pipeline]()
    while len(found) < count:
        at = draw.randrange(4, 12) * 900
        weekdays = [1.0] * 7 if draw.random() < 0.6 else [1.0, 1.0, 0.6, 0.6, draw.uniform(1.2, 1.7), 1.0, 1.0]
        for place in range(draw.randint(2, 4)):
            kind = draw.choices(["asset", "sensor", "trigger"], [3, 1, 1])[0] if place else "time"
            upstream = found[-1:] if place else []
            if kind == "asset" and len(heads) > 1 and draw.random() < 0.3:
                upstream.append(draw.choice(heads[:-1]))
            found.append(each := Pipeline(f"dag_{len(found)}", kind, upstream, at, draw.randrange(_POOLS), weekdays))
            heads += [] if place else [each]
            _add_tasks(each, draw)
        usual = play(found[-1], 0, {}, seed, known_until=0).ended - FIRST_DAY * DAY
        found[-1].deadline = math.ceil((usual + (usual - at) * draw.uniform(0.33, 1)) / 300) * 300
    return found


def _add_tasks(pipeline: Pipeline, draw: random.Random) -> None:
    if pipeline.kind == "sensor":
        pipeline.tasks[SENSOR] = Task()
    for number in range(draw.randint(2, 7)):
        upstream = draw.choices(list(pipeline.tasks)[-2:]) if pipeline.tasks else []
        pipeline.tasks[f"task_{number}"] = Task(tuple(upstream), _RETRY_DELAY)
        pipeline.seconds[f"task_{number}"] = draw.lognormvariate(math.log(360), 0.8)
    inner = {each for task in pipeline.tasks.values() for each in task.upstream}
    pipeline.tasks["publish"] = Task(tuple(each for each in pipeline.tasks if each not in inner), _RETRY_DELAY)
    pipeline.seconds["publish"] = 30.0


def graph_of(found: list[Pipeline]) -> DagGraph:
    graph = DagGraph()
    for each in found:
        references = {}
        if each.kind == "sensor":
            references[SENSOR] = Reference("sensor", (NamedDag(each.upstream[0].dag_id),), "", 0)
        children = [NamedDag(other.dag_id) for other in found if other.kind == "trigger" and other.upstream[0] is each]
        if children:
            references[each.last_task] = Reference("trigger", tuple(children), "", 0)
        assets = tuple(other.dag_id for other in each.upstream)
        record = DagDependencies(
            "prod",
            each.dag_id,
            produces={each.dag_id: (each.last_task,)},
            condition=AssetCondition(needs_all=True, parts=assets) if each.kind == "asset" else None,
            references=references,
            tasks=each.tasks,
        )
        graph.put(each.dag_id, record)
    return graph


def play(
    pipeline: Pipeline, day: int, runs: dict[str, PlayedRun], seed: int, known_until: float = math.inf
) -> PlayedRun:
    """Adds that day's run to `runs`, with those that it waits for. After `known_until`, all takes its usual time."""
    if pipeline.dag_id in runs:
        return runs[pipeline.dag_id]
    midnight, draw = (FIRST_DAY + day) * DAY, random.Random(f"{seed} {pipeline.dag_id} {day}")
    before = [(play(each, day, runs, seed, known_until), each.last_task) for each in pipeline.upstream]
    due = midnight + pipeline.at
    if pipeline.kind == "asset":
        due = max(run.tries[task_id][-1][1] for run, task_id in before)
    elif pipeline.kind == "trigger":
        due = before[0][0].tries[before[0][1]][0][0] + 1

    def end(start: float, seconds: float, usual: float) -> float:
        return start + seconds if start + seconds <= known_until else max(start + usual, known_until)

    # On one day in twelve, each pool starts nothing for a while.
    pool = random.Random(f"{seed} pool {pipeline.pool} {day}")
    jam_from = midnight + pool.uniform(3600, 5 * 3600) if pool.random() < 1 / 12 else math.inf
    jam_until = jam_from + pool.lognormvariate(math.log(1800), 0.6)
    run = runs[pipeline.dag_id] = PlayedRun(due, due + _RUN_WAIT)
    weekday, volume = pipeline.weekdays[(FIRST_DAY + day) % 7], draw.lognormvariate(0, 0.1)
    for task_id, task in pipeline.tasks.items():
        ready = max([run.started, *(run.tries[each][-1][1] for each in task.upstream)])
        wait = draw.expovariate(1 / _TASK_WAIT) + (jam_until - ready if jam_from <= ready < jam_until else 0)
        start, tries = end(ready, wait, _TASK_WAIT), run.tries.setdefault(task_id, [])
        if task_id == SENSOR:
            tries.append((start, max(start, before[0][0].ended) + draw.uniform(1, 60)))
            continue
        usual = pipeline.seconds[task_id] * weekday
        seconds = usual * volume * draw.lognormvariate(0, 0.2)
        seconds *= min(2 * draw.paretovariate(1.5), 20) if draw.random() < 0.02 else 1
        for fails, share in [(draw.random() < chance, draw.random()) for chance in (0.02, 0.3)]:
            if not fails or start + seconds * share > known_until:
                break
            tries.append((start, start + seconds * share))
            start += seconds * share + _RETRY_DELAY + _TASK_WAIT
        tries.append((start, end(start, seconds, usual)))
    run.ended = run.tries[pipeline.last_task][-1][1] + 1
    return run


def listing_at(pipeline: Pipeline, played: PlayedRun, now: float) -> Listing:
    """As the API would show it at that moment, like the run and the tries below."""
    if pipeline.kind in {"time", "sensor"}:
        return Listing("time", next_due=played.due + DAY * (played.due <= now))
    return Listing("assets" if pipeline.kind == "asset" else "people")


def run_at(pipeline: Pipeline, played: PlayedRun, now: float) -> Run:
    run_type = {"asset": "asset_triggered", "trigger": "manual"}.get(pipeline.kind, "scheduled")
    run = Run(deployment="prod", dag_id=pipeline.dag_id, state="queued", as_of=now, run_type=run_type, due=played.due)
    run.run_id = f"{run_type}__{played.due}"
    if played.started <= now:
        run.state, run.started = "running", played.started
    if played.ended <= now:
        run.state, run.ended, run.duration = "success", played.ended, played.ended - played.started
        run.as_of = run.ended_in_airflow = played.ended
    return run


def tries_at(run: Run, played: PlayedRun, now: float) -> list[TaskTry]:
    return [
        TaskTry(
            deployment=run.deployment,
            dag_id=run.dag_id,
            run_id=run.run_id or "",
            task_id=task_id,
            try_number=number,
            state="running" if ended > now else "success" if number == len(tries) else "retrying",
            as_of=min(ended, now),
            started=started,
            ended=None if ended > now else ended,
        )
        for task_id, tries in played.tries.items()
        for number, (started, ended) in enumerate(tries, 1)
        if started <= now
    ]
