"""Makes forecasts from the tracker's account, and puts them into words."""

from collections.abc import Callable
from functools import partial

from airvane.base.clock import Clock
from airvane.base.words import span
from airvane.model.dag import Dag
from airvane.model.forecast import DagState, Forecast
from airvane.model.incident import by_whom, moment_text
from airvane.model.outlook import Delay, Outlook, Root, Unknown
from airvane.model.recent_runs import RUNS_FOR_A_USUAL, distinct
from airvane.model.run_forecast import Steps
from airvane.tracking.tracker import Tracker

WORTH_TELLING = 30.0
"""A shorter delay explains nothing."""

_TROUBLES = {"failed": "has failed", "hangs": "hangs", "paused": "is paused", "gone": "is gone"}
_UNKNOWN = {
    "history": f"{{}} has too little history: a forecast needs the tasks of {RUNS_FOR_A_USUAL} successful runs",
    "unscheduled": "nothing that Airvane knows of starts {}",
    "no producer": "no DAG that Airvane knows of updates {}",
    "cycle": "the DAGs before {} form a cycle, or a very long chain",
    "unread": "Airvane does not know the DAG {}",
}
# With the time, and without it for a label, which must not change at each look.
_DELAYS = {
    "started late": ("started {time} late", "started late"),
    "not started": ("should have started {time} ago", "should have started"),
    "waited": ("waited {time} longer than usual for its task {task} to start", "waited long for {task} to start"),
    "waits": ("has waited {time} longer than usual for its task {task} to start", "is waiting for {task} to start"),
    "worked": ("took {time} longer than usual over its task {task}", "took long over {task}"),
    "works": ("has spent {time} longer than usual on its task {task}", "is taking long over {task}"),
    "retry": ("has lost {time} to retries of its task {task}", "is retrying {task}"),
}


class Outlooks:
    def __init__(self, clock: Clock, tracker: Tracker, has_hung: Callable[[Dag, str | None], bool]) -> None:
        self._clock = clock
        self._tracker = tracker
        self._has_hung = has_hung

    def forecast(self, deployment: str) -> Forecast:
        graph = self._tracker.dependencies.graph(deployment)
        return Forecast(graph, partial(self._state, deployment), self._clock.wall)

    def has_upstream(self, dag: Dag) -> bool:
        return any(self._tracker.dependencies.graph(dag.deployment).upstream(dag.dag_id))

    def next_success(self, dag: Dag, forecast: Forecast) -> Steps[Outlook]:
        success = dag.summary.newest_success
        return forecast.landing(dag.dag_id, None, (success.due or success.ended) + 1 if success else 0.0)

    def root_text(self, deployment: str, root: Root) -> str:
        """A sentence's end: the DAG, its team, and its trouble."""
        dags, name = self._tracker.dags, root.dag_id
        if team := dags.profile(deployment, name).team:
            name += f" (team {team})"
        if (dag := dags.get(deployment, root.dag_id)) is None or root.trouble == "gone":
            return f"{name}, which is no longer in Airflow, or whose file fails to import."
        if root.trouble == "paused":
            return f"{name}, which was paused{by_whom(dag.paused_by)}."
        if root.trouble == "hangs":
            return f"{name}, whose run hangs."
        details, failure = self._tracker.causes.details(dag), dag.summary.failure
        when = f" at {moment_text(failure.latest.ended)}" if failure else ""
        task = f" in its task {details['task_id']}" if "task_id" in details else ""
        error = f": {details['error'].rstrip('.')}" if "error" in details else ""
        return f"{name}, which failed{when}{task}{error}."

    def reason(self, dag: Dag, outlook: Outlook, *, brief: bool = False) -> str:
        """Empty if there is nothing to say."""
        if root := outlook.root:
            if root.dag_id == dag.dag_id:
                return f"It {_TROUBLES[root.trouble]}."
            briefly = f"{root.dag_id}, which {_TROUBLES[root.trouble]}."
            return f"It waits for {briefly if brief else self.root_text(dag.deployment, root)}"
        if isinstance(outlook.times, Unknown):
            return f"There is no forecast, since {_UNKNOWN[outlook.times.why].format(outlook.times.dag_id)}."
        delay = outlook.delay if outlook.delay and outlook.delay.seconds >= WORTH_TELLING else None
        waits = f"It waits for {outlook.waits_for}" if outlook.waits_for else ""
        if delay is None:
            return waits and f"{waits}."
        if delay.dag_id == outlook.waits_for:
            return f"{waits}, which {_delay_text(delay, brief=brief)}."
        subject = "It" if delay.dag_id == dag.dag_id else f"Upstream, {delay.dag_id}"
        return f"{waits and f'{waits}. '}{subject} {_delay_text(delay, brief=brief)}."

    def _state(self, deployment: str, dag_id: str) -> DagState | None:
        tracker = self._tracker
        dag, api = tracker.dags.get(deployment, dag_id), tracker.api(deployment)
        if not (dag and dag.listing):
            return None
        ends = [end for end in distinct(dag.recent_runs()) if not end.backfill]
        listed, read_at = (
            (api.open_runs.by_dag.get(dag_id, ()), api.open_runs.read_at) if api and api.open_runs else ((), 0)
        )
        # The list of open runs is older than that of ended ones.
        over = {end.run_id for end in ends if end.ended >= read_at - 1}
        runs = [run for run in listed if run.run_id not in over and run.run_type != "backfill"]
        progress, usual = tracker.timings.progress(dag), tracker.timings.usual(dag)
        return DagState(dag, ends, runs, progress, usual, lambda run: self._has_hung(dag, run.run_id))


def _delay_text(delay: Delay, *, brief: bool) -> str:
    return _DELAYS[delay.kind][brief].format(time=span(delay.seconds), task=delay.task_id)
