"""The few fields of the API's answers that are read, as Airflow 2 and 3 name them. The rest is never decoded."""

import math
from datetime import datetime

import msgspec


class Page(msgspec.Struct):
    """Each list has a key of its own, and all are read alike. Each row is decoded apart, so none spoils another."""

    total_entries: int
    dags: list[msgspec.Raw] = []
    dag_runs: list[msgspec.Raw] = []
    task_instances: list[msgspec.Raw] = []
    pools: list[msgspec.Raw] = []
    import_errors: list[msgspec.Raw] = []
    event_logs: list[msgspec.Raw] = []
    dag_bundles: list[msgspec.Raw] = []
    tasks: list[msgspec.Raw] = []
    assets: list[msgspec.Raw] = []
    datasets: list[msgspec.Raw] = []
    asset_events: list[msgspec.Raw] = []
    dataset_events: list[msgspec.Raw] = []

    @property
    def rows(self) -> list[msgspec.Raw]:
        return next(filter(None, msgspec.structs.astuple(self)[1:]), [])


def decode_row[Row](raw: msgspec.Raw, kind: type[Row]) -> Row:
    """Nearly every column of Airflow's may be null, which is read as if the field were left out."""
    try:
        return msgspec.json.decode(raw, type=kind)
    except msgspec.ValidationError:
        fields = msgspec.json.decode(raw, type=dict[str, object])
        return msgspec.convert({name: value for name, value in fields.items() if value is not None}, kind)


class ComponentStatus(msgspec.Struct):
    status: str | None = None
    latest_scheduler_heartbeat: str | None = None


class HealthReport(msgspec.Struct):
    metadatabase: ComponentStatus
    scheduler: ComponentStatus
    triggerer: ComponentStatus | None = None
    dag_processor: ComponentStatus | None = None


class Version(msgspec.Struct):
    version: str


class Source(msgspec.Struct):
    content: str


class Tag(msgspec.Struct, gc=False):
    name: str


class Interval(msgspec.Struct, gc=False):
    value: str | None = None
    days: int = 0
    seconds: int = 0


class DagRow(msgspec.Struct, gc=False):
    dag_id: str
    is_paused: bool | None = None
    scheduling_state: str | None = None
    is_active: bool | None = None
    is_stale: bool = False
    tags: list[Tag] | None = None
    owners: list[str] = []
    fileloc: str | None = None
    file_token: str = ""
    schedule_interval: Interval | None = None
    timetable_summary: str | None = None
    next_dagrun_create_after: datetime | None = None
    next_dagrun_run_after: datetime | None = None
    max_active_runs: int | None = None
    max_active_tasks: int | None = None
    max_consecutive_failed_dag_runs: int | None = None

    @property
    def key(self) -> str:
        return self.dag_id

    @property
    def is_removed(self) -> bool:
        return self.is_stale or self.is_active is False


class RunRow(msgspec.Struct, gc=False):
    dag_id: str
    dag_run_id: str
    state: str
    run_type: str | None = None
    logical_date: datetime | None = None
    run_after: datetime | None = None
    queued_at: datetime | None = None
    start_date: datetime | None = None
    end_date: datetime | None = None
    data_interval_start: datetime | None = None
    data_interval_end: datetime | None = None

    @property
    def key(self) -> tuple[str, str]:
        return self.dag_id, self.dag_run_id

    @property
    def due(self) -> datetime | None:
        """When it should have started. A scheduled run's logical date may be a whole period sooner."""
        periodic = self.run_type in {"scheduled", "backfill"}
        return self.run_after or (self.data_interval_end if periodic else None) or self.logical_date


class Loop(msgspec.Struct, gc=False):
    iteration: int


class Trigger(msgspec.Struct, gc=False):
    created_date: datetime | None = None


class RenderedIds(msgspec.Struct, gc=False):
    """A task's other rendered fields may hold secrets. Anyone's operator may give these names to any value."""

    external_dag_id: object = None
    external_task_id: object = None
    external_task_ids: object = None
    trigger_dag_id: object = None


class TaskRow(msgspec.Struct, gc=False):
    dag_id: str
    dag_run_id: str
    task_id: str
    map_index: int = -1
    loop_iteration: Loop | None = None
    region_id: str | None = None
    region_index: int | None = None
    state: str | None = None
    try_number: int = 0
    max_tries: int = 0
    logical_date: datetime | None = None
    execution_date: datetime | None = None
    scheduled_when: datetime | None = None
    queued_when: datetime | None = None
    start_date: datetime | None = None
    end_date: datetime | None = None
    duration: float | None = None
    hostname: str | None = None
    operator: str | None = None
    operator_name: str | None = None
    pool: str = ""
    pool_slots: int = 1
    queue: str | None = None
    trigger: Trigger | None = None
    rendered_fields: RenderedIds | None = None

    @property
    def key(self) -> tuple[str, str, str, int, int | None]:
        return self.dag_id, self.dag_run_id, self.task_id, self.map_index, self.iteration

    @property
    def iteration(self) -> int | None:
        return self.loop_iteration.iteration if self.loop_iteration else None

    @property
    def is_yet_to_run(self) -> bool:
        """Before 2.10, `try_number` counts a try only while it runs, or once it has run."""
        was_never_launched = self.state == "failed" and bool(self.queued_when) and not self.try_number
        return was_never_launched or self.state in {"scheduled", "queued", "deferred", "up_for_reschedule"}

    @property
    def has_times_of_the_try_before(self) -> bool:
        """A retry or a clear leaves them until the next try starts. One that is back from a deferral has no end."""
        return self.state in {"scheduled", "queued"} and self.try_number > 1 and self.end_date is not None

    @property
    def region(self) -> dict[str, str | int]:
        """What tells the iterations of a loop apart in an address."""
        return {"region_id": self.region_id, "region_index": self.region_index or 0} if self.region_id else {}


class TaskDefinition(msgspec.Struct, gc=False):
    task_id: str
    downstream_task_ids: list[str] = []
    retry_delay: Interval | None = None

    @property
    def key(self) -> str:
        return self.task_id

    @property
    def delay(self) -> float:
        return self.retry_delay.days * 86400.0 + self.retry_delay.seconds if self.retry_delay else 0.0


class DagDetails(msgspec.Struct, gc=False):
    end_date: datetime | None = None
    asset_expression: object = None
    dataset_expression: object = None


class AssetUser(msgspec.Struct, gc=False):
    dag_id: str
    task_id: str = ""


class AssetRow(msgspec.Struct, gc=False):
    id: int
    uri: str
    name: str | None = None
    producing_tasks: list[AssetUser] = []
    scheduled_dags: list[AssetUser] = []
    consuming_dags: list[AssetUser] = []
    aliases: list[Tag] = []

    @property
    def key(self) -> int:
        return self.id


class AssetEventRow(msgspec.Struct, gc=False):
    id: int
    source_dag_id: str | None = None
    source_task_id: str | None = None

    @property
    def key(self) -> int:
        return self.id


class PoolRow(msgspec.Struct, gc=False):
    name: str
    slots: int
    # Infinite with no limit, which JSON gives as null, as text or as -1.
    open_slots: float | str | None = None
    running_slots: int = 0
    queued_slots: int = 0
    scheduled_slots: int = 0
    deferred_slots: int = 0

    @property
    def key(self) -> str:
        return self.name

    @property
    def open(self) -> float:
        return math.inf if self.slots < 0 else float(self.open_slots or 0)


class ImportErrorRow(msgspec.Struct, gc=False):
    import_error_id: int
    filename: str
    timestamp: datetime
    stack_trace: str = ""

    @property
    def key(self) -> int:
        return self.import_error_id


class BundleRow(msgspec.Struct, gc=False):
    name: str
    import_error_count: int = 0

    @property
    def key(self) -> str:
        return self.name


class AuditRow(msgspec.Struct, gc=False):
    event_log_id: int
    when: datetime
    event: str
    owner: str | None = None
    dag_id: str | None = None
    task_id: str | None = None
    run_id: str | None = None
    extra: str | None = None

    @property
    def key(self) -> int:
        return self.event_log_id
