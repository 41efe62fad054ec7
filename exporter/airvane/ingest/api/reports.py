"""What events say of runs, from the plugin or from the API: how each ended, what broke, and how to word its page."""

import msgspec

from airvane.detectors.details import details_of
from airvane.export.events.errors import error_line
from airvane.model.dag import Dag, Run
from airvane.model.event import Event
from airvane.model.links import Links
from airvane.model.profile import read_tags
from airvane.storage.database import Records
from airvane.storage.store import Store
from airvane.tracking.dags import Dags

_TaskKey = tuple[str | None, int | None, int]

_TASK_LABELS = ("task_id", "try_number", "log_url")
_TASKS_REMEMBERED = 3
_RUNS_REMEMBERED = 1000
_NOTICES_LAST = 8 * 86400.0
_PRUNE_EVERY = 3600.0


class _Notice(msgspec.Struct, gc=False):
    run_id: str | None
    heard: float
    severity: str
    summary: str


class _FailedTask(msgspec.Struct, gc=False):
    ended: float
    labels: dict[str, str]


class Reports:
    def __init__(self, store: Store, dags: Dags) -> None:
        self._clock = store.clock
        self._dags = dags
        # The latest for each DAG, and for each task. They come as tasks start, long before any failure.
        self._notices = Records(store.database, "run notices", _Notice)
        self._failed_tasks: dict[tuple[str, str, str], dict[_TaskKey, _FailedTask]] = {}
        self._pruned_at = self._clock.uptime

    def hear(self, event: Event, ahead: float, links: Links | None) -> None:
        """`ahead` is how far Airflow's clock is ahead of the bridge's."""
        if not event.dag_id or event.kind not in {"run", "task", "notice"}:
            return
        dag = self._dags.see(event.deployment, event.dag_id, spelt_exactly=True)
        if event.kind == "notice":
            self._take_notice(dag, event)
            return
        if event.source == "plugin" and links and event.run_id:
            event = _with_links(event, links, event.dag_id, event.run_id)
        if event.source == "plugin" and dag.listing is None and (event.tags or event.owner):
            # A task's owner need not be the DAG's.
            owners = (event.owner or "").split(",") if event.kind == "run" else [dag.claims.owner or ""]
            self._dags.claim(dag, read_tags(event.tags, owners).claims)
        if event.kind == "task":
            self._take_task(dag, event)
        elif event.source == "plugin" and event.state in {"success", "failed"}:
            periodic = event.run_type in {"scheduled", "backfill"}
            due = (event.data_interval_end or event.logical_date) if periodic else event.queued_at
            ended = min((event.ended_at or event.at).timestamp() - ahead, self._clock.wall)
            self.run_ended(dag, event, Run(ended, event.run_id, due.timestamp() - ahead if due else None))

    def run_ended(self, dag: Dag, event: Event, run: Run, *, earlier: bool = False) -> None:
        self._dags.run_reported(dag, event.state or "", run, event.duration or 0.0, by=event.source, earlier=earlier)
        failure = dag.failure
        if event.state == "failed" and failure and failure.run.run_id == run.run_id:
            failure.detail = details_of(event, "run_id", "data_interval", "run_url", "error") | failure.detail
            failure.logical_date = event.logical_date.isoformat() if event.logical_date else None
            self._describe(dag)

    def explain(self, dag: Dag, task: Event | None, otherwise: str) -> None:
        """The API's last word on which task failed first."""
        if failure := dag.failure:
            failure.explained = True
            if task:
                known = self._failed_tasks.get(_run_key(task), {}).get(_task_key(task))
                failure.detail.pop("error", None)
                failure.detail |= (known.labels if known else {}) | _task_labels(task)
            else:
                kept = {name: text for name, text in failure.detail.items() if name not in _TASK_LABELS}
                failure.detail = {"error": otherwise} | kept
            self._describe(dag)

    def known_error(self, task: Event) -> str | None:
        known = self._failed_tasks.get(_run_key(task), {}).get(_task_key(task))
        return known.labels.get("error") if known else None

    def tick(self) -> None:
        if self._clock.uptime - self._pruned_at >= _PRUNE_EVERY:
            self._pruned_at, oldest = self._clock.uptime, self._clock.wall - _NOTICES_LAST
            for key in [key for key, notice in self._notices.by_key.items() if notice.heard < oldest]:
                self._notices.delete(key)

    def _take_task(self, dag: Dag, event: Event) -> None:
        key, task = _run_key(event), _task_key(event)
        if event.state == "failed":
            tasks = self._failed_tasks.setdefault(key, {})
            labels = (tasks[task].labels if task in tasks else {}) | _task_labels(event)
            tasks[task] = _FailedTask((event.ended_at or event.at).timestamp(), labels)
            if len(tasks) > _TASKS_REMEMBERED:
                del tasks[max(tasks, key=lambda each: tasks[each].ended)]
            if len(self._failed_tasks) > _RUNS_REMEMBERED:
                del self._failed_tasks[next(iter(self._failed_tasks))]
            if dag.failure and dag.failure.run.run_id == event.run_id:
                self._describe(dag)
        if tasks := self._failed_tasks.get(key, {}):  # A later try means that the task was cleared.
            for cleared in [each for each in tasks if each[:-1] == task[:-1] and each[-1] < task[-1]]:
                del tasks[cleared]

    def _take_notice(self, dag: Dag, event: Event) -> None:
        if event.about not in {"run", "task"}:
            return
        key = _notice_key(dag, event.task_id if event.about == "task" else None)
        notice = _Notice(event.run_id, self._clock.wall, event.severity or "", error_line(event.summary or ""))
        before = self._notices.by_key.get(key)
        if before and before.run_id == notice.run_id:
            notice.summary = notice.summary or before.summary
        self._notices.put(key, notice)
        if dag.failure and dag.failure.run.run_id == event.run_id:
            self._describe(dag)

    def _describe(self, dag: Dag) -> None:
        if (failure := dag.failure) is None:
            return
        detail, run = failure.detail, failure.run
        if tasks := self._failed_tasks.get((dag.deployment, dag.dag_id, run.run_id or "")):
            first = min(tasks.values(), key=lambda task: task.ended).labels
            if not failure.explained:
                detail |= first
            elif "error" in first and all(first.get(name) == detail.get(name) for name in ("task_id", "try_number")):
                detail.setdefault("error", first["error"])
        for task_id in (None, detail.get("task_id")):
            notice = self._notices.by_key.get(_notice_key(dag, task_id))
            # One of a run that overlapped has the same severity, though its words may be about that run.
            if notice and (notice.run_id == run.run_id or notice.heard >= (run.due or run.ended)):
                words = notice.summary if notice.run_id == run.run_id else ""
                said = {"notice_severity": notice.severity, "notice_summary": words}
                detail |= {name: text for name, text in said.items() if text}
        self._dags.save(dag)


def _with_links(event: Event, links: Links, dag_id: str, run_id: str) -> Event:
    """Airflow's own idea of its address is often localhost."""
    ids = dag_id, run_id, event.task_id or "", event.map_index, event.try_number
    log_url = links.log(*ids, logical_date=event.logical_date) if event.task_id else None
    log_url = event.log_url if event.iteration else log_url  # Only Airflow's own tells iterations apart.
    return msgspec.structs.replace(event, run_url=links.run(dag_id, run_id, event.logical_date), log_url=log_url)


def _run_key(event: Event) -> tuple[str, str, str]:
    return event.deployment, event.dag_id or "", event.run_id or ""


def _task_key(event: Event) -> _TaskKey:
    return event.task_id, event.map_index, event.try_number or 0


def _notice_key(dag: Dag, task_id: str | None) -> str:
    return f"{dag.dag_id} {task_id or ''} {dag.deployment}"


def _task_labels(event: Event) -> dict[str, str]:
    return details_of(event, *_TASK_LABELS, "error")
