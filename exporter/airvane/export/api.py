"""The bridge's JSON API: /api/v1/runs."""

import math
import sqlite3
from collections.abc import Callable, Mapping
from datetime import datetime

import msgspec
from aiohttp import web

from airvane.base.clock import Clock
from airvane.export.parameters import OF_EVERY_LIST, Parameter, date_of, json_error, one_of, parameters_of, valid
from airvane.model.api import ApiState
from airvane.model.links import AirflowLinks
from airvane.model.phases import phases
from airvane.model.run import ENDED_RUN, Run, TaskTry
from airvane.storage.history import History
from airvane.storage.history.reading import Place, RunFilter, find_run, list_runs

_STATES = ("queued", "running", *ENDED_RUN)
_LARGEST_NUMBER = 2**63


class RunsApi:
    """Answers are made in the history's thread, so that a long one does not hold up the event loop."""

    def __init__(self, history: History, clock: Clock, apis: Callable[[], Mapping[str, ApiState]]) -> None:
        self._history = history
        self._clock = clock
        self._apis = apis

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/api/v1/runs", self._list),
            web.get("/api/v1/runs/{deployment:[^/]+}/{dag_id:[^/]+}/{run_id:.+}", self._one),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        selection, links = _selection(request), self._links()
        selection = selection._replace(since=max(selection.since, self._history.kept_from))

        def answer(connection: sqlite3.Connection) -> bytes:
            runs, after = list_runs(connection, selection)
            documents = [_run(run, links.get(run.deployment)) for run in runs]
            return msgspec.json.encode({"runs": documents, "next_cursor": after and f"{after[0]!r}_{after[1]}"})

        return await self._respond(answer)

    async def _one(self, request: web.Request) -> web.Response:
        deployment, dag_id, run_id = (request.match_info[name] for name in ("deployment", "dag_id", "run_id"))
        links, now = self._links().get(deployment), self._clock.wall

        def answer(connection: sqlite3.Connection) -> bytes:
            found = find_run(connection, deployment, dag_id, run_id)
            if found is None:
                raise json_error(
                    web.HTTPNotFound, f"The history has no run {run_id!r} of {dag_id!r} in {deployment!r}."
                )
            # A try that was left open cannot outlast its run.
            tries = [_try(each, found.run, links, found.run.ended or now) for each in found.tries]
            return msgspec.json.encode(_run(found.run, links) | {"tries": tries})

        return await self._respond(answer)

    def _links(self) -> dict[str, AirflowLinks | None]:
        return {name: api.links for name, api in self._apis().items()}

    async def _respond(self, answer: Callable[[sqlite3.Connection], bytes]) -> web.Response:
        try:
            return web.Response(body=await self._history.read(answer), content_type="application/json")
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


def _selection(request: web.Request) -> RunFilter:
    values = parameters_of(request, _PARAMETERS)
    return RunFilter(after=values.pop("cursor", None), **values)


def _time(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return valid(moment, moment.tzinfo).timestamp()


def _place(text: str) -> Place:
    at, number = text.split("_")
    return valid((float(at), int(number)), math.isfinite(float(at)) and abs(int(number)) < _LARGEST_NUMBER)


_A_TIME = "a time with a zone, such as 2027-01-31T07:00:00Z (write a + as %2B)"
_PARAMETERS: dict[str, Parameter] = {
    **OF_EVERY_LIST,
    "state": one_of(*_STATES),
    "since": (_time, _A_TIME),
    "until": (_time, _A_TIME),
    "cursor": (_place, "the next_cursor of an earlier page"),
}
