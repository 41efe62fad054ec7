- alert: AirflowDagFailed
  severity: by impact
  each: &dag [deployment, dag_id, team, impact]
  details: [run_id, task_id, try_number, error, data_interval, run_url, log_url, notice_severity, notice_summary]
  when: airflow_dag_failing_since_timestamp_seconds
  ended_by: airflow_dag_last_run_timestamp_seconds{state="success"}
  summary: DAG failed
  description: The last run of {{ $labels.dag_id }} failed. It has been failing since $moment.
  dashboard: dag
  means: A DAG's last run failed
  ends: at its next success
  needs: [preset, url, plugin]
  note: The REST API or the plugin adds the task, its error and its log
  tests:
    - name: fires at the very first failure
      series:
        ? airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal",
          task_id="load", error="KeyError", job="airvane", instance="bridge"}
        : _ 1800000000.25x1
      quiet_at: [5]
      firing_at: [10]
      labels: {deployment: prod, dag_id: orders, impact: normal, severity: warning}
      says: &since The last run of orders failed. It has been failing since 2027-01-15 08:00 UTC.
      annotations: {task_id: load, error: KeyError}
    - name: fires as critical, with the team, for a DAG of critical impact
      series:
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="pay", team="finance", impact="critical"}: 1x1
      firing_at: [5]
      labels: {deployment: prod, dag_id: pay, team: finance, impact: critical, severity: critical}
    - name: fires as one alert while its details change
      series:
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}: 1800000000x3 stale
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", error="Boom"}: _x4 1800000000x3
      firing_at: [15, 20, 25]
      says: *since
      annotations: {error: Boom}
    - name: fires as one alert when a restart of Prometheus leaves the old details beside the new
      series:
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", error="Old"}: 1x3
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", error="New"}: _x4 1x3
      firing_at: [15, 20, 25]
    - name: fires with a notifier's severity and wording, and keeps that severity once it has gone out
      series:
        ? airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal",
          notice_severity="critical", notice_summary="Orders are missing"}
        : 1800000000x1 stale
        ? airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal",
          notice_severity="warning", notice_summary="Orders are still missing"}
        : _x2 1800000000x2
      firing_at: [5, 10, 20]
      labels: &raised {deployment: prod, dag_id: orders, impact: normal, severity: critical}
      says: *since
      annotations: {summary: Orders are still missing}
    - name: fires as critical when a late notifier override asks to wake someone
      series:
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}: 1x1 stale
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", notice_severity="critical"}: _x2 1x2
      firing_at: [15]
      labels: *raised
    - name: stays quiet for a retry that succeeds
      series:
        airflow_task_outcomes_total{deployment="prod", dag_id="orders", task_id="load", state="up_for_retry"}: 1x4
        airflow_dag_runs_total{deployment="prod", dag_id="orders", state="success"}: _x2 1x2
      quiet_at: [20]
    - name: resolves, and does not come back when the bridge then stops
      bridge: 1x3 stale
      series:
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}: 1x1 stale
      firing_at: [5]
      quiet_at: [10, 20, 30]
    - name: resolves when the bridge returns with news of a success
      bridge: 1x1 stale _x5 1x1
      series:
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal"}: 1x1 stale
      firing_at: [35]
      quiet_at: [40]

- alert: AirflowFailureSurge
  severity: critical
  each: [deployment]
  # It goes by when each DAG began to fail, so those that always fail, and old failures found at a start, do not count.
  records:
    began: |
      (airvane:airflow_failure_surge:began and on (deployment) airvane:airflow_failure_surge:condition)
      or (count by (deployment) (airvane:airflow_dag_failed:condition > time() - 120) >= $surge_dags) * 0 + time() - 120
  when: |
    count by (deployment) (
      airvane:airflow_dag_failed:condition
        > on (deployment) group_left () airvane:airflow_failure_surge:began
        < on (deployment) group_left () (airvane:airflow_failure_surge:began + 900)
    ) >= $surge_dags
  caused_by: [AirflowDatabaseDown]
  summary: Many DAGs are failing
  description: $count DAGs or more have begun to fail within minutes of each other. Look for something that they share.
  dashboard: triage
  means: "`surge_dags` DAGs begin to fail within two minutes"
  ends: when fewer than `surge_dags` of them are still failing
  needs: [preset, url, plugin]
  tests:
    - name: fires when enough DAGs have begun to fail
      thresholds: &two {surge_dags: 2}
      series:
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="a"}: 0+0x1
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="b"}: _ 5
      quiet_at: [0]
      firing_at: [5]
      labels: {deployment: prod, severity: critical}
      says: 2 DAGs or more have begun to fail within minutes of each other. Look for something that they share.
    - name: stays quiet for the few that always fail
      thresholds: *two
      series:
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="a"}: -9000x2
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="b"}: -8990x2
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="c"}: _ 5x1
      quiet_at: [10]
    - name: resolves when they recover, and not because two minutes have passed
      thresholds: *two
      series:
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="a"}: -100x12
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="b"}: -100x10 stale
        airflow_dag_failing_since_timestamp_seconds{deployment="prod", dag_id="old"}: -9000x12
      firing_at: [0, 50]
      quiet_at: [55]

- alert: AirflowDagPaused
  severity: warning
  each: *dag
  details: [reason, user]
  when: airflow_dag_paused_timestamp_seconds
  summary: DAG paused
  description: >-
    {{ $labels.dag_id }}
    {{ if eq $labels.reason "auto" }}failed too many times in a row, and paused itself
    {{- else }}is of critical impact, and was paused{{ with $labels.user }} by {{ . }}{{ end }}{{ end }} at $moment.
  dashboard: dag
  means: A DAG paused itself, or a critical one was paused
  ends: when it is unpaused
  needs: [url]
  tests:
    - name: fires for a DAG that paused itself
      series:
        airflow_dag_paused_timestamp_seconds{deployment="prod", dag_id="orders", impact="normal", reason="auto"}: 1800000000x1
      firing_at: [5]
      labels: {deployment: prod, dag_id: orders, impact: normal, severity: warning}
      says: orders failed too many times in a row, and paused itself at 2027-01-15 08:00 UTC.
    - name: fires for a critical DAG that a person paused
      series:
        airflow_dag_paused_timestamp_seconds{deployment="prod", dag_id="pay", impact="critical", reason="critical", user="ops"}: 1800000000x1
      firing_at: [5]
      labels: {deployment: prod, dag_id: pay, impact: critical, severity: warning}
      says: pay is of critical impact, and was paused by ops at 2027-01-15 08:00 UTC.
    - name: stays quiet for an ordinary DAG that a person paused
      series:
        airflow_dag_paused{deployment="prod", dag_id="orders"}: 1x2
      quiet_at: [10]

- alert: AirflowCallbacksFailing
  severity: warning
  each: *dag
  when: airflow_callback_failed_timestamp_seconds
  on_events: true
  caused_by: [AirflowDatabaseDown]
  summary: Callback failed
  description: >-
    A callback of {{ or $labels.dag_id "some DAG" }} raised an error at $moment, so what it should have sent may be lost.
  dashboard: dag
  means: A DAG's own callback raises
  ends: after `quiet_period` with no such error
  needs: [preset]
  note: Airflow only logs the errors of a task's callbacks
  tests:
    - name: fires at the first error
      series:
        airflow_callback_failed_timestamp_seconds{deployment="prod", dag_id="orders", impact="critical"}: 1800000000x1
      firing_at: [5]
      labels: {deployment: prod, dag_id: orders, impact: critical, severity: warning}
      says: A callback of orders raised an error at 2027-01-15 08:00 UTC, so what it should have sent may be lost.
    - name: fires when the metric names no DAG
      series:
        airflow_callback_failed_timestamp_seconds{deployment="prod"}: 1800000000x1
      firing_at: [5]
      labels: {deployment: prod, severity: warning}
      says: A callback of some DAG raised an error at 2027-01-15 08:00 UTC, so what it should have sent may be lost.
    - name: stays quiet for errors of long ago
      series:
        airflow_dag_callback_errors_total{deployment="prod", dag_id="orders"}: 7x2
      quiet_at: [10]
