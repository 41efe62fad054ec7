"""Which alerts can fire on which release of Airflow, with which steps of set-up."""

from collections.abc import Collection
from typing import Literal

import msgspec

from airvane.base.locations import SHIPPED

Step = Literal["stack", "preset", "url", "plugin"]

RELEASES = ("2.11", "3.1", "3.4")
STEP_NAMES: dict[Step, str] = {"stack": "always", "preset": "preset", "url": "API", "plugin": "plugin"}
COVERAGE_FILE = SHIPPED / "alert_rules" / "coverage.json"

_LACKING: dict[Step, str] = {
    "preset": "the [metrics] preset",
    "url": "Airflow's URL and a login in airvane.yml",
    "plugin": "the plugin in Airflow",
}


class Coverage(msgspec.Struct):
    needs: dict[str, list[Step]]
    """For each of `RELEASES`, the steps of which any one will do."""
    note: str


def coverage() -> dict[str, Coverage]:
    return msgspec.json.decode(COVERAGE_FILE.read_bytes(), type=dict[str, Coverage])


def cannot_fire(release: str, done: Collection[Step]) -> dict[str, str]:
    """Each such alert, and why. `release` is one of `RELEASES`: see `nearest_release`."""
    return {
        name: f"needs {', or '.join(_LACKING[step] for step in steps)}" if steps else f"Airflow {release} gives no sign"
        for name, alert in coverage().items()
        if {"stack", *done}.isdisjoint(steps := alert.needs[release])
    }


def nearest_release(version: tuple[int, int]) -> str:
    """The newest of `RELEASES` with that major number that is no newer, or else the oldest with it."""
    same_major = [release for release in RELEASES if release.startswith(f"{version[0]}.")] or [RELEASES[-1]]
    return ([each for each in same_major if int(each.partition(".")[2]) <= version[1]] or same_major[:1])[-1]
