"""From format 1, in which each kind of condition had a form of its own, and a DAG had no list of runs."""

import ast
import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from airvane.base.labels import label_text
from airvane.base.redaction import redact
from airvane.storage.migrations.format_1_dags import Record, dag_records

Series = dict[str, dict[str, tuple[float, float]]]
"""By family and labels: when it was last written, and its value."""

CONDITIONS_IN_CELLS = [
    f"airflow_{name}"
    for name in (
        "dag_parsing_slow_seconds",
        "dags_vanished",
        "dags_vanished_seconds",
        "executor_full_seconds",
        "pool_exhausted_seconds",
        "pool_not_queuing_seconds",
        "queue_stalled_seconds",
        "runs_late_seconds",
        "scheduler_slow_seconds",
        "schedulers_missing_seconds",
        "tasks_deferred_seconds",
        "triggerer_overloaded_seconds",
    )
]
SERIES_READ = [*CONDITIONS_IN_CELLS, "airflow_dag_last_run_timestamp_seconds", "airflow_dag_last_run_duration_seconds"]

# For each topic of episodes: its family, the label of its subject, and the field that is its value.
_EPISODES = {
    "callback failures": ("airflow_callback_failed_timestamp_seconds", "dag_id", "latest"),
    "final kills": ("airflow_task_killed_timestamp_seconds", "dag_id", "latest"),
    "kills": ("airflow_task_killed_timestamp_seconds", "dag_id", "latest"),
    "launch failures": ("airflow_launch_failures_recent", "cause", "count"),
    "losses": ("airvane_dropped_recent", "reason", "count"),
    "misses": ("airflow_deadline_missed_timestamp_seconds", "dag_id", "latest"),
}
_DETAILS_OF_READINGS = {"reason", "detail", "run_id", "run_url"}
_LABEL = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*")')


def labels_in(text: str) -> dict[str, str]:
    """Format 1 kept some labels only as the text of a series."""
    return {name: json.loads(value, strict=False) for name, value in _LABEL.findall(text)}


def migrate_event_queue(queue: sqlite3.Connection) -> None:
    with queue:
        queue.execute("BEGIN")
        queue.execute("ALTER TABLE reports RENAME COLUMN profile TO team")
        queue.execute("ALTER TABLE reports ADD COLUMN impact TEXT")
        for number, text in queue.execute("SELECT number, team FROM reports").fetchall():
            labels = labels_in(text)
            profile = labels.get("team"), labels.get("impact")
            queue.execute("UPDATE reports SET team = ?, impact = ? WHERE number = ?", (*profile, number))


def _redacted(old: Any, name: str = "") -> Any:  # noqa: ANN401 - JSON
    """The release that wrote format 1 left more secrets in errors."""
    if isinstance(old, dict):
        return {name: _redacted(value, name) for name, value in old.items()}
    if isinstance(old, list):
        return [_redacted(each) for each in old]
    return redact(old) if isinstance(old, str) and name in {"error", "summary", "notice_summary"} else old


class Format1:
    def __init__(self, series: Series, uptime: float) -> None:
        self._series = series
        self._uptime = uptime
        self._apis: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self._overrides: dict[str, dict[str, Any]] = {}
        self._converters: dict[str, Callable[[str, Any], Iterator[Record]]] = {
            "broken files": self._broken_files,
            "components": self._component,
            "dags": self._dag,
            "data checks": self._task_failure,
            "plugin heard": lambda key, at: iter([("plugin last seen", key, at)]),
            "polled since": self._polled_since,
            "readings": self._reading,
            "retry storms": self._retry_storm,
            "run notices": self._run_override,
            "task failures": self._task_failure,
            "task notices": self._task_override,
            "unqueued_events": self._unqueued_event,
        }

    def convert(self, topic: str, key: str, old: Any) -> list[Record]:  # noqa: ANN401 - JSON
        """What takes the place of one record."""
        old = _redacted(old)
        if topic in _EPISODES:
            return [self._episode(topic, old)]
        return list(self._converters[topic](key, old)) if topic in self._converters else [(topic, key, old)]

    def finish(self) -> Iterator[Record]:
        """The records that are made from several, or from series."""
        yield from (("apis", name, api) for name, api in self._apis.items())
        for key, override in self._overrides.items():
            deployment, dag_id, _ = ast.literal_eval(key)
            by_run = sorted(override.values(), key=lambda each: each["at"])
            yield "notifier overrides", key, {"deployment": deployment, "dag_id": dag_id, "by_run": by_run}
        for family in CONDITIONS_IN_CELLS:
            for text, (written, value) in self._series.get(family, {}).items():
                labels = labels_in(text)
                yield self._condition(family, labels.pop("deployment"), labels, value, confirmed=written)

    def _condition(self, family: str, deployment: str, labels: dict[str, str], value: float, **more: object) -> Record:
        key = label_text(deployment=deployment, **dict(sorted(labels.items())))
        condition = {"deployment": deployment, "labels": labels, "value": value, "confirmed": self._uptime}
        return f"conditions {family}", key, condition | more

    def _episode(self, topic: str, old: dict[str, Any]) -> Record:
        family, subject, value = _EPISODES[topic]
        details = dict(old["details"])
        labels = {subject: old["subject"]} | ({"final": "true"} if topic == "final kills" else {})
        details.pop("final", None)
        more = {"details": details, "confirmed": old["heard"], "latest_event": old["latest"], "over": old["over"]}
        return self._condition(family, old["deployment"], labels, old[value], **more)

    def _retry_storm(self, _key: str, old: dict[str, Any]) -> Iterator[Record]:
        if not old["over"]:
            share = float(old["details"]["share"])
            yield self._condition("airflow_retry_storm_ratio", old["deployment"], {}, share, confirmed=old["heard"])

    def _broken_files(self, deployment: str, old: dict[str, Any]) -> Iterator[Record]:
        if old["count"]:
            yield self._condition("airflow_dag_files_broken", deployment, {}, old["count"])
            for wave in old["waves"]:
                labels, family = {"beyond": str(wave["beyond"] or "")}, "airflow_dag_import_failing_seconds"
                yield self._condition(family, deployment, labels, wave["age"], details=wave["details"])

    def _component(self, key: str, old: dict[str, Any]) -> Iterator[Record]:
        yield "components", key, {("last_seen" if name == "heard" else name): value for name, value in old.items()}

    def _polled_since(self, deployment: str, began: float) -> Iterator[Record]:
        self._apis[deployment]["began"] = began
        yield from ()

    def _reading(self, _key: str, old: dict[str, Any]) -> Iterator[Record]:
        deployment, family = old["deployment"], old["family"]
        for labels, value in old["samples"]:
            if family == "airflow_deployment_info":
                self._apis[deployment]["version"] = labels.get("version", "")
            elif family == "airflow_dag_deadline_missed_seconds":
                # One with no run is found again by the first polls.
                if labels.get("run_id"):
                    ids = {"deployment": deployment, "dag_id": labels["dag_id"]}
                    late = [[0.0, 0.0, labels["run_id"]], True, True, labels.get("run_url"), value]
                    yield "deadlines", label_text(**ids), ids | {"pending": [late]}
            elif family != "airvane_api_polled":
                details = {name: labels.pop(name) for name in _DETAILS_OF_READINGS & labels.keys()}
                yield self._condition(family, deployment, labels, value, details=details)
            if family == "airflow_component_healthy":
                self._apis[deployment]["has_answered"] = True
            elif family == "airflow_dag_import_error_info":
                yield f"import errors {deployment}", repr((labels["file"], labels["error"])), True

    def _dag(self, key: str, old: dict[str, Any]) -> Iterator[Record]:
        def last_run(state: str) -> tuple[float, float] | None:
            ended, took = (self._series.get(family, {}).get(f'{key},state="{state}"') for family in SERIES_READ[-2:])
            return (ended[1], took[1]) if ended and took else None

        yield from dag_records(key, old, last_run("success"), last_run("failed"))
        if overrun := old.get("open_overrun"):
            details = {name: overrun["detail"].get(name, "") for name in ("run_id", "run_url")}
            family, labels = "airflow_dag_open_overrun_seconds", {"dag_id": old["dag_id"]}
            yield self._condition(family, old["deployment"], labels, overrun["took"], details=details)
        if failure := old.get("failure"):
            # Its page keeps its severity and its words, whichever override gave them.
            said = {name: text for name, text in failure.get("detail", {}).items() if name.startswith("notice_")}
            run = failure["run"]
            self._override((old["deployment"], old["dag_id"], None), run.get("due", 0.0), run.get("run_id"), said)

    def _task_failure(self, key: str, old: dict[str, Any]) -> Iterator[Record]:
        ids = {name: old.get(name, "") for name in ("deployment", "dag_id", "task_id", "check")}
        if "ended" in old:
            yield "task results", key, ids | {"mended_until": old["ended"]}
            return
        run_id, details, indexes = old.get("run_id"), old.get("details", {}), old.get("indexes") or [None]
        failures = [[old["latest"], run_id, index, None, details] for index in indexes]
        first = [[old["since"], run_id, indexes[0]]] if old["since"] < old["latest"] else []
        received = dict.fromkeys(("first_received", "last_received"), old.get("heard", 0.0))
        kept = {name: old[name] for name in ("mapped", "run_over") if name in old}
        yield "task results", key, ids | received | kept | {"failures": first + failures}
        if old.get("shown"):
            labels = {"dag_id": ids["dag_id"], "task_id": ids["task_id"]}
            yield self._condition(
                "airflow_task_failing_since_timestamp_seconds", ids["deployment"], labels, old["since"]
            )

    def _run_override(self, key: str, old: dict[str, Any]) -> Iterator[Record]:
        dag_id, task_id, deployment = key.split(" ", 2)
        said = {f"notice_{name}": old[name] for name in ("severity", "summary") if old[name]}
        self._override((deployment, dag_id, task_id or None), old["heard"], old["run_id"], said)
        yield from ()

    def _task_override(self, key: str, old: dict[str, Any]) -> Iterator[Record]:
        self._override(ast.literal_eval(key)[:3], old["at"], old["run_id"], old["details"])
        self._overrides[repr(ast.literal_eval(key)[:3])][old["run_id"] or ""]["outdated"] = False
        yield from ()

    def _override(self, ids: tuple[str, str, str | None], at: float, run_id: str | None, said: dict[str, str]) -> None:
        """That of a task was kept twice, and the second copy only until the task succeeded."""
        if said or ids[2]:
            by_run = self._overrides.setdefault(repr(ids), {})
            known = by_run.setdefault(run_id or "", {"at": at, "run_id": run_id, "details": {}, "outdated": True})
            known["at"], known["details"] = max(known["at"], at), said | known["details"]

    def _unqueued_event(self, key: str, old: dict[str, Any]) -> Iterator[Record]:
        labels = labels_in(old.get("profile", ""))
        yield (
            "unqueued events",
            key,
            {"event": old["event"], "team": labels.get("team"), "impact": labels.get("impact")},
        )
