"""The bridge's JSON API: /api/v1/runs."""

import math
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial

import msgspec
from aiohttp import web

from airvane.base.clock import Clock
from airvane.export.owners import owned_dags
from airvane.export.parameters import (
    OF_EVERY_LIST,
    Parameter,
    date_of,
    json_error,
    one_of,
    parameters_of,
    some_text,
    valid,
)
from airvane.model.critical_path import critical_path
from airvane.model.links import AirflowLinks
from airvane.model.phases import phases
from airvane.model.run import ENDED_RUN, Run, TaskTry
from airvane.storage.history import History
from airvane.storage.history.reading import Place, RunFilter, find_run, list_runs
from airvane.tracking.tracker import Tracker

_STATES = ("queued", "running", *ENDED_RUN)
_LARGEST_NUMBER = 2**63
_LISTED_WITHIN = 60.0


class RunsApi:
    """Answers are made in the history's thread, so that a long one does not hold up the event loop."""

    def __init__(self, history: History, clock: Clock, tracker: Tracker) -> None:
        self._history = history
        self._clock = clock
        self._tracker = tracker

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/v1/runs", self._list),
            web.get("/api/v1/runs/{deployment:[^/]+}/{dag_id:[^/]+}/{run_id:.+}", self._one),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        values, links = parameters_of(request, _PARAMETERS), self._links()
        with readable_history():
            if team := values.pop("team", None):
                values["dags"] = list(await owned_dags(self._history, self._tracker.dags, None, team))
            selection = RunFilter(after=values.pop("cursor", None), **values)
            selection = selection._replace(since=max(selection.since, self._history.kept_from))
            runs, after = await self._history.read(partial(list_runs, selection=selection))
        runs = [run for run in runs if not self._is_deleted(run)]
        of_dags = {ids: self._of_dag(*ids) for ids in {(run.deployment, run.dag_id) for run in runs}}

        def answer(_: sqlite3.Connection) -> bytes:
            documents = [_run(run, links.get(run.deployment)) | of_dags[run.deployment, run.dag_id] for run in runs]
            return msgspec.json.encode({"runs": documents, "next_cursor": after and f"{after[0]!r}_{after[1]}"})

        return await self._respond(answer)

    async def _one(self, request: web.Request) -> web.Response:
        deployment, dag_id, run_id = (request.match_info[name] for name in ("deployment", "dag_id", "run_id"))
        links, now, of_dag = self._links().get(deployment), self._clock.wall, self._of_dag(deployment, dag_id)
        upstream = self._tracker.dependencies.tasks(deployment, dag_id)

        def answer(connection: sqlite3.Connection) -> bytes:
            found = find_run(connection, deployment, dag_id, run_id)
            if found is None:
                raise json_error(
                    web.HTTPNotFound, f"The history has no run {run_id!r} of {dag_id!r} in {deployment!r}."
                )
            path = set(map(id, critical_path(found.tries, upstream)))
            # A try that was left open cannot outlast its run.
            tries = [
                _try(each, found.run, links, found.run.ended or now) | {"on_critical_path": id(each) in path}
                for each in found.tries
            ]
            return msgspec.json.encode(_run(found.run, links) | of_dag | {"tries": tries})

        return await self._respond(answer)

    def _is_deleted(self, run: Run) -> bool:
        """Nothing reports the end of a run that is deleted in Airflow, alone or with its DAG, while it is open."""
        api, dag = self._tracker.api(run.deployment), self._tracker.dags.get(run.deployment, run.dag_id)
        if run.ended or not (api and api.open_runs and dag and (dag.listing or dag.removed)):
            return False
        listed = api.open_runs.by_dag.get(run.dag_id, ())
        return api.open_runs.read_at > run.as_of + _LISTED_WITHIN and all(each.run_id != run.run_id for each in listed)

    def _of_dag(self, deployment: str, dag_id: str) -> dict[str, object]:
        dags = self._tracker.dags
        usual = dag.summary.usual_duration if (dag := dags.get(deployment, dag_id)) else None
        return {"team": dags.profile(deployment, dag_id).team, "usual_seconds": _seconds(usual)}

    def _links(self) -> dict[str, AirflowLinks | None]:
        return {name: api.links for name, api in self._tracker.apis.items()}

    async def _respond(self, answer: Callable[[sqlite3.Connection], bytes]) -> web.Response:
        with readable_history():
            return web.Response(body=await self._history.read(answer), content_type="application/json")


@contextmanager
def readable_history() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise json_error(web.HTTPServiceUnavailable, f"The history cannot be read: {error}.") from None


def _run(run: Run, links: AirflowLinks | None) -> dict[str, object]:
    started = run.started
    if started is None and run.ended and run.duration is not None:
        started = run.ended - run.duration
    return {
        "deployment": run.deployment,
        "dag_id": run.dag_id,
        "run_id": run.run_id,
        "state": run.state,
        "run_type": run.run_type,
        "logical_date": run.logical_date,
        "data_interval_start": run.data_interval_start,
        "data_interval_end": run.data_interval_end,
        "due_at": date_of(run.due),
        "queued_at": date_of(run.queued),
        "started_at": date_of(started),
        "ended_at": date_of(run.ended),
        "duration_seconds": _seconds(run.duration),
        "error": run.error,
        "url": links.run(run.dag_id, run.run_id, run.logical_date) if links and run.run_id else None,
    }


def _try(task_try: TaskTry, run: Run, links: AirflowLinks | None, now: float) -> dict[str, object]:
    ids = run.dag_id, task_try.run_id, task_try.task_id, task_try.map_index, task_try.try_number
    moments = ("scheduled", "queued", "started", "deferred", "resumed", "ended")
    return {
        **{name: getattr(task_try, name) for name in ("task_id", "map_index", "iteration", "try_number", "state")},
        **{f"{name}_at": date_of(getattr(task_try, name)) for name in moments},
        **{f"{name}_seconds": _seconds(seconds) for name, seconds in phases(task_try, now)._asdict().items()},
        **{name: getattr(task_try, name) for name in ("operator", "pool", "queue", "host", "error")},
        "log_url": links.log(*ids, logical_date=run.logical_date) if links else None,
    }


def _seconds(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)


def _time(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return valid(moment, moment.tzinfo).timestamp()


def _place(text: str) -> Place:
    at, number = text.split("_")
    return valid((float(at), int(number)), math.isfinite(float(at)) and abs(int(number)) < _LARGEST_NUMBER)


_A_TIME = "a time with a zone, such as 2027-01-31T07:00:00Z (write a + as %2B)"
_PARAMETERS: dict[str, Parameter] = {
    **OF_EVERY_LIST,
    "team": some_text("a team's name"),
    "state": one_of(*_STATES),
    "since": (_time, _A_TIME),
    "until": (_time, _A_TIME),
    "cursor": (_place, "the next_cursor of an earlier page"),
}
