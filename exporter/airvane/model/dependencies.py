"""Which DAG waits for which: through assets, sensors and triggers."""

import graphlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

import msgspec

Kind = Literal["asset", "sensor", "trigger"]


class AssetCondition(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The assets that start a DAG. Each is named by its URI, its name, or `alias_key`."""

    needs_all: bool
    parts: tuple[AssetCondition | str, ...]

    def assets(self) -> Iterator[str]:
        for part in self.parts:
            yield from [part] if isinstance(part, str) else part.assets()

    def holds(self, is_updated: Callable[[str], bool]) -> bool:
        found = (is_updated(part) if isinstance(part, str) else part.holds(is_updated) for part in self.parts)
        return all(found) if self.needs_all else any(found)


def alias_key(name: str) -> str:
    return f"alias {name}"


class NamedDag(msgspec.Struct, frozen=True, array_like=True, gc=False):
    dag_id: str
    task_id: str | None = None
    """The task that a sensor waits for, if not the whole run."""


class Reference(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What a sensor or a trigger named when it last ran. A mapped one may name many."""

    kind: Kind
    targets: tuple[NamedDag, ...]
    run_id: str
    started: float


class Task(msgspec.Struct, frozen=True, array_like=True, gc=False):
    upstream: tuple[str, ...] = ()
    retry_delay: float = 0.0


class DagDependencies(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What one DAG's own file says. Its dicts are replaced, and never changed in place."""

    deployment: str
    dag_id: str
    produces: dict[str, tuple[str, ...]] = {}
    """By asset, the tasks that update it."""
    consumes: tuple[str, ...] = ()
    """By the list of assets, which knows no AND or OR."""
    condition: AssetCondition | None = None
    condition_read: float = 0.0
    references: dict[str, Reference] = {}
    """By task."""
    tasks: dict[str, Task] = {}
    """Read only where they are needed."""
    tasks_read: float = 0.0

    def lacks(self, task_id: str) -> bool:
        """False until its tasks have been read."""
        return bool(self.tasks) and task_id not in self.tasks

    @property
    def awaited(self) -> AssetCondition:
        return self.condition or AssetCondition(needs_all=True, parts=self.consumes)


class Edge(NamedTuple):
    kind: Kind
    upstream: str
    upstream_task: str | None
    """None if the whole run is awaited."""
    downstream: str
    via: str
    """The asset, or the task that is the sensor or the trigger."""


class TaskOrder(NamedTuple):
    tasks: tuple[tuple[str, Task], ...]
    """Each comes after those that it waits for."""
    last: tuple[str, ...]
    """Those that no task waits for."""


class DagGraph:
    """The DAGs of one deployment. It may have cycles, and may name DAGs that do not exist."""

    def __init__(self) -> None:
        self.dags: dict[str, DagDependencies] = {}
        self._named_by: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._orders: dict[str, TaskOrder] = {}

    def put(self, dag_id: str, record: DagDependencies | None) -> None:
        self._orders.pop(dag_id, None)
        for name in set(_names(self.dags.pop(dag_id, None))):
            del self._named_by[name][dag_id]
            if not self._named_by[name]:
                del self._named_by[name]
        if record:
            self.dags[dag_id] = record
            for name in _names(record):
                self._named_by[name][dag_id] = None

    def task_order(self, dag_id: str) -> TaskOrder:
        """Until its tasks are read, it has only its sensors and triggers."""
        if (record := self.dags.get(dag_id)) is None:
            return TaskOrder((), ())
        if dag_id not in self._orders:
            tasks = record.tasks or dict.fromkeys(record.references, Task())
            order = graphlib.TopologicalSorter({name: task.upstream for name, task in tasks.items()}).static_order()
            inner = {each for task in tasks.values() for each in task.upstream}
            last = tuple(name for name in tasks if name not in inner)
            self._orders[dag_id] = TaskOrder(tuple((name, tasks[name]) for name in order), last)
        return self._orders[dag_id]

    def producers(self, asset: str, consumer: str) -> Iterator[Edge]:
        for dag_id in self._naming("produces", asset):
            if dag_id != consumer and (record := self.dags.get(dag_id)):
                yield from (Edge("asset", dag_id, task, consumer, asset) for task in record.produces.get(asset, ()))

    def upstream(self, dag_id: str) -> Iterator[Edge]:
        if record := self.dags.get(dag_id):
            for asset in dict.fromkeys(record.awaited.assets()):
                yield from self.producers(asset, dag_id)
            yield from self._references(dag_id, "sensor")
        yield from self.triggers(dag_id)

    def triggers(self, dag_id: str) -> Iterator[Edge]:
        """Those that start it."""
        for parent in self._naming("trigger", dag_id):
            yield from (edge for edge in self._references(parent, "trigger") if edge.downstream == dag_id)

    def downstream(self, dag_id: str) -> Iterator[Edge]:
        if record := self.dags.get(dag_id):
            for asset, tasks in record.produces.items():
                for consumer in self._naming("consumes", asset):
                    if consumer != dag_id:
                        yield from (Edge("asset", dag_id, task, consumer, asset) for task in tasks)
            yield from self._references(dag_id, "trigger")
        for waiter in self._naming("sensor", dag_id):
            yield from (edge for edge in self._references(waiter, "sensor") if edge.upstream == dag_id)

    def waiting(self) -> set[str]:
        """The DAGs that may have an upstream DAG."""
        return {*self.dags, *(name for how, name in self._named_by if how == "trigger")}

    def feeds(self, dag_id: str) -> bool:
        """A quick look at whether any DAG may wait for it."""
        record = self.dags.get(dag_id)
        return bool(record and (record.produces or record.references)) or ("sensor", dag_id) in self._named_by

    def with_ancestors(self, dag_ids: Iterable[str]) -> Iterator[str]:
        seen = set(dag_ids)
        waiting = list(seen)
        while waiting:
            yield (dag_id := waiting.pop())
            new = {edge.upstream for edge in self.upstream(dag_id)} - seen
            seen |= new
            waiting += new

    def _naming(self, how: str, name: str) -> list[str]:
        """A copy, since a reader may give way to the poller midway."""
        return list(self._named_by.get((how, name), ()))

    def _references(self, dag_id: str, kind: Kind) -> Iterator[Edge]:
        for task_id, reference in self.dags[dag_id].references.items() if dag_id in self.dags else ():
            for target in reference.targets:
                if reference.kind != kind or target.dag_id == dag_id:
                    continue
                if kind == "sensor":
                    yield Edge(kind, target.dag_id, target.task_id, dag_id, task_id)
                else:
                    yield Edge(kind, dag_id, task_id, target.dag_id, task_id)


def _names(record: DagDependencies | None) -> Iterator[tuple[str, str]]:
    if record:
        yield from (("produces", asset) for asset in record.produces)
        yield from (("consumes", asset) for asset in record.awaited.assets())
        yield from ((each.kind, target.dag_id) for each in record.references.values() for target in each.targets)
