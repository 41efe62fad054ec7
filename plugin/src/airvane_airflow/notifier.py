"""Lets a DAG's author choose the severity and wording of the alert that a failure or a miss raises."""

import re
from collections.abc import Generator, Mapping
from typing import Any

from airvane_airflow import current, events
from airvane_airflow.destination import Event
from airvane_airflow.reporting import lookup, report
from airvane_airflow.safety import log, masked, never_raising

SEVERITIES = ("critical", "warning", "info")

_TEMPLATE = re.compile(r"\{[{%#]")
_PLAIN_FIELD = re.compile(r"\{\{\s*(dag_id|run_id|task_id)\s*\}\}")


class AirvaneNotifier:
    """A failure callback of a task or a DAG, an SLA callback, or a deadline callback. It sends no page of its own.

    It is no `BaseNotifier`, which renders in place, so that a shared one repeats its first text, and which raises.

    severity: critical, warning or info; by default, what the DAG's impact gives
    summary:  the alert's first line, a Jinja template over the callback's context
    context:  given by Airflow to a deadline callback
    """

    def __init__(
        self, severity: str | None = None, summary: str | None = None, *, context: Mapping[str, Any] | None = None
    ) -> None:
        self.severity = None if severity is None else str(severity).strip().lower()
        if self.severity not in (None, *SEVERITIES):
            raise ValueError(f"AirvaneNotifier's severity must be critical, warning or info, not {severity!r}")
        self.summary = None if summary is None else str(summary)
        self.context = context or {}

    def __repr__(self) -> str:
        # Airflow may store this, and would take an address in it for a new version of the DAG.
        return f"AirvaneNotifier(severity={self.severity!r}, summary={self.summary!r})"

    def __call__(self, *arguments: Any) -> None:
        with never_raising("a notifier override"):
            if len(arguments) == 1:
                self._notify(arguments[0])
                return
            context = dict(zip(("dag", "task_list", "blocking_task_list", "slas", "blocking_tis"), arguments))  # noqa: B905
            for sla in context["slas"]:
                ids = {"dag_id": sla.dag_id, "task_id": sla.task_id, "logical_date": sla.execution_date}
                self._report("sla_miss", ids, self._render(ids, context))

    def __await__(self) -> Generator[Any, None, None]:
        return self._notify_from_triggerer().__await__()

    def announce(self, about: str, ids: Event) -> None:
        """Says ahead of the callback what is known without running a template."""
        summary = self.summary and _PLAIN_FIELD.sub(lambda found: str(ids.get(found[1], found[0])), self.summary)
        self._report(about, ids, None if _TEMPLATE.search(summary or "") else summary)

    async def _notify_from_triggerer(self) -> None:
        with never_raising("a notifier override"):
            # Reading a Connection waits for the triggerer's loop, so it must not happen on it.
            from asgiref.sync import sync_to_async

            await sync_to_async(lookup.ask, thread_sensitive=False)()
            self._notify(self.context)

    def _notify(self, context: Mapping[str, Any]) -> None:
        if "deadline" in context:
            run = context["dag_run"]
            about, ids = "deadline_miss", events.run_fields({**run, "run_id": run["dag_run_id"]})
        elif "reason" in context:
            about, ids = "run", events.run_fields({"dag_id": context["dag"].dag_id, "run_id": context["run_id"]})
        elif current.is_test_mode(context["ti"]):
            return
        else:
            about, ids = "task", events.task_fields(context["ti"])
            ids["state"] = "failed" if context["ti"].state == "failed" else None
        self._report(about, ids, self._render(ids, context))

    def _render(self, ids: Event, context: Mapping[str, Any]) -> str | None:
        if not self.summary or not _TEMPLATE.search(self.summary):
            return self.summary
        from jinja2 import StrictUndefined, meta, sandbox

        try:
            if "dag" in context:
                environment = context["dag"].get_template_env(force_sandboxed=True)
            else:
                environment = sandbox.SandboxedEnvironment(undefined=StrictUndefined)
            # Only what it uses is read, since Airflow 2 warns of each deprecated name.
            used = meta.find_undeclared_variables(environment.parse(self.summary))
            values = {**ids, **{name: context[name] for name in used if name in context}}
            return str(environment.from_string(self.summary).render(values))
        except Exception as error:  # noqa: BLE001
            log.warning("Airvane could not render the summary %r, and sends it as written: %s", self.summary, error)
            return self.summary

    def _report(self, about: str, ids: Event, summary: str | None) -> None:
        if self.severity or summary:
            words = {"severity": self.severity, "summary": summary and masked(summary)}
            report({"kind": "notice", "at": events.now(), "about": about, **ids, **words})


def announce(task_instance: Any) -> None:
    """Tells the bridge, as a task starts, what its failure or its run's would mean.

    A DAG's callback runs seconds after the failure, and a killed task's may never run. An alert whose severity
    changed after it was sent would page a second time.
    """
    ids = events.task_fields(task_instance)
    for about, holder in (("run", events.dag_of(task_instance)), ("task", task_instance.task)):
        callbacks = holder.on_failure_callback
        for callback in callbacks if isinstance(callbacks, list | tuple) else [callbacks]:
            if isinstance(callback, AirvaneNotifier):
                callback.announce(about, ids if about == "task" else events.run_fields(ids))
