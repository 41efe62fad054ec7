"""Whose each DAG is and how much it matters: by its tags, then by airvane.yml, then by its owner."""

import functools
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple, get_args

from airvane.base.labels import label_text
from airvane.model.dag import Dag, Ownership
from airvane.settings.deployments import DagRule, Impact
from airvane.settings.values import Duration

PROFILE = ("dag_id", "team", "impact")
"""The labels of every series that raises an alert about a DAG."""

_TAG = re.compile(r"\s*(team|impact|deadline)\s*:\s*(\S.*?)\s*", re.IGNORECASE)
# Airflow's owner for a task that names none.
_NOBODY = "airflow"


class Profile(NamedTuple):
    team: str | None
    impact: str
    deadline: float | None
    labels: str
    """Deployment, dag_id, team and impact, as a series has them."""

    @property
    def critical(self) -> bool:
        return self.impact == "critical"


class DagTags(NamedTuple):
    ownership: Ownership
    deadline: float | None
    unreadable: list[str]


def read_tags(tags: Iterable[str], owners: Iterable[str]) -> DagTags:
    return _read_tags(tuple(tags), tuple(owners))


@functools.lru_cache(maxsize=256)
def _read_tags(tags: tuple[str, ...], owners: tuple[str, ...]) -> DagTags:
    values: dict[str, str] = {}
    deadline, unreadable = None, []
    # Sorted, since Airflow gives tags and owners in no steady order.
    for found in filter(None, map(_TAG.fullmatch, sorted(tags))):
        key, value = found[1].lower(), found[2].lower()
        if key == "deadline":
            try:
                deadline = deadline or float(Duration.parse(value))
            except ValueError:
                unreadable.append(found.string)
        elif key == "impact" and value not in get_args(Impact):
            unreadable.append(found.string)
        else:
            values.setdefault(key, value)
    owner = min({name.strip().lower() for name in owners} - {_NOBODY, ""}, default=None)
    return DagTags(Ownership(values.get("team"), values.get("impact"), owner), deadline, unreadable)


def profile_of(dag: Dag, all_rules: Sequence[DagRule], spellings: dict[str, str]) -> Profile:
    """`spellings` gives each team of airvane.yml by its name in lower case, so that routes match a tag in any case."""
    rules = [
        rule for rule in all_rules if rule.deployment in {None, dag.deployment} and fnmatchcase(dag.dag_id, rule.match)
    ]
    ownership = dag.ownership
    team = ownership.team or next((rule.team for rule in rules if rule.team), ownership.owner)
    impact = ownership.impact or next((rule.impact for rule in rules if rule.impact), "normal")
    deadline = (dag.listing and dag.listing.deadline) or next((rule.deadline for rule in rules if rule.deadline), None)
    team = spellings.get(team, team) if team else None
    labels = label_text(deployment=dag.deployment, dag_id=dag.dag_id, team=team, impact=impact)
    return Profile(team, impact, deadline, labels)
