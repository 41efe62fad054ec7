"""Each delivery and each edge between DAGs, as series and as /api/v1/deliveries."""

import itertools
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import get_args

import msgspec
from aiohttp import web

from airvane.base.clock import Clock
from airvane.base.families import Derived
from airvane.base.labels import label_text
from airvane.base.pacing import Pace
from airvane.detectors.conditions import gauge
from airvane.detectors.deadlines import Deadlines
from airvane.detectors.deliveries import Deliveries, DeliveryState, Standing
from airvane.model.profile import PROFILE
from airvane.tracking.tracker import Tracker

DUE = gauge(
    "airflow_delivery_due_timestamp_seconds",
    "For each `deadline`, the due time of its present delivery. "
    "`state` is done, on track, at risk, blocked, missed or no forecast.",
    *PROFILE,
    "task_id",
    "state",
    "reason",
    fast=False,
)
EXPECTED = gauge(
    "airflow_delivery_expected_timestamp_seconds",
    "When that delivery succeeded, or else the forecast's median (`p50`) and 90th percentile (`p90`).",
    "dag_id",
    "task_id",
    "estimate",
    fast=False,
)
ON_TIME = gauge(
    "airflow_delivery_on_time_ratio",
    "The share of a deadline's deliveries in the last 30 days that were on time.",
    "dag_id",
    "task_id",
    fast=False,
)
UPSTREAM = gauge(
    "airflow_dag_upstream_info",
    "1 for each DAG that this one waits for, by an asset, a sensor or a trigger. At most 20 for a DAG.",
    "dag_id",
    "upstream",
    "kind",
    fast=False,
)

_DAY = 86400.0
_ON_TIME_OVER = 30 * _DAY
_MOST_UPSTREAM = 20
_FILTERS = ("deployment", "dag_id", "team", "state")


class DeliveryExport:
    def __init__(self, clock: Clock, tracker: Tracker, deliveries: Deliveries, deadlines: Deadlines) -> None:
        self._clock = clock
        self._tracker = tracker
        self._deliveries = deliveries
        self._deadlines = deadlines
        self.derived = [
            Derived(DUE, self._due),
            Derived(EXPECTED, self._expected),
            Derived(ON_TIME, self._on_time),
            Derived(UPSTREAM, self._upstream),
        ]

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/api/v1/deliveries", self._list)]

    async def _list(self, request: web.Request) -> web.Response:
        wanted, states = request.query, get_args(DeliveryState)
        for name in wanted:
            if name not in _FILTERS:
                return _refusal(f"{name!r} is not a parameter. They are {', '.join(_FILTERS)}.")
            if len(wanted.getall(name)) > 1:
                return _refusal(f"{name} is given twice.")
        if wanted.get("state", states[0]) not in states:
            return _refusal(f"state must be one of {', '.join(states)}, and not {wanted['state']!r}.")
        standings = sorted(self._deliveries.standings, key=lambda each: -each.delivery.due)
        documents = [self._document(each) async for each in Pace().each(standings)]
        found = [each for each in documents if all(each[name] == value for name, value in wanted.items())]
        return web.Response(body=msgspec.json.encode({"deliveries": found}), content_type="application/json")

    def _document(self, standing: Standing) -> dict[str, object]:
        dag, delivery = standing.dag, standing.delivery
        profile, (met, judged) = self._tracker.dags.profile(dag.deployment, dag.dag_id), self._record(standing)
        moments = {
            "due_at": delivery.due,
            "succeeded_at": delivery.succeeded,
            "expected_at": standing.expected,
            "expected_p90_at": standing.at_worst,
        }
        return {
            "deployment": dag.deployment,
            "dag_id": dag.dag_id,
            "task_id": standing.task_id,
            "team": profile.team,
            "impact": profile.impact,
            "state": standing.state,
            "run_id": delivery.run_id,
            **{name: moment and datetime.fromtimestamp(round(moment), UTC) for name, moment in moments.items()},
            "reason": standing.reason or None,
            "blocked_by": standing.root,
            "on_time_30d": {"met": met, "of": judged},
        }

    def _record(self, standing: Standing) -> tuple[int, int]:
        return self._deadlines.record(standing.dag, standing.task_id).on_time(self._clock.wall - _ON_TIME_OVER)

    def _due(self) -> Iterator[tuple[str, float]]:
        for each in self._deliveries.present():
            own = label_text(task_id=each.task_id, state=each.state, reason=each.brief_reason)
            yield f"{self._tracker.dags.profile(each.dag.deployment, each.dag.dag_id).labels},{own}", each.delivery.due

    def _expected(self) -> Iterator[tuple[str, float]]:
        for each in self._deliveries.present():
            for estimate, moment in {"p50": each.delivery.succeeded or each.expected, "p90": each.at_worst}.items():
                if moment:
                    yield _labels(each, estimate=estimate), round(moment)

    def _on_time(self) -> Iterator[tuple[str, float]]:
        for each in self._deliveries.present():
            met, judged = self._record(each)
            if judged:
                yield _labels(each), met / judged

    def _upstream(self) -> Iterator[tuple[str, float]]:
        for deployment in list(self._tracker.apis):
            graph = self._tracker.dependencies.graph(deployment)
            for dag_id in graph.waiting():
                if (dag := self._tracker.dags.get(deployment, dag_id)) and not dag.removed:
                    edges = itertools.islice(graph.upstream(dag_id), _MOST_UPSTREAM)
                    for upstream, kind in dict.fromkeys((edge.upstream, edge.kind) for edge in edges):
                        yield label_text(deployment=deployment, dag_id=dag_id, upstream=upstream, kind=kind), 1


def _labels(standing: Standing, **more: str) -> str:
    return label_text(deployment=standing.dag.deployment, dag_id=standing.dag.dag_id, task_id=standing.task_id, **more)


def _refusal(message: str) -> web.Response:
    return web.json_response({"error": message}, status=400)
