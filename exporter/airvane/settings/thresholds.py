"""The thresholds of the alerts. Each is exported as `airvane_threshold{threshold="<name>"}`, which the rules read."""

from typing import Annotated

from msgspec import Meta

from airvane.settings.values import Duration, Section

# Runs closer than this to their usual duration are not exported as overruns, which keeps the fast scrape small.
LEAST_SLOW_RUN_FACTOR = 1.5

StaleFactor = Annotated[float, Meta(ge=1.1, le=1e6)]
SlowRunFactor = Annotated[float, Meta(ge=LEAST_SLOW_RUN_FACTOR, le=1e6)]

_time = Duration.parse


class Thresholds(Section, frozen=True):
    """The text under each is its row in docs/alerts.md."""

    scheduler_silent: Duration = _time("1m")
    """Time with no scheduler heartbeat"""
    scheduler_lost_for: Duration = _time("5m")
    """Time with too few schedulers. One that has run this long is expected from then on"""
    scheduler_restarts: Annotated[int, Meta(ge=1)] = 3
    """Restarts for each scheduler, each within `quiet_period` of the last"""
    slow_loop: Duration = _time("5s")
    """The scheduler's loops are slow when they take this long on average ..."""
    scheduler_slow_for: Duration = _time("5m")
    """... for this long"""
    processor_silent: Duration = _time("3m")
    """Time with no sign of life from the DAG processor. Keep it above `scheduler_silent`"""
    triggerer_silent: Duration = _time("2m")
    """Time with no triggerer heartbeat. Keep it above `scheduler_silent`"""
    triggerer_overloaded_for: Duration = _time("5m")
    """Time for which the triggerers are full, or blocked again and again"""
    api_down_for: Duration = _time("2m")
    """Time for which the API does not answer, or refuses Airvane"""
    database_down_for: Duration = _time("1m")
    """Time for which the health endpoint finds no database"""
    queued_for: Duration = _time("5m")
    """Time with tasks queued and none started. Keep it below Airflow's `task_queued_timeout`"""
    scheduled_for: Duration = _time("15m")
    """Time for which tasks stay scheduled though slots are free"""
    executor_full_for: Duration = _time("20m")
    """Time with the executor full and tasks waiting"""
    pool_exhausted_for: Duration = _time("15m")
    """Time with no room in a pool and tasks waiting"""
    launch_failures: Annotated[int, Meta(ge=1)] = 3
    """Failed launches, each within `quiet_period` of the last"""
    launches_failing_for: Duration = _time("30s")
    """Time for which no task starts, after so many have failed in a row"""
    import_errors_for: Duration = _time("1m")
    """Time for which a DAG file fails to import"""
    slow_parse_pass: Duration = _time("5m")
    """Time that a slow pass over all DAG files takes"""
    vanished_share: Annotated[float, Meta(gt=0, le=1)] = 0.2
    """DAGs have vanished when this share of them, and at least three, are gone ..."""
    vanished_for: Duration = _time("2m")
    """... for this long"""
    surge_dags: Annotated[int, Meta(ge=2)] = 10
    """So many DAGs raising one alert within two minutes are a [surge](paging.md#surges)"""
    flapping_window: Duration = _time("1h")
    """An alert that comes back this soon after it ended stays open, until it has been quiet for this long"""
    task_failed_for: Duration = _time("1m")
    """Time that a failed task's run is given to fail too, so that there is one page"""
    retry_share: Annotated[float, Meta(gt=0, le=1)] = 0.3
    """A storm is this share of the tries of ten minutes ending in a retry ..."""
    retry_count: Annotated[int, Meta(ge=2)] = 20
    """... and at least this many"""
    run_overdue_for: Duration = _time("5m")
    """Time since a scheduled run was due to be created"""
    blocked_for: Duration = _time("10m")
    """Time past its usual end, for a DAG with no `deadline` or `fresh` that an upstream DAG blocks"""
    stale_factor: StaleFactor = 2.0
    """A stale DAG has gone this many times its usual gap with no success"""
    late_run: Duration = _time("5m")
    """A run is late when it starts this long after it was due ..."""
    runs_late_for: Duration = _time("5m")
    """... and half the DAGs that start runs, and at least three, are late for this long"""
    slow_run_factor: SlowRunFactor = 2.0
    """A slow run takes this many times its usual duration (at least 1.5) ..."""
    slow_run_margin: Duration = _time("5m")
    """... and this much longer"""
    dropped_inputs: Annotated[int, Meta(ge=1)] = 20
    """Unreadable or refused inputs, each within `quiet_period` of the last. A loss at a limit counts at once"""
    sink_failing_for: Duration = _time("5m")
    """Time for which a sink takes no events"""
    quiet_period: Duration = _time("15m")
    """An alert on bare events, such as kills, ends after this long with none"""
