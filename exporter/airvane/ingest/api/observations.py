"""Rows of the API as runs and tries on the bridge's clock, and as events, whose times stay Airflow's own."""

from datetime import UTC, datetime

import msgspec

from airvane.ingest.api.deployment import PolledDeployment
from airvane.ingest.api.rows import RunRow, TaskRow
from airvane.model.dependencies import NamedDag, Reference
from airvane.model.event import Event
from airvane.model.observation import Observation
from airvane.model.root_cause import Cause
from airvane.model.run import ENDED_RUN, OPEN_TRY, Run, TaskTry

COMMITTED_WITHIN = 15.0
"""A busy scheduler commits a run's end with its whole loop, after the metrics and the plugin have told of it."""


def run_of(polled: PolledDeployment, row: RunRow) -> Run:
    links, end = polled.state.links, row.end_date if row.state in ENDED_RUN else None
    queued, started = polled.past(row.queued_at), polled.past(row.start_date)
    # A run may be given a logical date in the future, or be marked before it is due.
    due = min(filter(None, (row.due, row.start_date, end))) if end else row.due
    return Run(
        deployment=polled.name,
        dag_id=row.dag_id,
        run_id=row.dag_run_id,
        state=row.state,
        as_of=polled.clock.stamp() if end else max(started or queued or 0.0, polled.clock.wall - COMMITTED_WITHIN),
        run_type=row.run_type,
        logical_date=row.logical_date,
        data_interval_start=row.data_interval_start,
        data_interval_end=row.data_interval_end,
        url=links.run(*row.key, row.logical_date) if links else None,
        due=polled.ours(due) if due else None,
        run_after=polled.ours(row.run_after) if row.run_after else None,
        queued=queued,
        started=started,
        ended=polled.past(end),
        ended_in_airflow=end.timestamp() if end else None,
        duration=(end - row.start_date).total_seconds() if end and row.start_date else None,
    )


def try_of(polled: PolledDeployment, row: TaskRow, state: str) -> TaskTry:
    """It has no error, and no link to its log. Any DAG that the row names is noted on the way."""
    if reference := _reference(row):
        polled.account.dependencies.observe_reference(polled.name, row.dag_id, row.task_id, reference)
    end = None if state in OPEN_TRY else row.end_date
    start = None if row.has_times_of_the_try_before else row.start_date
    queued, shift = polled.past(row.queued_when), 0.0
    # A worker's clock may be off. Its try cannot end in the future, or before the scheduler queued it.
    if (last := end or start) and polled.ours(last) > polled.clock.wall:
        shift = polled.clock.stamp() - polled.ours(last)
    elif end and queued:
        shift = max(0.0, queued - polled.ours(end))
    task_try = TaskTry(
        deployment=polled.name,
        dag_id=row.dag_id,
        run_id=row.dag_run_id,
        task_id=row.task_id,
        map_index=row.map_index if row.map_index >= 0 else None,
        iteration=row.iteration,
        try_number=row.try_number,
        state=state,
        as_of=polled.clock.wall,
        started=polled.ours(start) + shift if start else None,
        ended=polled.ours(end) + shift if end else None,
        operator=row.operator_name or row.operator,
        pool=row.pool,
        pool_slots=row.pool_slots,
        queue=row.queue,
        host=row.hostname or None,
    )
    task_try.set_waits(polled.past(row.scheduled_when), queued)
    if state == "deferred":
        task_try.deferred = polled.past(row.trigger.created_date if row.trigger else None) or polled.clock.wall
    return task_try


def _reference(row: TaskRow) -> Reference | None:
    named, operator = row.rendered_fields, row.operator_name or row.operator or ""
    # A marker names a DAG that waits for this one. MWAA's operators name a DAG of another Airflow.
    if not (named and row.start_date) or "Marker" in operator or operator.startswith("Mwaa"):
        return None
    when = row.dag_run_id, row.start_date.timestamp()
    if isinstance(named.trigger_dag_id, str):
        return Reference("trigger", (NamedDag(named.trigger_dag_id),), *when)
    if isinstance(named.external_dag_id, str):
        listed = named.external_task_ids if isinstance(named.external_task_ids, list) else [named.external_task_id]
        task_ids: list[str | None] = [each for each in listed if isinstance(each, str)] or [None]
        return Reference("sensor", tuple(NamedDag(named.external_dag_id, each) for each in task_ids), *when)
    return None


def run_observation(polled: PolledDeployment, row: RunRow) -> Observation:
    """Only its event: the run itself is observed at each read, since a person may mark it back and forth."""
    ended = None if row.state == "running" else row.end_date
    event = msgspec.structs.replace(
        _of_dag(polled, row.dag_id, row.dag_run_id, row.logical_date, ended or row.start_date),
        state=row.state,
        run_type=row.run_type,
        data_interval_start=row.data_interval_start,
        data_interval_end=row.data_interval_end,
        queued_at=row.queued_at,
        started_at=row.start_date,
        ended_at=ended,
        duration=(ended - row.start_date).total_seconds() if ended and row.start_date else None,
    )
    return Observation(event, polled.past(event.at) or polled.clock.wall)


def try_observation(polled: PolledDeployment, row: TaskRow, state: str, cause: Cause) -> Observation:
    ended = None if state == "running" else row.end_date
    logical_date, links = row.logical_date or row.execution_date, polled.state.links
    ids = row.dag_id, row.dag_run_id, row.task_id, row.map_index, row.try_number
    task_try = try_of(polled, row, state)
    task_try.error, task_try.killed = cause.error or None, cause.killed
    task_try.log_url = links.log(*ids, logical_date=logical_date, region=row.region) if links else None
    event = msgspec.structs.replace(
        _of_dag(polled, row.dag_id, row.dag_run_id, logical_date, ended or row.start_date),
        kind="task",
        state=state,
        task_id=row.task_id,
        map_index=task_try.map_index,
        iteration=row.iteration,
        try_number=row.try_number,
        operator=task_try.operator,
        pool=row.pool,
        queue=row.queue,
        queued_at=row.queued_when,
        started_at=row.start_date,
        ended_at=ended,
        duration=row.duration if ended else None,
        error=task_try.error,
        killed=cause.killed,
        log_url=task_try.log_url,
    )
    at = task_try.ended or task_try.started or polled.clock.wall
    return Observation(event, at, task_try=task_try, excerpt=cause.excerpt)


def _of_dag(
    polled: PolledDeployment, dag_id: str, run_id: str, logical_date: datetime | None, at: datetime | None
) -> Event:
    listing, links = polled.dag(dag_id).listing, polled.state.links
    return Event(
        kind="run",
        at=at or datetime.fromtimestamp(polled.their_now, UTC),
        source="api",
        deployment=polled.name,
        dag_id=dag_id,
        owner=listing.owner if listing else None,
        tags=listing.tags if listing else (),
        file=listing.file if listing else None,
        schedule=listing.schedule if listing else None,
        run_id=run_id,
        logical_date=logical_date,
        base_url=polled.state.link,
        run_url=links.run(dag_id, run_id, logical_date) if links else None,
    )
