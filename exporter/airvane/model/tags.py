"""What a DAG's tags set, such as `team: finance` or `deadline: 2h`."""

import functools
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec

from airvane.model.dag import Ownership
from airvane.settings.deployments import DagRule, DagThresholds
from airvane.settings.loading import parse_value

_KINDS = {
    field.name: field.type
    for section in (DagRule, DagThresholds)
    for field in msgspec.structs.fields(section)
    if field.name not in {"match", "deployment", "task", "thresholds"}
}
_KEYS = "|".join(key.replace("_", "[-_ ]") for key in _KINDS)
_TAG = re.compile(rf"\s*((?ai:{_KEYS}))\s*(:|=)\s*(\S.*?)\s*", re.DOTALL)
# Airflow's owner for a task that names none.
_NOBODY = "airflow"


class DagTags(NamedTuple):
    values: dict[str, Any]
    """By the name that the setting or the threshold has in airvane.yml."""
    unreadable: dict[str, str]
    """Each tag that sets nothing though it is meant to, and why."""


def our_tags(tags: Iterable[str]) -> tuple[str, ...]:
    # Sorted, since Airflow gives tags in no steady order.
    return tuple(sorted(filter(_TAG.fullmatch, tags)))


def read_tags(tags: Iterable[str]) -> DagTags:
    return _read(our_tags(tags))


def ownership_of(tags: Iterable[str], owners: Iterable[str]) -> Ownership:
    values = read_tags(tags).values
    owner = min({name.strip().lower() for name in owners} - {_NOBODY, ""}, default=None)
    return Ownership(values["team"].lower() if "team" in values else None, values.get("impact"), owner)


@functools.lru_cache(maxsize=1024)
def _read(tags: tuple[str, ...]) -> DagTags:
    read = DagTags({}, {})
    for found in filter(None, map(_TAG.fullmatch, tags)):
        key = re.sub(r"[- ]", "_", found[1].lower())
        try:
            value = parse_value(found[3], _KINDS[key])
        except ValueError as error:
            read.unreadable[found.string] = str(error)
            continue
        if found[2] == "=":
            # Many DAGs have a tag such as `team=a` for other tools.
            if key != "team":
                read.unreadable[found.string] = "write a colon in place of `=`"
        elif read.values.setdefault(key, value) != value and key != "team":
            read.unreadable[found.string] = f"another tag sets `{key}` too"
    return read
