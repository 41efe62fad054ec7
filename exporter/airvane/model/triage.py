"""What the bridge tells `airvane status` beside its series. Times are seconds since the epoch."""

import msgspec

from airvane.model.api import WaitingDag

CHANGE_OF_CODE = "change_code"
"""Its time is when the new file was first seen, which may be at the failure that it caused."""
FAILS_TASKS = ("AirflowExecutorFailing", "AirflowLaunchesFailing", "AirflowWorkerLost")
"""The alerts about the platform that say that tasks have failed through no fault of their own."""


class Change(msgspec.Struct, omit_defaults=True):
    at: float
    action: str
    user: str | None = None
    target: str | None = None
    dag_id: str | None = None
    summary: str | None = None


class HeldUp(msgspec.Struct):
    """A DAG that has a page for being blocked, or for a deadline at risk."""

    labels: dict[str, str]
    problem: str
    since: float


class Background(msgspec.Struct):
    """What the bridge knows of a deployment, and no fast series shows."""

    changes: list[Change] = []
    failed_earlier: list[str] = []
    held_up: list[HeldUp] = []
    waiting: list[WaitingDag] = []
    deliveries: dict[str, int] = {}
    """How many are in each state."""
    logical_dates: dict[str, str] = {}
    """Of each failing DAG's run."""
