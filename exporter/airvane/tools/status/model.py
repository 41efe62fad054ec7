"""The triage, as `--json` prints it. Times are seconds since the epoch."""

from typing import Literal

import msgspec

from airvane.model.triage import Change

Verdict = Literal["healthy", "dags", "platform", "unknown"]


class Wait(msgspec.Struct, omit_defaults=True):
    state: Literal["scheduled", "queued"]
    points_to: Literal["pool", "workers", "executor", "scheduler"]
    seconds: float
    pool: str | None = None
    queue: str | None = None
    tasks: int | None = None


class Trouble(msgspec.Struct, omit_defaults=True):
    dag_id: str | None
    """None if the metric had no tags."""
    problem: str
    since: float
    impact: str
    team: str | None = None
    run_id: str | None = None
    task_id: str | None = None
    try_number: str | None = None
    error: str | None = None
    run_url: str | None = None
    log_url: str | None = None
    commands: dict[str, str] = {}
    severity: str | None = None
    """That of its worst alert, or else what its impact gives."""
    by_platform: bool = False
    """The platform's trouble reaches it."""
    silenced: str | None = None
    """By whom and until when, if an alert of the DAG is."""


class OtherAlert(msgspec.Struct):
    name: str
    severity: str
    description: str
    runbook_url: str


class ListedSilence(msgspec.Struct):
    id: str
    covers: str
    who_and_when: str
    reason: str
    alerts: int


class Triage(msgspec.Struct):
    deployment: str
    verdict: Verdict
    url: str | None
    version: str | None
    blind: list[str]
    """What Airvane cannot see."""
    platform: list[str]
    waits: list[Wait]
    dags: list[Trouble]
    """The most severe come first, and among those the first to go wrong."""
    broken_files: list[str]
    changes: list[Change]
    other_alerts: list[OtherAlert]
    failed_earlier: list[str]
    deliveries: dict[str, int] = {}
    """How many are in each state."""
    hidden_changes: str | None = None
    """What the audit log does not show to the login."""


class StatusReport(msgspec.Struct):
    verdict: Verdict
    deployments: list[Triage]
    other_alerts: list[OtherAlert]
    """Those of no deployment."""
    prometheus_answered: bool
    silences: list[ListedSilence]
