"""Turns an event of the plugin's into an observation, on the bridge's clock."""

from datetime import datetime

import msgspec

from airvane.base.clock import Clock
from airvane.ingest.task_log import cause_in_log
from airvane.model.error_text import error_line
from airvane.model.event import Event
from airvane.model.links import AirflowLinks
from airvane.model.observation import Observation
from airvane.model.root_cause import Cause
from airvane.model.run import ENDED_RUN, Run, TaskTry


def observation_of(event: Event, clock: Clock, ahead: float, links: AirflowLinks | None) -> Observation:
    """`ahead` is how far the sender's clock is known to be ahead. An event from the future shows more."""
    if links and event.dag_id and event.run_id:
        event = _with_links(event, links, event.dag_id, event.run_id)
    theirs = event.at.timestamp()
    at = theirs - ahead if theirs - ahead <= clock.wall else clock.stamp()

    def ours(moment: datetime | None) -> float | None:
        return min(moment.timestamp() + at - theirs, at) if moment else None

    dag_id, run_id, state = event.dag_id or "", event.run_id or "", event.state or ""
    if event.kind == "run":
        has_ended, periodic = state in ENDED_RUN, event.run_type in {"scheduled", "backfill"}
        # Airflow works out these dates, and reads no clock for them.
        planned = (event.data_interval_end or event.logical_date) if periodic else None
        run = Run(
            deployment=event.deployment,
            dag_id=dag_id,
            run_id=run_id,
            state=state,
            as_of=at,
            run_type=event.run_type,
            logical_date=event.logical_date,
            data_interval_start=event.data_interval_start,
            data_interval_end=event.data_interval_end,
            url=event.run_url,
            due=min(planned.timestamp() - ahead, at) if planned else ours(event.queued_at),
            queued=ours(event.queued_at),
            started=ours(event.started_at),
            ended=(ours(event.ended_at) or at) if has_ended else None,
            ended_in_airflow=(event.ended_at or event.at).timestamp() if has_ended else None,
            duration=event.duration,
            error=event.error and error_line(event.error),
        )
        return Observation(event, at, run=run)
    if event.kind != "task":
        return Observation(event, at)
    cause = cause_in_log(event.log or "", event.error) if event.log or event.error else Cause()
    task_try = TaskTry(
        deployment=event.deployment,
        dag_id=dag_id,
        run_id=run_id,
        task_id=event.task_id or "",
        map_index=event.map_index,
        iteration=event.iteration,
        try_number=event.try_number or 0,
        state=state,
        as_of=at,
        started=ours(event.started_at),
        ended=None if state == "running" else ours(event.ended_at) or at,
        operator=event.operator,
        pool=event.pool,
        queue=event.queue,
        host=event.host,
        error=cause.error or None,
        error_from_plugin=bool(cause.error),
        killed=event.killed,
        log_url=event.log_url,
    )
    # The scheduler's clock timed this, and not the worker's.
    task_try.set_waits(None, min(event.queued_at.timestamp(), at) if event.queued_at else None)
    return Observation(event, at, task_try=task_try, excerpt=cause.excerpt)


def _with_links(event: Event, links: AirflowLinks, dag_id: str, run_id: str) -> Event:
    """Airflow's own idea of its address is often localhost."""
    ids = dag_id, run_id, event.task_id or "", event.map_index, event.try_number
    log_url = links.log(*ids, logical_date=event.logical_date) if event.task_id else None
    log_url = event.log_url if event.iteration else log_url  # Only Airflow's own tells iterations apart.
    return msgspec.structs.replace(event, run_url=links.run(dag_id, run_id, event.logical_date), log_url=log_url)
