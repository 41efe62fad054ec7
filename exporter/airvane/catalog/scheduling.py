"""The scheduler, its executors, pools, and the triggerer."""

from airvane.base.components import DAG_PROCESSOR, SCHEDULER, TRIGGERER
from airvane.catalog.metric import (
    NOW_AND_THEN,
    REWRITTEN_EACH_SECOND,
    Duplicated,
    Effect,
    Timing,
    Type,
    counter,
    dropped,
    each,
    gauge,
    metric,
    seconds,
)

_LOOP_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)

POOL_SLOTS = gauge(
    "pool_slots",
    "A pool's slots. Never added across schedulers. `open` is +Inf with no limit.",
    "pool state",
    fast=True,
)
STARVING = gauge(
    "pool_starving_tasks", "Tasks that the last queuing pass left for want of a slot. A lower bound.", "pool"
)
_HEARTBEATS = counter("heartbeats", "Heartbeats, added over the component's processes.", "component")
_EXECUTOR_TASKS = gauge(
    "executor_tasks",
    "Tasks in the executors, added across live schedulers. Behind a relay, a lower bound.",
    "state",
    shown_for=REWRITTEN_EACH_SECOND,
    fast=True,
)
EXECUTOR_OPEN = gauge(
    "executor_open_slots",
    "Tasks that the executors could still take, added likewise.",
    shown_for=REWRITTEN_EACH_SECOND,
    fast=True,
)
_EXAMINED = gauge(
    "scheduler_examined_tasks", "Tasks that the last queuing pass found ready, or left for want of a slot.", "verdict"
)
_ORPHANS = counter("scheduler_orphaned_tasks", "Tasks of a dead scheduler, adopted or cleared to run again.", "action")
_JOBS = counter(
    "job_events", "Starts, ends and failed heartbeats of Airflow's jobs. In Airflow 2, each task is one.", "event"
)
_CACHE_EVENTS = counter("dag_cache_events", "Uses of the cache of serialized DAGs.", "component event")
_CACHE_SIZE = gauge(
    "dag_cache_dags", "DAGs in that cache, in whichever process last said.", "component", shown_for=NOW_AND_THEN
)
_CONNECTION_TESTS = gauge("connection_tests_open", "Tests of connections that have not ended.", "state")

METRICS = [
    *(
        metric(f"{component}_heartbeat", _HEARTBEATS, fixed={"component": component}, life_of=component)
        for component in (SCHEDULER, TRIGGERER, DAG_PROCESSOR)
    ),
    *each("job_*", "event", "start end heartbeat_failure", _JOBS),
    metric("schedulerjobrunner_end", counter("schedulers_found_dead", "Schedulers that another found dead.")),
    metric(
        "scheduler.scheduler_loop_duration",
        seconds("scheduler_loop_duration", "Time that the scheduler's loops took.", buckets=_LOOP_BUCKETS),
        life_of=SCHEDULER,
    ),
    metric(
        "scheduler.critical_section_duration",
        seconds("scheduler_critical_section", "Time spent queuing tasks, with the pools locked."),
    ),
    metric(
        "scheduler.critical_section_query_duration",
        seconds("scheduler_critical_section_query", "The part of that time spent in its query."),
    ),
    metric(
        "scheduler.critical_section_busy",
        counter("scheduler_critical_section_busy", "Times that another scheduler held that lock."),
    ),
    metric(
        "scheduler.loop_exceptions",
        counter("scheduler_crashes", "Errors that ended a scheduler's loop.", "exception_class"),
    ),
    *each("scheduler.tasks.*", "verdict", "executable starving", _EXAMINED, effect=Effect.ZERO_WHEN_UNSENT),
    *each("scheduler.orphaned_tasks.*", "action", "adopted cleared", _ORPHANS),
    metric(
        "scheduler.executor_heartbeat_duration",
        seconds("executor_heartbeat_duration", "Time that the scheduler spent in its executor.", "executor"),
    ),
    metric(
        "scheduler.executor_events.processed",
        counter("executor_events", "Reports from executors that the scheduler handled."),
    ),
    metric(
        "scheduler.executor_events.failed",
        counter("executor_event_errors", "Errors while handling them.", "exception_class"),
    ),
    dropped(
        "scheduler.executor_events.batch_size",
        Type.GAUGE,
        "`scheduler.executor_events.processed` adds up the same batches.",
    ),
    metric(
        "executor.open_slots",
        EXECUTOR_OPEN,
        legacy="executor.open_slots.{executor}",
        duplicated=Duplicated.NEVER,
        effect=Effect.PER_SCHEDULER,
    ),
    *each(
        "executor.*_tasks",
        "state",
        "queued running",
        _EXECUTOR_TASKS,
        legacy="executor.*_tasks.{executor}",
        duplicated=Duplicated.NEVER,
        effect=Effect.PER_SCHEDULER,
    ),
    *each("pool.*_slots", "state", "open running queued scheduled deferred", POOL_SLOTS, legacy="pool.*_slots.{pool}"),
    metric("pool.starving_tasks", STARVING, legacy="pool.starving_tasks.{pool}", effect=Effect.ZERO_WHEN_UNSENT),
    metric(
        "triggers.running",
        gauge("triggerer_running_triggers", "Triggers that a triggerer is running.", "hostname"),
        legacy="triggers.running.{hostname}",
    ),
    metric(
        "triggerer.capacity_left",
        gauge("triggerer_open_slots", "Triggers that it could still take.", "hostname"),
        legacy="triggerer.capacity_left.{hostname}",
    ),
    *each(
        "triggers.*",
        "state",
        "succeeded failed",
        counter("trigger_outcomes", "Triggers that fired, or raised first.", "state"),
    ),
    metric("triggers.blocked_main_thread", counter("triggerer_blocks", "Times that a trigger held up all the others.")),
    metric(
        "triggerer.trigger_queue_delay",
        seconds("trigger_queue_wait", "Time that triggers waited to be started."),
        timing=Timing.MILLISECONDS,
    ),
    metric(
        "triggerer.batch_trigger_creation_duration",
        seconds("trigger_creation", "Time spent starting batches of triggers."),
        timing=Timing.MILLISECONDS,
    ),
    *(
        metric(f"{component}.dag_bag.cache_{event}", _CACHE_EVENTS, fixed={"component": component, "event": event})
        for component in ("scheduler", "api_server")
        for event in ("hit", "miss", "clear")
    ),
    *each("*.dag_bag.cache_size", "component", "scheduler api_server", _CACHE_SIZE),
    *each(
        "connection_test.*",
        "state",
        "success failed reaped",
        counter("connection_test_outcomes", "Tests of connections that ended.", "state"),
    ),
    *each("connection_test.*", "state", "active pending", _CONNECTION_TESTS),
    *each(
        "connection_test.*_duration",
        "stage",
        "dispatch hook",
        seconds("connection_test_duration", "Time spent on those tests.", "stage"),
    ),
    metric("serde.load_serializers", seconds("serializer_load", "Time that processes spent loading serializers.")),
    metric(
        "airflow.io.load_filesystems",
        seconds("filesystem_load", "Time that processes spent loading file system providers."),
    ),
]
