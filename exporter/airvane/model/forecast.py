"""When a DAG will next succeed, along its own tasks and those of the DAGs that it waits for, and what blocks it.

It is a function of the graph, of what is known of each DAG, and of the time. It yields between short steps.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from airvane.model.dag import Dag
from airvane.model.dependencies import AssetCondition, DagDependencies, DagGraph, Edge
from airvane.model.outlook import Delay, Outlook, Root, all_of, any_of, happened, unknown
from airvane.model.recent_runs import RunEnd
from airvane.model.run import Run
from airvane.model.run_forecast import POKE, RunForecast, RunOutlook, Steps
from airvane.model.timings import Progress, Usual

_LONGEST_CHAIN = 40
# A run is due when its last asset was updated, give or take the commit.
_SAME_MOMENT = 10.0
# Airflow creates a run, and the API shows it, within this time.
_CREATED_WITHIN = 120.0
_BY_ASSETS = ("asset_triggered__", "dataset_triggered__")


class DagState(NamedTuple):
    dag: Dag
    ended_runs: Sequence[RunEnd]
    """Oldest first. Backfills are left out, here and among the open runs."""
    open_runs: Sequence[Run]
    progress: Mapping[str, Progress]
    """By run id, for those that are open or ended last."""
    usual: Usual | None
    hangs: Callable[[Run], bool] = lambda _run: False


class Forecast:
    """Each run is worked out once, however many wait for it."""

    def __init__(self, graph: DagGraph, state_of: Callable[[str], DagState | None], now: float) -> None:
        self._graph = graph
        self._state_of = state_of
        self._now = now
        self._states: dict[str, DagState | None] = {}
        self._runs: dict[tuple[str, str | None], RunOutlook] = {}
        self._creations: dict[str, float] = {}
        self._depth = 0

    def landing(self, dag_id: str, task_id: str | None, runs_from: float) -> Steps[Outlook]:
        """Of the first run that is due from then on and has not succeeded yet."""
        if (state := self._state(dag_id)) is None:
            return unknown(dag_id, "unread")
        failure = state.dag.summary.failure
        failed = failure.latest if failure and _due(failure.latest) >= runs_from else None
        runs = [run for run in state.open_runs if (run.due or self._now) >= runs_from]
        outlook = yield from self._first_success(state, task_id, runs, failed)
        return replace(outlook, waits_for=None) if outlook.waits_for == dag_id else outlook

    def awaited_in(self, dag_id: str, sensor: str, run_id: str | None) -> Steps[Outlook | None]:
        """What that sensor waits for, or waited for, in that run."""
        state = self._state(dag_id)
        run = next((run for run in _runs_of(state) if run.run_id == run_id), None) if state else None
        return (yield from self._awaited(dag_id, sensor, _due(run) if run else self._now))

    def forget(self) -> Steps[None]:
        """To free hundreds of runs at once would take milliseconds."""
        for known in (self._runs, self._states):
            while known:
                known.popitem()
                yield

    def _awaited(self, dag_id: str, sensor: str, due: float) -> Steps[Outlook | None]:
        state, found = self._state(dag_id), []
        for edge in self._graph.upstream(dag_id) if state else ():
            if state and edge.kind == "sensor" and edge.via == sensor:
                found.append(_upstream((yield from self._matching_run(state, edge, due)), edge))  # noqa: PERF401
        return all_of(found) if found else None

    def _state(self, dag_id: str) -> DagState | None:
        if dag_id not in self._states:
            self._states[dag_id] = self._state_of(dag_id)
        return self._states[dag_id]

    def _first_success(
        self, state: DagState, task_id: str | None, runs: Sequence[Run], failed: RunEnd | None
    ) -> Steps[Outlook]:
        if not runs:
            return _part((yield from self._run(state, failed)), task_id)
        run = min(runs, key=lambda run: run.due or self._now)
        outlook = _part((yield from self._run(state, run)), task_id)
        own = state.progress.get(run.run_id or "", {}).get(task_id or "")
        failure, root = state.dag.summary.failure, Root(state.dag.dag_id, "failed")
        if own and own.state == "failed":  # The rest of the run goes on without it.
            as_failed = RunEnd(own.since or self._now, failed=True, run_id=run.run_id, due=run.due)
            return _part((yield from self._run(state, as_failed)), task_id)
        if failed and failure and failure.count > 1 and not outlook.has_happened:
            return replace(outlook, root=outlook.root or root, expected=min(outlook.expected, failure.since))
        return outlook

    def _run(self, state: DagState, run: Run | RunEnd | None) -> Steps[RunOutlook]:
        """An open one, or a failed one as if it were cleared now, or else the next."""
        dag_id = state.dag.dag_id
        key = dag_id, f"{type(run).__name__} {run.run_id}" if run else None
        if key not in self._runs:
            self._runs[key] = RunOutlook(unknown(dag_id, "cycle"), {}, {})
            if self._depth < _LONGEST_CHAIN:
                self._depth += 1
                self._runs[key] = yield from self._play(state, run)
                self._depth -= 1
        return self._runs[key]

    def _play(self, state: DagState, run: Run | RunEnd | None) -> Steps[RunOutlook]:
        dag, now = state.dag, self._now
        record = self._graph.dags.get(dag.dag_id) or DagDependencies(dag.deployment, dag.dag_id)
        forecast = RunForecast(record, self._graph.task_order(dag.dag_id), state.usual if record.tasks else None, now)
        progress = state.progress.get(run.run_id or "", {}) if run else {}
        root = None if dag.active else Root(dag.dag_id, "gone" if dag.removed else "paused")
        stopped = dag.paused_at or 0.0
        if run is None:
            created = yield from self._creation(state, record)
            self._creations[dag.dag_id] = created.expected
            start, due = forecast.start(created), now if math.isinf(created.expected) else created.expected
        elif isinstance(run, RunEnd):
            failure = dag.summary.failure
            stopped, due = min(run.ended, failure.since if failure else now), _due(run)
            start = happened(stopped)
            progress = {name: own for name, own in progress.items() if own.state in {"success", "skipped"}}
            root = root if dag.removed else Root(dag.dag_id, "failed")
        elif run.state == "queued" or run.started is None:
            due = run.due or run.queued or now
            start = forecast.start(happened(due) if due <= now else Outlook(happened(due).times, due))
        else:
            due = run.due or run.started
            by_schedule = run.run_type == "scheduled"
            late = state.usual.lateness(due, run.started, by_schedule=by_schedule) if state.usual else 0.0
            start = happened(run.started).delayed(Delay(late, dag.dag_id, "started late"))
            root = root or (Root(dag.dag_id, "hangs") if state.hangs(run) else None)
        awaited = {}
        for task_id, reference in record.references.items():
            is_over = task_id in progress and progress[task_id].state in {"success", "skipped"}
            if (
                reference.kind == "sensor"
                and not is_over
                and (found := (yield from self._awaited(dag.dag_id, task_id, due)))
            ):
                awaited[task_id] = found
        # Nothing moves in a run that has failed, or in an inactive DAG, until someone acts.
        held = isinstance(run, RunEnd) or (run is not None and not dag.active)
        played = yield from forecast.play(start, due, progress, awaited, held_since=stopped if held else None)
        return _with_root(played, root) if root else played

    def _creation(self, state: DagState, record: DagDependencies) -> Steps[Outlook]:
        dag, now, ways = state.dag, self._now, []
        listing = dag.listing
        if listing and listing.driven_by == "time" and (due := self._next_due(state)):
            ways.append(Outlook(happened(max(due, now)).times, due))
            if dag.active and due < now - _CREATED_WITHIN:
                ways[0] = ways[0].delayed(Delay(now - due, dag.dag_id, "not started"))
        if record.awaited.parts:
            ways.append((yield from self._assets_arrive(state, record.awaited)))
        since = max(map(_due, _runs_of(state)), default=0.0)
        for edge in self._graph.triggers(dag.dag_id):
            if parent := self._state(edge.upstream):
                ways.append(_upstream((yield from self._next_trigger(parent, edge.via, since)), edge))  # noqa: PERF401
        created = any_of(ways) if ways else unknown(dag.dag_id, "unscheduled")
        if listing and listing.driven_by == "assets" and listing.next_due and listing.next_due > now:
            created = all_of([created, Outlook(happened(listing.next_due).times, listing.next_due)])
        if created.has_happened:  # However long ago: an inactive DAG starts once it is mended.
            created = replace(created, times=happened(now).times, has_happened=False)
        if listing and listing.max_active_runs and len(state.open_runs) >= listing.max_active_runs:
            oldest = min(state.open_runs, key=_due)
            created = all_of([created, (yield from self._run(state, oldest)).end])
        return created

    def _next_due(self, state: DagState) -> float | None:
        dag, due = state.dag, state.dag.listing.next_due if state.dag.listing else None
        last = max((_due(run) for run in _runs_of(state) if (run.run_id or "").startswith("scheduled__")), default=None)
        if not (due and last and (gap := dag.summary.usual_gap)):
            return due
        if due <= last + _SAME_MOMENT:  # The list of DAGs is older than that run.
            return last + gap
        # Without catch-up, each parse moves a paused DAG's due time on to the latest tick.
        return min(due, max(dag.paused_at, last + gap)) if dag.paused_at and due <= self._now else due

    def _assets_arrive(self, state: DagState, condition: AssetCondition) -> Steps[Outlook]:
        dag = state.dag
        dues = [_due(run) + _SAME_MOMENT for run in _runs_of(state) if (run.run_id or "").startswith(_BY_ASSETS)]
        used_until = max([dag.resumed_at, *dues])
        outlook = yield from self._condition(condition, dag.dag_id, used_until)
        if (
            outlook.has_happened
            and outlook.expected < self._now - _CREATED_WITHIN
            and dag.active
            and not state.open_runs
        ):
            # They started no run, so an earlier one took them.
            outlook = yield from self._condition(condition, dag.dag_id, self._now - _CREATED_WITHIN)
        return outlook

    def _condition(self, condition: AssetCondition | str, consumer: str, after: float) -> Steps[Outlook]:
        found = []
        if isinstance(condition, AssetCondition):
            for part in condition.parts:
                found.append((yield from self._condition(part, consumer, after)))  # noqa: PERF401
            return (all_of if condition.needs_all else any_of)(found) if found else unknown(consumer, "unscheduled")
        for edge in self._graph.producers(condition, consumer):
            yield
            if producer := self._state(edge.upstream):
                found.append(_upstream((yield from self._next_update(producer, edge.upstream_task or "", after)), edge))
        return any_of(found) if found else unknown(condition, "no producer")

    def _next_update(self, state: DagState, task_id: str, after: float) -> Steps[Outlook]:
        """The first success of that task after that moment."""
        seen = {run_id: progress[task_id] for run_id, progress in state.progress.items() if task_id in progress}
        over = {run_id for run_id, own in seen.items() if own.state in {"success", "skipped"}}
        updates = [own.since or 0.0 for own in seen.values() if own.state == "success"]
        # Where its tries are not known, only a run that began afterwards is sure to count.
        unseen = [end for end in state.ended_runs if not end.failed and end.run_id not in over]
        updates += [end.ended for end in unseen if end.ended - (end.duration or 0.0) > after]
        if max(updates, default=0.0) > after:
            return happened(max(updates))
        return (yield from self._first_success(state, task_id, *_undelivered(state, over, after)))

    def _next_trigger(self, parent: DagState, task_id: str, after: float) -> Steps[Outlook]:
        """The child's run is created as that task starts, since the task may go on to wait for it."""
        # Airflow gives a start even to a task whose upstream failed. So a failed one counts only if a run followed.
        begun = {
            run_id: own.started
            for run_id, each in parent.progress.items()
            if (own := each.get(task_id)) and not (own.state == "failed" and (own.started or 0.0) > after)
        }
        latest = max(filter(None, begun.values()), default=0.0)
        if latest > max(after, self._now - _CREATED_WITHIN):
            return happened(latest)
        runs, failed = _undelivered(parent, {run_id for run_id, started in begun.items() if started}, after)
        played = yield from self._run(parent, min(runs, key=_due) if runs else failed)
        return played.task_starts.get(task_id, played.end)

    def _matching_run(self, waiter: DagState, edge: Edge, due: float) -> Steps[Outlook]:
        """The API does not give a sensor's `execution_delta`, so the latest run shows how far apart the two are due."""
        if (state := self._state(edge.upstream)) is None:
            return unknown(edge.upstream, "unread")
        wanted, task_id = due - _offset(waiter.usual, state.usual, edge), edge.upstream_task
        run = min(_runs_of(state), key=lambda run: abs(_due(run) - wanted), default=None)
        if run is None or wanted - _due(run) > POKE:
            coming = yield from self._run(state, None)
            created = self._creations.get(edge.upstream, math.inf)
            if math.isinf(created) and not state.dag.active:
                return replace(_part(coming, task_id), expected=wanted)
            if run is None or abs(created - wanted) < wanted - _due(run):
                return _part(coming, task_id)
        own = state.progress.get(run.run_id or "", {}).get(task_id or "")
        if own and own.state == "success":
            return happened(own.since or self._now)
        if isinstance(run, Run):
            return (yield from self._first_success(state, task_id, [run], None))
        return _part((yield from self._run(state, run)), task_id) if run.failed else happened(run.ended)


def _runs_of(state: DagState) -> list[Run | RunEnd]:
    """Latest first."""
    return [*state.open_runs, *reversed(state.ended_runs)]


def _due(run: Run | RunEnd) -> float:
    if isinstance(run, Run):
        return run.due or run.queued or run.as_of
    return run.due or run.ended - (run.duration or 0.0)


def _undelivered(state: DagState, delivered: set[str], after: float) -> tuple[list[Run], RunEnd | None]:
    """The open runs that have yet to deliver, and the failed one that should have."""
    failure = state.dag.summary.failure
    failed = failure.latest if failure and failure.latest.ended > after else None
    runs = [run for run in state.open_runs if run.run_id not in delivered]
    return runs, None if failed and failed.run_id in delivered else failed


def _offset(waiter: Usual | None, upstream: Usual | None, edge: Edge) -> float:
    if not (waiter and upstream and (satisfied := waiter.task_ends.get(edge.via))):
        return 0.0
    # An awaited task ends about as long before its run as it last did.
    sooner = upstream.ends[0] - (upstream.task_ends.get(edge.upstream_task or "") or upstream.ends[0])
    runs = zip(upstream.dues, upstream.starts, upstream.ends, strict=True)
    dues = [due for due, start, end in runs if max(start, end - sooner) <= satisfied + POKE]
    return waiter.dues[0] - max(dues) if dues else 0.0


def _part(run: RunOutlook, task_id: str | None) -> Outlook:
    return run.task_ends.get(task_id or "", run.end)


def _upstream(outlook: Outlook, edge: Edge) -> Outlook:
    return outlook if outlook.has_happened else replace(outlook, waits_for=outlook.waits_for or edge.upstream)


def _with_root(run: RunOutlook, root: Root) -> RunOutlook:
    """One that is further upstream stands."""

    def rooted(outlook: Outlook) -> Outlook:
        return outlook if outlook.has_happened or outlook.root else replace(outlook, root=root)

    ends, starts = ({name: rooted(each) for name, each in part.items()} for part in (run.task_ends, run.task_starts))
    return RunOutlook(rooted(run.end), ends, starts)
