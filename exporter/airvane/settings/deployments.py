"""The Airflows that one bridge watches, and what the user says of their DAGs."""

from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from airvane.settings.deadline import Deadline
from airvane.settings.thresholds import SlowRunFactor, StaleFactor
from airvane.settings.values import Duration, Name, PageUrl, Positive, Secret, Section, Url, check_login

DEFAULT_DEPLOYMENT = "default"
DEMO_DEPLOYMENT = "demo"
AIRFLOWS_PREFIX = "airflow"

Impact = Literal["critical", "high", "normal", "low"]


class Deployment(Section, frozen=True):
    statsd_prefix: Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_./-]*$")] | None = None
    otlp_service: Name | None = None
    schedulers: Positive | None = None
    """How many there should be. Left out, it is the most that ran together lately."""
    url: Url | None = None
    """Where the bridge reaches Airflow's API. With no login it gives health alone."""
    public_url: Url | None = None
    """Where people open Airflow, if that is not `url`."""
    username: Name | None = None
    password: Secret | None = None
    token_file: Path | None = None
    """Holds a bearer token, which something else keeps fresh."""
    ca_file: Path | None = None
    """The certificates of a private authority, trusted in place of the system's."""

    def __post_init__(self) -> None:
        check_login(self.username, self.password, token_file=self.token_file)
        if not self.url and (self.username or self.token_file or self.ca_file):
            raise ValueError("`url` is missing: it says which Airflow the login or the certificate is for")

    @property
    def has_login(self) -> bool:
        return bool(self.username or self.token_file)

    @property
    def link(self) -> str | None:
        return str(self.public_url or self.url or "") or None


class DagThresholds(Section, frozen=True):
    """Those of `Thresholds` that judge one DAG."""

    flapping_window: Duration | None = None
    task_failed_for: Duration | None = None
    run_overdue_for: Duration | None = None
    stale_factor: StaleFactor | None = None
    slow_run_factor: SlowRunFactor | None = None
    slow_run_margin: Duration | None = None


class DagRule(Section, frozen=True):
    match: Name
    deployment: Name | None = None
    task: Name | None = None
    """The id of the task that `deadline` and `max_duration` are for. Left out, they are for the whole run."""
    team: Name | None = None
    impact: Impact | None = None
    deadline: Deadline | None = None
    """Such as "07:00 Europe/Berlin mon-fri", or a duration from when each run is due."""
    fresh: Duration | None = None
    """A run must succeed at least this often."""
    max_duration: Duration | None = None
    alert_after: Positive | None = None
    """So many runs must fail in a row before anyone is told."""
    runbook: PageUrl | None = None
    thresholds: DagThresholds = DagThresholds()

    def fits(self, deployment: str, dag_id: str) -> bool:
        return self.deployment in {None, deployment} and fnmatchcase(dag_id, self.match)

    def __post_init__(self) -> None:
        if not self.task:
            return
        if set(self.task) & set("*?["):
            raise ValueError(f"`task` takes one task's whole id, and {self.task!r} is a pattern")
        for key in ("team", "impact", "fresh", "alert_after", "runbook", "thresholds"):
            if getattr(self, key) not in (None, DagThresholds()):
                raise ValueError(f"`{key}` is for a whole DAG: give it in an item that has no `task`")
        if not (self.deadline or self.max_duration):
            raise ValueError("`task` needs a `deadline` or a `max_duration`")


def deployment_names(deployments: Mapping[str, Deployment]) -> Collection[str]:
    return deployments.keys() or {DEFAULT_DEPLOYMENT}


def statsd_prefixes(deployments: Mapping[str, Deployment]) -> dict[str, str]:
    """Each prefix, and the deployment that it belongs to. Airflow's own goes to the only one that names none."""
    owners = _owners("statsd_prefix", {name: each.statsd_prefix for name, each in deployments.items()})
    unnamed = [name for name in deployment_names(deployments) if name not in owners.values()]
    if len(unnamed) == 1:
        owners.setdefault(AIRFLOWS_PREFIX, unnamed[0])
    return owners


def otlp_services(deployments: Mapping[str, Deployment]) -> dict[str, str]:
    """Each service name in lower case, since Airflow's default has been both `Airflow` and `airflow`."""
    return _owners(
        "otlp_service", {name: (each.otlp_service or "").lower() or None for name, each in deployments.items()}
    )


def _owners(key: str, values: Mapping[str, str | None]) -> dict[str, str]:
    owners: dict[str, str] = {}
    for name, value in values.items():
        if value is not None and owners.setdefault(value, name) != name:
            raise ValueError(
                f"deployments {owners[value]!r} and {name!r} both have the {key} {value!r}, so they would mix"
            )
    return owners
