"""Finds tags and items of `dags` that Airvane cannot read or apply."""

from collections.abc import Iterator

from airvane.base.words import counted
from airvane.model.diagnosis import Report
from airvane.tools.doctor.findings import DoctorFinding, warning

_MOST_NAMED = 10


def dag_findings(report: Report) -> Iterator[DoctorFinding]:
    for each in report.unreadable_tags[:_MOST_NAMED]:
        where = f" of {each.deployment}" if len(report.inputs) > 1 else ""
        yield warning(
            f"The DAG {each.dag_id}{where} has the tag {each.tag!r}, which sets nothing: {each.problem}",
            "Correct the tag in the DAG's file.",
        )
    if more := len(report.unreadable_tags[_MOST_NAMED:]):
        yield warning(f"There {'is' if more == 1 else 'are'} {counted(more, 'more such tag')}.", "The log names each.")
    for pattern in report.unmatched_rules:
        yield warning(
            f"No DAG that Airvane knows fits `match: {pattern}`, so nothing is held to that rule's time limits.",
            "Check its spelling under `dags` in airvane.yml. Without the API, a DAG is known from its first run.",
        )
    for pattern, task_id in report.unknown_tasks:
        yield warning(
            f"No DAG that fits `match: {pattern}` has `task: {task_id}`. "
            "A `deadline` for that task holds for the whole run, and a `max_duration` for nothing.",
            "Check its spelling under `dags` in airvane.yml. The id of a task in a group begins with the group's.",
        )
    if dag_ids := report.limits_needing_api:
        named = ", ".join(dag_ids[:_MOST_NAMED]) + ", ..." * (len(dag_ids) > _MOST_NAMED)
        yield warning(
            f"A task's limits, and a `deadline` that is a duration, need the API. It does not list {named}.",
            "Give the deployment a `url` and a login that may read those DAGs.",
        )
