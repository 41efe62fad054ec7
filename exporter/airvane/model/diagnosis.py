"""What the bridge tells `airvane doctor`. Ages are seconds of its uptime."""

import msgspec

PATH = "/-/diagnosis"
PROBE = b"\n"
"""A datagram with no line in it: the bridge notes its sender and counts nothing, and other StatsD servers skip it."""


class DeploymentInput(msgspec.Struct):
    """What was received from one deployment."""

    prefix: str | None
    has_url: bool = False
    tagged_senders: int = 0
    plain_senders: int = 0
    is_sending: bool = False
    """A StatsD line with its prefix came lately."""
    silences: dict[str, float] = {}
    """For each component that was ever seen."""
    dags_since_last_task: list[str] = []
    """Some DAGs whose latest run ended well after the last metric of any task."""
    failed_without_task: list[str] = []
    """Some DAGs whose latest run failed, and none of whose tasks said that it ended."""
    has_plugin: bool = False
    has_deadline_by_clock: bool = False


class Loss(msgspec.Struct):
    reason: str
    because: str
    count: int
    age: float


class UnreadableTag(msgspec.Struct):
    deployment: str
    dag_id: str
    tag: str
    problem: str


class Report(msgspec.Struct):
    running_for: float
    udp: list[tuple[str, int]]
    """An empty host is every interface."""
    inputs: dict[str, DeploymentInput]
    refused_prefixes: list[str]
    """Of the lines that fit no deployment lately."""
    probed_at: float
    """When the latest `PROBE` came, on the bridge's own clock."""
    losses: list[Loss]
    has_mapping: bool
    alerts_off: list[str]
    thresholds: dict[str, float]
    unreadable_tags: list[UnreadableTag] = []
    unmatched_rules: list[str] = []
    """The `match` of each rule that sets a time limit, and fits no DAG."""
    unknown_tasks: list[tuple[str, str]] = []
    """The `match` and `task` of each rule whose task is in none of its DAGs."""
    limits_needing_api: list[str] = []
    """DAGs with a limit that only the API can judge, and that it does not list."""
