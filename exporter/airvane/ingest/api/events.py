"""Rows of the API as events. Their times stay Airflow's own, as the plugin's do."""

from datetime import UTC, datetime

import msgspec

from airvane.ingest.api.deployment import Site
from airvane.ingest.api.logs import Cause
from airvane.ingest.api.rows import RunRow, TaskRow
from airvane.model.event import Event


def run_event(site: Site, run: RunRow) -> Event:
    ended = None if run.state == "running" else run.end_date
    return msgspec.structs.replace(
        _of_dag(site, run.dag_id, run.dag_run_id, run.logical_date, ended or run.start_date),
        state=run.state,
        run_type=run.run_type,
        data_interval_start=run.data_interval_start,
        data_interval_end=run.data_interval_end,
        queued_at=run.queued_at,
        started_at=run.start_date,
        ended_at=ended,
        duration=(ended - run.start_date).total_seconds() if ended and run.start_date else None,
    )


def task_event(site: Site, task: TaskRow, state: str, cause: Cause) -> Event:
    ended = None if state == "running" else task.end_date
    logical_date, links = task.logical_date or task.execution_date, site.links
    ids = task.dag_id, task.dag_run_id, task.task_id, task.map_index, task.try_number
    return msgspec.structs.replace(
        _of_dag(site, task.dag_id, task.dag_run_id, logical_date, ended or task.start_date),
        kind="task",
        state=state,
        task_id=task.task_id,
        map_index=task.map_index if task.map_index >= 0 else None,
        iteration=task.iteration,
        try_number=task.try_number,
        operator=task.operator_name or task.operator,
        pool=task.pool,
        queue=task.queue,
        queued_at=task.queued_when,
        started_at=task.start_date,
        ended_at=ended,
        duration=task.duration if ended else None,
        error=cause.error or None,
        killed=cause.killed,
        log_url=links.log(*ids, logical_date=logical_date, region=task.region) if links else None,
    )


def _of_dag(site: Site, dag_id: str, run_id: str, logical_date: datetime | None, at: datetime | None) -> Event:
    listing, links = site.dag(dag_id).listing, site.links
    return Event(
        kind="run",
        at=at or datetime.fromtimestamp(site.their_now, UTC),
        source="api",
        deployment=site.name,
        dag_id=dag_id,
        owner=listing.owner if listing else None,
        tags=listing.tags if listing else (),
        file=listing.file if listing else None,
        schedule=listing.schedule if listing else None,
        run_id=run_id,
        logical_date=logical_date,
        base_url=site.settings.link,
        run_url=links.run(dag_id, run_id, logical_date) if links else None,
    )
