"""Made-up series for each state that a deployment, or Airvane itself, can be in."""

import time

import msgspec

from airvane.settings.thresholds import Thresholds
from tests.support.prometheus import History

NOW = int(time.time()) - 60
LONG_AGO = NOW - 7200
BRIDGE_GONE, PASSWORD_MENDED, ALERTMANAGER_DEAD, PAGES_DROPPED, DISK_FILLING = range(NOW - 6000, NOW - 1000, 1000)
SCHEDULER = (
    ("airflow_component_silence_seconds", {"component": "scheduler"}, 3),
    ("airflow_component_up", {"component": "scheduler"}, 1),
)
POLLED = ("airflow_tasks_not_queued_seconds", {}, 0)
URL = ("airflow_deployment_info", {"url": "https://airflow.example.com"}, 1)


def alert(name, severity, state="firing", **labels):
    return "ALERTS", {"alertname": name, "severity": severity, "alertstate": state, **labels}, 1


def up(component, value=1):
    return "airflow_component_up", {"component": component}, value


def down_for(component):
    return "airflow_component_down_seconds", {"component": component}, 40


def healthy(component, value=1):
    return "airflow_component_healthy", {"component": component}, value


def refused(reason):
    return "airvane_api_refused_seconds", {"reason": reason}, 5


def failing(dag_id, since=NOW - 60):
    return "airflow_dag_failing_since_timestamp_seconds", {"dag_id": dag_id}, since


def pool(name, **slots):
    return [("airflow_pool_slots", {"pool": name, "state": state}, count) for state, count in slots.items()]


def runs(state, count):
    return "airflow_team_runs_total", {"state": state}, count


ETL = ("airflow_dag_info", {"dag_id": "etl"}, 1)
FULL_POOL = alert("AirflowPoolExhausted", "warning", pool="db")
VERDICTS = {
    "new": ([], "Nothing received"),
    "url-only": ([ETL, URL, POLLED, healthy("api"), up("scheduler")], "Yes"),
    "url-refused": ([URL, POLLED, healthy("api"), refused("login")], "Unknown"),
    "database-down": ([SCHEDULER[0], URL, up("scheduler", 0), up("metadatabase", 0)], "No: the database is down"),
    "api-down": ([*SCHEDULER, URL, POLLED, healthy("api", 0), up("api", 0)], "No: the API server is down"),
    "api-restarting": ([*SCHEDULER, URL, up("api"), down_for("api")], "Perhaps not"),
    "failed-long-ago": ([*SCHEDULER, ("airflow_dag_failed_earlier_timestamp_seconds", {"dag_id": "a"}, 1)], "Running"),
    "no-scheduler": ([("airflow_component_silence_seconds", {"component": "triggerer"}, 3)], "Unknown: no scheduler"),
    "well": (
        [ETL, *SCHEDULER, alert("AirvaneWatchdog", "none"), alert("AirflowDagFailed", "critical", "pending")],
        "Yes",
    ),
    "own-rule": ([*SCHEDULER, alert("TooFewRows", "critical", airvane_rule="true")], "No: a critical alert"),
    "another-system": ([*SCHEDULER, alert("NodeDown", "critical")], "Yes"),
    "scheduler-down": ([SCHEDULER[0], up("scheduler", 0)], "No: the scheduler is down"),
    "critical": ([*SCHEDULER, alert("AirflowTasksStuckQueued", "critical")], "No: no worker"),
    "other-critical": ([*SCHEDULER, alert("AirflowDagsVanished", "critical")], "No: a critical alert"),
    "warning": ([*SCHEDULER, alert("AirflowPoolExhausted", "warning", pool="db")], "Running, but"),
    "triggerer-not-needed": ([*SCHEDULER, up("triggerer", 0)], "Yes"),
    "import-error": ([*SCHEDULER, ("airflow_dag_import_errors", {}, 1)], "Running, but"),
    "failing": ([*SCHEDULER, failing("etl")], "Running, but"),
}
OTHERS = {
    "no-login": [*SCHEDULER, URL, healthy("api"), ("airvane_api_polled", {"login": "false"}, 1)],
    "one-scheduler": [("airflow_schedulers", {}, 1)],
    "none-left": [("airflow_schedulers", {}, 0)],
    "restarting": [
        ("airflow_dag_import_errors", {}, 0),
        ("airflow_dag_files_broken", {}, 1),
        ("airflow_dag_import_failing_seconds", {"file": "new.py", "error": "SyntaxError"}, 60),
    ],
    "undelivered": [alert("AirvaneNotificationsFailing", "critical", integration="slack", reason="other")],
    "failing-for-days": [*SCHEDULER, failing("etl", NOW - 3 * 86400)],
    "broken-file": [*SCHEDULER, failing("etl"), alert("AirflowDagImportErrors", "warning")],
    "two-failing": [*SCHEDULER, failing("a"), failing("b")],
    "many-apart": [*SCHEDULER, *(failing(f"d{n}", NOW - 200 * n) for n in range(12))],
    "many-failing": [*SCHEDULER, *map(failing, "abcdefghij"), alert("AirflowFailureSurge", "critical")],
    "late": [
        *SCHEDULER,
        URL,
        POLLED,
        healthy("api"),
        ("airflow_dag_run_missing_seconds", {"dag_id": "overdue"}, 300),
        ("airflow_dag_run_overdue_seconds", {"dag_id": "only-just"}, 299),
        ("airflow_dag_stale_seconds", {"dag_id": "stale"}, 9000),
        ("airflow_dag_deadline_missed_seconds", {"dag_id": "hung", "run_id": "r"}, 50),
        ("airflow_dag_run_slow_seconds", {"dag_id": "hung", "running": "true"}, 400),
        ("airflow_dag_run_slow_seconds", {"dag_id": "slow", "running": "true"}, 400),
        ("airflow_dag_run_slow_seconds", {"dag_id": "ended"}, 400),
    ],
    "surge": [
        *(alert("AirflowDagFailed", "warning", dag_id=f"etl_{number}") for number in range(40)),
        alert("AirflowDagFailed", "critical", dag_id="payroll"),
    ],
    "pools": [
        *pool("half", open=2, running=1, queued=1, scheduled=0),
        *pool("unlimited", open="+Inf", running=9, queued=0, scheduled=0),
        *pool("closed", open=0, running=0, queued=0, scheduled=5),
        *pool("shrunk", open=-2, running=3, queued=0, scheduled=0),
    ],
    "own-errors-and-a-full-pool": [*SCHEDULER, failing("a"), failing("b"), FULL_POOL],
    "late-and-a-full-pool": [*SCHEDULER, ("airflow_dag_stale_seconds", {"dag_id": "a"}, 9000), FULL_POOL],
    "worker-lost": [*SCHEDULER, failing("a"), alert("AirflowWorkerLost", "warning")],
    "old-and-new": [
        *SCHEDULER,
        failing("new"),
        failing("old", NOW - 3 * 86400),
        ("airflow_dag_failed_earlier_timestamp_seconds", {"dag_id": "older"}, 1),
    ],
    "deferring": [
        *pool("included", open=1, running=1, queued=0, deferred=2),
        *pool("apart", open=3, running=1, queued=0, deferred=2),
        *(("airflow_pool_size_slots", {"pool": name}, 4) for name in ("included", "apart")),
    ],
    "changed": [
        URL,
        POLLED,
        healthy("api"),
        ("airvane_api_hidden_changes_info", {"hidden": "the audit log"}, 1),
        *(
            (
                "airflow_audit_event_timestamp_seconds",
                {"action": "mark_run", "summary": "as failed", "entry": ago},
                NOW - int(ago),
            )
            for ago in "12"
        ),
    ],
    "idle": [*SCHEDULER, *pool("half", open=4, running=0, queued=0, scheduled=0)],
    "died": [("airflow_component_silence_seconds", {"component": "scheduler"}, 600)],
    "slow-run": [
        *SCHEDULER,
        URL,
        POLLED,
        healthy("api"),
        ETL,
        ("airflow_dag_info", {"dag_id": "other"}, 1),
        ("airflow_dag_last_run_duration_seconds", {"dag_id": "etl", "state": "success"}, 10),
        ("airflow_dag_last_run_duration_seconds", {"dag_id": "other", "state": "success"}, 60),
        ("airflow_dag_open_run_seconds", {"dag_id": "etl", "state": "running"}, 900),
        ("airflow_dag_run_slow_seconds", {"dag_id": "etl", "running": "true"}, 890),
        alert("AirflowDagRunSlow", "warning", dag_id="etl"),
        alert("AirflowDagFailed", "warning", dag_id="other"),
    ],
    "twin": [ETL, ("airflow_dag_last_run_duration_seconds", {"dag_id": "etl", "state": "success"}, 70)],
    "restarted": [
        FULL_POOL,
        alert("AirflowSchedulerSlow", "warning"),
        *(
            ("airvane_alert_start_timestamp_seconds", {**labels, "severity": "warning"}, LONG_AGO)
            for labels in (
                {"alertname": "AirflowPoolExhausted", "pool": "db", "silenced": "silenced by alice until noon"},
                {"alertname": "AirflowRetryStorm"},
            )
        ),
    ],
    "two-disks": [
        *(alert("DiskFull", "warning", instance=host, airvane_rule="true") for host in "ab"),
        *(
            ("airvane_alert_start_timestamp_seconds", {"alertname": "DiskFull", "severity": "warning", **more}, NOW)
            for more in ({"other_labels": "instance=a"}, {"other_labels": "instance=b"})
        ),
    ],
    "new-file": [
        ("airflow_dag_file_parse_duration_seconds_sum", {"file": "new.py"}, 25),
        ("airflow_dag_file_parse_duration_seconds_count", {"file": "new.py"}, 1),
    ],
    "nearly-perfect": [runs("success", 99_999), runs("failed", 1)],
    "hopeless": [runs("failed", 2)],
}


def add_faults_of_the_stack(history):
    """A past with no marks of staleness is what a Prometheus finds when it starts again."""
    bridge = {"job": "airvane", "instance": "bridge"}

    def scraped(at, *series):
        for name, labels, value in [("up", {}, 1), ("airvane_lines_total", {}, 0), *series]:
            own = {"deployment": "prod"} if name not in {"up", "airvane_lines_total"} else {}
            history.add(name, {**labels, **own, **({} if name == "ALERTS" else bridge)}, [(at, value)])

    well = [*SCHEDULER, ETL, URL, POLLED, healthy("api"), up("api"), *pool("db", open=1, running=1, queued=0)]
    scraped(BRIDGE_GONE - 10, *well)
    history.add("up", bridge, [(BRIDGE_GONE, 0)])
    scraped(PASSWORD_MENDED - 50, refused("login"), alert("AirvaneApiRefused", "warning"))
    scraped(PASSWORD_MENDED - 25, refused("login"))
    for at in (PASSWORD_MENDED, ALERTMANAGER_DEAD, PAGES_DROPPED, DISK_FILLING):
        scraped(at, *well)
    history.add("up", {"job": "alertmanager"}, [(ALERTMANAGER_DEAD, 0)])
    history.add("prometheus_notifications_dropped_total", {}, [(PAGES_DROPPED - 15, 0), (PAGES_DROPPED, 1)])
    disk = alert("AirvaneDiskFilling", "warning")[1]
    history.add("ALERTS", disk, [(DISK_FILLING, 1)])
    history.add("ALERTS_FOR_STATE", {**disk, "alertstate": ""}, [(DISK_FILLING, DISK_FILLING)])
    history.add("airvane_dropped_total", {"reason": "malformed"}, [(DISK_FILLING, 3)])
    history.add("airvane_dropped_total", {"reason": "series_limit"}, [(DISK_FILLING, 0)])


def every_situation():
    history = History()
    history.add("up", {}, [(NOW - 1000, 1), (NOW - 15, 1), (NOW, 1)])
    history.add("up", {"job": "airvane"}, [(LONG_AGO, 0)])
    history.add("airvane_lines_total", {}, [(NOW, 0)])
    for name, value in msgspec.structs.asdict(Thresholds()).items():
        history.add("airvane_threshold", {"threshold": name}, [(NOW, float(value))])
    history.add("ALERTS", alert("AirvaneBridgeDown", "critical")[1], [(LONG_AGO, 1)])
    history.add("ALERTS_FOR_STATE", {"alertname": "AirvaneBridgeDown", "severity": "critical"}, [(LONG_AGO, 1)])
    for deployment, series in ({name: case[0] for name, case in VERDICTS.items()} | OTHERS).items():
        for name, labels, value in [*series, ("airvane_deployment_configured", {}, 1)]:
            history.add(name, {**labels, "deployment": deployment}, [(NOW, value)])
            if name == "ALERTS":
                history.add("ALERTS_FOR_STATE", {**labels, "alertstate": "", "deployment": deployment}, [(NOW, NOW)])
    add_faults_of_the_stack(history)
    return history
